"""Squared and absolute errors of real-valued predictions, and R²."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.formulas.residuals import (
    ERROR,
    covariance_of,
    mean_absolute,
    mean_square,
    residual_variance,
    variance_of,
    wrapped,
    wrapping,
)
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import TARGETS
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, ratio, sqrt, text
from enew.estimators.spec.formula import Formula, like
from enew.estimators.spec.mistakes import Mistake, instead, on_value
from enew.estimators.spec.resamples import Resamples, mean_of
from enew.estimators.spec.table import Table

__all__ = ["mae", "mse", "r2", "rmse", "squared_error"]


def squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> Floats:
    """(ŷ − y)² for each row.

    >>> squared_error([1, 2], [1, 5]).tolist()
    [0.0, 9.0]
    """
    truth, predicted = inputs.targets(y_true, y_pred)
    return (predicted - truth) ** 2


def mse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of (ŷ − y)².

    >>> mse([1, 2], [1, 5])
    4.5
    """
    errors = squared_error(y_true, y_pred)
    return inputs.mean(errors, inputs.weights(sample_weight, errors))


def rmse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The square root of ``mse``.

    >>> rmse([0, 0], [3, -3])
    3.0
    """
    return math.sqrt(mse(y_true, y_pred, sample_weight=sample_weight))


def mae(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of |ŷ − y|.

    >>> mae([1, 2], [1, 5])
    1.5
    """
    errors = _absolute_error(y_true, y_pred)
    return inputs.mean(errors, inputs.weights(sample_weight, errors))


def _absolute_error(y_true: ArrayLike, y_pred: ArrayLike) -> Floats:
    truth, predicted = inputs.targets(y_true, y_pred)
    return np.abs(predicted - truth)


