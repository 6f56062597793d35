"""Which differences between a stated number and the reference are only rounding."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from enew.audit.alternatives import alternatives, in_float32
from enew.audit.predictions import Predictions
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.table import FloatTable, kept_with_its_argument
from enew.properties.engine.tolerance import (
    UNIT_ROUNDOFF,
    Tolerance,
    rounding,
    sensitivity,
    tolerance,
)

MOST_LOST = 1e-4
"""Where float32 loses a larger share of a value, the data are too fine for it."""
_SAMPLED_ROWS = 2000
_AFTER_COUNTING = 8
"""Counts of labels are exact, and only so many roundings follow."""


def allowed(formula: Formula, data: Predictions, expected: float, precision: str) -> Tolerance:
    """The rounding error that a check would allow on this data."""
    table = data.table(formula)
    if not table or not math.isfinite(expected):
        return Tolerance(0.0, 0.0)
    return _tolerance(formula, table, expected, precision, len(table.truth), 0)


def _tolerance(
    formula: Formula, table: FloatTable, expected: float, precision: str, rows: int, sums: int
) -> Tolerance:
    moved = 2 * _sensitivity(table, formula, rounding(sums, precision))
    try:
        return tolerance(formula, table, expected, precision, rows, sums).widened(1, moved)
    except Undecidable:  # there are too many rows to work out the formula's further error
        values = rows * table.output.size // len(table.truth)
        plain = replace(formula, conditioning=None)
        return tolerance(plain, table, expected, precision, values, sums).widened(1, moved)


@kept_with_its_argument
def _sensitivity(table: FloatTable, formula: Formula, step: float) -> float:
    """Of a formula on real targets. A sample shows it as well as all the rows would."""
    if table.truth.dtype.kind != "f" or table.others:
        return 0.0
    sample = table.take(slice(None, None, math.ceil(len(table.truth) / _SAMPLED_ROWS)))
    both = np.stack([sample.truth, sample.output])
    reals = both.ravel()

    def value_at(moved: NDArray[np.float64]) -> NDArray[np.float64] | None:
        truth, output = moved.reshape(both.shape)
        value = formula.value(sample.changed(truth=truth, output=output))
        return np.array(value) if math.isfinite(value) else None

    return sensitivity(value_at, reals, step * np.abs(reals))


def is_right_in_float32(formula: Formula, data: Predictions, stated: float, within: float) -> bool:
    """Whether the right formula, on inputs and with sums in float32, may give ``stated``.

    ``within`` is how much printing may have changed it since.
    """
    table, reference = data.table(formula), data.value(formula)
    if not (table and math.isfinite(reference) and math.isfinite(stated)):
        return False
    is_a_size = bool(formula.bounds and formula.bounds[0] == 0) or "relative" in formula.traits
    scale = abs(reference) if is_a_size else max(abs(reference), 1)
    if abs(stated - reference) > MOST_LOST * scale + within:
        return False
    if table.merged and table.weight is None:
        of_sums = _AFTER_COUNTING * UNIT_ROUNDOFF["float32"] * scale
    else:
        # A running sum's errors fall on either side, and so grow as the root of their number.
        additions = math.isqrt(len(table.truth))
        of_sums = float(_tolerance(formula, table, reference, "float32", 0, additions).passes)
    ends = [reference, *(one.value for one in alternatives(data, [formula], in_float32))]
    slack = of_sums + within
    return min(ends) - slack <= stated <= max(ends) + slack
