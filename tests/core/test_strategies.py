"""enew's inputs and oracle in Hypothesis tests, which is also how the estimators are tested."""

import inspect
import math

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import enew
from enew.estimators.spec.formula import FORMULAS
from enew.properties.records.errors import UsageError

cases = enew.strategies.cases


@pytest.mark.parametrize("id", list(FORMULAS))
@settings(max_examples=20)
@given(st.data())
@pytest.mark.one_in(8)
def test_each_estimator_gives_its_exact_value(id, data):
    takes_weights = "sample_weight" in inspect.signature(FORMULAS[id].fast).parameters
    case = data.draw(cases(id, weights=takes_weights))
    enew.assert_close(FORMULAS[id].fast(**case), id, **case)


def auc_without_ties(y_true, y_score):
    return np.mean(y_score[y_true == 1, None] > y_score[y_true == 0])


def test_a_wrong_function_fails_a_user_s_test():
    @given(cases("auc"))
    def test(case):
        enew.assert_close(auc_without_ties(**case), "auc", **case)

    with pytest.raises(AssertionError, match=r"roc-auc: got .*, exact .*tied"):
        test()


@given(cases("roc-auc", family="all-tied"))
def test_a_family_narrows_the_cases_and_the_formula_is_defined_on_them(case):
    assert len(set(case["y_score"])) == 1
    assert set(case["y_true"]) == {0, 1}


def test_undefined_inputs_come_on_request_and_take_a_stand_in():
    case = find(cases("precision", defined=False), lambda case: not case["y_pred"].any())
    for stand_in in (0, math.nan):
        enew.assert_close(stand_in, "precision", **case)
    with pytest.raises(AssertionError, match="no value: no predicted positives"):
        enew.assert_close(0.3, "precision", **case)


@given(cases("mae", precision="float32"))
def test_float32_has_its_own_inputs_and_tolerance(case):
    got = np.abs(np.float32(case["y_true"]) - np.float32(case["y_pred"])).mean()
    enew.assert_close(got, "mae", precision="float32", **case)


@pytest.mark.parametrize("got", [0.5 + 1e-9, math.nan, None, "0.5", [0.5, 0.5]])
def test_only_the_right_number_is_close(got):
    with pytest.raises(AssertionError):
        enew.assert_close(got, "accuracy", y_true=[0, 1], y_pred=[1, 1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cases("mae", family="tied-scores"), "It has: .*large-offset"),
        (lambda: cases("kfold"), "is a procedure"),
        (lambda: enew.assert_close(0, "f-beta", y_true=[1], y_pred=[1]), "y_true, y_pred, beta"),
        (lambda: enew.assert_close(0, "mae", y_true=[1], y_pred=[1, 2]), "for each row"),
        (lambda: enew.assert_close(0, "f1", y_true=[1], y_pred=[0.5]), "a whole number"),
    ],
)
def test_misuse_is_explained(call, words):
    with pytest.raises(UsageError, match=words):
        call()


def test_a_formula_of_one_s_own_serves_too(monkeypatch):
    monkeypatch.setattr(enew.worker.declarations, "DECLARED", {})
    formula = enew.formula("largest", "targets", reference=lambda y, p: max(abs(y - p)))

    @given(cases(formula))
    def test(case):
        enew.assert_close(np.abs(case["y_true"] - case["y_pred"]).max(), formula, **case)

    test()
    with pytest.raises(AssertionError, match="your reference"):
        enew.assert_close(1, formula, y_true=[0], y_pred=[2])
    del FORMULAS["largest"]
