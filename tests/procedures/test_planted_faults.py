"""Every law fails on a planted fault, and its counterexample shows the fault again."""

import ast
import re

import correct_inference
import correct_splitters
import faulty_at_size
import faulty_inference
import faulty_procedures as faults
import faulty_splitters
import pytest
from correct_procedures import CORRECT, holdout_of_each_class

import enew
from enew.properties.procedures import judge as procedures
from enew.properties.procedures.pipelines import planning
from enew.properties.procedures.studies import planning as studies
from enew.properties.records.run import Counterexample, Settings
from enew.repro.loading import imports_for
from enew.subjects.connection import connect
from enew.subjects.sources import source_of
from enew.worker.procedures import adapt

PLANTED = [
    ("kfold/partition/small", faults.drops_remainder, "not-a-partition"),
    ("kfold/partition/small", faults.trains_on_everything, "not-a-partition"),
    ("kfold/partition/large", faults.narrow_indices, "not-a-partition"),
    ("kfold/partition/search", faults.caps_the_number_of_folds, "not-a-partition"),
    ("holdout/test-size/search", faults.holds_out_at_least_a_tenth, "wrong-test-size"),
    (
        "jackknife-variance/definition/search",
        faults.jackknife_that_drops_ties_in_longer_data,
        "wrong-variance",
    ),
    ("kfold/fold-sizes/remainders", faults.last_fold_takes_remainder, "uneven-folds"),
    ("holdout/uniform-split/few-rows", faults.swaps_with_any_row, "not-uniform"),
    ("kfold/rows-move/long-sorted", faults.leaves_remainder_unshuffled, "not-uniform"),
    ("kfold/same-seed/seeds", faults.takes_seed_0_for_none, "not-reproducible"),
    ("kfold/inputs-unchanged/seeds", faults.shuffles_labels_in_place, "mutates-input"),
    ("stratified-kfold/class-balance/small", faults.plain_folds, "unbalanced-classes"),
    (
        "stratified-kfold/fold-sizes/many-classes",
        faults.each_class_starts_at_fold_0,
        "uneven-folds",
    ),
    ("stratified-kfold/pair-chance/few-rows", faults.reseeds_for_each_class, "not-uniform"),
    ("holdout/partition/small", faults.sides_overlap, "not-a-partition"),
    ("holdout/test-size/small", faults.one_test_row_too_many, "wrong-test-size"),
    ("holdout/test-size/decimal-fractions", faults.ceiling_in_floats, "binary-rounding"),
    (
        "holdout/class-balance/uneven-classes",
        faults.stratifies_on_first_class_only,
        "unbalanced-classes",
    ),
    ("holdout/row-chance/few-rows", faults.never_leaves_a_row_in_place, "not-uniform"),
    ("holdout/spread/long-sorted", faults.shuffles_in_windows, "not-uniform"),
    ("holdout/seed-independence/few-rows", faults.halves_its_seed, "related-seeds"),
    ("bootstrap-sample/sample-size/small", faults.draws_one_too_few, "wrong-sample-size"),
    ("bootstrap-sample/sample-size/small", faults.draws_past_the_end, "index-out-of-range"),
    ("bootstrap-sample/seed-matters/seeds", faults.fixes_its_seed, "ignores-seed"),
    ("bootstrap-sample/row-chance/few-rows", faults.rounds_uniform_numbers, "not-with-replacement"),
    (
        "bootstrap-sample/distinct-share/few-rows",
        faults.draws_without_replacement,
        "not-with-replacement",
    ),
    ("bootstrap-sample/seed-independence/few-rows", faults.fixes_its_seed, "not-with-replacement"),
    ("bootstrap-sample/rows-move/long-sorted", faults.never_draws_last_row, "not-with-replacement"),
    ("bootstrap-sample/spread/long-sorted", faults.draws_in_blocks, "not-with-replacement"),
    ("jackknife-variance/definition/small", faults.jackknife_without_factor, "wrong-variance"),
    ("jackknife-variance/definition/rescaled", faults.one_pass_jackknife, "cancellation"),
    (
        "jackknife-variance/integer-data/tied-values",
        faults.jackknife_in_type_of_data,
        "integers-misread",
    ),
    ("jackknife-variance/inputs-unchanged/small", faults.jackknife_that_sorts, "mutates-input"),
    ("bootstrap-variance/ideal-variance/few-rows", faults.resamples_one_too_few, "wrong-variance"),
    (
        "bootstrap-variance/ideal-variance/tied-values",
        faults.resamples_without_replacement,
        "wrong-variance",
    ),
    (
        "bootstrap-variance/convention/probes",
        faults.jackknife_factor_in_bootstrap,
        "wrong-variance",
    ),
    ("bootstrap-variance/equivariance/rescaled", faults.one_pass_variance, "cancellation"),
    ("bootstrap-variance/no-spread/constant", faults.variance_plus_epsilon, "not-equivariant"),
    ("bootstrap-interval/width/normal-mean", faults.alpha_in_each_tail, "wrong-level"),
    ("bootstrap-interval/coverage/normal-mean", faults.off_centre, "wrong-level"),
    ("bootstrap-interval/nested/small", faults.always_95_percent, "wrong-level"),
    ("bootstrap-interval/equivariance/rescaled", faults.clipped_at_zero, "not-equivariant"),
    (
        "bootstrap-interval/mirror/tied-values",
        faults.bias_correction_ignores_ties,
        "ties-shift-interval",
    ),
    ("streaming-bootstrap/all-batches/sorted-batches", faults.KeepsLastBatch, "batches-lost"),
    (
        "streaming-bootstrap/standard-error/sorted-batches",
        faults.ResamplesEachBatch,
        "stream-variance",
    ),
    ("decomposition/perfect-learner/lines", faults.integer_predictions, "wrong-terms"),
    ("decomposition/fixed-learner/lines", faults.bias_not_squared, "wrong-terms"),
    ("decomposition/column-targets/lines", faults.broadcasts_columns, "column-misread"),
    ("decomposition/error-term/underfit", faults.trains_on_half, "wrong-terms"),
    ("decomposition/bias-term/underfit", faults.bias_not_squared, "wrong-terms"),
    ("decomposition/variance-term/overfit", faults.variance_halved, "wrong-terms"),
]
DIAGNOSED = [*faulty_splitters.PLANTED, *faulty_inference.PLANTED, *faulty_at_size.PLANTED]
SLIGHT = {faults.swaps_with_any_row, faults.never_leaves_a_row_in_place, faults.halves_its_seed}
WARNINGS = {
    "ties-shift-interval",
    "binary-rounding",
    "integers-misread",
    "column-misread",
    "negative-gap",
    "unknown-method",
    "training-error-of-resamples",
    "not-finite",
}
RIGHT = dict(reversed([*CORRECT, *correct_splitters.CORRECT, *correct_inference.CORRECT]))


