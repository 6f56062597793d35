"""F1 and F-beta."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike

from enew.estimators.formulas.averaging import Average, Averaged
from enew.estimators.formulas.cells import Cells
from enew.estimators.formulas.ratio import (
    Parts,
    RatioForm,
    binary_formula,
    cells_for,
    declare_averages,
    evaluate,
    exactly,
    of_positives,
    ratio_function,
    resampled_ratio,
)
from enew.estimators.spec.domain import Parameter
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, ratio, sqrt
from enew.estimators.spec.formula import FORMULAS, Convention, Variant
from enew.estimators.spec.mistakes import Mistake, instead, on_parameter, times
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table

__all__ = ["f1", "f_beta"]


def _parts(beta: float) -> Parts:
    b2 = beta**2
    return lambda c: ((1 + b2) * c.tp, (1 + b2) * c.tp + b2 * c.fn + c.fp)


f1 = ratio_function(
    "f1", _parts(1), "F1 = 2·TP/(P* + P), the harmonic mean of precision and recall."
)


def f_beta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    beta: float,
    *,
    sample_weight: ArrayLike | None = None,
    average: Average | None = None,
    positive: object = None,
) -> float:
    """(1 + β²)·TP/((1 + β²)·TP + β²·FN + FP). Options are those of ``f1``.

    >>> f_beta([1, 1, 0], [1, 0, 0], 2) == 5 / 9
    True
    """
    if not 0 <= beta < math.inf:
        raise ValueError(f"beta must be finite and not negative, but is {beta!r}")
    cells = cells_for(y_true, y_pred, sample_weight, average, positive)
    return float(evaluate(_parts(beta), cells, average))


def _resampled_f_beta(resamples: Resamples, average: Average | None = None) -> Any:
    return resampled_ratio(_parts(resamples.table.parameters["beta"]))(resamples, average)


def _beta(table: Table) -> Fraction:
    return Fraction(table.parameters.get("beta", 1))


def _require_a_meaning(c: Cells, table: Table) -> None:
    """F₀ is precision, which is 0/0 where every other F-score is 0. Libraries give either."""
    if c.fn and not (_beta(table) or c.tp or c.fp):
        raise Undecidable


def _from_counts(c: Cells, table: Table) -> Scalar:
    _require_a_meaning(c, table)
    b2 = _beta(table) ** 2
    return ratio((1 + b2) * c.tp, (1 + b2) * c.tp + b2 * c.fn + c.fp, "only true negatives")


def _harmonic_mean(precision: Fraction, recall: Fraction, table: Table) -> Scalar:
    b2 = _beta(table) ** 2
    return ratio((1 + b2) * precision * recall, b2 * precision + recall, "no true positives")


def _from_rates(c: Cells, table: Table) -> Scalar:
    _require_a_meaning(c, table)
    if c.tp:
        return _harmonic_mean(Fraction(c.tp, c.tp + c.fp), Fraction(c.tp, c.tp + c.fn), table)
    if c.fp or c.fn:
        return Undefined("no true positives", (), otherwise=Fraction(0))
    return Undefined("only true negatives")


def _unless_zero(c: Cells, table: Table) -> Scalar:
    value = _from_rates(c, table)
    return Undefined(value.cause) if isinstance(value, Undefined) else value


def _of_macro_rates(table: Table) -> Scalar:
    precision, recall = (
        Averaged(exactly(parts, ""), "macro", undefined_class="0")(table)
        for parts in (lambda c: (c.tp, c.tp + c.fp), lambda c: (c.tp, c.tp + c.fn))
    )
    if isinstance(precision, Fraction) and isinstance(recall, Fraction):
        return _harmonic_mean(precision, recall, table)
    return Undefined("no weight")


def _arithmetic_mean(c: Cells, _: Table) -> Scalar:
    rates = [Fraction(c.tp, c.tp + miss) if c.tp else Fraction(0) for miss in (c.fp, c.fn)]
    return (rates[0] + rates[1]) / 2


_FORM = Convention(
    "form",
    {
        "counts": "it is computed from TP, FP and FN",
        "harmonic": "it is computed from precision and recall",
        "of macro precision and recall": "it is computed from macro precision and macro recall",
    },
    ([1, 0, 0], [0, 1, 0]),
)


def _declare(*mistakes: Mistake, **declaration: Any) -> None:
    binary = binary_formula(
        _from_counts,
        perfect=1,
        identity=of_positives(_from_rates),
        identity_statement="The count form equals the harmonic form wherever TP > 0.",
        conventions=(_FORM,),
        variants=(Variant({"form": "harmonic"}, of_positives(_from_rates)),),
        mistakes=tuple(mistakes),
        **declaration,
    )
    # The harmonic form may be undefined at TP = 0, but may neither drop that true 0 nor make it 1.
    harmonic = RatioForm({"form": "harmonic"}, _from_rates, ("undefined", "contagious"))
    declare_averages(
        binary, RatioForm({"form": "counts"}, _from_counts), harmonic, told_apart_by=(_FORM,)
    )
    macro = FORMULAS[f"{binary.id}:macro"]
    of_means = Variant({"form": "of macro precision and recall"}, _of_macro_rates, "if declared")
    dropping = instead(
        "zeros-left-out",
        "a class with no true positive is left out of the mean, though its score is 0",
        Averaged(_unless_zero, "macro", undefined_class="left out"),
    )
    replace(
        macro, variants=(*macro.variants, of_means), mistakes=(*macro.mistakes, dropping)
    ).declare()


_declare(
    instead(
        "arithmetic-mean",
        "precision and recall get their arithmetic mean",
        of_positives(_arithmetic_mean),
    ),
    id="f1",
    source="van Rijsbergen (1979), Information Retrieval, chapter 7",
    aliases=("f1-score",),
    title="F1 score",
    latex=r"F_1=\frac{2\,\mathrm{TP}}{2\,\mathrm{TP}+\mathrm{FN}+\mathrm{FP}}",
    statement="The harmonic mean of precision and recall where TP > 0. TN plays no part.",
    fast=f1,
    resampled=resampled_ratio(_parts(1)),
    traits=frozenset({"symmetric"}),
)
_declare(
    on_parameter("beta-unsquared", "β is not squared", "beta", lambda beta: sqrt(Fraction(beta))),
    on_parameter("beta-ignored", "β is ignored", "beta", lambda beta: 1),
    on_parameter(
        "beta-inverted",
        "β weighs precision instead of recall",
        "beta",
        lambda beta: 1 / Fraction(beta or Fraction(1, 10**20)),
    ),
    times(
        "sum-squared",
        "(1 + β)² stands in place of 1 + β²",
        lambda t: (1 + _beta(t)) ** 2 / (1 + _beta(t) ** 2),
    ),
    id="f-beta",
    source="van Rijsbergen (1979), Information Retrieval, chapter 7",
    aliases=("fbeta",),
    title="F-beta score",
    latex=r"F_\beta=\frac{(1+\beta^2)\,\mathrm{TP}}"
    r"{(1+\beta^2)\,\mathrm{TP}+\beta^2\,\mathrm{FN}+\mathrm{FP}}",
    statement="A mean of precision and recall that counts recall β times as much.",
    fast=f_beta,
    resampled=_resampled_f_beta,
    parameters=(
        Parameter("beta", (2.0, 0.5, 3.0, 0.25, 1.5, 1.0, 8.0), (0.0, 20.0, 0.01, 1000.0)),
    ),
)
