"""Misclassification, accuracy and balanced accuracy, which need no positive class."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.formulas import inputs
from enew.estimators.formulas.averaging import AVERAGED_CLASSES, Average, Averaged
from enew.estimators.formulas.cells import (
    Cells,
    class_cells,
    count,
    margin_conditioning,
    resampled_cells,
    show_cells,
    show_classes,
)
from enew.estimators.formulas.rates import fnr, tpr
from enew.estimators.formulas.ratio import (
    Parts,
    RatioForm,
    binary_formula,
    declare_averages,
    exactly,
    resampled_ratio,
)
from enew.estimators.spec.domain import CLASS_LABELS, LABELS
from enew.estimators.spec.exact import Scalar, Undefined, ratio
from enew.estimators.spec.formula import FORMULAS, Convention, Formula, Variant
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.table import Table

__all__ = ["accuracy", "balanced_accuracy", "error_rate", "misclassification"]


def misclassification(y_true: ArrayLike, y_pred: ArrayLike) -> NDArray[np.int64]:
    """For each row, 1 if the prediction is wrong and 0 if it is right.

    >>> misclassification(["cat", "dog", "dog"], ["cat", "cat", "dog"]).tolist()
    [0, 1, 0]
    """
    truth, predicted = inputs.label_pair(y_true, y_pred)
    return np.asarray(truth != predicted, dtype=np.int64)


def accuracy(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    average: Average | None = None,
) -> float:
    """The share of rows predicted right, for any number of classes.

    With ``average`` it is taken within each true class, so "macro" is the mean recall.

    >>> accuracy([0, 1, 1, 1], [0, 1, 0, 1])
    0.75
    """
    if average is not None:
        return tpr(y_true, y_pred, sample_weight=sample_weight, average=average)
    wrong = misclassification(y_true, y_pred)
    return inputs.mean(1 - wrong, inputs.weights(sample_weight, wrong))


def error_rate(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    average: Average | None = None,
) -> float:
    """The share of rows predicted wrong: 1 − ``accuracy``.

    >>> error_rate([0, 1, 1, 1], [0, 1, 0, 1])
    0.25
    """
    if average is not None:
        return fnr(y_true, y_pred, sample_weight=sample_weight, average=average)
    wrong = misclassification(y_true, y_pred)
    return inputs.mean(wrong, inputs.weights(sample_weight, wrong))


def balanced_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean recall of the classes in ``y_true``: (TPR + TNR)/2 for two, NaN for one.

    >>> balanced_accuracy([0, 0, 0, 0, 1], [0, 0, 0, 0, 0])
    0.5
    """
    return float(_mean_of_recalls(class_cells(y_true, y_pred, sample_weight)))


def _mean_of_recalls(cells: Cells) -> Any:
    support = cells.tp + cells.fn
    classes = np.count_nonzero(support, -1)
    recalls = cells.tp / np.where(support > 0, support, 1)
    return recalls.sum(-1) / np.where(classes > 1, classes, np.nan)


def _within_classes(parts: Parts) -> Callable[..., Any]:
    return lambda resamples, average="micro": resampled_ratio(parts)(resamples, average)


def _rows_where(right: bool) -> Callable[[Table], Scalar]:
    return lambda t: ratio(sum(w for y, p, w in t if (y == p) == right), t.total, "no weight")


def _rows_of_predicted_class(right: bool) -> Callable[[Table], Scalar]:
    return lambda t: ratio(sum(w for y, _, w in t if (y == t.output[0]) == right), t.total, "")


_recall = exactly(lambda c: (c.tp, c.tp + c.fn), "no positives")
_miss_rate = exactly(lambda c: (c.fn, c.tp + c.fn), "no positives")
_right = exactly(lambda c: (c.tp + c.tn, c.n), "no weight")
_wrong = exactly(lambda c: (c.fp + c.fn, c.n), "no weight")

