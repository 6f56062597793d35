"""F1 and F-beta."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike

from enew.estimators.formulas.averaging import Average, Averaged, PerClass
from enew.estimators.formulas.cells import Cells
from enew.estimators.formulas.ratio import (
    RatioForm,
    binary_formula,
    cells_for,
    declare_averages,
    evaluate,
    exactly,
    of_positives,
    ratio_function,
)
from enew.estimators.spec.exact import Scalar, Table, Undefined, ratio
from enew.estimators.spec.formula import FORMULAS, Variant, WrongForm, declare

__all__ = ["f1", "f_beta"]

f1 = ratio_function(
    "f1",
    lambda c: (2 * c.tp, 2 * c.tp + c.fn + c.fp),
    "F1 = 2·TP/(P* + P), the harmonic mean of precision and recall.",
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
    b2 = beta**2
    cells = cells_for(y_true, y_pred, sample_weight, average, positive)
    return evaluate(lambda c: ((1 + b2) * c.tp, (1 + b2) * c.tp + b2 * c.fn + c.fp), cells, average)


def _from_counts(c: Cells, table: Table) -> Scalar:
    b2 = Fraction(table.beta) ** 2
    return ratio((1 + b2) * c.tp, (1 + b2) * c.tp + b2 * c.fn + c.fp, "only true negatives")


def _harmonic_mean(precision: Fraction, recall: Fraction, table: Table) -> Scalar:
    b2 = Fraction(table.beta) ** 2
    return ratio((1 + b2) * precision * recall, b2 * precision + recall, "no true positives")


def _from_rates(c: Cells, table: Table) -> Scalar:
    if c.tp:
        return _harmonic_mean(Fraction(c.tp, c.tp + c.fp), Fraction(c.tp, c.tp + c.fn), table)
    if c.fp or c.fn:
        return Undefined("no true positives", (), otherwise=Fraction(0))
    return Undefined("only true negatives")


def _of_macro_rates(table: Table) -> Scalar:
    precision, recall = (
        Averaged(exactly(parts, ""), "macro", undefined_class="0")(table)
        for parts in (lambda c: (c.tp, c.tp + c.fp), lambda c: (c.tp, c.tp + c.fn))
    )
    if isinstance(precision, Fraction) and isinstance(recall, Fraction):
        return _harmonic_mean(precision, recall, table)
    return Undefined("no weight")


def _with_beta(change: Callable[[Fraction], Any]) -> PerClass:
    def per_class(c: Cells, table: Table) -> Scalar:
        b2 = change(Fraction(table.beta))
        return ratio((1 + b2) * c.tp, (1 + b2) * c.tp + b2 * c.fn + c.fp, "only true negatives")

    return per_class


def _squared_sum(c: Cells, table: Table) -> Scalar:
    beta = Fraction(table.beta)
    bottom = (1 + beta**2) * c.tp + beta**2 * c.fn + c.fp
    return ratio((1 + beta) ** 2 * c.tp, bottom, "only true negatives")


def _arithmetic_mean(c: Cells, _: Table) -> Scalar:
    rates = [Fraction(c.tp, c.tp + miss) if c.tp else Fraction(0) for miss in (c.fp, c.fn)]
    return (rates[0] + rates[1]) / 2


def _declare(wrong: dict[str, tuple[str, PerClass]], **declaration: Any) -> None:
    wrong_forms = tuple(WrongForm(id, say, of_positives(f)) for id, (say, f) in wrong.items())
    binary = binary_formula(
        _from_counts,
        perfect=1,
        identity=of_positives(_from_rates),
        identity_statement="The count form equals the harmonic form wherever TP > 0.",
        choices={"form": "counts"},
        variants=(Variant({"form": "harmonic"}, of_positives(_from_rates)),),
        witnesses={"form": ([1, 0, 0], [0, 1, 0])},
        wrong_forms=wrong_forms,
        **declaration,
    )
    # The harmonic form may be undefined at TP = 0, but may not stand in a 1 for the true 0.
    harmonic = RatioForm({"form": "harmonic"}, _from_rates, ("undefined", "left out", "contagious"))
    declare_averages(
        binary, RatioForm({"form": "counts"}, _from_counts), harmonic, wrong=wrong_forms
    )
    macro = FORMULAS[f"{binary.id}:macro"]
    of_means = Variant({"form": "of macro precision and recall"}, _of_macro_rates, "if declared")
    declare(replace(macro, variants=(*macro.variants, of_means)))


_declare(
    {"arithmetic-mean": ("the arithmetic mean of precision and recall", _arithmetic_mean)},
    id="f1",
    aliases=("f1-score",),
    title="F1 score",
    latex=r"F_1=\frac{2\,\mathrm{TP}}{2\,\mathrm{TP}+\mathrm{FN}+\mathrm{FP}}",
    statement="The harmonic mean of precision and recall where TP > 0. TN plays no part.",
    fast=f1,
    traits=frozenset({"symmetric"}),
)
_declare(
    {
        "beta-unsquared": ("β is not squared", _with_beta(lambda beta: beta)),
        "beta-ignored": ("β is ignored", _with_beta(lambda beta: 1)),
        "beta-inverted": ("β weighs precision instead of recall", _with_beta(lambda b: b**-2)),
        "sum-squared": ("(1 + β)² in place of 1 + β²", _squared_sum),
    },
    id="f-beta",
    aliases=("fbeta",),
    title="F-beta score",
    latex=r"F_\beta=\frac{(1+\beta^2)\,\mathrm{TP}}"
    r"{(1+\beta^2)\,\mathrm{TP}+\beta^2\,\mathrm{FN}+\mathrm{FP}}",
    statement="A mean of precision and recall that counts recall β times as much.",
    fast=f_beta,
    parameter="beta",
)
