"""Whole evaluation pipelines: on labels that are noise, an honest estimate cannot beat chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from enew.properties.engine.calls import Budget, OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import Unit, stream
from enew.properties.procedures.broken import Broken, finite
from enew.properties.procedures.caller import ProcedureCalls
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
    records = _records(capabilities.formula, settings)
    checks = tuple(capabilities.check(LAW, record.scenario) for record in records)
    return [Unit(checks, partial(_judge, implementation, settings, checks), len(checks), 30)]


def _records(formula: str, settings: Settings) -> list[ScenarioScores]:
    features = FEATURES if settings.features is None else settings.features
    records = []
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
        records.append(ScenarioScores(scenario.name, case | {"stream": seed}, chance, settings))
    return records


class _Pipeline:
    def __init__(self, implementation: Implementation, settings: Settings) -> None:
        self.calls = ProcedureCalls(implementation, SIGNATURE, settings)
        self.budget = Budget(settings.budget or EFFORTS[settings.effort].budget_seconds)

    def score(self, arguments: Sequence[object]) -> float:
        """Raises Broken where there is none."""
        return finite(as_score(self.calls.within(self.budget, tuple(arguments))))

    def probe(self, arguments: Sequence[object]) -> float:
        """For a diagnosis, which never changes a verdict."""
        try:
            return self.score(arguments)
        except (Broken, OutOfTime):
            return np.nan

    def advance(self, record: ScenarioScores) -> None:
        null = record.next_null()
        call = record.calls[null]
        try:
            record.add(null, self.score(null_arguments(record.case, null, call)))
        except Broken as broken:
            record.crashed = broken.cause not in (*UNDEFINED, "not-finite")
            if record.crashed or not record.mishap:
                record.mishap = broken, {**record.case, "null": null, "call": call}
            record.add(null, np.nan)


def _judge(
    implementation: Implementation, settings: Settings, checks: Sequence[str]
) -> list[Result]:
    pipeline = _Pipeline(implementation, settings)
    records = _records(implementation.capabilities.formula, settings)
    why_undecided = "Undecided at this effort"
    try:
        while record := _next_record(records, settings):
            pipeline.advance(record)
    except OutOfTime:
        why_undecided = (
            f"The budget of {pipeline.budget.seconds:g} s ran out (raise it with --budget)"
        )
    ended = next((record for record in records if record.has_failed), None)
    results = []
    for check, record in zip(checks, records, strict=True):
        if record.verdict == "fail":
            result = verdicts.optimistic(check, record, leaks.likely_cause(records, pipeline.probe))
        elif record.crashed or record.is_unusable:
            result = verdicts.scoreless(check, record)
        elif ended and record.verdict != "pass":
            summary = f"Stopped once it had failed in the scenario {ended.scenario}."
            result = Result(id=check, verdict="skip", summary=summary)
        else:
            result = verdicts.bounded(check, record, why_undecided)
        counted = {"method": "Monte Carlo", "cases": sum(record.calls)}
        results.append(result.model_copy(update=counted))
    return results


def _next_record(records: Sequence[ScenarioScores], settings: Settings) -> ScenarioScores | None:
    """After a few calls of each, the scenario that looks worst. A failure ends them all."""
    if any(record.has_failed for record in records):
        return None
    live = [
        record
        for record in records
        if record.verdict == "inconclusive"
        and sum(record.calls) < EFFORTS[settings.effort].longest_bet
        and not record.is_unusable
    ]
    opening = [record for record in live if sum(record.calls) < 2 * OPENING]
    if opening:
        return min(opening, key=lambda record: sum(record.calls))
    return max(live, key=lambda record: record.reported - record.chance, default=None)
