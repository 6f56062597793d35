"""Ways to divide rows. Each returns indices, and the same seed gives the same indices."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.data import Indices, Seed, share, whole
from enew.estimators.spec.arrays import Array


class Split(NamedTuple):
    train: Indices
    test: Indices


class ThreeWaySplit(NamedTuple):
    train: Indices
    validation: Indices
    test: Indices


def holdout(y: ArrayLike, test_fraction: float, seed: Seed) -> Split:
    """Hold out ⌈test_fraction·n⌉ rows, chosen uniformly at random.

    >>> train, test = holdout(range(10), 0.25, seed=0)
    >>> len(train), len(test)
    (7, 3)
    """
    return split_of(held_out(count_rows(y), test_fraction, seed, "rows"))


def held_out(n: int, test_fraction: float, seed: Seed, unit: str) -> NDArray[np.bool_]:
    # 0.07 * 100 is 7.000000000000001, which must not be rounded up to 8.
    held = math.ceil(share("test_fraction", test_fraction) * n * (1 - 1e-15))
    if held == n:
        raise ValueError(f"test_fraction={test_fraction} of {n} {unit} leaves none to train on")
    return np.random.default_rng(seed).permutation(n) < held


def train_validation_test(y: ArrayLike, seed: Seed) -> ThreeWaySplit:
    """The 60/20/20 split: ⌊n/5⌋ rows each for validation and test, and the rest for training.

    >>> [len(part) for part in train_validation_test(range(14), seed=0)]
    [10, 2, 2]
    """
    n = whole("the number of rows", count_rows(y), 5)
    test, validation, train = np.split(
        np.random.default_rng(seed).permutation(n), [n // 5, 2 * (n // 5)]
    )
    return ThreeWaySplit(np.sort(train), np.sort(validation), np.sort(test))


def kfold(y: ArrayLike, k: int, seed: Seed) -> list[Split]:
    """k splits whose test parts partition the rows at random, with sizes differing by at most 1.

    >>> [len(test) for train, test in kfold(range(10), 3, seed=0)]
    [4, 3, 3]
    """
    folds = plain_folds(y, k, seed)
    return [split_of(folds == fold) for fold in range(k)]


def stratified_kfold(y: ArrayLike, k: int, seed: Seed) -> list[Split]:
    """As ``kfold``, and each class's count also differs by at most 1 between folds.

    >>> y = np.array([0] * 6 + [1] * 3)
    >>> [y[test].tolist() for train, test in stratified_kfold(y, 3, seed=0)]
    [[0, 0, 1], [0, 0, 1], [0, 0, 1]]
    """
    folds = stratified_folds(y, k, seed)
    return [split_of(folds == fold) for fold in range(k)]


def repeated_kfold(
    y: ArrayLike, k: int, repeats: int, seed: Seed, *, stratify: bool = False
) -> list[Split]:
    """k × repeats splits. Each run of k is a ``kfold`` or ``stratified_kfold`` of its own.

    >>> len(repeated_kfold(range(10), 5, 3, seed=0))
    15
    """
    rng, once = np.random.default_rng(seed), stratified_kfold if stratify else kfold
    return [split for _ in range(whole("repeats", repeats, 1)) for split in once(y, k, rng)]


def out_of_bag(n: int, seed: Seed) -> Split:
    """A bootstrap sample to train on, and the rows that it lacks. One that lacks none is redrawn.

    >>> train, test = out_of_bag(5, seed=0)
    >>> train.tolist(), test.tolist()
    ([4, 3, 2, 1, 1], [0])
    """
    rng = np.random.default_rng(seed)
    while True:
        train = bootstrap_sample(whole("n", n, 2), rng)
        if len(test := np.flatnonzero(np.bincount(train, minlength=n) == 0)):
            return Split(train, test)


def bootstrap_sample(n: int, seed: Seed) -> Indices:
    """n of the indices 0 … n−1, drawn with replacement.

    >>> len(bootstrap_sample(5, seed=0))
    5
    """
    return resamples(whole("n", n, 1), 1, np.random.default_rng(seed)).ravel()


def resamples(n: int, count: int, rng: np.random.Generator) -> Indices:
    return rng.integers(n, size=(count, n), dtype=np.intp)


def plain_folds(y: ArrayLike, k: int, seed: Seed) -> Indices:
    """Each row's fold."""
    n = count_rows(y)
    if whole("k", k, 2) > n:
        raise ValueError(f"k={k} folds cannot be made from {n} rows")
    return np.random.default_rng(seed).permutation(n) % k


def stratified_folds(y: ArrayLike, k: int, seed: Seed) -> Indices:
    """Each row's fold: shuffle within each class, then deal the rows out like cards."""
    rng = np.random.default_rng(seed)
    folds = plain_folds(y, k, rng)
    n, labels = len(folds), np.asarray(y).ravel()
    if len(labels) != n or (labels != labels).any():
        raise ValueError("y must hold one label a row, with none missing, to be stratified")
    classes = np.unique(labels, return_inverse=True)[1]
    folds[np.lexsort((rng.permutation(n), classes))] = rng.permutation(k)[np.arange(n) % k]
    return folds


def count_rows(y: ArrayLike) -> int:
    shape = np.shape(y)
    if not shape or not shape[0]:
        raise ValueError("y must be a sequence of at least one row")
    return int(shape[0])


def split_of(held: Array) -> Split:
    return Split(np.flatnonzero(~held), np.flatnonzero(held))
