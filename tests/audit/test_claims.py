import numpy as np
import pytest
from sklearn import metrics

from enew.audit import claims
from enew.audit.hazards import hazards
from enew.audit.predictions import Predictions, cut
from enew.estimators.spec.table import FloatTable
from enew.properties.records.errors import UsageError

RNG = np.random.default_rng(3)
Y = (RNG.random(600) < 0.3).astype(int)
S = 1 / (1 + np.exp(2 - RNG.normal(2 * Y, 1.5)))
FOLD = np.arange(600) % 5


def scored(truth=Y, score=S, **fields):
    rows = FloatTable(np.array(truth), np.array(score, float), None)
    return Predictions(cut(rows), rows, classes=("no", "yes"), thresholded=True, **fields)


def labelled(truth, predicted):
    return Predictions(
        FloatTable(np.array(truth), np.array(predicted), None, 3), classes=tuple("abc")
    )


def regressed(truth, predicted):
    return Predictions(targets=FloatTable(np.array(truth, float), np.array(predicted, float), None))


def judge(text, data):
    return claims.judge(claims.parse(text), data)


@pytest.mark.parametrize(
    ("stated", "verdict"),
    [
        *((text, "right") for text in ("0.67", "0.667", "66.7%", "0,6667", "6.7e-1", repr(2 / 3))),
        ("0.666", "explained"),
        ("66.67", "explained"),
        ("0.670", "unexplained"),
        ("0.66666668", "unexplained"),
        ("nan", "unexplained"),
    ],
)
def test_a_claim_is_held_to_its_printed_digits(stated, verdict):
    assert judge(f"accuracy={stated}", labelled([0, 1, 2], [0, 1, 1])).verdict == verdict


def test_either_rounding_of_a_half_is_right():
    data = labelled([0] * 8, [0] + [1] * 7)
    assert [judge(f"accuracy={x}", data).verdict for x in (0.12, 0.13)] == ["right"] * 2


PRECISION, RECALL, _ = metrics.precision_recall_curve(Y, S)
BY_FOLD = [metrics.roc_auc_score(Y[k == FOLD], S[k == FOLD]) for k in range(5)]


@pytest.mark.parametrize(
    ("name", "value", "way"),
    [
        ("roc-auc", metrics.roc_auc_score(Y, np.ceil(S * 199)), "200 evenly spaced"),
        ("roc-auc", metrics.roc_auc_score(1 - Y, S), "the other class, no,"),
        ("roc-auc", metrics.roc_auc_score(Y, S > 0.5), "labels are used as scores"),
        ("roc-auc", np.mean(BY_FOLD), "mean of the folds"),
        ("pr-auc", metrics.auc(RECALL, PRECISION), "trapezoid"),
        ("f1", metrics.f1_score(Y, S > 0.5, pos_label=0), "the other class"),
        ("f1", metrics.f1_score(Y, S > 0.5, average="weighted"), "the weighted average"),
        ("f1:micro", metrics.f1_score(Y, S > 0.5, average="macro"), "the macro average"),
        ("precision", metrics.recall_score(Y, S > 0.5), "are swapped"),
    ],
)
def test_a_number_computed_another_way_is_named_and_only_so(name, value, way):
    claim = judge(f"{name}={value:.8f}", scored(fold=FOLD))
    assert claim.verdict == "explained"
    assert way in claim.explanations[0].way
    assert judge(f"{name}={value + 3e-7:.8f}", scored(fold=FOLD)).verdict == "unexplained"


def test_a_stand_in_for_an_undefined_value_is_explained_not_accepted():
    data = scored([0, 1], [0.1, 0.2])
    assert judge("precision=undefined", data).verdict == "right"
    assert "reported as 0" in judge("precision=0.00", data).explanations[0].way


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("acuracy=0.5", "Did you mean accuracy"),
        ("accuracy", "not FORMULA=VALUE"),
        ("accuracy=high", "not FORMULA=VALUE"),
        ("accuracy=snan", "not FORMULA=VALUE"),
        ("f1=0.5", "say which average: f1:macro"),
        ("roc-auc=0.5", "needs --score"),
        ("roc=0.5", "not a single number"),
    ],
)
def test_a_claim_that_cannot_be_judged_says_why(text, message):
    with pytest.raises(UsageError, match=message):
        judge(text, labelled([0, 1, 2], [0, 1, 1]))


def moves(data):
    values = {formula.id: data.value(formula) for formula in data.formulas()}
    return {hazard.id: hazard.moves for hazard in hazards(data, values)}


@pytest.mark.parametrize(
    ("data", "hazard", "formula", "ends"),
    [
        (scored([0, 1, 0, 1], [0.1, 0.3, 0.3, 0.9]), "ties", "roc-auc", [3 / 4, 1]),
        (scored([0, 1, 1], [0.1, 0.5, 0.9]), "at-threshold", "tpr", [1]),
        (scored([0, 1], [17, 18]), "outside-0-1", "roc-auc", [1 / 2]),
        (scored([0, 1], [0.001, 0.002]), "binning", "roc-auc", [1 / 2]),
        (scored([1], [0]), "zero-probability", "log-loss", [23 * np.log(2), 16 * np.log(10)]),
        (labelled([0, 1, 2], [0, 1, 1]), "absent-classes", "precision:macro", [1 / 2, 5 / 6]),
        (labelled([0] * 9 + [1], [0] * 10), "imbalance", "accuracy", [1 / 2]),
        (regressed([1e8, 1e8 + 8], [1e8 + 1, 1e8 + 9]), "float32", "mse", [0]),
    ],
)
def test_a_hazard_is_found_with_how_far_it_moves_a_value(data, hazard, formula, ends):
    found = [move.value for move in moves(data)[hazard] if move.formula == formula]
    assert found == pytest.approx(ends)


def test_harmless_data_has_no_hazard():
    assert moves(scored([0, 1, 0, 1], [0.1, 0.3, 0.6, 0.9])) == {}
    assert moves(regressed([1.1, 2.2, 3.3], [1.0, 2.5, 3.1])) == {}


def test_mape_is_audited_with_its_conventions_and_mistakes():
    data = regressed([2, -4], [3, -2])
    assert judge("mape=50%", data).verdict == "right"
    assert "percent" in judge("mape=50.0", data).explanations[0].way
    assert "keeps its sign" in judge("mape=0.000", data).explanations[0].way
    assert "left out" in judge("mape=0.500", regressed([0, 2], [1, 3])).explanations[0].way
