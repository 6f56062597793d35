"""Every law fails on a planted fault, and passes on correct code written another way."""

from dataclasses import replace

import numpy as np
import pytest
from core import correct
from core.correct import CORRECT, cells, sweep

import enew
from enew.estimators.spec.formula import FORMULAS
from enew.properties import catalogue
from enew.properties.metrics.families.family import FAMILIES
from enew.properties.metrics.laws import LAWS


def auc_with_ties_as(value):
    def auc(y, s):
        high, low = s[y == 1, None], s[y == 0]
        return np.mean((high > low) + value * (high == low))

    return auc


def auc_with_ties_by_row(y, s):
    return correct.auc_by_mid_ranks(y, np.argsort(np.argsort(s, kind="stable")))


def mse_that_overwrites(y, p):
    p -= y
    return np.mean(p**2)


def f1_with_harmonic_zero_division(y, p, zero_division=0):
    tp, fp, fn, _ = cells(y, p)
    return 2 * tp / (2 * tp + fp + fn) if tp else zero_division


def mcc_crediting_constants(y, p):
    return correct.mcc_in_python_integers(y, p) if np.ptp(y) and np.ptp(p) else np.mean(y == p)


def roc_with_shifted_thresholds(y, s):
    fpr, tpr, cuts = correct.roc_with_thresholds(y, s)
    return fpr, tpr, np.roll(cuts, -2)


def precision_with_two_stand_ins(y, p):
    return y[p == 1].mean() if p.any() else len(y) % 2


def mean_of_weighted_errors(y, p, sample_weight=None):
    return np.mean(correct.weights(y, sample_weight) * (y - p) ** 2)


class MeanOfBatches:
    def __init__(self):
        self.values = []

    def update(self, y, p):
        self.values.append(np.mean(y == p))

    def compute(self):
        return np.mean(self.values)


class ResetsOnCompute(correct.StreamingAccuracy):
    def compute(self):
        value = self.right / max(self.total, 1)
        self.reset()
        return value


class HalfReset(correct.StreamingAccuracy):
    def __init__(self):
        self.right = self.total = 0

    def reset(self):
        self.right = 0


class MergeOverwrites(correct.StreamingAccuracy):
    def merge(self, other):
        return other


class CachesPastAMerge(correct.StreamingAccuracy):
    cached = None

    def update(self, y, p):
        self.cached = None
        super().update(y, p)

    def reset(self):
        self.cached = None
        super().reset()

    def merge(self, other):
        self.right += other.right
        self.total += other.total

    def compute(self):
        self.cached = super().compute() if self.cached is None else self.cached
        return self.cached


class KeepsTheArrays(correct.StoringAuc):
    def update(self, y, s):
        self.batches.append((y, s))


class ForgetsOldBatches(correct.StoringAuc):
    def update(self, y, s):
        self.batches = [*self.batches[-500:], (y.copy(), s.copy())]


class Float32Counts(correct.StreamingAccuracy):
    def reset(self):
        self.right = self.total = np.float32(0)


