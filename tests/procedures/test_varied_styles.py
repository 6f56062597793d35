"""Correct splitters, intervals and tests pass, and the conventions that they follow are named."""

from functools import partial

import correct_inference as inference
import correct_splitters as splitters
import numpy as np
import pytest
from sklearn import model_selection

import enew
from enew import estimators as est

NAMED = {
    splitters.dealt_groups: {"shuffle": "shuffled", "balances": "groups"},
    splitters.LightestFold: {"shuffle": "unshuffled", "balances": "rows"},
    splitters.sampled_groups: {"fraction-of": "groups", "rounding": "half to even"},
    splitters.groups_until_enough_rows: {"fraction-of": "rows"},
    splitters.each_group_as_it_appears: {"order": "first appearance"},
    splitters.stratified_with_the_next_seed: {"stratified": "yes"},
    splitters.expanding_chunks: {"window": "expanding", "remainder": "tested"},
    splitters.sliding_and_overlapping: {
        "window": "sliding",
        "remainder": "untested",
        "tests": "overlapping",
    },
    splitters.purged_row_by_row: {"ends": "closed", "embargo": "time"},
    splitters.purged_with_a_share: {"ends": "open", "embargo": "share"},
    splitters.purged_pairs_of_blocks: {"test-sets": "combinatorial"},
    splitters.redrawn_bag: {"empty-test": "redrawn"},
    splitters.skipped_bag: {"empty-test": "skipped"},
    splitters.moving_blocks: {"scheme": "moving"},
    splitters.stationary_blocks: {"scheme": "stationary"},
    splitters.disjoint_blocks: {"scheme": "non-overlapping"},
    splitters.two_stage_clusters: {"stages": "two"},
    inference.clopper_pearson_by_f: {"method": "Clopper-Pearson"},
    inference.wald_with_a_rounded_z: {"method": "unclipped Wald"},
    inference.logit_auc_interval_above_half: {"method": "logit, turned to exceed 0.5"},
    inference.mcnemar_exact_below_25: {"method": "exact or corrected"},
    inference.flips_in_decimals: {"counting": "exact"},
    inference.sampled_deals_doubled: {"counting": "sampled", "two-sided": "doubled"},
    inference.plus_by_weights: {"pooling": "by resample", "cap": "capped"},
    inference.plus_as_a_correction: {"pooling": "by row", "cap": "uncapped"},
    inference.unsigned_from_resamples: {"variance": "unsigned", "training-sets": "bootstrap"},
    inference.net_by_subtraction: {"variance": "net", "training-sets": "fresh"},
}
CHEAP = ["*/convention", "*/*/small", "*/*/impossible", "*/*/same-model", "*/*/two-classes"]
"""The other families are left to benchmarks/correct_procedures_sweep.py."""


def choices(run):
    return {named.name: named.choice for result in run.results for named in result.conventions}


@pytest.mark.parametrize(
    ("formula", "subject"),
    [*splitters.CORRECT, *inference.CORRECT],
    ids=lambda v: getattr(v, "__name__", v),
)
def test_correct_procedure_passes(formula, subject):
    run = enew.check(subject, formula, effort="quick", only=CHEAP)
    assert "pass" in set(run.counts) <= {"pass", "skip"}
    assert NAMED.get(subject, {}).items() <= choices(run).items()


@pytest.mark.parametrize(
    ("formula", "subject", "choice"),
    [
        *(
            ("block-bootstrap", partial(est.block_bootstrap, scheme=scheme), scheme)
            for scheme in ("moving", "stationary", "non-overlapping")
        ),
        ("mcnemar", partial(est.mcnemar, method="mid-p"), "mid-p"),
        ("mcnemar", partial(est.mcnemar, method="corrected"), "floored"),
        ("auc-interval", partial(est.auc_interval, scale="logit"), "logit"),
        (
            "proportion-interval",
            partial(est.proportion_interval, method="jeffreys"),
            "adjusted Jeffreys",
        ),
        ("time-series-split", partial(est.time_series_split, window=5), "sliding"),
        ("repeated-kfold", partial(est.repeated_kfold, stratify=True), "yes"),
    ],
)
def test_the_references_options_are_the_conventions_of_their_names(formula, subject, choice):
    run = enew.check(subject, formula, effort="quick", only=CHEAP)
    assert set(run.counts) == {"pass"}
    assert choice in choices(run).values()


@pytest.mark.parametrize(
    ("formula", "splitter"),
    [
        ("group-kfold", model_selection.GroupKFold),
        ("group-kfold", model_selection.GroupKFold(7)),
        ("group-holdout", model_selection.GroupShuffleSplit),
        ("leave-one-group-out", model_selection.LeaveOneGroupOut),
        ("repeated-kfold", model_selection.RepeatedStratifiedKFold(n_splits=2)),
        ("time-series-split", model_selection.TimeSeriesSplit(max_train_size=4)),
        ("kfold", lambda y, k, seed: model_selection.KFold(k, shuffle=True, random_state=seed)),
    ],
)
def test_splitter_objects_need_no_wrapper_and_are_used_twice(formula, splitter):
    run = enew.check(splitter, formula, only=["*/*/small", "*/*/used-object"])
    assert set(run.counts) == {"pass"}


def test_a_function_is_not_said_to_pass_the_laws_of_objects():
    run = enew.check(splitters.dealt_groups, "group-kfold", only="*/*/used-object")
    assert run.counts == {"skip": 2}


def test_an_object_that_splits_anew_each_time_only_warns():
    def splitter(y, k, seed):
        return model_selection.KFold(k, shuffle=True, random_state=np.random.RandomState(seed))

    (finding,) = enew.check(splitter, "kfold", only="*/reuse").findings
    assert (finding.id, finding.verdict) == ("kfold/new-splits-each-use", "warn")


@pytest.mark.parametrize(
    ("formula", "subject", "declared", "failing"),
    [
        ("mcnemar", inference.mcnemar_exact_below_25, {"method": "exact"}, "definition"),
        (
            "group-holdout",
            splitters.groups_until_enough_rows,
            {"fraction-of": "groups"},
            "held-share",
        ),
        ("purged-kfold", splitters.purged_row_by_row, {"ends": "open"}, "rest-kept"),
        ("block-bootstrap", est.block_bootstrap, {"scheme": "moving"}, "whole-blocks"),
        (
            "proportion-interval",
            est.proportion_interval,
            {"method": "Clopper-Pearson"},
            "definition",
        ),
    ],
)
def test_a_declared_convention_is_enforced(formula, subject, declared, failing):
    run = enew.check(
        enew.Subject("mine", {formula: subject}, conventions={formula: declared}), only=CHEAP
    )
    assert {"convention", failing} <= {r.law for r in run.results if r.verdict == "fail"}
