"""The mean error over all pairs of a target and a prediction, without forming all n² of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Floats
from enew.estimators.fitting import ErrorFunction
from enew.estimators.formulas import misclassification, squared_error

_MOST_PAIRS = 25_000_000
_PAIRINGS = 500
"""Beyond _MOST_PAIRS, an error with no closed form pairs each target with so many predictions."""
_TRIAL_PAIRINGS = 10


def no_information(error: ErrorFunction, y: NDArray[Any], predictions: NDArray[Any]) -> float:
    if error is squared_error:
        return _squared(y.astype(float), predictions.astype(float))
    if error is misclassification:
        return _unequal(y, predictions)
    targets, target_counts = np.unique(y, return_counts=True)
    guesses, guess_counts = np.unique(predictions, return_counts=True)
    if len(targets) * len(guesses) <= _MOST_PAIRS:
        # Each distinct pair once, in as few calls of the error as can be.
        if len(targets) < len(guesses):
            table = (error(np.full(len(guesses), target), guesses) for target in targets)
            outer, inner = target_counts, guess_counts
        else:
            table = (error(targets, np.full(len(targets), guess)) for guess in guesses)
            outer, inner = guess_counts, target_counts
        means = [np.average(np.asarray(line, float), weights=inner) for line in table]
        return float(np.average(means, weights=outer))
    if y.dtype.kind in "iuf" and predictions.dtype.kind in "iuf":
        for power, closed_form in ((1, _absolute), (2, _squared)):
            if _is_a_power_of_the_distance(error, power, y, predictions):
                return closed_form(y.astype(float), predictions.astype(float))
    pairings = _pairings(predictions, _PAIRINGS)
    return float(np.mean([np.mean(np.asarray(error(y, paired))) for paired in pairings]))


def _pairings(predictions: NDArray[Any], count: int) -> Any:
    """Each uses every prediction once, so only the pairing is left to chance."""
    rng = np.random.default_rng(0)
    return (rng.permutation(predictions) for _ in range(count))


def _is_a_power_of_the_distance(
    error: ErrorFunction, power: int, y: NDArray[Any], predictions: NDArray[Any]
) -> bool:
    """Tried on the nearest pairs, on the furthest and on random ones."""
    targets, ordered = np.sort(y), np.sort(predictions)
    for paired in (ordered, ordered[::-1], *_pairings(predictions, _TRIAL_PAIRINGS)):
        found = np.asarray(error(targets, paired))
        rounding = 8 * np.finfo(found.dtype if found.dtype.kind == "f" else float).eps
        if not np.allclose(found, np.abs(targets.astype(float) - paired) ** power, rounding, 0):
            return False
    return True


def _squared(y: Floats, predictions: Floats) -> float:
    """var(y) + var(ŷ) + (the difference of their means)²"""
    return float(y.var() + predictions.var() + np.mean(y - predictions) ** 2)


def _absolute(y: Floats, predictions: Floats) -> float:
    """Each gap between neighbouring values counts for the pairs that lie on either side of it."""
    values = np.concatenate([y, predictions])
    order = np.argsort(values)
    targets_below = np.cumsum(order < len(y))[:-1] / len(y)
    guesses_below = np.cumsum(order >= len(y))[:-1] / len(y)
    across = targets_below * (1 - guesses_below) + guesses_below * (1 - targets_below)
    return float(np.diff(values[order]) @ across)


def _unequal(y: NDArray[Any], predictions: NDArray[Any]) -> float:
    """1 − Σ (a class's share of the targets)·(its share of the predictions)"""
    classes, labels = np.unique(np.concatenate([y, predictions]), return_inverse=True)
    true, predicted = (np.bincount(half, minlength=len(classes)) for half in np.split(labels, 2))
    return float(1 - true @ predicted / len(y) ** 2)
