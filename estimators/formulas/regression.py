"""Errors of real-valued predictions."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.domain import (
    TARGETS,
    Parameter,
)
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, ratio, sqrt, text
from enew.estimators.spec.formula import Ask, Convention, Formula, Variant
from enew.estimators.spec.mistakes import (
    Definition,
    Mistake,
    instead,
    naming,
    on_value,
)
from enew.estimators.spec.resamples import Resamples, mean_of
from enew.estimators.spec.table import Table, Term

__all__ = ["mae", "mape", "mse", "pinball", "r2", "rmse", "squared_error"]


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


def _resampled_r2(resamples: Resamples) -> Any:
    truth, predicted, weight = resamples.table.arrays()
    centred = truth - inputs.mean(truth, weight)
    square = resamples.mean(centred**2)
    variance = square - resamples.mean(centred) ** 2
    variance = np.where(variance > 1e-12 * square, variance, np.nan)
    return 1 - resamples.mean(squared_error(truth, predicted)) / variance


def _mse(table: Table) -> Fraction:
    return table.mean(lambda y, p: (p - y) ** 2)


def _mae(table: Table) -> Fraction:
    return table.mean(lambda y, p: abs(p - y))


def _covariance(table: Table, first: Term, second: Term) -> Fraction:
    a, b = (table.number(table.mean(term)) for term in (first, second))
    return table.mean(lambda y, p: (first(y, p) - a) * (second(y, p) - b))


def _variance(table: Table, term: Term = lambda y, p: y) -> Fraction:
    return _covariance(table, term, term)


def _r2(table: Table, error: Callable[[Table], Fraction] = _mse) -> Scalar:
    if variance := _variance(table):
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
    variance = _variance(table)
    lost = error * float(abs(table.mean(lambda y, _: y)) / sqrt(variance))
    return float(_mse(table) / variance) * (lost + lost**2)


def _residual_variance(table: Table) -> Fraction:
    return _variance(table, lambda y, p: p - y)


def _bias_and_variance(table: Table) -> Fraction:
    return table.mean(lambda y, p: p - y) ** 2 + _residual_variance(table)


def _squared_correlation(table: Table) -> Scalar:
    covariance = _covariance(table, lambda y, _: y, lambda _, p: p)
    variances = _variance(table) * _variance(table, lambda _, p: p)
    return ratio(covariance**2, variances, "constant target")


def _explained_squares(table: Table) -> Scalar:
    around_the_mean = _variance(table, lambda _, p: p) + table.mean(lambda y, p: p - y) ** 2
    return ratio(around_the_mean, _variance(table), "constant target")


def _with_baseline(id: str, description: str, baseline: Callable[[Table], Fraction]) -> Mistake:
    return instead(
        id, description, lambda t: ratio(baseline(t) - _mse(t), baseline(t), "constant target")
    )


def _wrap(value: Fraction, table: Table) -> Fraction:
    if table.integer_type is None:
        raise Undecidable
    limits = np.iinfo(table.integer_type)
    return (value - limits.min) % (limits.max - limits.min + 1) + limits.min


def _wrapped_mse(table: Table) -> Fraction:
    return table.mean(lambda y, p: _wrap((p - y) ** 2, table))


def _wrapping(*definitions: Definition) -> tuple[Mistake, ...]:
    return naming(*(instead("integer-wrap-around", "integers wrap around", d) for d in definitions))


def _over_n_less_1(table: Table) -> Scalar:
    return ratio(_mse(table) * table.total, table.total - 1, "one row")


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


def _show(table: Table) -> str:
    residuals = ", ".join(text(Fraction(p) - Fraction(y)) for y, p, _ in list(table)[:6])
    return f"residuals {residuals}" + ", …" * (len(table.truth) > 6)


_ERROR: dict[str, Any] = {
    "domain": TARGETS,
    "working": _show,
    "traits": frozenset({"symmetric", "shift-invariant", "relative"}),
    "bounds": (0, math.inf),
    "perfect": 0,
}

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
).declare()
Formula(
    id="mse",
    aliases=("mean-squared-error",),
    title="Mean squared error",
    latex=r"\mathrm{MSE}=\frac1n\sum_i(\hat y_i-y_i)^2",
    statement="The mean of the squared errors.",
    definition=_mse,
    fast=mse,
    resampled=mean_of(squared_error),
    degree=2,
    identity=_bias_and_variance,
    identity_statement="It is the squared mean of the residuals plus their variance.",
    mistakes=naming(
        *_wrapping(_wrapped_mse),
        on_value("root", "the square root is taken", sqrt),
        instead("sum", "errors are summed, not averaged", lambda t: _mse(t) * t.total),
        on_value("half", "the mean is halved", lambda value: value / 2),
        instead("divisor", "the divisor is n − 1", _over_n_less_1),
    ),
    **_ERROR,
).declare()
Formula(
    id="rmse",
    aliases=("root-mean-squared-error",),
    title="Root mean squared error",
    latex=r"\mathrm{RMSE}=\sqrt{\frac1n\sum_i(\hat y_i-y_i)^2}",
    statement="The square root of the mean squared error.",
    definition=lambda table: sqrt(_mse(table)),
    fast=rmse,
    resampled=lambda resamples: np.sqrt(mean_of(squared_error)(resamples)),
    degree=1,
    mistakes=(
        *_wrapping(lambda t: sqrt(max(_wrapped_mse(t), Fraction(0)))),
        *naming(
            instead("no-root", "the square root is not taken", _mse),
            instead("root-per-row", "the root is taken row by row", _mae),
        ),
        instead("divisor", "the divisor is n − 1", _root_over_n_less_1),
    ),
    **_ERROR,
).declare()
Formula(
    id="mae",
    aliases=("mean-absolute-error",),
    title="Mean absolute error",
    latex=r"\mathrm{MAE}=\frac1n\sum_i|\hat y_i-y_i|",
    statement="The mean of the absolute errors.",
    definition=_mae,
    fast=mae,
    resampled=mean_of(_absolute_error),
    degree=1,
    mistakes=(
        *_wrapping(
            lambda t: t.mean(lambda y, p: abs(_wrap(p - y, t))),
            lambda t: t.mean(lambda y, p: abs(_wrap(y - p, t))),
        ),
        *naming(instead("signed", "errors cancel", lambda t: abs(t.mean(lambda y, p: p - y)))),
        instead("median", "the median is taken, not the mean", _median_error),
    ),
    **_ERROR,
).declare()
Formula(
    id="r2",
    aliases=("r-squared",),
    title="Coefficient of determination",
    latex=r"R^2=1-\frac{\sum_i(\hat y_i-y_i)^2}{\sum_i(y_i-\bar y)^2}",
    statement="The share of the target's variance that the predictions remove.",
    domain=TARGETS,
    definition=_r2,
    fast=r2,
    resampled=_resampled_r2,
    working=lambda t: f"MSE={text(_mse(t))}, Var(y)={text(_variance(t))}",
    traits=frozenset({"shift-invariant"}),
    bounds=(-math.inf, 1),
    perfect=1,
    no_skill=Fraction(0),
    degree=0,
    conditioning=_r2_conditioning,
    mistakes=(
        *_wrapping(lambda t: _r2(t, _wrapped_mse)),
        *naming(
            instead("correlation", "the squared correlation is taken", _squared_correlation),
            instead(
                "explained-variance",
                "a bias goes unpunished",
                lambda t: _r2(t, _residual_variance),
            ),
        ),
        instead("float32", "the variance is found in one pass, in float32", _one_pass_in_float32),
        instead(
            "variance-ratio",
            "Var(ŷ)/Var(y) is taken",
            lambda t: ratio(_variance(t, lambda y, p: p), _variance(t), ""),
        ),
        instead("explained-squares", "Σ(ŷ − ȳ)²/Σ(y − ȳ)² is taken", _explained_squares),
        _with_baseline(
            "uncentred", "Σy² stands in place of Σ(y − ȳ)²", lambda t: t.mean(lambda y, p: y * y)
        ),
        _with_baseline(
            "predicted-mean",
            "the mean prediction stands in place of ȳ",
            lambda t: _variance(t) + t.mean(lambda y, p: p - y) ** 2,
        ),
        _with_baseline(
            "divisor",
            "the variance is divided by n − 1, and the errors by n",
            lambda t: _variance(t) * t.total / (t.total - 1 or 1),
        ),
    ),
).declare()


def mape(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of |ŷ − y|/|y|, as a fraction. NaN if a target is 0.

    >>> mape([2, 4], [3, 4])
    0.25
    """
    errors = _relative_error(y_true, y_pred)
    return inputs.mean(errors, inputs.weights(sample_weight, errors))


