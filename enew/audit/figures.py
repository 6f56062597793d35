"""The confusion matrix, the curves and the residuals, thinned to what a plot can show."""

from collections.abc import Iterator

import numpy as np

from enew.audit.predictions import Predictions
from enew.estimators.formulas import pr_curve, roc
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.table import FloatTable
from enew.properties.records.figures import Figure, Mark, Panel, Series, TextTable
from enew.reports.words import count, number

_POINTS = 600
_WIDEST_MATRIX = 20


def figures(data: Predictions) -> Iterator[Figure]:
    if data.cells:
        yield _confusion(data.cells, data.classes)
    if data.scores and np.bincount(data.scores.truth, data.scores.weight, 2).all():
        yield _curves(data.scores)
    if data.targets:
        yield _residuals(data.targets)


def _confusion(cells: FloatTable, classes: tuple[str, ...]) -> Figure:
    matrix = np.zeros((len(classes), len(classes)))
    matrix[cells.output, cells.truth] = cells.weight
    caption = "Rows are predictions and columns are the truth."
    if len(classes) > _WIDEST_MATRIX:
        np.fill_diagonal(matrix, 0)
        commonest = np.argsort(-matrix, axis=None, kind="stable")[:_WIDEST_MATRIX]
        pairs = zip(*np.unravel_index(commonest, matrix.shape), strict=True)
        rows = [[classes[p], classes[y], number(matrix[p, y], 9)] for p, y in pairs if matrix[p, y]]
        table = TextTable(header=["predicted", "true", "count"], rows=rows)
        caption = f"The commonest confusions among {len(classes):,} classes."
    else:
        names = [["TN ", "FN "], ["FP ", "TP "]] if len(classes) == 2 else None
        rows = [
            [f"predicted {label}"]
            + [(names[p][y] if names else "") + _amount(n) for y, n in enumerate(matrix[p])]
            for p, label in enumerate(classes)
        ]
        table = TextTable(header=["", *(f"true {label}" for label in classes)], rows=rows)
    return Figure(id="confusion-matrix", title="Confusion matrix", caption=caption, tables=[table])


def _amount(weight: float) -> str:
    return f"{weight:,.0f}" if weight.is_integer() else number(weight, 6)


def _curves(rows: FloatTable) -> Figure:
    prevalence = float(np.average(rows.truth, weights=rows.weight))
    fpr, tpr, _ = roc(rows.truth, rows.output, sample_weight=rows.weight)
    receiver = Panel(
        title="ROC",
        x_label="false positive rate",
        y_label="true positive rate",
        series=[_line(*_thinned(fpr, tpr)), _trivial([0, 1])],
    )
    precision, recall, _ = pr_curve(rows.truth, rows.output, sample_weight=rows.weight)
    recall, precision = _thinned(recall, precision)
    # In steps, as average precision sums it: each precision holds back to the recall before it.
    steps = _line(np.append(0, recall.repeat(2)[:-1]), precision.repeat(2))
    retrieval = Panel(
        title="Precision-recall",
        x_label="recall",
        y_label="precision",
        series=[steps, _trivial([prevalence] * 2)],
    )
    caption = "Each point is one threshold. Tied scores move as one step."
    return Figure(id="curves", title="Curves", caption=caption, panels=[receiver, retrieval])


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points evenly spaced along the curve."""
    if len(x) <= _POINTS:
        return x, y
    along = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    kept = np.unique(along.searchsorted(np.linspace(0, along[-1], _POINTS)))
    return x[kept], y[kept]


def _line(x: Floats, y: Floats) -> Series:
    return Series(label="these scores", x=x.round(5).tolist(), y=y.round(5).tolist())


def _trivial(y: list[float]) -> Series:
    return Series(label="trivial predictor", x=[0, 1], y=y, style="dashed", colour=7)


def _residuals(rows: FloatTable) -> Figure:
    residual = rows.output - rows.truth
    n = len(residual)
    drawn = np.random.default_rng(0).choice(n, min(n, _POINTS), replace=False)
    kept = np.unique([*drawn, residual.argmin(), residual.argmax()])
    points = Series(
        label="", x=rows.output[kept].tolist(), y=residual[kept].tolist(), style="points"
    )
    shares = np.linspace(0, 1, 201)
    spread = Series(label="", x=shares.round(3).tolist(), y=np.quantile(residual, shares).tolist())
    zero = [Mark(axis="y", at=0, label="")]
    panels = [
        Panel(title=title, x_label=x_label, y_label="residual", series=[series], marks=zero)
        for title, x_label, series in (
            ("Against the prediction", "prediction", points),
            ("From lowest to highest", "share of rows", spread),
        )
    ]
    caption = "A residual is the prediction less the truth."
    if n > len(kept):
        caption += f" The points are a sample of {count(len(kept), 'row')}, with both extremes."
    return Figure(id="residuals", title="Residuals", caption=caption, panels=panels)
