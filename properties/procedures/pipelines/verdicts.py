"""What a pipeline's owner is told about one scenario."""

import numpy as np

from enew.properties.procedures.broken import Broken
from enew.properties.procedures.findings import failure
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.records.run import Result

_RESIZE = "If it needs more rows or features, set them with --rows and --features."


def optimistic(check: str, record: ScenarioScores, diagnosis: str) -> Result:
    intervals = record.intervals()
    summary = (
        f"It reports {record.reported:.2f} where {record.chance:.2f} is the most that is possible"
        f" (interval {intervals[0].low:.3f} to {intervals[0].high:.3f})."
    )
    # A replay finds the leak while the mean is nearer to this one than to chance.
    got = float(min(np.nansum(scores) / len(scores) for scores in record.scores))
    accept = (record.chance + got) / 2
    inputs = {**record.case, "calls": record.calls, "truth": record.chance, "accept": accept}
    broken = Broken("optimistic", summary, round(got, 3), record.chance)
    broken.explained(diagnosis, record.margins[0])
    return failure(check, broken, inputs, _shown(record)).model_copy(
        update={"intervals": intervals}
    )


def scoreless(check: str, record: ScenarioScores) -> Result:
    """It crashed, or gave so few scores that nothing can be said."""
    assert record.mishap
    broken, inputs = record.mishap
    never_a_number = broken.cause == "not-finite" and record.undefined == sum(record.calls)
    if record.crashed or never_a_number:
        return failure(check, broken.explained(broken.diagnosis or _RESIZE), inputs, _shown(record))
    summary = f"{_gaps(record)} The data: {_shown(record)}. {_RESIZE}"
    return Result(id=check, verdict="error", summary=summary)


def bounded(check: str, record: ScenarioScores, why_undecided: str) -> Result:
    """A pass, or the bound reached so far."""
    intervals = record.intervals()
    if not intervals:
        summary = f"{why_undecided} before this scenario had a score."
        return Result(id=check, verdict="inconclusive", summary=summary)
    best = intervals[0]
    found = (
        f"reports {best.mean:.3f}, at most {best.high:.3f}, where chance is {record.chance:.2f}."
    )
    found += f" {_gaps(record)}" if record.mishap else ""
    if record.verdict != "pass":
        summary = f"{why_undecided}. After {sum(record.calls)} calls it {found}"
        return Result(id=check, verdict="inconclusive", summary=summary, intervals=intervals)
    summary = f"No optimism above {record.margins[1]:g} in this scenario: it {found}"
    if record.mishap and record.undefined > max(2, sum(record.calls) / 50):
        broken = Broken("undefined-scores", summary, record.mishap[0].got, "a score")
        result = failure(check, broken, record.mishap[1], _shown(record))
    else:
        result = Result(id=check, verdict="pass", summary=summary)
    return result.model_copy(update={"intervals": intervals[:1]})


def _gaps(record: ScenarioScores) -> str:
    first = str(record.mishap[0]).rstrip(".") if record.mishap else ""
    return f"No score on {record.undefined} of {sum(record.calls)} data sets. {first}."


def _shown(record: ScenarioScores) -> str:
    text = "{rows} rows, about {positives} of them positive, and {features} {kind} features"
    return text.format_map(record.case)
