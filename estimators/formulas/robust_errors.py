"""Errors that weigh outliers less than the square does, or more, or on one side."""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.residuals import (
    ERROR,
    exact_median,
    fast_median,
    mean_absolute,
    median_convention,
)
from enew.estimators.spec.domain import Parameter
from enew.estimators.spec.exact import precisely
from enew.estimators.spec.formula import Ask, Convention, Formula, Variant, like
from enew.estimators.spec.mistakes import Definition, instead, on_parameter, on_value
from enew.estimators.spec.table import Table, Term

__all__ = ["huber", "log_cosh", "max_error", "median_absolute_error", "pinball"]


def pinball(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    alpha: float = 0.5,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of max(αe, (α − 1)e), with e = y − ŷ. The α-quantile is its best constant.

    >>> pinball([4, 0], [0, 4], 0.75), pinball([4], [0], 0.75)
    (2.0, 3.0)
    """
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha must lie in [0, 1], but is {alpha!r}")
    error = np.subtract(*inputs.targets(y_true, y_pred))
    return inputs.mean(error * (alpha - (error < 0)), inputs.weights(sample_weight, error))


def _pinball(table: Table) -> Fraction:
    alpha = Fraction(table.parameters["alpha"])
    return table.mean(lambda y, p: max(alpha * (y - p), (alpha - 1) * (y - p)))


Formula(
    id="pinball",
    aliases=("quantile-loss",),
    title="Pinball loss",
    latex=r"\frac1n\sum_i\max\left(\alpha e_i,\ (\alpha-1)e_i\right),\quad e_i=y_i-\hat y_i",
    statement="The loss of a predicted α-quantile. At α = ½ it is half the mean absolute error.",
    source="Koenker and Bassett (1978), Regression quantiles",
    parameters=(Parameter("alpha", (0.75, 0.25, 0.5, 0.9, 0.1, 0.99, 0.01), (0.0, 1.0)),),
    definition=_pinball,
    fast=pinball,
    degree=1,
    identity=lambda t: (
        mean_absolute(t) / 2
        + (Fraction(t.parameters["alpha"]) - Fraction(1, 2)) * t.mean(lambda y, p: y - p)
    ),
    identity_statement="It is half the mean absolute error, plus α − ½ times the mean error.",
    # Written as αe + max(−e, 0), it cancels to a share of the absolute error.
    conditioning=lambda table, error: error * float(mean_absolute(table)),
    mistakes=(
        on_value("doubled", "the loss is doubled", lambda loss: 2 * loss),
        instead("alpha-ignored", "α is taken as ½", lambda t: mean_absolute(t) / 2),
        instead("sum", "losses are summed, not averaged", lambda t: _pinball(t) * t.total),
    ),
    **like(ERROR, traits=ERROR["traits"] - {"symmetric"} | {"one-sided"}),
).declare()


def median_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The median of |ŷ − y|: the midpoint, where the weight splits evenly.

    >>> median_absolute_error([0, 0, 0, 0], [1, 2, 4, 90])
    3.0
    """
    truth, predicted, weight = inputs.weighted_targets(y_true, y_pred, sample_weight)
    return fast_median(np.abs(predicted - truth), weight)


def max_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The largest |ŷ − y| of any row that has weight.

    >>> max_error([0, 5], [1, 2])
    3.0
    """
    truth, predicted, _ = inputs.weighted_targets(y_true, y_pred, sample_weight)
    return float(np.abs(predicted - truth).max())


def huber(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    delta: float = 1.0,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of e²/2 where |e| ≤ δ, and of δ(|e| − δ/2) elsewhere.

    >>> huber([0, 0], [1, 3], 1)
    1.5
    """
    if not delta > 0:
        raise ValueError(f"delta must be above 0, but is {delta!r}")
    error = np.abs(np.subtract(*inputs.targets(y_true, y_pred)))
    within = np.minimum(error, delta)
    return inputs.mean_of_rows(within * (error - within / 2), sample_weight)


def log_cosh(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of ln cosh(ŷ − y), accurate for errors of any size.

    >>> log_cosh([0], [1e-9]), round(log_cosh([0], [1000]), 3)
    (5e-19, 999.307)
    """
    error = np.abs(np.subtract(*inputs.targets(y_true, y_pred)))
    small = np.log1p(2 * np.sinh(np.minimum(error, 40) / 2) ** 2)
    return inputs.mean_of_rows(np.where(error < 40, small, error - math.log(2)), sample_weight)


def _median_error(table: Table, even: str = "midpoint") -> Fraction:
    return exact_median(table, lambda y, p: abs(p - y), even)


def _largest(term: Term) -> Definition:
    return lambda table: max(term(Fraction(y), Fraction(p)) for y, p, w in table if w)


def _huber(table: Table) -> Fraction:
    delta = Fraction(table.parameters["delta"])
    return table.mean(
        lambda y, p: (p - y) ** 2 / 2 if abs(p - y) <= delta else delta * (abs(p - y) - delta / 2)
    )


def _pseudo_huber(table: Table) -> Fraction:
    def loss(mp: Any, y: Any, p: Any, delta: Any) -> Any:
        return delta**2 * (mp.sqrt(1 + ((p - y) / delta) ** 2) - 1)

    return table.mean_by_row(lambda y, p: precisely(loss, y, p, table.parameters["delta"]))


def _log_cosh_of(mp: Any, y: Any, p: Any) -> Any:
    return mp.log(mp.cosh(p - y)) if abs(p - y) < 200 else abs(p - y) - mp.log(2)


def _log_cosh(table: Table) -> Fraction:
    return table.mean_by_row(partial(precisely, _log_cosh_of))


def _cancelling(ask: Ask) -> list[Variant]:
    """ln(1 + e²/2) keeps only the digits of e²/2 that survive beside the 1."""
    error = 2.0**-14
    in_float64 = math.isclose(ask(([0.0], [error])) or 0, error**2 / 2, rel_tol=1e-3)
    slack = Fraction(1, 2**50 if in_float64 else 2**21)
    choice = {"small-errors": "lost to rounding"}
    return [Variant(choice, _log_cosh, "approximate", slack=lambda _: slack)]


Formula(
    id="median-absolute-error",
    aliases=("medae",),
    title="Median absolute error",
    latex=r"\mathrm{median}_i\,|\hat y_i-y_i|",
    statement="The middle error: the midpoint, where the weight splits evenly between two.",
    source="Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
    definition=_median_error,
    fast=median_absolute_error,
    degree=1,
    conventions=(median_convention(),),
    variants=tuple(
        Variant({"even-split": even}, partial(_median_error, even=even))
        for even in ("lower", "upper")
    ),
    mistakes=(
        instead(
            "signed",
            "the sign is dropped after the median is taken",
            lambda t: abs(exact_median(t, lambda y, p: p - y)),
        ),
    ),
    **ERROR,
).declare()
Formula(
    id="max-error",
    title="Maximum error",
    latex=r"\max_i|\hat y_i-y_i|",
    statement="The worst error of any row. It is at least the RMSE.",
    source="The maximum norm of the residuals",
    definition=_largest(lambda y, p: abs(p - y)),
    fast=max_error,
    degree=1,
    mistakes=(
        instead("signed", "only predictions that are too high count", _largest(lambda y, p: p - y)),
        instead("signed", "only predictions that are too low count", _largest(lambda y, p: y - p)),
    ),
    **ERROR,
).declare()
Formula(
    id="huber",
    aliases=("huber-loss",),
    title="Huber loss",
    latex=r"\frac1n\sum_i m_i\left(|e_i|-\frac{m_i}{2}\right),\quad m_i=\min(|e_i|,\delta)",
    statement="Half the squared error up to δ, continued in a straight line.",
    source="Huber (1964), Robust estimation of a location parameter",
    parameters=(Parameter("delta", (1.0, 0.5, 2.0, 0.125, 1.5), (1000.0,)),),
    definition=_huber,
    fast=huber,
    conventions=(
        Convention(
            "form",
            {"Huber": "the loss is Huber's", "pseudo-Huber": "the loss is δ²(√(1 + e²/δ²) − 1)"},
            ([0.0], [3.0]),
        ),
    ),
    variants=(Variant({"form": "pseudo-Huber"}, _pseudo_huber, "if declared"),),
    mistakes=(
        on_parameter("delta-ignored", "δ is taken as 1", "delta", lambda _: 1),
        instead(
            "smooth-l1",
            "the loss is divided by δ, as the smooth L1 loss is",
            lambda t: _huber(t) / Fraction(t.parameters["delta"]),
        ),
        on_value("doubled", "the loss is doubled", lambda loss: 2 * loss),
    ),
    **ERROR,
).declare()
Formula(
    id="log-cosh",
    title="Log-cosh loss",
    latex=r"\frac1n\sum_i\ln\cosh(\hat y_i-y_i)",
    statement="About e²/2 for a small error e, and |e| − ln 2 for a large one.",
    source="Saleh and Saleh (2022), Statistical properties of the log-cosh loss function",
    definition=_log_cosh,
    fast=log_cosh,
    conventions=(
        Convention(
            "small-errors", {"kept": "small errors keep their digits"}, ([0.0], [1e-9]), _cancelling
        ),
    ),
    mistakes=(on_value("offset", "ln 2 is not subtracted", Fraction(math.log(2)).__add__),),
    **ERROR,
).declare()