# A script calls the fault directly, and many faults divide by zero.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


MOST_LINES = 49
"""With the ten that load the subject, a script stays under 60."""


def implementation_of(subject, formula):
    return connect(source_of(subject, formula)).implementations[formula]


def exit_code(script, subject):
    try:
        exec(imports_for(script) + script, {"subject": subject, "__name__": "__main__"})
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(
    ("check", "fault", "cause", "words"),
    [*((*row, "") for row in PLANTED), *DIAGNOSED],
    ids=lambda v: getattr(v, "__name__", v),
)
def test_fault_is_caught_and_shown_again(check, fault, cause, words, capsys):
    formula = check.split("/")[0]
    effort = "standard" if fault in SLIGHT or check.endswith("search") else "quick"
    (result,) = enew.check(fault, formula, only=check, effort=effort).results
    has_no_right_answer = check.endswith("/impossible") or check.startswith("out-of-bag/not-empty")
    assert result.verdict == ("warn" if cause in WARNINGS or has_no_right_answer else "fail")
    assert result.cause == cause
    assert faults.is_diagnosed(result.diagnosis, words), result.diagnosis

    stored = Counterexample.model_validate_json(result.counterexample.model_dump_json())
    faulty = implementation_of(fault, formula)
    if result.cases <= 1024:  # longer runs are left to the script, which holds the same law
        assert procedures.replay(faulty, check, stored, Settings()).got == stored.got

    script = result.counterexample.script
    assert len(script.splitlines()) <= MOST_LINES
    ast.parse(script, feature_version=(3, 7))
    assert "enew" not in script
    assert not re.search(r"strict=|math\.(comb|prod|lcm)|NormalDist|removeprefix|scipy", script)
    assert exit_code(script, fault) == 1
    assert "right:" in capsys.readouterr().out
    if "follows" not in stored.inputs:  # others' conventions may differ
        right = holdout_of_each_class if "uneven" in check else RIGHT[formula]
        # A script calls the subject in its own form, so the right one must have that form.
        if isinstance(fault, type):
            right = fault.__base__ if fault.__base__ is not object else right
        elif isinstance(right, type):
            right = adapt(formula, right, list(procedures.PROCEDURES[formula].signature))
        assert exit_code(script, right) == 0


def test_every_law_has_a_planted_fault():
    elsewhere = {
        *(law.id for law in planning.LAWS),
        *(law.id for law in studies.LAWS),
        "unbiased-error",
    }  # the pipelines' tests, test_studies.py, test_conventions.py
    assert {check.split("/")[1] for check, *_ in PLANTED + DIAGNOSED} | elsewhere == set(
        procedures.LAWS
    )


def test_every_procedure_has_a_planted_fault_and_correct_examples():
    judged = {id for id, procedure in procedures.PROCEDURES.items() if procedure.families}
    assert {check.split("/")[0] for check, *_ in PLANTED + DIAGNOSED} == set(RIGHT) == judged


def test_wrong_form_is_named():
    run = enew.check(faults.jackknife_without_factor, "jackknife-variance")
    (finding,) = run.findings
    assert "(n − 1)/n is missing" in finding.diagnosis


def test_truncated_predictions_are_named():
    run = enew.check(faults.integer_predictions, "decomposition", only="*/perfect-learner")
    assert "cut to integers" in run.findings[0].diagnosis
