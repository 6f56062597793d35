"""Scores for a forecast that states its uncertainty, as an interval or a normal distribution."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import share
from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.formulas.scales import in_both_scales, scale_convention
from enew.estimators.spec.domain import Arguments, Domain, Parameter
from enew.estimators.spec.exact import Number, Scalar, Undefined, precisely, text
from enew.estimators.spec.formula import Formula, Variant
from enew.estimators.spec.mistakes import instead, on_parameter
from enew.estimators.spec.resamples import RowMean
from enew.estimators.spec.table import Table, weighted_sum

__all__ = ["crps_normal", "interval_coverage", "interval_score"]


def _with_ends_in_order(given: Arguments) -> Arguments:
    ends = given["lower"], given["upper"]
    return {"lower": tuple(map(min, *ends)), "upper": tuple(map(max, *ends))}


INTERVALS = Domain.of("Forecasts", y_true="real[n]", lower="real[n]", upper="real[n]")
INTERVALS = INTERVALS.keeping_valid(_with_ends_in_order)
NORMALS = Domain.of("Forecasts", y_true="real[n]", mean="real[n]", sd="amount[n]")
NORMALS = NORMALS.keeping_valid(lambda given: {"sd": tuple(map(abs, given["sd"]))})


def _intervals(y_true: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> list[Floats]:
    truth, low, high = inputs.columns(y_true=y_true, lower=lower, upper=upper)
    inputs.refuse(low > high, low, "lower", "holds a value above upper")
    return [truth, low, high]


def _covered(truth: Floats, low: Floats, high: Floats) -> Flags:
    return (low <= truth) & (truth <= high)


def _scores(truth: Floats, low: Floats, high: Floats, alpha: float) -> Floats:
    return high - low + 2 / share("alpha", alpha) * np.abs(truth - np.clip(truth, low, high))


def interval_coverage(
    y_true: ArrayLike, lower: ArrayLike, upper: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The share of the truths that lie in their intervals. The ends count as inside.

    >>> round(interval_coverage([1, 5, 0], [1, 2, 1], [3, 4, 2]), 4)
    0.3333
    """
    return inputs.mean_of_rows(_covered(*_intervals(y_true, lower, upper)), sample_weight)