def _relative_error(y_true: ArrayLike, y_pred: ArrayLike) -> Floats:
    truth, predicted = inputs.targets(y_true, y_pred)
    return np.abs((predicted - truth) / np.where(truth == 0, np.nan, truth))


def _zero_target(table: Table) -> Undefined | None:
    if table.mean(lambda y, p: 1 * ((y == 0) & (p == 0))):
        return Undefined("a target of 0, predicted exactly", ("Infinity",))
    return (
        Undefined("a target of 0", ("Infinity",)) if table.mean(lambda y, _: 1 * (y == 0)) else None
    )


def _mape(table: Table) -> Scalar:
    return _zero_target(table) or table.mean(lambda y, p: abs((p - y) / (y or 1)))


def _mape_of_others(table: Table, scale: int, zero: str) -> Scalar:
    """Over the rows whose target is not 0."""
    share = table.mean(lambda y, _: 1 * (y != 0))
    if zero == "undefined" and (undefined := _zero_target(table)):
        return undefined
    total = scale * table.mean(lambda y, p: (y != 0) * abs((p - y) / (y + (y == 0))))
    return ratio(total, share if zero == "left out" else 1, "only targets of 0")


def _floors(ask: Ask) -> list[Variant]:
    """Read the least |y| that is divided by from the answer on a target of 0."""
    at_zero, scale = ask(([0.0], [1.0])), round(ask(([1.0], [2.0])) or 0)
    if not at_zero or at_zero < 1000 or scale not in _SCALES:
        return []
    floor = Fraction(scale / at_zero)
    guards: dict[str, Term] = {
        "divides by at least": lambda y, p: scale * abs(p - y) / max(abs(y), floor),
        "adds": lambda y, p: scale * abs(p - y) / (abs(y) + floor),
    }
    return [
        Variant(
            {"scale": _SCALES[scale], "zero-target": f"{verb} {float(floor):.3g}"},
            partial(Table.mean, term=term),
            "approximate" if floor < 2.3e-16 else "if declared",
            unit=scale,
        )
        for verb, term in guards.items()
    ]


