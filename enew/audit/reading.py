"""From a file to each model's Predictions, for the task that its columns show."""

import math
import os
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.audit import other_tasks, whole_numbers
from enew.audit.class_columns import ClassColumns, class_columns
from enew.audit.folds import folds_of
from enew.audit.mistaken_scores import refuse_mistaken_scores
from enew.audit.models import ModelColumns, Wanted, models_of
from enew.audit.options import ReadOptions
from enew.audit.predictions import THRESHOLD, Predictions
from enew.audit.queries import QueryRows
from enew.audit.results import ByItem, by_item, results_of
from enew.audit.selection import ASK_FOR_THRESHOLD
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.table import FloatTable
from enew.properties.records.errors import UsageError
from enew.reports.words import listed, number
from enew.tables.gaps import complete_rows
from enew.tables.labels import MAX_CLASSES, Classes, Coded, classes_of, encode, identities, key_of
from enew.tables.numerals import decimal_mark, is_number, numbers
from enew.tables.sheet import Sheet, read_sheet, sheet_of_frame
from enew.tables.text_column import TextColumn

_NAMES = ("fold", "group", "query", "model", "item", "protected")
_TAKES = {
    "ranking": ("--query", "--score"),
    "regression": ("--prediction", "--lower"),
    "multi-class": ("--prediction", "--class-scores"),
    "binary": (
        "--score",
        "--prediction",
        "--class-scores",
        "--positive",
        "--threshold",
        "--protected",
    ),
    "clustering": ("--prediction",),
    "survival": ("--event", "--score"),
    "text": ("--prediction",),
}


@dataclass(frozen=True)
class Loaded:
    models: list[Predictions]
    row_numbers: NDArray[np.int64]
    """Of the rows that were read, as the user sees them."""
    notes: list[str]
    fold_names: list[str]

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    @property
    def data(self) -> Predictions:
        return self.models[0]


def read(
    source: Any, wanted: Wanted, positive: str | None = None, options: ReadOptions | None = None
) -> Loaded:
    """``source`` is a path or a DataFrame."""
    options = options or ReadOptions()
    shared, models = models_of(wanted)
    _refuse_contradictions(shared, models[0], positive, options)
    named = shared | {key: name for model in models for key, name in model.names.items()}
    if models[0].result:  # the readers count a file's rows by the column under this key
        named["truth"] = named[models[0].result]
    if isinstance(source, str | os.PathLike):
        sheet = read_sheet(Path(source), named, options)
    else:
        sheet = sheet_of_frame(source, named)
    if models[0].result:
        sheet = replace(sheet, columns={k: c for k, c in sheet.columns.items() if k != "truth"})
    return _Interpretation(sheet, models, positive, options).loaded()


def _task_of(columns: Container[str], model: ModelColumns, options: ReadOptions) -> str | None:
    """As far as the options say. ``columns`` are the shared ones."""
    implied = {"ranking": "query" in columns, "survival": "event" in columns}
    implied["regression"] = bool(model.lower)
    return options.task or next((task for task in implied if implied[task]), None)


def _refuse_contradictions(
    shared: Mapping[str, str], model: ModelColumns, positive: str | None, options: ReadOptions
) -> None:
    task = _task_of(shared, model, options)
    given = {
        "--query": "query" in shared,
        "--score": bool(model.score),
        "--prediction": bool(model.prediction),
        "--class-scores": bool(model.class_scores),
        "--positive": positive is not None,
        "--threshold": options.threshold is not None,
        "--protected": "protected" in shared,
        "--lower": bool(model.lower),
        "--event": "event" in shared,
    }
    if model.result and (task or any(given.values())):
        option = next((option for option in given if given[option]), "--task")
        raise UsageError(f"--result is for a file with no truth, so {option} has no meaning.")
    takes = _TAKES.get(task or "", tuple(given))
    for option in (option for option in given if given[option] and option not in takes):
        raise UsageError(f"{option} has no meaning for a {task} task, which takes {listed(takes)}.")
    if task == "ranking" and "query" not in shared:
        raise UsageError("--task ranking needs --query, the column that names each row's query.")
    if task == "survival" and "event" not in shared:
        raise UsageError("--task survival needs --event, which says whether a time is an event's.")
    if task in ("clustering", "survival", "text") and "weight" in shared:
        raise UsageError(f"--weight has no meaning for a {task} task: its formulas count rows.")
    if options.threshold is not None and (model.prediction or not math.isfinite(options.threshold)):
        raise UsageError("--threshold is a number that cuts scores, in place of --prediction.")


