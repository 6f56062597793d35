"""A study's columns with their types and gaps, from the audit's reader or from a DataFrame."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pandas.api.types import infer_dtype
from pandas.tseries.api import guess_datetime_format

from enew.properties.records.errors import UsageError
from enew.reports.words import listed
from enew.tables.gaps import marks_a_gap, refuse_empty
from enew.tables.labels import encode, refuse_near_twins, twin_codes
from enew.tables.numerals import (
    decimal_mark,
    has_a_unit,
    is_money,
    is_number,
    parse,
    refuse_dressed_numbers,
)
from enew.tables.sheet import read_sheet, sheet_of_frame
from enew.tables.text_column import TextColumn

_GAPS_IN_TEXT = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A")
_GLANCE = 2000
_MOST_CODES = 100
"""With more distinct values, 2.1 beside 2.10 is a measurement that was typed in two ways."""
_INFINITIES = {"inf": np.inf, "+inf": np.inf, "-inf": -np.inf}


class StudyTable(NamedTuple):
    features: pd.DataFrame
    columns: dict[str, Any]
    """A Series for each option that named one."""
    numbers: Any
    """Each row's name in a message."""
    notes: tuple[str, ...] = ()


def from_frame(frame: object, wanted: Mapping[str, str]) -> StudyTable:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"data must be a pandas DataFrame or a path, not {type(frame).__name__}")
    table = _of_typed_columns(frame, wanted)
    # As text, only so that a row of totals is refused as it is in a file.
    sheet_of_frame(frame, {option: str(name) for option, name in wanted.items()})
    return table


def _of_typed_columns(frame: pd.DataFrame, wanted: Mapping[str, str]) -> StudyTable:
    _refuse_repeats(frame.columns)
    columns = {}
    for option, name in wanted.items():
        if name in frame.columns:
            columns[option] = frame[name].reset_index(drop=True)
        elif name in frame.index.names:
            columns[option] = pd.Series(frame.index.get_level_values(name))
        else:
            names = listed(map(repr, frame.columns), 20)
            raise UsageError(f"{option}: there is no column {name!r}. The columns are {names}.")
    if "time" in columns:
        columns["time"] = _moments(columns["time"])
    features = frame.drop(columns=list(wanted.values()), errors="ignore").reset_index(drop=True)
    return StudyTable(features, columns, np.arange(len(frame)), ("Rows are counted from 0.",))


def from_file(path: Path, wanted: Mapping[str, str]) -> StudyTable:
    sheet = read_sheet(path, wanted, with_others=True)
    for column in sheet.columns.values():
        refuse_empty(column)
    numbers = sheet.columns["truth"].rows
    if sheet.frame is not None:
        names = {option: column.name for option, column in sheet.columns.items()}
        table = _of_typed_columns(sheet.frame, names)
        if infer_dtype(table.columns["truth"]) == "string":
            _refuse_numbers_as_text(sheet.columns["truth"])
            table.columns["truth"] = _labels(sheet.columns["truth"], ".")
        return table._replace(numbers=numbers, notes=sheet.notes)
    mark = decimal_mark([sheet.columns["truth"], *sheet.others], sheet.delimiter)
    others = [c for c in sheet.others if c.name or pc.any(pc.not_equal(c.cells, "")).as_py()]
    headers = [column.name or f"Unnamed: {place}" for place, column in enumerate(others)]
    _refuse_repeats(headers)
    features = pd.DataFrame(
        {name: _typed(c, mark) for name, c in zip(headers, others, strict=True)}
    )
    columns = {option: _typed(column, mark) for option, column in sheet.columns.items()}
    if columns["truth"].dtype.kind == "O":
        columns["truth"] = _labels(sheet.columns["truth"], mark)
    if "group" in columns:
        spelled = pd.Series(sheet.columns["group"].cells.to_pylist(), name=columns["group"].name)
        if spelled.nunique() > columns["group"].nunique(dropna=False):  # as 1.1 and 1.10
            columns["group"] = spelled
    if "time" in columns:
        columns["time"] = _moments(columns["time"])
    notes = [_why_text(column, mark) for column in (sheet.columns["truth"], *others)]
    return StudyTable(features, columns, numbers, (*sheet.notes, *filter(None, notes)))


