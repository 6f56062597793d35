"""Errors of counts and amounts: squared logarithmic errors and Tweedie deviances."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.formulas.residuals import ERROR
from enew.estimators.spec.domain import AMOUNTS, POSITIVE_TARGETS, Parameter
from enew.estimators.spec.exact import Scalar, Undefined, precisely, sqrt
from enew.estimators.spec.formula import Convention, Formula, Variant, like
from enew.estimators.spec.mistakes import Definition, on_input, on_value
from enew.estimators.spec.table import Table

__all__ = ["gamma_deviance", "msle", "poisson_deviance", "rmsle", "tweedie_deviance"]


def msle(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of (ln(1 + ŷ) − ln(1 + y))². NaN if a value is −1 or less.

    >>> round(msle([0], [math.e - 1]), 9)
    1.0
    """
    truth, predicted = (
        np.log1p(np.where(column > -1, column, np.nan)) for column in inputs.targets(y_true, y_pred)
    )
    return inputs.mean_of_rows((predicted - truth) ** 2, sample_weight)


def rmsle(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The square root of ``msle``."""
    return math.sqrt(msle(y_true, y_pred, sample_weight=sample_weight))


def tweedie_deviance(
    y_true: ArrayLike, y_pred: ArrayLike, power: float, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean deviance: squared error at ``power`` 0, Poisson's at 1, and the gamma's at 2.

    NaN where a row lies outside the distribution: ŷ ≤ 0 unless the power is 0, y < 0 from a power
    of 1 on, and y = 0 from 2 on.

    >>> tweedie_deviance([4], [1], 1.5)
    4.0
    """
    if 0 < power < 1:
        raise ValueError(f"no Tweedie distribution has a power between 0 and 1, such as {power!r}")
    y, p = inputs.targets(y_true, y_pred)
    with np.errstate(all="ignore"):
        each = np.maximum(sum(_terms(y, p, power)), 0)
    return inputs.mean_of_rows(np.where(_is_outside(y, p, power), np.nan, each), sample_weight)


def poisson_deviance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of 2(y ln(y/ŷ) − y + ŷ). NaN if y < 0 or ŷ ≤ 0.

    >>> poisson_deviance([0, 2], [1, 2])
    1.0
    """
    return tweedie_deviance(y_true, y_pred, 1, sample_weight=sample_weight)


def gamma_deviance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of 2(ln(ŷ/y) + y/ŷ − 1). NaN unless both are above 0.

    >>> round(gamma_deviance([1], [2]), 4)
    0.3863
    """
    return tweedie_deviance(y_true, y_pred, 2, sample_weight=sample_weight)


def _is_outside(y: Any, p: Any, power: float) -> Any:
    return ((p <= 0) & (power != 0)) | ((y < 0) & (power >= 1)) | ((y == 0) & (power >= 2))


def _terms(y: Floats, p: Floats, power: float) -> list[Any]:
    if power == 0:
        return [(p - y) ** 2]
    if power == 1:
        return [2 * y * np.log(np.where(y, y, p) / p), -2 * y, 2 * p]
    if power == 2:
        return [2 * np.log(p / y), 2 * y / p, -2.0]
    a, b = 1 - power, 2 - power
    return [2 * np.maximum(y, 0) ** b / (a * b), -2 * y * p**a / a, 2 * p**b / b]


def deviance_rounding(power: float, y: Floats, p: Floats, w: Floats) -> float:
    """The size of the terms that cancel, times what a logarithm or a rounded power adds."""
    with np.errstate(all="ignore"):
        logs = sum(np.abs(np.log(np.where(a > 0, a, 1))) for a in (y, p))
        return float(np.nan_to_num(w @ (sum(map(abs, _terms(y, p, power))) * (1 + logs))))


def _unit_deviance(mp: Any, y: Any, p: Any, power: Any) -> Any:
    if power == 0:
        return (y - p) ** 2
    if y == p:
        return 0
    if power == 1:
        return 2 * ((y * mp.log(y / p) if y else 0) - y + p)
    if power == 2:
        return 2 * (mp.log(p / y) + y / p - 1)
    a, b = 1 - power, 2 - power
    return 2 * (max(y, 0) ** b / (a * b) - y * p**a / a + p**b / b)


def deviance(table: Table, power: float) -> Scalar:
    if any(_is_outside(y, p, power) for y, p, w in table if w):
        return Undefined("a value outside the distribution", ("Infinity",))
    return table.mean_by_row(lambda y, p: precisely(_unit_deviance, y, p, power))


def _likelihood(with_factorial: bool) -> Definition:
    def loss(mp: Any, y: Any, p: Any) -> Any:
        return p - y * mp.log(p) + (mp.loggamma(y + 1) if with_factorial else 0)

    def definition(table: Table) -> Scalar:
        value = deviance(table, 1)
        is_defined = isinstance(value, Fraction)
        return table.mean_by_row(partial(precisely, loss)) if is_defined else value

    return definition


def _squared_log_ratio(mp: Any, y: Any, p: Any) -> Any:
    return mp.log((1 + p) / (1 + y)) ** 2


def _msle(table: Table, root: bool = False, floor: float = -1) -> Scalar:
    value = table.mean_by_row(
        lambda y, p: (
            precisely(_squared_log_ratio, max(y, floor), max(p, floor)) if min(y, p) > -1 else 0
        )
    )
    value, least = sqrt(value) if root else value, min(min(y, p) for y, p, w in table if w)
    if least <= -1:
        return Undefined("a value of −1 or less", ("Infinity",))
    # Many libraries document that they refuse these.
    return Undefined("a negative value", (), otherwise=value) if least < 0 else value


def _msle_conditioning(table: Table, error: float, root: bool) -> float:
    """Each logarithm errs by a share of itself, and by the rounding of 1 + y."""
    y, p, w = table.floats()
    logs = [np.log1p(np.maximum(a, -0.999)) for a in (y, p)]
    blur = error * (1 + np.abs(logs[0]) + np.abs(logs[1]))
    return float(
        math.sqrt(w @ blur**2) if root else w @ (blur * (2 * abs(np.subtract(*logs)) + blur))
    )


def _without_the_1(table: Table) -> Table:
    return table.changed(truth=np.subtract(table.truth, 1), output=np.subtract(table.output, 1))


_NEGATIVES = Convention(
    "negative-values",
    {"used": "values above −1 are used", "raised to 0": "negative values count as 0"},
    ([-0.5, 1.0], [1.0, 2.0]),
)
_OF_AMOUNTS: dict[str, Any] = like(ERROR, domain=AMOUNTS)
for _fast, _title, _latex in (
    (msle, "Mean squared logarithmic error", "{}"),
    (rmsle, "Root mean squared logarithmic error", r"\sqrt{{{}}}"),
):
    _root = _fast is rmsle
    Formula(
        id=_fast.__name__,
        title=_title,
        latex=_latex.format(r"\frac1n\sum_i\left(\ln(1+\hat y_i)-\ln(1+y_i)\right)^2"),
        statement=f"The {'RMSE' if _root else 'MSE'} of ln(1 + y), which weighs errors by ratio.",
        source="scikit-learn's user guide, Regression metrics",
        definition=partial(_msle, root=_root),
        fast=_fast,
        conditioning=partial(_msle_conditioning, root=_root),
        conventions=(_NEGATIVES,),
        variants=(
            Variant({"negative-values": "raised to 0"}, partial(_msle, root=_root, floor=0)),
        ),
        mistakes=(on_input("plain-log", "ln y is taken, not ln(1 + y)", _without_the_1),),
        **like(_OF_AMOUNTS, traits=frozenset({"symmetric", "relative"})),
    ).declare()


def _declare_deviance(power: Callable[[Table], float], **declaration: Any) -> None:
    def definition(table: Table) -> Scalar:
        return deviance(table, power(table))

    def total(table: Table) -> Scalar:
        return value * table.total if isinstance(value := definition(table), Fraction) else value

    summed = Convention(
        "rows", {"averaged": "the mean is taken", "summed": "the total is taken"}, ([1, 3], [2, 2])
    )
    common: dict[str, Any] = {
        "source": "Jørgensen (1997), The Theory of Dispersion Models",
        "definition": definition,
        "traits": frozenset({"one-sided", "relative"}),
        "conditioning": lambda t, error: error * deviance_rounding(power(t), *t.floats()),
        "conventions": (*declaration.pop("conventions", ()), summed),
        "variants": (
            *declaration.pop("variants", ()),
            Variant({"rows": "summed"}, total, "if declared"),
        ),
        "mistakes": (on_value("half", "the factor 2 is missing", lambda value: value / 2),),
    }
    Formula(**_OF_AMOUNTS | common | declaration).declare()


_LOSSES = {
    "deviance": "the deviance is taken",
    "likelihood without y!": "ŷ − y ln ŷ is taken",
    "likelihood": "ŷ − y ln ŷ + ln y! is taken",
}
POWER = Parameter("power", (1.5, 1.0, 2.0, 0.0, 3.0, 1.25), (-0.5,), span=(1.0, 3.0))
_declare_deviance(
    lambda _: 1,
    id="poisson-deviance",
    title="Mean Poisson deviance",
    latex=r"\frac2n\sum_i\left(y_i\ln\frac{y_i}{\hat y_i}-y_i+\hat y_i\right)",
    statement="The loss of a predicted count, with 0 ln 0 = 0.",
    fast=poisson_deviance,
    degree=1,
    conventions=(Convention("loss", _LOSSES, ([3.0], [2.0])),),
    variants=(
        Variant({"loss": "likelihood without y!"}, _likelihood(False), "if declared"),
        Variant({"loss": "likelihood"}, _likelihood(True), "if declared"),
    ),
)
_declare_deviance(
    lambda _: 2,
    id="gamma-deviance",
    title="Mean gamma deviance",
    latex=r"\frac2n\sum_i\left(\ln\frac{\hat y_i}{y_i}+\frac{y_i}{\hat y_i}-1\right)",
    statement="The loss of a predicted positive amount. It does not depend on the unit.",
    domain=POSITIVE_TARGETS,
    fast=gamma_deviance,
    degree=0,
)
_declare_deviance(
    lambda table: table.parameters["power"],
    id="tweedie-deviance",
    title="Mean Tweedie deviance",
    latex=r"\frac2n\sum_i\left(\frac{\max(y_i,0)^{2-p}}{(1-p)(2-p)}"
    r"-\frac{y_i\hat y_i^{1-p}}{1-p}+\frac{\hat y_i^{2-p}}{2-p}\right)",
    statement="The squared error at p = 0, and the Poisson and gamma deviances at 1 and 2.",
    parameters=(POWER,),
    fast=tweedie_deviance,
)
