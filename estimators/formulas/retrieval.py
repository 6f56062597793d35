"""Fast bodies of the formulas on ranked lists. A row is a query, and a weight belongs to it.

``y_true`` holds each item's grade, and an item is relevant if that is above 0. Tied items count as
the mean over all their orders. A query with no relevant item gives NaN, except in ``dcg``.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.arrays import Array

__all__ = ["dcg", "hit_rate", "map_at_k", "mrr", "ndcg", "precision_at_k", "recall_at_k"]


class _Ranking(NamedTuple):
    """Each array has a row for each query, and its items in the order of their scores."""

    grades: Floats
    tie: Any
    """Numbers the runs of equal scores, through all queries."""
    k: int

    def of_its_tie(self, values: Array) -> Any:
        return np.bincount(self.tie.ravel(), np.ravel(values))[self.tie]

    def at_its_start(self, values: Array) -> Any:
        """What ``values`` holds for the first item of each item's tie."""
        return np.ravel(values)[self.tie.ravel().searchsorted(self.tie)]

    @property
    def ranks(self) -> Array:
        return np.broadcast_to(np.arange(1, self.tie.shape[1] + 1), self.tie.shape)

    @property
    def size(self) -> Any:
        return self.of_its_tie(np.ones(self.tie.shape))

    @property
    def hits(self) -> Any:
        """The chance that each rank holds a relevant item."""
        return self.of_its_tie(self.grades > 0) / self.size

    @property
    def first_hit(self) -> Any:
        """The chance that each rank holds the first relevant item."""
        left = self.size - (self.ranks - self.at_its_start(self.ranks))
        given_none = np.minimum(self.of_its_tie(self.grades > 0) / left, 1)
        none_yet = np.cumprod(1 - given_none, 1)[:, :-1]
        return given_none * np.column_stack([np.ones(len(left)), none_yet])

    @property
    def relevant(self) -> Array:
        count = np.count_nonzero(self.grades, 1)
        return np.where(count, count, np.nan)

    def top(self, values: Array) -> Any:
        return values[:, : self.k].sum(1)

    def gain(self, grades: Array) -> Any:
        return self.top(grades / np.log2(self.ranks + 1))

    def dcg(self) -> Any:
        return self.gain(self.of_its_tie(self.grades) / self.size)

    def ndcg(self) -> Any:
        best = self.gain(-np.sort(-self.grades, axis=1))
        return self.dcg() / np.where(best, best, 1)

    def map_at_k(self) -> Any:
        relevant = self.grades > 0
        in_tie, earlier = self.of_its_tie(relevant), self.ranks - self.at_its_start(self.ranks)
        before_tie = self.at_its_start(relevant.cumsum(1) - relevant)
        so_far = 1 + before_tie + earlier * (in_tie - 1) / np.maximum(self.size - 1, 1)
        return self.top(self.hits * so_far / self.ranks) / self.relevant

    def mrr(self) -> Any:
        return self.top(self.first_hit / self.ranks)

    def precision_at_k(self) -> Any:
        return self.top(self.hits) / self.k

    def recall_at_k(self) -> Any:
        return self.top(self.hits) / self.relevant

    def hit_rate(self) -> Any:
        return np.minimum(self.top(self.first_hit), 1)


def by_query(name: str, y_true: ArrayLike, y_score: ArrayLike, k: int | None) -> Array:
    """Each query's value of the function of this name."""
    ranking = _ranking(y_true, y_score, k)
    return np.where(ranking.grades.any(1) | (name == "dcg"), getattr(ranking, name)(), np.nan)


def _ranking(y_true: ArrayLike, y_score: ArrayLike, k: int | None) -> _Ranking:
    grades, scores = inputs.matrices(y_true, y_score, "y_score")
    inputs.refuse(grades.ravel() < 0, grades.ravel(), "y_true", "holds a negative grade")
    order = np.argsort(-scores, axis=1)
    grades, scores = (np.take_along_axis(a, order, 1) for a in (grades, scores))
    starts = np.column_stack([np.ones(len(scores), bool), scores[:, 1:] != scores[:, :-1]])
    cut = grades.shape[1] if k is None else inputs.whole(k, "k")
    return _Ranking(grades, starts.cumsum().reshape(grades.shape) - 1, cut)


def dcg(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean over queries of Σ grade/log₂(rank + 1), down to rank k.

    >>> round(dcg([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    1.2619
    """
    return inputs.mean_of_rows(by_query("dcg", y_true, y_score, k), sample_weight)


def ndcg(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean over queries of the DCG over its best possible value.

    Both arguments have a row for each query. NaN if a query has no relevant item.

    >>> round(ndcg([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.4796
    """
    return inputs.mean_of_rows(by_query("ndcg", y_true, y_score, k), sample_weight)


def map_at_k(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The sum of the precision at each relevant rank up to k, over all relevant items.

    >>> round(map_at_k([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.25
    """
    return inputs.mean_of_rows(by_query("map_at_k", y_true, y_score, k), sample_weight)


def mrr(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of 1/rank of the first relevant item, or of 0 if that comes after rank k.

    >>> round(mrr([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.5
    """
    return inputs.mean_of_rows(by_query("mrr", y_true, y_score, k), sample_weight)


def precision_at_k(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean number of relevant items in the top k, over k.

    >>> round(precision_at_k([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.5
    """
    return inputs.mean_of_rows(by_query("precision_at_k", y_true, y_score, k), sample_weight)


def recall_at_k(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean share of the relevant items that are in the top k.

    >>> round(recall_at_k([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.5
    """
    return inputs.mean_of_rows(by_query("recall_at_k", y_true, y_score, k), sample_weight)


def hit_rate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of queries with a relevant item in the top k.

    >>> round(hit_rate([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    1.0
    """
    return inputs.mean_of_rows(by_query("hit_rate", y_true, y_score, k), sample_weight)
