"""Whether columns of truth and predictions hold quantities, classes, or may hold either."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from enew.estimators.formulas.inputs import Floats
from enew.properties.records.errors import UsageError
from enew.tables.labels import MAX_CLASSES, twin_codes
from enew.tables.numerals import has_decimals, is_number, numbers, parse, refuse_dressed_numbers
from enew.tables.text_column import TextColumn

_FEW_VALUES = 20
_OFTEN_EXACT = 0.1
_GLANCE = 2000
_NOT_A_LABEL = "is not a label, though the truth has classes. Name scores with --score."


class Kinds(NamedTuple):
    classes: bool
    quantities: bool
    note: str = ""


_CLASSES, _QUANTITIES = Kinds(True, False), Kinds(False, True)


def kinds_of(truth: TextColumn, predictions: list[TextColumn], mark: str) -> Kinds:
    """Quantities if one model's predictions can only be that."""
    remedy = "Write plain numbers or, if these are classes, pass --task multi-class."
    for column in (truth, *predictions):
        refuse_dressed_numbers(column, remedy)
    each = [_kinds(truth, prediction, mark) for prediction in predictions]
    return next((kinds for kinds in each if not kinds.classes), each[0])


def refuse_scores(prediction: TextColumn, mark: str) -> None:
    if _are_quantities(prediction.cells[:_GLANCE], mark):
        prediction.refuse(has_decimals(prediction.cells), _NOT_A_LABEL)


def _kinds(truth: TextColumn, prediction: TextColumn, mark: str) -> Kinds:
    if not all(is_number(column.cells, mark).all() for column in (truth, prediction)):
        glances = (column.cells[:_GLANCE] for column in (truth, prediction))
        if not any(_are_quantities(cells, mark) for cells in glances):
            return _CLASSES
        if not (is_number(truth.cells, mark) | has_decimals(truth.cells)).any():
            return _CLASSES
    _refuse_codes(truth, prediction, mark)
    y, p = numbers(truth, mark), numbers(prediction, mark)
    if any(set(np.unique(y)[:3]) == pair for pair in ({0, 1}, {-1, 1})):
        prediction.refuse(
            p != np.floor(p), f"{_NOT_A_LABEL} For quantities, pass --task regression."
        )
    is_whole = all((column == np.floor(column)).all() for column in (y, p))
    return _of_whole_numbers(y, p) if is_whole else _QUANTITIES


def _of_whole_numbers(y: Floats, p: Floats) -> Kinds:
    distinct, wrong = len(np.union1d(y, p)), y != p
    either = "Whole numbers may be classes or quantities"
    both = Kinds(True, True, f"{either}, so both sets of values are given. --task chooses one.")
    if distinct <= 2:
        return _CLASSES
    # A few prices, none of which is ever predicted exactly, are no classes.
    if distinct <= _FEW_VALUES and (np.isin(p, y).any() or len(np.unique(y)) <= 2):
        return both
    if np.mean(~wrong) >= _OFTEN_EXACT:
        values, times = np.unique(y, return_counts=True)
        rare = y != values[times.argmax()]  # counts are often 0, and predicted to be
        # A wrong quantity lies near the truth, and a wrong class anywhere.
        errors = np.abs(y - p)[wrong]
        if np.sum(~wrong & rare) >= rare.sum() / 2 or errors.mean() > y.std() / 2:
            why = "are read as classes, since so many predictions are exact"
            return Kinds(True, False, f"The whole numbers {why}. --task regression changes that.")
        if distinct <= MAX_CLASSES:
            return both
    return Kinds(False, True, f"{either}. These are read as quantities; --task changes that.")


def _are_quantities(cells: Any, mark: str) -> bool:
    """Whether a column with some text in it is still meant to hold measurements."""
    numeric = is_number(cells, mark)
    values = parse(cells.filter(numeric), mark)
    fractional = (values != np.floor(values)).sum() + (has_decimals(cells) & ~numeric).sum()
    return bool(fractional > len(cells) / 2)


def _refuse_codes(truth: TextColumn, prediction: TextColumn, mark: str) -> None:
    """2.1 and 2.10 may be two classes, if the predictions are spelled as the true values are."""
    twins = twin_codes(truth, mark) or twin_codes(prediction, mark)
    if twins and np.mean(pc.is_in(prediction.cells, pc.unique(truth.cells))) > 0.5:
        raise UsageError(
            f"{twins[0]!r} and {twins[1]!r} are one number, but may be the codes of two classes. "
            "Pass --task multi-class if they are, and otherwise --task regression."
        )
