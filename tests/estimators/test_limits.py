"""Each limit on an argument, from both sides: the last value taken, and the first refused."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import KFold

from enew import estimators as est

pytestmark = pytest.mark.filterwarnings("error")

X, Y = np.arange(6.0)[:, None], np.array([0, 1, 0, 1, 1, 0])
STACK = np.stack([X, X]), np.stack([Y, Y])
GROUPS = np.arange(6) // 2
SCORES = np.eye(2)[Y]
MEAN, FEW = est.Mean(), est.Simulation(2, 1)
TINY = 1e-300


def zero(x):
    return 0.0


LINE = est.Regression(est.normal_inputs(), zero)


def n_of(n):
    return np.arange(n)


def cross_validated(k, **options):
    return est.kfold_error(MEAN, X, Y, k, **options)


def drawn(truth):
    return est.Classification(est.normal_inputs(), truth).sample(np.random.default_rng(0), 3)


class Gives:
    """A problem that draws so many rows more than it is asked for."""

    def __init__(self, inputs, targets):
        self.inputs, self.targets = inputs, targets

    def sample(self, rng, n):
        return np.zeros((n + self.inputs, 1)), np.zeros(n + self.targets)


LEAST = [
    (1, lambda k: est.NearestNeighbours(k)),
    (0, lambda depth: est.RegressionTree(depth)),
    (0, lambda depth: est.Forest(depth)),
    (1, lambda trees: est.Forest(trees=trees)),
    (0, lambda degree: est.Ridge(1, degree)),
    (0, lambda degree: est.GradientDescent(0.1, 1, degree)),
    (0, lambda iterations: est.GradientDescent(0.1, iterations)),
    (0, lambda iterations: est.iteration_curve(lambda _: MEAN, [iterations], LINE, 2, FEW)),
    (1, lambda n: est.regression_code([1], [1], n)),
    (1, lambda n: est.vc_bound(n, 1)),
    (0, lambda growth: est.vc_bound(5, growth)),
    (1, lambda n_resamples: est.paired_permutation([1, 2], [0, 0], n_resamples)),
    (1, lambda n_resamples: est.unpaired_permutation([1, 2], [0, 0], n_resamples)),
    (0, lambda successes: est.proportion_interval(successes, 3)),
    (1, lambda n: est.proportion_interval(0, n)),
    (2, lambda n_resamples: est.bootstrap(Y, np.mean, n_resamples)),
    (1, lambda n_resamples: est.point632(MEAN, X, Y, n_resamples)),
    (2, lambda n_resamples: est.bias_variance_from_data(MEAN, X, Y, n_resamples=n_resamples)),
    (2, lambda rows: est.jackknife(n_of(rows), np.mean)),
    (1, lambda k: est.time_series_split(6, k)),
    (0, lambda gap: est.time_series_split(6, 2, gap)),
    (1, lambda window: est.time_series_split(6, 2, window=window)),
    (2, lambda k: est.purged_kfold(n_of(6), n_of(6), k)),
    (1, lambda block: est.block_bootstrap(6, block, 0)),
    (1, lambda n: est.block_bootstrap(n, 1, 0)),
    (2, lambda k: est.kfold(Y, k, 0)),
    (2, lambda k: est.group_kfold(Y, GROUPS, k, 0)),
    (2, lambda groups: est.leave_one_group_out(n_of(groups))),
    (5, lambda rows: est.train_validation_test(n_of(rows), 0)),
    (1, lambda repeats: est.repeated_kfold(Y, 2, repeats, 0)),
    (2, lambda n: est.out_of_bag(n, 0)),
    (1, lambda n: est.bootstrap_sample(n, 0)),
    (2, lambda replicates: est.Simulation(replicates)),
    (1, lambda n: est.expected_errors(MEAN, LINE, n, FEW)),
    (1, lambda n: est.bias_variance(MEAN, LINE, n, FEW)),
    (1, lambda n_test: est.expected_errors(MEAN, LINE, 2, est.Simulation(2, n_test))),
    (1, lambda features: est.uniform_inputs(0, 1, features)),
    (1, lambda features: est.normal_inputs(features)),
]


@pytest.mark.parametrize(("least", "call"), LEAST)
def test_a_count_is_taken_from_its_least_value_on(least, call):
    call(least)
    with pytest.raises(ValueError, match=f"at least {least}; got {least - 1}"):
        call(least - 1)


def fixed_design(n):
    return est.FixedDesign(n_of(300), zero).sample(np.random.default_rng(0), n)


def voted(labels):
    return est.vote_error(labels, [0.5, 0.5])


LIMITS = [
    # The words of the refusal, the call, values that are taken, and values that are refused.
    ("whole number", est.NearestNeighbours, [np.int8(2)], [True, 2.0, "2"]),
    ("strictly between", lambda c: est.vc_bound(5, 1, c), [TINY, 0.999], [-1, 0, 1, 2, np.nan]),
    ("not negative", est.Ridge, [0, 1e300], [-TINY, np.inf, np.nan]),
    ("must hold numbers", est.erm, [["1"]], [["a"], [{}], [[1], [1, 2]]]),
    ("each candidate", est.erm, [[1]], [1, []]),
    ("one complexity", lambda c: est.srm([[1, 2]] * 3, c), [[1, 2]], [[1], [1, 2, 3]]),
    ("zeros and ones", est.coin_code, [[0], [1]], [[-1], [2], [0.5], 1, [[1]]]),
    ("be positive", lambda e: est.regression_code([e, 1], [1, 2], 5), [TINY], [0, -1]),
    ("growth function", lambda g: est.vc_bound(5, lambda m: g), [1, 2], [0.5, np.nan]),
    ("one of", lambda m: est.mcnemar(Y, Y, Y, method=m), ["EXACT"], [None, "z"]),
    ("at most n", lambda x: est.proportion_interval(x, 300), [300], [301]),
    ("each class", lambda y: est.delong_variance(y, n_of(4)), [Y[:4]], [Y[1:5], [0, 0, 0, 1]]),
    ("be paired", lambda b: est.paired_permutation(n_of(300), n_of(b)), [300], [299, 301]),
    ("one number", lambda a: est.unpaired_permutation(a, [0]), [[1]], [1, [[1]]]),
    ("2 or more", est.resampled_t, [[1, 2], [[1, 2]]], [1, [[1], [2]], [[[1, 2]]]]),
    ("5 repeats", lambda s: est.five_by_two_t(np.zeros(s)), [(3, 5, 2)], [(5, 3), (4, 2)]),
    ("be positive", lambda n: est.corrected_t([1, 2], n, 1), [0.5], [-1, 0, np.inf]),
    ("be positive", lambda n: est.corrected_t([1, 2], 1, n), [0.5], [-1, 0, np.inf]),
    ("two splits", lambda n: cross_validated([([0], [1]), ([0], [2])][:n]).interval(), [2], [1]),
    ("0 or 1", voted, [[0, 1]], [[0], [0, 1, 1], [0, 2], [0, -1], [0, 0.5]]),
    ("y is empty", lambda n: MEAN.fit(X[:n], Y[:n]), [1], [0]),
    ("but y has", lambda n: MEAN.fit(X[:n], Y[:3]), [3], [2, 4]),
    ("one value a row", lambda y: MEAN.fit(X, y), [Y[:, None]], [Y[None], SCORES]),
    ("rows of features", lambda x: MEAN.fit(x, Y), [Y, X], [np.zeros((6, 2, 2))]),
    ("takes 2", lambda f: est.Ridge().fit(SCORES, Y).predict([[0] * f]), [2], [1, 3]),
    ("k=7", lambda k: est.NearestNeighbours(k).fit(X, Y), [6], [7]),
    ("single data set", lambda d: est.learning_curve_from_data(MEAN, *d), [(X, Y)], [STACK]),
    ("stratify needs", lambda d: est.kfold_error(MEAN, *d, 2, stratify=True), [(X, Y)], [STACK]),
    ("stratify needs", lambda k: cross_validated(k, stratify=True), [2], [Y, KFold(2)]),
    ("name a fold", cross_validated, [Y], [0 * Y, Y[:5], [*Y, 0], []]),
    ("not a pair", lambda s: cross_validated([s]), [([0], [5])], [([0],), (0, 1), ([0.5], [1])]),
    ("empty training", lambda s: cross_validated([s]), [([0], [1])], [([], [1]), ([0], [])]),
    ("from 6 rows", cross_validated, [6], [7]),
    ("from 3 groups", lambda k: cross_validated(k, groups=GROUPS), [3], [4]),
    ("from 6 rows", lambda k: est.purged_kfold(n_of(6), n_of(6), k), [6], [7]),
    ("one time a row", lambda e: est.purged_kfold(n_of(2), e, 2), [[0, 1]], [[1], [0, 1, 2]]),
    ("no row to train", lambda e: est.purged_kfold(n_of(4), n_of(4), 2, e), [1], [2]),
    ("too few", lambda gap: est.time_series_split(6, 2, gap), [1], [2, 3]),
    ("too few", lambda k: est.time_series_split(3, k), [2], [3]),
    ("not fit", lambda block: est.block_bootstrap(6, block, 0), [6], [7]),
    ("none to train", lambda share: est.holdout(n_of(300), share, 0), [299 / 300], [0.999]),
    ("at least one row", lambda y: est.kfold(y, 2, 0), [[0, 1]], [[], 3]),
    ("be stratified", lambda y: est.stratified_kfold(y, 2, 0), [n_of(300)], [SCORES, [0, np.nan]]),
    ("one label", lambda g: est.cluster_bootstrap(g, 0), [[0], X], [SCORES]),
    ("one label", lambda g: est.leave_one_group_out(g), [[0, 1]], [[], 3]),
    (
        "list some",
        lambda rows: est.holdout_error(MEAN, X, Y, rows),
        [[0], n_of(5)],
        [n_of(0), n_of(6), [0, 0], [6], [0.0]],
    ),
    (
        "a size is",
        lambda size: est.learning_curve_from_data(MEAN, X, Y, [size], 2),
        [1, 3, TINY, 1.0],
        [-1, 0, 4, 0.0, 1.5],
    ),
    (
        "the shape",
        lambda shape: est.zero_one_decomposition(np.ones(shape), [1, 0]),
        [(1, 2)],
        [(2,), (0, 2), (1, 1), (1, 3), (1, 2, 1)],
    ),
    ("candidates", lambda c: est.select_model(c, X, Y), [{0: MEAN}], [{}, [MEAN]]),
    ("differ in length", lambda n: est.jackknife((Y, n_of(n)), np.dot), [6], [5, 7]),
    ("at least one row", lambda x: est.bootstrap(x, np.mean, 2), [[1], (1, 2)], [[], 3]),
    ("one vector", lambda s: est.jackknife(Y, lambda _: np.ones(s)), [(), 2], [(1, 1), (1, 1, 1)]),
    ("for each row", lambda e: est.e_train(MEAN, X, Y, error=e), [np.subtract], [np.dot]),
    ("has 300 rows", fixed_design, [300], [299, 301]),
    ("probabilities", lambda p: drawn(lambda x: p), [0, 1], [-TINY, 1.001]),
    ("each of 3 rows", lambda s: drawn(lambda x: np.ones(s)), [3, (3, 1)], [1, 2, (3, 2)]),
    (
        "gave X",
        lambda more: est.expected_errors(MEAN, Gives(*more), 300, FEW),
        [(0, 0)],
        [(1, 0), (-1, 0), (0, 1), (0, -1)],
    ),
    ("one input", lambda at: est.bias_variance(MEAN, LINE, 2, FEW, at=at), [[0]], [[]]),
    ("one point", lambda sizes: est.learning_curve(MEAN, sizes, LINE, FEW), [[1]], [[]]),
    ("one point", lambda v: est.complexity_curve(est.Ridge, v, LINE, 2, FEW), [[1]], [[]]),
    (
        "only for squared_error",
        lambda error: est.bias_variance(MEAN, LINE, 2, est.Simulation(2, 1, error)),
        [est.squared_error],
        [est.misclassification],
    ),
    ("one length", lambda s: est.roc_auc_ovr([0, 1], s), [np.eye(2)], [[[1, 0], [1]]]),
    ("two-dimensional", lambda s: est.roc_auc_ovr(Y, s), [SCORES], [Y, SCORES[None]]),
    ("or text", lambda v: est.mse([0], np.array([v], object)), [1], ["a", pd.NA]),
    ("stray label", lambda v: est.accuracy([0], np.array([v], object)), [1], [0.5]),
    ("has length", lambda n: est.mse(n_of(300), n_of(n)), [300], [299, 301]),
    ("negative weight", lambda w: est.mse([0, 0], [0, 0], sample_weight=[1, w]), [0], [-TINY]),
    ("average must", lambda a: est.roc_auc_ovo(Y, SCORES, average=a), ["weighted"], ["micro"]),
    ("average must", lambda a: est.roc_auc_ovr(Y, SCORES, average=a), ["micro"], ["mean"]),
    ("average must", lambda a: est.top_k_accuracy(Y, SCORES, 1, average=a), ["macro"], ["mean"]),
    ("k must", lambda k: est.top_k_accuracy(Y, SCORES, k), [1, 2.0], [0, 1.5]),
]


@pytest.mark.parametrize(("words", "call", "taken", "refused"), LIMITS)
def test_a_limit_is_where_its_message_says(words, call, taken, refused):
    for value in taken:
        call(value)
    for value in refused:
        with pytest.raises(ValueError, match=words):
            call(value)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("a learner is an object", lambda: est.e_train(est.Mean, X, Y)),
        ("a learner is an object", lambda: est.e_train("ridge", X, Y)),
        ("a splitter object", lambda: cross_validated(KFold)),
        ("a splitter object", lambda: cross_validated("5")),
        ("are functions of", lambda: cross_validated(2, metric="accuracy")),
        ("a problem is an object", lambda: est.expected_errors(MEAN, zero, 2)),
        ("has `truth`", lambda: est.bias_variance(MEAN, Gives(0, 0), 2)),
        ("has `noise`", lambda: est.bias_variance(MEAN, est.Classification(0, zero), 2, at=X)),
    ],
)
def test_an_object_of_the_wrong_kind_is_named(words, call):
    with pytest.raises(TypeError, match=words):
        call()


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.coo_matrix])
def test_a_table_reaches_a_learner_in_its_own_form(form):
    class RowNumber:
        def fit(self, X, y):
            assert not isinstance(X, np.ndarray)

        def predict(self, X):
            return X @ np.ones(1)

    assert est.kfold_error(RowNumber(), form(X), n_of(6), 3, error=est.squared_error).error == 0
