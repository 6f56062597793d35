"""From a file to Predictions: binary, multi-class or regression, as its columns show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from enew.audit.labels import MAX_CLASSES, classes_of, encode, key_of
from enew.audit.numerals import decimal_mark, has_decimals, is_number, numbers, parse
from enew.audit.predictions import THRESHOLD, Predictions, cut
from enew.audit.sheet import TextColumn, read_sheet
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.table import FloatTable
from enew.properties.records.errors import UsageError
from enew.reports.words import listed

_FEW_VALUES = 20
_OFTEN_EXACT = 0.1
_GLANCE = 2000
_NOT_A_LABEL = "is not a label, though the truth has classes. Name scores with --score."


@dataclass(frozen=True)
class Loaded:
    data: Predictions
    columns: dict[str, str]
    notes: list[str]


def read(path: Path, wanted: Mapping[str, str], positive: str | None = None) -> Loaded:
    """``wanted`` maps truth, and any of score, prediction, weight and fold, to column names."""
    if not {"score", "prediction"} & wanted.keys():
        raise UsageError("there is nothing to audit. Name a column with --score or --prediction.")
    sheet = read_sheet(path, wanted)
    columns, notes = sheet.columns, list(sheet.notes)
    mark = decimal_mark([c for option, c in columns.items() if option != "fold"], sheet.delimiter)
    weight = _weights(columns["weight"], mark) if "weight" in columns else None
    data = Predictions(fold=encode(columns["fold"], mark).codes if "fold" in columns else None)
    if "score" not in columns and positive is None:
        data = replace(data, targets=_targets(columns, mark, weight))
    if not data.targets or _may_be_classes(data.targets):
        key = None if positive is None else key_of(positive.strip(), ".")
        data = _with_classes(data, columns, mark, key, weight, notes)
    return Loaded(data, {option: column.name for option, column in columns.items()}, notes)


def _weights(column: TextColumn, mark: str) -> Floats:
    weight = numbers(column, mark)
    column.refuse(weight < 0, "is a negative weight. Correct it, or delete the row.")
    if not weight.any():
        raise UsageError(f"column {column.name!r}: every weight is 0. Leave out --weight.")
    return weight


def _targets(columns: dict[str, TextColumn], mark: str, weight: Floats | None) -> FloatTable | None:
    """The two columns as quantities, unless they can only be labels."""
    truth, prediction = columns["truth"], columns["prediction"]
    if not all(is_number(column.cells, mark).all() for column in (truth, prediction)):
        glances = (column.cells[:_GLANCE] for column in (truth, prediction))
        if not any(_are_quantities(cells, mark) for cells in glances):
            return None
        if not (is_number(truth.cells, mark) | has_decimals(truth.cells)).any():
            return None
    rows = FloatTable(numbers(truth, mark), numbers(prediction, mark), weight)
    if any(set(np.unique(rows.truth)) == pair for pair in ({0, 1}, {-1, 1})):
        prediction.refuse(rows.output != np.floor(rows.output), _NOT_A_LABEL)
    two_labels = _whole(rows) and len(np.union1d(rows.truth, rows.output)) <= 2
    return None if two_labels else rows


def _are_quantities(cells: Any, mark: str) -> bool:
    """Whether a column with some text in it is still meant to hold measurements."""
    numeric = is_number(cells, mark)
    values = parse(cells.filter(numeric), mark)
    fractional = (values != np.floor(values)).sum() + (has_decimals(cells) & ~numeric).sum()
    return bool(fractional > len(cells) / 2)


def _whole(rows: FloatTable) -> bool:
    return all((column == np.floor(column)).all() for column in (rows.truth, rows.output))


def _may_be_classes(rows: FloatTable) -> bool:
    if not _whole(rows):
        return False
    distinct = len(np.union1d(rows.truth, rows.output))
    often_exact = bool(np.mean(rows.truth == rows.output) >= _OFTEN_EXACT)
    return distinct <= _FEW_VALUES or (distinct <= MAX_CLASSES and often_exact)


def _with_classes(
    data: Predictions,
    columns: dict[str, TextColumn],
    mark: str,
    positive: str | None,
    weight: Floats | None,
    notes: list[str],
) -> Predictions:
    if "prediction" in columns and _are_quantities(columns["prediction"].cells[:_GLANCE], mark):
        columns["prediction"].refuse(has_decimals(columns["prediction"].cells), _NOT_A_LABEL)
    coded = [encode(columns[name], mark) for name in ("truth", "prediction") if name in columns]
    classes = classes_of(coded, positive)
    truth = classes.columns[0]
    notes += [classes.note] if classes.note else []
    if data.targets:
        notes.append(
            "Whole numbers may be classes or quantities, so both sets of values are given."
        )
    data = replace(
        data,
        classes=classes.names,
        labels=FloatTable(truth, classes.columns[-1], weight, len(classes.names)),
    )
    if "score" not in columns:
        return data
    if not data.binary:
        raise UsageError(
            f"column {columns['truth'].name!r}: --score needs two classes, but there are "
            f"{listed(map(repr, classes.names))}. Name the score's class with --positive."
        )
    scores = FloatTable(truth, numbers(columns["score"], mark), weight)
    if "prediction" in columns:
        return replace(data, scores=scores)
    notes.append(f"A row counts as predicted positive where its score is above {THRESHOLD}.")
    return replace(data, scores=scores, labels=cut(scores), thresholded=True)
