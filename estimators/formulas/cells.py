"""The four cells of a confusion matrix, exactly and in NumPy."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.exact import Number, text
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table, kept_with_its_argument


class Cells(NamedTuple):
    """Exact numbers for a definition; floats, or arrays with one entry a class, for NumPy."""

    tn: Any
    fn: Any
    fp: Any
    tp: Any

    @property
    def n(self) -> Any:
        return self.tn + self.fn + self.fp + self.tp


@kept_with_its_argument
def tallies(table: Table) -> dict[float, Cells]:
    """Each label that is seen in either column, against the rest."""
    tp, fn, fp = (defaultdict[float, Number](int) for _ in range(3))
    for truth, predicted, weight in table:
        if truth == predicted:
            tp[truth] += weight
        else:
            fn[truth] += weight
            fp[predicted] += weight
    n = table.total
    return {
        k: Cells(n - fn[k] - fp[k] - tp[k], fn[k], fp[k], tp[k]) for k in sorted({*tp, *fn, *fp})
    }


def count(table: Table, positive: float = 1) -> Cells:
    return tallies(table).get(positive) or Cells(table.total, 0, 0, 0)


def show_cells(table: Table) -> str:
    cells = count(table)
    return f"TP={text(cells.tp)}, FP={text(cells.fp)}, FN={text(cells.fn)}, TN={text(cells.tn)}"


def show_classes(table: Table) -> str:
    seen = list(tallies(table).items())
    shown = [f"class {k}: TP={text(c.tp)}, FP={text(c.fp)}, FN={text(c.fn)}" for k, c in seen[:4]]
    return "; ".join(shown) + (f"; {len(seen) - 4} more" if len(seen) > 4 else "")


def binary_cells(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None, positive: object
) -> Cells:
    truth, predicted = inputs.label_pair(y_true, y_pred)
    is_true, is_predicted = inputs.positives(positive, y_true=truth, y_pred=predicted)
    weight = inputs.weights(sample_weight, truth)
    return Cells(*np.bincount(2 * is_predicted + is_true, weight, minlength=4).astype(float))


def class_cells(y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None) -> Cells:
    """Each label seen in either column against the rest."""
    truth, predicted, classes = inputs.class_indices(*inputs.label_pair(y_true, y_pred))
    weight = inputs.weights(sample_weight, truth)
    wrong = truth != predicted

    def tally(labels: inputs.Indices, rows: inputs.Flags, weight: inputs.Floats | None) -> Array:
        return np.bincount(labels, rows if weight is None else rows * weight, minlength=classes)

    def split(weight: inputs.Floats | None) -> Cells:
        tp = tally(truth, ~wrong, weight)
        fn, fp = tally(truth, wrong, weight), tally(predicted, wrong, weight)
        return Cells(tp.sum() + fn.sum() - tp - fn - fp, fn, fp, tp)

    cells = split(weight)
    if weight is None:
        return cells
    # TN is a difference of rounded sums, so whole counts decide where it is exactly 0.
    return cells._replace(tn=np.where(split(np.sign(weight)).tn > 0, np.maximum(cells.tn, 0), 0))


@kept_with_its_argument
def resampled_cells(resamples: Resamples) -> Cells:
    """With a row for each resample, and a column for each class."""
    truth, predicted, _ = resamples.table.arrays()
    wrong, classes = truth != predicted, resamples.table.classes
    tp = resamples.totals(truth, classes, ~wrong)
    fn, fp = (resamples.totals(column, classes, wrong) for column in (truth, predicted))
    return Cells(np.maximum((tp + fn).sum(1, keepdims=True) - tp - fn - fp, 0), fn, fp, tp)


def margin_conditioning(table: Table, error: float) -> float:
    """A cell found by subtraction errs by a share of the total weight, not of itself.

    Dividing by a margin multiplies that by total / margin. Whole counts subtract exactly.
    """
    if all(weight.denominator == 1 for _, _, weight in table):
        return 0.0
    cells = tallies(table).values()
    margins = [m for c in cells for m in (c.tp + c.fn, c.tp + c.fp, c.tn + c.fn, c.tn + c.fp) if m]
    return error * float(table.total / min(margins)) if margins else 0.0
