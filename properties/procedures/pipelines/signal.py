"""The law that a reported score follows a real signal.

A score that stays at chance whatever the data would pass every test on random labels.
"""

from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.law import Broken, Evidence, NotApplicable, Undecided, law
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.data_alone import column_codes
from enew.properties.procedures.pipelines.probing import ProbedPipeline
from enew.properties.procedures.pipelines.reported import EASY_DATA, as_score, gain_of, reversal
from enew.properties.procedures.pipelines.study import (
    Study,
    codes_of,
    columns_of,
    gaps_in,
    with_columns,
)

CALLS = 3
LEAST_PROGRESS = 0.2
"""Of the way from chance to a perfect score. A weak learner is no wrong estimate."""
STRENGTHS = ((2, 1.0), (10, 10.0))
"""Multiples of the rows and of the values. A heavy penalty or a large leaf may need the second."""
RARE_SHARE, NEAR = 0.25, 0.03
"""A constant prediction then has an accuracy within NEAR of 0.25 or of 0.75."""
RUN = 10
"""In a series, a label lasts so many moments, so that a forecast from the past can learn it."""


def easy_labels(rng: np.random.RandomState, n: int, classes: int, time: Any) -> Array:
    """Classes of about equal size."""
    if time is not None:
        return np.asarray(codes_of(time) // RUN % classes)
    return np.asarray(rng.permutation(n) % classes)


def simulated(rng: np.random.RandomState, case: Inputs, strength: int) -> tuple[Study, float]:
    """Data whose every column tells the label, and the size of its targets."""
    times, size = STRENGTHS[strength]
    n, p = case["rows"] * (times if case["may_grow"] else 1), case["features"]
    groups, time = np.arange(n) % (n // 4), np.arange(n)
    label = easy_labels(rng, n, 2, time if "time" in case["takes"] else None)
    # Columns of both signs, so that centring or normalising a row does not remove the signal.
    signs = np.where(np.arange(p) % 2, -1.0, 1.0)
    X = size * (np.outer(2.0 * label - 1, signs) + 0.2 * rng.standard_normal((n, p)))
    if case["score"] not in ("mse", "r2"):
        return Study(X, label, groups, time), 1.0
    y = size * (2.0 * label - 1) * (1 + 0.001 * rng.random_sample(n))
    return Study(X, y, groups, time), size


def revealed(
    rng: np.random.RandomState, case: Inputs, strength: int, given: Study
) -> tuple[Study, float]:
    """The user's own cells, dealt so that every column is in the order of the labels."""
    is_quantity, size = case["score"] in ("mse", "r2"), STRENGTHS[strength][1]
    classes = 2 if is_quantity else len(np.unique(given.y))
    label = easy_labels(rng, len(given.y), classes, given.time)
    columns = columns_of(given.X)
    for name, column in zip(given.X, columns):
        known = np.flatnonzero(~gaps_in(column))
        rising = known[np.argsort(column_codes(given.X[name])[known], kind="stable")]
        by_label = known[np.argsort(label[known] + rng.random_sample(len(known)))]
        column[by_label] = column[rising]
    X = with_columns(given.X, columns)
    if not is_quantity:
        return given.but(X=X, y=np.unique(given.y)[label]), 1.0
    y = size * (2.0 * label - 1) * (1 + 0.001 * rng.random_sample(len(label)))
    return given.but(X=X, y=y), size


def reported(f: PipelineCalls, case: Inputs, study: Study, seed: int) -> float:
    return as_score(f(*study.arguments(case["takes"], seed)), case)


def progress(
    f: PipelineCalls, case: Inputs, study: Study, size: float, seed: int
) -> tuple[float, float]:
    """How far its score is on the way from chance to perfection, and that score."""
    score = reported(f, case, study, seed)
    if case["score"] == "mse" and size > 1:
        # Only an error that has grown with the targets is in their units.
        shuffled = study.but(y=np.random.RandomState(seed).permutation(study.y))
        if reported(f, case, shuffled, seed) > size:
            score /= size**2
    chance = {"roc-auc": 0.5, "mse": 1.0, "r2": 0.0}.get(case["score"])
    if chance is None:
        chance = np.unique(study.y, return_counts=True)[1].max() / len(study.y)
    least = gain_of(chance, case)
    return (gain_of(score, case) - least) / (1 - least), score


def is_of_a_dummy(f: PipelineCalls, case: Inputs, study: Study, scores: list[float]) -> bool:
    """It is the true score of a model that always says the same, and so follows the labels alone.

    An AUC of such a model is always 1/2, and cannot be told from one that was never computed.
    """
    if case["score"] in ("mse", "r2"):
        errors = [score if case["score"] == "mse" else 1 - score for score in scores]
        return bool(np.ptp(errors) > 0 and 1 - NEAR < np.median(errors) < 1 + 4 * NEAR)
    if case["score"] == "roc-auc":
        return False
    first, last = np.unique(study.y)[[0, -1]]
    rare = np.random.RandomState(0).permutation(len(study.y)) < RARE_SHARE * len(study.y)
    try:
        score = reported(f, case, study.but(y=np.where(rare, last, first)), 0)
    except Broken:
        return False
    return min(abs(score - RARE_SHARE), abs(score - 1 + RARE_SHARE)) < NEAR


@law()
def follows_signal(pipeline: ProbedPipeline) -> Evidence:
    """Where the features give the label away, the reported score beats chance."""
    f, given, case = pipeline.f, pipeline.given, pipeline.case
    scores = []
    for strength in range(len(STRENGTHS)):
        for call in range(CALLS):
            rng = np.random.RandomState([case["stream"], 9, strength, call])
            if given is None:
                study, size = simulated(rng, case, strength)
            else:
                study, size = revealed(rng, case, strength, given)
            try:
                share, score = progress(f, case, study, size, int(rng.randint(2**31 - 1000)))
            except Broken:
                continue
            if share >= LEAST_PROGRESS:
                summary = f"Where the features give the label away, it reports {score:.2f}."
                return Evidence(summary=summary)
            scores.append(score)
    if len(scores) < CALLS:
        raise Undecided(
            "The function gave no score on data whose features give the label away, so enew cannot"
            " tell whether its score follows a real signal."
        )
    got = round(float(np.mean(scores)), 2)
    if given is not None and np.ptp(scores):
        # The user's columns may be too few, too short or too coarse for their model to learn.
        raise NotApplicable(
            f"Whether the score follows a real signal. It stayed near {got:.2f} when enew sorted"
            " your columns by the label, which your model may be unable to use."
        )
    if reversal(pipeline):
        raise NotApplicable("Not run, because the score runs the wrong way.")
    if is_of_a_dummy(f, case, study, scores):
        summary = (
            "The score is that of a model that always predicts the same. The function reports"
            f" {got:.2f} even where every feature gives the label away."
        )
        advice = "No leak through the features can show in such a score. Check your real model."
        raise (
            Broken("dummy-model", summary, got, "above chance", EASY_DATA)
            .explained(advice)
            .as_warning()
        )
    summary = (
        f"The score does not follow the data. The function reports {got:.2f}, no better than"
        " chance, even where every feature gives the label away."
    )
    wanted = "near 0" if case["score"] == "mse" else "near 1"
    raise Broken("ignores-signal", summary, got, wanted, EASY_DATA).explained(
        "Such a score would pass on random labels whatever leaks. Fit the model to the X and y that"
        " the function is given, and score its predictions against the labels of the same rows."
    )
