import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from core import correct
from sklearn import metrics

import enew
from enew import estimators as e
from enew.estimators.formulas.area_forms import PR_AREAS
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.table import Table

RNG = np.random.default_rng(0)
Y, P = RNG.integers(2, size=(2, 200))
CLASSES, GUESSES = RNG.integers(4, size=(2, 200))
SCORES, WEIGHTS = RNG.integers(1, 20, 200) / 20, RNG.random(200)


@pytest.mark.parametrize(
    ("ours", "theirs", "columns"),
    [
        (e.accuracy, metrics.accuracy_score, (CLASSES, GUESSES)),
        (e.precision, metrics.precision_score, (Y, P)),
        (e.tpr, metrics.recall_score, (Y, P)),
        (e.f1, metrics.f1_score, (Y, P)),
        (e.mcc, metrics.matthews_corrcoef, (CLASSES, GUESSES)),
        (e.balanced_accuracy, metrics.balanced_accuracy_score, (CLASSES, GUESSES)),
        (e.roc_auc, metrics.roc_auc_score, (Y, SCORES)),
        (e.average_precision, metrics.average_precision_score, (Y, SCORES)),
        (e.log_loss, metrics.log_loss, (Y, SCORES)),
        (e.brier, metrics.brier_score_loss, (Y, SCORES)),
        (e.mse, metrics.mean_squared_error, (WEIGHTS, SCORES)),
        (e.mae, metrics.mean_absolute_error, (WEIGHTS, SCORES)),
        (e.r2, metrics.r2_score, (WEIGHTS, SCORES)),
    ],
)
@pytest.mark.parametrize("container", [list, pd.Series, np.asarray])
def test_values_agree_with_scikit_learn(ours, theirs, columns, container):
    given = [container(column.tolist()) for column in columns]
    assert ours(*given) == pytest.approx(theirs(*columns), rel=1e-12)
    weighted = theirs(*columns, sample_weight=WEIGHTS)
    assert ours(*given, sample_weight=container(WEIGHTS)) == pytest.approx(weighted, rel=1e-12)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_averages_agree_with_scikit_learn(average):
    theirs = metrics.fbeta_score(CLASSES, GUESSES, beta=2, average=average)
    assert e.f_beta(CLASSES, GUESSES, 2, average=average) == pytest.approx(theirs, rel=1e-12)


def test_the_matrix_is_the_transpose_of_scikit_learn_s():
    assert (e.confusion_matrix(Y, P) == metrics.confusion_matrix(Y, P).T).all()


def test_any_two_labels_serve_once_the_positive_one_is_named():
    truth = pd.Series(["ill", "well", "ill"], dtype="category")
    assert e.tpr(truth, ["ill", "ill", "well"], positive="ill") == 0.5
    assert e.roc_auc([-1, 1], [0.1, 0.2], positive=1) == 1


@pytest.mark.parametrize(
    "value",
    [
        e.precision([1, 0], [0, 0]),
        e.f1([0], [0]),
        e.roc_auc([1, 1], [0.1, 0.2]),
        e.average_precision([0, 0], [0.1, 0.2]),
        e.mcc([0, 1], [1, 1]),
        e.r2([0.1] * 3, [0.2] * 3),
        e.precision([0, 1, 2], [0, 1, 1], average="macro"),
        e.mse([1], [2], sample_weight=[0]),
    ],
)
def test_an_undefined_value_is_nan(value):
    assert math.isnan(value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: e.f1([0, 1], [0]), "y_pred has length 1, but y_true has length 2"),
        (lambda: e.mse([], []), "y_true is empty"),
        (lambda: e.roc_auc([0, 1], [0.5, math.nan]), "y_score holds NaN.* at position 1"),
        (lambda: e.mae([1], [1], sample_weight=[-1]), "sample_weight holds a negative weight"),
        (lambda: e.mae([1], [1], sample_weight=[1, 1]), "sample_weight has length 2"),
        (lambda: e.precision([0, 1], [0, 2]), "y_pred holds a stray label.*2 at position 1"),
        (lambda: e.tpr(["a", "b"], ["a", "b"]), "y_true holds a stray label.*positive="),
        (lambda: e.tpr(["a", "b"], ["a", "b"], positive="A"), "y_true holds a stray label"),
        (lambda: e.accuracy([0, 1], [0.2, 0.9]), "y_pred holds a stray label that is not whole"),
        (lambda: e.accuracy([0, 1], ["0", "1"]), "mix text labels with numbers"),
        (lambda: e.f1(pd.array([1, None], "Int64"), [1, 1]), "y_true holds.*missing"),
        (lambda: e.mse([[1], [2]], [1, 2]), r"y_true must be one-dimensional.*\(2, 1\)"),
        (lambda: e.log_loss([1], [1.5]), r"y_score holds a probability outside \[0, 1\]"),
        (lambda: e.mse(["1"], [1]), "y_true must hold real numbers"),
        (lambda: e.f_beta([1], [1], -1), "beta must be"),
        (lambda: e.f1([1], [1], average="mean"), "average must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("area", "value"), [("step", 0.8333), ("Davis-Goadrich", 0.7973), ("trapezoid", 0.7917)]
)
def test_the_areas_under_a_precision_recall_curve(area, value):
    (variant,) = (v for v in FORMULAS["average-precision"].variants if v.choices == {"area": area})
    table = Table((0, 0, 1, 1), (0.1, 0.4, 0.35, 0.8), (1, 1, 1, 1))
    assert round(float(variant.definition(table)), 4) == value