class _Interpretation:
    def __init__(
        self, sheet: Sheet, models: list[ModelColumns], positive: str | None, options: ReadOptions
    ) -> None:
        self.models, self.options = models, options
        self.positive = None if positive is None else key_of(positive.strip(), ".")
        self.task = _task_of(sheet.columns, models[0], options)
        numeric = [column for key, column in sheet.columns.items() if key not in _NAMES]
        # Any text is a prediction, even an empty one or "NA".
        free_text = (
            ("truth", *(model.prediction for model in models)) if self.task == "text" else ()
        )
        self.mark = "." if free_text else decimal_mark(numeric, sheet.delimiter)
        words_are_labels = self.task in ("multi-class", "clustering")
        self.columns, dropped = complete_rows(
            sheet.columns, self.mark, options.drop_missing, words_are_labels, free_text
        )
        self.notes = [*sheet.notes, *dropped]
        self.fold_names: list[str] = []

    @property
    def truth(self) -> TextColumn:
        return self.columns["truth"]

    def loaded(self) -> Loaded:
        models = self._of_results() if self.models[0].result else self._of_predictions()
        rows = next(iter(self.columns.values())).rows
        return Loaded(models, rows, self.notes, self.fold_names)

    def _of_results(self) -> list[Predictions]:
        counts_attempts = "attempts" in self.columns or "k" in self.options.parameters
        found, by_row = [], self._by_row()
        for model in self.models:
            results = results_of(self.columns[model.result], self.mark)
            attempts = np.ones(len(results))
            if counts_attempts:
                attempts = other_tasks.attempts_in(self.columns, model.result, results, self.mark)
            means, tries = (self._by_item(each, by_row) for each in (results, attempts))
            self.notes += [note for note in means.notes if note not in self.notes]
            for name, mean in means.results.items():
                shared, rows = dict(means.shared), means.rows[name]
                weight = shared.pop("weight", None)
                data = Predictions(
                    results=FloatTable(np.zeros(len(mean)), mean / tries.results[name], weight),
                    name=name or model.name,
                    columns=model.described(self.columns),
                    parameters=self.options.parameters,
                    **shared,
                )
                if counts_attempts:
                    data = self._with_attempts(data, tries.results[name] * rows, mean * rows)
                found.append(data)
        return self._renumbered(found)

    def _by_item(self, values: Floats, by_row: dict[str, Any]) -> ByItem:
        if "item" in self.columns:
            return by_item(values, by_row, self.columns, self.options.drop_missing)
        return ByItem({"": values}, {"": np.ones(len(values))}, by_row, [])

    def _with_attempts(self, data: Predictions, attempts: Floats, passed: Floats) -> Predictions:
        k = data.parameters.get("k", 1)
        if too_few := int(np.sum(np.rint(attempts) < k)):
            raise UsageError(
                f"pass@{k:g} needs {k:g} attempts at every item, and {data.name} has fewer at "
                f"{too_few:,} of {len(attempts):,}. Lower k or, if each row is one attempt, name "
                "the column of its item with --item."
            )
        further = other_tasks.passes(attempts, passed, data.first.weight)
        return replace(data.with_further(*further), parameters={**data.parameters, "k": k})

    def _renumbered(self, models: list[Predictions]) -> list[Predictions]:
        """A group or a fold may have lost all its items."""
        group, fold = models[0].group, models[0].fold
        if group is not None:
            group = np.unique(group, return_inverse=True)[1]
        if fold is not None:
            kept, fold = np.unique(fold, return_inverse=True)
            self.fold_names = [self.fold_names[at] for at in kept]
        return [replace(data, group=group, fold=fold) for data in models]

    def _of_predictions(self) -> list[Predictions]:
        by_row = self._by_row()
        queries = QueryRows(self.columns["query"]) if "query" in self.columns else None
        by_row = queries.shared(by_row, self.columns) if queries else by_row
        weight = by_row.pop("weight", None)
        models = [
            Predictions(
                name=model.name,
                columns=model.described(self.columns),
                parameters=self.options.parameters,
                **by_row,
            )
            for model in self.models
        ]
        if queries:
            return self._ranked(models, queries, weight)
        for place, model in enumerate(self.models):
            if further := self._further(model, weight):
                models[place] = models[place].with_further(*further)
        has_points = self.task == "regression" and self.models[0].prediction
        return self._flat(models, weight) if has_points or not models[0].further else models

    def _further(self, model: ModelColumns, weight: Floats | None) -> other_tasks.Further | None:
        columns, mark = self.columns, self.mark
        if model.lower:
            lower, upper = columns[model.lower], columns[model.upper]
            return other_tasks.intervals(self.truth, lower, upper, mark, weight)
        if self.task == "survival":
            return other_tasks.survival(self.truth, columns["event"], columns[model.score], mark)
        if self.task == "clustering":
            return other_tasks.clusters(self.truth, columns[model.prediction], mark)
        if self.task == "text":
            return other_tasks.texts(self.truth, columns[model.prediction])
        return None

    def _by_row(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if column := self.columns.get("weight"):
            found["weight"] = numbers(column, self.mark)
            negative = "is a negative weight. Correct it, or delete the row."
            column.refuse(found["weight"] < 0, negative)
            if not found["weight"].any():
                raise UsageError(f"column {column.name!r}: every weight is 0. Leave out --weight.")
        if column := self.columns.get("fold"):
            found["fold"], self.fold_names = folds_of(column, self.mark)
        if column := self.columns.get("group"):
            found["group"] = identities(column)
            if not found["group"].any():
                raise UsageError(f"--group: column {column.name!r} holds only one group.")
        if column := self.columns.get("protected"):
            found["protected"], names = other_tasks.groups_in(column, self.mark)
            found["protected_names"] = tuple(names)
            too_many = f"is one more group than the limit of {MAX_CLASSES:,}."
            column.refuse(
                found["protected"] >= MAX_CLASSES, f"{too_many} Is this the right column?"
            )
            if len(names) == 1:
                raise UsageError(f"--protected: column {column.name!r} holds only one group.")
        return found

    def _numbers(self, key: str) -> Floats:
        return numbers(self.columns[key], self.mark)

    def _ranked(
        self, models: list[Predictions], queries: QueryRows, weight: Floats | None
    ) -> list[Predictions]:
        if is_number(self.truth.cells, self.mark).all():
            grades = self._numbers("truth")
        else:
            coded = encode(self.truth, self.mark)
            if not coded.pair:
                self._numbers("truth")
            grades = coded.recode(classes_of([coded], None).places).astype(float)
        self.truth.refuse(grades < 0, "is a negative grade. Write 0 for an irrelevant item.")
        if not grades.any():
            raise UsageError(f"column {self.truth.name!r}: no item has a grade above 0.")
        are_whole = (grades % 1 == 0).all() and grades.max() < 1000
        truth = queries.spread(grades, 0.0).astype(int if are_whole else float)
        scores = (queries.spread(self._numbers(model.score), -np.inf) for model in self.models)
        return [
            replace(data, queries=FloatTable(truth, score, weight))
            for data, score in zip(models, scores, strict=True)
        ]

    def _flat(self, models: list[Predictions], weight: Floats | None) -> list[Predictions]:
        first = self.models[0]
        task = self.task or ("binary" if "protected" in self.columns else None)
        kinds = whole_numbers.Kinds(task != "regression", task == "regression")
        if not (task or first.score or first.class_scores or self.positive is not None):
            predictions = [self.columns[model.prediction] for model in self.models]
            kinds = whole_numbers.kinds_of(self.truth, predictions, self.mark)
        self.notes += [kinds.note] if kinds.note else []
        if kinds.quantities or (kinds.note and self.options.wants_quantities):
            truth = self._numbers("truth")
            models = [
                replace(data, targets=FloatTable(truth, self._numbers(model.prediction), weight))
                for data, model in zip(models, self.models, strict=True)
            ]
            if self.options.wants_quantities and len(np.unique(truth)) > MAX_CLASSES:
                return models
        return self._classified(models, weight) if kinds.classes else models

    def _classified(self, models: list[Predictions], weight: Floats | None) -> list[Predictions]:
        many = self.options.task == "multi-class"
        remedy = "If these are quantities, pass --task regression."
        truth, predicted, wide = encode(self.truth, self.mark, remedy), {}, {}
        for model in self.models:
            if model.prediction:
                if not many:
                    whole_numbers.refuse_scores(self.columns[model.prediction], self.mark)
                predicted[model] = encode(self.columns[model.prediction], self.mark, remedy)
            if model.class_scores:
                columns = [self.columns[key] for key in model.class_scores]
                labelled = [truth, *([predicted[model]] if model.prediction else [])]
                wide[model] = class_columns(columns, labelled, self.mark)
        winners = [columns.winners for columns in wide.values()]
        classes = classes_of([truth, *predicted.values(), *winners], self.positive, many)
        self._check(classes, winners)
        rows = FloatTable(truth.recode(classes.places), None, weight, len(classes.names))
        threshold = THRESHOLD if self.options.threshold is None else self.options.threshold
        found = []
        for data, model in zip(models, self.models, strict=True):
            data = replace(data, classes=classes.names, has_positive=not many, threshold=threshold)
            labels = predicted.get(model)
            if model.score:
                data = replace(data, scores=rows.changed(output=self._numbers(model.score)))
            if model.class_scores:
                data = _with_class_scores(data, rows, wide[model], classes)
                labels = labels or (wide[model].winners if self.options.threshold is None else None)
            if labels:
                data = replace(data, labels=rows.changed(output=labels.recode(classes.places)))
            elif data.are_probabilities or self.options.threshold is not None:
                data = data.cut_at(threshold)
            refuse_mistaken_scores(data)
            found.append(data)
        if uncut := [data.name for data in found if not data.labels]:
            self.notes.append(
                f"The scores of {listed(uncut)} are not probabilities, so 0.5 is no threshold for "
                f"them, and values such as accuracy and F1 are left out. {ASK_FOR_THRESHOLD}"
            )
        if any(data.thresholded for data in found):
            cut = number(threshold, 15)
            self.notes.append(f"A row counts as predicted positive where its score is above {cut}.")
        elif wide and not predicted:
            self.notes.append("A row's predicted class is the first that has its highest score.")
        return found

    def _check(self, classes: Classes, winners: list[Coded]) -> None:
        self.notes += [classes.note] if classes.note else []
        needs_two = {
            "--score": bool(self.models[0].score),
            "--threshold": self.options.threshold is not None,
            "--protected": "protected" in self.columns,
            "--task binary": self.options.task == "binary",
        }
        for option in (o for o in needs_two if needs_two[o] and len(classes.names) > 2):
            raise UsageError(
                f"column {self.truth.name!r}: {option} needs two classes, but there are "
                f"{listed(map(repr, classes.names))}. Name the positive class with --positive."
            )
        if len({frozenset(coded.keys) for coded in winners}) > 1:
            raise UsageError("--class-scores: every model needs columns for the same classes.")


def _with_class_scores(
    data: Predictions, rows: FloatTable, columns: ClassColumns, classes: Classes
) -> Predictions:
    """Where there is a positive class, only its column counts."""
    places = [classes.places[key] for key in columns.winners.keys]
    if data.binary:
        return replace(data, scores=rows.changed(output=columns.scores[:, places.index(1)].copy()))
    return replace(data, class_scores=rows.changed(output=columns.scores[:, np.argsort(places)]))
