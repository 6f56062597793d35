"""k-nearest neighbours, with one sort of the distances for any number of k."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enew.estimators.data import Floats, Indices, batches, whole
from enew.estimators.learners.base import BatchedLearner, BatchedModel, require_features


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
                nearest = _nearest(self.x[part], queries[part, some], max(ks))
                sums[part, some] = y.take(nearest + starts) @ weights
        return [sums[..., column] / k for column, k in enumerate(ks)]


def _nearest(x: Floats, queries: Floats, k: int) -> Indices:
    """(sets, queries, k) training rows, nearest first."""
    n = x.shape[1]
    distance = np.zeros((*queries.shape[:2], n))
    for feature in range(x.shape[2]):
        difference = queries[:, :, feature, None] - x[:, None, :, feature].copy()
        distance += np.square(difference, out=difference)
    # The row number replaces the last bits of its distance. A plain sort, which is several times
    # faster than argsort, then carries it along, and sends ties to the earlier row.
    keys, mask = distance.view(np.int64), (1 << n.bit_length()) - 1
    keys &= ~mask
    keys |= np.arange(n)
    keys.sort()
    nearest: Indices = keys[..., :k] & mask
    return nearest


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
