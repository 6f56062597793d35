"""Finds the header among a file's first rows, and the wanted columns in it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from enew.properties.records.errors import UsageError
from enew.reports.words import listed, shorten

HEADER_WITHIN = 100
"""How far down the header may be."""
_ID = re.compile(r"(.*[ _.-])?(id|index|row|no|name)|", re.IGNORECASE)


class Fit(NamedTuple):
    """How many of the wanted names a row has, and how many names in all."""

    wanted: int
    names: int


class Header(NamedTuple):
    fit: Fit
    above: int
    names: list[str]


def best_header(rows: Iterable[list[str]], wanted: Mapping[str, str]) -> Header:
    names = set(map(name_key, wanted.values()))
    found = (
        Header(Fit(len(names & set(map(name_key, row))), sum(map(bool, row))), above, row)
        for above, row in enumerate(islice(rows, HEADER_WITHIN))
    )
    return max(found, key=lambda header: header.fit, default=Header(Fit(0, 0), 0, []))


def locate(header: Sequence[str], wanted: Mapping[str, str], hint: str = "") -> dict[str, int]:
    """A key of ``wanted`` starts with the option that named the column, as in "score 2"."""
    places = {}
    for key, name in wanted.items():
        option = key.split()[0]
        found = [at for at, cell in enumerate(header) if cell.strip() == name]
        found = found or [at for at, cell in enumerate(header) if name_key(cell) == name_key(name)]
        if not found:
            names = listed((repr(shorten(cell, 30)) for cell in header), 20)
            problem = f"--{option}: there is no column {name!r}. The columns are {names}."
            raise UsageError(f"{problem} {hint}".strip())
        if len(found) > 1:
            which = " and ".join(str(at + 1) for at in found)
            raise UsageError(f"--{option}: columns {which} are each called {name!r}. Rename one.")
        places[key] = found[0]
    return places


def names_an_id(name: str) -> bool:
    """A column with no name at all is the index that pandas or R wrote."""
    return bool(_ID.fullmatch(name.strip()))


def name_key(name: str) -> str:
    return re.sub(r'[\s_"\ufeff-]+', "", unicodedata.normalize("NFC", name)).casefold()