def r2(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """1 − Σ(ŷ − y)²/Σ(y − ȳ)². NaN if y is constant.

    >>> r2([1, 2, 3], [1, 2, 4])
    0.5
    """
    truth, predicted = inputs.targets(y_true, y_pred)
    weight = inputs.weights(sample_weight, truth)
    # Measured from a value that carries weight, a constant target is exactly 0 everywhere.
    shifted = truth - truth[0 if weight is None else weight.argmax()]
    variance = inputs.mean((shifted - inputs.mean(shifted, weight)) ** 2, weight)
    return 1 - inputs.mean((predicted - truth) ** 2, weight) / variance if variance else np.nan


def _resampled_r2(resamples: Resamples) -> Array:
    truth, predicted, weight = resamples.table.arrays()
    centred = truth - inputs.mean(truth, weight)
    square = resamples.mean(centred**2)
    variance = square - resamples.mean(centred) ** 2
    variance = np.where(variance > 1e-12 * square, variance, np.nan)
    return 1 - resamples.mean(squared_error(truth, predicted)) / variance


def share_removed(table: Table, error: Callable[[Table], Fraction] = mean_square) -> Scalar:
    if variance := variance_of(table):
        return 1 - error(table) / variance
    rows = "one row" if len(table.truth) == 1 and table.total == 1 else "constant target"
    if mean_square(table):
        return Undefined(rows, ("0", "-Infinity"))
    return Undefined(f"{rows}, predicted exactly", ("0", "1"))


def _bias_and_variance(table: Table) -> Fraction:
    return table.mean(lambda y, p: p - y) ** 2 + residual_variance(table)


def _squared_correlation(table: Table) -> Scalar:
    covariance = covariance_of(table, lambda y, _: y, lambda _, p: p)
    variances = variance_of(table) * variance_of(table, lambda _, p: p)
    return ratio(covariance**2, variances, "constant target")


def _explained_squares(table: Table) -> Scalar:
    around_the_mean = variance_of(table, lambda _, p: p) + table.mean(lambda y, p: p - y) ** 2
    return ratio(around_the_mean, variance_of(table), "constant target")


def _with_baseline(id: str, description: str, baseline: Callable[[Table], Fraction]) -> Mistake:
    return instead(
        id,
        description,
        lambda t: ratio(baseline(t) - mean_square(t), baseline(t), "constant target"),
    )


def _wrapped_mse(table: Table) -> Fraction:
    return table.mean(lambda y, p: wrapped((p - y) ** 2, table))


def _over_n_less_1(table: Table) -> Scalar:
    return ratio(mean_square(table) * table.total, table.total - 1, "one row")


def _root_over_n_less_1(table: Table) -> Scalar:
    square = _over_n_less_1(table)
    return sqrt(abs(square)) if isinstance(square, Fraction) else square


def _median_error(table: Table) -> Fraction:
    return Fraction(np.median(_absolute_error(table.truth, table.output)))


def _one_pass_in_float32(table: Table) -> Fraction:
    y, p, w = (np.asarray(1 if a is None else a, np.float32) for a in table.arrays())
    total, n = (w * y).sum(), (w * np.ones_like(y)).sum()
    value = 1 - (w * (p - y) ** 2).sum() / ((w * y * y).sum() - total * (total / n))
    if not np.isfinite(value):
        raise Undecidable
    return Fraction(float(value))


Formula(
    id="squared-error",
    source="Lindholm and others (2022), Machine Learning: A First Course, chapter 4",
    title="Squared error",
    equation="4.1b",
    latex=r"E(\hat y,y)=(\hat y-y)^2",
    statement="Symmetric, zero only where ŷ = y, unchanged by a shift, and scaled by c².",
    shape="array",
    definition=lambda table: tuple((Fraction(p) - Fraction(y)) ** 2 for y, p, _ in table),
    fast=squared_error,
    degree=2,
    **like(ERROR, traits=ERROR["traits"] | {"per-row"}),
).declare()
Formula(
    id="mse",
    source="Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
    aliases=("mean-squared-error",),
    title="Mean squared error",
    latex=r"\mathrm{MSE}=\frac1n\sum_i(\hat y_i-y_i)^2",
    statement="The mean of the squared errors.",
    definition=mean_square,
    fast=mse,
    resampled=mean_of(squared_error),
    degree=2,
    identity=_bias_and_variance,
    identity_statement="It is the squared mean of the residuals plus their variance.",
    mistakes=(
        *wrapping(_wrapped_mse),
        on_value("root", "the square root is taken", sqrt),
        instead("sum", "errors are summed, not averaged", lambda t: mean_square(t) * t.total),
        on_value("half", "the mean is halved", lambda value: value / 2),
        instead("divisor", "the divisor is n − 1", _over_n_less_1),
    ),
    **ERROR,
).declare()
Formula(
    id="rmse",
    source="Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
    aliases=("root-mean-squared-error",),
    title="Root mean squared error",
    latex=r"\mathrm{RMSE}=\sqrt{\frac1n\sum_i(\hat y_i-y_i)^2}",
    statement="The square root of the mean squared error.",
    definition=lambda table: sqrt(mean_square(table)),
    fast=rmse,
    resampled=lambda resamples: np.sqrt(mean_of(squared_error)(resamples)),
    degree=1,
    mistakes=(
        *wrapping(lambda t: sqrt(max(_wrapped_mse(t), Fraction(0)))),
        instead("no-root", "the square root is not taken", mean_square),
        instead("root-per-row", "the root is taken row by row", mean_absolute),
        instead("divisor", "the divisor is n − 1", _root_over_n_less_1),
    ),
    **ERROR,
).declare()
Formula(
    id="mae",
    source="Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
    aliases=("mean-absolute-error",),
    title="Mean absolute error",
    latex=r"\mathrm{MAE}=\frac1n\sum_i|\hat y_i-y_i|",
    statement="The mean of the absolute errors.",
    definition=mean_absolute,
    fast=mae,
    resampled=mean_of(_absolute_error),
    degree=1,
    mistakes=(
        *wrapping(
            lambda t: t.mean(lambda y, p: abs(wrapped(p - y, t))),
            lambda t: t.mean(lambda y, p: abs(wrapped(y - p, t))),
        ),
        instead("signed", "errors cancel", lambda t: abs(t.mean(lambda y, p: p - y))),
        instead("median", "the median is taken, not the mean", _median_error),
    ),
    **ERROR,
).declare()
Formula(
    id="r2",
    source="Kvålseth (1985), Cautionary note about R²",
    aliases=("r-squared",),
    title="Coefficient of determination",
    latex=r"R^2=1-\frac{\sum_i(\hat y_i-y_i)^2}{\sum_i(y_i-\bar y)^2}",
    statement="The share of the target's variance that the predictions remove.",
    domain=TARGETS,
    definition=share_removed,
    fast=r2,
    resampled=_resampled_r2,
    working=lambda t: f"MSE={text(mean_square(t))}, Var(y)={text(variance_of(t))}",
    traits=frozenset({"shift-invariant"}),
    bounds=(-math.inf, 1),
    perfect=1,
    no_skill=Fraction(0),
    degree=0,
    mistakes=(
        *wrapping(lambda t: share_removed(t, _wrapped_mse)),
        instead("correlation", "the squared correlation is taken", _squared_correlation),
        instead(
            "explained-variance",
            "a bias goes unpunished",
            lambda t: share_removed(t, residual_variance),
        ),
        instead("float32", "the variance is found in one pass, in float32", _one_pass_in_float32),
        instead(
            "variance-ratio",
            "Var(ŷ)/Var(y) is taken",
            lambda t: ratio(variance_of(t, lambda y, p: p), variance_of(t), ""),
        ),
        instead("explained-squares", "Σ(ŷ − ȳ)²/Σ(y − ȳ)² is taken", _explained_squares),
        _with_baseline(
            "uncentred", "Σy² stands in place of Σ(y − ȳ)²", lambda t: t.mean(lambda y, p: y * y)
        ),
        _with_baseline(
            "predicted-mean",
            "the mean prediction stands in place of ȳ",
            lambda t: variance_of(t) + t.mean(lambda y, p: p - y) ** 2,
        ),
        _with_baseline(
            "divisor",
            "the variance is divided by n − 1, and the errors by n",
            lambda t: variance_of(t) * t.total / (t.total - 1 or 1),
        ),
    ),
).declare()
