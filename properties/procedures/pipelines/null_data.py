"""Data on which nothing can beat chance, because the features cannot tell the label.

There are two ways to draw such labels, and each alone would accuse some honest pipeline, because
a split couples the class counts of its two sides. Independent labels flatter a stratified split,
and fixed class counts flatter a rebalancing learner under an unstratified one. A real leak shows
under both.
"""

from typing import Any

import numpy as np

from enew.properties.procedures.broken import Array, Broken, Inputs, Tested, finite, number

NULLS = ("independent labels", "fixed class counts")
DIRECTIONS = 4
UNDEFINED = ("refuses", "raises-ZeroDivisionError")


def features(rng: np.random.RandomState, y: Array, case: Inputs) -> Array:
    """Every kind has the same number of columns, since a pipeline may count on it."""
    n, p = case["rows"], case["features"]
    if case["kind"] == "independent":
        return rng.standard_normal((n, p))
    if case["kind"] == "row markers":  # each column marks one row, and says nothing of any other
        return np.where(np.arange(n)[:, None] == np.arange(p) % n, 4.0, 0.0)
    directions = rng.standard_normal((n, DIRECTIONS))
    if case["kind"] == "overlapping":
        # A cluster holds all the positives and, on average, as many negatives. Inside it the
        # label is a fair coin, so no rule is more accurate than "always negative". Rebalancing
        # the test rows makes it seem otherwise, whatever the learner.
        joins = rng.random_sample(n) < case["positives"] / (n - case["positives"])
        directions += np.where(y | joins, 1.5, -1.5)[:, None]
    return np.asarray(directions[:, np.arange(p) % DIRECTIONS] + rng.normal(0, 0.05, (n, p)))


def null_arguments(case: Inputs, null: int, call: int) -> tuple[Array, Array, int]:
    rng = np.random.RandomState([case["stream"], null, call])
    n, positives = case["rows"], case["positives"]
    if NULLS[null] == "independent labels":
        y = rng.random_sample(n) < positives / n
    else:
        y = rng.permutation(n) < positives
    return features(rng, y, case), y.astype(np.int64), int(rng.randint(2**31 - 1000))


def as_score(answer: Any) -> float:
    score = number(answer)
    if score < 0 or score > 1 + 1e-6:
        broken = Broken("not-a-score", f"It reports {score:.4g}.", score, "between 0 and 1")
        raise broken.explained("Return the score as a share, not a percentage or a negated loss.")
    return min(score, 1.0)


def score_or_nan(f: Tested, arguments: tuple[Any, ...]) -> float:
    """Chance can leave a fold with one class, where an honest pipeline has no score to give."""
    try:
        return as_score(f.each([arguments])[0])
    except Broken as broken:
        if broken.cause not in UNDEFINED:
            raise
        return np.nan


def gives_a_score(f: Tested, **case: Any) -> None:
    """Repeat the one call on which a pipeline gave no score."""
    finite(as_score(f(*null_arguments(case, case["null"], case["call"]))))


def no_better_than_chance(f: Tested, **case: Any) -> None:
    """Repeat the calls that exposed a pipeline. An undefined score counts as 0."""
    means = [
        np.nansum([score_or_nan(f, null_arguments(case, null, call)) for call in range(calls)])
        / calls
        for null, calls in enumerate(case["calls"])
    ]
    got, chance = float(min(means)), case["truth"]
    if got > case["accept"]:
        summary = f"It reports {got:.2f} where {chance:.2f} is the most that is possible."
        raise Broken("optimistic", summary, got, chance)
