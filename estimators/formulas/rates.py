"""The rates of a binary classifier.

P = TP + FN and N = TN + FP are the true classes; P* = TP + FP and N* = TN + FN the predicted.
"""

from collections.abc import Callable
from typing import Any

from enew.estimators.formulas.averaging import PerClass
from enew.estimators.formulas.cells import Cells, count
from enew.estimators.formulas.ratio import (
    RatioForm,
    RatioFunction,
    binary_formula,
    declare_averages,
    exactly,
    four_rows,
    ratio_function,
    resampled_ratio,
    share_of,
)
from enew.estimators.spec.exact import Scalar, ratio
from enew.estimators.spec.table import Table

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
    return lambda cells, table: _frequency(event, given)(four_rows(cells, table))


def _rate(id: str, title: str, event: str, given: str, cells: str, *aliases: str) -> RatioFunction:
    """The definition is the share of rows with ``event`` among those with ``given``.

    The fast function divides ``cells``, and the two are checked against each other.
    """
    top, bottom = (side.split("+") for side in cells.split(" / "))

    def parts(c: Cells) -> tuple[Any, Any]:
        above, below = (sum(getattr(c, name.lower()) for name in side) for side in (top, bottom))
        return above, below

    among = "" if given == "any row" else f" among those with {given}"
    statement = f"The share of rows with {event}{among}."
    fast = ratio_function(id.replace("-", "_"), parts, f"{title}. {statement}")
    binary = binary_formula(
        _per_class(event, given),
        id=id,
        aliases=aliases,
        title=title,
        latex=rf"\frac{{\mathrm{{{'+'.join(top)}}}}}{{\mathrm{{{'+'.join(bottom)}}}}}",
        statement=statement,
        source="Powers (2011), Evaluation: from precision, recall and F-measure to ROC",
        fast=fast,
        resampled=resampled_ratio(parts),
        share=share_of(parts),
        perfect=int(event[-1] == given[-1]) if among else None,
        # With one prediction for all rows, truth and prediction are independent.
        constant=_frequency(event, "any row"),
        identity=lambda table: exactly(parts, "")(count(table), table),
        identity_statement="Counting raw rows and dividing confusion cells agree.",
    )
    declare_averages(binary, RatioForm({}, _per_class(event, given)))
    return fast


_RECALL = "True positive rate (recall, sensitivity)"
tpr = recall = _rate("tpr", _RECALL, "ŷ = 1", "y = 1", "TP / TP+FN", "recall", "sensitivity")
fnr = _rate("fnr", "False negative rate (miss rate)", "ŷ = 0", "y = 1", "FN / TP+FN")
tnr = specificity = _rate(
    "tnr", "True negative rate (specificity)", "ŷ = 0", "y = 0", "TN / TN+FP", "specificity"
)
fpr = _rate("fpr", "False positive rate (fall-out)", "ŷ = 1", "y = 0", "FP / TN+FP")
precision = _rate(
    "precision", "Precision (positive predictive value)", "y = 1", "ŷ = 1", "TP / TP+FP", "ppv"
)
fdr = _rate("fdr", "False discovery rate", "y = 0", "ŷ = 1", "FP / TP+FP")
npv = _rate("npv", "Negative predictive value", "y = 0", "ŷ = 0", "TN / TN+FN")
false_omission_rate = _rate(
    "false-omission-rate", "False omission rate", "y = 1", "ŷ = 0", "FN / TN+FN"
)
prevalence = _rate("prevalence", "Prevalence", "y = 1", "any row", "TP+FN / TP+FN+FP+TN")
