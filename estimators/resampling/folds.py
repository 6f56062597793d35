"""The folds that a caller asks for: by their number, by labels, by a splitter or as a list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Data, Indices, codes
from enew.estimators.resampling.grouped import group_folds
from enew.estimators.resampling.splitters import Split, plain_folds, stratified_folds


@dataclass(frozen=True, eq=False)
class Folds:
    rows: int
    tests: list[Indices]
    trains: list[Indices] | None = None
    """None where the test sets partition the rows, and each is trained on all the others."""
    groups: Indices | None = None
    """Each row's group, if rows belong together."""

    def __iter__(self) -> Iterator[Split]:
        for fold, test in enumerate(self.tests):
            train = self.trains[fold] if self.trains else np.delete(np.arange(self.rows), test)
            yield Split(train, test)

    @property
    def test_sizes(self) -> Indices:
        return np.array([len(test) for test in self.tests])

    @property
    def train_sizes(self) -> Indices:
        return np.array(list(map(len, self.trains))) if self.trains else self.rows - self.test_sizes

    @property
    def labels(self) -> Indices:
        """The first fold that tests each row, or −1."""
        labels = np.full(self.rows, -1)
        for fold in reversed(range(len(self.tests))):
            labels[self.tests[fold]] = fold
        return labels


def folds_of(
    data: Data, k: Any, stratify: bool, groups: ArrayLike | None, rng: np.random.Generator
) -> Folds:
    is_number = not (np.iterable(k) or hasattr(k, "split"))
    if stratify and (data.stacked or not is_number):
        raise ValueError("stratify needs a single data set and a number of folds")
    y = data.y[0]
    if is_number and groups is not None:
        folds = _partition(group_folds(y, groups, k, rng, stratify=stratify))
        return replace(folds, groups=codes("groups", groups, data.rows))
    if is_number:
        return _partition((stratified_folds if stratify else plain_folds)(y, k, rng))
    if isinstance(k, type | str):
        raise TypeError(f"k is a number, fold labels, a splitter object or splits; got {k!r}")
    if hasattr(k, "split"):
        k = k.split(data.x[0], y) if groups is None else k.split(data.x[0], y, groups)
    items = list(k)
    is_list_of_splits = bool(items) and isinstance(items[0], tuple | list)
    folds = _listed(items, data.rows) if is_list_of_splits else _labelled(items, data.rows)
    if groups is None:
        return folds
    group = codes("groups", groups, data.rows)
    _refuse_divided_groups(folds, group)
    return replace(folds, groups=group)


def _partition(labels: Indices) -> Folds:
    order = np.argsort(labels, kind="stable")
    return Folds(len(labels), np.split(order, np.bincount(labels).cumsum()[:-1]))


def _labelled(labels: list[Any], rows: int) -> Folds:
    names, folds = np.unique(labels, return_inverse=True)
    if np.shape(labels) != (rows,) or len(names) < 2:
        raise ValueError(f"k must name a fold for each of the {rows} rows, and two or more")
    return _partition(folds)


def _listed(splits: list[Any], rows: int) -> Folds:
    trains, tests = [], []
    for number, split in enumerate(splits):
        try:
            train, test = (
                np.arange(rows)[side if len(side) else []] for side in map(np.asarray, split)
            )
        except (IndexError, TypeError, ValueError) as error:
            problem = f"split {number} is not a pair of indices or masks for {rows} rows"
            raise ValueError(f"{problem}: {error}") from error
        if not (len(train) and len(test)):
            raise ValueError(f"split {number} has an empty training or test set")
        if len(shared := np.intersect1d(train, test)):
            raise ValueError(f"split {number} both trains and tests on row {shared[0]}")
        trains.append(train)
        tests.append(test)
    return Folds(rows, tests, trains)


def _refuse_divided_groups(folds: Folds, group: Indices) -> None:
    if any(np.isin(group[test], group[train]).any() for train, test in folds):
        raise ValueError(
            "these folds put rows of one group on both sides of a split, so the estimate would be"
            " optimistic for new groups. Give k as a number, or use a splitter that keeps groups"
            " whole. To estimate the error on new rows of the same groups, leave out groups=."
        )
