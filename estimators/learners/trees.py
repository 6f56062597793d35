"""Regression trees and forests on one feature, where a tree is a step function.

All the trees of a stack grow together, a level at a time. Arrays are (sorted rows, trees), and
``cut[i]`` says that a leaf ends after row i.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Floats, batches, whole
from enew.estimators.learners.base import BatchedLearner, BatchedModel, require_features
from enew.estimators.resampling.splitters import resamples

Cuts = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class StepModel(BatchedModel):
    edges: Floats
    """(sets, steps), rising. An input on an edge belongs to its left."""
    levels: Floats
    """(sets, steps + 1)"""

    def predict_stack(self, x: Floats) -> Floats:
        require_features(x, 1)
        inputs = np.broadcast_to(x[..., 0], (len(self.edges), x.shape[1]))
        predictions = np.empty(inputs.shape)
        for out, edges, levels, at in zip(
            predictions, self.edges, self.levels, inputs, strict=True
        ):
            out[:] = levels[edges.searchsorted(at)]
        return predictions


@dataclass(frozen=True)
class RegressionTree(BatchedLearner):
    """Greedy squared-error splits at midpoints, down to ``depth`` or to leaves of one point.

    >>> RegressionTree(depth=1).fit([0, 1, 2, 3], [0, 2, 7, 9]).predict([1.4, 1.6])
    array([1., 8.])
    """

    depth: int | None = None

    def __post_init__(self) -> None:
        if self.depth is not None:
            whole("depth", self.depth, 0)

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> StepModel:
        return grow(x, y, np.ones((len(y), 1, y.shape[1])), self.depth)


@dataclass(frozen=True)
class Forest(RegressionTree):
    """The average of ``trees`` regression trees, each grown on a bootstrap sample.

    >>> Forest(depth=2, trees=10).fit([0, 1, 2, 3], [5, 5, 5, 5]).predict([1.5])
    array([5.])
    """

    trees: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        whole("trees", self.trees, 1)

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> StepModel:
        sets, n = y.shape
        rows = resamples(n, sets * self.trees, rng)
        rows += n * np.arange(len(rows))[:, None]
        counts = np.bincount(rows.ravel(), minlength=rows.size).reshape(sets, self.trees, n)
        return grow(x, y, counts, self.depth)


def grow(x: Floats, y: Floats, counts: NDArray[Any], depth: int | None) -> StepModel:
    """The average of trees, each of which sees row i ``counts[set, tree, i]`` times."""
    require_features(x, 1)
    parts = batches(len(y), counts[0].size)
    steps = [_average(x[part, :, 0], y[part], counts[part], depth) for part in parts]
    return StepModel(*(np.concatenate(arrays) for arrays in zip(*steps, strict=True)))


def _average(
    x: Floats, y: Floats, counts: NDArray[Any], depth: int | None
) -> tuple[Floats, Floats]:
    sets, trees, n = counts.shape
    order = x.argsort(axis=1)
    inputs, targets = (np.take_along_axis(a, order, 1).T.repeat(trees, 1) for a in (x, y))
    weight = counts[np.arange(sets), :, order.T].reshape(n, -1).astype(float)
    edges, leaves = _trees(inputs, targets, weight, depth)
    # The sum of step functions jumps wherever one of them does.
    edges, jumps = (a.T.reshape(sets, -1) for a in (edges[:-1], np.diff(leaves, axis=0)))
    order = edges.argsort(axis=1)
    first = leaves[0].reshape(sets, trees).sum(axis=1, keepdims=True)
    levels = np.hstack([first, np.take_along_axis(jumps, order, 1)]).cumsum(axis=1) / trees
    return np.take_along_axis(edges, order, 1), levels


def _trees(x: Floats, y: Floats, weight: Floats, depth: int | None) -> tuple[Floats, Floats]:
    """The edge after each row (infinite where there is no cut), and the value of its leaf."""
    following = np.full_like(x, np.inf)
    following[:-1] = np.minimum.accumulate(np.where(weight > 0, x, np.inf)[:0:-1])[::-1]
    allowed = (weight > 0) & (x < following) & (following < np.inf)
    total = weight * y
    cut = allowed if depth is None else np.zeros_like(allowed)
    for _ in range(min(depth or 0, len(x))):
        cut |= _best_cuts(weight, total, allowed & ~cut, cut)
    leaves = np.add(*_sides(np.add, total, cut)) / np.add(*_sides(np.add, weight, cut))
    # Between adjacent floats the midpoint may round up, and would then take the next row with it.
    middle = (x + following) / 2
    return np.where(cut, np.where(middle < following, middle, x), np.inf), leaves


def _best_cuts(weight: Floats, total: Floats, allowed: Cuts, cut: Cuts) -> Cuts:
    """In every leaf, the first of the allowed cuts that lower the squared error most."""
    n_left, n_right = _sides(np.add, weight, cut)
    left, right = _sides(np.add, total, cut)
    # A cut gains n_left·n_right·(difference of means)²/n, and n is the same throughout a leaf.
    gain = (left * n_right - right * n_left) ** 2 / np.maximum(n_left * n_right, 1) * allowed
    best_so_far, best_after = _sides(np.maximum, gain, cut)
    best: Cuts = allowed & (gain >= best_after)
    best[1:] &= cut[:-1] | (gain[1:] > best_so_far[:-1]) | ~_sides(np.add, allowed, cut)[0][:-1]
    return best


def _sides(combine: np.ufunc, values: NDArray[Any], cut: Cuts) -> tuple[Any, Any]:
    """Within each leaf, the values combined up to and including each row, and those after it."""
    joined = (~cut).astype(values.dtype)
    left, right = values.copy(), np.zeros_like(values)
    for i in range(len(values) - 1):
        combine(left[i + 1], left[i] * joined[i], out=left[i + 1])
        j = len(values) - 2 - i
        np.multiply(combine(right[j + 1], values[j + 1]), joined[j], out=right[j])
    return left, right
