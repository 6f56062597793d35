"""The rows under a header as columns of text, unless a row does not fit the header."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from enew.properties.records.errors import UsageError
from enew.reports.words import count
from enew.tables.file_table import FileTable, Request
from enew.tables.header import Header, name_key, names_an_id
from enew.tables.text_column import TextColumn, tidied

_ROWS_AT_ONCE = 4000


class Block(NamedTuple):
    """Rows that have the same number of cells."""

    columns: list[Any]
    """Arrow arrays of text."""
    rows: NDArray[np.int64]
    """Each row's number, as a spreadsheet has it."""


def blocks_of(numbered: Iterator[tuple[int, list[str]]]) -> Iterator[Block]:
    while some := list(islice(numbered, _ROWS_AT_ONCE)):
        by_width: dict[int, dict[int, list[str]]] = defaultdict(dict)
        for number, row in some:
            by_width[len(row)][number] = row
        for rows in by_width.values():
            columns = [pa.array(cells, pa.string()) for cells in zip(*rows.values(), strict=True)]
            yield Block(columns, np.array(list(rows)))


def table_under(
    header: Header, blocks: Iterable[Block], request: Request, delimiter: str
) -> FileTable:
    """The blocks hold every row of the file, in any order."""
    names, places, named = header.names, request.places(header.names), request.named(header.names)
    chunks: dict[int, list[Any]] = {place: [] for place in places}
    numbered, widths = [np.arange(0)], [np.zeros(0, np.int32)]
    for block in (_filled_rows(block, header) for block in blocks):
        if not len(block.rows):
            continue
        _refuse_more_cells(block, names)
        padded = block.columns + [pa.repeat("", len(block.rows))] * len(names)
        _refuse_a_repeated_header(Block(padded[: len(names)], block.rows), names, named[0])
        for place in places:
            chunks[place].append(padded[place])
        numbered.append(block.rows)
        widths.append(np.full(len(block.rows), len(block.columns), np.int32))
    rows, cells = np.concatenate(numbered), np.concatenate(widths)
    columns = {
        place: TextColumn(names[place].strip(), pa.chunked_array(chunks[place], pa.string()), rows)
        for place in places
    }
    if not len(rows):
        return FileTable(names, columns, delimiter)
    if len(names) > 1 and (cells == len(names) + 1).all():
        _refuse_row_names(columns[0], columns[1])
    notes = []
    if header.above:
        notes.append(f"The header is row {header.above + 1}; what is above it was not read.")
    if empty := rows.max() - header.above - 1 - len(rows):
        notes.append(f"Passed over {count(empty, 'empty row')}.")
    kept = np.argsort(rows, kind="stable")
    short = kept[cells[kept] < len(names)]
    # Some programs never write empty cells at the end. In a few rows alone, a cell may be lost.
    if 0 < len(short) < len(rows) / 2:
        if not request.options.drop_missing:
            raise _ragged(rows[short[0]], cells[short[0]], names)
        notes.append(f"Dropped {count(len(short), 'row')} with too few cells.")
        kept = kept[cells[kept] >= len(names)]
    if not np.array_equal(kept, np.arange(len(rows))):
        columns = {place: column.take(kept) for place, column in columns.items()}
    return FileTable(names, columns, delimiter, tuple(notes))


def _filled_rows(block: Block, header: Header) -> Block:
    """The rows under the header that hold anything, with their cells tidied."""
    columns = [tidied(cells) for cells in block.columns]
    kept = _holds_anything(columns, len(block.rows)) & (block.rows > header.above + 1)
    if kept.all():
        return Block(columns, block.rows)
    return Block([cells.filter(kept) for cells in columns], block.rows[kept])


def _holds_anything(columns: list[Any], rows: int) -> NDArray[np.bool_]:
    filled = np.zeros(rows, bool)
    for cells in columns:
        filled |= np.asarray(pc.not_equal(cells, ""))
        if filled.all():
            break
    return filled


def _refuse_more_cells(block: Block, names: list[str]) -> None:
    too_long = _holds_anything(block.columns[len(names) :], len(block.rows))
    if too_long.any():
        raise _ragged(block.rows[too_long][0], len(block.columns), names)


def _refuse_a_repeated_header(block: Block, names: list[str], probe: int) -> None:
    """Only a row that has a column's name in the column ``probe`` is looked at whole."""
    spelled = pa.array([name.strip().lower() for name in names])
    probed = pc.utf8_lower(pc.utf8_trim(block.columns[probe], '\ufeff"'))
    keys = {*map(name_key, names), ""}
    for at in np.flatnonzero(pc.is_in(probed, spelled)):
        if {*(name_key(cells[at].as_py()) for cells in block.columns), ""} == keys:
            raise UsageError(f"row {block.rows[at]} repeats the header. Delete the row.")


def _ragged(number: int, cells: int, names: list[str]) -> UsageError:
    problem = f"row {number} has {count(cells, 'cell')}, but the header has {len(names)}"
    if cells < len(names):
        return UsageError(f"{problem}: none for {names[cells]!r}. Complete or delete the row.")
    return UsageError(
        f"{problem}. Name every column, also one of row names as R writes it, and quote cells "
        "that hold the delimiter."
    )


def _refuse_row_names(first: TextColumn, second: TextColumn) -> None:
    """A delimiter at the end of each row looks like row names before an empty last column."""
    if _could_name_rows(first) and (_could_name_rows(second) or not names_an_id(first.name)):
        raise UsageError(
            "every row has one cell more than the header. If the rows start with their names, "
            "as R writes them, give that column a name in the header. If they only end with a "
            "delimiter, end the header with one too."
        )


def _could_name_rows(column: TextColumn) -> bool:
    cells = column.cells[:_ROWS_AT_ONCE].to_pylist()
    fractions = (re.fullmatch(r"[-+]?\d*[.,]\d+", cell) for cell in cells)
    return len(set(cells)) == len(cells) and not any(fractions)
