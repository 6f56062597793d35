"""The wanted columns of a CSV, TSV or Parquet file, as text with its row numbers."""

import csv
import re
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from enew.properties.records.errors import UsageError
from enew.reports.words import count, listed, shorten

MAX_ROWS = 10_000_000
MAX_BYTES = 2 * 2**30
HEADER_WITHIN = 100
"""How far down the header may be."""
_LONGEST_CELL = 2**24
_CHUNK = 10_000
_TOTALS = re.compile(r"\s*((grand |sub)?totals?|sum):?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class TextColumn:
    name: str
    cells: Any
    """An Arrow array of text, trimmed."""
    rows: NDArray[np.int64]
    """Each cell's row, as a spreadsheet numbers it."""

    def refuse(self, bad: Any, problem: str) -> None:
        """Stop at the first cell that ``bad`` flags. The problem ends with its remedy."""
        places = np.flatnonzero(bad)
        if places.size:
            cell = shorten(self.cells[int(places[0])].as_py(), 40)
            more = f" (and {count(places.size - 1, 'more row')})" if places.size > 1 else ""
            where = f"row {self.rows[places[0]]}{more}, column {self.name!r}"
            raise UsageError(f"{where}: {repr(cell) if cell else 'the cell'} {problem}")


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, TextColumn]
    """By the option that named them."""
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    others: tuple[TextColumn, ...] = ()
    """Of a delimited file, the columns that no option named. Their cells may be empty."""


def read_sheet(path: Path, wanted: Mapping[str, str], with_others: bool = False) -> Sheet:
    """``wanted`` maps options to the names of columns."""
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Name a CSV, TSV or Parquet file.")
        if path.stat().st_size > MAX_BYTES:
            raise _too_large(path, f"{MAX_BYTES >> 30} GiB")
        if path.suffix.lower() in (".xlsx", ".xls", ".xlsm", ".ods", ".zip", ".gz"):
            raise UsageError(f"{path} is not CSV, TSV or Parquet. Save or unpack it as CSV.")
        is_parquet = path.suffix.lower() in (".parquet", ".parq", ".pq")
        sheet = _parquet(path, wanted) if is_parquet else _delimited(path, wanted, with_others)
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise UsageError(f"cannot read {path}: {cause}") from error
    for column in sheet.columns.values():
        if not len(column.rows):
            raise UsageError(f"{path} has a header but no rows.")
        column.refuse(pc.equal(column.cells, ""), "is empty. Fill it in, or delete the row.")
    return sheet


def _parquet(path: Path, wanted: Mapping[str, str]) -> Sheet:
    file = pq.ParquetFile(path)
    if file.metadata.num_rows > MAX_ROWS:
        raise _too_large(path, f"{MAX_ROWS:,} rows")
    header = file.schema_arrow.names
    rows = np.arange(1, file.metadata.num_rows + 1)
    columns = {}
    for option, index in _locate(header, wanted).items():
        cells = file.read([header[index]]).column(0)
        if pa.types.is_floating(cells.type):
            cells = cells.cast(pa.float64())  # so that the text holds a float32's exact value
        columns[option] = TextColumn(
            header[index], _trim(cells.cast(pa.string()).fill_null("")), rows
        )
    return Sheet(columns)


def _delimited(path: Path, wanted: Mapping[str, str], with_others: bool) -> Sheet:
    csv.field_size_limit(_LONGEST_CELL)
    with path.open("rb") as raw:
        lines = sum(block.count(b"\n") for block in iter(lambda: raw.read(2**22), b""))
    if lines > MAX_ROWS + HEADER_WITHIN:
        raise _too_large(path, f"{MAX_ROWS:,} rows")
    with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        delimiter, above, header = _find_header(file, wanted)
        places = _locate(header, wanted)
        if with_others:
            places |= {str(at): at for at in range(len(header)) if at not in places.values()}
        file.seek(0)
        rows = array("q")
        body = _body(file, delimiter, above, rows)
        chunks: dict[str, list[Any]] = {option: [] for option in places}
        while chunk := list(islice(body, _CHUNK)):
            for option, at in places.items():
                chunks[option].append(_trim(pa.array([row[at] for row in chunk], pa.string())))
            if len(rows) > MAX_ROWS:
                raise _too_large(path, f"{MAX_ROWS:,} rows")
    numbers = np.frombuffer(rows, np.int64)
    columns = {
        option: TextColumn(
            header[at].strip(), pa.chunked_array(chunks[option], pa.string()), numbers
        )
        for option, at in places.items()
    }
    notes = [f"The header is row {above + 1}; what is above it was not read."] if above else []
    if len(rows) and (empty := rows[-1] - above - 1 - len(rows)):
        notes.append(f"Passed over {count(empty, 'empty row')}.")
    others = tuple(columns.pop(option) for option in places if option not in wanted)
    return Sheet(columns, delimiter, tuple(notes), others)