def interval_score(
    y_true: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    alpha: float,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The Winkler score of central intervals that should miss a share ``alpha`` of the truths.

    >>> round(interval_score([1, 5, 0], [1, 2, 1], [3, 4, 2], alpha=0.5), 4)
    4.3333
    """
    truth, low, high = _intervals(y_true, lower, upper)
    return inputs.mean_of_rows(_scores(truth, low, high, alpha), sample_weight)


def _mean_with(name: str, term: Callable[..., Number], table: Table) -> Fraction:
    """``term`` takes the truth, the output and the further input of this name, as fractions."""
    rows = table.rows_with(name)
    return weighted_sum((w, term(*map(Fraction, row))) for *row, w in rows) / table.total


def _coverage_by(is_inside: Callable[..., bool]) -> Callable[[Table], Fraction]:
    return partial(_mean_with, "upper", is_inside)


def _width(table: Table) -> Fraction:
    return _mean_with("upper", lambda y, low, high: high - low, table)


def _miss(table: Table) -> Fraction:
    return _mean_with("upper", lambda y, low, high: max(low - y, 0) + max(y - high, 0), table)


def _interval_score(table: Table) -> Fraction:
    return _width(table) + 2 / Fraction(table.parameters["alpha"]) * _miss(table)


def _as_pinball_losses(table: Table) -> Fraction:
    alpha = Fraction(table.parameters["alpha"])

    def pinball(level: Fraction, error: Fraction) -> Fraction:
        return max(level * error, (level - 1) * error)

    def of_both_ends(y: Fraction, low: Fraction, high: Fraction) -> Fraction:
        return pinball(alpha / 2, y - low) + pinball(1 - alpha / 2, y - high)

    return 2 / alpha * _mean_with("upper", of_both_ends, table)


_GNEITING = "Gneiting and Raftery (2007), Strictly proper scoring rules, prediction, and estimation"
_coverage = _coverage_by(lambda y, low, high: low <= y <= high)
Formula(
    id="interval-coverage",
    aliases=("picp",),
    title="Coverage of prediction intervals",
    latex=r"\frac1n\sum_i[l_i\le y_i\le u_i]",
    statement="The share of the truths that lie in their intervals, the ends included.",
    source="Christoffersen (1998), Evaluating interval forecasts",
    domain=INTERVALS,
    definition=_coverage,
    fast=interval_coverage,
    resampled=RowMean(lambda t: _covered(t.truth, t.output, t.others["upper"]).astype(float)),
    working=lambda t: f"{text(_coverage(t) * t.total)} of {text(t.total)} inside",
    bounds=(0, 1),
    perfect=1,
    conventions=(scale_convention(([1.0], [0.0], [2.0])),),
    variants=in_both_scales([Variant({}, _coverage)]),
    mistakes=(
        instead(
            "open-ends",
            "a truth on either end counts as outside",
            _coverage_by(lambda y, low, high: low < y < high),
        ),
        instead(
            "open-lower-end",
            "a truth on the lower end counts as outside",
            _coverage_by(lambda y, low, high: low < y <= high),
        ),
        instead(
            "open-upper-end",
            "a truth on the upper end counts as outside",
            _coverage_by(lambda y, low, high: low <= y < high),
        ),
    ),
).declare()
Formula(
    id="interval-score",
    aliases=("winkler-score",),
    title="Interval score",
    latex=r"\frac1n\sum_i u_i-l_i+\frac2\alpha\left((l_i-y_i)_++(y_i-u_i)_+\right)",
    statement="The width of a central interval that should miss a share α of the truths, plus 2/α"
    " times the distance by which it misses.",
    source=_GNEITING,
    domain=INTERVALS,
    parameters=(Parameter("alpha", (0.5, 0.1, 0.05, 0.2), span=(0.001, 0.99)),),
    definition=_interval_score,
    fast=interval_score,
    resampled=RowMean(
        lambda t: _scores(t.truth, t.output, t.others["upper"], t.parameters["alpha"])
    ),
    working=lambda t: f"mean width={text(_width(t))}, mean miss={text(_miss(t))}",
    identity=_as_pinball_losses,
    identity_statement="It is 2/α times the sum of the two ends' pinball losses.",
    # A library that takes 1 − α loses the last digits of a small α.
    conditioning=lambda t, error: error * float(_miss(t)) / t.parameters["alpha"] ** 2,
    traits=frozenset({"relative"}),
    bounds=(0, math.inf),
    mistakes=(
        on_parameter("half-penalty", "a miss costs 1/α, not 2/α", "alpha", lambda a: 2 * a),
        on_parameter("level-for-alpha", "1 − α is used in place of α", "alpha", lambda a: 1 - a),
    ),
).declare()


def crps_normal(
    y_true: ArrayLike, mean: ArrayLike, sd: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The CRPS of normal forecasts. Where ``sd`` is 0, it is the absolute error.

    >>> round(crps_normal([0], [0], [1]), 4)
    0.2337
    """
    from scipy.special import erf

    truth, centre, spread = inputs.columns(y_true=y_true, mean=mean, sd=sd)
    inputs.refuse(spread < 0, spread, "sd", "holds a negative standard deviation")
    error = np.abs(truth - centre)
    with np.errstate(over="ignore"):
        z = np.divide(error, spread, out=np.full(len(error), np.inf), where=spread > 0)
        tails = math.sqrt(2 / math.pi) * np.exp(-(z**2) / 2) - 1 / math.sqrt(math.pi)
    return inputs.mean_of_rows(error * erf(z / math.sqrt(2)) + spread * tails, sample_weight)


def _of_a_normal(mp: Any, y: Any, mean: Any, sd: Any) -> Any:
    if not sd:
        return abs(y - mean)
    z = (y - mean) / sd
    return sd * (z * (2 * mp.ncdf(z) - 1) + 2 * mp.npdf(z) - 1 / mp.sqrt(mp.pi))


def _crps_normal(table: Table, of_a_row: Callable[..., Any] = _of_a_normal) -> Scalar:
    rows = list(table.rows_with("sd"))
    value = weighted_sum((w, precisely(of_a_row, *row)) for *row, w in rows) / table.total
    if all(sd > 0 for _, _, sd, _ in rows):
        return value
    return Undefined("a standard deviation of 0", (), otherwise=value)


def _working(table: Table) -> str:
    z = (f"{(y - mean) / sd:.4g}" if sd else "∞" for y, mean, sd, _ in table.rows_with("sd"))
    return f"z={', '.join(list(z)[:6])}" + ", …" * (len(table.truth) > 6)


Formula(
    id="crps-normal",
    aliases=("crps-gaussian",),
    title="CRPS of a normal forecast",
    latex=r"\sigma\left(z\,(2\Phi(z)-1)+2\varphi(z)-\frac1{\sqrt\pi}\right),\ z=\frac{y-\mu}\sigma",
    statement="The mean continuous ranked probability score of forecasts that are normal.",
    source=_GNEITING,
    domain=NORMALS,
    definition=_crps_normal,
    fast=crps_normal,
    working=_working,
    traits=frozenset({"symmetric", "shift-invariant", "relative"}),
    bounds=(0, math.inf),
    mistakes=(
        instead(
            "variance",
            "the variance is used in place of σ",
            partial(_crps_normal, of_a_row=lambda mp, y, m, sd: _of_a_normal(mp, y, m, sd**2)),
        ),
        instead(
            "no-sigma",
            "the factor σ is left out",
            partial(
                _crps_normal, of_a_row=lambda mp, y, m, sd: _of_a_normal(mp, y, m, sd) / (sd or 1)
            ),
        ),
    ),
).declare()
