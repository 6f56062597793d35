"""Cross-validation of ridge without refitting: each fold's Gram matrix comes off the whole one."""

import numpy as np

from enew.estimators.data import Floats, Indices, batches
from enew.estimators.learners.linear import Ridge, powers
from enew.estimators.learners.solvers import MOST_FOR_ELIMINATION, eliminate

LEAST_REMAINDER = 1e-3
"""Where a fold holds all but this share of a sum of squares, subtracting it loses digits."""


def out_of_fold(ridge: Ridge, x: Floats, y: Floats, folds: Indices) -> Floats | None:
    """Each row's prediction by the other folds, or None where refitting is the better way."""
    sizes = np.bincount(folds)
    free_intercept = ridge.intercept and not ridge.penalise_intercept
    if not free_intercept or np.ptp(sizes) > 1 or ridge.degree * x.shape[2] > MOST_FOR_ELIMINATION:
        return None
    # Lay the rows out as (fold, place in the fold). A short fold has one unused place.
    used = np.arange(sizes.max()) < sizes[:, None]
    rows = np.zeros(used.shape, dtype=np.intp)
    rows[used] = np.argsort(folds)
    predictions = np.empty_like(y)
    for part in batches(len(y), 2 * y.shape[1]):
        terms = powers(np.ascontiguousarray(x[part]), ridge.degree, constant=False)
        columns = np.concatenate([terms, y[part, None]], axis=1).transpose(1, 2, 0)
        fitted = _by_folds(columns.take(rows, axis=1), used, ridge.alpha)
        if fitted is None:
            return None
        predictions[part, rows[used]] = fitted[used].T
    return predictions


def _by_folds(columns: Floats, used: np.ndarray, alpha: float) -> Floats | None:
    """``columns`` is (the terms and then y, fold, place, set). The result drops the first axis."""
    origin = columns.mean(axis=(1, 2))
    columns -= origin[:, None, None]
    columns[:, ~used] = 0
    kept = (used.sum() - used.sum(axis=1))[:, None]
    sums = columns.sum(axis=2)
    means = (sums.sum(axis=1, keepdims=True) - sums) / kept
    gram = np.zeros((len(columns), *means.shape))
    for i, column in enumerate(columns):
        own = np.einsum("fps,cfps->cfs", column, columns[i:])
        total = own.sum(axis=1, keepdims=True)
        gram[i, i:] = total - own - kept * means[i] * means[i:]
        if (gram[i, i] < LEAST_REMAINDER * total[0]).any():
            return None
    slopes, trusted = eliminate(gram[:-1], alpha)
    if not trusted.all():
        return None
    intercept = origin[-1] + means[-1] - np.einsum("cfs,cfs->fs", slopes, means[:-1])
    fitted: Floats = np.einsum("cfs,cfps->fps", slopes, columns[:-1]) + intercept[:, None]
    return fitted
