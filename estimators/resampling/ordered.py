"""Ways to divide or resample rows that are in order of time."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Indices, Seed, one_of, whole
from enew.estimators.resampling.splitters import Split

BlockScheme = Literal["moving", "circular", "stationary", "non-overlapping"]


def time_series_split(n: int, k: int, gap: int = 0, *, window: int | None = None) -> list[Split]:
    """k test blocks of ⌊n/(k + 1)⌋ rows that end at the last row, each trained on earlier rows.

    ``gap`` rows before each block are left out. ``window`` is the most rows to train on.

    >>> [(train.tolist(), test.tolist()) for train, test in time_series_split(7, 2, gap=1)]
    [([0, 1], [3, 4]), ([0, 1, 2, 3], [5, 6])]
    """
    size = whole("n", n, 1) // (whole("k", k, 1) + 1)
    longest = n if window is None else whole("window", window, 1)
    if n - k * size <= whole("gap", gap, 0) or not size:
        raise ValueError(f"{n} rows are too few for k={k} test blocks and gap={gap}")
    return [
        Split(np.arange(max(0, first - gap - longest), first - gap), np.arange(first, first + size))
        for first in range(n - k * size, n, size)
    ]


def purged_kfold(start: ArrayLike, end: ArrayLike, k: int, embargo: Any = 0) -> list[Split]:
    """k-fold for rows whose labels span time, from ``start`` to ``end`` inclusive.

    The test sets are consecutive blocks in order of ``start``. A row is not trained on if its span
    meets a test row's, or starts at most ``embargo`` after one ends. Times are numbers, or dates
    with a time difference as the embargo.

    >>> start = np.arange(9)
    >>> train, test = purged_kfold(start, start + 1, 3, embargo=1)[1]
    >>> train.tolist(), test.tolist()
    ([0, 1, 8], [3, 4, 5])
    """
    starts, ends = np.asarray(start), np.asarray(end)
    if starts.ndim != 1 or starts.shape != ends.shape or not (starts <= ends).all():
        raise ValueError("start and end must hold one time a row, with no end before its start")
    if whole("k", k, 2) > len(starts):
        raise ValueError(f"k={k} folds cannot be made from {len(starts)} rows")
    if starts.dtype.kind == "M" and isinstance(embargo, int | float) and embargo:
        raise ValueError("with dates, embargo must be a time difference, such as a timedelta")
    splits = []
    for test in np.array_split(np.argsort(starts, kind="stable"), k):
        last = ends[test].max()
        free_after = last + embargo if embargo else last
        if not free_after >= last:
            raise ValueError(f"embargo must not be negative; got {embargo!r}")
        train = np.flatnonzero((ends < starts[test[0]]) | (starts > free_after))
        if not len(train):
            raise ValueError("purging leaves no row to train on: use more folds or less embargo")
        splits.append(Split(train, np.sort(test)))
    return splits


def block_bootstrap(n: int, block: int, seed: Seed, *, scheme: BlockScheme = "circular") -> Indices:
    """n indices in runs of consecutive rows, which keep the dependence between neighbours.

    Runs have the length ``block``, and start anywhere and wrap around the end ("circular"), start
    wherever they fit ("moving"), or start at its multiples ("non-overlapping"). "stationary" runs
    are circular, and of geometric length with the mean ``block``.

    >>> block_bootstrap(6, 3, seed=0).tolist()
    [5, 0, 1, 3, 4, 5]
    """
    if whole("block", block, 1) > whole("n", n, 1):
        raise ValueError(f"a block of {block} rows does not fit in {n}")
    rng, place = np.random.default_rng(seed), np.arange(n)
    if one_of("scheme", scheme, BlockScheme) == "stationary":
        opens = (rng.random(n) < 1 / block) | (place == 0)
    else:
        opens = place % block == 0
    step = block if scheme == "non-overlapping" else 1
    last = n - 1 if scheme in ("circular", "stationary") else n - block
    starts = step * rng.integers(last // step + 1, size=opens.sum())
    run = opens.cumsum() - 1
    indices: Indices = (starts[run] + place - place[opens][run]) % n
    return indices
