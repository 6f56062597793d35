"""A cause is stated only of a subject that has it, and one fault is one finding."""

import faulty_procedures as faults
import numpy as np
import pytest
from correct_procedures import PoissonStream, plug_in_decomposition
from faulty_procedures import UNEXPLAINED

import enew
from enew.properties.procedures import judge as procedures


def stretched(factor):
    def interval(x, statistic, confidence, seed):
        ends = faults.percentile_interval(x, statistic, confidence, seed)
        return ends.mean() + factor * (ends - ends.mean())

    return interval


def ends_at_the_mean(x, statistic, confidence, seed):
    return faults.percentile_interval(x, statistic, confidence, seed)[0], x.mean()


def far_off_centre(*arguments):
    return faults.off_centre(*arguments) + arguments[0].std() / 5


def folds_by_dice(y, k, seed):
    return faults.folds_numbered(np.random.default_rng(seed).integers(k, size=len(y)), k)


def capped_jackknife(x, statistic):
    return (len(x) - 1) * faults.left_out(np.minimum(x, 1e7), statistic).var()


def jackknife_that_doubles_integers(x, statistic):
    return (len(x) - 1) * faults.left_out(x, statistic).var() * (1 + (x.dtype.kind == "i"))


def capped_variance(x, statistic, n_resamples, seed):
    return faults.resampled(np.minimum(x, 1e7), statistic, n_resamples, seed).var()


def standard_error(*arguments):
    return faults.resampled(*arguments).std()


def inflated_variance(*arguments):
    return 1.5 * faults.resampled(*arguments).var()


def never_seeded(y, k, seed):
    return faults.plain_folds(y, k, None)


def always_positives_first(y, k, seed):
    return faults.folds_from(np.lexsort((faults.shuffled(len(y), seed), y)), k)


def doubles_columns(learner, X_sets, y_sets, X_test, y_test, *rest):
    return plug_in_decomposition(learner, X_sets, y_sets, X_test, y_test * y_test.ndim, *rest)


class ShiftedStream(PoissonStream):
    def compute(self):
        mean, error = super().compute()
        return mean - 0.35, error


class TimidStream(PoissonStream):
    def compute(self):
        mean, error = super().compute()
        return mean, error / 10


WIDTH, COVERAGE = "bootstrap-interval/width", "bootstrap-interval/coverage"
DIAGNOSED = [
    (WIDTH, faults.alpha_in_each_tail, "α is left in each tail"),
    (WIDTH, stretched(0), "both ends are the same number"),
    (WIDTH, stretched(-1), "the ends are swapped"),
    (WIDTH, stretched(10), "the spread of the data"),
    (WIDTH, stretched(0.84), UNEXPLAINED),
    (COVERAGE, faults.off_centre, UNEXPLAINED),
    ("bootstrap-interval/nested", faults.always_95_percent, "the confidence is ignored"),
    ("bootstrap-interval/mirror", faults.bias_correction_ignores_ties, "ties in the data are"),
    ("bootstrap-interval/mirror", far_off_centre, UNEXPLAINED),
    ("bootstrap-interval/equivariance", faults.clipped_at_zero, "clipped at 0"),
    ("jackknife-variance/*/rescaled", faults.one_pass_jackknife, "E θ² − (E θ)²"),
    ("jackknife-variance/*/rescaled", capped_jackknife, UNEXPLAINED),
    ("jackknife-variance/integer-data", faults.jackknife_in_type_of_data, "cut to an integer"),
    ("jackknife-variance/integer-data", jackknife_that_doubles_integers, "multiplied by 2"),
    ("bootstrap-variance/equivariance", faults.one_pass_variance, "E θ² − (E θ)²"),
    ("bootstrap-variance/equivariance", capped_variance, UNEXPLAINED),
    ("bootstrap-variance/no-spread", faults.variance_plus_epsilon, "below 1e-07"),
    ("bootstrap-variance/*/few-rows", faults.resamples_one_too_few, "of 10 rows has 9"),
    ("bootstrap-variance/*/few-rows", standard_error, "the standard error"),
    ("bootstrap-variance/*/few-rows", faults.resamples_without_replacement, "without replacement"),
    ("bootstrap-variance/*/few-rows", inflated_variance, UNEXPLAINED),
    ("bootstrap-sample/*/few-rows", faults.draws_without_replacement, "without replacement"),
    ("bootstrap-sample/*/few-rows", faults.never_draws_last_row, "the last row"),
    ("bootstrap-sample/*/few-rows", faults.fixes_its_seed, "every seed gives the same"),
    ("bootstrap-sample/*/few-rows", faults.rounds_uniform_numbers, UNEXPLAINED),
    ("kfold/partition/small", faults.drops_remainder, "left over from n/k are never tested"),
    ("kfold/partition/small", faults.trains_on_everything, "is all of the rows"),
    ("kfold/partition/large", faults.narrow_indices, UNEXPLAINED),
    ("kfold/fold-sizes/remainders", faults.last_fold_takes_remainder, "one fold takes all"),
    ("kfold/fold-sizes/remainders", folds_by_dice, UNEXPLAINED),
    ("kfold/same-seed", faults.takes_seed_0_for_none, "seed 0 is taken"),
    ("kfold/same-seed", never_seeded, UNEXPLAINED),
    ("stratified-kfold/*/many-classes", faults.each_class_starts_at_fold_0, "every class puts"),
    ("stratified-kfold/class-balance/small", faults.plain_folds, "the labels play no part"),
    ("stratified-kfold/class-balance/small", always_positives_first, UNEXPLAINED),
    ("stratified-kfold/pair-chance", faults.reseeds_for_each_class, "the same permutation"),
    ("holdout/spread", faults.shuffles_in_windows, UNEXPLAINED),
    ("streaming-bootstrap/all-batches/sorted-*", faults.KeepsLastBatch, "only the last batch"),
    ("streaming-bootstrap/standard-error/sorted-*", faults.ResamplesEachBatch, "its own size"),
    ("streaming-bootstrap/all-batches/sorted-*", ShiftedStream, UNEXPLAINED),
    ("streaming-bootstrap/standard-error/sorted-*", TimidStream, UNEXPLAINED),
    ("decomposition/fixed-learner", faults.bias_not_squared, "square root of bias²"),
    ("decomposition/variance-term/overfit", faults.variance_halved, UNEXPLAINED),
    ("decomposition/column-targets", faults.broadcasts_columns, "is broadcast"),
    ("decomposition/column-targets", doubles_columns, UNEXPLAINED),
]