@pytest.mark.parametrize(
    "formula",
    [f for f in FORMULAS.values() if f.domain.id in ("labels", "targets")],
    ids=lambda f: f.id,
)
def test_a_formula_is_symmetric_exactly_if_it_says_so(formula):
    truth, output, weight = (0, 1, 0, 1), (0, 0, 1, 1), (7, 1, 3, 5)
    if formula.domain.id == "targets":
        truth, output = (1.0, 2.0, 4.0, 9.0), (3.0, 2.5, 1.0, 7.0)
    first = {each.name: each.values[0] for each in formula.parameters}
    there, back = (
        formula.definition(Table(a, b, weight, parameters=first))
        for a, b in ((truth, output), (output, truth))
    )
    assert (there == back) == ("symmetric" in formula.traits)


def test_every_formula_is_a_public_function():
    assert {id.partition(":")[0].replace("-", "_") for id in FORMULAS} <= set(e.__all__)


def test_the_fast_functions_pass_their_own_laws():
    run = enew.check(only=[f"{id}/*/ordinary" for id in FORMULAS], jobs=1, effort="quick")
    assert {result.topic for result in run.results if result.verdict == "pass"} == set(FORMULAS)
    assert set(run.counts) <= {"pass", "skip"}


def test_a_mean_over_rows_of_labels_takes_columns_in_either_memory_order():
    truth, predicted = np.array([[1, 0], [1, 1], [0, 1]]), np.array([[1, 0], [1, 0], [0, 1]])
    for order in "CF":
        columns = (np.asarray(a, order=order) for a in (truth, predicted))
        assert e.multilabel(e.recall, *columns, average="samples") == 5 / 6


def test_a_thresholding_formula_draws_from_the_families_of_labels_at_a_threshold():
    run = enew.check("reference", only="threshold/definition", jobs=1)
    assert {result.verdict for result in run.results} == {"pass"}
    assert "tied-at-the-threshold" in {result.family for result in run.results}


@pytest.mark.parametrize(("predicted", "expected"), [((2, 2), 0), ((1, 1), 1 / 2)])
def test_a_constant_prediction_recalls_its_class_only_if_that_class_occurs(predicted, expected):
    formula = FORMULAS["balanced-accuracy:multiclass"]
    table = Table((0, 1), predicted, (1, 1), classes=3)
    assert formula.constant(table) == formula.definition(table) == expected


@pytest.mark.parametrize("levels", [1, 3, 1000, 10**9])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
def test_roc_auc_of_many_rows_is_that_of_mid_ranks(levels, share):
    rng = np.random.default_rng(0)
    y = (rng.random(80_000) < share).astype(int)
    score = np.floor(levels * rng.random(len(y)) ** (2 - y))
    assert e.roc_auc(y, score) == pytest.approx(correct.auc_by_mid_ranks(y, score), abs=1e-13)


@pytest.mark.parametrize("weights", [[0, 1], [1, 0]])
def test_auc_has_no_value_if_one_class_has_no_weight(weights):
    with np.errstate(all="raise"):
        assert math.isnan(e.roc_auc([0, 1], [0.1, 0.9], sample_weight=weights))


@pytest.mark.parametrize("unit", [0.1, 0.7])  # one rounds up in float32, and the other down
def test_a_median_is_not_judged_where_the_rounding_of_weights_decides_it(unit):
    weights = tuple(Fraction(unit) * k for k in (1, 1, 2))
    with pytest.raises(Undecidable):
        FORMULAS["median-absolute-error"].definition(Table((0, 0, 0), (1, 2, 3), weights))


@pytest.mark.parametrize(("area", "points"), [("11-point", 11), ("101-point", 101)])
def test_an_area_at_set_recalls_is_judged_only_where_floats_meet_them_exactly(area, points):
    def totals(*counts):
        return np.array([Fraction(count) for count in counts])

    # Precision is 1 up to a recall of one half, and 2/3 from there on.
    exact = (points // 2 + 1 + Fraction(2, 3) * (points // 2)) / points
    assert PR_AREAS[area](totals(0, 0, 1), totals(0, 1, 2)) == exact
    with pytest.raises(Undecidable):
        PR_AREAS[area](totals(0, 0, 1), totals(0, 3, 10))


def test_no_mistake_that_flips_scores_is_blamed_where_flipping_makes_ties():
    auc, tiny = FORMULAS["roc-auc"], Table((0, 1), (1e-30, 2e-30), (1, 1))
    flips = [m for m in auc.every_mistake if m.description.endswith("is taken as positive")]
    with pytest.raises(Undecidable):
        flips[0].compute(auc.definition, tiny)


def test_rounding_never_takes_a_correlation_past_its_bounds():
    rows = np.random.default_rng(0).normal(size=(200, 5))
    assert {abs(e.pearson(y, slope * y)) <= 1 for y in rows for slope in (-3, 3)} == {True}
