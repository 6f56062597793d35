"""The wanted columns of a file or a DataFrame, as text with its row numbers."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pyarrow as pa

from enew.properties.records.errors import UsageError
from enew.tables.delimited import read_delimited
from enew.tables.file_table import FileTable, Request, refuse_too_many
from enew.tables.header import locate
from enew.tables.json_lines import read_json_lines
from enew.tables.options import FileOptions
from enew.tables.text_column import TextColumn
from enew.tables.totals import refuse_totals
from enew.tables.typed_tables import read_feather, read_frame, read_parquet
from enew.tables.workbook import read_workbook

Reader = Callable[[Path, Request], FileTable]

_READERS: dict[tuple[str, ...], Reader] = {
    (".parquet", ".parq", ".pq"): read_parquet,
    (".feather", ".ftr", ".arrow", ".ipc"): read_feather,
    (".xlsx", ".xlsm"): read_workbook,
    (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz"): read_json_lines,
}
"""By the end of a file's name. Any other file is delimited text."""
_NOT_READ = (
    *(".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz"),
    *(".pkl", ".pickle", ".npy", ".npz", ".h5", ".orc", ".avro", ".rds", ".dta", ".sav"),
)
_FORMATS = "CSV, TSV, JSON Lines, .xlsx, Parquet or Feather"
_UNREADABLE = (OSError, EOFError, LookupError, BadZipFile, ParseError, zlib.error)


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, TextColumn]
    """By the option that named them. Their cells may be empty."""
    delimiter: str | None = None
    """None where the format has none."""
    notes: tuple[str, ...] = ()
    """They are stored with the results, so they quote no cell."""
    others: tuple[TextColumn, ...] = ()
    """If they were asked for, the columns that no option named."""
    frame: Any = None
    """In place of ``others``, where the format has types of its own: the whole DataFrame."""


def read_sheet(
    path: Path,
    wanted: Mapping[str, str],
    options: FileOptions | None = None,
    with_others: bool = False,
) -> Sheet:
    """``wanted`` maps options to the names of columns."""
    request, read = Request(wanted, options or FileOptions(), with_others), _reader_for(path)
    if request.options.sheet and read is not read_workbook:
        raise UsageError(f"--sheet is for an .xlsx file, and {path} is none.")
    try:
        refuse_too_many(path, size=path.stat().st_size)
        table = read(path, request)
    except UnicodeError as error:
        advice = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        raise UsageError(
            f"{path} is not {request.options.encoding or 'UTF-8'} text. Save it as UTF-8"
            f"{advice if options else ''}. If it is a workbook, Parquet or Feather, end its name "
            "with .xlsx, .parquet or .feather."
        ) from error
    except (*_UNREADABLE, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise UsageError(f"cannot read {path}: {cause}") from error
    return _sheet(path, table, request)


def sheet_of_frame(frame: Any, wanted: Mapping[str, str]) -> Sheet:
    if not len(frame):
        raise UsageError("the DataFrame has no rows.")
    request = Request(wanted)
    return _sheet("the DataFrame", read_frame(frame, request), request)


def _reader_for(path: Path) -> Reader:
    if path.is_dir():
        return read_parquet
    name = path.name.lower()
    if name.endswith(_NOT_READ) or (path.exists() and not path.is_file()):
        raise UsageError(f"{path} is not a {_FORMATS} file. Save or unpack it as one.")
    return next((read for ends, read in _READERS.items() if name.endswith(ends)), read_delimited)


def _sheet(source: object, table: FileTable, request: Request) -> Sheet:
    places = locate(table.names, request.wanted)
    columns = {key: table.columns[place] for key, place in places.items()}
    named = list(columns.values())
    if not len(named[0].rows):
        raise UsageError(f"{source} has a header but no rows.")
    refuse_too_many(source, len(named[0].rows))
    refuse_totals(list(table.columns.values()), named)
    others: tuple[TextColumn, ...] = ()
    if request.with_others and table.frame is None:
        others = tuple(cells for at, cells in table.columns.items() if at not in places.values())
    return Sheet(columns, table.delimiter, table.notes, others, table.frame)
