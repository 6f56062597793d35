"""The confusion matrix, and Matthews' correlation of its two margins."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.formulas import inputs
from enew.estimators.formulas.averaging import CLASSES
from enew.estimators.formulas.cells import (
    Cells,
    binary_cells,
    class_cells,
    count,
    margin_conditioning,
    resampled_cells,
    show_cells,
    show_classes,
    tallies,
)
from enew.estimators.spec.domain import CLASS_LABELS, LABELS
from enew.estimators.spec.exact import Matrix, Number, Scalar, Undefined, sqrt
from enew.estimators.spec.formula import Convention, Formula, Rows, Variant
from enew.estimators.spec.mistakes import Mistake, instead
from enew.estimators.spec.table import Table

__all__ = ["confusion_matrix", "mcc"]


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
    multiclass: bool = False,
) -> NDArray[Any]:
    """[[TN, FN], [FP, TP]]: rows are predictions, the transpose of scikit-learn's matrix.

    With ``multiclass`` there is a row and a column for each label seen, in sorted order.

    >>> confusion_matrix([1, 1, 1, 0], [1, 0, 0, 0]).tolist()
    [[1, 2], [0, 1]]
    """
    if multiclass:
        truth, predicted, k = inputs.class_indices(*inputs.label_pair(y_true, y_pred))
        weight = inputs.weights(sample_weight, truth)
        return np.bincount(k * predicted + truth, weight, minlength=k * k).reshape(k, k)
    cells = binary_cells(y_true, y_pred, sample_weight, positive)
    return np.array(cells, dtype=np.int64 if sample_weight is None else float).reshape(2, 2)


def mcc(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """Matthews' correlation, for any number of classes. NaN if either column is constant.

    >>> mcc([1, 1, 0, 0], [1, 1, 0, 0]), mcc([1, 1, 0, 0], [1, 0, 1, 0])
    (1.0, 0.0)
    """
    return float(_mcc_of_cells(class_cells(y_true, y_pred, sample_weight)))


def _mcc_of_cells(c: Cells) -> Any:
    true, predicted = c.tp + c.fn, c.tp + c.fp
    varies = np.minimum(np.count_nonzero(true, -1), np.count_nonzero(predicted, -1)) > 1
    covariance = (c.tp * c.tn - c.fp * c.fn).sum(-1)
    variance = np.where(varies, (true * (c.tn + c.fp)).sum(-1), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = variance * np.sqrt((predicted * (c.tn + c.fn)).sum(-1) / variance)
        return np.clip(covariance / spread, -1, 1)


@dataclass(frozen=True)
class _Layout:
    rows: str = "predictions"
    classes: str = "declared"
    order: str = "ascending"

    def __call__(self, table: Table) -> Matrix:
        cell: dict[tuple[float, float], Number] = {}
        for y, p, w in table:
            cell[y, p] = cell.get((y, p), 0) + w
        if self.classes == "seen on each axis":
            true, predicted = sorted(set(table.truth)), sorted(set(table.output))
        elif self.classes == "seen, and at least two":
            seen = CLASSES["seen"](table)
            true = predicted = seen if len(seen) > 1 else [0, seen[0] or 1]
        else:
            true = predicted = CLASSES[self.classes](table)
        if self.order != "ascending":
            true, predicted = true[::-1], predicted[::-1]
        if self.rows == "truth":
            return tuple(tuple(cell.get((y, p), 0) for p in predicted) for y in true)
        return tuple(tuple(cell.get((y, p), 0) for y in true) for p in predicted)


_ROWS = {"predictions": "rows are predictions", "truth": "rows are the truth"}
_ORDERS = {"ascending": "labels rise", "descending": "labels fall"}
_LISTED = {
    "declared": "all declared classes are listed",
    "seen": "the classes that occur are listed",
    "seen on each axis": "each axis lists the classes that occur on it",
    "seen, and at least two": "the classes that occur are listed, and at least two",
}


def _conventions(listed: str, lopsided: Rows, gap: Rows) -> tuple[Convention, ...]:
    return (
        Convention("rows", _ROWS, lopsided),
        Convention("classes", {listed: ""} | _LISTED, gap),
        Convention("order", _ORDERS, lopsided),
    )


_LAYOUTS = [_Layout(*choices) for choices in product(_ROWS, _LISTED, _ORDERS)]
_THREE_CLASSES = ([0, 1, 2, 2], [0, 1, 2, 1])
_LOPSIDED = ([0, 0, 0, 0, 0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 1, 0, 0, 1, 1, 1])
_matrix = Formula(
    id="confusion-matrix",
    source="Lindholm and others (2022), Machine Learning: A First Course, chapter 4",
    title="Confusion matrix",
    latex=r"\begin{pmatrix}\mathrm{TN}&\mathrm{FN}\\\mathrm{FP}&\mathrm{TP}\end{pmatrix}",
    statement="Rows are predictions and columns are the truth, negative first.",
    domain=LABELS,
    shape="array",
    definition=_Layout(),
    fast=confusion_matrix,
    working=show_cells,
    traits=frozenset({"total", "counts"}),
    bounds=(0, np.inf),
    conventions=_conventions("declared", _LOPSIDED, ([1, 1], [1, 1])),
    variants=tuple(Variant(vars(layout), layout) for layout in _LAYOUTS),
).declare()
replace(
    _matrix,
    id="confusion-matrix:multiclass",
    title="Confusion matrix, many classes",
    latex=r"C_{jk}=\sum_i w_i\,\mathbb{1}[\hat y_i=j,\ y_i=k]",
    statement="Rows are predictions and columns are the truth.",
    domain=CLASS_LABELS,
    definition=_Layout(classes="seen"),
    fast=partial(confusion_matrix, multiclass=True),
    working=show_classes,
    conventions=_conventions("seen", _THREE_CLASSES, ([0, 3], [0, 2])),
).declare()


def _no_correlation(table: Table) -> Undefined:
    rows = [(y, p) for y, p, w in table if w]
    if len(set(rows)) > 1:
        one_true_class = len({y for y, _ in rows}) == 1
        return Undefined("one class" if one_true_class else "constant predictions", ("0",))
    if all(y == p for y, p in rows):
        return Undefined("one class, all right", ("0", "1"))
    return Undefined("one class, all wrong", ("0", "-1"))


def _mcc(table: Table, product_as: Callable[[Number], Number] = lambda exact: exact) -> Scalar:
    tn, fn, fp, tp = count(table)
    margins = product_as((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (tp * tn - fp * fn) / sqrt(margins) if margins > 0 else _no_correlation(table)


def _correlation(table: Table) -> Scalar:
    """Pearson's correlation of the two columns, each written as one indicator a class."""
    cells = tallies(table).values()
    true, predicted = [c.tp + c.fn for c in cells], [c.tp + c.fp for c in cells]
    n = table.total
    covariance = n * sum(c.tp for c in cells) - sum(map(lambda t, p: t * p, true, predicted))
    variances = (n**2 - sum(t**2 for t in true)) * (n**2 - sum(p**2 for p in predicted))
    return covariance / sqrt(variances) if variances else _no_correlation(table)


