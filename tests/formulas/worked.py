"""Small inputs, and the means to compare an exact definition with a value worked out on paper."""

import math
from fractions import Fraction

import numpy as np
import pytest

from enew.estimators.spec.exact import ExactCurve, Undefined
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.table import Table, as_tuples

NO_VALUE = math.nan


def rows(truth, output, *, weights=None, classes=2, integer_type=None, others=None, **parameters):
    weight = tuple(map(Fraction, weights or [1] * len(truth)))
    return Table(
        as_tuples(truth), as_tuples(output), weight, classes, parameters, integer_type, others or {}
    )


def masks(y_true, y_pred, spacing=(1, 1)):
    inputs = {"y_true": as_tuples(y_true), "y_pred": as_tuples(y_pred), "spacing": spacing}
    return rows([0], [0], others=inputs)


def scene(*images, iou=0.5):
    """Each image has objects as (class, left), and boxes as (class, left, score), all 8 by 8."""

    def entries(listed):
        return tuple((label, x, 0.0, x + 8.0, 8.0, *score) for label, x, *score in listed)

    truth, found = (tuple(map(entries, column)) for column in zip(*images, strict=True))
    return rows(truth, found, iou=iou)


CLUSTERED = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]
"""The entropies are log 2 and log 3, and the information is two thirds of the first."""
POINTS = [[0], [2], [6], [10]], [0, 0, 1, 1]
TWO_GROUPS = rows([1, 1, 0, 0] * 2, [1, 1, 1, 0, 1, 1, 0, 0], others={"groups": [0] * 4 + [1] * 4})
"""Both true positive rates are 1, and the false positive rates are 1/2 and 0."""
IN_A_LINE = [[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 1]]
"""The distances are 0 one way, and 0, 1 and 4 the other."""


def as_numbers(exact):
    """A number, an array or the points of a curve, in floats."""
    if isinstance(exact, Undefined):
        return NO_VALUE if exact.otherwise is None else as_numbers(exact.otherwise)
    if isinstance(exact, ExactCurve):
        columns = {
            "x": [point.x for point in exact.points],
            "y": [1 - point.y if exact.upside_down else point.y for point in exact.points],
        }
        return np.array([columns[axis] for axis in exact.columns], float).T
    return np.array(exact, float)


def close_to(expected):
    return pytest.approx(np.array(expected, float), rel=1e-9, abs=1e-15, nan_ok=True)


def formulas():
    """The built-in ones, whichever others a test has declared."""
    return [formula for formula in FORMULAS.values() if "users" not in formula.traits]
