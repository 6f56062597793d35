"""Whole evaluation pipelines: on labels that are noise, an honest estimate cannot beat chance."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from enew.properties.engine.plan import Unit, stream
from enew.properties.procedures.broken import Broken, finite
from enew.properties.procedures.caller import as_broken
from enew.properties.procedures.experiments import BUDGET_SECONDS, LONGEST_BET, OutOfTime
from enew.properties.procedures.pipelines import leaks, verdicts
from enew.properties.procedures.pipelines.null_data import UNDEFINED, as_score, null_arguments
from enew.properties.procedures.pipelines.scores import OPENING, ScenarioScores
from enew.properties.procedures.procedure import Procedure
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation

LAW = "no-optimism"
SIGNATURE = ("X", "y", "seed")
FEATURES = 200
LEAST_ROWS = 20
MOST_CELLS = 10_000_000


@dataclass(frozen=True)
class Scenario:
    name: str
    kind: str
    rows: int
    """Chosen so that the usual numbers of folds divide both class counts."""
    positive_share: float


_BALANCED = (
    Scenario("many-features", "independent", 60, 1 / 2),
    Scenario("few-directions", "collinear", 60, 1 / 2),
)
SCENARIOS = {
    "accuracy-estimate": (*_BALANCED, Scenario("imbalanced", "overlapping", 120, 1 / 4)),
    "roc-auc-estimate": (*_BALANCED, Scenario("imbalanced", "collinear", 120, 1 / 4)),
}

_STATEMENT = (
    "The {} that a whole pipeline reports, preprocessing and tuning included. On data whose"
    " features cannot tell the label, it does not exceed {} on average."
)
ACCURACY_ESTIMATE = Procedure(
    "accuracy-estimate",
    "Pipeline reporting accuracy",
    _STATEMENT.format("accuracy", "the larger class's share"),
    SIGNATURE,
)
ROC_AUC_ESTIMATE = Procedure(
    "roc-auc-estimate", "Pipeline reporting ROC-AUC", _STATEMENT.format("ROC-AUC", "1/2"), SIGNATURE
)
PIPELINES = (ACCURACY_ESTIMATE, ROC_AUC_ESTIMATE)


def plan(implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit, since the scenarios share a time budget and are read together for the cause."""
    capabilities = implementation.capabilities
    trials = _trials(capabilities.formula, settings)
    checks = tuple(capabilities.check(LAW, trial.scenario) for trial in trials)
    return [Unit(checks, partial(_judge, implementation, settings, checks), len(checks), 30)]


def _trials(formula: str, settings: Settings) -> list[ScenarioScores]:
    features = FEATURES if settings.features is None else settings.features
    trials = []
    for scenario in SCENARIOS[formula]:
        rows = scenario.rows if settings.rows is None else settings.rows
        if rows < LEAST_ROWS or features < 1 or rows * features > MOST_CELLS:
            raise UsageError(
                f"a pipeline needs at least {LEAST_ROWS} rows and 1 feature, and at most"
                f" {MOST_CELLS:,} cells; got {rows} rows and {features} features"
            )
        positives = int(rows * scenario.positive_share)
        seed = int(stream(settings.seed, f"{formula}/{scenario.name}").integers(2**32))
        case = {"rows": rows, "positives": positives, "features": features, "kind": scenario.kind}
        chance = 1 - positives / rows if formula == ACCURACY_ESTIMATE.id else 0.5
        trials.append(ScenarioScores(scenario.name, case | {"stream": seed}, chance, settings))
    return trials


class _Pipeline:
    """The subject, with a clock."""

    def __init__(self, implementation: Implementation, seconds: float) -> None:
        self.implementation = implementation
        self.deadline = time.monotonic() + seconds

    def score(self, arguments: Sequence[object]) -> float:
        """Raises Broken where there is none."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        named = dict(zip(SIGNATURE, arguments, strict=True))
        answer = self.implementation.call(named, timeout=left + 1)
        if answer.raised:
            raise OutOfTime if answer.raised.type == "Timeout" else as_broken(answer.raised)
        return finite(as_score(answer.value))

    def probe(self, arguments: Sequence[object]) -> float:
        """For a diagnosis, which never changes a verdict."""
        try:
            return self.score(arguments)
        except (Broken, OutOfTime):
            return np.nan

    def advance(self, trial: ScenarioScores) -> None:
        null = trial.next_null()
        call = trial.calls[null]
        try:
            trial.record(null, self.score(null_arguments(trial.case, null, call)))
        except Broken as broken:
            trial.crashed = broken.cause not in (*UNDEFINED, "not-finite")
            if trial.crashed or not trial.mishap:
                trial.mishap = broken, {**trial.case, "null": null, "call": call}
            trial.record(null, np.nan)


def _judge(
    implementation: Implementation, settings: Settings, checks: Sequence[str]
) -> list[Result]:
    seconds = settings.budget or BUDGET_SECONDS[settings.effort]
    pipeline = _Pipeline(implementation, seconds)
    trials = _trials(implementation.capabilities.formula, settings)
    why_undecided = "Undecided at this effort"
    try:
        while trial := _next_trial(trials, settings):
            pipeline.advance(trial)
    except OutOfTime:
        why_undecided = f"The budget of {seconds:g} s ran out (raise it with --budget)"
    ended = next((trial for trial in trials if trial.has_failed), None)
    results = []
    for check, trial in zip(checks, trials, strict=True):
        if trial.verdict == "fail":
            result = verdicts.optimistic(check, trial, leaks.likely_cause(trials, pipeline.probe))
        elif trial.crashed or trial.is_unusable:
            result = verdicts.scoreless(check, trial)
        elif ended and trial.verdict != "pass":
            summary = f"Stopped once it had failed in the scenario {ended.scenario}."
            result = Result(id=check, verdict="skip", summary=summary)
        else:
            result = verdicts.bounded(check, trial, why_undecided)
        counted = {"method": "Monte Carlo", "cases": sum(trial.calls)}
        results.append(result.model_copy(update=counted))
    return results


def _next_trial(trials: Sequence[ScenarioScores], settings: Settings) -> ScenarioScores | None:
    """After a few calls of each, the scenario that looks worst. A failure ends them all."""
    if any(trial.has_failed for trial in trials):
        return None
    live = [
        trial
        for trial in trials
        if trial.verdict == "inconclusive"
        and sum(trial.calls) < LONGEST_BET[settings.effort]
        and not trial.is_unusable
    ]
    opening = [trial for trial in live if sum(trial.calls) < 2 * OPENING]
    if opening:
        return min(opening, key=lambda trial: sum(trial.calls))
    return max(live, key=lambda trial: trial.reported - trial.chance, default=None)
