"""The rows under a header as columns of text, unless a row is not what it seems."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enew.audit.header import Header, name_key
from enew.audit.text_column import TextColumn
from enew.properties.records.errors import UsageError
from enew.reports.words import count

Rows = Callable[[], Iterator[list[str]]]
"""Gives a file's rows from the first, each time it is called."""

_CHUNK = 600
"""So few rows stay in the cache, and never wake the garbage collector."""
_GLANCE = 4000
_SUMMARY = re.compile(
    r"((grand|sub|overall|macro|micro|weighted) ?)?"
    r"(totals?|sum|average|avg|mean|median|overall|summary|std|std\.? ?dev|sd|count|min|max"
    r"|summe|gesamt|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|totale)\.?:?( ?\(.*\))?",
    re.IGNORECASE,
)
_ID = re.compile(r"(.*[ _.-])?(id|index|row|no|name)|", re.IGNORECASE)


class Body:
    """``drop_short`` leaves out rows that lack cells, where the others have them."""

    def __init__(self, rows: Rows, header: Header, drop_short: bool = False) -> None:
        self._rows, self._header, self._drop_short = rows, header, drop_short
        self._width = len(header.names)
        self._names = set(map(name_key, header.names))
        self._short: list[tuple[int, int]] = []
        """Each row with too few cells, and how many it has."""
        self._starts: list[list[str]] = []
        """The first two cells of each row that has one cell too many, and that one empty."""
        self._last: list[str] = []
        self.notes: list[str] = []

    def columns(self, places: Mapping[str, int], most_rows: int) -> dict[str, TextColumn]:
        """Stops reading soon after ``most_rows``."""
        chunks: dict[str, list[Any]] = {key: [] for key in places}
        numbered, total = [np.arange(0)], 0
        for cells, numbers in self._chunks(places["truth"]):
            for key, at in places.items():
                chunks[key].append(cells.take(_places(len(cells), self._width, at)))
            numbered.append(numbers)
            if (total := total + len(numbers)) > most_rows:
                break
        numbers = np.concatenate(numbered)
        columns = {
            key: TextColumn(
                self._header.names[at].strip(), pa.chunked_array(chunks[key], pa.string()), numbers
            )
            for key, at in places.items()
        }
        if not 0 < total <= most_rows:
            return columns
        self._refuse_row_names(total)
        self._refuse_a_summary(int(numbers[-1]))
        if empty := numbers[-1] - self._header.above - 1 - total:
            self.notes.append(f"Passed over {count(empty, 'empty row')}.")
        # Some programs never write empty cells at the end. In a few rows alone, a cell may be lost.
        if not 0 < len(self._short) < total / 2:
            return columns
        if not self._drop_short:
            raise self._ragged(*self._short[0])
        self.notes.append(f"Dropped {count(len(self._short), 'row')} with too few cells.")
        whole = ~np.isin(numbers, [number for number, _ in self._short])
        return {key: column.only(whole) for key, column in columns.items()}

    def _chunks(self, probe: int) -> Iterator[tuple[Any, Any]]:
        """The cells of rows that hold anything, row after row, and the rows' numbers."""
        first = self._header.above + 2
        reader = islice(self._rows(), first - 1, None)
        names = (name.strip().lower() for name in self._header.names)
        telling = pa.array(["", *names])
        while True:
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, _CHUNK))
            except csv.Error as error:
                problem = f"row {first + len(rows)} is not valid CSV ({error})"
                raise UsageError(f"{problem}. Close or double its quotes.") from error
            if not rows:
                return
            numbers, first = np.arange(first, first + len(rows)), first + len(rows)
            cells = _trimmed(rows)
            # Looking at each row in Python would take as long as all the rest of an audit.
            if set(map(len, rows)) != {self._width} or _any_is_in(
                cells.take(_places(len(cells), self._width, probe)), telling
            ):
                kept = list(map(self._tidy, rows, numbers.tolist()))
                rows, numbers = [row for row in kept if row], numbers[list(map(bool, kept))]
                cells = _trimmed(rows)
            if rows:
                self._last = rows[-1]
                yield cells, numbers

    def _tidy(self, row: list[str], number: int) -> list[str]:
        if not "".join(row).strip():
            return []
        if name_key(row[0]) in self._names and {*map(name_key, row), ""} == {*self._names, ""}:
            raise UsageError(f"row {number} repeats the header. Delete the row.")
        if len(row) < self._width:
            self._short.append((number, len(row)))
        elif "".join(row[self._width :]).strip():
            raise self._ragged(number, len(row))
        elif len(row) == self._width + 1 and len(self._starts) < _GLANCE:
            self._starts.append(row[:2])
        return (row + [""] * self._width)[: self._width]

    def _ragged(self, number: int, cells: int) -> UsageError:
        header = self._header.names
        problem = f"row {number} has {count(cells, 'cell')}, but the header has {len(header)}"
        if cells < len(header):
            return UsageError(f"{problem}: none for {header[cells]!r}. Complete or delete the row.")
        return UsageError(
            f"{problem}. Name every column, also one of row names as R writes it, and quote cells "
            "that hold the delimiter."
        )

    def _refuse_row_names(self, rows: int) -> None:
        """A delimiter at the end of each row looks like row names before an empty last column."""
        if len(self._starts) < min(rows, _GLANCE):
            return
        first, second = map(_could_name_rows, zip(*self._starts, strict=True))
        if first and (second or not _ID.fullmatch(self._header.names[0].strip())):
            raise UsageError(
                "every row has one cell more than the header. If the rows start with their names, "
                "as R writes them, give that column a name in the header. If they only end with a "
                "delimiter, end the header with one too."
            )

    def _refuse_a_summary(self, number: int) -> None:
        """A word such as "Average" is a label like any other if another row has it too."""
        words = {cell for cell in self._last if _SUMMARY.fullmatch(cell.strip())}
        others = islice(self._rows(), self._header.above + 1, number - 1) if words else ()
        for row in others:
            if not (words := words.difference(row)):
                return
        if words:
            raise UsageError(
                f"row {number} is the last, and the only one that says {min(words).strip()!r}. "
                "If it holds totals or averages, delete it. If it is data, move it up."
            )


def _trimmed(rows: list[list[str]]) -> Any:
    return pc.utf8_trim_whitespace(pa.array(list(chain.from_iterable(rows)), pa.string()))


@lru_cache(1024)
def _places(cells: int, width: int, column: int) -> Any:
    return pa.array(np.arange(column, cells, width))


def _any_is_in(cells: Any, names: Any) -> bool:
    return bool(pc.any(pc.is_in(pc.utf8_lower(pc.utf8_trim(cells, '\ufeff"')), names)).as_py())


def _could_name_rows(cells: tuple[str, ...]) -> bool:
    fractions = (re.fullmatch(r"[-+]?\d*[.,]\d+", cell) for cell in cells)
    return len(set(cells)) == len(cells) and not any(fractions)
