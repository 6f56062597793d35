"""The interval of a cross-validated score, where folds hardly differ or errors are skewed."""

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from statsmodels.stats.proportion import proportion_confint

from enew import estimators as est

Y = np.arange(60) % 2
APART = 100.0 * Y[:, None] + np.arange(60)[:, None] / 60


@pytest.mark.parametrize(("groups", "trials"), [(None, 60), (np.arange(60) // 4, 15)])
def test_no_mistakes_give_wilsons_interval_and_not_certainty(groups, trials):
    found = est.kfold_error(GaussianNB(), APART, Y, 5, groups=groups)
    assert found.interval() == pytest.approx(proportion_confint(0, trials, method="wilson"))


def test_another_score_that_never_varies_has_no_interval():
    found = est.kfold_error(GaussianNB(), APART, Y, 5, metric=est.roc_auc, stratify=True)
    with pytest.warns(RuntimeWarning, match="same score") as seen:
        assert np.isnan(found.interval()).all()
    assert [warning.filename for warning in seen] == [__file__]


def test_a_rare_error_rate_is_covered_and_stays_in_range():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=(500, 100))
    x = rng.normal(4.5 * y)[..., None]
    found = est.kfold_error(est.LeastSquares(), x, y, error=est.vote_error)
    low, high = found.interval()
    assert np.mean((low <= found.error.mean()) & (found.error.mean() <= high)) > 0.92
    assert low.min() == 0


def test_a_squared_error_reaches_up_on_the_log_scale():
    y = np.random.default_rng(0).lognormal(size=60)
    ours = est.kfold_error(est.Mean(), y, y, 5)
    low, high = est.kfold_error(est.Mean(), y, y, 5, error=lambda a, b: (a - b) ** 2).interval()
    half = (high - low) / 2
    assert ours.interval() == pytest.approx((max(low, 0), ours.error * np.exp(half / ours.error)))
