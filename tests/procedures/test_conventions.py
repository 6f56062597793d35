"""Correct procedures pass, their conventions are named, and declared ones are enforced."""

import correct_procedures as right
import faulty_procedures as faults
import numpy as np
import pytest
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit, StratifiedKFold

import enew
from enew.properties.procedures import judge as procedures
from enew.properties.records.errors import UsageError

NAMED = {
    right.array_split_folds: {"shuffle": "shuffled", "stratified": "no"},
    right.unshuffled_folds: {"shuffle": "unshuffled", "stratified": "no"},
    right.sampled_holdout: {"rounding": "half to even", "rounded": "total", "stratified": "no"},
    right.holdout_of_each_class: {
        "rounding": "half up",
        "rounded": "each class",
        "stratified": "yes",
    },
    right.last_rows_holdout: {"rounding": "training half to even", "shuffle": "unshuffled"},
    right.multinomial_sample: {"weights": "multinomial"},
    right.poisson_sample: {"weights": "poisson"},
    right.single_precision_jackknife: {"precision": "float32"},
    right.variance_with_divisor_b: {"divisor": "B", "precision": "float64"},
    right.variance_about_the_estimate: {"divisor": "B, about the estimate"},
    right.poisson_variance: {"divisor": "B-1", "weights": "poisson"},
    right.plug_in_decomposition: {"noise-in-bias": "excluded", "training-sets": "fresh"},
}
LEFT_TO_THE_BENCHMARK = {
    right.masks_by_hash,
    right.poisson_variance,
    right.basic_interval_by_rank,
    right.sampled_holdout,
}


def choices(run):
    return {named.name: named.choice for result in run.results for named in result.conventions}


def declaring(formula, function, **conventions):
    return enew.Subject("mine", {formula: function}, conventions={formula: conventions})


@pytest.mark.parametrize(
    ("formula", "subject"), right.CORRECT, ids=lambda v: getattr(v, "__name__", v)
)
@pytest.mark.one_in(3)
def test_correct_procedure_passes(formula, subject):
    only = ["*/convention", "*/*/small"] if subject in LEFT_TO_THE_BENCHMARK else ()
    run = enew.check(subject, formula, effort="quick", only=only)
    unsettled = {r.cause or r.id for r in run.results if r.verdict not in ("pass", "skip")}
    assert unsettled == ({"new-splits-each-use"} if subject is right.DealtByClass else set())
    assert NAMED.get(subject, {}).items() <= choices(run).items()
    assert {result.law for result in run.results} <= set(procedures.LAWS)
    assert {result.family for result in run.results} <= set(procedures.FAMILIES)


def test_unshuffled_splitter_meets_only_the_exact_laws():
    run = enew.check(faults.first_rows, "holdout", only="*/*/few-rows")
    assert set(run.counts) == {"skip"}


def test_declared_shuffling_is_enforced_as_one_finding():
    run = enew.check(declaring("holdout", faults.first_rows, shuffle="shuffled"))
    (finding,) = run.findings
    assert finding.id == "holdout/convention-shuffle"
    assert "holdout/unbiased-error/few-rows" in finding.checks


def test_stratifying_against_its_word_fails():
    subject = declaring("holdout", right.holdout_of_each_class, stratified="no")
    (result,) = enew.check(subject, only="*/convention").results
    assert (result.verdict, result.counterexample.got) == ("fail", "yes")


@pytest.mark.parametrize("declared", [{"shufle": "shuffled"}, {"shuffle": "yes"}])
def test_mistyped_convention_is_refused_with_the_choices(declared):
    with pytest.raises(UsageError, match="shuffle"):
        enew.check(declaring("kfold", right.array_split_folds, **declared))


def test_decomposition_conventions_are_measured():
    def resamples_first_set(learner, X_sets, y_sets, X_test, y_test, f_test, seed):
        rows = np.random.default_rng(seed).integers(y_sets.shape[1], size=y_sets.shape)
        y_test = np.ravel(y_test)
        return right.plug_in_decomposition(
            learner, X_sets[0][rows], y_sets[0][rows], X_test, y_test, y_test, seed
        )

    run = enew.check(resamples_first_set, "decomposition", only=["*/convention", "*/*/overfit"])
    assert set(run.counts) == {"pass"}
    noise, sets = run.results[0].conventions
    assert (noise.choice, noise.answer) == ("included", 1.0)
    assert sets.choice == "bootstrap"
    assert sets.answer == pytest.approx([0.462, 0.538], abs=0.05)  # tanh(1/2) and the rest


@pytest.mark.parametrize(
    ("formula", "splitter", "shuffle"),
    [
        ("kfold", KFold(3), "unshuffled"),
        ("kfold", KFold(3, shuffle=True, random_state=7), "shuffled"),
        ("stratified-kfold", StratifiedKFold, "shuffled"),
        ("holdout", ShuffleSplit(train_size=0.5), "shuffled"),
    ],
)
def test_splitter_objects_need_no_wrapper(formula, splitter, shuffle):
    run = enew.check(splitter, formula, only=["*/convention", "*/*/small"])
    assert set(run.counts) == {"pass"}
    assert choices(run)["shuffle"] == shuffle


def test_splitter_object_without_a_size_is_refused():
    with pytest.raises(UsageError, match="size of the split cannot be set"):
        enew.check(LeaveOneOut(), "kfold")


def test_masks_may_be_plain_lists():
    def folds(y, k, seed):
        return [(a.tolist(), b.tolist()) for a, b in right.masks_by_hash(y, k, seed)]

    assert set(enew.check(folds, "kfold", only="*/*/small").counts) == {"pass"}


@pytest.mark.parametrize("formula", sorted(procedures.PROCEDURES.keys() - {"out-of-fold", "study"}))
@pytest.mark.parametrize("answer", [None, "text", [], [[0.5], [[1]]], np.nan])
@pytest.mark.one_in(3)
def test_nonsense_is_a_failure_of_the_subject_and_no_error_of_ours(formula, answer):
    def subject(*arguments):
        return answer

    unsearched = ["*/*/[!s]*", "*/*/s[!e]*", "*/*/seeds"]  # shrinking each failure is slow
    run = enew.check(subject, formula, effort="quick", only=unsearched)
    assert run.exit_code == 1
    assert not run.counts["error"]
    assert all(finding.counterexample for finding in run.findings)


def test_results_do_not_depend_on_what_else_is_selected():
    def summaries(only):
        run = enew.check(right.PoissonStream, "streaming-bootstrap", only=only)
        return {result.id: result.summary for result in run.results}

    assert summaries("*/standard-error").items() <= summaries(()).items()


def test_quadratic_splitter_is_spared_the_largest_input(monkeypatch):
    clock, sizes = [0.0], set()
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    def folds(y, k, seed):
        sizes.add(len(y))
        clock[0] += 1e-7 * len(y) ** 2
        return right.array_split_folds(y, k, seed)

    assert set(enew.check(folds, "kfold", only="*/*/large").counts) == {"skip"}
    assert max(sizes) < 20_000
