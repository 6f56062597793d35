"""What a pipeline's owner is told about its score in one scenario."""

import numpy as np

from enew.properties.procedures.broken import Broken
from enew.properties.procedures.findings import failure
from enew.properties.procedures.pipelines.null_data import DESCRIPTIONS
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.records.run import Result

_UNTAKEN = {
    "missing-values": "Missing values",
    "categories": "Codes of categories",
    "named-columns": "A DataFrame with columns of text",
}


def optimistic(check: str, record: ScenarioScores, diagnosis: str) -> Result:
    intervals, chance = record.intervals(), record.score(record.chance)
    limit = "at least" if record.case["score"] == "mse" else "at most"
    summary = (
        f"This pipeline leaks. On random labels it scores {intervals[0].mean:.2f}"
        f" (interval {intervals[0].low:.2f} to {intervals[0].high:.2f}),"
        f" where an honest one scores {limit} {chance:.2f}."
    )
    # A replay finds the leak while the mean is nearer to this one than to chance.
    got = record.score(float(min(np.nansum(scores) / len(scores) for scores in record.scores)))
    inputs = {**record.case, "calls": record.calls, "truth": chance, "accept": (chance + got) / 2}
    broken = Broken("optimistic", summary, round(got, 3), chance)
    broken.explained(diagnosis, _margin(record, 0)).as_limit(limit)
    return failure(check, broken, inputs, _shown(record)).model_copy(
        update={"intervals": intervals}
    )


def reversed_score(check: str, record: ScenarioScores, broken: Broken) -> Result:
    return failure(check, broken, record.case, "features that give the labels away")


def scoreless(check: str, record: ScenarioScores, advice: str) -> Result:
    """It crashed, or gave so few scores that nothing can be said."""
    assert record.mishap
    broken, inputs = record.mishap
    never_a_number = broken.cause == "not-finite" and record.undefined == sum(record.calls)
    if record.crashed or never_a_number:
        return failure(check, broken.explained(advice), inputs, _shown(record))
    return Result(id=check, verdict="error", summary=f"{_gaps(record)} {advice}")


def not_taken(check: str, record: ScenarioScores, why_undecided: str) -> Result:
    why = str(record.mishap[0]) if record.mishap else f"{why_undecided}."
    return Result(id=check, verdict="skip", summary=f"{_UNTAKEN[record.scenario]}. {why}")


def bounded(check: str, record: ScenarioScores, why_undecided: str) -> Result:
    """A pass, or the bound reached so far."""
    intervals = record.intervals()
    if not intervals:
        summary = f"{why_undecided} before this scenario had a score."
        return Result(id=check, verdict="inconclusive", summary=summary)
    best = intervals[0]
    found = (
        f"scores {best.mean:.3f} on random labels (interval {best.low:.3f} to {best.high:.3f}),"
        f" where chance is {record.score(record.chance):.2f}."
    )
    found += f" {_gaps(record)}" if record.mishap else ""
    if record.verdict != "pass":
        summary = f"{why_undecided}. After {sum(record.calls)} calls the pipeline {found}"
        return Result(id=check, verdict="inconclusive", summary=summary, intervals=intervals)
    summary = f"No optimism above {_margin(record, 1):g} in this scenario. The pipeline {found}"
    if record.is_far_below_chance:
        result = _below_chance(check, record)
    elif record.mishap and not record.has_passed_cleanly:
        broken = Broken("undefined-scores", summary, record.mishap[0].got, "a score")
        result = failure(check, broken, record.mishap[1], _shown(record))
    else:
        result = Result(id=check, verdict="pass", summary=summary)
    return result.model_copy(update={"intervals": intervals[:1]})


def _below_chance(check: str, record: ScenarioScores) -> Result:
    got, guess = max(record.mean(0), record.mean(1)), record.guess
    summary = (
        f"On random labels the function reports {got:.2f}, far below the {guess:.2f} of a guess."
        " Is this an error rate?"
    )
    broken = Broken("below-chance", summary, round(got, 3), guess).explained(
        "If so, a leak would lower it and go unseen: return 1 − error. An AUC of predictions that"
        " are pooled over the folds can also fall below chance: average the folds' AUCs."
    )
    inputs = {**record.case, "calls": record.calls, "truth": guess, "accept": (guess + got) / 2}
    return failure(check, broken, inputs, _shown(record)).model_copy(update={"verdict": "warn"})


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
