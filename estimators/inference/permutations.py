"""Permutation tests of a difference in means."""

import itertools
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, Seed, batches, finite, whole


def paired_permutation(
    a: ArrayLike, b: ArrayLike, n_resamples: int = 9999, seed: Seed = 0
) -> float:
    """The share of sign flips of d = a − b whose |Σd| is at least the observed one.

    All 2ⁿ flips are tried if they are at most ``n_resamples``. Otherwise that many are drawn, and p
    is (1 + hits)/(1 + n_resamples), which is never 0. Sums that differ only by rounding are ties.

    >>> paired_permutation([0.7, 0.4, 0.3, 0.9], [0.3, 0.3, 0.7, 0.6])
    0.75
    """
    first, second = _scores("a", a), _scores("b", b)
    if len(first) != len(second):
        raise ValueError(f"a and b must be paired, but have {len(first)} and {len(second)} values")
    d, n, rng = first - second, len(first), np.random.default_rng(seed)
    is_exact = n < whole("n_resamples", n_resamples, 1).bit_length()
    flips = (
        np.arange(part.start, part.stop)[:, None] >> np.arange(n) & 1
        if is_exact
        else rng.integers(2, size=(part.stop - part.start, n))
        for part in batches(2**n if is_exact else n_resamples, n)
    )
    slack = _slack(d, np.abs(first).sum() + np.abs(second).sum())
    return _p_value(((1 - 2 * flip) @ d for flip in flips), abs(d.sum()) - slack, is_exact)


def unpaired_permutation(
    a: ArrayLike, b: ArrayLike, n_resamples: int = 9999, seed: Seed = 0
) -> float:
    """The share of ways to deal the values into two such samples with means as far apart.

    As in ``paired_permutation``, all ways are tried if they are at most ``n_resamples``.

    >>> round(unpaired_permutation([3, 4], [1, 2]), 3)
    0.333
    """
    first, second = sorted((_scores("a", a), _scores("b", b)), key=len)
    pooled, m, rng = np.concatenate([first, second]), len(first), np.random.default_rng(seed)
    centred, n = pooled - pooled.mean(), len(pooled)
    ways = math.comb(n, m) if m < 64 else math.inf
    is_exact = ways <= whole("n_resamples", n_resamples, 1)
    every = itertools.combinations(range(n), m)
    choices = (
        np.array(list(itertools.islice(every, part.stop - part.start)))
        if is_exact
        else rng.random((part.stop - part.start, n)).argpartition(m)[:, :m]
        for part in batches(int(min(ways, n_resamples)), n)
    )
    least = abs(centred[:m].sum()) - _slack(centred, 4 * np.abs(pooled).sum())
    return _p_value((centred[rows].sum(axis=1) for rows in choices), least, is_exact)


def _scores(name: str, values: ArrayLike) -> Floats:
    scores = finite(name, values)
    if scores.ndim != 1 or not len(scores):
        raise ValueError(f"{name} must be a sequence of at least one number")
    return scores


def _slack(terms: Floats, magnitude: float) -> float:
    """Rounding in the data as they were stored, and in two sums of the terms."""
    return float(2.0**-52 * (2 * magnitude + len(terms) * np.abs(terms).sum()))


def _p_value(sums: Iterable[Floats], least: float, is_exact: bool) -> float:
    hits = total = 0 if is_exact else 1
    for part in sums:
        hits, total = hits + int(np.sum(np.abs(part) >= least)), total + len(part)
    return hits / total