def _why_text(column: TextColumn, mark: str) -> str:
    """A few cells such as "<5" or "(1.50)" turn a column of numbers into text."""
    if _holds_codes(column, mark):
        return f"Column {column.name!r} is text, because two of its codes are equal as numbers."
    numeric = is_number(column.cells, mark)
    glance = column.cells[:_GLANCE]
    if (numeric[:_GLANCE] | is_money(glance) | has_a_unit(glance)).mean() < 1 / 3:
        return ""
    cells = zip(column.rows[~numeric], column.cells.filter(~numeric).to_pylist(), strict=True)
    row = next((row for row, cell in cells if _is_text(cell.casefold())), None)
    return f"Column {column.name!r} is text, because row {row} is not a number." if row else ""


def _holds_codes(column: TextColumn, mark: str) -> bool:
    """A few values that recur, among them two such as 2.1 and 2.10."""
    distinct = pc.count_distinct(column.cells).as_py()
    return distinct <= min(_MOST_CODES, len(column.rows) / 2) and bool(twin_codes(column, mark))


def _is_text(lowered: str) -> bool:
    """Of a cell that is not written as a number."""
    return lowered not in ("", *_INFINITIES) and not marks_a_gap(lowered)


def _typed(column: TextColumn, mark: str) -> Any:
    """Numbers or Booleans if every cell that is not a gap is one, and otherwise text."""
    text = pd.Series(column.cells.to_pylist(), name=column.name)
    lowered, numeric = text.str.casefold(), is_number(column.cells, mark)
    if lowered.isin(("true", "false")).all():
        return lowered == "true"
    if any(map(_is_text, lowered[~numeric].unique())) or _holds_codes(column, mark):
        return text.mask(text.isin(_GAPS_IN_TEXT))
    if text.str.fullmatch(r"[-+]?[0-9]{1,18}").all():
        return text.astype("int64")
    values = lowered.map(_INFINITIES).astype(float)
    values[numeric] = parse(column.cells.filter(numeric), mark)
    return values


def _refuse_numbers_as_text(truth: TextColumn) -> None:
    distinct = pc.unique(truth.cells)
    if len(distinct) > len(truth.rows) / 2 and is_number(distinct, ".").all():
        raise UsageError(
            f"column {truth.name!r} holds numbers that are stored as text, so each would be a "
            "class. Save it as a column of numbers."
        )


def _labels(truth: TextColumn, mark: str) -> Any:
    """A column of classes with one spelling for each, unless a cell looks like a slip."""
    refuse_dressed_numbers(truth, "Write plain numbers or, if these are classes, rename them.")
    numeric = is_number(truth.cells, mark)
    if numeric.mean() > 0.9 and not _holds_codes(truth, mark):
        truth.refuse(~numeric, "is text among numbers. Correct it, or delete the row.")
    coded = encode(truth, mark)
    gaps = {key for key, cell in zip(coded.keys, coded.spelled, strict=True) if marks_a_gap(cell)}
    coded.refuse(gaps, "marks a missing value. Fill it in or, if it is a label, rename it.")
    refuse_near_twins(coded, dict(zip(coded.keys, coded.spelled, strict=True)))
    names = coded.spelled
    if not _holds_codes(truth, mark):
        rarest_first = np.argsort(np.bincount(coded.codes), kind="stable")
        commonest = {coded.keys[at]: coded.spelled[at] for at in rarest_first}
        names = [commonest[key] for key in coded.keys]
    return pd.Series(np.array(names, object)[coded.codes], name=truth.name)


def _refuse_repeats(names: Iterable[object]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise UsageError(f"{times} columns are each called {name!r}. Rename all but one.")


def _moments(column: Any) -> Any:
    """Numbers stay numbers. Dates become NumPy's, in UTC if they have a time zone."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind in "iufm" or column.isna().any():
        return column
    if column.dtype.kind == "M":
        return column.dt.tz_convert(None) if column.dt.tz else column
    text = column.astype(str)
    readings = _readings(text, ["ISO8601"])
    with warnings.catch_warnings(action="ignore"):  # that a guess goes against the order asked for
        guesses = {guess_datetime_format(text[0], dayfirst=first) for first in (False, True)}
    readings = readings or _readings(text, filter(None, guesses))
    if not readings or not readings[0].equals(readings[-1]):
        problem = "could be day first or month first" if readings else "is not all dates or numbers"
        raise UsageError(f"--time: column {column.name!r} {problem}. Write dates as 2024-12-31.")
    return readings[0].dt.tz_convert(None)


def _readings(text: Any, formats: Iterable[str]) -> list[Any]:
    tried = (pd.to_datetime(text, format=form, utc=True, errors="coerce") for form in formats)
    return [dates for dates in tried if dates.notna().all()]
