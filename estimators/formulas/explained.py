"""Scores that say what share of a constant predictor's loss a model removes."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.deviances import POWER, deviance, deviance_rounding, tweedie_deviance
from enew.estimators.formulas.regression import share_removed
from enew.estimators.formulas.residuals import (
    centred,
    lost_in_the_mean,
    mean_absolute,
    mean_square,
    residual_variance,
    show_residuals,
)
from enew.estimators.formulas.robust_errors import pinball
from enew.estimators.spec.domain import AMOUNTS, TARGETS
from enew.estimators.spec.exact import Scalar, Undefined
from enew.estimators.spec.formula import FORMULAS, Formula, like
from enew.estimators.spec.mistakes import Definition, instead
from enew.estimators.spec.table import Table

__all__ = ["d2_absolute_error", "d2_pinball", "d2_tweedie", "explained_variance"]


def explained_variance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 − Var(ŷ − y)/Var(y), which forgives a bias. NaN if y is constant.

    >>> explained_variance([1, 2, 3], [11, 12, 13])
    1.0
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    return 1 - inputs.over(w @ centred(p - y, w) ** 2, w @ centred(y, w) ** 2)


def d2_tweedie(
    y_true: ArrayLike, y_pred: ArrayLike, power: float, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 less the Tweedie deviance over that of predicting the mean. NaN if y is constant.

    >>> d2_tweedie([1, 2, 3], [1, 2, 4], 0)
    0.5
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    mean = np.full_like(y, np.average(y, weights=w))
    loss, baseline = (tweedie_deviance(y, each, power, sample_weight=w) for each in (p, mean))
    return 1 - inputs.over(loss, baseline if np.ptp(y) else 0)


def d2_pinball(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    alpha: float = 0.5,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """1 less the pinball loss over that of predicting the α-quantile. NaN if y is constant.

    >>> d2_pinball([0, 1, 2, 10], [10, 10, 10, 10], 0.9)
    0.0
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    loss, order = pinball(y, p, alpha, sample_weight=w), np.argsort(y)
    below = np.cumsum(w[order])
    best = np.full_like(y, y[order[below.searchsorted(alpha * below[-1])]])
    return 1 - inputs.over(loss, pinball(y, best, alpha, sample_weight=w))


