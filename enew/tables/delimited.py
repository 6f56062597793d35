"""CSV and its kin. Arrow reads the rows, once the delimiter and the header have been found."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from enew.estimators.spec.arrays import Array
from enew.properties.records.errors import UsageError
from enew.tables.body import Block, blocks_of, table_under
from enew.tables.file_table import FileTable, Request
from enew.tables.header import HEADER_WITHIN, best_header
from enew.tables.text_file import count_lines, is_compressed, open_text

_DELIMITERS = ",;\t|"
_BLOCK_BYTES = 2**22
"""Arrow parses so much at once, and a row must fit in it."""


def read_delimited(path: Path, request: Request) -> FileTable:
    encoding = request.options.encoding
    lines = count_lines(path, encoding)
    csv.field_size_limit(2**31 - 1)
    with open_text(path, encoding) as file:
        start = file.readlines(2**20)
    first_rows = {
        mark: list(islice(csv.reader(start, delimiter=mark, skipinitialspace=True), HEADER_WITHIN))
        for mark in _DELIMITERS
    }
    headers = {mark: best_header(rows, request.wanted) for mark, rows in first_rows.items()}
    delimiter = max(headers, key=lambda mark: headers[mark].fit)
    header = headers[delimiter]
    if not any(header.names):
        raise UsageError(f"{path} is empty.")
    widths = Counter(len(row) for row in first_rows[delimiter][header.above :] if row)
    file_rows = _Rows(path, encoding, delimiter, lines)
    return table_under(header, file_rows.blocks(widths.most_common(1)[0][0]), request, delimiter)


class _Rows:
    def __init__(self, path: Path, encoding: str | None, delimiter: str, lines: int) -> None:
        self._path, self._encoding, self._delimiter, self._lines = path, encoding, delimiter, lines
        self._odd: dict[int, str] = {}
        """By its number, the text of each row that Arrow set aside for its number of cells."""
        self._odd_ahead: list[int] = []
        """The numbers among those that no batch has passed yet."""

    def blocks(self, width: int) -> Iterator[Block]:
        """The rows that have the usual ``width``, and then the others."""
        usual, last = 0, 0
        try:
            for batch in self._batches(width):
                numbers = self._numbers_after(last, len(batch))
                usual, last = usual + len(batch), int(numbers.max(initial=last))
                yield Block([_unquoted(cells) for cells in batch.columns], numbers)
        except pa.ArrowInvalid:
            self._refuse_open_quotes()
            raise
        if usual + len(self._odd) < self._lines:
            self._refuse_open_quotes()
        yield from blocks_of((number, self._cells(text)) for number, text in self._odd.items())

    def _batches(self, width: int) -> Iterator[Any]:
        names = [str(place) for place in range(width)]
        reading = arrow_csv.ReadOptions(
            column_names=names,
            encoding=self._encoding or "utf8",
            block_size=_BLOCK_BYTES,
            use_threads=False,  # or Arrow does not know the number of a row that it sets aside
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self._delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=self._set_aside,
        )
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        with pa.input_stream(self._path, "gzip" if is_compressed(self._path) else None) as stream:
            yield from arrow_csv.open_csv(stream, reading, parsing, as_text)

    def _set_aside(self, row: Any) -> str:
        self._odd[row.number] = row.text
        self._odd_ahead.append(row.number)
        return "skip"

    def _numbers_after(self, last: int, rows: int) -> Array:
        odd = self._odd_ahead = [number for number in self._odd_ahead if number > last]
        numbers = np.arange(last + 1, last + 1 + rows + len(odd))
        return numbers[~np.isin(numbers, odd)][:rows]

    def _cells(self, text: str) -> list[str]:
        return next(csv.reader([text], delimiter=self._delimiter, skipinitialspace=True), [])

    def _refuse_open_quotes(self) -> None:
        """Arrow lets a quote that is never closed swallow the rows after it, without a word."""
        whole_rows = 0
        with open_text(self._path, self._encoding) as file:
            rows = csv.reader(file, delimiter=self._delimiter, skipinitialspace=True, strict=True)
            try:
                for _ in rows:
                    whole_rows += 1
            except csv.Error as error:
                problem = f"row {whole_rows + 1} is not valid CSV ({error})"
                raise UsageError(f"{problem}. Close or double its quotes.") from error


def _unquoted(cells: Any) -> Any:
    """Arrow keeps the quotes of a cell if a space stands between them and the delimiter."""
    if not pc.any(pc.starts_with(cells, " ")).as_py():
        return cells
    quoted = r'^ +"(.*)"\s*$'
    inside = pc.replace_substring(pc.replace_substring_regex(cells, quoted, r"\1"), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, quoted), inside, cells)
