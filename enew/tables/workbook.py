"""An .xlsx workbook: which of its sheets holds the table, and that sheet's rows."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from enew.properties.records.errors import UsageError
from enew.reports.words import listed
from enew.tables.body import blocks_of, table_under
from enew.tables.file_table import FileTable, Request, refuse_too_many
from enew.tables.header import HEADER_WITHIN, Header, best_header, locate


def read_workbook(path: Path, request: Request) -> FileTable:
    from openpyxl import load_workbook

    with (
        warnings.catch_warnings(action="ignore"),  # about styles that it does not keep
        closing(load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        name, header = _choose(path, sheets, request)
        width = len(header.names)

        def rows() -> Iterator[tuple[int, list[str]]]:
            for number, row in enumerate(_cells(sheets[name]), start=1):
                refuse_too_many(path, number - HEADER_WITHIN)
                # A row ends at its last filled cell, and what stands beside the table is not data.
                yield number, (row + [""] * width)[:width]

        table = table_under(header, blocks_of(rows()), request, ",")
        note = f"Read the sheet {_described(sheets[name])}."
    if len(sheets) > 1:
        note += f" The workbook has {len(sheets)} sheets."
    return replace(table, notes=(note, *table.notes))


def _choose(path: Path, sheets: Mapping[str, Any], request: Request) -> tuple[str, Header]:
    """The sheet that was named, or else the only visible one that has the wanted columns."""
    every = f"The sheets are {listed(map(_described, sheets.values()), 20)}."
    # The command that reads the other columns too has no option for a sheet.
    remedy = "Show only the sheet to read." if request.with_others else "Name one with --sheet."
    named = request.options.sheet
    if named and named not in sheets:
        raise UsageError(f"--sheet: there is no sheet {named!r}. {every}")
    names = [named] if named else [name for name in sheets if _is_visible(sheets[name])]
    if not names:
        raise UsageError(f"{path} has no visible sheet of cells. {every} {remedy}")
    headers = {name: best_header(_cells(sheets[name]), request.wanted) for name in names}
    best = max(names, key=lambda name: headers[name].fit)
    hint = f"That is in the sheet {best!r}. {every}" if len(sheets) > 1 else ""
    if not any(headers[best].names):
        raise UsageError(f"{path} is empty. {hint}".strip())
    locate(headers[best].names, request.wanted, hint)
    rivals = [name for name in names if headers[name].fit.wanted == headers[best].fit.wanted]
    if len(rivals) > 1:
        which = listed(map(repr, rivals), 20)
        raise UsageError(f"{path} has these columns in more than one sheet: {which}. {remedy}")
    return best, headers[best]


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for row in sheet.iter_rows(values_only=True):
        yield ["" if cell is None else str(cell) for cell in row]


def _is_visible(sheet: Any) -> bool:
    return bool(sheet.sheet_state == "visible")


def _described(sheet: Any) -> str:
    return repr(sheet.title) if _is_visible(sheet) else f"{sheet.title!r} (hidden)"