def d2_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 less the MAE over that of predicting the median. NaN if y is constant.

    >>> d2_absolute_error([1, 2, 3], [1, 2, 4])
    0.5
    """
    return d2_pinball(y_true, y_pred, 0.5, sample_weight=sample_weight)


def _no_baseline(table: Table) -> Undefined | None:
    """The same causes as R² has."""
    if len({y for y, _, w in table if w}) > 1:
        return None
    return undefined if isinstance(undefined := share_removed(table), Undefined) else None


def _explained_variance(table: Table) -> Scalar:
    if _no_baseline(table) and residual_variance(table) < 1e-12 * mean_square(table):
        return Undefined("constant target and error")
    return share_removed(table, residual_variance)


def _against(loss: Definition, constant: Callable[[Table], Any]) -> Definition:
    def definition(table: Table) -> Scalar:
        if undefined := _no_baseline(table):
            return undefined
        own = loss(table)
        baseline = loss(table.changed(output=[constant(table)] * len(table.truth)))
        if isinstance(own, Fraction) and isinstance(baseline, Fraction):
            return 1 - own / baseline
        return Undefined("a value outside the distribution", ("-Infinity",))

    return definition


def _mean(table: Table) -> float:
    """Rounding it hardly matters, since the loss is least here."""
    return float(table.mean(lambda y, _: y))


def _quantile(table: Table) -> Any:
    """The least target with a share of α or more at or below it."""
    missing = Fraction(table.parameters.get("alpha", 0.5)) * table.total
    return next(y for y, _, w in sorted(table) if w and (missing := missing - w) <= 0)


def _tweedie_conditioning(table: Table, error: float) -> float:
    (y, p, w), power = table.floats(), table.parameters["power"]
    mean = np.full_like(y, w @ y)
    baseline = deviance(table.changed(output=[_mean(table)] * len(table.truth)), power)
    if not isinstance(baseline, Fraction) or not np.ptp(y):
        return 0.0
    lost = error * deviance_rounding(power, y, mean, w) / baseline + lost_in_the_mean(y, w, error)
    loss = np.nan_to_num(tweedie_deviance(y, p, power, sample_weight=w))
    own = error * deviance_rounding(power, y, p, w)
    return float(2 * (own + loss * lost) / baseline) if lost < 0.5 else math.inf


def _pinball_conditioning(table: Table, error: float) -> float:
    """A loss written as αe + max(−e, 0) cancels to a share of the absolute error."""
    (y, p, w), alpha = table.floats(), table.parameters.get("alpha", 0.5)
    share = np.nan_to_num(1 - d2_pinball(y, p, alpha, sample_weight=w))
    return float(2 * error * share / min(alpha, 1 - alpha))


_SCORE: dict[str, Any] = {
    "domain": TARGETS,
    "working": show_residuals,
    "traits": frozenset({"shift-invariant"}),
    "bounds": (-math.inf, 1),
    "perfect": 1,
    "no_skill": Fraction(0),
    "degree": 0,
}
_KOENKER = "Koenker and Machado (1999), Goodness of fit and related inference processes"
_pinball = FORMULAS["pinball"].definition
Formula(
    id="explained-variance",
    title="Explained variance",
    latex=r"1-\frac{\mathrm{Var}(\hat y-y)}{\mathrm{Var}(y)}",
    statement="R² after the mean error has been removed, so it is at least R².",
    source="scikit-learn's user guide, Regression metrics",
    definition=_explained_variance,
    fast=explained_variance,
    **_SCORE,
).declare()
Formula(
    id="d2-tweedie",
    title="D² of the Tweedie deviance",
    latex=r"1-\frac{D_p(y,\hat y)}{D_p(y,\bar y)}",
    statement="The share of the mean's deviance that the predictions remove. It is R² at p = 0.",
    source="Cameron and Windmeijer (1997), An R-squared measure of goodness of fit",
    parameters=(POWER,),
    definition=_against(lambda t: deviance(t, t.parameters["power"]), _mean),
    fast=d2_tweedie,
    conditioning=_tweedie_conditioning,
    **like(_SCORE, domain=AMOUNTS, traits=frozenset({"one-sided"})),
).declare()
Formula(
    id="d2-pinball",
    title="D² of the pinball loss",
    latex=r"1-\frac{L_\alpha(y,\hat y)}{L_\alpha(y,q_\alpha)}",
    statement="The share of the α-quantile's pinball loss that the predictions remove.",
    source=_KOENKER,
    parameters=(replace(FORMULAS["pinball"].parameters[0], extremes=()),),
    definition=_against(_pinball, _quantile),
    fast=d2_pinball,
    conditioning=_pinball_conditioning,
    mistakes=(
        instead(
            "interpolated-quantile",
            "the baseline is an interpolated quantile, which is not the best constant",
            _against(_pinball, lambda t: np.quantile(t.truth, t.parameters["alpha"])),
        ),
    ),
    **like(_SCORE, traits=frozenset({"shift-invariant", "one-sided"})),
).declare()
Formula(
    id="d2-absolute-error",
    title="D² of the absolute error",
    latex=r"1-\frac{\sum_i|\hat y_i-y_i|}{\sum_i|y_i-\mathrm{median}(y)|}",
    statement="The share of the median's absolute error that the predictions remove.",
    source=_KOENKER,
    definition=_against(mean_absolute, _quantile),
    fast=d2_absolute_error,
    conditioning=_pinball_conditioning,
    mistakes=(
        instead("mean-baseline", "the baseline is the mean", _against(mean_absolute, _mean)),
    ),
    **_SCORE,
).declare()
