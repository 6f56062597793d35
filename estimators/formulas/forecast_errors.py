"""The bias of point forecasts, their normalised error, and the Kling–Gupta efficiency."""

import math
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import one_of
from enew.estimators.formulas import inputs
from enew.estimators.formulas.residuals import (
    ERROR,
    beyond_float32,
    centred,
    covariance_of,
    mean_square,
    mean_to_divide_by,
    variance_of,
    wrapped,
    wrapping,
)
from enew.estimators.spec.domain import TARGETS
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, sqrt, text
from enew.estimators.spec.formula import Convention, Formula, Variant, every_combination, like
from enew.estimators.spec.mistakes import SWAPPED, Mistake, instead
from enew.estimators.spec.resamples import mean_of
from enew.estimators.spec.table import Table

__all__ = ["kge", "mean_error", "nrmse"]

Divisor = Literal["mean", "range", "sd"]


def mean_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of ŷ − y, which is above 0 if the forecasts are too high.

    >>> mean_error([1, 2, 3], [2, 4, 6])
    2.0
    """
    truth, predicted = inputs.targets(y_true, y_pred)
    return inputs.mean_of_rows(predicted - truth, sample_weight)


def _mean_error(table: Table) -> Fraction:
    return table.mean(lambda y, p: p - y)


Formula(
    id="mean-error",
    aliases=("forecast-bias", "mean-bias-error"),
    title="Mean error",
    latex=r"\frac1n\sum_i(\hat y_i-y_i)",
    statement="The mean of the signed errors. It is above 0 if the forecasts are too high.",
    source="Willmott and Matsuura (2005), Advantages of the mean absolute error",
    definition=_mean_error,
    fast=mean_error,
    resampled=mean_of(lambda y, p: p - y),
    conditioning=lambda table, error: error * float(table.mean(lambda y, p: abs(y) + abs(p))),
    degree=1,
    conventions=(
        Convention(
            "sign",
            {
                "forecast less truth": "forecasts that are too high give a value above 0",
                "truth less forecast": "forecasts that are too high give a value below 0",
            },
            ([1.0], [3.0]),
        ),
    ),
    # Textbooks use both signs, and a reader who expects the other draws the opposite conclusion.
    variants=(Variant({"sign": "truth less forecast"}, lambda t: -_mean_error(t), "if declared"),),
    mistakes=wrapping(lambda t: t.mean(lambda y, p: wrapped(p - y, t))),
    **like(ERROR, traits=frozenset({"one-sided", "shift-invariant", "relative"}), bounds=None),
).declare()


def nrmse(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    by: Divisor = "mean",
    sample_weight: ArrayLike | None = None,
) -> float:
    """The RMSE over the targets' mean, range or standard deviation. NaN if that is 0.

    >>> round(nrmse([1, 2, 3], [2, 4, 6]), 4), round(nrmse([1, 2, 3], [2, 4, 6], by="sd"), 4)
    (1.0801, 2.6458)
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    divisors = {
        "mean": np.average(y, weights=w),
        "range": np.ptp(y),
        "sd": math.sqrt(np.average(centred(y, w) ** 2, weights=w)),
    }
    error = math.sqrt(np.average((p - y) ** 2, weights=w))
    return inputs.over(error, divisors[one_of("by", by, Divisor)])


def _range(table: Table) -> Fraction:
    targets = [Fraction(y) for y, _, weight in table if weight]
    return max(targets) - min(targets)


def _sample_deviation(table: Table) -> Fraction:
    if table.total <= 1:
        raise Undecidable
    return sqrt(variance_of(table) * table.total / (table.total - 1))


def _interquartile_range(table: Table) -> Fraction:
    """The quartiles are interpolated between the sorted targets, as NumPy's are."""
    rows = sorted(table.repeated_rows())
    through = list(accumulate(count for _, _, count in rows))

    def quantile(share: Fraction) -> Fraction:
        place = share * (through[-1] - 1)
        low, high = (
            Fraction(rows[bisect_right(through, rank)][0])
            for rank in (math.floor(place), math.ceil(place))
        )
        return low + (high - low) * (place % 1)

    return quantile(Fraction(3, 4)) - quantile(Fraction(1, 4))


_DIVISORS: dict[str, tuple[str, Callable[[Table], Fraction]]] = {
    "mean": ("the targets' mean", lambda t: mean_to_divide_by(t, lambda y, _: y)),
    "size of the mean": (
        "the targets' mean without its sign",
        lambda t: abs(mean_to_divide_by(t, lambda y, _: y)),
    ),
    "range": ("the targets' range", _range),
    "sd": ("the targets' standard deviation", lambda t: sqrt(variance_of(t))),
    "sd with n - 1": ("the targets' standard deviation, with n − 1", _sample_deviation),
    "norm": ("√Σy²", lambda t: sqrt(t.mean(lambda y, _: y * y) * t.total)),
    "IQR": ("the targets' interquartile range", _interquartile_range),
}
_DIVISOR = Convention(
    "divisor",
    {name: f"it is divided by {words}" for name, (words, _) in _DIVISORS.items()},
    ([-9.0, 1.0, 2.0], [-7.0, 1.0, 3.0]),
)


