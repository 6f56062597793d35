"""The bootstrap: the statistic on samples drawn with replacement, and its intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np

from enew.estimators.data import Floats, Seed, batches, share, whole
from enew.estimators.resampling.jackknifing import leave_each_out
from enew.estimators.resampling.splitters import resamples
from enew.estimators.resampling.statistic import (
    Evaluator,
    Resampled,
    Statistic,
    Value,
    evaluator,
    float_if_scalar,
)

IntervalMethod = Literal["percentile", "bca"]


class ConfidenceInterval(NamedTuple):
    low: Value
    high: Value


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Resampled):
    """mean θ̄* = (1/B)Σθ*, bias θ̄* − θ̂ and variance Σ(θ*−θ̄*)²/(B−1)."""

    _sample: Evaluator

    @property
    def _bias_factor(self) -> float:
        return 1

    @property
    def _variance_factor(self) -> float:
        return 1 / (len(self.replicates) - 1)

    def interval(
        self, confidence: float = 0.95, method: IntervalMethod = "percentile"
    ) -> ConfidenceInterval:
        """Quantiles of the replicates, for each component. "bca" corrects for bias and skew."""
        tail = (1 - share("confidence", confidence)) / 2
        if method == "percentile":
            ends = np.quantile(self.replicates, [tail, 1 - tail], axis=0)
        elif method == "bca":
            columns = np.atleast_2d(self.replicates.T, leave_each_out(self._sample).T)
            components = zip(np.atleast_1d(self.estimate), *columns, strict=True)
            ends = np.transpose([_bca(*component, tail) for component in components])
        else:
            raise ValueError(f"method must be 'percentile' or 'bca'; got {method!r}")
        return ConfidenceInterval(
            *(float_if_scalar(end.reshape(np.shape(self.estimate))) for end in ends)
        )


def _bca(estimate: float, replicates: Floats, left_out: Floats, tail: float) -> Floats:
    """The quantiles at Φ(z₀ + (z₀+z)/(1 − a(z₀+z))), or NaN where that is undefined."""
    normal, undefined = NormalDist(), np.full(2, math.nan)
    below = ((replicates < estimate).mean() + (replicates <= estimate).mean()) / 2
    if not 0 < below < 1:
        return undefined
    z0 = normal.inv_cdf(below)
    influence = left_out.mean() - left_out
    a = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5) if np.ptp(left_out) else 0.0
    shifted = z0 + np.array([1, -1]) * normal.inv_cdf(tail)
    if not (a * shifted < 1).all():
        return undefined
    return np.quantile(replicates, [normal.cdf(z0 + z / (1 - a * z)) for z in shifted])


def bootstrap(
    x: Any, statistic: Statistic, n_resamples: int = 2000, seed: Seed = 0, *, batched: bool = False
) -> Bootstrap:
    """The bootstrap mean, bias, variance and intervals of a statistic.

    ``x`` is an array or table of rows, or a tuple of paired arrays whose rows stay together. A
    ``batched`` statistic takes many samples at once, along a new first axis. A resample on which
    the statistic is undefined is never dropped: it makes the result NaN.

    >>> result = bootstrap(np.arange(10.0), np.mean, 20_000, seed=0)
    >>> round(result.standard_error, 1)  # √((n−1)s²/n²) = 0.908
    0.9
    """
    count = whole("n_resamples", n_resamples, 2)
    sample, rng = evaluator(x, statistic, batched), np.random.default_rng(seed)
    n = sample.n
    selections = (resamples(n, part.stop - part.start, rng) for part in batches(count, n))
    return Bootstrap(sample.estimate(), sample.replicates(selections, count), sample)


def bootstrap_variance(x: Any, statistic: Statistic, n_resamples: int, seed: Seed) -> Value:
    """Σ(θ*−θ̄*)²/(B−1): a number or, for a vector statistic, a covariance matrix.

    >>> from enew.estimators import roc_auc
    >>> y, score = np.arange(200) % 2, np.arange(200) % 7
    >>> round(bootstrap_variance((y, score), roc_auc, 1000, seed=0) ** 0.5, 2)
    0.04
    """
    return bootstrap(x, statistic, n_resamples, seed).variance


def bootstrap_interval(
    x: Any,
    statistic: Statistic,
    confidence: float,
    seed: Seed,
    *,
    method: IntervalMethod = "percentile",
    n_resamples: int = 2000,
) -> ConfidenceInterval:
    """A percentile or BCa confidence interval.

    >>> low, high = bootstrap_interval(np.arange(100.0), np.mean, 0.95, seed=0, method="bca")
    >>> round(low), round(high)
    (44, 55)
    """
    share("confidence", confidence)
    return bootstrap(x, statistic, n_resamples, seed).interval(confidence, method)
