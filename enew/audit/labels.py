"""Columns of text as classes: which spellings are one class, and which class is positive."""

import math
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enew.audit.gaps import PAIRS
from enew.audit.numerals import is_number, parse
from enew.audit.text_column import TextColumn
from enew.estimators.formulas.inputs import Indices
from enew.properties.records.errors import UsageError
from enew.reports.words import listed

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Coded:
    """A column as positions in a list of its distinct labels."""

    column: TextColumn
    codes: Indices
    spelled: list[str]
    keys: list[str]
    """For each spelling, the form that other spellings of its class share."""

    def refuse(self, keys: set[str], problem: str) -> None:
        self.column.refuse(np.array([key in keys for key in self.keys])[self.codes], problem)

    def recode(self, places: dict[str, int]) -> Indices:
        return np.array([places[key] for key in self.keys])[self.codes]

    @property
    def pair(self) -> tuple[str, str] | None:
        return next((pair for pair in PAIRS if set(self.keys) <= set(pair)), None)


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    """With two classes, the positive one is second."""
    places: dict[str, int]
    """Each label's key, and the position of its class."""
    note: str = ""


def encode(column: TextColumn, mark: str, remedy: str = "Is this the right column?") -> Coded:
    distinct, codes = pc.unique(column.cells), identities(column)
    column.refuse(
        codes >= MAX_CLASSES,
        f"is one more distinct label than the limit of {MAX_CLASSES:,} classes. {remedy}",
    )
    spelled = distinct.to_pylist()
    return Coded(column, codes, spelled, [key_of(label, mark) for label in spelled])


def identities(column: TextColumn) -> Indices:
    """A number for each distinct cell, of which there may be any number."""
    return np.asarray(pc.index_in(column.cells, pc.unique(column.cells))).astype(np.intp)


def key_of(label: str, mark: str) -> str:
    """The form that all spellings of one class share.

    >>> [key_of(label, ",") for label in ("+1", "1,0", "TRUE", "−1")]
    ['1', '1', 'true', '-1']
    """
    cell = pa.array([label])
    if is_number(cell, mark)[0] and abs(number := float(parse(cell, mark)[0])) < 2**53:
        return repr(number + 0.0).removesuffix(".0")
    return _tidy(label).casefold()


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split())


def classes_of(columns: list[Coded], positive: str | None, many: bool = False) -> Classes:
    """``columns`` are the truth and any predictions. ``positive`` is a key.

    With ``many`` there is no positive class, and text may stand among numbers.
    """
    if all(coded.pair for coded in columns):
        return _by_pairs(columns, positive)
    names = {k: s for c in columns[::-1] for k, s in zip(c.keys, c.spelled, strict=True)}
    for coded in columns:
        refuse_near_twins(coded, names)
    for coded in columns[1:] or columns:
        _refuse_strangers(columns[0], coded, names, many)
    if positive is not None:
        return _against_the_rest(columns, names, positive)
    if len(names) <= 2 and not many:
        which = " or ".join(map(repr, sorted(names.values())))
        raise UsageError(
            f"column {columns[0].column.name!r}: which class is positive, {which}? "
            "Name it with --positive."
        )
    order = sorted(names, key=lambda key: (int(key) if is_whole(key) else math.inf, key))
    return Classes(tuple(names[key] for key in order), {key: at for at, key in enumerate(order)})


def is_whole(key: str) -> bool:
    return key.removeprefix("-").isdecimal()


def _by_pairs(columns: list[Coded], positive: str | None) -> Classes:
    """Each column has its own words for no and yes."""
    pairs = [coded.pair for coded in columns if coded.pair]
    if {"0", "-1"} <= {key for coded in columns for key in coded.keys}:
        problem = "is not among the true labels. Write the negative class alike in both columns."
        for coded in columns[1:]:
            coded.refuse({"0", "-1"} - set(columns[0].keys), problem)
        columns[-1].refuse({"0", "-1"}, problem)
    sides = {key: side for pair in PAIRS for side, key in enumerate(pair)}
    if positive is not None and positive not in sides:
        raise _not_a_label(positive, columns[0])
    flipped = positive is not None and not sides[positive]
    places = {key: side ^ flipped for key, side in sides.items()}
    spelled = dict(zip(columns[0].keys, columns[0].spelled, strict=True))
    no, yes = (spelled.get(key, key) for key in pairs[0])
    return Classes((yes, no) if flipped else (no, yes), places)


def _against_the_rest(columns: list[Coded], names: dict[str, str], positive: str) -> Classes:
    if positive not in names:
        raise _not_a_label(positive, columns[0])
    rest = [names[key] for key in sorted(names) if key != positive]
    note = ""
    if len(rest) > 1:
        places = {key: place for place, key in enumerate(names)}
        seen = np.bincount(columns[0].recode(places), minlength=len(names))
        strays = {key for key in names if seen[places[key]] < 2 and key != positive}
        for coded in columns:
            problem = "looks like a stray label among two classes. Correct it, or drop --positive."
            coded.refuse(strays, problem)
        note = f"{names[positive]!r} is taken against the rest: {listed(map(repr, rest))}."
    negative = rest[0] if len(rest) == 1 else f"not {names[positive]}"
    sides = {key: int(key == positive) for key in names}
    return Classes((negative, names[positive]), sides, note)


def refuse_near_twins(coded: Coded, names: dict[str, str]) -> None:
    """A capital or a full stop may be a slip, or may tell two classes apart."""
    for place, (key, label) in enumerate(zip(coded.keys, coded.spelled, strict=True)):
        bare = key.strip(".,;:!'\"\0\u200b\ufeff")
        first = coded.spelled[coded.keys.index(key)]
        other_case = _tidy(first) != _tidy(label) and any(map(str.isalpha, key))
        if other_case or (bare != key and bare in names):
            coded.column.refuse(
                coded.codes == place,
                f"is nearly {first if other_case else names[bare]!r}. Spell them alike or, if they "
                "are two classes, rename one.",
            )


def _refuse_strangers(truth: Coded, other: Coded, names: dict[str, str], many: bool) -> None:
    """``other`` is a column of predictions, or the truth again if there is none."""
    true, predicted = set(truth.keys), set(other.keys)
    if len(names) > 2 and not true & predicted:
        problem = f"is none of the true labels ({listed(truth.spelled)}). Use the same labels."
        other.refuse(predicted, problem)
    texts = {key for key in names if not is_whole(key)}
    if len(names) - len(texts) > 1 and not many:
        for coded in (truth, other):
            coded.refuse(
                texts if other is truth else texts & (true ^ predicted),
                "is text among numbers. Correct it or, if it is a class, pass --task multi-class.",
            )


def _not_a_label(positive: str, truth: Coded) -> UsageError:
    return UsageError(
        f"--positive: there is no label {positive!r} in column {truth.column.name!r}. "
        f"Name one of {listed(map(repr, truth.spelled))}."
    )
