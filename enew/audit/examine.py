"""One audit, from a file to its record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from enew.audit import claims, intervals
from enew.audit.alternatives import by_fold
from enew.audit.figures import figures
from enew.audit.hazards import hazards
from enew.audit.predictions import Predictions
from enew.audit.reading import read
from enew.estimators.spec.formula import Formula
from enew.properties.records.audit import Audit, Measure
from enew.reports.words import number

if TYPE_CHECKING:
    from enew.subjects.sources import Source


def examine(
    path: Path,
    columns: Mapping[str, str],
    *,
    positive: str | None = None,
    stated: Sequence[str] = (),
    against: "Source | None" = None,
) -> Audit:
    parsed = [claims.parse(text) for text in stated]
    loaded = read(path, columns, positive)
    data, notes = loaded.data, loaded.notes
    judged = [claims.judge(one, data) for one in parsed]
    if against:
        from enew.audit.against import ask_subject

        judged += ask_subject(against, data, notes)
    values = {formula.id: data.value(formula) for formula in data.formulas()}
    trivial, says = _trivial(data)
    return Audit(
        # Whoever asks for mcc should find it, however many classes there are.
        values=values | {name.removesuffix(":multiclass"): v for name, v in values.items()},
        file=path.name,
        rows=len(data.first.truth),
        task=_task(data),
        columns=loaded.columns,
        classes=list(data.classes),
        positive=data.classes[1] if data.binary else None,
        notes=notes,
        trivial=says,
        method=intervals.method(len(data.first.truth)),
        measures=list(_measures(data, values, trivial)),
        hazards=list(hazards(data, values)),
        claims=judged,
        figures=list(figures(data)),
        enew=version("enew"),
    )


def _measures(
    data: Predictions, values: Mapping[str, float], trivial: Predictions
) -> Iterator[Measure]:
    formulas = data.formulas()
    ends, folds = intervals.intervals(data, values), by_fold(data, formulas)
    for formula in formulas:
        yield Measure(
            formula=formula.id,
            title=formula.title,
            latex=formula.latex,
            value=values[formula.id],
            interval=ends.get(formula.id),
            trivial=_without_dust(formula, trivial.value(formula)),
            mean_of_folds=float(np.mean(folds[formula.id])) if folds else None,
        )


def _trivial(data: Predictions) -> tuple[Predictions, str]:
    """The best that can be done without looking at a row."""
    says = []
    if rows := data.labels:
        commonest = np.bincount(rows.truth, rows.weight).argmax()
        data = replace(data, labels=rows.changed(output=np.full_like(rows.truth, commonest)))
        says.append(f"the commonest class, {data.classes[commonest]}")
    for kind, what in (("scores", "the prevalence as its score"), ("targets", "the mean")):
        if rows := getattr(data, kind):
            mean = np.average(rows.truth, weights=rows.weight)
            data = replace(data, **{kind: rows.changed(output=np.full(len(rows.truth), mean))})
            says.append(f"{what}, {number(mean, 4)}")
    return data, f"The trivial predictor always gives {', and '.join(says)}."


def _without_dust(formula: Formula, value: float) -> float:
    """The mean's R² is 0, not −2e-16."""
    return 0.0 if formula.no_skill == 0 and abs(value) < 1e-9 else value


def _task(data: Predictions) -> str:
    classification = "binary" if data.binary else "multi-class"
    tasks = {classification: data.labels, "regression": data.targets}
    return " or ".join(task for task, table in tasks.items() if table)
