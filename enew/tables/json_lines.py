"""JSON Lines: one object on each line, whose keys are the columns.

Python's own parser reads the lines. Arrow's refuses a key that is a number in one line and text in
another, as a harness's answers are, and that of pandas refuses very small and very large numbers.
"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from enew.properties.records.errors import UsageError
from enew.reports.words import listed
from enew.tables.file_table import FileTable, Request
from enew.tables.text_column import TextColumn, tidied
from enew.tables.text_file import count_lines, open_text

_KEYS_WITHIN = 1000
"""A wanted key must occur in so many of the first lines."""
_LINES_AT_ONCE = 2000
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
"""Numbers stay as they are written, like the cells of any other text file."""


def read_json_lines(path: Path, request: Request) -> FileTable:
    encoding = request.options.encoding
    count_lines(path, encoding)
    first = islice(_records(path, encoding), None if request.with_others else _KEYS_WITHIN)
    names = list(dict.fromkeys(name for _, record in first for name in record))
    if not names:
        raise UsageError(f"{path} is empty.")
    chunks: dict[int, list[Any]] = {place: [] for place in request.places(names)}
    named, of_lists, numbered = request.named(names), [], []
    records = _records(path, encoding)
    while some := dict(islice(records, _LINES_AT_ONCE)):
        numbered.append(np.array(list(some)))
        for place in list(chunks):
            values = [record.get(names[place]) for record in some.values()]
            if list not in map(type, values):
                chunks[place].append(tidied(pa.array(map(_as_text, values), pa.string())))
            elif place in named:
                line = numbered[-1][list(map(type, values)).index(list)]
                raise UsageError(
                    f"row {line}, column {names[place]!r}: the cell is a list. Name a column that "
                    "has one value in each row."
                )
            else:
                of_lists.append(repr(names[place]))
                del chunks[place]
    rows = np.concatenate(numbered)
    columns = {
        place: TextColumn(names[place], pa.chunked_array(cells), rows)
        for place, cells in chunks.items()
    }
    if request.with_others and of_lists:
        return FileTable(names, columns, notes=(f"Left out, as lists: {listed(of_lists)}.",))
    return FileTable(names, columns)


def _records(path: Path, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    remedy = "JSON Lines has one whole object, in braces, on each line."
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                record = _DECODER.decode(line)
            except json.JSONDecodeError as error:
                problem = f"line {number} of {path} is not valid JSON ({error.msg})"
                raise UsageError(f"{problem}. {remedy}") from error
            if not isinstance(record, dict):
                raise UsageError(f"line {number} of {path} is not a JSON object. {remedy}")
            yield number, _flat(record)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """
    >>> _flat({"id": "7", "metrics": {"right": True}})
    {'id': '7', 'metrics.right': True}
    """
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": cell for inner, cell in _flat(value).items()}
        else:
            flat[name] = value
    return flat


def _as_text(value: str | bool | None) -> bytes:
    """Half a surrogate pair, as text that was cut short has, is spelled out."""
    return b"" if value is None else str(value).encode(errors="backslashreplace")
