"""Every term of the tolerances, against values worked out from docs/verdicts.md."""

from dataclasses import FrozenInstanceError, replace
from types import SimpleNamespace

import numpy as np
import pytest

from enew.estimators.spec.formula import FORMULAS, Variant
from enew.properties.engine.tolerance import Tolerance, tolerance
from enew.properties.metrics.assumptions import Conventions
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.oracle import Oracle
from enew.properties.records.subject import Capabilities

DOUBLE, SINGLE = 2.0**-53, 2.0**-24
LABELS = Case((1, 0, 1, 0, 1), (1, 0, 0, 1, 1))
TARGETS = Case((99.0, 101.0), (99.0, 104.0))


def bounds(formula, case, exact, precision="float64"):
    calls = MetricCalls(
        FORMULAS[formula], SimpleNamespace(capabilities=Capabilities(formula=formula)), 1
    )
    return Oracle(calls, Conventions(FORMULAS[formula], Variant({}, None), precision)).allowed(
        case, exact
    )


def with_rows(rows):
    return replace(LABELS, counts=(rows - 4, 1, 1, 1, 1))


@pytest.mark.parametrize(
    ("formula", "case", "exact", "precision", "passes", "fails"),
    [
        ("f1", LABELS, 0.25, "float64", 37 * DOUBLE, 37 * DOUBLE),
        ("log-loss", LABELS, 7.0, "float64", 7 * 37 * DOUBLE, 7 * 37 * DOUBLE),
        ("mse", TARGETS, 0.25, "float64", 34 * DOUBLE / 4, 34 * DOUBLE / 4),
        ("squared-error", TARGETS, 0.25, "float64", 34 * DOUBLE / 4, 34 * DOUBLE / 4),
        ("f1", LABELS, 0.25, "float32", 32 * SINGLE, 37 * SINGLE),
        ("f1", replace(LABELS, form="uint8"), 0.25, "float64", 32 * SINGLE, 37 * SINGLE),
        ("f1", replace(LABELS, feed="rows"), 0.25, "float64", 42 * DOUBLE, 42 * DOUBLE),
        ("f1", replace(LABELS, feed="uneven"), 0.25, "float32", 34 * SINGLE, 39 * SINGLE),
        ("f1", with_rows(40), 0.25, "float64", 72 * DOUBLE, 72 * DOUBLE),
        ("f1", with_rows(4096), 0.25, "float64", 4128 * DOUBLE, 4128 * DOUBLE),
        ("f1", with_rows(4097), 0.25, "float64", 4129 * DOUBLE, 4129 * DOUBLE),
        ("brier", with_rows(4097), 0.25, "float64", 4129 * DOUBLE, 32 * SINGLE),
        # The smallest margin holds two of the rows.
        ("mcc", with_rows(4097), 0.25, "float64", 20517 * DOUBLE, 32 * SINGLE + 16388 * DOUBLE),
        ("f1", with_rows(4097), 0.25, "float32", 32 * SINGLE, 4129 * SINGLE),
        ("f1", replace(LABELS, feed="long"), 3.0, "float32", 96 * SINGLE, 96 * SINGLE),
        (
            "mae",
            replace(TARGETS, feed="long", counts=(1, 1)),
            1,
            "float32",
            34 * SINGLE,
            36 * SINGLE,
        ),
        ("confusion-matrix", LABELS, 3.0, "float32", 0, 0),
        ("misclassification", LABELS, 1.0, "float64", 0, 0),
        # The scale of a weighted count is the total weight.
        (
            "confusion-matrix",
            replace(LABELS, weights=(3.0,) * 5),
            3,
            "float64",
            *[555 * DOUBLE] * 2,
        ),
        # Whole weights subtract exactly. Here the total is 2.5 and the smallest margin is 1.
        ("f1", replace(LABELS, weights=(3.0,) * 5), 0.25, "float64", 37 * DOUBLE, 37 * DOUBLE),
        ("f1", replace(LABELS, weights=(0.5,) * 5), 0.25, "float64", *[3.5 * 37 * DOUBLE] * 2),
    ],
)
def test_the_allowed_error(formula, case, exact, precision, passes, fails):
    allowed = bounds(formula, case, exact, precision)
    assert (allowed.passes, allowed.fails) == pytest.approx((passes, fails), rel=1e-12, abs=0)


def test_r2_allows_for_the_offset():
    lost = 34 * SINGLE * 100  # the mean is 100 standard deviations
    extra = 4.5 * (lost + lost**2)
    allowed = bounds("r2", TARGETS, -3.5, "float32")
    expected = (3.5 * 32 * SINGLE + extra, 3.5 * 34 * SINGLE + extra)
    assert (allowed.passes, allowed.fails) == pytest.approx(expected, rel=1e-12, abs=0)


def test_each_row_s_error_is_relative_to_its_own_value():
    allowed = bounds("squared-error", TARGETS, np.array([0.0, 9.0]))
    assert allowed.passes.tolist() == [0, 9 * 34 * DOUBLE]
    with pytest.raises(FrozenInstanceError):
        allowed.passes = 1


def test_widening_scales_both_ends_and_adds_the_slack():
    assert Tolerance(2.0, 5.0).widened(3, 0.5) == Tolerance(6.5, 15.5)


def test_by_default_there_are_no_updates_and_a_float32_step_is_allowed_for():
    assert tolerance(FORMULAS["brier"], None, 0.25, "float64", 4097) == Tolerance(
        4129 * DOUBLE, 32 * SINGLE
    )
