"""Whole evaluation pipelines: on labels that are noise, an honest estimate cannot beat chance."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from enew.properties.errors import UsageError
from enew.properties.implementation import Implementation
from enew.properties.plan import Unit, stream
from enew.properties.procedures import leaks
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.experiments import BUDGET_SECONDS, LONGEST_BET
from enew.properties.procedures.findings import failure
from enew.properties.procedures.null_data import as_score, null_arguments
from enew.properties.procedures.procedure import Procedure
from enew.properties.procedures.trials import MARGINS, OPENING, Trial
from enew.properties.results import Result, Settings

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
    offer = implementation.offer
    trials = _trials(offer.formula, settings)
    checks = tuple(f"{offer.formula}/{LAW}/{trial.scenario}{offer.suffix}" for trial in trials)
    return [Unit(checks, partial(_judge, implementation, settings, checks), len(checks), 30)]


def _trials(formula: str, settings: Settings) -> list[Trial]:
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
        trials.append(
            Trial(scenario.name, case | {"stream": seed}, chance, MARGINS[settings.effort])
        )
    return trials


class _OutOfTime(Exception):
    pass


class _Pipeline:
    """The subject, with a clock."""

    def __init__(self, implementation: Implementation, seconds: float) -> None:
        self.implementation = implementation
        self.deadline = time.monotonic() + seconds
        self.undefined = "It returns NaN"
        """Why the latest undefined score was so."""

    def score(self, arguments: Sequence[object]) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise _OutOfTime
        named = dict(zip(SIGNATURE, arguments, strict=True))
        answer = self.implementation.call(named, timeout=left + 1)
        if answer.raised is None:
            return as_score(answer.value)
        if answer.raised.type == "Timeout":
            raise _OutOfTime
        if not answer.raised.refusal:
            kind = answer.raised.type
            raise Broken(f"raises-{kind}", f"It {answer.raised}", f"raises {kind}", "a score")
        self.undefined = f"It {answer.raised}"
        return np.nan

    def score_in_time(self, arguments: Sequence[object]) -> float:
        """For the probes of a diagnosis, which never change a verdict."""
        try:
            return self.score(arguments)
        except (Broken, _OutOfTime):
            return np.nan


def _judge(
    implementation: Implementation, settings: Settings, checks: Sequence[str]
) -> list[Result]:
    seconds = settings.budget or BUDGET_SECONDS[settings.effort]
    pipeline = _Pipeline(implementation, seconds)
    trials = _trials(implementation.offer.formula, settings)
    named = list(zip(checks, trials, strict=True))
    why_undecided = "Undecided at this effort"
    try:
        while trial := _next_trial(trials, settings):
            null = trial.next_null()
            trial.record(null, pipeline.score(null_arguments(trial.case, null, trial.calls[null])))
    except _OutOfTime:
        why_undecided = f"The budget of {seconds:g} s ran out; raise it with --budget"
    except Broken as broken:
        assert trial is not None
        calls = [count + (index == null) for index, count in enumerate(trial.calls)]
        inputs = {**trial.case, "calls": calls, "truth": trial.chance, "accept": 1}
        return [failure(check, broken, inputs, _shown(trial)) for check in checks]
    exposed = next((trial for trial in trials if trial.verdict == "fail"), None)
    results = []
    for check, trial in named:
        if trial is exposed:
            result = _failure(
                check, trial, leaks.likely_cause(trials, pipeline.score_in_time), settings
            )
        elif _unusable(trial):
            result = Result(id=check, verdict="error", summary=_advice(trial, pipeline.undefined))
        elif exposed and trial.verdict != "pass":
            summary = f"Stopped once it had failed in the scenario {exposed.scenario}."
            result = Result(id=check, verdict="skip", summary=summary)
        else:
            result = _bounded(check, trial, why_undecided, settings)
        results.append(
            result.model_copy(update={"method": "Monte Carlo", "cases": sum(trial.calls)})
        )
    return results


def _next_trial(trials: Sequence[Trial], settings: Settings) -> Trial | None:
    """After a few calls of each, the scenario that looks worst. A failure ends them all."""
    if any(trial.verdict == "fail" for trial in trials):
        return None
    live = [
        trial
        for trial in trials
        if trial.verdict == "inconclusive"
        and sum(trial.calls) < 3 * LONGEST_BET[settings.effort]
        and not _unusable(trial)
    ]
    opening = [trial for trial in live if sum(trial.calls) < 2 * OPENING]
    if opening:
        return min(opening, key=lambda trial: sum(trial.calls))
    return max(live, key=lambda trial: trial.reported - trial.chance, default=None)


def _unusable(trial: Trial) -> bool:
    """Undefined scores count against every verdict, so with this many none could be reached."""
    return trial.verdict == "inconclusive" and trial.undefined >= max(12, sum(trial.calls) / 10)


def _shown(trial: Trial) -> str:
    text = "{rows} rows, {positives} of them positive at random, {features} {kind} features"
    return text.format_map(trial.case)


def _advice(trial: Trial, why: str) -> str:
    return (
        f"No score on {trial.undefined} of {sum(trial.calls)} data sets ({_shown(trial)})."
        f" {why.rstrip('.')}. Give it more with --rows or --features."
    )


def _failure(check: str, trial: Trial, diagnosis: str, settings: Settings) -> Result:
    intervals = trial.intervals(settings.seed)
    summary = (
        f"It reports {trial.reported:.2f} where {trial.chance:.2f} is the most that is possible"
        f" ({intervals[0].low:.3f} to {intervals[0].high:.3f})."
    )
    # A replay finds the leak while the mean is nearer to this one than to an honest one.
    accept = (trial.chance + min(np.nansum(s) / len(s) for s in trial.scores)) / 2
    inputs = {**trial.case, "calls": trial.calls, "truth": trial.chance, "accept": accept}
    broken = Broken("optimistic", summary, trial.reported, trial.chance)
    result = failure(check, broken.explained(diagnosis, trial.margins[0]), inputs, _shown(trial))
    return result.model_copy(update={"intervals": intervals})


def _bounded(check: str, trial: Trial, why_undecided: str, settings: Settings) -> Result:
    intervals = trial.intervals(settings.seed)
    if not intervals:
        return Result(id=check, verdict="inconclusive", summary=f"{why_undecided}. No call ended.")
    best = intervals[0]
    found = f"reports {best.mean:.3f}, at most {best.high:.3f}, where chance is {trial.chance:.2f}."
    if trial.verdict == "pass":
        summary = f"No optimism above {trial.margins[1]:g} in this scenario: it {found}"
        return Result(id=check, verdict="pass", summary=summary, intervals=intervals[:1])
    summary = f"{why_undecided}. After {sum(trial.calls)} calls it {found}"
    return Result(id=check, verdict="inconclusive", summary=summary, intervals=intervals)
