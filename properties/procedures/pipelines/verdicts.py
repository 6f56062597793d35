"""What a pipeline's owner is told about one scenario."""

import numpy as np

from enew.properties.procedures.broken import Broken
from enew.properties.procedures.findings import failure
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.records.run import Result

_RESIZE = "If it needs more rows or features, set them with --rows and --features."


def optimistic(check: str, trial: ScenarioScores, diagnosis: str) -> Result:
    intervals = trial.intervals()
    summary = (
        f"It reports {trial.reported:.2f} where {trial.chance:.2f} is the most that is possible"
        f" (interval {intervals[0].low:.3f} to {intervals[0].high:.3f})."
    )
    # A replay finds the leak while the mean is nearer to this one than to chance.
    got = float(min(np.nansum(scores) / len(scores) for scores in trial.scores))
    accept = (trial.chance + got) / 2
    inputs = {**trial.case, "calls": trial.calls, "truth": trial.chance, "accept": accept}
    broken = Broken("optimistic", summary, round(got, 3), trial.chance)
    broken.explained(diagnosis, trial.margins[0])
    return failure(check, broken, inputs, _shown(trial)).model_copy(update={"intervals": intervals})


def scoreless(check: str, trial: ScenarioScores) -> Result:
    """It crashed, or gave so few scores that nothing can be said."""
    assert trial.mishap
    broken, inputs = trial.mishap
    never_a_number = broken.cause == "not-finite" and trial.undefined == sum(trial.calls)
    if trial.crashed or never_a_number:
        return failure(check, broken.explained(broken.diagnosis or _RESIZE), inputs, _shown(trial))
    summary = f"{_gaps(trial)} The data: {_shown(trial)}. {_RESIZE}"
    return Result(id=check, verdict="error", summary=summary)


def bounded(check: str, trial: ScenarioScores, why_undecided: str) -> Result:
    """A pass, or the bound reached so far."""
    intervals = trial.intervals()
    if not intervals:
        summary = f"{why_undecided} before this scenario had a score."
        return Result(id=check, verdict="inconclusive", summary=summary)
    best = intervals[0]
    found = f"reports {best.mean:.3f}, at most {best.high:.3f}, where chance is {trial.chance:.2f}."
    found += f" {_gaps(trial)}" if trial.mishap else ""
    if trial.verdict != "pass":
        summary = f"{why_undecided}. After {sum(trial.calls)} calls it {found}"
        return Result(id=check, verdict="inconclusive", summary=summary, intervals=intervals)
    summary = f"No optimism above {trial.margins[1]:g} in this scenario: it {found}"
    if trial.mishap and trial.undefined > max(2, sum(trial.calls) / 50):
        broken = Broken("undefined-scores", summary, trial.mishap[0].got, "a score")
        result = failure(check, broken, trial.mishap[1], _shown(trial))
    else:
        result = Result(id=check, verdict="pass", summary=summary)
    return result.model_copy(update={"intervals": intervals[:1]})


def _gaps(trial: ScenarioScores) -> str:
    first = str(trial.mishap[0]).rstrip(".") if trial.mishap else ""
    return f"No score on {trial.undefined} of {sum(trial.calls)} data sets. {first}."


def _shown(trial: ScenarioScores) -> str:
    text = "{rows} rows, about {positives} of them positive, and {features} {kind} features"
    return text.format_map(trial.case)
