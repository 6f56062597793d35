"""Pipelines in plain NumPy, which are cheap. benchmarks/pipelines.py has the scikit-learn ones."""

import ast
import re
import time

import numpy as np
import out_of_fold_subjects as subjects
import pandas as pd
import pytest

import enew
from enew.cli import accept
from enew.estimators import kfold, roc_auc, stratified_kfold
from enew.properties.records.errors import UsageError
from enew.reports.explanation import expected_label
from enew.repro.loading import imports_for


def best_features(X, y):
    return np.argsort(-np.abs((y - y.mean()) @ X))[:5]


def centroid_score(X, y, new):
    ones, zeros = X[y == 1].mean(axis=0), X[y == 0].mean(axis=0)
    return (new - (ones + zeros) / 2) @ (ones - zeros)


def nearest_label(X, y, new):
    return y[np.argmin((X**2).sum(axis=1) - 2 * new @ X.T, axis=1)]


def cross_validated(predict, X, y, seed, splitter=stratified_kfold):
    folds = splitter(y, 5, seed)
    return np.mean([np.mean(predict(X[a], y[a], X[b]) == y[b]) for a, b in folds])


def by_centroid(X, y, new):
    return centroid_score(X, y, new) > 0


def selected_before_split(X, y, seed):
    return cross_validated(by_centroid, X[:, best_features(X, y)], y, seed)


def selected_inside_folds(X, y, seed):
    def predict(X, y, new):
        best = best_features(X, y)
        return by_centroid(X[:, best], y, new[:, best])

    return cross_validated(predict, X, y, seed)


def oversampled_before_split(X, y, seed):
    rare = np.flatnonzero(y == (y.mean() < 0.5))
    rows = np.r_[: len(y), np.random.default_rng(seed).choice(rare, len(y) - 2 * len(rare))]
    return cross_validated(by_centroid, X[rows], y[rows], seed)


def doubled_before_split(X, y, seed):
    return cross_validated(nearest_label, np.r_[X, X], np.r_[y, y], seed)


def scored_on_training_rows(X, y, seed):
    return np.mean(nearest_label(X, y, X) == y)


def best_of_four(X, y, seed):
    return max(cross_validated(nearest_label, X[:, [column]], y, seed) for column in range(4))


def majority_vote(X, y, seed):
    return cross_validated(lambda X, y, new: y.mean() > 0.5, X, y, seed)


def minority_vote(X, y, seed):
    return cross_validated(lambda X, y, new: y.mean() < 0.5, X, y, seed, kfold)


def auc_on_training_rows(X, y, seed):
    return roc_auc(y, centroid_score(X, y, X))


def judged(pipeline, formula="accuracy-estimate", **options):
    return enew.check(pipeline, formula, **options)


@pytest.mark.parametrize(
    ("leak", "cause"),
    [
        (selected_before_split, "feature selection"),
        (oversampled_before_split, "oversampling"),
        (scored_on_training_rows, "scoring on the training data"),
        (best_of_four, "reporting the best score"),
    ],
)
def test_leak_fails_with_its_likely_cause(leak, cause):
    (finding,) = judged(leak, features=20 if leak is oversampled_before_split else 200).findings
    assert finding.id == "accuracy-estimate/optimistic"
    assert f"Likely cause: {cause}" in finding.diagnosis


@pytest.mark.parametrize("honest", [selected_inside_folds, majority_vote, minority_vote])
def test_honest_pipeline_passes_even_if_one_null_flatters_it(honest):
    run = judged(honest, features=20)
    assert [result.verdict for result in run.results[:5]] == ["pass"] * 5
    assert all(r.intervals[0].high < r.intervals[0].region[1] for r in run.results[:5])
    assert run.exit_code == 0


def test_failure_states_the_score_and_has_a_script(capsys):
    run = judged(selected_before_split)
    (failed,) = [result for result in run.results if result.verdict == "fail"]
    assert re.search(
        r"scores 0.7\d \(interval .*\), where an honest one scores at most 0.50", failed.summary
    )
    assert expected_label(failed.counterexample) == "expected"
    assert [interval.low > 0.51 for interval in failed.intervals] == [True, True]
    script = imports_for(failed.counterexample.script) + failed.counterexample.script
    assert len(script.splitlines()) <= 50
    ast.parse(script, feature_version=(3, 7))
    with pytest.raises(SystemExit, match="1"):
        exec(script, {"subject": selected_before_split})
    with pytest.raises(SystemExit, match="0"):
        exec(script, {"subject": selected_inside_folds})