_SCALES = {1: "fraction", 100: "percent"}
_ZERO_TARGET = {
    "undefined": "a target of 0 leaves no value",
    "left out": "rows with a target of 0 are left out",
    "no error": "a row with a target of 0 counts as right",
}
Formula(
    id="mape",
    aliases=("mean-absolute-percentage-error",),
    title="Mean absolute percentage error",
    latex=r"\mathrm{MAPE}=\frac1n\sum_i\frac{|\hat y_i-y_i|}{|y_i|}",
    statement="The mean error as a share of the target. It does not depend on the unit.",
    definition=_mape,
    fast=mape,
    resampled=mean_of(_relative_error),
    degree=0,
    conventions=(
        Convention(
            "scale", {name: f"it is given as a {name}" for name in _SCALES.values()}, ([2.0], [3.0])
        ),
        Convention("zero-target", _ZERO_TARGET, ([0.0, 2.0], [1.0, 3.0]), _floors),
    ),
    variants=tuple(
        Variant(
            {"scale": name, "zero-target": zero},
            partial(_mape_of_others, scale=scale, zero=zero),
            unit=scale,
        )
        for scale, name in _SCALES.items()
        for zero in _ZERO_TARGET
    ),
    mistakes=naming(
        instead(
            "signed-target",
            "the target keeps its sign",
            lambda t: t.mean(lambda y, p: abs(p - y) / (y + (y == 0))),
        ),
        instead(
            "ratio-of-sums",
            "the sum of the errors is divided by the sum of the targets",
            lambda t: ratio(_mae(t), t.mean(lambda y, _: abs(y)), "only targets of 0"),
        ),
    ),
    domain=TARGETS,
    working=_show,
    bounds=(0, math.inf),
    perfect=0,
).declare()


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
        _mae(t) / 2
        + (Fraction(t.parameters["alpha"]) - Fraction(1, 2)) * t.mean(lambda y, p: y - p)
    ),
    identity_statement="It is half the mean absolute error, plus α − ½ times the mean error.",
    # Written as αe + max(−e, 0), it cancels to a share of the absolute error.
    conditioning=lambda table, error: error * float(_mae(table)),
    mistakes=(
        *naming(
            on_value("doubled", "the loss is doubled", lambda loss: 2 * loss),
            instead("alpha-ignored", "α is taken as ½", lambda t: _mae(t) / 2),
            instead("sum", "losses are summed, not averaged", lambda t: _pinball(t) * t.total),
        ),
    ),
    **_ERROR | {"traits": _ERROR["traits"] - {"symmetric"} | {"one-sided"}},
).declare()
