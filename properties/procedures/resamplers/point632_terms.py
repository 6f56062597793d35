"""The .632 and .632+ estimates, recomputed from the fits that a subject made.

As in Efron and Tibshirani (1997), Improvements on cross-validation: e is the training error, E the
out-of-bag error, and γ the error of predictions that are unrelated to the labels. Labels and
predictions are 0 or 1, so that squared error and misclassification are the same.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.law import Broken
from enew.properties.procedures.answers import number
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.recorded_fits import answer_alone, read_fits

POOLINGS = ("by row", "by resample", "by prediction")
CAPS = ("capped", "uncapped")
ALL_ROWS = "fit to all rows"
EACH_ON_ALL = "each fit, on all rows"
EACH_ON_OWN = "each fit, on its rows"
TRAINING_ERRORS = (ALL_ROWS, EACH_ON_ALL, EACH_ON_OWN)
RESAMPLES = 30


class Choices(NamedTuple):
    """The conventions of one implementation. The defaults are Efron's."""

    pooling: str = POOLINGS[0]
    training_error: str = ALL_ROWS
    cap: str = CAPS[0]


class Terms(NamedTuple):
    training: dict[str, float]
    """e, in each of the TRAINING_ERRORS. NaN for a fit that was never made."""
    left_out: dict[str, float]
    """E, in each of the POOLINGS."""
    chance: float
    """γ."""

    def estimate(self, plus: bool, follows: Choices) -> float:
        e, left_out = self.training[follows.training_error], self.left_out[follows.pooling]
        if plus:
            return float(point632_plus(e, left_out, self.chance, follows.cap))
        return float(point632(e, left_out))


def point632(e: float, left_out: float) -> float:
    return 0.368 * e + 0.632 * left_out


def point632_plus(e: float, left_out: float, chance: float, cap: str) -> float:
    """(1 − w)e + wE′ is the .632 estimate from E′ plus a correction. "uncapped" has E there."""
    capped = min(left_out, chance)
    rate = (capped - e) / (chance - e) if capped > e else 0.0
    weight = 0.632 / (1 - 0.368 * rate)
    return point632(e, capped if cap == "capped" else left_out) + (weight - 0.632) * (capped - e)


def call_on(
    learner: str, y: Sequence[int], seed: int, n_resamples: int = RESAMPLES
) -> tuple[Any, ...]:
    """The feature rises with the row, in steps that leave no row two nearest neighbours."""
    rows = np.arange(len(y))
    return learner, (rows + rows**2 / 4096)[:, None], np.array(y), n_resamples, seed


def recorded(
    f: Tested, learner: str, y: Sequence[int], seed: int, n_resamples: int = RESAMPLES
) -> tuple[float, Terms | None]:
    """The subject's answer, and the terms. None if no fit to a resample was seen."""
    call, labels = call_on(learner, y, seed, n_resamples), np.array(y)
    answer = f(*call)
    got, fits = number(answer_alone(answer)), read_fits(answer, call[1][:, 0], labels, ("X", "y"))
    for rows, _ in fits:
        _require_a_whole_sample(len(rows), len(y))
    # One line for each fit, and one column for each row.
    counts = np.array([np.bincount(rows, minlength=len(y)) for rows, _ in fits]).reshape(-1, len(y))
    is_resample = (counts == 0).any(axis=1)
    if not is_resample.any():
        return got, None
    _require_different_resamples(len(np.unique(counts[is_resample], axis=0)), n_resamples)
    guesses = np.array([predictions for _, predictions in fits])
    wrong, drawn = (guesses != labels)[is_resample], counts[is_resample]
    of_the_whole_fit = guesses[~is_resample][:1]
    has_whole_fit = len(of_the_whole_fit) > 0
    training = {
        ALL_ROWS: np.mean(of_the_whole_fit != labels) if has_whole_fit else np.nan,
        EACH_ON_ALL: wrong.mean(),
        EACH_ON_OWN: (wrong * drawn).mean(),
    }
    is_out = drawn == 0
    missed, is_ever_out = wrong & is_out, is_out.any(axis=0)
    left_out = {
        "by row": np.mean(missed.sum(axis=0)[is_ever_out] / is_out.sum(axis=0)[is_ever_out]),
        "by resample": np.mean(missed.sum(axis=1) / is_out.sum(axis=1)),
        "by prediction": missed.sum() / is_out.sum(),
    }
    true_ones, predicted_ones = (
        labels.mean(),
        (of_the_whole_fit if has_whole_fit else guesses).mean(),
    )
    chance = true_ones * (1 - predicted_ones) + (1 - true_ones) * predicted_ones
    return got, Terms(training, left_out, chance)


def _require_a_whole_sample(size: int, n: int) -> None:
    if size != n:
        broken = Broken(
            "wrong-sample-size", f"The learner is trained on {size} rows of {n}.", size, n
        )
        broken.asserting("ask()\n{len(fit.y_) for fit in fits}", "got == {right}")
        raise broken.explained("A bootstrap sample should have as many rows as the data.")


def _require_different_resamples(different: int, asked: int) -> None:
    if different < asked - 1:
        summary = f"Asked for {asked:,} resamples, it trains on {different:,} different ones."
        broken = Broken("too-few-resamples", summary, different, asked)
        sets = "{tuple(np.sort(fit.X_[:, 0])) for fit in fits if len(np.unique(fit.X_)) < len(y)}"
        raise broken.asserting(f"ask()\nlen({sets})", "got >= right - 1")


def mistakes_of(terms: Terms, pooling: str, plus: bool) -> dict[Mistake, float]:
    """The estimate that each mistake gives."""
    e, left_out = terms.training[ALL_ROWS], terms.left_out[pooling]
    with np.errstate(all="ignore"):
        weight = 0.632 / (1 - 0.368 * (left_out - e) / (terms.chance - e))
    return {
        _SWAPPED: point632(left_out, e),
        _OUT_OF_BAG_ALONE: left_out,
        _ACCURACY: 1 - terms.estimate(plus, Choices(pooling)),
        _SCORED_ON_ALL: point632(e, terms.training[EACH_ON_ALL]),
        _NO_CORRECTION: point632(e, left_out),
        _UNCAPPED: (1 - weight) * e + weight * left_out,
    }


_SWAPPED = Mistake("weights-swapped", "the weights 0.368 and 0.632 are swapped")
_OUT_OF_BAG_ALONE = Mistake("out-of-bag-alone", "the out-of-bag error alone")
_ACCURACY = Mistake("accuracy", "the accuracy, not the error")
_SCORED_ON_ALL = Mistake("scored-on-all", "each fit is scored on all rows, not on those left out")
_NO_CORRECTION = Mistake(
    "no-correction", "the .632 estimate, without the correction for overfitting"
)
_UNCAPPED = Mistake("uncapped", "neither E nor the rate R is capped")
