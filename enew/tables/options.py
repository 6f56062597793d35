"""How a file is to be opened, beyond which columns are wanted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileOptions:
    drop_missing: bool = False
    sheet: str | None = None
    encoding: str | None = None
