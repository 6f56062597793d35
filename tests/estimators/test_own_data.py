"""The estimators on a user's own data, against scikit-learn and SciPy where they have the same."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from enew import estimators as est

pytestmark = pytest.mark.filterwarnings("error")

X, Y = make_classification(60, 4, flip_y=0.2, random_state=0)
GROUPS = np.arange(60) % 12
WRONG = est.misclassification


class Spy:
    """Rows are known by their first feature. Its error is 1 on what it has been trained on."""

    def fit(self, X, y):
        self.seen = set(X[:, 0])
        return self

    def predict(self, X):
        return np.array([float(value in self.seen) for value in X[:, 0]])


@pytest.mark.parametrize(
    "splitter",
    [
        model_selection.GroupKFold(3),
        model_selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        model_selection.TimeSeriesSplit(3),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
@pytest.mark.parametrize("learner", [GaussianNB(), LinearSVC()], ids=["proba", "decision"])
def test_auc_over_a_splitter_is_scikit_learns(splitter, learner):
    groups = GROUPS if isinstance(splitter, model_selection.GroupKFold) else None
    options = {"cv": splitter, "groups": groups, "scoring": "roc_auc"}
    expected = model_selection.cross_val_score(learner, X, Y, **options)
    for metric, table in ((est.roc_auc, X), (metrics.roc_auc_score, pd.DataFrame(X))):
        found = est.kfold_error(learner, table, Y, splitter, groups=groups, metric=metric)
        assert found.fold_errors == pytest.approx(expected)


def test_a_metric_gets_the_output_that_it_asks_for():
    folds = est.stratified_kfold(Y, 3, seed=0)

    def scores(scoring, y=Y):
        return model_selection.cross_val_score(GaussianNB(), X, y, cv=folds, scoring=scoring)

    def ours(metric, y=Y, **options):
        return est.kfold_error(GaussianNB(), X, y, folds, metric=metric, **options).fold_errors

    assert ours(est.f1) == pytest.approx(scores("f1"))
    assert ours(lambda y, p: est.roc_auc(y, p), response="predict_proba") == pytest.approx(
        scores("roc_auc")
    )
    three = np.arange(60) % 3
    found = ours(metrics.log_loss, three, response="predict_proba")
    assert found == pytest.approx(-scores("neg_log_loss", three))


def test_rows_that_no_fold_tests_are_marked():
    found = est.kfold_error(est.LeastSquares(), X, Y, est.time_series_split(60, 2))
    assert found.folds.tolist() == [-1] * 20 + [0] * 20 + [1] * 20
    expected = model_selection.cross_val_score(
        LinearRegression(), X, Y, cv=list(found.splits), scoring="neg_mean_squared_error"
    )
    assert found.fold_errors == pytest.approx(-expected)


@pytest.mark.parametrize("stratify", [False, True])
def test_groups_stay_whole_or_the_folds_are_refused(stratify):
    by_group, zeros = GROUPS[:, None] * 1.0, np.zeros(60)
    assert est.kfold_error(Spy(), by_group, zeros, 4, groups=GROUPS, stratify=stratify).error == 0
    with pytest.raises(ValueError, match="both sides"):
        est.kfold_error(Spy(), by_group, zeros, np.arange(60) % 5, groups=GROUPS)


def test_the_corrected_interval_ends_where_the_corrected_test_rejects():
    found = est.kfold_error(GaussianNB(), X, Y, 5, error=WRONG)
    for end in found.interval(0.9):
        assert est.corrected_t(found.fold_errors - end, 48, 12) == pytest.approx(0.1)


def test_an_undefined_metric_is_explained():
    rare = (np.arange(60) < 3).astype(int)
    with pytest.warns(RuntimeWarning, match="stratify=True"):
        assert np.isnan(est.kfold_error(est.Mean(), X, rare, 10, metric=est.roc_auc).error)


def test_the_learning_curve_trains_on_no_test_row_or_group():
    curve = est.learning_curve_from_data(
        Spy(), GROUPS[:, None], np.zeros(60), [5, 1.0], 4, groups=GROUPS
    )
    assert curve.to_frame()[["train", "test"]].to_dict("index") == {
        n: {"train": 1, "test": 0} for n in (5, 45)
    }


def test_the_learning_curve_ends_at_the_cross_validated_score():
    folds = est.kfold(Y, 5, seed=0)
    curve = est.learning_curve_from_data(GaussianNB(), X, Y, [20, 1.0], folds, metric=est.roc_auc)
    expected = model_selection.cross_val_score(GaussianNB(), X, Y, cv=folds, scoring="roc_auc")
    assert curve.test[-1] == pytest.approx(expected)


def test_a_stratified_learning_curve_has_a_rare_class_in_its_smallest_set():
    rare = (np.arange(60) % 10 == 0).astype(int)
    curve = est.learning_curve_from_data(
        est.Mean(), X, rare, [2], 3, stratify=True, metric=lambda y, _: y.mean()
    )
    assert curve.train.tolist() == [[0.5] * 3]


def test_bias_and_variance_train_on_no_test_row_or_group():
    for inputs, groups in ((X, None), (GROUPS[:, None], GROUPS)):
        assert est.bias_variance_from_data(Spy(), inputs, np.zeros(60), groups=groups).error == 0


def test_bias_and_variance_of_the_mean_have_their_closed_forms():
    y = np.random.default_rng(0).normal(size=30)
    found = est.bias_variance_from_data(
        est.Mean(), y, y, [(range(20), range(20, 30))], n_resamples=3000
    )
    assert found.variance == pytest.approx(y[:20].var() / 20, rel=0.1)
    assert found.bias_squared_plus_noise == pytest.approx(
        np.mean((y[20:] - y[:20].mean()) ** 2), rel=0.02
    )


def test_the_terms_of_a_classifier_add_up_with_their_signs():
    labels = np.array(["no", "yes"])[Y]
    found = est.bias_variance_from_data(GaussianNB(), X, labels, 3, n_resamples=9, error=WRONG)
    assert found.error == pytest.approx(
        found.bias + found.harmful_variance - found.helpful_variance
    )
    assert found.variance == pytest.approx(found.harmful_variance + found.helpful_variance)
    assert found.helpful_variance > 0


def test_few_positives_get_a_warning_and_a_remedy_that_works():
    y = (np.arange(60) < 5).astype(int)
    with pytest.warns(RuntimeWarning, match=r"undefined on \d+ of 2000 resamples.*stratify="):
        assert np.isnan(est.bootstrap((y, X[:, 0]), est.roc_auc).interval()).all()
    found = est.bootstrap((y, X[:, 0]), est.roc_auc, stratify=y)
    assert found.standard_error**2 == pytest.approx(
        est.delong_variance(y, X[:, 0]) * 4 / 5, rel=0.15
    )
    assert np.ptp(est.bootstrap(y, np.sum, 20, stratify=y).replicates) == 0


def test_stratified_bca_is_scipys_for_two_samples():
    rng = np.random.default_rng(0)
    a, b = rng.exponential(size=8) ** 2, rng.exponential(size=30)
    theirs = stats.bootstrap(
        (a, b), lambda a, b, axis: a.mean(axis) - b.mean(axis), n_resamples=20_000, random_state=0
    )
    weights = np.repeat([1 / 8, -1 / 30], [8, 30])
    ours = est.bootstrap(np.r_[a, b] * weights, np.sum, 20_000, stratify=weights)
    width = np.ptp(theirs.confidence_interval)
    assert ours.interval(method="BCa") == pytest.approx(
        theirs.confidence_interval, abs=0.04 * width
    )
    assert ours.interval() != pytest.approx(theirs.confidence_interval, abs=0.04 * width)


def test_resampling_groups_of_copies_is_resampling_their_values():
    values = np.random.default_rng(0).exponential(size=12)
    by_group = est.bootstrap(values[GROUPS], np.mean, 200, groups=GROUPS)
    by_row = est.bootstrap(values, np.mean, 200, stratify=np.zeros(12))
    assert by_group.replicates == pytest.approx(by_row.replicates)
    assert by_group.interval(method="BCa") == pytest.approx(by_row.interval(method="bca"))
    assert by_group.variance == pytest.approx(values.var() / 12, rel=0.3)


def test_purging_takes_dates_in_any_order():
    days = np.random.default_rng(0).permutation(30)
    start = np.datetime64("2024-01-01") + days
    train, test = est.purged_kfold(start, start + 2, 3, np.timedelta64(1, "D"))[1]
    assert (sorted(days[train]), sorted(days[test])) == (
        [*range(8), *range(23, 30)],
        [*range(10, 20)],
    )


MEAN = est.Mean()
DAYS = np.arange(9).astype("datetime64[D]")


def by_probabilities(y):
    return est.kfold_error(GaussianNB(), X, y, metric=lambda y, p: 0.0, response="predict_proba")


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("both trains and tests on row 1", lambda: est.kfold_error(MEAN, X, Y, [([0, 1], [1, 2])])),
        ("not a pair of indices", lambda: est.kfold_error(MEAN, X, Y, [([0], [60])])),
        ("empty training or test", lambda: est.kfold_error(MEAN, X, Y, [([0], [])])),
        ("not both", lambda: est.kfold_error(MEAN, X, Y, error=WRONG, metric=est.f1)),
        ("one number", lambda: est.kfold_error(MEAN, X, Y, metric=est.squared_error)),
        ("has no predict_proba", lambda: est.kfold_error(MEAN, X, Y, response="predict_proba")),
        ("from 12 groups", lambda: est.kfold_error(MEAN, X, Y, 13, groups=GROUPS)),
        ("each of the 60 rows", lambda: est.kfold_error(MEAN, X, Y, groups=[0, 1])),
        ("none missing", lambda: est.leave_one_group_out(["a", None, "b"])),
        ("smallest training set", lambda: est.learning_curve_from_data(MEAN, X, Y, [49])),
        ("decompose", lambda: est.bias_variance_from_data(MEAN, X, Y, error=np.subtract)),
        ("one stratum", lambda: est.bootstrap(Y, np.mean, groups=GROUPS, stratify=Y)),
        ("too few", lambda: est.time_series_split(5, 2, gap=3)),
        ("no end before its start", lambda: est.purged_kfold([1, 2], [0, 3], 2)),
        ("must not be negative", lambda: est.purged_kfold(range(9), range(9), 3, -1)),
        ("cannot be made from 3 rows", lambda: est.purged_kfold(range(3), range(3), 4)),
        ("time difference", lambda: est.purged_kfold(DAYS, DAYS, 3, 1)),
        ("at least one size", lambda: est.learning_curve_from_data(MEAN, X, Y, [])),
        ("at least one number", lambda: est.unpaired_permutation([], [1.0])),
        ("must have the shape", lambda: est.zero_one_decomposition([[0, 1]], [0, 1, 1])),
        ("lack a class", lambda: by_probabilities(np.append(Y[1:], 2) + (np.arange(60) < 9) * 3)),
        ("only one class", lambda: by_probabilities(np.arange(60) == 0)),
        ("penalty must be", lambda: est.cohen_kappa(Y, Y, penalty="cubic")),
        ("threshold is NaN", lambda: est.threshold([0.5], np.nan)),
        ("0 in every row", lambda: est.max_error(Y, Y, sample_weight=0 * Y)),
        ("holds sequences", lambda: est.accuracy([[0], [0, 1]], [0, 1])),
        ("no meaning with average", lambda: est.precision(Y, Y, average="macro", positive=1)),
        ("does not fit", lambda: est.block_bootstrap(3, 4, seed=0)),
    ],
)
def test_bad_input_is_refused_by_its_cause(words, call):
    with pytest.raises(ValueError, match=words):
        call()


def test_stationary_blocks_have_the_mean_length_that_was_asked_for():
    rows = est.block_bootstrap(100_000, 10, seed=0, scheme="stationary")
    # 10,000 blocks are expected, with a standard deviation of 95.
    assert np.count_nonzero(np.diff(rows) != 1) == pytest.approx(10_000, abs=500)
    assert est.block_bootstrap(1, 1, seed=0).tolist() == [0]


def test_groups_may_come_as_a_column():
    groups = np.arange(12) // 2
    flat, column = (est.group_kfold(groups, each, 3, 0) for each in (groups, groups[:, None]))
    assert [split.test.tolist() for split in column] == [split.test.tolist() for split in flat]


def test_stratified_resamples_of_a_training_set_keep_a_rare_class():
    class CountsPositives:
        def fit(self, X, y):
            self.count = y.sum()
            return self

        def predict(self, X):
            return np.full(len(X), self.count)

    rare = (np.arange(60) < 4).astype(float)
    found = est.bias_variance_from_data(
        CountsPositives(), X, rare, 2, stratify=True, error=est.squared_error
    )
    assert found.variance == 0
    assert found.to_frame()["value"].to_dict() == vars(found)


def test_a_metric_with_no_named_second_argument_gets_predictions():
    found = est.kfold_error(GaussianNB(), X, Y, metric=lambda *both: est.accuracy(*both))
    assert found.error == est.kfold_error(GaussianNB(), X, Y, metric=est.accuracy).error


def test_a_tied_vote_is_half_an_error():
    assert est.vote_error([0, 0, 0, 1, 1, 1], [0.4, 0.5, 0.6] * 2).tolist() == [
        0,
        0.5,
        1,
        1,
        0.5,
        0,
    ]


def test_one_test_row_gives_no_standard_error():
    one, two = (est.holdout_error(MEAN, range(4), range(4), rows) for rows in ([0], [0, 1]))
    assert np.isnan(one.standard_error)
    assert two.standard_error == pytest.approx((2.5**2 - 1.5**2) / 2)


@pytest.mark.parametrize(
    ("train", "new", "fit"),
    [(1, 2, "balanced"), (2, 2.5, "overfitting"), (3, 4, "underfitting"), (3, 4.5, "overfitting")],
)
def test_the_larger_of_the_gap_and_the_shortfall_is_blamed(train, new, fit):
    found = est.diagnose(train, new, target=2)
    assert (found.fit, found.gap) == (fit, new - train)


def test_an_undefined_statistic_is_explained_by_where_it_is_undefined():
    for labels, words in ((0 * Y, "on the data themselves"), (np.arange(60) < 1, "stratify=")):
        with pytest.warns(RuntimeWarning, match=words):
            est.bootstrap((labels, X[:, 0]), est.roc_auc, 20)


def test_a_bca_interval_without_a_value_is_explained_at_the_callers_line():
    # No resample has as many distinct values as the data.
    found = est.bootstrap(np.arange(60.0), lambda values: len(set(values)), 20)
    with pytest.warns(RuntimeWarning, match="one side of the estimate") as seen:
        assert np.isnan(found.interval(method="bca")).all()
    assert [warning.filename for warning in seen] == [__file__]
