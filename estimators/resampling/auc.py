"""ROC-AUC of many resamples from one sort: a resample only changes how often each row counts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, Indices
from enew.estimators.formulas import roc_auc


def auc_of_rows(y_true: ArrayLike, y_score: ArrayLike) -> Callable[[Indices], Floats]:
    roc_auc(y_true, y_score)  # so that bad input is refused in the same words
    positive = np.asarray(y_true).ravel() == 1
    level = _levels(positive, np.asarray(y_score).ravel())
    levels = int(level.max()) + 1
    cell = level + levels * positive

    def auc(rows: Indices) -> float:
        counts = np.bincount(cell.take(rows), minlength=2 * levels)
        negatives, positives = counts[:levels], counts[levels:]
        up_to = negatives.cumsum()
        pairs = int(up_to[-1]) * (len(rows) - int(up_to[-1]))
        return (positives @ up_to - positives @ negatives / 2) / pairs if pairs else np.nan

    return lambda selections: np.array([auc(rows) for rows in selections])


def auc_without_each(y_true: ArrayLike, y_score: ArrayLike) -> Floats:
    """Leaving out a row takes away its pairs with the other class, and nothing else."""
    positive = np.asarray(y_true).ravel() == 1
    level = _levels(positive, np.asarray(y_score).ravel())
    positives, negatives = np.bincount(level, positive), np.bincount(level, ~positive)
    below = negatives.cumsum() - negatives / 2
    above = positives.sum() - positives.cumsum() + positives / 2
    won = positives @ below - np.where(positive, below[level], above[level])
    pairs = (positives.sum() - positive) * (negatives.sum() - ~positive)
    areas: Floats = np.divide(won, pairs, np.full(len(level), np.nan), where=pairs > 0)
    return areas


def _levels(positive: np.ndarray, scores: np.ndarray) -> Indices:
    """The rank of each score, where neighbouring scores of one and the same class share a rank."""
    rank = np.unique(scores, return_inverse=True)[1]
    share = np.bincount(rank, positive) / np.bincount(rank)
    mixed = (share > 0) & (share < 1)
    starts = mixed[1:] | (share[1:] != share[:-1])
    return np.concatenate([[0], starts.cumsum()])[rank]
