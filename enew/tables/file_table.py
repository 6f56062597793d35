"""What the reader of each format is asked for, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from enew.properties.records.errors import UsageError
from enew.tables.header import locate
from enew.tables.options import FileOptions
from enew.tables.text_column import TextColumn

MAX_ROWS = 10_000_000
MAX_BYTES = 2 * 2**30
_LEADING_COLUMNS = 3


@dataclass(frozen=True)
class Request:
    wanted: Mapping[str, str]
    """The name of the column for each option."""
    options: FileOptions = field(default_factory=FileOptions)
    with_others: bool = False
    """The columns that no option names are needed too."""

    def places(self, names: Sequence[str]) -> list[int]:
        """The columns to keep as text."""
        if self.with_others:
            return sorted({*self.named(names), *range(len(names))})
        return self.named_and_outer(names)

    def named(self, names: Sequence[str]) -> list[int]:
        return list(locate(names, self.wanted).values())

    def named_and_outer(self, names: Sequence[str]) -> list[int]:
        """A row of totals shows at either end, by its label or by the id that it lacks."""
        leading = range(min(_LEADING_COLUMNS, len(names)))
        return sorted({*self.named(names), *leading, len(names) - 1})


@dataclass(frozen=True)
class FileTable:
    names: Sequence[str]
    """Those of all columns."""
    columns: dict[int, TextColumn]
    """The ones that were kept, by their place among the names."""
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    frame: Any = None
    """With the other columns of a format that has types of its own: all of it, as a DataFrame."""


def refuse_too_many(source: object, rows: int = 0, size: int = 0) -> None:
    if rows > MAX_ROWS or size > MAX_BYTES:
        limit = f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{MAX_BYTES >> 30} GiB"
        raise UsageError(f"{source} is beyond the limit of {limit}. Use a sample of its rows.")
