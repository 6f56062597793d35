"""What keeps single rows out of a report, since people attach reports to pull requests."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from numpy.typing import NDArray

from enew.audit.predictions import Predictions
from enew.estimators.formulas.inputs import Indices
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.table import FloatTable
from enew.tables.labels import is_whole

LEAST_ROWS = 5
"""A point of a plot, or a fold's value, is a summary of at least so many rows."""
_MOST_PLAIN_CLASSES = 10
"""A column with more labels may hold ids or free text."""
_LONGEST_CODE = 2


def class_aliases(models: Sequence[Predictions], rows: NDArray[np.int64]) -> tuple[str, ...]:
    """The classes' names, with a row's number in place of a label that may be that row's own.

    Such a label is rare, and is one of many, or a model's stray answer, or also read as an amount.
    ``rows`` numbers the rows as the user sees them.
    """
    data = models[0]
    if len(data.classes) <= 2 or not data.labels:
        return ()
    columns = [data.labels.truth, *(model.labels.output for model in models if model.labels)]
    sizes = np.array([np.bincount(column, minlength=len(data.classes)) for column in columns])
    any_may_be_private = len(data.classes) > _MOST_PLAIN_CLASSES or bool(data.targets)
    private = (sizes.max(0) < LEAST_ROWS) & (any_may_be_private | (sizes[0] == 0))
    private &= [not (is_whole(name) and len(name) <= _LONGEST_CODE) for name in data.classes]
    if data.class_scores or not private.any():  # the labels are then the names of columns
        return ()
    names = list(data.classes)
    kinds = ["truth", *(model.name if models[1:] else "prediction" for model in models)]
    for kind, column in zip(kinds, columns, strict=True):
        at = np.flatnonzero(private[column])
        labels, first = np.unique(column[at], return_index=True)
        for label, place in zip(labels, at[first], strict=True):
            names[label] = f"({kind} of row {rows[place]})"
        private[labels] = False
    return tuple(names)


def bin_sizes(rows: FloatTable, bins: int) -> Indices:
    """The rows in each bin that ``calibration_curve`` gives a point."""
    score = rows.output if rows.output.ndim == 1 else rows.output.max(1)
    score = score if rows.weight is None else score[rows.weight > 0]
    sizes = np.bincount((np.arange(1, bins) / bins).searchsorted(score))
    return sizes[sizes > 0]


def is_of_one_bin(formula: Formula) -> bool:
    """The largest calibration error: where its bin holds one row, it is that row's score."""
    return formula.id.partition(":")[0] == "mce"


def gives_away_a_score(formula: Formula, data: Predictions) -> bool:
    table = data.table(formula)
    if not (table and is_of_one_bin(formula)):
        return False
    return bool(bin_sizes(table, int(data.settings["n_bins"])).min() < LEAST_ROWS)


def rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """A slightly wider range with round ends, for one whose ends are two rows' values.

    >>> rounded_outwards(1234.56, 2345.67)
    (1230.0, 2350.0)
    """
    step = _step((high - low) / 30 or abs(high) / 100)
    return _rounded(low, step, ROUND_FLOOR), _rounded(high, step, ROUND_CEILING)


def rounded_inwards(low: float, high: float) -> tuple[float, float]:
    """Likewise a slightly narrower one. One end may be infinite.

    >>> rounded_inwards(0.37121, 0.3855), rounded_inwards(-math.inf, 0.2567)
    ((0.372, 0.385), (-inf, 0.25))
    """
    width = high - low
    step = _step(width / 3 if math.isfinite(width) else min(abs(low), abs(high)) / 10)
    return _rounded(low, step, ROUND_CEILING), _rounded(high, step, ROUND_FLOOR)


def _step(at_most: float) -> int:
    """The exponent of the largest power of ten that is no more."""
    return math.floor(math.log10(at_most)) if 0 < at_most < math.inf else 0


def _rounded(value: float, step: int, rounding: str) -> float:
    if not math.isfinite(value):
        return value
    return float(Decimal(repr(value)).scaleb(-step).to_integral_value(rounding).scaleb(step))
