"""Exact laws of splitters."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from enew.properties.procedures.broken import Broken, Tested, malformed, parts, rows

Split = tuple[list[int], list[int]]


def read_split(answer: Any, n: int) -> Split:
    train, test = parts(answer, ("train", "test"))
    return rows(train, n), rows(test, n)


def read_folds(answer: Any, n: int) -> list[Split]:
    if isinstance(answer, (str, dict)) or not np.iterable(answer):
        raise malformed(answer, "a sequence of (train, test) pairs")
    return [read_split(pair, n) for pair in answer]


def require_each_once(listed: Sequence[int], n: int, where: str) -> None:
    if sorted(listed) != list(range(n)):
        times = Counter(listed)
        row = next(row for row in range(n) if times[row] != 1)
        summary = f"Row {row} appears {times[row]} times in {where}."
        raise Broken("not-a-partition", summary, times[row], 1)


def folds_partition(f: Tested, y: Sequence[int], k: int, seed: int) -> None:
    """There are k folds. Each row is tested in one of them, and trained on in all the others."""
    folds = read_folds(f(np.array(y), k, seed), len(y))
    if len(folds) != k:
        raise Broken("not-a-partition", f"It gives {len(folds)} folds for k = {k}.", len(folds), k)
    require_each_once([row for _, test in folds for row in test], len(y), "the test folds")
    for train, test in folds:
        require_each_once(train + test, len(y), "one fold's training and test sets together")


def fold_sizes(f: Tested, y: Sequence[int], k: int, seed: int) -> float:
    """The sizes of the folds differ by at most 1."""
    sizes = [len(test) for _, test in read_folds(f(np.array(y), k, seed), len(y))]
    if sizes and max(sizes) - min(sizes) > 1:
        even = [len(y) // k + (fold < len(y) % k) for fold in range(k)]
        summary = f"The folds have from {min(sizes)} to {max(sizes)} rows."
        summary += f" Empty folds: {sizes.count(0)}." if 0 in sizes else ""
        raise Broken("uneven-folds", summary, sizes, even)
    return _unevenness(sizes)


def _unevenness(counts: Sequence[int]) -> float:
    """Twice the standard deviation, which is at most 1 where they differ by at most 1."""
    return 2 * float(np.std(counts or [0]))


def folds_balance_classes(f: Tested, y: Sequence[int], k: int, seed: int) -> float:
    """The number of rows of one class differs by at most 1 between folds."""
    folds = [
        Counter(y[row] for row in test) for _, test in read_folds(f(np.array(y), k, seed), len(y))
    ]
    for label, total in sorted(Counter(y).items()):
        counts = [fold[label] for fold in folds]
        if counts and max(counts) - min(counts) > 1:
            even = [total // k + (fold < total % k) for fold in range(k)]
            summary = f"The folds have from {min(counts)} to {max(counts)} rows of class {label}."
            raise Broken("unbalanced-classes", summary, counts, even)
    return float(np.mean([_unevenness([fold[label] for fold in folds]) for label in set(y)]))


def holdout_partition(f: Tested, y: Sequence[int], test_fraction: float, seed: int) -> None:
    """Each row is in the training set or in the test set, and not in both."""
    train, test = read_split(f(np.array(y), test_fraction, seed), len(y))
    require_each_once(train + test, len(y), "the training and test sets together")


def holdout_size(
    f: Tested, y: Sequence[int], test_fraction: float, seed: int, rounded: str
) -> float:
    """The test set has fraction × n rows, rounded up or down. 0.55 means 55/100."""
    size = len(read_split(f(np.array(y), test_fraction, seed), len(y))[1])
    groups = list(Counter(y).values()) if rounded == "each class" else [len(y)]
    exact = [Fraction(str(test_fraction)) * n for n in groups]
    least, most = sum(map(math.floor, exact)), sum(map(math.ceil, exact))
    if least <= size <= most:
        return float(abs(size - sum(exact))) / len(groups)
    in_floats = [
        (Fraction(test_fraction * n), n - Fraction((1 - test_fraction) * n)) for n in groups
    ]
    low = sum(math.floor(min(ways)) for ways in in_floats)
    high = sum(math.ceil(max(ways)) for ways in in_floats)
    cause = "binary-rounding" if low <= size <= high else "wrong-test-size"
    right = least if least == most else f"{least} to {most}"
    raise Broken(cause, f"{test_fraction} of {len(y)} rows comes out as {size}.", size, right)


def holdout_balances_classes(f: Tested, y: Sequence[int], test_fraction: float, seed: int) -> None:
    """A stratified test set has each class's share of the rows, to within rounding."""
    test = read_split(f(np.array(y), test_fraction, seed), len(y))[1]
    held_out = Counter(y[row] for row in test)
    for label, total in sorted(Counter(y).items()):
        # The share may be taken of the fraction asked for, or of the test set after rounding.
        shares = Fraction(str(test_fraction)) * total, Fraction(len(test) * total, len(y))
        if not min(shares) - 1 <= held_out[label] <= max(shares) + 1:
            summary = f"The test set has {held_out[label]} of the {total} rows of class {label}."
            raise Broken("unbalanced-classes", summary, held_out[label], float(shares[0]))
