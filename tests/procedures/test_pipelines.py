"""Pipelines in plain NumPy, which are cheap. benchmarks/pipelines.py has the scikit-learn ones."""

import ast
import time

import numpy as np
import pytest

import enew
from enew.cli import accept
from enew.estimators import kfold, roc_auc, stratified_kfold
from enew.properties import procedures
from enew.properties.records.errors import UsageError
from enew.repro.procedures import script as write_script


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
        (doubled_before_split, "augmenting"),
        (scored_on_training_rows, "scoring on the training data"),
        (best_of_four, "reporting the best score"),
    ],
)
def test_leak_fails_with_its_likely_cause(leak, cause):
    (finding,) = judged(leak).findings
    assert finding.id == "accuracy-estimate/optimistic"
    assert f"Likely cause: {cause}" in finding.diagnosis


@pytest.mark.parametrize("honest", [selected_inside_folds, majority_vote, minority_vote])
def test_honest_pipeline_passes_even_if_one_null_flatters_it(honest):
    run = judged(honest)
    assert run.counts == {"pass": 3}
    assert all(r.intervals[0].high < r.intervals[0].region[1] for r in run.results)


def test_failure_states_the_score_and_has_a_script(capsys):
    run = judged(selected_before_split)
    (failed,) = [result for result in run.results if result.verdict == "fail"]
    assert "where 0.50 is the most that is possible" in failed.summary
    assert [interval.low > 0.51 for interval in failed.intervals] == [True, True]
    script = write_script(
        procedures.PROCEDURES["accuracy-estimate"], failed.id, failed.counterexample
    )
    ast.parse(script, feature_version=(3, 7))
    with pytest.raises(SystemExit, match="1"):
        exec(script, {"subject": selected_before_split})
    exec(script, {"subject": selected_inside_folds})
    assert capsys.readouterr().out.endswith("The fault is gone.\n")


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

    run = judged(takes_a_second, budget=90)
    assert run.exit_code == 3
    assert run.cases == 90
    assert "budget of 90 s ran out" in run.results[0].summary
    assert 0.55 < run.results[0].intervals[0].high < 1


def test_percentage_fails():
    (finding,) = judged(lambda X, y, seed: 50.0).findings
    assert "percentage" in finding.diagnosis


def test_scores_that_are_sometimes_undefined_warn_and_are_not_dropped():
    run = judged(lambda X, y, seed: np.nan if seed % 25 == 0 else 0.45)
    assert {finding.id for finding in run.findings} == {"accuracy-estimate/undefined-scores"}
    assert run.exit_code == 0
    assert run.cases > judged(lambda X, y, seed: 0.45).cases


def test_pipeline_that_refuses_the_data_is_told_how_to_get_more():
    def needs_many_features(X, y, seed):
        raise ValueError("n_components=500 is too many")

    run = judged(needs_many_features)
    assert run.exit_code == 2
    assert "n_components=500" in run.results[0].summary
    assert "--features" in run.results[0].summary


def test_unseeded_leak_stays_known_in_a_baseline(tmp_path):
    rng = np.random.default_rng(0)

    def unseeded(X, y, seed):
        return rng.uniform(0.6, 1.0)

    judged(unseeded, out=tmp_path)
    baseline = tmp_path / "baseline.toml"
    accept(tmp_path / "run.json", "known", baseline)
    assert [finding.status for finding in judged(unseeded, baseline=baseline).findings] == ["known"]