@pytest.mark.parametrize(
    ("only", "fault", "words"), DIAGNOSED, ids=lambda v: getattr(v, "__name__", v)
)
def test_a_mistake_is_named_only_if_it_reproduces_the_answers(only, fault, words):
    (finding,) = enew.check(fault, only.split("/")[0], only=only, effort="quick").findings
    assert faults.is_diagnosed(finding.diagnosis, words), finding.diagnosis


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (faults.always_95_percent, "is the same as the 99% one"),
        (stretched(0), "has no width"),
        (stretched(-1), "lower end lies above"),
        (ends_at_the_mean, "on one side"),
        (lambda x, s, level, seed: (level, level + 1), "does not lie inside"),
    ],
)
def test_intervals_that_are_not_nested_are_described_as_printed(fault, words):
    (finding,) = enew.check(fault, "bootstrap-interval", only="*/nested").findings
    assert words in finding.summary


@pytest.mark.parametrize(
    ("formula", "fault", "cause"),
    [
        ("kfold", folds_by_dice, "uneven-folds"),
        ("kfold", faults.drops_remainder, "not-a-partition"),
        ("stratified-kfold", faults.plain_folds, "unbalanced-classes"),
        ("holdout", faults.one_test_row_too_many, "wrong-test-size"),
        ("bootstrap-sample", faults.draws_one_too_few, "wrong-sample-size"),
    ],
)
def test_a_fair_shuffle_is_not_blamed_for_wrong_sizes(formula, fault, cause):
    run = enew.check(fault, formula, only=["*/*/few-rows", "*/*/long-sorted"], effort="quick")
    assert [finding.id for finding in run.findings] == [f"{formula}/{cause}"]


JUDGED_BY_LAWS = [id for id, each in procedures.PROCEDURES.items() if each.families]


@pytest.mark.parametrize("error", [KeyError, ValueError])
@pytest.mark.parametrize("formula", JUDGED_BY_LAWS)
def test_a_procedure_that_always_raises_is_an_error_and_no_pass(formula, error):
    def subject(*arguments):
        raise error("oops")

    run = enew.check(subject, formula, effort="quick")
    assert (run.exit_code, run.findings, set(run.counts)) == (2, [], {"error"})
    assert all("no call succeeds" in r.summary and "oops" in r.summary for r in run.results)


def test_a_procedure_that_raises_on_some_inputs_still_fails():
    def folds(y, k, seed):
        return faults.plain_folds(y, {2: 2, 3: 3}[k], seed)

    run = enew.check(folds, "kfold", only=["*/*/small", "*/*/seeds"])
    assert [finding.id for finding in run.findings] == ["kfold/raises-KeyError"]
    assert set(run.counts) == {"fail"}


def test_a_law_that_compared_nothing_is_not_a_pass():
    def unseeded(x, statistic, n_resamples, seed):
        return faults.resampled(x, statistic, n_resamples, None).var()

    assert enew.check(unseeded, "bootstrap-variance", only="*/equivariance").counts == {"skip": 1}


def test_every_law_and_family_has_a_sentence():
    families = [family for each in procedures.PROCEDURES.values() for family in each.families]
    assert all(procedures.FAMILIES[family.name].endswith(".") for family in families)
    assert all(procedures.LAWS[law.id].endswith(".") for f in families for law in f.laws)
    described = {(family.name, family.about) for family in families if family.about}
    assert len(described) == len(dict(described)), "a family's name has two meanings"
