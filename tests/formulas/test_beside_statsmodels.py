"""enew's values agree with those of statsmodels and SciPy, wherever they have the same quantity.

tests/estimators/test_inference.py has the intervals for proportions, and McNemar's test.
"""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, spatial, stats
from statsmodels.stats import inter_rater
from statsmodels.tools import eval_measures

from enew import estimators as e

RNG = np.random.default_rng(0)
Y, FORECAST = RNG.lognormal(size=(2, 80))
GROUPS, CLASSES, GUESSES = RNG.integers(5, size=(3, 80))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (e.mse, eval_measures.mse),
        (e.rmse, eval_measures.rmse),
        (e.mae, eval_measures.meanabs),
        (e.max_error, eval_measures.maxabs),
        (e.median_absolute_error, eval_measures.medianabs),
        (e.mean_error, eval_measures.bias),
    ],
)
def test_the_error_measures(ours, theirs):
    assert ours(Y, FORECAST) == pytest.approx(theirs(FORECAST, Y), rel=1e-12)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_kappa(weights):
    table = stats.contingency.crosstab(CLASSES, GUESSES).count
    theirs = inter_rater.cohens_kappa(table, wt=weights).kappa
    assert e.cohen_kappa(CLASSES, GUESSES, penalty=weights) == pytest.approx(theirs, rel=1e-12)


def test_the_standard_errors():
    mean = sm.OLS(Y, np.ones(len(Y)))
    clustered = mean.fit(cov_type="cluster", cov_kwds={"groups": GROUPS})
    assert e.mean_stderr(Y) == pytest.approx(mean.fit().bse[0]) == stats.sem(Y)
    assert e.clustered_stderr(Y, GROUPS) == pytest.approx(clustered.bse[0], rel=1e-12)


def test_calinski_harabasz_on_one_feature_is_the_f_statistic():
    theirs = stats.f_oneway(*(Y[group == GROUPS] for group in range(5))).statistic
    assert e.calinski_harabasz(Y[:, None], GROUPS) == pytest.approx(theirs, rel=1e-12)


def test_the_mutual_information_is_that_of_the_g_test():
    table = stats.contingency.crosstab(CLASSES, GUESSES).count
    information = stats.chi2_contingency(table, lambda_="log-likelihood").statistic / (2 * len(Y))
    assert e.homogeneity(CLASSES, GUESSES) == pytest.approx(
        information / stats.entropy(table.sum(1))
    )


def test_pass_at_k_is_a_hypergeometric_tail():
    theirs = stats.hypergeom.sf(0, 200, GROUPS, 10).mean()
    assert e.pass_at_k([200] * len(GROUPS), GROUPS, 10) == pytest.approx(theirs, rel=1e-12)


def test_the_crps_is_the_integral_of_its_definition():
    forecast = stats.norm(1, 2)
    below = integrate.quad(lambda x: forecast.cdf(x) ** 2, -np.inf, 4)[0]
    above = integrate.quad(lambda x: forecast.sf(x) ** 2, 4, np.inf)[0]
    assert e.crps_normal([4], [1], [2]) == pytest.approx(below + above)
    assert e.crps([4], [Y]) == pytest.approx(stats.energy_distance([4], Y) ** 2 / 2)


def test_the_c_index_without_censoring_is_somers_d():
    theirs = (1 - stats.somersd(GROUPS, CLASSES).statistic) / 2
    assert e.c_index(GROUPS, np.ones(len(Y)), CLASSES) == pytest.approx(theirs)


def test_the_hausdorff_distance_of_thin_masks():
    masks, spacing = RNG.random((2, 6, 7, 8)) < 0.05, [1, 2, 0.5]
    a, b = (np.argwhere(mask) * spacing for mask in masks)
    theirs = max(spatial.distance.directed_hausdorff(*pair)[0] for pair in ((a, b), (b, a)))
    assert e.hausdorff(*masks, spacing) == pytest.approx(theirs)