def _find_header(file: TextIO, wanted: Mapping[str, str]) -> tuple[str, int, list[str]]:
    """The delimiter and row under which most of the wanted names appear."""
    names = set(map(_key, wanted.values()))
    start = file.read(2**20).splitlines(keepends=True)
    delimiter, above, header = max(
        (
            (delimiter, above, row)
            for delimiter in ",;\t|"
            for above, row in enumerate(
                islice(csv.reader(start, delimiter=delimiter, skipinitialspace=True), HEADER_WITHIN)
            )
        ),
        key=lambda found: (len(names & set(map(_key, found[2]))), sum(map(bool, found[2]))),
        default=(",", 0, []),
    )
    if not any(header):
        raise UsageError(f"{file.name} is empty.")
    if "\0" in "".join(header):
        raise UsageError(f"{file.name} is not UTF-8 text. Save it as CSV UTF-8, or as .parquet.")
    return delimiter, above, header


def _body(file: TextIO, delimiter: str, above: int, rows: "array[int]") -> Iterator[list[str]]:
    """The rows under the header that hold anything, made as wide as it. Fills in ``rows``."""
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    number, last, short, first_short = 0, [""], 0, (0, 0)
    try:
        *_, header = islice(reader, above + 1)
        number, width = above + 1, len(header)
        for number, row in enumerate(reader, above + 2):
            if not "".join(row).strip():
                continue
            if row == header:
                raise UsageError(f"row {number} repeats the header. Delete the row.")
            if len(row) < width:
                short, first_short = short + 1, first_short if short else (number, len(row))
                row += [""] * (width - len(row))
            elif len(row) > width and "".join(row[width:]).strip():
                raise _ragged(number, len(row), header)
            rows.append(number)
            yield (last := row)
    except csv.Error as error:
        problem = f"row {number + 1} is not valid CSV ({error}). Close or double its quotes."
        raise UsageError(problem) from error
    # Some programs never write empty cells at the end. In a few rows alone, a cell may be lost.
    if 0 < short < len(rows) / 2:
        raise _ragged(*first_short, header)
    if _TOTALS.fullmatch(last[0]):
        raise UsageError(f"row {rows[-1]} starts with {last[0]!r}: a row of totals? Delete it.")


def _ragged(number: int, cells: int, header: list[str]) -> UsageError:
    problem = f"row {number} has {count(cells, 'cell')}, but the header has {len(header)}"
    if cells < len(header):
        return UsageError(f"{problem}: none for {header[cells]!r}. Complete or delete the row.")
    return UsageError(f"{problem}. Name every column, and quote cells that hold the delimiter.")


def _locate(header: list[str], wanted: Mapping[str, str]) -> dict[str, int]:
    places = {}
    for option, name in wanted.items():
        found = [at for at, cell in enumerate(header) if cell.strip() == name]
        found = found or [at for at, cell in enumerate(header) if _key(cell) == _key(name)]
        if not found:
            names = listed((repr(shorten(cell, 30)) for cell in header), 20)
            raise UsageError(f"--{option}: there is no column {name!r}. The columns are {names}.")
        if len(found) > 1:
            which = " and ".join(str(at + 1) for at in found)
            raise UsageError(f"--{option}: columns {which} are each called {name!r}. Rename one.")
        places[option] = found[0]
    return places


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _trim(cells: Any) -> Any:
    return pc.utf8_trim_whitespace(cells)


def _too_large(path: Path, limit: str) -> UsageError:
    return UsageError(f"{path} is beyond the limit of {limit}. Use a sample of its rows.")
