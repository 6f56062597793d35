"""Plans the checks of a procedure's implementation, and replays their counterexamples."""

from functools import partial
from typing import Any

from pydantic import JsonValue

from enew.properties.engine.calls import TooSlow
from enew.properties.engine.conventions import require_known
from enew.properties.engine.examiner import SingleCase, Trial
from enew.properties.engine.law import Broken, CannotRun, Law, Undecided
from enew.properties.engine.loop import examine
from enew.properties.engine.plan import Unit
from enew.properties.engine.trials import Checks, attempt
from enew.properties.procedures import evidence
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.catalogue import FAMILIES, LAWS, PROCEDURES, SECTIONS
from enew.properties.procedures.conventions import ProbedConventions, convention, forms_agree
from enew.properties.procedures.examiner import Called, ProcedureExaminer, require_an_answer
from enew.properties.procedures.pipelines import planning
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.procedures.procedure import AnyFamily, Procedure
from enew.properties.procedures.studies import planning as studies
from enew.properties.records.base import as_data
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Result, Settings, Topic
from enew.properties.records.subject import Implementation

__all__ = ["FAMILIES", "LAWS", "PROCEDURES", "replay", "topics", "units"]


def topics() -> dict[str, Topic]:
    return {
        procedure.id: Topic(
            id=procedure.id,
            title=procedure.title,
            kind="procedure",
            section=section,
            statement=procedure.statement,
            latex=procedure.latex,
        )
        for section, procedures in SECTIONS.items()
        for procedure in procedures
    }


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    """One for the conventions, and one for each family."""
    capabilities = implementation.capabilities
    procedure = PROCEDURES[capabilities.formula]
    require_known(capabilities, {each.name: each.choices for each in procedure.probes})
    if procedure is studies.STUDY:
        return studies.units(implementation, settings)
    if is_pipeline(procedure.id):
        return planning.units(implementation, settings)

    def on_the_probes(check: str, law: Law) -> list[Result]:
        return examine(_of_conventions(procedure, implementation, law, settings), {check: law})

    def run(family: AnyFamily, checks: Checks) -> list[Result]:
        return examine(ProcedureExaminer(procedure, implementation, family, settings), checks)

    planned = []
    of_conventions = (convention, forms_agree) if implementation.first_form else (convention,)
    for each in of_conventions if procedure.probes else ():
        check = capabilities.check(each.id, "probes")
        planned.append(Unit((check,), partial(on_the_probes, check, each)))
    for family in procedure.families:
        checks = {capabilities.check(law.id, family.name): law for law in family.laws}
        slots = sum(law.method != "exact" for law in family.laws)
        planned.append(Unit(tuple(checks), partial(run, family, checks), slots, family.seconds))
    return planned


def _of_conventions(
    procedure: Procedure, implementation: Implementation, law: Law, settings: Settings
) -> SingleCase:
    def probed(form: Implementation) -> ProbedConventions:
        require_an_answer(form, procedure, settings)
        return ProbedConventions(Tested(form, procedure.signature, settings), procedure)

    first = implementation.first_form
    if first and law is forms_agree:
        return SingleCase(settings, lambda: (probed(implementation), probed(first)))
    return SingleCase(settings, partial(probed, implementation))


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    procedure, id = PROCEDURES[implementation.capabilities.formula], CheckId.of(check)
    if procedure is studies.STUDY:
        return studies.replay(implementation, id, counterexample, settings)

    def tried_again() -> Trial[Any]:
        inputs = counterexample.inputs
        if is_pipeline(procedure.id):
            return planning.tried_again(implementation, id, inputs, settings)
        for law in (each for each in (convention, forms_agree) if each.id == id.law):
            return attempt(_of_conventions(procedure, implementation, law, settings), law, None)
        family = {each.name: each for each in procedure.families}[id.family]
        law = {each.id: each for each in family.laws}[id.law]
        return attempt(ProcedureExaminer(procedure, implementation, family, settings), law, inputs)

    try:
        trial = tried_again()
        if isinstance(trial.problem, Undecided | CannotRun):  # which does not show that it is fixed
            return counterexample
        got = _wrong_value(trial)
        growth = _growth_of_the_error(got, counterexample)
        if growth is not None:
            is_no_worse = growth <= (counterexample.tolerance or 0)
            # A subject with randomness that no seed reaches gives another mean each time.
            if is_no_worse or _wrong_value(tried_again()) != got:
                return counterexample
    except TooSlow:
        return counterexample
    if got is None:
        return None
    if evidence.is_outline(counterexample.got) and isinstance(trial.evidence, Called):
        got = evidence.outline(got, trial.evidence.answer)
    return counterexample.model_copy(update={"got": got})


def _wrong_value(trial: Trial[Any]) -> JsonValue:
    return as_data(trial.problem.got) if isinstance(trial.problem, Broken) else None


def _growth_of_the_error(now: object, before: Counterexample) -> float | None:
    """For a Monte Carlo mean that has moved by at most half of its error. Otherwise None."""
    got, truth = before.got, before.inputs.get("truth")
    if not (isinstance(now, float) and isinstance(got, float) and isinstance(truth, int | float)):
        return None
    if abs(now - got) > abs(got - truth) / 2:
        return None
    return abs(now - truth) - abs(got - truth)
