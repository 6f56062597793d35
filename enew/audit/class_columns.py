"""Columns of scores, one for each class, which are told apart by their names."""

import os
from typing import NamedTuple

import numpy as np

from enew.estimators.formulas.inputs import Floats
from enew.properties.records.errors import UsageError
from enew.reports.words import listed
from enew.tables.labels import Coded, key_of, respellings
from enew.tables.numerals import numbers
from enew.tables.text_column import TextColumn


class ClassColumns(NamedTuple):
    scores: Floats
    winners: Coded
    """The class of each row's highest score. Its labels are those of the columns, in order."""


def class_columns(columns: list[TextColumn], labelled: list[Coded], mark: str) -> ClassColumns:
    """Every label of ``labelled``, the truth and any predictions, must have a column."""
    names = [column.name for column in columns]
    if len(set(names)) < max(len(names), 2):
        raise UsageError("--class-scores needs one column for each class, as in cat,dog,bird.")
    labels = _labels(names, set(labelled[0].keys), mark)
    keys = [key_of(label, mark) for label in labels]
    for coded in labelled:
        coded.refuse(
            _without_a_column(coded.keys, keys),
            f"has no column among --class-scores ({listed(map(repr, names))}). Name each column "
            "after its class. A shared start or end, as in p_cat and p_dog, is ignored.",
        )
    scores = np.column_stack([numbers(column, mark) for column in columns])
    return ClassColumns(scores, Coded(columns[0], scores.argmax(1), labels, keys))


def _without_a_column(labels: list[str], columns: list[str]) -> set[str]:
    """Both are keys. The column of 1 serves for 01, unless both are classes."""
    same = respellings([labels, columns])
    served = {same.get(key, key) for key in columns}
    return {key for key in labels if same.get(key, key) not in served}


def shared_start(names: list[str]) -> str:
    return os.path.commonprefix(names)  # noqa: RUF071  letter by letter is what is meant


def _labels(names: list[str], true: set[str], mark: str) -> list[str]:
    """The names without as much of their shared start and end as makes most of them labels."""
    starts, ends = (len(shared_start([name[::step] for name in names])) for step in (1, -1))
    readings = [
        [name[start : len(name) - end] for name in names]
        for start in range(starts + 1)
        for end in range(ends + 1)
    ]

    def fit(labels: list[str]) -> int:
        keys = [key_of(label, mark) for label in labels]
        if len(set(keys)) < len(keys):
            return -1
        return len(true - _without_a_column(list(true), keys))

    return max(readings, key=fit)
