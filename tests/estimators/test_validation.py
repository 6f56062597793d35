"""The estimators as people call them, with scikit-learn's learners and their own problems."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enew import estimators as est

X, Y = load_diabetes(return_X_y=True)
MSE = "neg_mean_squared_error"


@pytest.mark.parametrize("learner", [est.Ridge(0.1), Ridge(0.1)], ids=["batched", "plain"])
def test_kfold_matches_cross_val_score(learner):
    found = est.kfold_error(learner, X, Y, 10, seed=3)
    expected = -cross_val_score(Ridge(0.1), X, Y, cv=est.kfold(Y, 10, seed=3), scoring=MSE)
    assert_allclose(found.fold_errors, expected)
    assert_allclose(found.model.predict(X), Ridge(0.1).fit(X, Y).predict(X))


def test_leave_one_out_matches_scikit_learn():
    expected = -cross_val_score(Ridge(1), X[:30], Y[:30], cv=LeaveOneOut(), scoring=MSE)
    assert_allclose(est.leave_one_out_error(est.Ridge(1), X[:30], Y[:30]).fold_errors, expected)


def test_a_stack_gives_what_its_data_sets_give_alone():
    x, y = np.random.default_rng(0).normal(size=(2, 1500, 23, 2))
    found = est.kfold_error(est.Ridge(1), x, y[..., 0], 5)
    for i in 0, 1499:
        assert_allclose(found.error[i], est.kfold_error(Ridge(1), x[i], y[i, :, 0], 5).error)


def test_a_pipeline_on_a_data_frame_with_text_labels():
    iris = load_iris(as_frame=True)
    table = iris.data.set_axis(range(300, 0, -2))
    labels = pd.Series(iris.target_names[iris.target], index=table.index)
    columns = make_column_transformer((StandardScaler(), ["sepal width (cm)", "petal width (cm)"]))
    learner = make_pipeline(columns, LogisticRegression())
    found = est.kfold_error(learner, table, labels, 5, stratify=True, error=est.misclassification)
    accuracy = cross_val_score(learner, table, labels, cv=est.stratified_kfold(labels, 5, seed=0))
    assert_allclose(found.fold_errors, 1 - accuracy, atol=1e-12)


def test_documents_as_inputs():
    texts, labels = ["good film", "bad film", "good book", "bad book"] * 5, [1, 0, 1, 0] * 5
    learner = make_pipeline(CountVectorizer(), MultinomialNB())
    assert est.holdout_error(learner, texts, labels, error=est.misclassification).error == 0


def test_an_earlier_fit_does_not_leak_through_a_warm_start():
    learner = SGDRegressor(warm_start=True, max_iter=3, tol=None, random_state=0)
    fresh = est.kfold_error(learner, X, Y, 3).error
    assert est.kfold_error(learner.fit(X, Y), X, Y, 3).error == fresh


def test_a_users_own_problem_with_a_scikit_learn_learner():
    class Heteroscedastic:
        def truth(self, x):
            return 2 * x[:, 0]

        def sample(self, rng, n):
            x = rng.random((n, 1))
            return x, self.truth(x) + x[:, 0] * rng.normal(size=n)

    how = est.Simulation(replicates=40)
    theirs, ours = (
        est.bias_variance(ridge(1), Heteroscedastic(), 10, how) for ridge in (Ridge, est.Ridge)
    )
    pd.testing.assert_frame_equal(theirs.to_frame(), ours.to_frame())
    assert abs(ours.noise.value - 1 / 3) < 4 * ours.noise.standard_error < 0.06


def test_bootstrapped_auc_matches_a_loop_over_scikit_learn():
    y, score = (np.median(Y) < Y).astype(int), X[:, 2]
    rng = np.random.default_rng(4)
    resamples = (est.bootstrap_sample(len(y), rng) for _ in range(50))
    expected = np.var([metrics.roc_auc_score(y[r], score[r]) for r in resamples], ddof=1)
    assert est.bootstrap_variance((y, score), est.roc_auc, 50, seed=4) == pytest.approx(expected)


def test_unpenalised_ridge_is_marked_as_unreliable():
    problem = est.Regression(est.uniform_inputs(0, 1), lambda x: x[:, 0])
    assert est.expected_errors(est.LeastSquares(4), problem, 10).e_new.heavy_tailed
    assert not est.expected_errors(est.Ridge(1, 4), problem, 10).e_new.heavy_tailed


def test_every_public_name_exists_and_is_documented():
    assert len(set(est.__all__)) == len(est.__all__)
    assert {"roc_auc", "kfold", "Ridge"} <= set(est.__all__)
    assert [name for name in est.__all__ if not getattr(est, name).__doc__] == []


def test_planning_imports_nothing_heavy():
    code = (
        "import sys; from enew.properties import theory; from enew.properties.records import run;"
        "theory.topics(); theory.units(run.Settings());"
        "print(*{'scipy', 'pandas', 'statsmodels', 'matplotlib', 'sklearn'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()
        == b""
    )
