"""A true class of probability 0 makes the log loss +∞, and so its D² −∞."""

import math

import numpy as np
import pytest

import enew
from enew.estimators.spec.formula import FORMULAS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [("log-loss:multiclass", math.inf, -math.inf), ("d2-log-loss", -math.inf, math.inf)],
)
def test_a_true_class_of_probability_0_gives_the_infinity_of_the_right_sign(formula, right, wrong):
    def verdict(infinity):
        def subject(y_true, y_score):
            value = FORMULAS[formula].fast(y_true, y_score)
            is_hopeless = (y_score[np.arange(len(y_true)), y_true] == 0).any()
            return infinity if is_hopeless and len(set(y_true)) > 1 else value

        (result,) = enew.check(subject, formula, only="*/definition/exact-0-and-1").results
        return result.verdict

    assert verdict(right) == "pass"
    assert verdict(wrong) in ("fail", "warn")
