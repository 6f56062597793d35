"""An interval for the mean score of folds, which holds near the ends of the score's range too."""

import warnings
from typing import Any

import numpy as np

from enew.estimators.data import Floats
from enew.estimators.inference.interval import ConfidenceInterval, z_of
from enew.estimators.inference.proportions import wilson
from enew.estimators.inference.t_tests import corrected_interval
from enew.estimators.resampling.folds import Folds
from enew.estimators.resampling.statistic import float_if_scalar
from enew.estimators.scoring import Scale
from enew.estimators.spec.arrays import Array

_NO_SPREAD = (
    "every fold has the same score, which shows nothing of its uncertainty, so the interval is NaN."
    " With error=misclassification, or enew's accuracy as the metric, there is one even then."
)


def fold_interval(
    scores: Floats, folds: Folds, scale: Scale, confidence: float
) -> ConfidenceInterval:
    n_train, n_test = folds.train_sizes.mean(), folds.test_sizes.mean()
    low, high = map(np.asarray, corrected_interval(scores, n_train, n_test, confidence))
    mean, is_constant = scores.mean(axis=-1), np.ptp(scores, axis=-1) == 0
    if (scale.least, scale.most) == (0, np.inf):
        # A sample that misses the rare large errors has a low mean and a low spread at once.
        # The same interval on the log scale reaches further up.
        with np.errstate(invalid="ignore", over="ignore"):
            high = mean * np.exp(high / mean - 1)
    if scale.is_share_of_rows:
        # With few mistakes the folds hardly differ, but the rows are still only a sample.
        # Folds that do not differ at all cannot show how alike a group's rows are, either.
        tested = np.unique(np.concatenate(folds.tests))
        groups = tested if folds.groups is None else np.unique(folds.groups[tested])
        trials = np.where(is_constant, len(groups), len(tested))
        least, most = _wilson(mean, trials, z_of(confidence))
        low, high = np.minimum(low, least), np.maximum(high, most)
    elif is_constant.any():
        warnings.warn(_NO_SPREAD, RuntimeWarning, stacklevel=3)
        low, high = np.where(is_constant, np.nan, [low, high])
    low, high = np.clip([low, high], scale.least, scale.most)
    return ConfidenceInterval(float_if_scalar(low), float_if_scalar(high))


def _wilson(shares: Any, trials: Array, z: float) -> Floats:
    """The lower ends and the upper ends, for one data set or for each of a stack."""
    pairs = zip(np.ravel(shares), np.ravel(trials), strict=True)
    ends = np.array([wilson(share * n, n, z) for share, n in pairs])
    return ends.T.reshape(2, *np.shape(shares))
