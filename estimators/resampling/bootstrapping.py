"""The bootstrap: the statistic on samples drawn with replacement, and its intervals."""

import math
import warnings
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, Seed, batches, finite, one_of, share, whole
from enew.estimators.inference.interval import ConfidenceInterval, tail_of
from enew.estimators.resampling.grouped import Design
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

IntervalMethod = Literal["percentile", "BCa", "bca"]
_NO_BCA = (
    "the BCa interval is undefined: the replicates all lie on one side of the estimate, or are too"
    ' skewed, or the statistic needs a row that is left out. Try method="percentile".'
)


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Resampled):
    """mean θ̄* = (1/B)Σθ*, bias θ̄* − θ̂ and variance Σ(θ*−θ̄*)²/(B−1)."""

    _sample: Evaluator
    _design: Design | None = None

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
        tail = tail_of(confidence)
        if one_of("method", method, IntervalMethod) == "percentile":
            ends = np.quantile(self.replicates, [tail, 1 - tail], axis=0)
        else:
            columns = np.atleast_2d(self.replicates.T, self._influence().T)
            components = zip(np.atleast_1d(self.estimate), *columns, strict=True)
            ends = np.transpose([_bca(*component, tail) for component in components])
            if np.isnan(ends).any() and not np.isnan(self.replicates).any():
                warnings.warn(_NO_BCA, RuntimeWarning, stacklevel=2)
        return ConfidenceInterval(
            *(float_if_scalar(end.reshape(np.shape(self.estimate))) for end in ends)
        )

    def _influence(self) -> Floats:
        """How far leaving out each row or group lowers the statistic, within its stratum."""
        design = self._design or Design.of(self._sample.n)
        unit, stratum = design.unit, design.stratum
        if len(stratum) == len(unit):
            left_out = leave_each_out(self._sample)[np.argsort(unit)]
        else:
            kept = (np.flatnonzero(unit != each)[None] for each in range(len(stratum)))
            left_out = self._sample.replicates(kept, len(stratum))
        influence = np.zeros_like(left_out)
        for each, size in enumerate(np.bincount(stratum)):
            if size > 1:  # a stratum of one never varies
                # Measuring from the first value makes the influence on a constant exactly zero.
                values = left_out[stratum == each] - left_out[stratum == each][0]
                influence[stratum == each] = (values.mean(axis=0) - values) * (size - 1) / size
        return influence


def _bca(estimate: float, replicates: Floats, influence: Floats, tail: float) -> Floats:
    """The quantiles at Φ(z₀ + (z₀+z)/(1 − a(z₀+z))), or NaN where that is undefined."""
    normal, undefined = NormalDist(), np.full(2, math.nan)
    below = ((replicates < estimate).mean() + (replicates <= estimate).mean()) / 2
    if not 0 < below < 1:
        return undefined
    z0 = normal.inv_cdf(below)
    a = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5) if influence.any() else 0.0
    shifted = z0 + np.array([1, -1]) * normal.inv_cdf(tail)
    if not (a * shifted < 1).all():
        return undefined
    return np.quantile(replicates, [normal.cdf(z0 + z / (1 - a * z)) for z in shifted])


def bootstrap(
    x: Any,
    statistic: Statistic,
    n_resamples: int = 2000,
    seed: Seed = 0,
    *,
    batched: bool = False,
    stratify: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Bootstrap:
    """The bootstrap mean, bias, variance and intervals of a statistic.

    ``x`` is an array or table of rows, or a tuple of paired arrays whose rows stay together. A
    ``batched`` statistic takes many samples at once, along a new first axis. A resample on which
    the statistic is undefined is never dropped: it makes the result NaN, with a warning.

    ``stratify`` is a label for each row, and every resample has as many rows of each label as the
    data. ``groups`` is a group for each row, and whole groups are drawn in place of rows.

    >>> result = bootstrap(np.arange(10.0), np.mean, 20_000, seed=0)
    >>> round(result.standard_error, 1)  # √((n−1)s²/n²) = 0.908
    0.9
    """
    count = whole("n_resamples", n_resamples, 2)
    sample, rng = evaluator(x, statistic, batched), np.random.default_rng(seed)
    n, design = sample.n, None
    if stratify is None and groups is None:
        selections = (resamples(n, part.stop - part.start, rng) for part in batches(count, n))
    else:
        design = Design.of(n, groups=groups, strata=stratify)
        selections = (design.resample(rng)[None] for _ in range(count))
    result = Bootstrap(sample.estimate(), sample.replicates(selections, count), sample, design)
    if undefined := int(np.isnan(result.replicates).reshape(count, -1).any(axis=1).sum()):
        message = (
            f"the statistic is undefined on {undefined} of {count} resamples, so the result is NaN."
        )
        if np.isnan(result.estimate).any():
            message += " It is undefined on the data themselves."
        elif stratify is None:
            message += " If those resamples lack a class, pass the labels as stratify=."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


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
    stratify: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> ConfidenceInterval:
    """A percentile or BCa confidence interval.

    >>> low, high = bootstrap_interval(np.arange(100.0), np.mean, 0.95, seed=0, method="bca")
    >>> round(low), round(high)
    (44, 55)
    """
    share("confidence", confidence)
    return bootstrap(x, statistic, n_resamples, seed, stratify=stratify, groups=groups).interval(
        confidence, method
    )


def paired_bootstrap_interval(
    a: ArrayLike, b: ArrayLike, confidence: float, seed: Seed, *, n_resamples: int = 2000
) -> ConfidenceInterval:
    """A percentile interval for the mean of a − b, such as two models' marks on the same items.

    >>> low, high = paired_bootstrap_interval([1, 2, 3, 8], [1, 2, 3, 4], 0.8, seed=0)
    >>> low, high
    (0.0, 2.0)
    """
    first, second = finite("a", a), finite("b", b)
    if first.ndim != 1 or first.shape != second.shape:
        shapes = f"{first.shape} and {second.shape}"
        raise ValueError(f"a and b must be two columns of one length, but have shapes {shapes}")
    return bootstrap_interval(first - second, np.mean, confidence, seed, n_resamples=n_resamples)
