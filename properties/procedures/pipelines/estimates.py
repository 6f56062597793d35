"""The law that a pipeline's score does not beat chance on labels that are noise."""

from dataclasses import replace

import numpy as np

from enew.properties.engine.law import (
    Broken,
    CannotRun,
    Evidence,
    NotApplicable,
    NotHeld,
    Undecided,
    law,
)
from enew.properties.procedures.pipelines import score_causes
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.null_data import DESCRIPTIONS
from enew.properties.procedures.pipelines.probing import ProbedPipeline
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.procedures.pipelines.weighing import Weighing, weighed

_UNTAKEN = {
    "missing-values": "Missing values",
    "categories": "Codes of categories",
    "named-columns": "A DataFrame with columns of text",
}
_WHY_NO_SCORE = "enew has not found out why these data sets get no score."


@law(method="Monte Carlo")
def no_optimism(pipeline: ProbedPipeline) -> Evidence:
    """On labels that are noise, the reported score does not beat chance."""
    weighing = weighed(pipeline.f)
    record = weighing.records[pipeline.case["scenario"]]
    try:
        return replace(_bounded(pipeline.f, weighing, record), cases=sum(record.calls))
    except NotHeld as problem:
        problem.evidence.cases = sum(record.calls)
        raise


def _bounded(f: PipelineCalls, weighing: Weighing, record: ScenarioScores) -> Evidence:
    """The bound that the calls have reached, if nothing worse has come of them."""
    ended = weighing.ended_by
    if weighing.reversal and record is ended:
        weighing.reversal.inputs = record.case
        raise weighing.reversal
    if ended and record is not ended and (weighing.reversal or record.verdict != "pass"):
        raise NotApplicable(
            f"Not run, because the pipeline had already failed in {ended.scenario}."
        )
    if record.verdict == "fail":
        raise _optimistic(record).suspecting(score_causes.why_optimistic, f, record)
    if record.is_optional and not record.has_passed_cleanly:
        why = str(record.mishap[0]) if record.mishap else f"{weighing.why_undecided}."
        raise NotApplicable(f"{_UNTAKEN[record.scenario]}. {why}")
    if record.crashed or record.is_unusable:
        raise _scoreless(record, score_causes.of_exception(f, record))
    intervals = record.intervals()
    if not intervals:
        raise Undecided(f"{weighing.why_undecided} before this scenario had a score.")
    best = intervals[0]
    found = (
        f"scores {best.mean:.3f} on random labels (interval {best.low:.3f} to {best.high:.3f}),"
        f" where chance is {record.score(record.chance):.2f}."
    )
    found += f" {_gaps(record)}" if record.mishap else ""
    if record.verdict != "pass":
        summary = f"{weighing.why_undecided}. After {sum(record.calls)} calls the pipeline {found}"
        raise Undecided(summary).having(Evidence(intervals=intervals))
    summary = f"No optimism above {_margin(record, 1):g} in this scenario. The pipeline {found}"
    seen = Evidence(summary=summary, intervals=[best])
    if record.is_far_below_chance:
        raise _below_chance(record).having(seen)
    if record.mishap and not record.has_passed_cleanly:
        broken = Broken(
            "undefined-scores", summary, record.mishap[0].got, "a score", _shown(record)
        )
        broken.inputs = dict(record.mishap[1])
        raise broken.explained(_WHY_NO_SCORE).as_warning().having(seen)
    return seen


def _optimistic(record: ScenarioScores) -> Broken:
    intervals, chance = record.intervals(), record.score(record.chance)
    limit = "at least" if record.case["score"] == "mse" else "at most"
    summary = (
        f"This pipeline leaks. On random labels it scores {intervals[0].mean:.2f}"
        f" (interval {intervals[0].low:.2f} to {intervals[0].high:.2f}),"
        f" where an honest one scores {limit} {chance:.2f}."
    )
    got = record.score(float(min(np.nansum(scores) / len(scores) for scores in record.scores)))
    broken = Broken("optimistic", summary, round(got, 3), chance, _shown(record))
    broken.inputs = _to_repeat(record, got, chance)
    return broken.within(_margin(record, 0)).as_limit(limit).having(Evidence(intervals=intervals))


def _to_repeat(record: ScenarioScores, got: float, right: float) -> dict[str, object]:
    """A replay finds the fault while the mean is nearer to this one than to the right one."""
    return {**record.case, "calls": record.calls, "truth": right, "accept": (right + got) / 2}


def _scoreless(record: ScenarioScores, advice: str) -> NotHeld:
    """It crashed, or gave so few scores that nothing can be said."""
    assert record.mishap
    broken, inputs = record.mishap
    never_a_number = broken.cause == "not-finite" and record.undefined == sum(record.calls)
    if not (record.crashed or never_a_number):
        return CannotRun(f"{_gaps(record)} {advice}")
    broken.inputs, broken.shown = dict(inputs), _shown(record)
    return broken.explained(advice)


def _below_chance(record: ScenarioScores) -> Broken:
    got, guess = max(record.mean(0), record.mean(1)), record.guess
    summary = (
        f"On random labels the function reports {got:.2f}, far below the {guess:.2f} of a guess."
        " Is this an error rate?"
    )
    broken = Broken("below-chance", summary, round(got, 3), guess, _shown(record)).explained(
        "If so, a leak would lower it and go unseen: return 1 − error. An AUC of predictions that"
        " are pooled over the folds can also fall below chance: average the folds' AUCs."
    )
    broken.inputs = _to_repeat(record, got, guess)
    return broken.as_warning()


def _margin(record: ScenarioScores, which: int) -> float:
    return round(abs(record.score(record.margins[which]) - record.score(0)), 6)


def _gaps(record: ScenarioScores) -> str:
    first = str(record.mishap[0]).rstrip(".") if record.mishap else ""
    return f"No score on {record.undefined} of {sum(record.calls)} data sets. {first}."


def _shown(record: ScenarioScores) -> str:
    case = record.case
    labels = "a random label for each group" if case["by_group"] else "random labels"
    if case["score"] in ("mse", "r2"):
        labels = "a random walk" if case["kind"] == "drifting" else f"{labels} of ±1"
    if "shares" in case:
        rows = "your data with features that hold the previous label"
        return f"{rows if case['kind'] == 'lagged' else 'your data'}, and {labels} as the truth"
    features = f"{case['features']} {DESCRIPTIONS[case['kind']]}"
    if labels != "random labels":
        return f"{case['rows']} rows, {features}, and {labels}"
    return f"{case['rows']} rows, about {case['positives']} of them positive, and {features}"
