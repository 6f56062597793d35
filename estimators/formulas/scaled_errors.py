"""Forecast errors in units of what a naive forecast gets wrong on the history."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Domain, Parameter
from enew.estimators.spec.exact import Scalar, Undefined, sqrt, text
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.mistakes import instead, on_parameter
from enew.estimators.spec.table import Table

__all__ = ["mase", "rmsse"]

WITH_A_HISTORY = Domain.of("Forecasts", y_true="real[n]", y_pred="real[n]", y_train="real[m]")


def mase(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    y_train: ArrayLike,
    season: int = 1,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean absolute error, over that of repeating the value of one season ago in ``y_train``.

    NaN if that history has no two values a season apart, or if all such are equal.

    >>> round(mase([5, 7], [6, 4], [1, 2, 4, 8], season=2), 4)
    0.4444
    """
    errors, steps = _errors_and_steps(y_true, y_pred, y_train, season)
    error = inputs.mean_of_rows(np.abs(errors), sample_weight)
    return inputs.over(error * len(steps), np.abs(steps).sum())


def rmsse(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    y_train: ArrayLike,
    season: int = 1,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """As ``mase``, with the root of the mean square in place of the mean size.

    >>> round(rmsse([5, 7], [6, 4], [1, 2, 4, 8], season=2), 4)
    0.4714
    """
    errors, steps = _errors_and_steps(y_true, y_pred, y_train, season)
    error = inputs.mean_of_rows(errors**2, sample_weight)
    return math.sqrt(inputs.over(error * len(steps), steps @ steps))


def _errors_and_steps(
    y_true: ArrayLike, y_pred: ArrayLike, y_train: ArrayLike, season: int
) -> tuple[inputs.Floats, inputs.Floats]:
    truth, predicted = inputs.targets(y_true, y_pred)
    history, lag = inputs.numbers(y_train, "y_train"), inputs.whole(season, "season")
    return predicted - truth, history[lag:] - history[:-lag]


def _history(table: Table) -> list[Fraction]:
    return [Fraction(value) for value in table.others["y_train"]]


def _seasonal_steps(table: Table) -> list[Fraction]:
    """dₜ = hₜ − hₜ₋ₘ."""
    history, season = _history(table), table.parameters["season"]
    return [history[t] - history[t - season] for t in range(season, len(history))]


def _scaled(table: Table, steps: list[Fraction], count: int, power: int) -> Scalar:
    """The mean of |e| to a power over that of |dₜ|, whose sum is divided by ``count``."""
    if not steps:
        return Undefined("a history no longer than the season", ("0", "Infinity"))
    error = table.mean(lambda y, p: abs(p - y) ** power)
    if total := sum(abs(step) ** power for step in steps):
        return error * count / total if power == 1 else sqrt(error * count / total)
    if error:
        return Undefined("a flat history", ("Infinity",))
    return Undefined("a flat history, predicted exactly", ("0", "1"))


def _by_steps(steps_of: Callable[[Table], list[Fraction]], power: int, table: Table) -> Scalar:
    steps = steps_of(table)
    return _scaled(table, steps, len(steps), power)


def _repeated_differences(table: Table) -> list[Fraction]:
    return list(np.diff(np.array(_history(table), dtype=object), table.parameters["season"]))


def _working(power: int, table: Table) -> str:
    steps, name = _seasonal_steps(table), "MAE" if power == 1 else "MSE"
    total = sum((abs(step) ** power for step in steps), Fraction(0))
    error = table.mean(lambda y, p: abs(p - y) ** power)
    return f"{name}={text(error)}, naive {name}={text(total / len(steps)) if steps else 'none'}"


def _of_power(power: int) -> dict[str, Any]:
    """What the two declarations share."""
    return {
        "source": "Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
        "domain": WITH_A_HISTORY,
        "parameters": (Parameter("season", (1, 2, 4), span=(1, 400)),),
        "definition": partial(_by_steps, _seasonal_steps, power),
        "working": partial(_working, power),
        "traits": frozenset({"symmetric", "shift-invariant", "relative"}),
        "bounds": (0, math.inf),
        "perfect": 0,
        "degree": 0,
        "mistakes": (
            on_parameter("season-ignored", "the lag is always 1", "season", lambda season: 1),
            instead(
                "repeated-differences",
                "the history is differenced m times, and not at the lag m",
                partial(_by_steps, _repeated_differences, power),
            ),
            instead(
                "divisor",
                "the naive errors are divided by the length of the history",
                lambda t: _scaled(t, _seasonal_steps(t), len(_history(t)), power),
            ),
        ),
    }


Formula(
    id="mase",
    aliases=("mean-absolute-scaled-error",),
    title="Mean absolute scaled error",
    latex=r"\frac{\frac1n\sum_i|\hat y_i-y_i|}{\frac1{T-m}\sum_{t>m}|h_t-h_{t-m}|}",
    statement="The mean absolute error, over that of the seasonal naive forecast on the history.",
    fast=mase,
    **_of_power(1),
).declare()
Formula(
    id="rmsse",
    aliases=("root-mean-squared-scaled-error",),
    title="Root mean squared scaled error",
    latex=r"\sqrt{\frac{\frac1n\sum_i(\hat y_i-y_i)^2}{\frac1{T-m}\sum_{t>m}(h_t-h_{t-m})^2}}",
    statement="The RMSE, over that of the seasonal naive forecast on the history.",
    fast=rmsse,
    **_of_power(2),
).declare()
