"""The checks of a pipeline, and the law behind each of their stored failures."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from enew.properties.engine.examiner import Trial
from enew.properties.engine.law import Evidence, Law
from enew.properties.engine.loop import examine
from enew.properties.engine.plan import Unit
from enew.properties.engine.trials import attempt
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines import out_of_fold, reported
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.declarations import OUT_OF_FOLD, context_of
from enew.properties.procedures.pipelines.estimates import no_optimism
from enew.properties.procedures.pipelines.examiner import CaseMaker, PipelineExaminer
from enew.properties.procedures.pipelines.scenarios import scenarios
from enew.properties.procedures.pipelines.signal import follows_signal
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Capabilities, Implementation

LAWS = (no_optimism, follows_signal, *out_of_fold.LAWS)
_SECONDS_FOR_SCORES = 30


class _Family(NamedTuple):
    name: str
    laws: Sequence[Law]
    case_for: CaseMaker


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    capabilities = implementation.capabilities
    for name in context_of(capabilities):
        if name not in out_of_fold.context_given(capabilities, settings):
            option = name.removesuffix("s")
            raise UsageError(f"the function takes {name}: name that column with --{option}")

    def unit(families: list[_Family], seconds: float) -> Unit:
        """Its families share their calls and their budget of time."""
        checks = [
            {capabilities.check(law.id, each.name): law for law in each.laws} for each in families
        ]

        def run() -> list[Result]:
            f, results = PipelineCalls(implementation, settings), []
            for family, own in zip(families, checks, strict=True):
                results += examine(PipelineExaminer(f, family.case_for, f.given), own)
            return list(map(f.with_private_text, results))

        slots = sum(law.method != "exact" for each in families for law in each.laws)
        return Unit(tuple(chain(*checks)), run, slots, seconds)

    planned = []
    if capabilities.formula != OUT_OF_FOLD.id:
        names = [record.scenario for record in scenarios(capabilities, settings)]
        on_noise = [_Family(name, [no_optimism], partial(_scenario, name)) for name in names]
        planned.append(unit(on_noise, _SECONDS_FOR_SCORES))
        planned.append(unit([_Family("easy-data", [follows_signal], _easy_case)], 1))
    if laws := out_of_fold.laws_for(capabilities, settings):
        name = "own-data" if settings.data else "simulated-data"
        planned.append(unit([_Family(name, laws, out_of_fold.case_for)], 2))
    return planned


def _scenario(name: str, capabilities: Capabilities, settings: Settings) -> Inputs:
    return {"scenario": name}


def _easy_case(capabilities: Capabilities, settings: Settings) -> Inputs:
    return scenarios(capabilities, settings)[0].case | {"may_grow": settings.rows is None}


def tried_again(
    implementation: Implementation, check: CheckId, inputs: Inputs, settings: Settings
) -> Trial[Inputs]:
    """On the data that the failure was found on. Without the user's, there is nothing to repeat."""
    f, was_simulated = PipelineCalls(implementation, settings), "features" in inputs
    case = {**inputs, "takes": context_of(implementation.capabilities)}
    if not was_simulated and f.given is None:
        return Trial(case, Evidence())
    examiner = PipelineExaminer(f, lambda *_: case, None if was_simulated else f.given)
    return attempt(examiner, _law_behind(check.law, inputs), case)


def _law_behind(name: str, inputs: Inputs) -> Law:
    """A whole law is run again, since a changed pipeline may need other probes. The weighing of
    scores would take too long for that, so only its calls are repeated."""
    if name != no_optimism.id:
        return {law.id: law for law in LAWS}[name]
    if "call" in inputs:
        return reported.gives_a_score
    if "calls" not in inputs:
        return reported.better_when_easy
    accepted, right = (reported.gain_of(inputs[key], inputs) for key in ("accept", "truth"))
    return reported.not_far_below_chance if accepted < right else reported.no_better_than_chance
