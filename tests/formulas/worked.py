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
