"""The jackknife: the statistic with each row left out in turn."""

from typing import Any

import numpy as np

from enew.estimators.data import Floats, batches, whole
from enew.estimators.resampling.statistic import Evaluator, Resampled, Statistic, Value, evaluator


class Jackknife(Resampled):
    """mean θ̄ = (1/n)Σθ₋ᵢ, bias (n−1)(θ̄−θ̂) and variance ((n−1)/n)·Σ(θ₋ᵢ−θ̄)²."""

    @property
    def _bias_factor(self) -> float:
        return len(self.replicates) - 1

    @property
    def _variance_factor(self) -> float:
        n = len(self.replicates)
        return (n - 1) / n


def jackknife(x: Any, statistic: Statistic, *, batched: bool = False) -> Jackknife:
    """The jackknife mean, bias and variance of a statistic.

    ``x`` is an array or table of rows, or a tuple of paired arrays that become the statistic's
    arguments. A ``batched`` statistic takes many samples at once, along a new first axis.

    Removing the bias of the divisor-n variance gives the divisor-(n−1) one:

    >>> result = jackknife([0.0, 2.0], np.var)
    >>> result.estimate, result.bias, result.corrected
    (1.0, -1.0, 2.0)
    """
    sample = evaluator(x, statistic, batched)
    replicates = leave_each_out(sample)
    return Jackknife(sample.estimate(), replicates)


def jackknife_variance(x: Any, statistic: Statistic) -> Value:
    """((n−1)/n)·Σ(θ₋ᵢ−θ̄)²: a number or, for a vector statistic, a covariance matrix.

    >>> round(jackknife_variance([1, 2, 3, 6], np.mean), 4)  # s²/n
    1.1667
    """
    return jackknife(x, statistic).variance


def leave_each_out(sample: Evaluator) -> Floats:
    n = whole("the number of rows", sample.n, 2)
    if sample.without_each:
        return sample.without_each()
    kept, omitted = np.arange(n - 1), np.arange(n)[:, None]
    return sample.replicates((kept + (kept >= omitted[part]) for part in batches(n, n)), n)