def _mcc_conditioning(table: Table, error: float) -> float:
    """Matthews wrote it in shares of the rows, which cancel where one class dominates.

    That is allowed for in float64 alone. In float32 the same cancellation costs whole digits.
    """
    margins = [m for c in tallies(table).values() for m in (c.tp + c.fn, c.tp + c.fp) if m]
    return margin_conditioning(table, error) + 2.0**-50 * float(
        table.total / min(margins, default=1)
    )


def _wrapped(bits: int) -> Mistake:
    half = 1 << bits - 1
    return instead(
        "integer-wrap-around",
        f"the product of the margins wraps around in {bits}-bit integers",
        partial(_mcc, product_as=lambda exact: (exact + half) % (2 * half) - half),
    )


_binary_mcc = Formula(
    id="mcc",
    source="Matthews (1975); for many classes, Gorodkin (2004)",
    aliases=("matthews",),
    title="Matthews correlation coefficient",
    latex=r"\mathrm{MCC}=\frac{\mathrm{TP}\cdot\mathrm{TN}-\mathrm{FP}\cdot\mathrm{FN}}"
    r"{\sqrt{P\,N\,P^{*}N^{*}}}",
    statement="The correlation of truth and prediction.",
    domain=LABELS,
    definition=_mcc,
    fast=mcc,
    resampled=lambda resamples: _mcc_of_cells(resampled_cells(resamples)),
    working=show_cells,
    traits=frozenset({"symmetric", "class-blind", "multiplies-counts"}),
    bounds=(-1, 1),
    perfect=1,
    no_skill=Fraction(0),
    identity=_correlation,
    identity_statement="It is Pearson's correlation of the two columns.",
    conditioning=_mcc_conditioning,
    mistakes=(
        _wrapped(64),
        _wrapped(32),
    ),
).declare()
replace(
    _binary_mcc,
    id="mcc:multiclass",
    aliases=(),
    title="Matthews correlation coefficient, many classes",
    latex=r"\frac{n\sum_k\mathrm{TP}_k-\sum_k P_kP_k^{*}}"
    r"{\sqrt{(n^2-\sum_k P_k^2)(n^2-\sum_k P_k^{*2})}}",
    domain=CLASS_LABELS,
    definition=_correlation,
    working=show_classes,
    identity=None,
    mistakes=(),
).declare()
