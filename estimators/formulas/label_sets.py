"""Formulas on rows that may each have several labels."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from inspect import signature
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.cells import count
from enew.estimators.formulas.class_scores import AVERAGED, averages, other_averages, over_columns
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import LABEL_COLUMNS
from enew.estimators.spec.exact import Exact, Undefined
from enew.estimators.spec.formula import FORMULAS, Formula, Variant, like
from enew.estimators.spec.lift import COLUMNS, ROWS, Lifting, MeanOfParts, lift
from enew.estimators.spec.mistakes import Definition, Mistake, instead
from enew.estimators.spec.table import Table

__all__ = ["confusion_matrix_multilabel", "hamming_loss", "multilabel", "subset_accuracy"]


def _label_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Flags, Flags]:
    truth, predicted = inputs.matrices(y_true, y_pred, "y_pred")
    return inputs.indicators(truth, "y_true"), inputs.indicators(predicted, "y_pred")


def subset_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The share of rows that are right in every label. Both arguments are 0/1 arrays (n, L).

    >>> subset_accuracy([[1, 0], [1, 1]], [[1, 0], [1, 0]])
    0.5
    """
    return inputs.mean_of_rows(np.equal(*_label_pair(y_true, y_pred)).all(1), sample_weight)


def hamming_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The share of wrong cells in 0/1 arrays (n, L).

    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [1, 0]])
    0.25
    """
    return inputs.mean_of_rows(np.not_equal(*_label_pair(y_true, y_pred)).mean(1), sample_weight)


def confusion_matrix_multilabel(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> Floats:
    """For each label, [[TN, FN], [FP, TP]], as ``confusion_matrix`` has it."""
    truth, predicted = _label_pair(y_true, y_pred)
    weight = inputs.weights(sample_weight, truth)
    cells = [np.bincount(column, weight, 4) for column in (2 * predicted + truth).T]
    return np.reshape(cells, (-1, 2, 2)).astype(float)


def multilabel(
    metric: Callable[..., float],
    y_true: ArrayLike,
    output: ArrayLike,
    *,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
    **options: Any,
) -> float:
    """A binary ``metric`` on arrays (n, L), such as ``f1`` on labels or ``roc_auc`` on scores.

    ``average`` is "macro", "weighted" or "micro" over the columns, or "samples" over the rows.

    >>> from enew.estimators import recall
    >>> multilabel(recall, [[1, 0], [1, 1]], [[1, 0], [1, 0]], average="samples")
    0.75
    """
    truth, given = inputs.matrices(y_true, output, "y_score")
    flags, metric = inputs.indicators(truth, "y_true"), partial(metric, **options)
    if average != "samples":
        return over_columns(metric, flags, given, average, sample_weight)
    rows = np.ascontiguousarray(np.hstack([truth, given]))
    _, first, row = np.unique(rows.view(f"V{rows.strides[0]}"), True, True)
    values = np.array([metric(flags[at], given[at]) for at in first])
    return inputs.mean_of_rows(values[row.ravel()], sample_weight)


def _fast(flat: Formula, average: str) -> Callable[..., float]:
    def fast(y_true: Any, *given: Any, sample_weight: Any = None, **named: Any) -> float:
        output, *values = given or [named.pop(flat.domain.output.name)]

        def metric(y: Array, p: Array, **weights: Any) -> Any:
            return flat.fast(y, p, *values, **named, **weights)

        return multilabel(metric, y_true, output, average=average, sample_weight=sample_weight)

    # A caller reads the arguments' names from the signature.
    names = (*flat.signature, "sample_weight")
    vars(fast)["__signature__"] = signature(flat.fast).replace(
        parameters=[signature(flat.fast).parameters[name] for name in names]
    )
    return fast


def _matrices(rows_are_truth: bool) -> Definition:
    def definition(table: Table) -> Any:
        each = (count(part) for _, part in COLUMNS.parts(table))
        if rows_are_truth:
            return tuple(((c.tn, c.fp), (c.fn, c.tp)) for c in each)
        return tuple(((c.tn, c.fn), (c.fp, c.tp)) for c in each)

    return definition


def _show(table: Table) -> str:
    wrong = np.not_equal(table.truth, table.output)
    return f"{wrong.sum()} of {wrong.size} cells are wrong, in {wrong.any(1).sum()} rows"


def _wrong_cells(table: Table) -> Fraction:
    return table.mean_by_row(lambda y, p: sum(a != b for a, b in zip(y, p, strict=True)))


_ZHANG = "Zhang and Zhou (2014), A review on multi-label learning algorithms"
_LABELS: dict[str, Any] = {
    "source": _ZHANG,
    "domain": LABEL_COLUMNS,
    "working": _show,
    "traits": frozenset({"symmetric", "order-blind"}),
    "bounds": (0, 1),
}
Formula(
    id="subset-accuracy",
    aliases=("exact-match",),
    title="Subset accuracy",
    latex=r"\frac1n\sum_i\mathbb{1}[\hat y_i=y_i]",
    statement="The share of rows that are right in every label.",
    definition=lambda table: table.mean_by_row(lambda y, p: int(y == p)),
    fast=subset_accuracy,
    perfect=1,
    mistakes=(
        instead(
            "cells", "right cells are counted", lambda t: 1 - _wrong_cells(t) / len(t.truth[0])
        ),
    ),
    **_LABELS,
).declare()
Formula(
    id="hamming-loss",
    title="Hamming loss",
    latex=r"\frac1{nL}\sum_{i,j}\mathbb{1}[\hat y_{ij}\neq y_{ij}]",
    statement="The share of wrong cells. With one label a row, use error-rate.",
    definition=lambda table: _wrong_cells(table) / len(table.truth[0]),
    fast=hamming_loss,
    perfect=0,
    mistakes=(instead("distance", "it is not divided by the number of labels", _wrong_cells),),
    **_LABELS,
).declare()
Formula(
    id="confusion-matrix:multilabel",
    title="Confusion matrix of each label",
    latex=FORMULAS["confusion-matrix"].latex,
    statement="One matrix for each label, in an array of shape (L, 2, 2).",
    shape="array",
    definition=_matrices(False),
    fast=confusion_matrix_multilabel,
    conventions=(
        replace(FORMULAS["confusion-matrix"].conventions[0], witness=([[1, 1]], [[0, 1]])),
    ),
    variants=(Variant({"rows": "truth"}, _matrices(True)),),
    **like(_LABELS, traits=frozenset({"total", "counts"}), bounds=(0, math.inf)),
).declare()


def _zeros_left_out(flat: Formula, over: Lifting) -> Mistake:
    """As when 2PR/(P + R) gives NaN, and the mean skips NaN."""

    def unless_0(part: Table) -> Exact:
        return flat.definition(part) or Undefined("a score of 0")

    words = f"a {over.part} with no true positive is left out of the mean, though its score is 0"
    return instead("zeros-left-out", words, MeanOfParts(unless_0, over, "left out"))


_LIFTINGS = averages(COLUMNS) | {"samples": ROWS}
_FORMS = like(AVERAGED, samples=("\\frac1n\\sum_i r(y_i,\\hat y_i)", ""))
for _id, _average in (
    *product(("precision", "tpr", "f1", "f-beta", "jaccard"), _LIFTINGS),
    *product(("roc-auc", "average-precision"), ["macro"]),
):
    _flat = FORMULAS[_id]
    _suffix = "samples" if _average == "samples" else f"multilabel-{_average}"
    _dropping = [_zeros_left_out(_flat, _LIFTINGS[_average])] if _id in ("f1", "f-beta") else []
    lift(
        replace(_flat, mistakes=tuple(m for m in _flat.mistakes if "average" not in m.id)),
        _LIFTINGS[_average],
        [*other_averages(_flat, _LIFTINGS, _average), *_dropping],
        id=f"{_id}:{_suffix}",
        aliases=tuple(f"{alias}:{_suffix}" for alias in _flat.aliases),
        title=f"{_flat.title}, several labels, {_average} average",
        latex=_FORMS[_average][0],
        statement=f"r is {_id} of one row's labels."
        if _average == "samples"
        else f"r is {_id} of one label's column. The columns are {_FORMS[_average][1]}.",
        source=_ZHANG,
        fast=_fast(_flat, _average),
        constant=None,
    )
