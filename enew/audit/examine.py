"""One audit, from a file to its record."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from enew.audit import claims, intervals, selection
from enew.audit.alternatives import by_fold
from enew.audit.by_class import by_class
from enew.audit.cautions import cautions
from enew.audit.comparisons import Measured, compare
from enew.audit.figures import figures
from enew.audit.hazards import OF_THE_TRUTH, hazards
from enew.audit.models import Wanted
from enew.audit.options import ReadOptions
from enew.audit.predictions import QUANTITIES, Predictions
from enew.audit.reading import read
from enew.audit.resampling import Draws
from enew.audit.trivial import trivial
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.records.audit import Audit, AuditedModel, Claim, Hazard, Measure
from enew.properties.records.errors import UsageError
from enew.reports.words import listed

if TYPE_CHECKING:
    from enew.subjects.sources import Source


def examine(
    source: Any,
    columns: Wanted,
    *,
    positive: str | None = None,
    stated: Sequence[str] = (),
    against: "Source | None" = None,
    options: ReadOptions | None = None,
) -> Audit:
    """``source`` is a path or a DataFrame."""
    parsed = [claims.parse(text) for text in stated]
    wants_quantities = any(one.formula.domain in QUANTITIES for one in parsed)
    options = replace(options or ReadOptions(), wants_quantities=wants_quantities)
    loaded = read(source, columns, positive, options)
    pa.default_memory_pool().release_unused()  # the file's text, which Arrow would hold on to
    models, notes = loaded.models, loaded.notes
    selection.check_parameters(models[0])
    answers: list[Claim] = []
    if against:
        from enew.audit.against import ask_subject

        answers = ask_subject(against, models[0], notes)
        notes += [f"--against was given {models[0].name}, the first model."] if models[1:] else []
    draws = Draws.of(models[0])
    models[:] = [data.by_score() for data in models]
    judged = _judged(parsed, models)
    claimed = [FORMULAS[claim.formula] for claim in judged]
    leaders = selection.leading(max(models, key=lambda data: data.are_probabilities), claimed)
    measured = [_measured(data, leaders, draws) for data in models]
    records = [_model(each, leaders, draws) for each in measured]
    data, first = models[0], records[0]
    if left_out := [f.id for f in selection.fitting(data) if f.id not in first.values]:
        notes.append(f"Too slow on this file to be computed unless claimed: {listed(left_out)}.")
    comparisons = list(compare(measured, leaders, draws.units))
    return Audit(
        values=first.values,
        file=Path(source).name if isinstance(source, str | os.PathLike) else "DataFrame",
        rows=loaded.rows,
        task=_task(data),
        columns=first.columns,
        classes=list(data.classes),
        positive=data.classes[1] if data.binary else None,
        threshold=data.threshold if data.thresholded else None,
        queries=len(data.queries.truth) if data.queries else None,
        groups=None if data.group is None else draws.units,
        notes=notes,
        trivial=trivial(data)[1],
        method=intervals.method(data, draws),
        cautions=cautions(data, draws.units, first.measures, comparisons),
        measures=first.measures,
        models=records,
        comparisons=comparisons,
        hazards=list(_hazards(measured, leaders)),
        claims=judged + answers,
        figures=list(figures(models)),
        enew=version("enew"),
    )


def _judged(parsed: list[claims.Stated], models: list[Predictions]) -> list[Claim]:
    names = [data.name for data in models]
    for one in (one for one in parsed if one.model and one.model not in names):
        raise UsageError(
            f"--claim: there is no model {one.model!r}. The models are {listed(names)}."
        )
    judged = []
    for data in models:
        own = [one for one in parsed if (one.model or names[0]) == data.name]
        judged += claims.judge_together(own, data, [m for m in models if m is not data])
    return judged


def _measured(data: Predictions, leaders: list[Formula], draws: Draws) -> Measured:
    formulas = selection.shown(data, [formula for formula in leaders if data.table(formula)])
    values = {formula.id: data.value(formula) for formula in formulas}
    return Measured(data, values, draws.replicates(data, formulas, leaders))


def _model(measured: Measured, leaders: list[Formula], draws: Draws) -> AuditedModel:
    data, values, replicates = measured
    formulas = [FORMULAS[id] for id in values]
    ends, folds = intervals.intervals(data, values, replicates, draws), by_fold(data, formulas)
    blind = trivial(data)[0]
    measures = [
        Measure(
            formula=formula.id,
            title=formula.title,
            latex=formula.latex,
            parameters={p.name: data.settings[p.name] for p in formula.parameters},
            leads=formula in leaders,
            value=values[formula.id],
            interval=ends.get(formula.id),
            trivial=_without_dust(formula, blind.value(formula)),
            mean_of_folds=float(np.mean(folds[formula.id])) if folds else None,
        )
        for formula in formulas
    ]
    return AuditedModel(
        name=data.name,
        columns=dict(data.columns),
        # Whoever asks for mcc should find it, however many classes there are.
        values={**values, **{id.removesuffix(":multiclass"): v for id, v in values.items()}},
        measures=measures,
        by_class=list(by_class(data)),
    )


def _hazards(measured: list[Measured], leaders: list[Formula]) -> Iterator[Hazard]:
    """One that several models share, such as imbalance, is given for the first that has it."""
    seen: set[str] = set()
    for data, values, _ in measured:
        formulas = [f for f in map(FORMULAS.__getitem__, values) if f.resampled or f in leaders]
        for hazard in hazards(data, formulas, values):
            if hazard.id not in OF_THE_TRUTH & seen:
                seen.add(hazard.id)
                yield hazard.model_copy(update={"model": data.name if measured[1:] else ""})


def _without_dust(formula: Formula, value: float) -> float:
    """The mean's R² is 0, not −2e-16. So is the prevalence's calibration error."""
    expected = formula.no_skill == 0 or formula.id.startswith(("ece", "mce"))
    return 0.0 if expected and abs(value) < 1e-9 else value


def _task(data: Predictions) -> str:
    classification = "binary" if data.binary else "multi-class"
    tasks = {classification: data.labels, "regression": data.targets, "ranking": data.queries}
    return " or ".join(task for task, table in tasks.items() if table)
