"""The usual statistics without each row in turn, from one pass or one sort in place of n."""

from collections.abc import Callable
from typing import Any

import numpy as np

from enew.estimators.data import Floats


def _without_each(operation: np.ufunc, x: Floats, neutral: float) -> Floats:
    """The rows before each row, joined with those after it. Subtracting it would lose digits."""
    before = np.concatenate([[neutral], operation.accumulate(x)[:-1]])
    after = np.concatenate([operation.accumulate(x[::-1])[-2::-1], [neutral]])
    joined: Floats = operation(before, after)
    return joined


def _mean(x: Floats) -> Floats:
    centre = np.sort(x)[len(x) // 2]
    means: Floats = centre + _without_each(np.add, x - centre, 0) / (len(x) - 1)
    return means


def _variance(x: Floats) -> Floats:
    # The median lies within a standard deviation of the mean, so little cancels.
    deviations = x - np.sort(x)[len(x) // 2]
    first, second = (_without_each(np.add, deviations**k, 0) / (len(x) - 1) for k in (1, 2))
    return np.maximum(second - first**2, 0)


def _median(x: Floats) -> Floats:
    ordered, rank = np.sort(x), np.argsort(np.argsort(x))
    low, high = (
        ordered[middle + (rank <= middle)] for middle in (len(x) // 2 - 1, (len(x) - 1) // 2)
    )
    medians: Floats = (low + high) / 2
    return medians


LEFT_OUT: dict[Any, Callable[[Floats], Floats]] = {
    np.mean: _mean,
    np.median: _median,
    np.var: _variance,
    np.std: lambda x: np.sqrt(_variance(x)),
    np.sum: lambda x: _without_each(np.add, x, 0),
    np.min: lambda x: _without_each(np.minimum, x, np.inf),
    np.max: lambda x: _without_each(np.maximum, x, -np.inf),
}
"""For a vector of finite numbers."""