def test_chance_for_auc_is_one_half():
    (finding,) = judged(auc_on_training_rows, "roc-auc-estimate").findings
    assert finding.counterexample.expected == 0.5


def test_rows_and_features_are_the_users():
    shapes = set()
    judged(lambda X, y, seed: shapes.add((*X.shape, len(y))) or 0.4, rows=40, features=7)
    assert shapes == {(40, 7, 40)}


@pytest.mark.parametrize("size", [{"rows": 5}, {"rows": 10**6, "features": 10**6}])
def test_unworkable_size_is_refused(size):
    with pytest.raises(UsageError, match="at least 20 rows"):
        judged(majority_vote, **size)


def test_spent_budget_is_inconclusive_with_the_bound_so_far(monkeypatch):
    clock = [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def takes_a_second(X, y, seed):
        clock[0] += 1
        return 0.5

    run = judged(takes_a_second, budget=90, only="*/no-optimism")
    assert run.exit_code == 3
    assert run.cases == 90
    assert "budget of 90 s ran out" in run.results[0].summary
    assert 0.55 < run.results[0].intervals[0].high < 1


def test_percentage_fails():
    (finding,) = judged(lambda X, y, seed: 50.0).findings
    assert "percentage" in finding.diagnosis


def test_scores_that_are_sometimes_undefined_warn_and_are_not_dropped():
    run = judged(
        lambda X, y, seed: np.nan if seed % 25 == 0 else 0.45, features=4, only="*/no-optimism"
    )
    assert {finding.id for finding in run.findings} == {"accuracy-estimate/undefined-scores"}
    assert run.exit_code == 0
    assert run.results[0].cases > judged(lambda X, y, seed: 0.45, features=4).results[0].cases


def test_pipeline_that_refuses_the_data_is_told_how_to_get_more():
    def needs_many_features(X, y, seed):
        if X.shape[1] < 500:
            raise ValueError("n_components=500 must be at most the number of features")
        return 0.5

    run = judged(needs_many_features)
    assert run.exit_code == 2
    assert "n_components=500" in run.results[0].summary
    assert "add --features 800" in run.results[0].summary


def test_unseeded_leak_stays_known_in_a_baseline(tmp_path):
    rng = np.random.default_rng(0)

    def unseeded(X, y, seed):
        return rng.uniform(0.6, 1.0)

    judged(unseeded, out=tmp_path)
    baseline = tmp_path / "baseline.toml"
    accept(tmp_path / "run.json", "known", baseline)
    assert [finding.status for finding in judged(unseeded, baseline=baseline).findings] == ["known"]


def scored(pipeline, measure):
    """The score of an out-of-fold pipeline's predictions."""

    def score(*arguments):
        prediction, fold = pipeline(*arguments)
        y, p = arguments[1][fold >= 0], prediction[fold >= 0].astype(float)
        error = np.mean((p - y) ** 2)
        return {"accuracy": np.mean((p > 0.5) == y), "mse": error, "r2": 1 - error / y.var()}[
            measure
        ]

    return score


def selected_in_plain_folds(X, y, seed):
    return subjects.fitted(X[:, best_features(X, y)], y, subjects.plain_folds(y, seed))


def filled_by_class(X, y, seed):
    means = np.array([np.nanmean(X[y == label], axis=0) for label in (0, 1)])
    return cross_validated(by_centroid, np.where(np.isnan(X), means[y], X), y, seed)


def encoded_by_target(X, y, seed):
    codes = np.unique(X[:, 0], return_inverse=True)[1]
    means = (np.bincount(codes, y) / np.bincount(codes))[codes]
    return cross_validated(by_centroid, means[:, None] if codes.max() < 20 else X, y, seed)


def reused_model(X, y, seed):
    weights = np.zeros(X.shape[1])

    def train_on(X, y, new):
        weights[:] += (y - 0.5) @ X
        return new @ weights > 0

    return cross_validated(train_on, X, y, seed)


def patients_split(X, y, groups, seed):
    return cross_validated(nearest_label, X, y, seed)


def centred_window(X, y, time, seed):
    means = pd.DataFrame(X).rolling(3, center=True, min_periods=1).mean().to_numpy()
    return cross_validated(by_centroid, means, y, seed)


def interpolated(X, y, time, seed):
    return np.mean((y[1:-1] - (y[2:] + y[:-2]) / 2) ** 2)


@pytest.mark.parametrize(
    ("leak", "formula", "features", "scenario", "cause"),
    [
        (filled_by_class, "accuracy", 100, "missing-values", "filling the gaps"),
        (encoded_by_target, "accuracy", 4, "categories", "target encoding"),
        (patients_split, "accuracy", 20, "grouped", "one group on both sides"),
        (centred_window, "accuracy", 4, "lagged-labels", "a centred window"),
        (interpolated, "mse", 4, "random-walk", "computed from later targets"),
        (scored(selected_in_plain_folds, "mse"), "mse", 200, "many-features", "feature selection"),
        (scored(selected_in_plain_folds, "r2"), "r2", 200, "many-features", "feature selection"),
        (reused_model, "accuracy", 200, "many-features", "A score cannot show how"),
        (doubled_before_split, "accuracy", 200, "", "A score cannot show how"),
        (lambda X, y, seed: 0.8 + seed % 10 / 100, "accuracy", 4, "", "whatever the data"),
    ],
)
def test_leak_shows_in_its_scenario_with_a_cause_that_was_tested(
    leak, formula, features, scenario, cause
):
    (finding,) = judged(leak, f"{formula}-estimate", features=features).findings
    assert finding.id == f"{formula}-estimate/optimistic"
    assert finding.check.endswith(scenario)
    assert cause in finding.diagnosis


def last_value(X, y, time, seed):
    return np.mean(np.diff(y) ** 2)


def patients_kept_whole(X, y, groups, seed):
    test = groups % 2 == 0
    return np.mean(nearest_label(X[~test], y[~test], X[test]) == y[test])


@pytest.mark.parametrize(
    ("honest", "formula", "scenario"),
    [(last_value, "mse", "random-walk"), (patients_kept_whole, "accuracy", "grouped")],
)
def test_honest_use_of_groups_and_time_passes(honest, formula, scenario):
    run = judged(honest, f"{formula}-estimate", features=4)
    assert (run.exit_code, run.findings) == (0, [])
    assert [r.verdict for r in run.results if r.family == scenario] == ["pass"]


def test_groups_in_the_users_data_are_used_for_a_score():
    table = subjects.with_patients(subjects.table()).assign(height=np.arange(100) // 4 * 50.0)

    def by_rows(X, y, seed):
        return cross_validated(nearest_label, subjects.numbers(X), y, seed)

    (finding,) = judged(by_rows, data=table, truth="y", group="patient").findings
    assert "one group on both sides" in finding.diagnosis


def test_pipeline_that_cannot_take_untidy_data_still_passes_and_is_told_so():
    def tidy_only(X, y, seed):
        assert np.isfinite(X).all()
        return 0.45

    run = judged(tidy_only, features=4, only="*/no-optimism")
    assert run.exit_code == 0
    skipped = {r.family: r.summary for r in run.results if r.verdict == "skip"}
    assert set(skipped) == {"missing-values", "named-columns"}
    assert "AssertionError" in skipped["missing-values"]


@pytest.mark.parametrize(
    "pipeline",
    [
        lambda X, y, seed: 1 - selected_before_split(X, y, seed),
        scored(selected_in_plain_folds, "mse"),
    ],
)
def test_an_error_in_place_of_a_score_fails(pipeline):
    (finding,) = judged(pipeline).findings
    assert (finding.id, finding.verdict) == ("accuracy-estimate/reversed-score", "fail")
    assert "Is this an error rate" in finding.diagnosis


def test_score_far_below_chance_warns():
    run = judged(lambda X, y, seed: 1 - scored_on_training_rows(X, y, seed))
    failure, finding = run.findings
    assert failure.id == "accuracy-estimate/ignores-signal"
    assert (finding.id, finding.verdict) == ("accuracy-estimate/below-chance", "warn")
    assert "Is this an error rate?" in finding.summary


def test_scores_of_the_folds_are_told_to_be_averaged():
    (finding,) = judged(lambda X, y, seed: np.full(5, 0.5)).findings
    assert "return their mean" in finding.diagnosis


def test_exception_keeps_its_cause_and_gets_no_advice_on_size():
    def nested(X, y, seed):
        frames = '  File "fit.py", line 1, in fit\n' * 40
        trace = f"Traceback (most recent call last):\n{frames}KeyError: no column 'age'"
        raise ValueError(f"\nAll the fits failed.\nDetails:\n{trace}")

    summary = judged(nested, features=4).results[0].summary
    assert "All the fits failed. KeyError: no column 'age'" in summary
    assert "--rows" not in summary
