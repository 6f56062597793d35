"""DeLong's variance of ROC-AUC, its interval, and the test of two models on the same rows.

Think of the m × n matrix of wins of each positive over each negative, with ½ for a tie. Its mean is
the AUC, and the variance is s²(row means)/m + s²(column means)/n. The means come from one sort.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, one_of
from enew.estimators.formulas import roc_auc
from enew.estimators.inference.interval import ConfidenceInterval, z_of

Scale = Literal["linear", "logit"]


def delong_variance(y_true: ArrayLike, y_score: ArrayLike) -> float:
    """The variance of the AUC of a fixed model over test sets like this one.

    >>> delong_variance([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.125
    """
    return _auc_and_variance(*_wins(y_true, y_score))[1]


def auc_interval(
    y_true: ArrayLike, y_score: ArrayLike, confidence: float = 0.95, *, scale: Scale = "linear"
) -> ConfidenceInterval:
    """AUC ± z√variance, clipped to [0, 1], or the same on the logit scale.

    It covers too rarely on few rows and near an AUC of 1, where "logit" does better.

    >>> [round(end, 3) for end in auc_interval([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])]
    [0.057, 1.0]
    """
    auc, variance = _auc_and_variance(*_wins(y_true, y_score))
    half = z_of(confidence) * math.sqrt(variance)
    if one_of("scale", scale, Scale) == "linear" or not half:
        return ConfidenceInterval(max(auc - half, 0.0), min(auc + half, 1.0))
    factor = math.exp(-half / (auc * (1 - auc)))
    low, high = auc * factor / (auc * factor + 1 - auc), auc / (auc + (1 - auc) * factor)
    return ConfidenceInterval(low, high)


def delong_test(y_true: ArrayLike, score_a: ArrayLike, score_b: ArrayLike) -> float:
    """The p-value of equal AUCs. It is 1 for equal rankings, and NaN for any other zero variance.

    >>> round(delong_test([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 3, 4, 2, 6]), 3)
    0.48
    """
    difference, variance = auc_difference(y_true, score_a, score_b)
    if not variance:
        return math.nan if difference else 1.0
    return math.erfc(abs(difference) / math.sqrt(2 * variance))


def auc_difference(
    y_true: ArrayLike, score_a: ArrayLike, score_b: ArrayLike
) -> tuple[float, float]:
    """The first AUC less the second, and the variance of that."""
    (rows_a, columns_a), (rows_b, columns_b) = _wins(y_true, score_a), _wins(y_true, score_b)
    return _auc_and_variance(rows_a - rows_b, columns_a - columns_b)


def _wins(y_true: ArrayLike, y_score: ArrayLike) -> tuple[Floats, Floats]:
    """The row sums and column sums of the matrix. They are exact, so a zero variance is 0."""
    roc_auc(y_true, y_score)  # so that bad input is refused in the same words
    positive, scores = np.ravel(y_true) == 1, np.ravel(y_score)
    if min(positive.sum(), (~positive).sum()) < 2:
        raise ValueError("DeLong's variance needs at least two rows of each class")

    def beaten(own: Floats, others: Floats) -> Floats:
        ranked = np.sort(others)
        return (ranked.searchsorted(own, "left") + ranked.searchsorted(own, "right")) / 2

    positives, negatives = scores[positive], scores[~positive]
    return beaten(positives, negatives), len(positives) - beaten(negatives, positives)


def _auc_and_variance(rows: Floats, columns: Floats) -> tuple[float, float]:
    m, n = len(rows), len(columns)
    variance = rows.var(ddof=1) / (n**2 * m) + columns.var(ddof=1) / (m**2 * n)
    return float(rows.sum() / (m * n)), float(variance)
