"""What the formulas on texts share: their inputs, their n-grams and their distances.

Words are what lies between spaces. Nothing is put in lower case, and no punctuation is removed.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.mistakes import SWAPPED
from enew.estimators.spec.table import Table, kept_with_its_argument

TEXTS = Domain.of("Text", "", SWAPPED, references="text[n]", predictions="text[n]")
Units = Sequence[Hashable]
"""A text's words, or its characters."""
Counting = Callable[..., Sequence[int]]
"""Gives a formula's counts for one reference and its prediction."""


# For the fast bodies


def counted(
    count: Counting, references: Iterable[str], predictions: Iterable[str], *options: object
) -> Floats:
    """A row for each of the counts, and a column for each text."""
    pairs = inputs.texts(references, predictions)
    found = {pair: count(*pair, *options) for pair in set(pairs)}
    return np.array([found[pair] for pair in pairs], float).T


@kept_with_its_argument
def counted_in(table: Table, count: Counting, *options: object) -> Floats:
    return counted(count, table.truth, table.output, *options)


def fast_overlap(reference: str, prediction: str, n: int) -> tuple[int, int, int]:
    """The n-grams that they share, those of the reference, and those of the prediction."""
    first, second = (
        Counter(zip(*(words[skip:] for skip in range(n)), strict=False))
        for words in (reference.split(), prediction.split())
    )
    return (first & second).total(), first.total(), second.total()


def _places(units: Units) -> dict[Hashable, int]:
    """For each unit, a bit for each place that holds it."""
    places: dict[Hashable, int] = {}
    for place, unit in enumerate(units):
        places[unit] = places.get(unit, 0) | 1 << place
    return places


def fast_edits(first: Units, second: Units) -> int:
    """Myers (1999), A fast bit-vector algorithm for approximate string matching.

    Neighbours in a column of the usual table differ by at most 1, so two integers hold a column.
    """
    places, every = _places(first), (1 << len(first)) - 1
    rises, falls = every, 0
    for unit in second:
        equal = places.get(unit, 0) | falls
        unchanged = ((equal & rises) + rises) ^ rises | equal
        grew, shrank = (falls | ~(unchanged | rises)) << 1 | 1, (rises & unchanged) << 1
        rises, falls = (shrank | ~(unchanged | grew)) & every, grew & unchanged & every
    return len(second) + rises.bit_count() - falls.bit_count()


def fast_subsequence(first: Units, second: Units) -> int:
    """Its greatest length, by Hyyrö (2004), Bit-parallel LCS-length computation revisited."""
    places, every = _places(first), (1 << len(first)) - 1
    unused = every
    for unit in second:
        matched = unused & places.get(unit, 0)
        unused = ((unused + matched) | (unused - matched)) & every
    return len(first) - unused.bit_count()


# For the definitions


def ngrams(words: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + n]) for start in range(len(words) - n + 1)]


def shared(first: Units, second: Units) -> int:
    """Each unit of the one is matched with at most one of the other."""
    unmatched, matches = Counter(first), 0
    for unit in second:
        matches += unmatched[unit] > 0
        unmatched[unit] -= 1
    return matches


def unclipped(first: Units, second: Units) -> int:
    """The mistake of matching a unit of the first more than once."""
    known = set(first)
    return sum(unit in known for unit in second)


@lru_cache(maxsize=4096)
def edits(first: Units, second: Units, change: int = 1) -> int:
    """Levenshtein's table, a row at a time. To change a unit costs ``change``."""
    codes = {unit: code for code, unit in enumerate({*first, *second})}
    columns, steps = np.array([codes[unit] for unit in second]), np.arange(len(second) + 1)
    row = steps
    for unit in first:
        changed = row[:-1] + change * (columns != codes[unit])
        without_insertions = np.append(row[0] + 1, np.minimum(row[1:] + 1, changed))
        row = np.minimum.accumulate(without_insertions - steps) + steps
    return int(row[-1])


def subsequence(first: Units, second: Units) -> int:
    """What is left of both once the fewest units are deleted from each."""
    return (len(first) + len(second) - edits(tuple(first), tuple(second), change=2)) // 2
