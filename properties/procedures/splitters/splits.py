"""Exact laws of splitters."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from enew.properties.procedures.broken import (
    UNEXPLAINED,
    Broken,
    Tested,
    behaves_like,
    malformed,
    parts,
    refused_or,
    rows,
)
from enew.properties.procedures.repeatability import plain

Split = tuple[list[int], list[int]]


def read_split(answer: Any, n: int) -> Split:
    train, test = parts(answer, ("train", "test"))
    return rows(train, n), rows(test, n)


def read_folds(answer: Any, n: int) -> list[Split]:
    if isinstance(answer, (str, dict)) or not np.iterable(answer):
        raise malformed(answer, "a sequence of (train, test) pairs")
    return [read_split(pair, n) for pair in answer]


def require_each_once(listed: Sequence[int], n: int, where: str, diagnosis: str = "") -> None:
    if sorted(listed) != list(range(n)):
        times = Counter(listed)
        row = next(row for row in range(n) if times[row] != 1)
        summary = f"Row {row} appears {times[row]} times in {where}."
        broken = Broken("not-a-partition", summary, times[row], 1)
        raise broken.explained(diagnosis or UNEXPLAINED)


def require_both_sides(splits: Sequence[Split]) -> None:
    for number, split in enumerate(splits):
        if not (split[0] and split[1]):
            summary = f"Split {number} has no rows to {'test' if split[0] else 'train on'}."
            sizes = [len(each[1] if split[0] else each[0]) for each in splits]
            raise Broken("empty-split", summary, sizes, "no empty set").explained(UNEXPLAINED)


def require_complement(split: Split, n: int, where: str) -> None:
    train, test = split
    mistakes = {"the training set is all of the rows": len(train) == n and len(set(train)) == n}
    require_each_once(train + test, n, where, behaves_like(mistakes))


def require_partition(folds: Sequence[Split], n: int, k: int) -> None:
    if len(folds) != k:
        broken = Broken(
            "not-a-partition", f"It gives {len(folds)} folds for k = {k}.", len(folds), k
        )
        raise broken.explained(UNEXPLAINED)
    tested = [row for _, test in folds for row in test]
    cut_short = n % k and all(len(test) == n // k for _, test in folds)
    mistakes = {"the rows left over from n/k are never tested": cut_short}
    require_each_once(tested, n, "the test folds", behaves_like(mistakes))
    for split in folds:
        require_complement(split, n, "one fold's training and test sets together")


def folds_partition(f: Tested, y: Sequence[int], k: int, seed: int) -> None:
    """No row is left out, tested twice, or both trained and tested on.

    There are k folds. Each row is tested in one of them, and trained on in all the others.
    """
    require_partition(read_folds(f(np.array(y), k, seed), len(y)), len(y), k)


def even_shares(total: int, k: int) -> list[int]:
    return [total // k + (fold < total % k) for fold in range(k)]


def require_even_folds(folds: Sequence[Split], n: int, k: int) -> float:
    sizes = [len(test) for _, test in folds]
    if sizes and max(sizes) - min(sizes) > 1:
        summary = f"The folds have from {min(sizes)} to {max(sizes)} rows."
        summary += f" Empty folds: {sizes.count(0)}." if 0 in sizes else ""
        raise Broken("uneven-folds", summary, sizes, even_shares(n, k))
    return unevenness(sizes)


def why_uneven(f: Tested) -> str:
    """On a small input any rule may fit by chance, so the rules are tried on larger ones."""
    fits: dict[str, bool] = {}
    for totals, k in (((23, 18, 13), 5), ((37, 47), 10), ((29, 29, 30), 7)):
        n, y = sum(totals), np.repeat(np.arange(len(totals)), totals)
        sizes = sorted(len(test) for _, test in read_folds(refused_or(f, y, k, 1) or [], n))
        full, by_class = -(-n // k), np.sum([even_shares(total, k) for total in totals], axis=0)
        forms = {
            "one fold takes all the rows left over from n/k": [n // k] * (k - 1) + [n // k + n % k],
            "folds get ⌈n/k⌉ rows until none are left": np.clip(n - full * np.arange(k), 0, full),
            "every class puts its left-over rows in the same folds": by_class,
        }
        fits = {form: fits.get(form, True) and sorted(forms[form]) == sizes for form in forms}
    return behaves_like(fits)


def fold_sizes(f: Tested, y: Sequence[int], k: int, seed: int) -> float:
    """The sizes of the folds differ by at most 1."""
    folds = read_folds(f(np.array(y), k, seed), len(y))
    try:
        return require_even_folds(folds, len(y), k)
    except Broken as broken:
        raise broken.explained(why_uneven(f)) from None


def unevenness(counts: Sequence[int]) -> float:
    """Twice the standard deviation, which is at most 1 where they differ by at most 1."""
    return 2 * float(np.std(counts)) if len(set(counts)) > 1 else 0.0


def require_even_classes(folds: Sequence[Split], y: Sequence[int], k: int) -> float:
    tallies = [Counter(y[row] for row in test) for _, test in folds]
    for label, total in sorted(Counter(y).items()):
        counts = [tally[label] for tally in tallies]
        if counts and max(counts) - min(counts) > 1:
            summary = f"The folds have from {min(counts)} to {max(counts)} rows of class {label}."
            broken = Broken("unbalanced-classes", summary, counts, even_shares(total, k))
            raise broken.explained(UNEXPLAINED)
    return sum(unevenness([tally[label] for tally in tallies]) for label in set(y)) / len(set(y))


def ignored_labels(f: Tested, y: Sequence[int], *others: Any) -> str:
    """The diagnosis of a splitter whose answer stays the same when the labels are shuffled."""
    labelings = [y, *(np.random.RandomState(seed).permutation(y) for seed in range(8))]
    try:
        answers = {repr(plain(f(np.array(labels), *others))) for labels in labelings}
    except Broken:
        return UNEXPLAINED
    return behaves_like({"the labels play no part in the split": len(answers) == 1})


def folds_balance_classes(f: Tested, y: Sequence[int], k: int, seed: int) -> float:
    """A stratified split keeps each class in proportion, to within a row."""
    folds = read_folds(f(np.array(y), k, seed), len(y))
    try:
        return require_even_classes(folds, y, k)
    except Broken as broken:
        raise broken.explained(ignored_labels(f, y, k, seed)) from None


def holdout_partition(f: Tested, y: Sequence[int], test_fraction: float, seed: int) -> None:
    """Each row is in the training set or in the test set, and not in both."""
    split = read_split(f(np.array(y), test_fraction, seed), len(y))
    require_complement(split, len(y), "the training and test sets together")


def require_share(size: int, fraction: float, totals: Sequence[int], unit: str = "rows") -> float:
    """``size`` is the fraction of each of the totals, rounded up or down, and summed."""
    exact = [Fraction(str(fraction)) * n for n in totals]
    least, most = sum(map(math.floor, exact)), sum(map(math.ceil, exact))
    if least <= size <= most:
        return float(abs(size - sum(exact))) / len(totals)
    summary = f"{fraction} of {sum(totals)} {unit} comes out as {size}."
    right = least if least == most else f"{least} to {most}"
    in_floats = [(Fraction(fraction * n), n - Fraction((1 - fraction) * n)) for n in totals]
    low = sum(math.floor(min(ways)) for ways in in_floats)
    high = sum(math.ceil(max(ways)) for ways in in_floats)
    if low <= size <= high:
        diagnosis = (
            "The answers match this mistake: the fraction is multiplied in floating point, and "
            "lands just beside a"
            " whole number before it is rounded."
        )
        raise Broken("binary-rounding", summary, size, right).explained(diagnosis).as_warning()
    swapped = least <= sum(totals) - size <= most and not least - 1 <= size <= most + 1
    mistakes = {"the fraction is taken for the training set's": swapped}
    raise Broken("wrong-test-size", summary, size, right).explained(behaves_like(mistakes))


def holdout_size(
    f: Tested, y: Sequence[int], test_fraction: float, seed: int, rounded: str
) -> float:
    """The test set has fraction × n rows, rounded up or down. 0.55 means 55/100."""
    size = len(read_split(f(np.array(y), test_fraction, seed), len(y))[1])
    totals = list(Counter(y).values()) if rounded == "each class" else [len(y)]
    return require_share(size, test_fraction, totals)


def holdout_balances_classes(f: Tested, y: Sequence[int], test_fraction: float, seed: int) -> None:
    """A stratified test set has each class's share of the rows, to within rounding."""
    test = read_split(f(np.array(y), test_fraction, seed), len(y))[1]
    held_out = Counter(y[row] for row in test)
    for label, total in sorted(Counter(y).items()):
        # The share may be taken of the fraction asked for, or of the test set after rounding.
        shares = Fraction(str(test_fraction)) * total, Fraction(len(test) * total, len(y))
        if not min(shares) - 1 <= held_out[label] <= max(shares) + 1:
            summary = f"The test set has {held_out[label]} of the {total} rows of class {label}."
            broken = Broken("unbalanced-classes", summary, held_out[label], float(shares[0]))
            raise broken.explained(ignored_labels(f, y, test_fraction, seed))