# law: the faulty code, its formula, the family to look in, and a correct twin
PLANTED = {
    "definition": (auc_with_ties_as(0), "roc-auc", "tied-scores", "auc_by_mid_ranks"),
    "range": (
        lambda y, p: 100 * np.mean(y == p),
        "accuracy",
        "ordinary",
        "accuracy_in_plain_python",
    ),
    "inputs-unchanged": (mse_that_overwrites, "mse", "mixed", "mse_in_a_naive_loop"),
    "undefined": (precision_with_two_stand_ins, "precision", "exhaustive", "precision_that_raises"),
    "identity": (lambda y, p: np.mean(y * p), "f1", "ordinary", "f1_harmonic"),
    "perfect": (lambda y, p: np.abs(y - p).mean() + 1e-9, "mae", "ordinary", "mae_in_fractions"),
    "constant": (auc_with_ties_as(1), "roc-auc", "ordinary", "auc_in_quadratic_time"),
    "no-skill": (mcc_crediting_constants, "mcc", "ordinary", "mcc_as_correlation"),
    "options": (f1_with_harmonic_zero_division, "f1", "exhaustive", "precision_with_zero_division"),
    "thresholds": (roc_with_shifted_thresholds, "roc", "ordinary", "roc_with_thresholds"),
    "representation": (
        lambda y, p: np.mean((y - p) ** 2),
        "mse",
        "as-uint8",
        "mse_in_a_naive_loop",
    ),
    "row-order": (auc_with_ties_by_row, "roc-auc", "tied-scores", "auc_by_mid_ranks"),
    "replication": (
        lambda y, p: np.sum((y - p) ** 2) / (len(y) + 1),
        "mse",
        "ordinary",
        "mse_by_a_float32_dot_product",
    ),
    "weights-as-repetition": (mean_of_weighted_errors, "mse", "whole-weights", "r2_in_two_passes"),
    "symmetry": (lambda y, p: np.mean(np.maximum(y - p, 0)), "mae", "ordinary", "mae_in_decimals"),
    "relabelling": (
        lambda y, p: np.mean(p[y == 1]),
        "balanced-accuracy",
        "ordinary",
        "macro_f1_over_classes_seen",
    ),
    "column-order": (
        lambda y, s, k: correct.ndcg_with_shared_discounts(y, np.sort(s)[:, ::-1], k),
        "ndcg",
        "ordinary",
        "ndcg_with_shared_discounts",
    ),
    "increasing-map": (
        lambda y, s: correct.auc_by_mid_ranks(y, s > 0.5),
        "roc-auc",
        "ordinary",
        "ap_in_steps",
    ),
    "complement": (auc_with_ties_as(0), "roc-auc", "tied-scores", "auc_by_float32_trapezoids"),
    "shift": (lambda y, p: 1 - np.sum((y - p) ** 2) / (y @ y), "r2", "ordinary", "r2_in_float32"),
    "scale": (lambda y, p: np.mean((y - p) ** 2), "rmse", "ordinary", "rmse_as_a_norm"),
    "batches": (MeanOfBatches, "accuracy", "ordinary", "StoringAuc"),
    "many-batches": (ForgetsOldBatches, "roc-auc", "many-updates", "StoringAuc"),
    "own-state": (KeepsTheArrays, "roc-auc", "ordinary", "StoringAuc"),
    "repeatable": (ResetsOnCompute, "accuracy", "ordinary", "StreamingR2"),
    "reset": (HalfReset, "accuracy", "ordinary", "StreamingR2"),
    "merge": (MergeOverwrites, "accuracy", "ordinary", "StreamingAccuracy"),
    "invalid-input": (lambda y, p: np.nanmean(abs(y - p)), "mae", "nan", "mae_in_fractions"),
    "any-order-of-calls": (CachesPastAMerge, "accuracy", "call-sequences", "StreamingR2"),
    "counts-survive": (Float32Counts, "accuracy", "past-2-to-the-24", "StreamingAccuracy"),
}
ON_THE_REFERENCE = (
    *("range", "identity", "perfect", "constant", "row-order", "replication", "symmetry"),
    *("weights-as-repetition", "relabelling", "column-order", "increasing-map", "complement"),
    *("shift", "scale"),
)
WARNINGS = {"representation", "invalid-input"}
OF_UNDEFINED_VALUES = ("undefined", "no-skill")
"""Faults that only the answer on input without a value shows. The definition's check warns."""


def test_every_law_has_a_planted_fault():
    assert set(PLANTED) - set(OF_UNDEFINED_VALUES) == set(LAWS)


def checked(function, formula, law, family, monkeypatch):
    """A law that follows from the definition is tried on the reference alone."""
    if law not in ON_THE_REFERENCE:
        return enew.check(function, formula, only=f"*/{law}/{family}").results
    id = catalogue.formula_id(formula)
    monkeypatch.setitem(FORMULAS, id, replace(FORMULAS[id], fast=function))
    run = enew.check("reference", formula, only=f"*/{law}/mixed", jobs=1)
    return [result for result in run.results if result.law == law]


@pytest.mark.parametrize("law", LAWS)
def test_a_law_catches_its_fault(law, monkeypatch):
    faulty, formula, family, _ = PLANTED[law]
    (result,) = checked(faulty, formula, law, family, monkeypatch)
    assert result.verdict == ("warn" if law in WARNINGS else "fail")
    assert result.counterexample.inputs


@pytest.mark.parametrize("law", [*ON_THE_REFERENCE, *OF_UNDEFINED_VALUES])
@pytest.mark.one_in(4)
def test_the_definition_alone_catches_what_a_law_that_follows_from_it_would(law):
    faulty, formula, _, _ = PLANTED[law]
    run = enew.check(faulty, formula, only="*/definition", effort="quick")
    assert ("warn" if law in OF_UNDEFINED_VALUES else "fail") in run.counts


@pytest.mark.parametrize("law", [law for law in LAWS if law not in ON_THE_REFERENCE])
@pytest.mark.one_in(4)
def test_a_law_passes_correct_code(law):
    _, _, family, twin = PLANTED[law]
    (result,) = enew.check(*CORRECT[twin], only=f"*/{law}/{family}").results
    assert result.verdict == "pass"
    assert result.cases + result.searched


