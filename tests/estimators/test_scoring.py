"""What is scored by default: which error, and which of a classifier's outputs."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from enew import estimators as est

pytestmark = pytest.mark.filterwarnings("error")

X, Y = make_classification(60, 4, flip_y=0.2, random_state=0)
THREE = np.arange(60) % 3
FOLDS = est.stratified_kfold(Y + 2 * THREE, 3, seed=0)


class Unsaid:
    """Wraps a learner, and shows nothing of it but fit and predict."""

    def __init__(self, learner):
        self.learner = learner

    def fit(self, X, y):
        self.learner.fit(X, y)

    def predict(self, X):
        return self.learner.predict(X)


class ThreeClasses:
    def sample(self, rng, n):
        return rng.normal(size=(n, 4)), np.arange(n) % 3

    def truth(self, x):
        return 1.0


def simulated(function):
    return lambda learner, **error: function(learner, est.Simulation(3, 9, **error)).value


ESTIMATES = {
    "e_train": lambda m, **e: est.e_train(m, X, THREE, **e),
    "holdout": lambda m, **e: est.holdout_error(m, X, THREE, **e).error,
    "kfold": lambda m, **e: est.kfold_error(m, X, THREE, 3, **e).error,
    "leave one out": lambda m, **e: est.leave_one_out_error(m, X[:12], THREE[:12], **e).error,
    "selection": lambda m, **e: est.select_model({0: m}, X, THREE, **e).test_error,
    "curve": lambda m, **e: est.learning_curve_from_data(m, X, THREE, [1.0], 2, **e).test.mean(),
    "terms": lambda m, **e: est.bias_variance_from_data(m, X, THREE, 2, n_resamples=2, **e).error,
    ".632": lambda m, **e: est.point632(m, X, THREE, 3, **e),
    ".632+": lambda m, **e: est.point632_plus(m, X, THREE, 3, **e),
    "e_new": simulated(lambda m, how: est.e_new(m.fit(X, THREE) or m, ThreeClasses(), how)),
    "expected": simulated(lambda m, how: est.expected_errors(m, ThreeClasses(), 12, how).e_new),
    "sizes": simulated(
        lambda m, how: est.learning_curve(m, [12], ThreeClasses(), how).points[12].e_new
    ),
    "complexity": simulated(
        lambda m, how: (
            est.complexity_curve(lambda _: m, [1], ThreeClasses(), 12, how).points[1].e_new
        )
    ),
}


@pytest.mark.parametrize("name", ESTIMATES)
def test_the_default_error_follows_the_learner(name):
    estimate = ESTIMATES[name]
    for learner in (GaussianNB(), make_pipeline(LinearSVC(random_state=0))):
        assert estimate(learner) == estimate(learner, error=est.misclassification)
        assert estimate(learner) != estimate(learner, error=est.squared_error)
    tree = DecisionTreeRegressor(random_state=0)  # its predictions look like classes
    for learner in (tree, est.NearestNeighbours(1), Unsaid(LinearRegression())):
        assert estimate(learner) == pytest.approx(estimate(learner, error=est.squared_error))
    with pytest.raises(ValueError, match="does not say whether it is a classifier"):
        estimate(Unsaid(GaussianNB()))


def test_the_error_rate_is_scikit_learns_whatever_the_labels():
    words = np.array(["a", "b", "c"])[THREE]
    for learner, y in (
        (GaussianNB(), 10 * THREE),
        (Unsaid(GaussianNB()), words),
        (Unsaid(GaussianNB()), Y + 1),
    ):
        expected = 1 - cross_val_score(GaussianNB(), X, y, cv=FOLDS)
        assert est.kfold_error(learner, X, y, FOLDS).fold_errors == pytest.approx(expected)


def test_no_default_is_made_up_where_none_fits():
    with pytest.raises(ValueError, match="mix classifiers and regressors"):
        est.select_model({"line": LinearRegression(), "bayes": GaussianNB()}, X, Y)
    with pytest.raises(ValueError, match="not for the output of predict_proba"):
        est.kfold_error(GaussianNB(), X, Y, response="predict_proba")
    with pytest.raises(ValueError, match="only for the labels 0 and 1"):
        est.bias_variance(GaussianNB(), ThreeClasses(), 12, est.Simulation(2, 9))


def test_a_two_class_decomposition_is_of_the_error_rate():
    coin = est.Classification(est.normal_inputs(), lambda x: 0.5)
    found = est.bias_variance(GaussianNB(), coin, 30, est.Simulation(10, 400))
    assert (found.noise.value, found.e_new.value) == (0.25, pytest.approx(0.5, abs=0.03))


def auc_by_a_misleading_name(y_true, y_pred):
    return metrics.roc_auc_score(y_true, y_pred)


def accuracy_by_a_misleading_name(y_true, y_score):
    return np.mean(y_true == y_score)


@pytest.mark.parametrize(
    ("metric", "scoring", "y"),
    [
        (lambda a, b: metrics.roc_auc_score(a, b), "roc_auc", Y),
        (lambda *both: est.roc_auc(*both), "roc_auc", Y),
        (auc_by_a_misleading_name, "roc_auc", np.array(["no", "yes"])[Y]),
        (lambda a, b: metrics.average_precision_score(a, b), "average_precision", Y),
        (metrics.average_precision_score, "average_precision", Y + 1),  # whose positive is 1
        (lambda a, b: metrics.roc_auc_score(a, b, multi_class="ovr"), "roc_auc_ovr", THREE),
        (lambda a, b: -metrics.log_loss(a, b), "neg_log_loss", Y),
        (lambda a, b: -metrics.log_loss(a, b), "neg_log_loss", THREE),
        (lambda a, b: np.mean(np.log(np.where(a, b, 1 - b))), "neg_log_loss", Y),
        (lambda a, b: -metrics.brier_score_loss(a, b), "neg_brier_score", Y),
        (lambda y, y_prob: -np.mean((y - y_prob) ** 2), "neg_brier_score", Y),
        (lambda a, b: metrics.f1_score(a, b), "f1", Y),
        (partial(metrics.f1_score, average="macro"), "f1_macro", THREE),
        (accuracy_by_a_misleading_name, "accuracy", Y),
        (lambda a, b: np.trace(pd.crosstab(a, b)) / len(a), "accuracy", Y),
        (lambda a, b: np.mean(a == (b > 0.5)), "accuracy", Y),
        (lambda a, b: np.mean(a == b.argmax(axis=1)), "accuracy", THREE),
        (lambda a, b: -np.abs(a - b).mean(), "neg_mean_absolute_error", THREE),
    ],
)
def test_a_metric_gets_the_output_that_it_reads(metric, scoring, y):
    expected = cross_val_score(GaussianNB(), X, y, cv=FOLDS, scoring=scoring)
    found = est.kfold_error(GaussianNB(), X, y, FOLDS, metric=metric)
    curve = est.learning_curve_from_data(GaussianNB(), X, y, [1.0], FOLDS[:1], metric=metric)
    assert found.fold_errors == pytest.approx(expected)
    assert (curve.test.item(), curve.response) == (pytest.approx(expected[0]), found.response)


@pytest.mark.parametrize("metric", [est.hinge, metrics.hinge_loss])
def test_a_hinge_loss_gets_margins(metric):
    scoring = metrics.make_scorer(metrics.hinge_loss, response_method="decision_function")
    expected = cross_val_score(LogisticRegression(), X, Y, cv=FOLDS, scoring=scoring)
    found = est.kfold_error(LogisticRegression(), X, Y, FOLDS, metric=metric)
    assert (found.fold_errors, found.response) == (pytest.approx(expected), "decision_function")


def test_the_model_that_fit_returns_is_asked_and_its_order_of_classes_is_kept():
    class Reversed:
        def __init__(self, model):
            self.predict, self.classes_ = model.predict, model.classes_[::-1]
            self.predict_proba = lambda X: model.predict_proba(X)[:, ::-1]

    class Factory:
        def fit(self, X, y):
            return Reversed(GaussianNB().fit(X, y))

    for y in (Y, THREE):
        expected = -cross_val_score(GaussianNB(), X, y, cv=FOLDS, scoring="neg_log_loss")
        found = est.kfold_error(Factory(), X, y, FOLDS, metric=metrics.log_loss)
        assert found.fold_errors == pytest.approx(expected)


@pytest.mark.parametrize(
    ("learner", "metric", "words"),
    [
        (GaussianNB(), lambda a, b: np.mean((a - b) ** 2), "depends on which it gets"),
        (GaussianNB(), lambda a, b: (a * b).sum() / b.sum(), "depends on which it gets"),
        (GaussianNB(), lambda a, b: stats.spearmanr(a, b)[0], "depends on which it gets"),
        (GaussianNB(), lambda a, b: est.f1(a, b > 0.3), "depends on which it gets"),
        (
            GaussianNB(),
            lambda a, b: np.average(a == b, weights=np.ones(60)[: len(a)]),
            "unclear which",
        ),
        (LinearSVC(), metrics.log_loss, "predict_proba, which LinearSVC lacks"),
        (LinearSVC(), est.brier, "predict_proba, which LinearSVC lacks"),
        (GaussianNB(), est.hinge, "decision_function, which GaussianNB lacks"),
        (VotingClassifier([("nb", GaussianNB())]), est.roc_auc, "VotingClassifier lacks"),
    ],
)
def test_where_the_output_is_unclear_or_lacking_the_caller_is_asked(learner, metric, words):
    with pytest.raises(ValueError, match=f"{words}.*response="):
        est.kfold_error(learner, X, Y, 3, metric=metric)
    assert np.isfinite(est.kfold_error(learner, X, Y, 3, metric=metric, response="predict").error)


def test_scores_of_other_classes_are_never_passed_off_as_the_right_ones():
    with pytest.raises(ValueError, match="lack a class"):
        est.kfold_error(
            GaussianNB(), X, THREE, THREE, metric=lambda a, b: 0, response="predict_proba"
        )
