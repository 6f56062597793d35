"""Errors of real-valued predictions."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.exact import Number, Scalar, Table, Undefined, ratio, sqrt, text
from enew.estimators.spec.formula import Formula, WrongForm, declare

__all__ = ["mae", "mse", "r2", "rmse", "squared_error"]


def _pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Floats, Floats]:
    truth, predicted = inputs.numbers(y_true, "y_true"), inputs.numbers(y_pred, "y_pred")
    inputs.same_length(truth, predicted, "y_pred")
    return truth, predicted


def squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> Floats:
    """(ŷ − y)² for each row.

    >>> squared_error([1, 2], [1, 5]).tolist()
    [0.0, 9.0]
    """
    truth, predicted = _pair(y_true, y_pred)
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
    truth, predicted = _pair(y_true, y_pred)
    return inputs.mean(np.abs(predicted - truth), inputs.weights(sample_weight, truth))


def r2(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """1 − Σ(ŷ − y)²/Σ(y − ȳ)². NaN if y is constant.

    >>> r2([1, 2, 3], [1, 2, 4])
    0.5
    """
    truth, predicted = _pair(y_true, y_pred)
    weight = inputs.weights(sample_weight, truth)
    # Measured from a value that carries weight, a constant target is exactly 0 everywhere.
    shifted = truth - truth[0 if weight is None else weight.argmax()]
    variance = inputs.mean((shifted - inputs.mean(shifted, weight)) ** 2, weight)
    return 1 - inputs.mean((predicted - truth) ** 2, weight) / variance if variance else np.nan


def _mean(table: Table, term: Callable[[Fraction, Fraction], Number]) -> Fraction:
    return Fraction(sum(w * term(Fraction(y), Fraction(p)) for y, p, w in table), table.total)


def _mse(table: Table) -> Fraction:
    return _mean(table, lambda y, p: (p - y) ** 2)


def _mae(table: Table) -> Fraction:
    return _mean(table, lambda y, p: abs(p - y))


def _mean_and_variance(table: Table) -> tuple[Fraction, Fraction]:
    mean = _mean(table, lambda y, _: y)
    return mean, _mean(table, lambda y, _: (y - mean) ** 2)


def _r2(table: Table, error: Callable[[Table], Fraction] = _mse) -> Scalar:
    _, variance = _mean_and_variance(table)
    if variance:
        return 1 - error(table) / variance
    rows = "one row" if len(table.truth) == 1 and table.total == 1 else "constant target"
    if _mse(table):
        return Undefined(rows, ("0", "-Infinity"))
    return Undefined(f"{rows}, predicted exactly", ("0", "1"))


def _r2_conditioning(table: Table, error: float) -> float:
    """Σ(y − ȳ)² loses accuracy with κ = |ȳ|/sd(y).

    Its relative error is error·κ for updating algorithms such as Welford's and (error·κ)² for two
    passes. The one-pass Σy² − nȳ² errs by error·κ², which is not allowed.
    """
    mean, variance = _mean_and_variance(table)
    lost = error * float(abs(mean) / sqrt(variance))
    return float(_mse(table) / variance) * (lost + lost**2)


def _residual_variance(table: Table) -> Fraction:
    bias = _mean(table, lambda y, p: p - y)
    return _mean(table, lambda y, p: (p - y - bias) ** 2)


def _bias_and_variance(table: Table) -> Fraction:
    return _mean(table, lambda y, p: p - y) ** 2 + _residual_variance(table)


def _squared_correlation(table: Table) -> Scalar:
    mean, variance = _mean_and_variance(table)
    other_mean, other_variance = _mean_and_variance(replace(table, truth=table.output))
    covariance = _mean(table, lambda y, p: (y - mean) * (p - other_mean))
    return ratio(covariance**2, variance * other_variance, "constant target")


def _wrap(value: Fraction, table: Table) -> Fraction:
    if table.integer_type is None:
        return value
    limits = np.iinfo(table.integer_type)
    return (value - limits.min) % (limits.max - limits.min + 1) + limits.min


def _wrapped_mse(table: Table) -> Fraction:
    return _mean(table, lambda y, p: _wrap((p - y) ** 2, table))


def _wrapping(*definitions: Callable[[Table], Scalar]) -> tuple[WrongForm, ...]:
    return tuple(WrongForm("integer-wrap-around", "integers wrap around", d) for d in definitions)


def _show(table: Table) -> str:
    residuals = ", ".join(text(Fraction(p) - Fraction(y)) for y, p, _ in list(table)[:6])
    return f"residuals {residuals}" + ", …" * (len(table.truth) > 6)


_ERROR: dict[str, Any] = {
    "inputs": "targets",
    "working": _show,
    "traits": frozenset({"symmetric", "shift-invariant", "relative"}),
    "bounds": (0, math.inf),
    "perfect": 0,
}

declare(
    Formula(
        id="squared-error",
        title="Squared error",
        equation="4.1b",
        latex=r"E(\hat y,y)=(\hat y-y)^2",
        statement="Symmetric, zero only where ŷ = y, unchanged by a shift, and scaled by c².",
        shape="array",
        definition=lambda table: tuple((Fraction(p) - Fraction(y)) ** 2 for y, p, _ in table),
        fast=squared_error,
        degree=2,
        **_ERROR | {"traits": _ERROR["traits"] | {"per-row"}},
    )
)
declare(
    Formula(
        id="mse",
        aliases=("mean-squared-error",),
        title="Mean squared error",
        latex=r"\mathrm{MSE}=\frac1n\sum_i(\hat y_i-y_i)^2",
        statement="The mean of the squared errors.",
        definition=_mse,
        fast=mse,
        degree=2,
        identity=_bias_and_variance,
        identity_statement="It is the squared mean of the residuals plus their variance.",
        wrong_forms=(
            *_wrapping(_wrapped_mse),
            WrongForm("root", "the square root is taken", lambda t: sqrt(_mse(t))),
            WrongForm("sum", "errors are summed, not averaged", lambda t: _mse(t) * t.total),
            WrongForm("half", "the mean is halved", lambda t: _mse(t) / 2),
            WrongForm(
                "divisor",
                "the divisor is n − 1",
                lambda t: ratio(_mse(t) * t.total, t.total - 1, "one row"),
            ),
        ),
        **_ERROR,
    )
)
declare(
    Formula(
        id="rmse",
        aliases=("root-mean-squared-error",),
        title="Root mean squared error",
        latex=r"\mathrm{RMSE}=\sqrt{\frac1n\sum_i(\hat y_i-y_i)^2}",
        statement="The square root of the mean squared error.",
        definition=lambda table: sqrt(_mse(table)),
        fast=rmse,
        degree=1,
        wrong_forms=(
            *_wrapping(lambda t: sqrt(max(_wrapped_mse(t), Fraction(0)))),
            WrongForm("no-root", "the square root is not taken", _mse),
            WrongForm("root-per-row", "the root is taken row by row", _mae),
        ),
        **_ERROR,
    )
)
declare(
    Formula(
        id="mae",
        aliases=("mean-absolute-error",),
        title="Mean absolute error",
        latex=r"\mathrm{MAE}=\frac1n\sum_i|\hat y_i-y_i|",
        statement="The mean of the absolute errors.",
        definition=_mae,
        fast=mae,
        degree=1,
        wrong_forms=(
            *_wrapping(
                lambda t: _mean(t, lambda y, p: abs(_wrap(p - y, t))),
                lambda t: _mean(t, lambda y, p: abs(_wrap(y - p, t))),
            ),
            WrongForm("signed", "errors cancel", lambda t: abs(_mean(t, lambda y, p: p - y))),
        ),
        **_ERROR,
    )
)
declare(
    Formula(
        id="r2",
        aliases=("r-squared",),
        title="Coefficient of determination",
        latex=r"R^2=1-\frac{\sum_i(\hat y_i-y_i)^2}{\sum_i(y_i-\bar y)^2}",
        statement="The share of the target's variance that the predictions remove.",
        inputs="targets",
        definition=_r2,
        fast=r2,
        working=lambda t: f"MSE={text(_mse(t))}, Var(y)={text(_mean_and_variance(t)[1])}",
        traits=frozenset({"shift-invariant"}),
        bounds=(-math.inf, 1),
        perfect=1,
        no_skill=Fraction(0),
        degree=0,
        conditioning=_r2_conditioning,
        wrong_forms=(
            *_wrapping(lambda t: _r2(t, _wrapped_mse)),
            WrongForm("correlation", "the squared correlation", _squared_correlation),
            WrongForm(
                "explained-variance", "a bias goes unpunished", lambda t: _r2(t, _residual_variance)
            ),
        ),
    )
)
