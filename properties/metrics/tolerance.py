"""How far a right answer may lie from the exact value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.spec.exact import Table
from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case
from enew.properties.metrics.feeds import FEEDS
from enew.properties.records.subject import Precision

UNIT_ROUNDOFF: dict[Precision, float] = {"float64": 2.0**-53, "float32": 2.0**-24}

# Roundings outside the sums. A sum of n terms adds at most n more.
_FIXED_UNITS = 32
_FEW_ROWS = 4096  # its square is the last count that float32 holds exactly


@dataclass(frozen=True)
class Tolerance:
    passes: NDArray[Any] | float
    fails: NDArray[Any] | float
    """An error between the two is a limit of float32, and a warn."""


def tolerance(
    formula: Formula, case: Case, table: Table, exact: NDArray[Any] | float, precision: Precision
) -> Tolerance:
    counting = formula.shape == "array" and formula.inputs != "targets"
    if counting and case.weights is None:
        return Tolerance(0.0, 0.0)
    # A library may turn any other type into its default float.
    single = precision == "float32" or case.form is not None
    unit = UNIT_ROUNDOFF["float32" if single else "float64"]
    if "total" in formula.traits:
        scale: NDArray[Any] | float = float(table.total)
    else:
        scale = np.abs(exact) if "relative" in formula.traits else np.maximum(1, np.abs(exact))
    if case.feed == "long" and formula.inputs == "labels":
        # Whole counts carry no rounding, however many rows there are.
        return Tolerance(_FIXED_UNITS * unit * scale, _FIXED_UNITS * unit * scale)
    updates = len(FEEDS[case.feed].moves(case)) if case.feed else 0
    worst = (_FIXED_UNITS + case.rows + updates) * unit
    usual = (_FIXED_UNITS + updates) * unit if single else worst
    # Sums of few small numbers are exact in float32, so a float32 step may show only on many rows.
    fails = max(worst, _FIXED_UNITS * UNIT_ROUNDOFF["float32"] * (case.rows > _FEW_ROWS))
    extra = formula.conditioning(table, worst) if formula.conditioning else 0.0
    return Tolerance(usual * scale + extra, fails * scale + extra)
