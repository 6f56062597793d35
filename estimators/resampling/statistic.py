"""A statistic of a sample, evaluated on many selections of the sample's rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from enew.estimators.data import Floats, Indices, as_rows, frame, take_rows
from enew.estimators.formulas import roc_auc
from enew.estimators.resampling.auc import auc_of_rows, auc_without_each
from enew.estimators.resampling.left_out import LEFT_OUT

if TYPE_CHECKING:
    import pandas as pd

Statistic: TypeAlias = Callable[..., Any]
"""Takes the sample, or each of its paired arrays, and gives a number or a vector."""
Value: TypeAlias = Any
"""A float for a scalar statistic, and an array for a vector one."""

_REDUCTIONS = tuple(LEFT_OUT)


@dataclass(frozen=True)
class Evaluator:
    n: int
    on_rows: Callable[[Indices], Any]
    """The statistic on each line of a (selections, rows) array of indices."""
    without_each: Callable[[], Floats] | None = None
    """The statistic with each row left out in turn, where that has a closed form."""

    def estimate(self) -> Value:
        return float_if_scalar(self.replicates([np.arange(self.n)[None]], 1)[0])

    def replicates(self, selections: Iterable[Indices], count: int) -> Floats:
        values, done = np.empty(0), 0
        for rows in selections:
            part = np.asarray(self.on_rows(rows), dtype=float)
            if not done:
                values = np.empty((count, *part.shape[1:]))
            if part.ndim > 2 or part.shape != (len(rows), *values.shape[1:]):
                raise ValueError("statistic must give one number or one vector for each sample")
            values[done : done + len(rows)] = part
            done += len(rows)
        return values


def evaluator(x: Any, statistic: Statistic, batched: bool) -> Evaluator:
    paired = isinstance(x, tuple) and any(np.ndim(part) for part in x)
    arrays = [as_rows(part) for part in (x if paired else [x])]
    lengths = [array.shape[0] if array.ndim else 0 for array in arrays]
    if len(set(lengths)) > 1:
        raise ValueError(f"the paired arrays of x differ in length: {lengths}")
    if not lengths[0]:
        raise ValueError("x must be a sequence of at least one row")
    return Evaluator(
        lengths[0], _fastest(arrays, statistic, batched), _closed_form(arrays, statistic)
    )


def _closed_form(arrays: list[Any], statistic: Statistic) -> Callable[[], Floats] | None:
    if statistic is roc_auc and len(arrays) == 2:
        return partial(auc_without_each, *arrays)
    if statistic not in _REDUCTIONS or len(arrays) > 1 or arrays[0].ndim > 1:
        return None
    x = np.asarray(arrays[0])
    if x.dtype.kind not in "biuf" or not np.isfinite(x).all():
        return None
    return partial(LEFT_OUT[statistic], x.astype(float))


def _fastest(arrays: list[Any], statistic: Statistic, batched: bool) -> Callable[[Indices], Any]:
    if statistic is roc_auc and len(arrays) == 2:
        return auc_of_rows(*arrays)
    one_vector = len(arrays) == 1 and isinstance(arrays[0], np.ndarray) and arrays[0].ndim == 1
    if one_vector and statistic in _REDUCTIONS:
        statistic, batched = partial(statistic, axis=1), True
    if batched:
        return lambda rows: statistic(*(np.asarray(array)[rows] for array in arrays))
    return lambda rows: [statistic(*(take_rows(a, line) for a in arrays)) for line in rows]


def float_if_scalar(value: Any) -> Value:
    return value if np.ndim(value) else float(value)


@dataclass(frozen=True, repr=False, eq=False)
class Resampled:
    """What the jackknife and the bootstrap have in common."""

    estimate: Value
    """θ̂, the statistic of the whole sample."""
    replicates: Floats
    """The statistic of each resample."""

    @property
    def _bias_factor(self) -> float:
        raise NotImplementedError

    @property
    def _variance_factor(self) -> float:
        raise NotImplementedError

    @property
    def mean(self) -> Value:
        # Measuring from the first replicate makes the spread of a constant exactly zero.
        first = self.replicates[0]
        return float_if_scalar(first + (self.replicates - first).mean(axis=0))

    @property
    def bias(self) -> Value:
        return self._bias_factor * (self.mean - self.estimate)

    @property
    def corrected(self) -> Value:
        """The estimate less its bias."""
        return self.estimate - self.bias

    @property
    def variance(self) -> Value:
        """A number or, for a vector statistic, the covariance matrix."""
        deviations = self.replicates - self.mean
        return float_if_scalar(self._variance_factor * (deviations.T @ deviations))

    @property
    def standard_error(self) -> Value:
        squares = ((self.replicates - self.mean) ** 2).sum(axis=0)
        return float_if_scalar(np.sqrt(self._variance_factor * squares))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each component of the statistic."""
        names = ("estimate", "mean", "bias", "standard_error")
        columns = {name: np.atleast_1d(getattr(self, name)) for name in names}
        return frame({"component": range(np.size(self.estimate)), **columns}, "component")

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(estimate={self.estimate}, bias={self.bias}, "
            f"standard_error={self.standard_error})"
        )
