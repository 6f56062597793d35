"""Forecast errors in units of what a naive forecast gets wrong on the history."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.residuals import mean_absolute
from enew.estimators.spec.domain import Domain, Parameter
from enew.estimators.spec.exact import Scalar, Undefined, text
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.mistakes import Mistake, instead, on_parameter
from enew.estimators.spec.table import Table

__all__ = ["mase"]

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
    truth, predicted = inputs.targets(y_true, y_pred)
    history, lag = inputs.numbers(y_train, "y_train"), inputs.whole(season, "season")
    steps = np.abs(history[lag:] - history[:-lag])
    error = inputs.mean_of_rows(np.abs(predicted - truth), sample_weight)
    return inputs.over(error * len(steps), steps.sum())


def _history(table: Table) -> list[Fraction]:
    return [Fraction(value) for value in table.others["y_train"]]


def _seasonal_steps(table: Table) -> list[Fraction]:
    """dₜ = hₜ − hₜ₋ₘ."""
    history, season = _history(table), table.parameters["season"]
    return [history[t] - history[t - season] for t in range(season, len(history))]


def _scaled(table: Table, steps: list[Fraction], count: int) -> Scalar:
    """The mean absolute error over Σ|dₜ|/count."""
    if not steps:
        return Undefined("a history no longer than the season", ("0", "Infinity"))
    if total := sum(map(abs, steps)):
        return mean_absolute(table) * count / total
    if mean_absolute(table):
        return Undefined("a flat history", ("Infinity",))
    return Undefined("a flat history, predicted exactly", ("0", "1"))


def _mase(table: Table) -> Scalar:
    steps = _seasonal_steps(table)
    return _scaled(table, steps, len(steps))


def _with_steps(id: str, description: str, steps_of: Callable[[Table], list[Fraction]]) -> Mistake:
    return instead(id, description, lambda t: _scaled(t, steps_of(t), len(steps_of(t))))


def _repeated_differences(table: Table) -> list[Fraction]:
    return list(np.diff(np.array(_history(table), dtype=object), table.parameters["season"]))


def _working(table: Table) -> str:
    steps = _seasonal_steps(table)
    naive = text(sum(map(abs, steps), Fraction(0)) / len(steps)) if steps else "none"
    return f"MAE={text(mean_absolute(table))}, naive MAE={naive}"


Formula(
    id="mase",
    aliases=("mean-absolute-scaled-error",),
    title="Mean absolute scaled error",
    latex=r"\frac{\frac1n\sum_i|\hat y_i-y_i|}{\frac1{T-m}\sum_{t>m}|h_t-h_{t-m}|}",
    statement="The mean absolute error, over that of the seasonal naive forecast on the history.",
    source="Hyndman and Koehler (2006), Another look at measures of forecast accuracy",
    domain=WITH_A_HISTORY,
    parameters=(Parameter("season", (1, 2, 4), span=(1, 400)),),
    definition=_mase,
    fast=mase,
    working=_working,
    traits=frozenset({"symmetric", "shift-invariant", "relative"}),
    bounds=(0, math.inf),
    perfect=0,
    degree=0,
    mistakes=(
        on_parameter("season-ignored", "the lag is always 1", "season", lambda season: 1),
        _with_steps(
            "repeated-differences",
            "the history is differenced m times, and not at the lag m",
            _repeated_differences,
        ),
        instead(
            "divisor",
            "the naive errors are divided by the length of the history",
            lambda t: _scaled(t, _seasonal_steps(t), len(_history(t))),
        ),
    ),
).declare()
