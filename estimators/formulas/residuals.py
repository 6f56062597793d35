"""What the formulas on real targets share: moments, medians and the usual declaration."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.domain import TARGETS
from enew.estimators.spec.exact import Number, Undecidable, text
from enew.estimators.spec.formula import Convention
from enew.estimators.spec.mistakes import Definition, Mistake, instead
from enew.estimators.spec.table import Table, Term

_CANCELLED = Fraction(1, 10**4)


def mean_square(table: Table) -> Fraction:
    return table.mean(lambda y, p: (p - y) ** 2)


def mean_absolute(table: Table) -> Fraction:
    return table.mean(lambda y, p: abs(p - y))


def covariance_of(table: Table, first: Term, second: Term) -> Fraction:
    a, b = (table.number(table.mean(term)) for term in (first, second))
    return table.mean(lambda y, p: (first(y, p) - a) * (second(y, p) - b))


def variance_of(table: Table, term: Term = lambda y, p: y) -> Fraction:
    return covariance_of(table, term, term)


def residual_variance(table: Table) -> Fraction:
    return variance_of(table, lambda y, p: p - y)


def mean_to_divide_by(table: Table, term: Term) -> Fraction:
    """Where the terms cancel, rounding decides whether their mean is 0, unless they are eighths."""
    mean, size = table.mean(term), table.mean(lambda y, p: abs(term(y, p)))
    if abs(mean) < _CANCELLED * size and (mean or table.mean(lambda y, p: term(y, p) * 8 % 1)):
        raise Undecidable
    return mean


def wrapped(value: Fraction, table: Table) -> Fraction:
    if table.integer_type is None:
        raise Undecidable
    limits = np.iinfo(table.integer_type)
    return (value - limits.min) % (limits.max - limits.min + 1) + limits.min


def wrapping(*definitions: Definition) -> tuple[Mistake, ...]:
    return tuple(instead("integer-wrap-around", "integers wrap around", d) for d in definitions)


def show_residuals(table: Table) -> str:
    residuals = ", ".join(text(Fraction(p) - Fraction(y)) for y, p, _ in list(table)[:6])
    return f"residuals {residuals}" + ", …" * (len(table.truth) > 6)


ERROR: dict[str, Any] = {
    "domain": TARGETS,
    "working": show_residuals,
    "traits": frozenset({"symmetric", "shift-invariant", "relative"}),
    "bounds": (0, math.inf),
    "perfect": 0,
}


def centred(values: Floats, weight: Floats) -> Floats:
    """Measured from a value that carries weight, a constant column is exactly 0 everywhere."""
    shifted = values - values[weight.argmax()]
    return np.asarray(shifted - np.average(shifted, weights=weight))


def beyond_float32(table: Table, error: float) -> float:
    """The product of two sums of squares may leave the range of float32."""
    y, p, w = table.floats()
    product = float(w @ centred(y, w) ** 2) * float(w @ centred(p, w) ** 2)
    is_float32 = error > 1e-8
    return math.inf if is_float32 and product and not 1e-30 < product < 1e24 else 0.0


def lost_in_the_mean(values: Floats, weight: Floats, error: float) -> float:
    """The relative error of Σ(y − ȳ)², which loses accuracy with κ = |ȳ|/sd(y).

    It is error·κ for updating algorithms such as Welford's and (error·κ)² for two passes. The
    one-pass Σy² − nȳ² errs by error·κ², which is not allowed. The weights sum to 1.
    """
    deviation = math.sqrt(weight @ centred(values, weight) ** 2)
    lost = error * abs(weight @ values) / deviation if deviation else 0.0
    return float(lost + lost**2)


def fast_median(values: Floats, weight: Floats) -> float:
    """The midpoint where the weight splits evenly, to within the rounding of its sum."""
    order = np.argsort(values)
    below = np.cumsum(weight[order])
    blur = len(below) * np.finfo(float).eps
    middle = below.searchsorted(below[-1] / 2 * np.array([1 - blur, 1 + blur]))
    return float(values[order[middle]].mean()) if not np.isnan(values).any() else np.nan


def exact_median(table: Table, term: Term, even: str = "midpoint") -> Fraction:
    rows = sorted((term(Fraction(y), Fraction(p)), w) for y, p, w in table if w)
    # Sums of unequal weights such as 0.1 round, and then decide on which side the middle falls.
    rounds = len({w for _, w in rows}) > 1 and any(w != np.float32(w).item() for _, w in rows)
    below: Number = 0
    for place, (value, weight) in enumerate(rows):
        below += weight
        excess = Fraction(2 * below, table.total) - 1
        if abs(excess) < 1e-6 and (rounds or (excess and table.total % 1)):
            raise Undecidable
        if excess >= 0:
            following = rows[place + 1][0] if not excess else value
            taken = {"midpoint": (value + following) / 2, "lower": value, "upper": following}
            return Fraction(taken[even])
    raise Undecidable


def median_convention() -> Convention:
    taken = {side: f"of two middle values the {side} is taken" for side in ("lower", "upper")}
    choices = {"midpoint": "two middle values are averaged"} | taken
    return Convention("even-split", choices, ([1.0, 1.0], [2.0, 4.0]))
