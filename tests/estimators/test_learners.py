"""The batched learners against scikit-learn and statsmodels, prediction by prediction."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import dummy, ensemble, linear_model, neighbors, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from enew import estimators as est
from enew.properties.theory.scenarios import FixedResamples


def stack(n, features, sets=8):
    rng = np.random.default_rng([n, features])
    # scikit-learn's trees round their inputs to float32.
    x, at = (
        rng.uniform(-2, 2, (sets, rows, features)).astype("f4").astype(float) for rows in (n, 30)
    )
    return x, np.sin(2 * x).sum(axis=2) + rng.normal(size=(sets, n)), at


def polynomial(degree, constant, model):
    return make_pipeline(PolynomialFeatures(degree, include_bias=constant), model)


@pytest.mark.parametrize(
    ("ours", "theirs", "n", "features"),
    [
        (est.Mean(), dummy.DummyRegressor(), 7, 2),
        (est.LeastSquares(), linear_model.LinearRegression(), 20, 3),
        (est.LeastSquares(), linear_model.LinearRegression(), 40, 20),
        (est.LeastSquares(), linear_model.LinearRegression(), 5, 9),
        (est.LeastSquares(4), polynomial(4, False, linear_model.LinearRegression()), 10, 1),
        (est.Ridge(0.3), linear_model.Ridge(0.3), 4, 6),
        (est.Ridge(0.3, intercept=False), linear_model.Ridge(0.3, fit_intercept=False), 20, 3),
        (est.Ridge(0.01, 4), polynomial(4, False, linear_model.Ridge(0.01)), 10, 1),
        (
            est.Ridge(2, 4, penalise_intercept=True),
            polynomial(4, True, linear_model.Ridge(2, fit_intercept=False)),
            10,
            1,
        ),
        *(
            (est.NearestNeighbours(k), neighbors.KNeighborsRegressor(k), 200, 2)
            for k in (1, 2, 70, 200)
        ),
        *(
            (est.RegressionTree(d), tree.DecisionTreeRegressor(max_depth=d), n, 1)
            for d in (1, 2, 3, 6, None)
            for n in (1, 10, 150)
        ),
    ],
    ids=str,
)
def test_predictions_match_scikit_learn(ours, theirs, n, features):
    x, y, at = stack(n, features)
    expected = np.array([theirs.fit(a, b).predict(c) for a, b, c in zip(x, y, at, strict=True)])
    assert_allclose(ours.fit(x, y).predict(at), expected, rtol=1e-8, atol=1e-9)
    assert_allclose(ours.fit(x[0], y[0]).predict(at[0]), expected[0], rtol=1e-8, atol=1e-9)
    assert_allclose(ours.fit(x, y).predict(at[0])[0], expected[0], rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("depth", [1, 2, 3, None])
def test_a_forest_matches_scikit_learn_on_the_same_resamples(depth):
    for x, y, at in zip(*stack(10, 1, sets=4), strict=True):
        theirs = ensemble.RandomForestRegressor(10, max_depth=depth, random_state=0).fit(x, y)
        ours = est.Forest(depth, 10).fit(x, y, FixedResamples(theirs.estimators_samples_))
        assert_allclose(ours.predict(at), theirs.predict(at), atol=1e-12)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize(("n", "features"), [(20, 3), (10, 20)])
def test_least_squares_matches_statsmodels(n, features):
    x, y, _ = stack(n, features)
    expected = [sm.OLS(b, a).fit().params for a, b in zip(x, y, strict=True)]
    assert_allclose(est.LeastSquares(intercept=False).fit(x, y).coefficients, expected, rtol=1e-9)


def test_descent_converges_to_least_squares():
    x, y, at = stack(20, 3)
    expected = [
        sm.add_constant(c) @ sm.OLS(b, sm.add_constant(a)).fit().params
        for a, b, c in zip(x, y, at, strict=True)
    ]
    assert_allclose(est.GradientDescent(0.1, 5000).fit(x, y).predict(at), expected, atol=1e-9)


def test_descent_on_one_row_is_scikit_learns_sgd():
    x, y = [[0.5, -1.0]], [3.0]
    theirs = linear_model.SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.1, max_iter=7, tol=None
    )
    assert_allclose(
        est.GradientDescent(0.1, 7).fit(x, y).predict([[1, 2]]), theirs.fit(x, y).predict([[1, 2]])
    )


def test_a_tree_is_not_thrown_by_a_large_offset():
    x, y, at = stack(10, 1)
    y = np.round(y * 1024) / 1024
    plain, shifted = (est.RegressionTree(2).fit(x, y + offset).predict(at) for offset in (0, 1e9))
    assert_allclose(shifted - 1e9, plain, atol=1e-5)


@pytest.mark.parametrize("n", [31, 32, 200, 1023, 1024])
@pytest.mark.parametrize(
    ("jitter", "offset", "outlier"), [(0, 0, 0), (1e-9, 0, 0), (1, 1e9, 0), (1, 0, 1e6), (1, 0, 0)]
)
def test_neighbours_are_the_nearest_where_rounded_distances_cannot_tell(n, jitter, offset, outlier):
    rng = np.random.default_rng(n)
    x, at = (rng.integers(-3, 4, (2, rows, 2)) + offset for rows in (n, 40))
    x, y = x + jitter * rng.normal(size=x.shape), rng.normal(size=(2, n))
    x[:, 0] += outlier
    nearest = np.sum((at[:, :, None] - x[:, None]) ** 2, axis=3).argsort(kind="stable")
    ks = [1, 7, n - 1, n]
    for k, got in zip(
        ks, est.NearestNeighbours(1).fit_stack(x, y, rng).predict_each(at, ks), strict=True
    ):
        expected = np.take_along_axis(y[:, None], nearest[..., :k], axis=2).mean(axis=2)
        assert_allclose(got, expected, atol=1e-12)
