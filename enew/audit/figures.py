"""Confusion matrix, curves, calibration and residuals, thinned to what a plot can show."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from enew.audit.predictions import Predictions
from enew.estimators.formulas import calibration_curve, pr_curve, roc
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.table import FloatTable
from enew.properties.records.figures import Figure, Mark, Panel, Series, TextTable
from enew.reports.words import count, number

_POINTS = 600
_WIDEST_MATRIX = 20


def figures(models: Sequence[Predictions]) -> Iterator[Figure]:
    """Curves share their panels. Each model has its own matrix and residuals."""

    def own(figure: Figure, place: int) -> Figure:
        id, title = f"{figure.id}-{place + 1}", f"{figure.title} of {models[place].name}"
        update = {"id": id if place else figure.id, "title": title}
        return figure.model_copy(update=update) if models[1:] else figure

    for place, data in enumerate(models):
        if data.cells:
            yield own(_confusion(data.cells, data.classes, data.binary), place)
    scored = {data.name: data.scores for data in models if data.scores}
    first = models[0].first
    if scored and np.bincount(first.truth, first.weight, 2).all():
        yield _curves(scored)
    if probable := [data for data in models if data.are_probabilities]:
        yield _calibration(probable)
    for place, data in enumerate(models):
        if data.targets:
            yield own(_residuals(data.targets), place)


def _confusion(cells: FloatTable, classes: tuple[str, ...], binary: bool) -> Figure:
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
        names = [["TN ", "FN "], ["FP ", "TP "]] if binary else None
        rows = [
            [f"predicted {label}"]
            + [(names[p][y] if names else "") + _amount(n) for y, n in enumerate(matrix[p])]
            for p, label in enumerate(classes)
        ]
        table = TextTable(header=["", *(f"true {label}" for label in classes)], rows=rows)
    return Figure(id="confusion-matrix", title="Confusion matrix", caption=caption, tables=[table])


def _amount(weight: float) -> str:
    return f"{weight:,.0f}" if weight.is_integer() else number(weight, 6)


def _curves(models: Mapping[str, FloatTable]) -> Figure:
    receivers, retrievals = [], []
    for name, rows in models.items():
        fpr, tpr, _ = roc(rows.truth, rows.output, sample_weight=rows.weight)
        receivers.append(_line(name, *_thinned(fpr, tpr)))
        precision, recall, _ = pr_curve(rows.truth, rows.output, sample_weight=rows.weight)
        recall, precision = _thinned(recall, precision)
        # In steps, as average precision sums it: a precision holds back to the recall before it.
        retrievals.append(_line(name, np.append(0, recall.repeat(2)[:-1]), precision.repeat(2)))
    prevalence = float(np.average(rows.truth, weights=rows.weight))
    receiver = Panel(
        title="ROC",
        x_label="false positive rate",
        y_label="true positive rate",
        series=[*receivers, _guide("trivial predictor", [0, 1])],
    )
    retrieval = Panel(
        title="Precision-recall",
        x_label="recall",
        y_label="precision",
        series=[*retrievals, _guide("trivial predictor", [prevalence] * 2)],
    )
    caption = "Each point is one threshold. Tied scores move as one step."
    return Figure(id="curves", title="Curves", caption=caption, panels=[receiver, retrieval])


def _calibration(models: Sequence[Predictions]) -> Figure:
    bins, series = int(models[0].settings["n_bins"]), []
    for data in models:
        rows = data.scores or data.class_scores
        assert rows
        happened, said = calibration_curve(rows.truth, rows.output, bins, sample_weight=rows.weight)
        series.append(_line(data.name, said, happened).model_copy(update={"style": "line-points"}))
    binary = models[0].binary
    panel = Panel(
        x_label="predicted probability" if binary else "probability of the likeliest class",
        y_label="share of positives" if binary else "share of rows where that class is true",
        series=[*series, _guide("perfect calibration", [0, 1])],
    )
    caption = (
        f"Each point is one of {bins} bins of equal width. Below the diagonal, the probabilities "
        "are too high."
    )
    return Figure(id="calibration", title="Calibration", caption=caption, panels=[panel])


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points evenly spaced along the curve."""
    if len(x) <= _POINTS:
        return x, y
    along = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    kept = np.unique(along.searchsorted(np.linspace(0, along[-1], _POINTS)))
    return x[kept], y[kept]


def _line(label: str, x: Floats, y: Floats) -> Series:
    return Series(label=label, x=x.round(5).tolist(), y=y.round(5).tolist())


def _guide(label: str, y: list[float]) -> Series:
    return Series(label=label, x=[0, 1], y=y, style="dashed", colour=7)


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
