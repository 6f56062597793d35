"""McNemar's test of two classifiers on the same rows."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import one_of
from enew.estimators.formulas import misclassification

McNemarMethod = Literal["exact", "mid-p", "chi-squared", "corrected"]


def mcnemar(
    y_true: ArrayLike, pred_a: ArrayLike, pred_b: ArrayLike, *, method: McNemarMethod = "exact"
) -> float:
    """The p-value of equal accuracy, from the b and c rows that only one model gets right.

    "exact" is min(1, 2·P[Bin(b + c, ½) ≤ min(b, c)]), and "mid-p" counts the observed value half.
    "chi-squared" uses (b − c)²/(b + c), and "corrected" (|b − c| − 1)². All give 1 where b = c.

    >>> mcnemar([1] * 6, [1] * 6, [0] * 6)
    0.03125
    """
    from scipy.stats import binom

    method = one_of("method", method, McNemarMethod)
    wrong_a, wrong_b = (misclassification(y_true, pred) for pred in (pred_a, pred_b))
    b, c = int(np.sum(wrong_a < wrong_b)), int(np.sum(wrong_a > wrong_b))
    if b == c:
        return 1.0
    if method in ("chi-squared", "corrected"):
        return math.erfc((abs(b - c) - (method == "corrected")) / math.sqrt(2 * (b + c)))
    at_most, below = (binom.cdf(min(b, c) - step, b + c, 0.5) for step in (0, 1))
    return min(1.0, float(at_most + (below if method == "mid-p" else at_most)))