Formula(
    id="misclassification",
    source="Lindholm and others (2022), Machine Learning: A First Course, chapter 4",
    title="Misclassification",
    equation="4.1a",
    latex=r"E(\hat y,y)=\mathbb{1}[\hat y\neq y]",
    statement="1 for a wrong label and 0 for a right one. Its mean is 1 − accuracy.",
    domain=LABELS,
    shape="array",
    definition=lambda table: tuple(int(y != p) for y, p, _ in table),
    fast=misclassification,
    working=show_cells,
    traits=frozenset({"per-row", "counts", "symmetric", "class-blind"}),
    bounds=(0, 1),
    perfect=0,
).declare()
_accuracy = binary_formula(
    _right,
    id="accuracy",
    source="Lindholm and others (2022), Machine Learning: A First Course, chapter 4",
    title="Accuracy",
    latex=r"\mathrm{accuracy}=\frac{\mathrm{TN}+\mathrm{TP}}{n}",
    statement="The share of rows predicted right.",
    fast=accuracy,
    resampled=_within_classes(lambda c: (c.tp, c.tp + c.fn)),
    share=lambda y, p: (y == p, np.ones(len(y), bool)),
    perfect=1,
    constant=_rows_of_predicted_class(right=True),
    identity=_rows_where(right=True),
    identity_statement="It is 1 less the mean misclassification.",
    traits=frozenset({"symmetric", "class-blind"}),
)
_error_rate = binary_formula(
    _wrong,
    id="error-rate",
    source="Lindholm and others (2022), Machine Learning: A First Course, chapter 4",
    aliases=("zero-one-loss",),
    title="Error rate",
    latex=r"\mathrm{error\ rate}=\frac{\mathrm{FN}+\mathrm{FP}}{n}",
    statement="The share of rows predicted wrong.",
    fast=error_rate,
    resampled=_within_classes(lambda c: (c.fn, c.tp + c.fn)),
    share=lambda y, p: (y != p, np.ones(len(y), bool)),
    perfect=0,
    constant=_rows_of_predicted_class(right=False),
    identity=_rows_where(right=False),
    identity_statement="It is the mean misclassification.",
    traits=frozenset({"symmetric", "class-blind"}),
)
_PER_CLASS = Convention(
    "per-class",
    {
        "its own rows": "each class is scored on its own rows",
        "one against the rest": "each class is scored against the rest, on all rows",
    },
    AVERAGED_CLASSES.witness,
)
_WITHIN_CLASSES = {
    "macro": r"\frac{1}{K}\sum_{k}\frac{\mathrm{CELL}_k}{P_k}",
    "micro": r"\frac{1}{n}\sum_{k}\mathrm{CELL}_k",
    "weighted": r"\sum_{k}\frac{P_k}{n}\,\frac{\mathrm{CELL}_k}{P_k}",
}
"""A class is scored on its own rows, so the usual r(TP, FP, FN, TN) would give another value."""
for _binary, _own_rows, _all_rows, _cell, _outcome in (
    (_accuracy, _recall, _right, "TP", "right"),
    (_error_rate, _miss_rate, _wrong, "FN", "wrong"),
):
    declare_averages(
        _binary,
        RatioForm({"per-class": "its own rows"}, _own_rows),
        RatioForm({"per-class": "one against the rest"}, _all_rows),
        told_apart_by=(_PER_CLASS,),
    )
    for _average, _latex in _WITHIN_CLASSES.items():
        replace(
            FORMULAS[f"{_binary.id}:{_average}"],
            latex=_latex.replace("CELL", _cell),
            statement=f"Of the rows whose true class is k, the share predicted {_outcome}.",
        ).declare()


def _mean_recall(table: Table) -> Scalar:
    return Averaged(_recall, "macro", undefined_class="left out")(table)


def _balanced_accuracy(table: Table) -> Scalar:
    if len({y for y, _, w in table if w}) < 2:
        return Undefined("one class", ("0", "0.5", "1"))
    return _mean_recall(table)


def _one_class_recalled(table: Table) -> Scalar:
    """Of a constant prediction: 1/K, or 0 if the class that it names never occurs."""
    occurring = {y for y, _, w in table if w}
    return Fraction(any(w and y == predicted for y, predicted, w in table), len(occurring))


def _absent_class_as(fill: str) -> Callable[[Table], Scalar]:
    return Averaged(_recall, "macro", "declared", fill)


def _youden(table: Table) -> Scalar:
    c = count(table)
    informedness = ratio(c.tp * c.tn - c.fp * c.fn, (c.tp + c.fn) * (c.tn + c.fp), "one class")
    return (1 + informedness) / 2 if isinstance(informedness, Fraction) else informedness


_ONE_CLASS = Convention(
    "one-class",
    {
        "undefined": "a truth with one class has no value",
        "the recall of that class": "a truth with one class gets the recall of that class",
        "the other has recall 0": "an absent class has recall 0",
        "the other has recall 1": "an absent class has recall 1",
    },
    ([1, 1, 1, 1], [1, 1, 1, 0]),
)
_UNBALANCED = instead("unbalanced", "plain accuracy is taken", _rows_where(right=True))
_binary_balanced = Formula(
    id="balanced-accuracy",
    source="Brodersen and others (2010), The balanced accuracy and its posterior distribution",
    title="Balanced accuracy",
    latex=r"\frac{\mathrm{TPR}+\mathrm{TNR}}{2}",
    statement="The mean recall of the two classes.",
    domain=LABELS,
    definition=_balanced_accuracy,
    fast=balanced_accuracy,
    resampled=lambda resamples: _mean_of_recalls(resampled_cells(resamples)),
    working=show_cells,
    traits=frozenset({"class-blind"}),
    bounds=(0, 1),
    perfect=1,
    constant=lambda _: Fraction(1, 2),
    identity=_youden,
    identity_statement="It is (1 + J)/2, with Youden's J = (TP·TN − FP·FN)/(P·N).",
    conditioning=margin_conditioning,
    conventions=(_ONE_CLASS,),
    variants=(
        Variant({"one-class": "the recall of that class"}, _mean_recall),
        Variant({"one-class": "the other has recall 0"}, _absent_class_as("0")),
        Variant({"one-class": "the other has recall 1"}, _absent_class_as("1")),
    ),
    mistakes=(_UNBALANCED,),
).declare()
replace(
    _binary_balanced,
    id="balanced-accuracy:multiclass",
    title="Balanced accuracy, many classes",
    latex=r"\frac{1}{K}\sum_{k}\frac{\mathrm{TP}_k}{P_k}",
    statement="The mean recall of the K classes that occur in the truth.",
    domain=CLASS_LABELS,
    working=show_classes,
    constant=_one_class_recalled,
    identity=None,
    variants=_binary_balanced.variants[:1],
    mistakes=(
        _UNBALANCED,
        instead(
            "predicted-only-class",
            "a class that is only predicted counts with recall 0",
            Averaged(_recall, "macro", undefined_class="0"),
        ),
    ),
).declare()
