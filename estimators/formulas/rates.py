"""The rates of a binary classifier.

P = TP + FN and N = TN + FP are the true classes; P* = TP + FP and N* = TN + FN the predicted.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from enew.estimators.formulas.averaging import PerClass
from enew.estimators.formulas.cells import count
from enew.estimators.formulas.ratio import (
    Parts,
    RatioForm,
    RatioFunction,
    binary_formula,
    declare_averages,
    exactly,
    ratio_function,
)
from enew.estimators.spec.exact import Scalar, Table, ratio

__all__ = [
    "false_omission_rate",
    "fdr",
    "fnr",
    "fpr",
    "npv",
    "precision",
    "prevalence",
    "recall",
    "specificity",
    "tnr",
    "tpr",
]

Event = Callable[[float, float], bool]
"""Something that is true of a row, given its truth and its prediction."""

_GIVEN: dict[str, tuple[Event, str]] = {
    "y = 1": (lambda y, _: y == 1, "no positives"),
    "y = 0": (lambda y, _: y == 0, "no negatives"),
    "ŷ = 1": (lambda _, p: p == 1, "no predicted positives"),
    "ŷ = 0": (lambda _, p: p == 0, "no predicted negatives"),
    "any row": (lambda y, p: True, "no weight"),
}


def _frequency(event: str, given: str) -> Callable[[Table], Scalar]:
    """P(event | given), counted on the raw rows."""
    happens, (holds, cause) = _GIVEN[event][0], _GIVEN[given]

    def definition(table: Table) -> Scalar:
        among = sum(w for y, p, w in table if holds(y, p))
        return ratio(sum(w for y, p, w in table if holds(y, p) and happens(y, p)), among, cause)

    return definition


def _per_class(event: str, given: str) -> PerClass:
    return lambda cells, _: _frequency(event, given)(Table((0, 1, 0, 1), (0, 0, 1, 1), cells))


def _rate(id: str, event: str, given: str, parts: Parts, **declaration: Any) -> RatioFunction:
    """The definition is the share of rows with ``event`` among those with ``given``.

    The fast function divides ``parts``, and the two are checked against each other.
    """
    statement = f"The share of rows with {event}" + f" among those with {given}" * ("=" in given)
    fast = ratio_function(id.replace("-", "_"), parts, f"{declaration['title']}. {statement}.")
    binary = binary_formula(
        _per_class(event, given),
        id=id,
        fast=fast,
        statement=f"{statement}.",
        identity=lambda table: exactly(parts, "")(count(table), table),
        identity_statement="Counting raw rows and dividing confusion cells agree.",
        **declaration,
    )
    declare_averages(binary, RatioForm({}, _per_class(event, given)))
    return fast


def _if_all_positive(then: int, otherwise: int) -> Callable[[Table], Scalar]:
    return lambda table: Fraction(then if table.output[0] == 1 else otherwise)


def _share(label: int) -> Callable[[Table], Scalar]:
    return _frequency(f"y = {label}", "any row")


tpr = _rate(
    "tpr",
    "ŷ = 1",
    "y = 1",
    lambda c: (c.tp, c.tp + c.fn),
    title="True positive rate (recall, sensitivity)",
    aliases=("recall", "sensitivity"),
    latex=r"\mathrm{TPR}=\frac{\mathrm{TP}}{\mathrm{TP}+\mathrm{FN}}",
    perfect=1,
    constant=_if_all_positive(1, 0),
)
fnr = _rate(
    "fnr",
    "ŷ = 0",
    "y = 1",
    lambda c: (c.fn, c.tp + c.fn),
    title="False negative rate (miss rate)",
    latex=r"\mathrm{FNR}=\frac{\mathrm{FN}}{\mathrm{TP}+\mathrm{FN}}",
    perfect=0,
    constant=_if_all_positive(0, 1),
)
tnr = _rate(
    "tnr",
    "ŷ = 0",
    "y = 0",
    lambda c: (c.tn, c.tn + c.fp),
    title="True negative rate (specificity)",
    aliases=("specificity",),
    latex=r"\mathrm{TNR}=\frac{\mathrm{TN}}{\mathrm{TN}+\mathrm{FP}}",
    perfect=1,
    constant=_if_all_positive(0, 1),
)
fpr = _rate(
    "fpr",
    "ŷ = 1",
    "y = 0",
    lambda c: (c.fp, c.tn + c.fp),
    title="False positive rate (fall-out)",
    latex=r"\mathrm{FPR}=\frac{\mathrm{FP}}{\mathrm{TN}+\mathrm{FP}}",
    perfect=0,
    constant=_if_all_positive(1, 0),
)
precision = _rate(
    "precision",
    "y = 1",
    "ŷ = 1",
    lambda c: (c.tp, c.tp + c.fp),
    title="Precision (positive predictive value)",
    aliases=("ppv",),
    latex=r"\mathrm{precision}=\frac{\mathrm{TP}}{\mathrm{TP}+\mathrm{FP}}",
    perfect=1,
    constant=_share(1),
)
fdr = _rate(
    "fdr",
    "y = 0",
    "ŷ = 1",
    lambda c: (c.fp, c.tp + c.fp),
    title="False discovery rate",
    latex=r"\mathrm{FDR}=\frac{\mathrm{FP}}{\mathrm{TP}+\mathrm{FP}}",
    perfect=0,
    constant=_share(0),
)
npv = _rate(
    "npv",
    "y = 0",
    "ŷ = 0",
    lambda c: (c.tn, c.tn + c.fn),
    title="Negative predictive value",
    latex=r"\mathrm{NPV}=\frac{\mathrm{TN}}{\mathrm{TN}+\mathrm{FN}}",
    perfect=1,
    constant=_share(0),
)
false_omission_rate = _rate(
    "false-omission-rate",
    "y = 1",
    "ŷ = 0",
    lambda c: (c.fn, c.tn + c.fn),
    title="False omission rate",
    latex=r"\mathrm{FOR}=\frac{\mathrm{FN}}{\mathrm{TN}+\mathrm{FN}}",
    perfect=0,
    constant=_share(1),
)
prevalence = _rate(
    "prevalence",
    "y = 1",
    "any row",
    lambda c: (c.tp + c.fn, c.n),
    title="Prevalence",
    latex=r"\pi=\frac{\mathrm{TP}+\mathrm{FN}}{n}",
    constant=_share(1),
)

recall, specificity = tpr, tnr