@pytest.mark.parametrize("law", ON_THE_REFERENCE)
def test_a_law_that_follows_from_the_definition_passes_the_reference(law):
    run = enew.check("reference", PLANTED[law][1], only=f"*/{law}/mixed", jobs=1)
    assert [(r.verdict, r.cases > 0) for r in run.results] == [("pass", True)]


@pytest.mark.parametrize("name", CORRECT)
@pytest.mark.one_in(8)
def test_correct_code_never_fails(name):
    run = enew.check(*CORRECT[name], effort="quick")
    assert [r.id for r in run.results if r.verdict in ("fail", "error")] == []
    assert run.exit_code == 0


def auc_of(change):
    return lambda y, s: correct.auc_by_mid_ranks(y, change(s))


def precision_of(cut):
    return lambda y, s, threshold: np.mean(y[cut(s, threshold)])


def recall_with(change):
    def recall(y, p, sample_weight=None):
        w = np.ones(len(y)) if sample_weight is None else change(sample_weight)
        return w @ (y * p) / (w @ y)

    return recall


def macro_recall(classes):
    return lambda y, p: np.mean([np.mean(p[y == k] == k) for k in classes(y, p)])


def mcc_in_int64(y, p):
    tp, fp, fn, tn = np.array(cells(y, p), np.int64)
    return (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def r2_with(total_squares):
    return lambda y, p: 1 - np.sum((y - p) ** 2) / total_squares(y)


def ap_forgetting_the_top_tie(y, s):
    fp, tp, _ = sweep(y, s)
    return np.diff(tp, prepend=0) @ np.append(tp[0] > 0, (tp / (tp + fp))[1:]) / tp[-1]


# family: faulty code that is right on ordinary input, and its formula
HIDDEN = {
    "perfect-predictions": (lambda y, p: np.abs(y - p).mean() or 1.0, "mae"),
    "sorted-rows": (
        lambda y, s: correct.auc_by_mid_ranks(
            np.sort(y) if len(y) > 4 and (np.diff(s) > 0).all() else y, s
        ),
        "roc-auc",
    ),
    "tied-at-the-top": (ap_forgetting_the_top_tie, "average-precision"),
    "all-tied": (lambda y, s: auc_of(lambda s: s)(y, s) * (np.ptp(s) > 0), "roc-auc"),
    "tiny-gaps": (auc_of(lambda s: s.round(9)), "roc-auc"),
    "large-logits": (auc_of(lambda s: 1 / (1 + np.exp(-s))), "roc-auc"),
    "straddling-logits": (auc_of(np.abs), "roc-auc"),
    "exact-0-and-1": (lambda y, p: -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)), "log-loss"),
    "extreme-probabilities": (
        lambda y, p: np.mean((np.where(p < 1e-5, 0, p) - y) ** 2),
        "brier",
    ),
    "tied-at-the-threshold": (precision_of(lambda s, r: s > r + 1e-6), "precision"),
    "thresholded-logits": (precision_of(lambda s, r: np.abs(s) > r), "precision"),
    "one-class": (lambda y, p: np.mean((p - (y != y.min())) ** 2), "brier"),
    "absent-class": (
        lambda y, p: np.mean(
            [np.sum(p[y == k] == k) / max(1, sum(y == k)) for k in range(len({*y}))]
        ),
        "recall:macro",
    ),
    "predicted-only-class": (
        lambda y, p: np.mean([np.sum(p[y == k] == k) / max(1, np.sum(y == k)) for k in {*y, *p}]),
        "balanced-accuracy:multiclass",
    ),
    "many-classes": (macro_recall(lambda y, p: np.unique(y)[:16]), "recall:macro"),
    "every-size: classes": (macro_recall(lambda y, p: np.unique(y % 256)), "recall:macro"),
    "fractional-weights": (recall_with(np.ceil), "recall"),
    "zero-weights": (recall_with(lambda w: np.where(w, w, 1)), "recall"),
    "tiny-weights": (recall_with(lambda w: w + 1e-17), "recall"),
    "huge-weights": (recall_with(lambda w: np.minimum(w, 1e9)), "recall"),
    "small-scale": (r2_with(lambda y: max(len(y) * y.var(), 1e-12)), "r2"),
    "large-scale": (lambda y, p: np.minimum(np.abs(y - p), 1e12).mean(), "mae"),
    "large-offset": (r2_with(lambda y: y @ y - y.sum() ** 2 / len(y)), "r2"),
    "outliers": (lambda y, p: np.mean(np.abs(y - p) * ~np.isclose(y, p)), "mae"),
    "every-size: rows": (lambda y, p: np.mean((y == p)[: len(y) // 256 * 256 or None]), "accuracy"),
    "every-size: different scores": (
        auc_of(lambda s: s if len(set(s)) < 1000 else s.round(3)),
        "roc-auc",
    ),
    "many-rows": (mcc_in_int64, "mcc"),
    "extreme-imbalance": (lambda y, p: p[y == 1].mean() * (y.mean() > 0.001), "recall"),
}


@pytest.mark.parametrize("family", HIDDEN)
def test_a_family_finds_what_ordinary_input_hides(family):
    faulty, family = HIDDEN[family], family.partition(":")[0]
    assert family in FAMILIES
    run = enew.check(*faulty, only=f"*/definition/{family}")
    assert [result.verdict for result in run.results] == ["fail"]
    assert run.findings[0].id.split("/")[1] != "everyday-input"


def f_beta_unsquared(y, p, beta):
    tp, fp, fn, _ = cells(y, p)
    return (1 + beta) * tp / ((1 + beta) * tp + beta * fn + fp)


NAMED = {
    "roc-auc/ties-as-0": (auc_with_ties_as(0), "roc-auc", "roc-auc/ties-as-0", "ties count as 0"),
    "precision/swapped-arguments": (
        lambda y, p: np.mean(p[y == 1]),
        "precision",
        "precision/swapped-arguments",
        "swapped",
    ),
    "f-beta/beta-unsquared": (
        f_beta_unsquared,
        "f-beta",
        "f-beta/beta-unsquared",
        "β is not squared",
    ),
    "mcc/integer-wrap-around": (mcc_in_int64, "mcc", "mcc/integer-wrap-around", "64-bit"),
    "f1/micro-average": (
        lambda y, p: np.mean(y == p),
        "f1:macro",
        "f1/micro-average",
        "micro average",
    ),
    "tpr/everyday-input": (
        lambda y, p: (y @ p) / (y.sum() + 1e-9),
        "recall",
        "tpr/everyday-input",
        "an ε",
    ),
    "accuracy/everyday-input": (
        lambda y, p: round(np.mean(y == p), 9),
        "accuracy",
        "accuracy/rounded-value",
        "rounded to 9",
    ),
}
"""By the name that a stored baseline has for each."""


@pytest.mark.parametrize(("faulty", "formula", "finding", "words"), NAMED.values())
@pytest.mark.one_in(6)
def test_the_failures_of_one_cause_are_one_named_finding(faulty, formula, finding, words):
    (found,) = (f for f in enew.check(faulty, formula).findings if f.verdict == "fail")
    assert found.id == finding
    assert words in found.diagnosis


def test_a_failure_is_shrunk_and_explained():
    (finding,) = enew.check(auc_with_ties_as(0), "roc-auc", only="*/*/tied-scores").findings
    example = finding.counterexample
    assert sorted(example.inputs["y_true"]) == [0, 1]
    assert len(set(example.inputs["y_score"])) == 1
    assert (example.got, example.exact, example.working) == (0, "1/2", "one pair, tied")


@pytest.mark.parametrize("form", ["uint8", "int32"])
def test_a_shrunk_case_still_fits_its_integer_type(form):
    run = enew.check(lambda y, p: np.mean((y - p) ** 2), "mse", only=f"*/as-{form}")
    (finding,) = run.findings
    values = np.array(finding.counterexample.inputs["y_true"])
    assert (values.astype(form) == values).all()
    assert "integers wrap around" in finding.diagnosis


def test_a_deliberate_refusal_is_told_from_an_accident():
    def refuses(y, p):
        if len(y) == 1:
            raise ValueError("one row")
        return np.mean(y == p)

    def trips(y, p):
        right, _ = np.unique(y == p, return_counts=True)[1][::-1]
        return right / len(y)

    refused, tripped = (
        enew.check(f, "accuracy", only="*/definition/exhaustive").results[0]
        for f in (refuses, trips)
    )
    assert (refused.verdict, tripped.verdict) == ("fail", "fail")
    assert [refused.cause[:5], tripped.cause[:5]] == ["refus", "crash"]
    assert '--domain "rows >= 2"' in refused.diagnosis
    assert enew.check(refuses, "accuracy", domain="rows >= 2", only="*/definition").exit_code == 0


def test_a_function_that_refuses_everything_is_not_a_pass():
    def refuses(y, p):
        raise ValueError("no")

    assert enew.check(refuses, "accuracy", effort="quick").exit_code == 2


@pytest.mark.parametrize("places", [6, 9])
def test_rounded_scores_are_blamed_with_their_own_number_of_decimals(places):
    rounded = auc_of(lambda s: s.round(places))
    (finding,) = enew.check(rounded, "roc-auc", only="*/definition/tiny-gaps").findings
    assert finding.id == "roc-auc/rounded-inputs"
    assert f"rounded to {places} decimals" in finding.diagnosis
