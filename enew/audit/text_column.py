"""A column of a user's file, as text with the row numbers that a message needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.properties.records.errors import UsageError
from enew.reports.words import count, shorten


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

    def only(self, kept: NDArray[np.bool_]) -> "TextColumn":
        return TextColumn(self.name, self.cells.filter(kept), self.rows[kept])