def _nrmse(table: Table, divisor: str = "mean") -> Scalar:
    error = sqrt(mean_square(table))
    if size := _DIVISORS[divisor][1](table):
        return error / size
    if error:
        return Undefined("a divisor of 0", ("Infinity", "0"))
    return Undefined("a divisor of 0 and no error")


Formula(
    id="nrmse",
    aliases=("normalized-rmse",),
    title="Normalised root mean squared error",
    latex=r"\mathrm{RMSE}/\bar y",
    statement="The RMSE over a measure of the targets' size, so that it has no unit.",
    source="Shcherbakov and others (2013), A survey of forecast error measures",
    definition=_nrmse,
    fast=nrmse,
    degree=0,
    conventions=(_DIVISOR,),
    variants=every_combination(_nrmse, _DIVISOR)[1:],
    mistakes=tuple(
        Mistake(
            f"divisor-from-predictions={name}",
            f"the {name} is that of the predictions, not of the targets",
            lambda _, table, name=name: SWAPPED.compute(partial(_nrmse, divisor=name), table),  # type: ignore[misc]
        )
        for name in ("mean", "range", "sd")
    ),
    **like(ERROR, traits=frozenset({"one-sided", "relative"}), bounds=None),
).declare()


def kge(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The Kling–Gupta efficiency of 2009. NaN if a column is constant, or the targets' mean is 0.

    >>> round(kge([1, 2, 3], [2, 4, 6]), 4)
    -0.4142
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    bias = inputs.over(w @ p, w @ y)
    y, p = centred(y, w), centred(p, w)
    of_truth, of_forecast = math.sqrt(w @ y**2), math.sqrt(w @ p**2)
    correlation = inputs.over(w @ (y * p), of_truth * of_forecast)
    return 1 - math.hypot(correlation - 1, inputs.over(of_forecast, of_truth) - 1, bias - 1)


def _kge_terms(table: Table) -> tuple[Fraction, Fraction, Fraction] | Undefined:
    """The correlation, the ratio of the deviations and that of the means."""
    first, second = variance_of(table), variance_of(table, lambda _, p: p)
    if not first * second:
        return Undefined("a constant target" if second else "a constant forecast", _NO_SKILL)
    if not (mean := mean_to_divide_by(table, lambda y, _: y)):
        return Undefined("targets whose mean is 0", _NO_SKILL)
    correlation = covariance_of(table, lambda y, _: y, lambda _, p: p) / sqrt(first * second)
    return correlation, sqrt(second / first), table.mean(lambda _, p: p) / mean


def _kge(table: Table, spread: str = "2009", mixed: bool = False) -> Scalar:
    terms = _kge_terms(table)
    if isinstance(terms, Undefined):
        return terms
    correlation, deviations, means = terms
    if spread == "2012":
        if not mean_to_divide_by(table, lambda _, p: p):
            return Undefined("forecasts whose mean is 0", _NO_SKILL)
        deviations /= means
    if mixed:
        if table.total <= 1:
            raise Undecidable
        correlation *= Fraction(table.total) / (table.total - 1)
    return 1 - sqrt((correlation - 1) ** 2 + (deviations - 1) ** 2 + (means - 1) ** 2)


def _kge_working(table: Table) -> str:
    terms = _kge_terms(table)
    return "" if isinstance(terms, Undefined) else "r={}, α={}, β={}".format(*map(text, terms))


_NO_SKILL = ("-Infinity", "0", "1")
_SPREAD = Convention(
    "spread",
    {
        "2009": "the standard deviations are compared",
        "2012": "the coefficients of variation are compared",
    },
    ([1.0, 2.0, 3.0], [2.0, 4.0, 6.0]),
)
Formula(
    id="kge",
    aliases=("kling-gupta-efficiency",),
    title="Kling–Gupta efficiency",
    latex=r"1-\sqrt{(r-1)^2+(\alpha-1)^2+(\beta-1)^2}",
    statement="How near to 1 are the correlation r, the ratio α of the forecasts' deviation to the"
    " targets', and the ratio β of their means.",
    source="Gupta, Kling, Yilmaz and Martinez (2009), Decomposition of the mean squared error and"
    " NSE performance criteria",
    domain=TARGETS,
    definition=_kge,
    fast=kge,
    working=_kge_working,
    conditioning=beyond_float32,
    bounds=(-math.inf, 1),
    perfect=1,
    degree=0,
    conventions=(_SPREAD,),
    variants=every_combination(_kge, _SPREAD)[1:],
    mistakes=(
        Mistake("inverted-ratios", "α and β are upside down", SWAPPED.compute),
        instead(
            "divisor",
            "the covariance is divided by n − 1, and the variances by n",
            partial(_kge, mixed=True),
        ),
    ),
).declare()
