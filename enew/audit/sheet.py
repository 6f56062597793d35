"""The wanted columns of a file or a DataFrame, as text with its row numbers."""

import codecs
import csv
import gzip
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enew.audit.body import Body, Rows
from enew.audit.header import HEADER_WITHIN, Header, best_header, locate
from enew.audit.options import ReadOptions
from enew.audit.text_column import TextColumn
from enew.properties.records.errors import UsageError
from enew.reports.words import listed

MAX_ROWS = 10_000_000
MAX_BYTES = 2 * 2**30
_LONGEST_CELL = 2**24
_FORMATS = "CSV, TSV, .xlsx or Parquet"


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, TextColumn]
    """By the option that named them. Their cells may be empty."""
    delimiter: str | None = None
    """None where the columns had types of their own."""
    notes: tuple[str, ...] = ()
    others: tuple[TextColumn, ...] = ()
    """Where there is a delimiter, the columns that no option named."""


@dataclass(frozen=True)
class _Reader:
    path: Path
    wanted: Mapping[str, str]
    options: ReadOptions
    with_others: bool

    def parquet(self) -> Sheet:
        import pyarrow.parquet as pq

        file = pq.ParquetFile(self.path)
        _refuse_too_many(self.path, file.metadata.num_rows)
        header = file.schema_arrow.names
        rows = np.arange(1, file.metadata.num_rows + 1)
        return Sheet(
            {
                key: _as_text(header[at], file.read([header[at]]).column(0), rows)
                for key, at in locate(header, self.wanted).items()
            }
        )

    def workbook(self) -> Sheet:
        from openpyxl import load_workbook

        with (
            warnings.catch_warnings(action="ignore"),  # about styles that it does not keep
            closing(load_workbook(self.path, read_only=True, data_only=True)) as book,
        ):
            sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
            name, names = self.options.sheet or next(iter(sheets)), listed(map(repr, sheets), 20)
            if name not in sheets:
                raise UsageError(f"--sheet: there is no sheet {name!r}. The sheets are {names}.")
            sheets[name].reset_dimensions()  # some programs state them wrongly

            def cells() -> Iterator[list[str]]:
                for row in sheets[name].iter_rows(values_only=True):
                    yield ["" if cell is None else str(cell) for cell in row]

            header = best_header(cells(), self.wanted)
            width, note = len(header.names), f"Read the sheet {name!r}. The sheets are {names}."

            def rows() -> Iterator[list[str]]:
                return ((row + [""] * width)[:width] for row in cells())

            return self._sheet(rows, header, ",", note if len(sheets) > 1 else "")

    def delimited(self) -> Sheet:
        csv.field_size_limit(_LONGEST_CELL)
        with self._open("rb") as raw:
            lines = size = 0
            while block := raw.read(2**22):
                lines, size = lines + block.count(b"\n"), size + len(block)
                _refuse_too_many(self.path, lines - HEADER_WITHIN, size)
        encoding = codecs.lookup(self.options.encoding or "utf-8").name
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        with self._open("rt", encoding=encoding, newline="") as file:
            start = file.read(2**20).splitlines(keepends=True)
            if "\0" in "".join(start[:2]):
                raise UnicodeError
            headers = {
                mark: best_header(
                    csv.reader(start, delimiter=mark, skipinitialspace=True), self.wanted
                )
                for mark in ",;\t|"
            }
            delimiter = max(headers, key=lambda mark: headers[mark].fit)

            def rows() -> Iterator[list[str]]:
                file.seek(0)
                return csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)

            return self._sheet(rows, headers[delimiter], delimiter)

    def _open(self, mode: str, **how: Any) -> IO[Any]:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, mode, **how)  # type: ignore[no-any-return]

    def _sheet(self, rows: Rows, header: Header, delimiter: str, note: str = "") -> Sheet:
        if not any(header.names):
            raise UsageError(f"{self.path} is empty. {note}".strip())
        places = locate(header.names, self.wanted, note)
        if self.with_others:
            every = range(len(header.names))
            places |= {str(at): at for at in every if at not in places.values()}
        body = Body(rows, header, self.options.drop_missing)
        columns = body.columns(places, MAX_ROWS)
        _refuse_too_many(self.path, len(columns["truth"].rows))
        title = f"The header is row {header.above + 1}; what is above it was not read."
        notes = (note, title if header.above else "", *body.notes)
        others = tuple(columns.pop(key) for key in places if key not in self.wanted)
        return Sheet(columns, delimiter, tuple(filter(None, notes)), others)


def read_sheet(
    path: Path,
    wanted: Mapping[str, str],
    options: ReadOptions | None = None,
    with_others: bool = False,
) -> Sheet:
    """``wanted`` maps options to the names of columns."""
    reader, suffix = _Reader(path, wanted, options or ReadOptions(), with_others), path.suffix
    formats = dict.fromkeys((".parquet", ".parq", ".pq"), reader.parquet)
    formats |= dict.fromkeys((".xlsx", ".xlsm"), reader.workbook)
    read = formats.get(suffix.lower(), reader.delimited)
    if reader.options.sheet and read != reader.workbook:
        raise UsageError(f"--sheet is for an .xlsx file, and {path} is none.")
    if suffix.lower() in (".xls", ".ods", ".zip") or (path.exists() and not path.is_file()):
        raise UsageError(f"{path} is not a {_FORMATS} file. Save or unpack it as one.")
    try:
        _refuse_too_many(path, 0, path.stat().st_size)
        sheet = read()
    except UnicodeError as error:
        advice = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        raise UsageError(
            f"{path} is not {reader.options.encoding or 'UTF-8'} text. "
            f"Save it as CSV UTF-8{advice if options else ''}."
        ) from error
    except (OSError, EOFError, LookupError, BadZipFile, zlib.error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise UsageError(f"cannot read {path}: {cause}") from error
    if not len(sheet.columns["truth"].rows):
        raise UsageError(f"{path} has a header but no rows.")
    return sheet


def sheet_of_frame(frame: Any, wanted: Mapping[str, str]) -> Sheet:
    if not len(frame):
        raise UsageError("the DataFrame has no rows.")
    _refuse_too_many("the DataFrame", len(frame))
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    header, rows = list(map(str, frame.columns)), np.arange(len(frame))
    columns = {}
    for key, at in locate(header, wanted).items():
        values = frame.iloc[:, at]
        if values.dtype.kind == "O":  # it may mix numbers with text
            values = values.astype("string")
        columns[key] = _as_text(header[at], pa.array(values, from_pandas=True), rows)
    return Sheet(columns)


def _as_text(name: str, cells: Any, rows: Any) -> TextColumn:
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())  # so that the text holds a float32's exact value
    return TextColumn(name, pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null("")), rows)


def _refuse_too_many(source: object, rows: int, size: int = 0) -> None:
    if rows > MAX_ROWS or size > MAX_BYTES:
        limit = f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{MAX_BYTES >> 30} GiB"
        raise UsageError(f"{source} is beyond the limit of {limit}. Use a sample of its rows.")
