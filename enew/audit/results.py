"""A file with no truth column: a right-or-wrong mark, or a number, for each item and model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from enew.estimators.formulas.inputs import Floats
from enew.properties.records.errors import UsageError
from enew.reports.words import count
from enew.tables.gaps import PAIRS
from enew.tables.labels import identities, key_of
from enew.tables.numerals import is_number, numbers
from enew.tables.text_column import TextColumn

MAX_MODELS = 100
_WORDS = [*PAIRS, ("incorrect", "correct"), ("wrong", "right"), ("fail", "pass")]
_WORDS += [("failed", "passed"), ("i", "c")]
_MARKS = {word: float(is_right) for pair in _WORDS for is_right, word in enumerate(pair)}
_MOST_SPELLINGS = 100


def results_of(column: TextColumn, mark: str) -> Floats:
    """Numbers stay as they are. A word for right becomes 1, and a word for wrong 0."""
    numeric = is_number(column.cells, mark)
    if numeric.mean() > 0.9:
        return numbers(column, mark)
    codes = identities(column)
    spellings = pc.unique(column.cells)[:_MOST_SPELLINGS].to_pylist()
    known = [_MARKS.get(key_of(word, mark), np.nan) for word in spellings]
    marks: Floats = np.append(known, np.nan)[np.minimum(codes, len(known))]
    problem = "is not a mark. Write only numbers, or only marks such as true and false."
    column.refuse(np.isnan(marks), problem)
    return marks


class ByItem(NamedTuple):
    """A file with a row for each item and model, as a row for each item."""

    results: dict[str, Floats]
    """By the model's name, which is empty if the file has no column of models."""
    rows: dict[str, Floats]
    """Likewise how many rows each result is the mean of."""
    shared: dict[str, Any]
    """Each item's weight, fold and group, as far as the file has them."""
    notes: list[str]


def by_item(
    results: Floats, shared: Mapping[str, Any], columns: Mapping[str, TextColumn], drop: bool
) -> ByItem:
    """``drop`` leaves out the items that some model lacks, which are otherwise refused."""
    item, model, names = identities(columns["item"]), np.zeros(len(results), np.intp), [""]
    if "model" in columns:
        model, names = identities(columns["model"]), pc.unique(columns["model"].cells).to_pylist()
        too_many = f"is one more model than the limit of {MAX_MODELS}. Is this the right column?"
        columns["model"].refuse(model >= MAX_MODELS, too_many)
    items = int(item.max()) + 1
    if items * len(names) > 10 * len(item):
        raise UsageError("--item: few items have a row for each model. Is this the right column?")
    cell, shape = item * len(names) + model, (items, len(names))
    rows = np.bincount(cell, minlength=items * len(names)).reshape(shape)
    totals = np.bincount(cell, results, items * len(names)).reshape(shape)

    complete, notes = np.asarray(rows.all(1)), []
    if not drop or not complete.any():
        remedy = "Add the row, or pass --drop-missing to compare the models on the other items."
        remedy = remedy if complete.any() else "No item has, so the models cannot be paired."
        columns["item"].refuse(~complete[item], f"does not have a row for every model. {remedy}")
    if not complete.all():
        notes.append(f"Dropped {np.sum(~complete):,} of {count(items, 'item')} that a model lacks.")
    if rows.max() > 1:
        notes.append("Where a model has several rows for one item, their mean is its result.")

    first = np.unique(item, return_index=True)[1]
    of_items = {}
    for key, values in shared.items():
        problem = f"differs from the first row of its item. --{key} belongs to a whole item."
        columns[key].refuse(values != values[first][item], problem)
        of_items[key] = values[first][complete]
    means = totals[complete] / rows[complete]
    by_model = (dict(zip(names, each.T.copy(), strict=True)) for each in (means, rows[complete]))
    return ByItem(next(by_model), next(by_model), of_items, notes)
