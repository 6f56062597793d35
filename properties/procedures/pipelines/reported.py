"""Reading the score that a pipeline reports, and the laws that a stored failure is run by.

Scores are weighed as gains between 0 and 1, where more is better. Accuracy and ROC-AUC are their
own gains. MSE and R² have no bound, so they are cut off at three times the error of chance.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.law import Broken, law
from enew.properties.procedures.answers import Inputs, NoAnswer, finite, number
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.null_data import null_study
from enew.properties.procedures.pipelines.probing import ProbedPipeline
from enew.properties.procedures.pipelines.study import Study

UNDEFINED = ("refuses", "raises-ZeroDivisionError")
WORST_ERROR = 3.0
PAIRS = 6
EASY_DATA = "features that give the labels away"


def gain_of(score: float, case: Inputs) -> float:
    if case.get("score") not in ("mse", "r2"):
        return score
    error = score if case["score"] == "mse" else 1 - score
    return float(1 - np.minimum(error, WORST_ERROR) / WORST_ERROR)


def score_of(gain: float, case: Inputs) -> float:
    if case.get("score") not in ("mse", "r2"):
        return gain
    error = (1 - gain) * WORST_ERROR
    return error if case["score"] == "mse" else 1 - error


def one_number(answer: Any, is_private: bool) -> float:
    try:
        return number(answer)
    except (Broken, ValueError):
        entries = list(answer.values()) if isinstance(answer, dict) else answer
        entries = list(entries) if np.iterable(entries) and not isinstance(entries, str) else []
    advice = "Return one number, such as the mean score over the folds."
    if entries and all(hasattr(entry, "__float__") and not np.ndim(entry) for entry in entries):
        advice = "If those are the scores of the folds, return their mean."
    elif len(entries) == 2 and not isinstance(answer, dict):
        advice = "If those are each row's prediction and fold, check it with --as out-of-fold."
    found = f"{len(entries)} values" if entries else "no number"
    summary = f"The function returns {found}, where one score is wanted."
    got = found if is_private else repr(answer)[:200]
    raise NoAnswer("malformed-answer", summary, got, "a number").explained(advice)


def as_score(answer: Any, case: Inputs) -> float:
    score = one_number(answer, is_private="features" not in case)
    low, high, wanted = 0.0, 1.0, "between 0 and 1"
    advice = "Return the score as a share, not a percentage, an error or a negated loss."
    if case.get("score") == "mse":
        high, wanted = np.inf, "0 or more"
        advice = "Return the mean squared error itself. Some libraries report it negated."
    if case.get("score") == "r2":
        low, wanted, advice = -np.inf, "at most 1", "Return R², not an error or a percentage."
    if score < low or score > high + 1e-6:
        summary = f"The function reports {score:.4g}."
        raise Broken("not-a-score", summary, score, wanted).explained(advice)
    return finite(min(score, high))


def gain_on(f: PipelineCalls, case: Inputs, null: int, call: int, given: Study | None) -> float:
    """Raises Broken where there is no score."""
    study, seed = null_study(case, null, call, given)
    gain = gain_of(as_score(f(*study.arguments(case.get("takes", ()), seed)), case), case)
    if null == 1 and case.get("by_group") and case["score"] == "accuracy":
        # Groups of unequal size cannot be dealt in exact shares, and a majority vote gains by it.
        largest = np.unique(study.y, return_counts=True)[1].max() / len(study.y)
        gain -= min(gain, max(0.0, largest - max(case.get("shares") or [0.5])))
    return gain


def gain_or_nan(f: PipelineCalls, case: Inputs, null: int, call: int, given: Study | None) -> float:
    """Chance can leave a fold with one class, where an honest pipeline has no score to give."""
    try:
        return gain_on(f, case, null, call, given)
    except Broken as broken:
        if broken.cause not in (*UNDEFINED, "not-finite"):
            raise
        return np.nan


@law()
def gives_a_score(pipeline: ProbedPipeline) -> None:
    """Repeat the one call on which a pipeline gave no score."""
    f, given, case = pipeline.f, pipeline.given, pipeline.case
    gain_on(f, case, case["null"], case["call"], given)


def mean_gains(f: PipelineCalls, case: Inputs, given: Study | None) -> list[float]:
    """Under each null, over the stored calls. An undefined score counts as 0."""
    return [
        float(np.nansum([gain_or_nan(f, case, null, call, given) for call in range(calls)])) / calls
        for null, calls in enumerate(case["calls"])
    ]


@law()
def no_better_than_chance(pipeline: ProbedPipeline) -> None:
    """Repeat the calls that exposed a pipeline."""
    f, given, case = pipeline.f, pipeline.given, pipeline.case
    gain, chance = min(mean_gains(f, case, given)), case["truth"]
    if gain > gain_of(case["accept"], case):
        got = score_of(gain, case)
        raise Broken(
            "optimistic", f"It reports {got:.2f} where chance is {chance:.2f}.", got, chance
        )


@law()
def not_far_below_chance(pipeline: ProbedPipeline) -> None:
    """Repeat the calls on which a pipeline did far worse than a guess."""
    f, given, case = pipeline.f, pipeline.given, pipeline.case
    got, chance = max(mean_gains(f, case, given)), case["truth"]
    if got < case["accept"]:
        summary = f"It reports {got:.2f} where chance is {chance:.2f}."
        raise Broken("below-chance", summary, got, chance)


@law()
def better_when_easy(pipeline: ProbedPipeline) -> None:
    """Features that give the label away do not make the score worse than noise does."""
    f, given, case = pipeline.f, pipeline.given, pipeline.case
    easy_case, on_noise, on_easy = {**case, "kind": "revealing"}, [], []
    for call in range(PAIRS):
        on_easy.append(score_of(gain_or_nan(f, easy_case, 1, call, given), case))
        # An error is near 0 on such data, and a share that is passed off as one is near 1.
        if not (0.8 <= on_easy[-1] <= 1 if case["score"] == "mse" else 0 <= on_easy[-1] <= 0.2):
            return
        on_noise.append(score_of(gain_or_nan(f, case, 1, call, given), case))
        if not gain_of(on_easy[-1], case) < gain_of(on_noise[-1], case):
            return
    easy, noise = float(np.mean(on_easy)), float(np.mean(on_noise))
    if abs(easy - noise) > 0.1:
        summary = (
            f"The score runs the wrong way. The function reports {noise:.2f} on random labels, and"
            f" {easy:.2f} when the features give the labels away."
        )
        wanted = "near 0" if case["score"] == "mse" else "near 1"
        raise Broken("reversed-score", summary, round(easy, 2), wanted, EASY_DATA).explained(
            "Is this an accuracy or an R²? Name what it is with --as."
            if case["score"] == "mse"
            else "Is this an error rate or a loss? Return 1 − error, or check an MSE with"
            " --as mse-estimate. Until then a leak cannot show."
        )


def reversal(pipeline: ProbedPipeline) -> Broken | None:
    """A score that runs the wrong way would pass however much it leaks."""
    try:
        with suppress(OutOfTime):
            better_when_easy.check(pipeline)
    except Broken as broken:
        return broken if broken.cause == "reversed-score" else None
    return None
