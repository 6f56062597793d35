"""k-nearest neighbours, with one sort of the distances for any number of k."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Floats, Indices, batches, whole
from enew.estimators.learners.base import BatchedLearner, BatchedModel, require_features

_WORTH_ROUNDING = range(32, 1024)
"""Training rows. The numbers of more would take up too many of a rounded distance's bits."""


@dataclass(frozen=True, eq=False)
class NeighboursModel(BatchedModel):
    x: Floats
    y: Floats
    k: int

    def predict_stack(self, x: Floats) -> Floats:
        return self.predict_each(x, [self.k])[0]

    def predict_each(self, x: Floats, ks: Sequence[int]) -> list[Floats]:
        """The predictions for each k."""
        require_features(x, self.x.shape[2])
        (sets, n), rows = self.y.shape, x.shape[1]
        queries = np.broadcast_to(x, (sets, *x.shape[1:]))
        weights = (np.arange(max(ks))[:, None] < ks).astype(float)
        sums = np.empty((sets, rows, len(ks)))
        for part in batches(sets, rows * n):
            y = self.y[part]
            starts = n * np.arange(len(y))[:, None, None]
            for some in batches(rows, n):
                nearest = _nearest(self.x[part], queries[part, some], ks)
                sums[part, some] = y.take(nearest + starts) @ weights
        return [sums[..., column] / k for column, k in enumerate(ks)]


def _nearest(x: Floats, queries: Floats, ks: Sequence[int]) -> Indices:
    """(sets, queries, rows): for each k, the first k of these training rows are the k nearest.

    Distances rounded to 32-bit integers are three times as quick to find and to sort. Only where
    the k-th and the next are too close for them to tell are the true distances needed.
    """
    n = x.shape[1]
    if n not in _WORTH_ROUNDING or queries.shape[1] < _WORTH_ROUNDING.start:
        exact: Indices = _in_order(_distances(x, queries).view(np.int64))
        return exact[..., : max(ks)] & _row_bits(n)
    keys = _in_order(_rounded_distances(x, queries))
    edges = np.array([k for k in ks if k < n], int)
    close = (keys[..., edges] - keys[..., edges - 1] < 3 * (_row_bits(n) + 1)).any(axis=2)
    nearest: Indices = keys[..., : max(ks)] & _row_bits(n)
    if close.any():
        sets, rows = close.nonzero()
        nearest[sets, rows] = _nearest(x[sets], queries[sets, rows, None], ks)[:, 0]
    return nearest


def _distances(x: Floats, queries: Floats) -> Floats:
    distance = np.zeros((*queries.shape[:2], x.shape[1]))
    for feature in range(x.shape[2]):
        difference = queries[:, :, feature, None] - x[:, None, :, feature].copy()
        distance += np.square(difference, out=difference)
    return distance


def _rounded_distances(x: Floats, queries: Floats) -> NDArray[np.int32]:
    """|q|² − 2q·x + |x|² as one product, in units that keep it under 2³⁰."""
    queries, x = queries - x[:, :1], x - x[:, :1]
    reach = max(np.abs(x).max(), np.abs(queries).max()) * np.sqrt(x.shape[2]) or 1.0
    q, x = queries / reach * 2**14, x / reach * 2**14
    of_q, of_x = (np.einsum("srf,srf->sr", each, each)[..., None] for each in (q, x))
    left = np.concatenate([-2 * q, of_q, np.ones_like(of_q)], axis=2)
    right = np.concatenate([x, np.ones_like(of_x), of_x], axis=2)
    rounded: NDArray[np.int32] = (left @ right.transpose(0, 2, 1).copy()).astype(np.int32)
    return rounded


def _row_bits(n: int) -> int:
    return (1 << n.bit_length()) - 1


def _in_order(keys: NDArray[Any]) -> NDArray[Any]:
    # The row number replaces the last bits of its distance. A plain sort, which is several times
    # faster than argsort, then carries it along, and sends ties to the earlier row.
    keys &= ~_row_bits(keys.shape[2])
    keys |= np.arange(keys.shape[2], dtype=keys.dtype)
    keys.sort()
    return keys


@dataclass(frozen=True)
class NearestNeighbours(BatchedLearner):
    """The mean target of the k nearest rows by Euclidean distance; ties go to the earlier row.

    On 0/1 labels that is the share of votes for 1, which ``vote_error`` scores.

    >>> NearestNeighbours(k=2).fit([0, 1, 3], [0, 1, 5]).predict([0, 3])
    array([0.5, 3. ])
    """

    k: int

    def __post_init__(self) -> None:
        whole("k", self.k, 1)

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> NeighboursModel:
        if self.k > y.shape[1]:
            raise ValueError(f"k={self.k} neighbours cannot be found among {y.shape[1]} rows")
        return NeighboursModel(x.copy(), y.copy(), self.k)
