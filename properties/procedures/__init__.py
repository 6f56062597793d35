"""Judging the procedures around a metric: splitters, resamplers, decompositions and pipelines."""

from pydantic import JsonValue

from enew.properties.engine.calls import OutOfTime, TooSlow
from enew.properties.engine.conventions import require_known
from enew.properties.engine.plan import Unit
from enew.properties.procedures import behaviour, judging
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.caller import ProcedureCalls
from enew.properties.procedures.catalogue import FAMILIES, LAWS, PROCEDURES, SECTIONS
from enew.properties.procedures.pipelines import planning
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.procedures.pipelines.probing import NotTried, Undecided
from enew.properties.procedures.stored import law_behind
from enew.properties.records.base import as_data
from enew.properties.records.run import Counterexample, Settings, Topic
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
    procedure = PROCEDURES[implementation.capabilities.formula]
    require_known(
        implementation.capabilities, {each.name: each.choices for each in procedure.probes}
    )
    if is_pipeline(procedure.id):
        return planning.plan(implementation, settings)
    return judging.plan(procedure, implementation, settings)


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    procedure = PROCEDURES[implementation.capabilities.formula]
    law = law_behind(procedure, check, counterexample.inputs)
    f = ProcedureCalls(implementation, procedure.signature, settings)

    def got_now() -> JsonValue:
        """None if the law holds."""
        f.blocks.clear()
        try:
            if is_pipeline(procedure.id):
                planning.run_again(law, implementation, counterexample.inputs, settings)
            else:
                law(f, **counterexample.inputs)
        except Broken as broken:
            return as_data(broken.got)
        return None

    try:
        got = got_now()
        growth = _growth_of_the_error(got, counterexample)
        # A subject with randomness that no seed reaches gives another mean each time.
        if growth is not None and (growth <= (counterexample.tolerance or 0) or got_now() != got):
            return counterexample
    except (Undecided, NotTried, OutOfTime, TooSlow):  # which does not show that it is fixed
        return counterexample
    if got is None:
        return None
    if behaviour.is_outline(counterexample.got):
        got = behaviour.outline(got, next(iter(f.heard), None))
    return counterexample.model_copy(update={"got": got})


def _growth_of_the_error(now: object, before: Counterexample) -> float | None:
    """For a Monte Carlo mean that has moved by at most half of its error. Otherwise None."""
    got, truth = before.got, before.inputs.get("truth")
    if not (isinstance(now, float) and isinstance(got, float) and isinstance(truth, int | float)):
        return None
    if abs(now - got) > abs(got - truth) / 2:
        return None
    return abs(now - truth) - abs(got - truth)
