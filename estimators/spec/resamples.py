"""Many resamples of one table, for the formulas that follow from a few totals over its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.table import FloatTable, Term


@dataclass(frozen=True)
class Resamples:
    table: FloatTable
    group: NDArray[np.intp]
    """Each row's group. It is the groups that are resampled."""
    times: NDArray[np.float64]
    """How often each resample holds each group."""

    def totals(self, kind: NDArray[np.intp], kinds: int, term: Any = 1.0) -> Array:
        """For each resample and each kind of row, the weighted sum of ``term``."""
        groups, weight = self.times.shape[1], self.table.weight
        terms = term if weight is None else np.where(weight > 0, term, 0) * weight
        sums = np.bincount(
            self.group * kinds + kind, np.broadcast_to(terms, kind.shape), groups * kinds
        )
        return self.times @ sums.reshape(groups, kinds)

    def mean(self, term: NDArray[Any]) -> Array:
        alike = np.zeros_like(self.group)
        return (self.totals(alike, 1, term) / self.totals(alike, 1))[:, 0]


@dataclass(frozen=True)
class RowMean:
    """The ``resampled`` body of a formula that is a mean over the rows."""

    terms: Callable[[FloatTable], NDArray[Any]]

    def __call__(self, resamples: Resamples) -> Array:
        return resamples.mean(self.terms(resamples.table))


def mean_of(term: Term) -> RowMean:
    return RowMean(lambda table: term(table.truth, table.output))
