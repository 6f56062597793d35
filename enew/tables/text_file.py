"""A file of text, which may be compressed."""

import codecs
import gzip
from pathlib import Path
from typing import IO

from enew.tables.file_table import refuse_too_many
from enew.tables.header import HEADER_WITHIN

_CHARACTERS_AT_ONCE = 2**22


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_text(path: Path, encoding: str | None) -> IO[str]:
    name = codecs.lookup(encoding or "utf-8").name
    opener = gzip.open if is_compressed(path) else open
    return opener(path, "rt", encoding="utf-8-sig" if name == "utf-8" else name)


def count_lines(path: Path, encoding: str | None) -> int:
    """Text that is beyond the limits, or does not decode, is refused before it is parsed."""
    lines, size, last = 0, 0, "\n"
    with open_text(path, encoding) as file:
        while text := file.read(_CHARACTERS_AT_ONCE):
            if not size and "\0" in text.partition("\n")[0]:  # UTF-16, or no text at all
                raise UnicodeError
            lines, size, last = lines + text.count("\n"), size + len(text), text[-1]
            refuse_too_many(path, lines - HEADER_WITHIN, size)
    return lines + (last != "\n")
