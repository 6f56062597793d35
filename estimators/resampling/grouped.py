"""Ways to divide or resample rows that come in groups, such as the visits of one patient."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Indices, Seed, codes, whole
from enew.estimators.resampling.splitters import Split, count_rows, held_out, split_of


def group_kfold(y: ArrayLike, groups: ArrayLike, k: int, seed: Seed) -> list[Split]:
    """k splits that keep each group whole. Fold sizes differ by at most the largest group.

    Groups go, largest first and otherwise at random, to the fold with the fewest rows.

    >>> [test.tolist() for train, test in group_kfold(range(5), list("aabac"), 2, seed=0)]
    [[0, 1, 3], [2, 4]]
    """
    folds = group_folds(y, groups, k, seed)
    return [split_of(folds == fold) for fold in range(k)]


def stratified_group_kfold(y: ArrayLike, groups: ArrayLike, k: int, seed: Seed) -> list[Split]:
    """k splits that keep each group whole, and each class as evenly spread as a greedy rule can.

    Each group goes to the fold that so far holds the least of its classes. No fold is empty.

    >>> y, groups = np.repeat([0, 0, 1, 1], 2), np.repeat(list("abcd"), 2)
    >>> [y[test].tolist() for train, test in stratified_group_kfold(y, groups, 2, seed=0)]
    [[0, 0, 1, 1], [0, 0, 1, 1]]
    """
    folds = group_folds(y, groups, k, seed, stratify=True)
    return [split_of(folds == fold) for fold in range(k)]


def group_folds(
    y: ArrayLike, groups: ArrayLike, k: int, seed: Seed, *, stratify: bool = False
) -> Indices:
    """Each row's fold."""
    n = count_rows(y)
    group = codes("groups", groups, n)
    label = codes("y", y, n) if stratify else np.zeros(n, dtype=np.intp)
    counts = np.zeros((group.max() + 1, label.max() + 1))
    np.add.at(counts, (group, label), 1)
    if whole("k", k, 2) > len(counts):
        raise ValueError(f"k={k} folds cannot be made from {len(counts)} groups")
    # A group adds least to Σ (fold's share of a class)² where `held @ weights[group]` is least.
    weights = counts / counts.sum(axis=0) ** 2
    order = np.random.default_rng(seed).permutation(len(counts))
    order = order[np.argsort(-(counts * weights).sum(axis=1)[order], kind="stable")]
    held, folds = np.zeros((k, counts.shape[1])), np.empty(len(counts), dtype=np.intp)
    for each in order:
        folds[each] = np.lexsort((held.sum(axis=1), held @ weights[each]))[0]
        held[folds[each]] += counts[each]
    return folds[group]


def group_holdout(y: ArrayLike, groups: ArrayLike, test_fraction: float, seed: Seed) -> Split:
    """Hold out ⌈test_fraction·G⌉ of the G groups, chosen uniformly at random.

    >>> len(group_holdout(range(8), list("aabbccdd"), 0.25, seed=0).test)
    2
    """
    group = codes("groups", groups, count_rows(y))
    held = held_out(int(group.max()) + 1, test_fraction, seed, "groups")
    return split_of(held[group])


def leave_one_group_out(groups: ArrayLike) -> list[Split]:
    """One split for each group, in the sorted order of their names.

    >>> [test.tolist() for train, test in leave_one_group_out(list("baba"))]
    [[1, 3], [0, 2]]
    """
    group = codes("groups", groups)
    count = whole("the number of groups", int(group.max()) + 1, 2)
    return [split_of(group == each) for each in range(count)]


def cluster_bootstrap(groups: ArrayLike, seed: Seed) -> Indices:
    """The rows of G groups drawn with replacement from the G. A group drawn twice comes twice.

    >>> cluster_bootstrap(list("aabbb"), seed=0).tolist()
    [2, 3, 4, 2, 3, 4]
    """
    return Design.of(count_rows(groups), groups=groups).resample(np.random.default_rng(seed))


@dataclass(frozen=True, eq=False)
class Design:
    """What a bootstrap draws (rows or whole groups), and within which strata."""

    unit: Indices
    """Each row's group, or its own number."""
    stratum: Indices
    """Each unit's stratum."""

    @classmethod
    def of(
        cls, n: int, *, groups: ArrayLike | None = None, strata: ArrayLike | None = None
    ) -> "Design":
        unit = np.arange(n) if groups is None else codes("groups", groups, n)
        of_rows = np.zeros(n, dtype=np.intp) if strata is None else codes("stratify", strata, n)
        stratum = np.empty(unit.max() + 1, dtype=np.intp)
        stratum[unit] = of_rows
        if (stratum[unit] != of_rows).any():
            raise ValueError("to stratify groups, all rows of a group must be in one stratum")
        return cls(unit, stratum)

    def resample(self, rng: np.random.Generator) -> Indices:
        """Each stratum gives as many units as it has, drawn with replacement."""
        units, first_unit, peers = self._strata
        drawn = units[(first_unit[self.stratum] + rng.integers(peers[self.stratum]))]
        rows, first_row, sizes = self._units
        lengths = sizes[drawn]
        shifts = np.repeat(first_row[drawn] - lengths.cumsum() + lengths, lengths)
        chosen: Indices = rows[shifts + np.arange(len(shifts))]
        return chosen

    @cached_property
    def _strata(self) -> tuple[Indices, Indices, Indices]:
        return _sorted_runs(self.stratum)

    @cached_property
    def _units(self) -> tuple[Indices, Indices, Indices]:
        return _sorted_runs(self.unit)


def _sorted_runs(labels: Indices) -> tuple[Indices, Indices, Indices]:
    """The order that sorts the labels, and where each label starts in it, and how many it has."""
    sizes = np.bincount(labels)
    return np.argsort(labels, kind="stable"), sizes.cumsum() - sizes, sizes
