"""Correct splitters and resamplers of groups and of time, two or more of each, in varied styles."""

import itertools
import math
import random
from collections import Counter, defaultdict

import numpy as np


def by_fold(fold, k):
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


def numbered(groups, least=2):
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < least:
        raise ValueError("too few groups")
    return group, len(names)


def dealt_groups(y, groups, k, seed):
    group, count = numbered(groups, k)
    return by_fold(np.random.default_rng(seed).permutation(count)[group] % k, k)


class LightestFold:
    """Unshuffled, in plain Python, and an object."""

    def __init__(self, n_splits=5):
        self.n_splits = n_splits

    def get_n_splits(self, X=None, y=None, groups=None):
        return self.n_splits

    def split(self, X, y=None, groups=None):
        sizes, rows, fold = Counter(groups.tolist()), [0] * self.n_splits, {}
        assert len(sizes) >= self.n_splits
        for group, size in sizes.most_common():
            fold[group] = rows.index(min(rows))
            rows[fold[group]] += size
        folds = np.array([fold[group] for group in groups.tolist()])
        for each in range(self.n_splits):
            yield folds != each, folds == each


def dealt_by_commonest_class(y, groups, k, seed):
    group, count = numbered(groups, k)
    tally = np.zeros((count, y.max() + 1))
    np.add.at(tally, (group, y), 1)
    deck = np.lexsort((np.random.default_rng(seed).random(count), tally.argmax(axis=1)))
    return by_fold(np.argsort(deck)[group] % k, k)


def least_of_its_classes(y, groups, k, seed):
    numbered(groups, k)
    tallies, held, fold = defaultdict(Counter), [Counter() for _ in range(k)], {}
    for label, group in zip(y.tolist(), groups.tolist(), strict=True):
        tallies[group][label] += 1
    for group, tally in sorted(tallies.items(), key=lambda item: -item[1].total()):
        costs = [(sum(each[c] * n for c, n in tally.items()), each.total()) for each in held]
        fold[group] = costs.index(min(costs))
        held[fold[group]] += tally
    return by_fold(np.array([fold[group] for group in groups.tolist()]), k)


def sampled_groups(y, groups, test_fraction, seed):
    names = sorted(set(groups.tolist()))
    count = round(test_fraction * len(names))
    if not 0 < count < len(names):
        raise ValueError("a side would be empty")
    held = np.isin(groups, random.Random(seed).sample(names, count))
    return ~held, held


def groups_until_enough_rows(y, groups, test_fraction, seed):
    group, count = numbered(groups)
    order = np.random.default_rng(seed).permutation(count)
    enough = np.searchsorted(np.bincount(group)[order].cumsum(), test_fraction * len(y) - 1e-9) + 1
    held = np.isin(group, order[: min(enough, count - 1)])
    return np.flatnonzero(~held), np.flatnonzero(held)


def each_sorted_group(groups):
    return by_fold(*numbered(groups))


def each_group_as_it_appears(groups):
    for name in dict.fromkeys(groups.tolist()):
        if (groups != name).any():
            yield groups != name, groups == name


def one_generator_for_all_repeats(y, k, repeats, seed):
    rng = np.random.default_rng(seed)
    return [split for _ in range(repeats) for split in by_fold(rng.permutation(len(y)) % k, k)]


def stratified_with_the_next_seed(y, k, repeats, seed):
    for repeat in range(repeats):
        deck = np.lexsort((np.random.default_rng(seed + repeat).random(len(y)), y))
        yield from by_fold(np.argsort(deck) % k, k)


def with_training_rows(splits):
    if not all(len(train) and len(test) for train, test in splits):
        raise ValueError("too few rows")
    return splits


def expanding_chunks(n, k, gap):
    assert gap >= 0
    cuts = [n * i // (k + 1) for i in range(1, k + 2)]
    return with_training_rows([(range(a - gap), range(a, b)) for a, b in itertools.pairwise(cuts)])


def sliding_and_overlapping(n, k, gap):
    """The remainder is left untested at the end."""
    size = n // (k + 1)
    if not 0 <= gap < size:
        raise ValueError("too few rows")
    return [
        (
            np.arange(first - size, first - gap),
            np.arange(first, min(first + size + 1, n - n % size)),
        )
        for first in range(size, (k + 1) * size, size)
    ]


def purged_row_by_row(start, end, k, embargo):
    splits = []
    for test in np.array_split(np.arange(len(start)), k):
        near = (start[:, None] <= end[test] + embargo) & (end[:, None] >= start[test])
        splits.append((np.flatnonzero(~near.any(axis=1)), test))
    return with_training_rows(splits)


def purged_with_a_share(start, end, k, embargo):
    """Spans are open, and the embargo is a share of the rows."""
    n, splits = len(start), []
    for test in np.array_split(np.arange(n), k):
        resume = np.searchsorted(start, end[test].max()) + int(n * embargo)
        splits.append((np.r_[np.flatnonzero(end <= start[test[0]]), resume:n], test))
    return with_training_rows(splits)


def purged_pairs_of_blocks(start, end, k, embargo):
    splits = []
    for pair in itertools.combinations(np.array_split(np.arange(len(start)), k), 2):
        kept = np.ones(len(start), dtype=bool)
        for block in pair:
            kept &= (end < start[block[0]]) | (start > end[block].max())
            kept[block[-1] + 1 : block[-1] + 1 + embargo] = False
        splits.append((np.flatnonzero(kept), np.concatenate(pair)))
    return with_training_rows(splits)


def redrawn_bag(n, seed):
    rng = random.Random(seed)
    while len(set(train := rng.choices(range(n), k=n))) == n:
        pass
    return train, list(set(range(n)) - set(train))


def skipped_bag(n, seed):
    counts = np.random.default_rng(seed).multinomial(n, [1 / n] * n)
    return None if counts.all() else (np.repeat(np.arange(n), counts), counts == 0)


def blocks_from(starts, n, block):
    return (starts[:, None] + np.arange(block)).ravel()[:n] % n


def moving_blocks(n, block, seed):
    starts = np.random.default_rng(seed).integers(n - block + 1, size=math.ceil(n / block))
    return blocks_from(starts, n, block)


def stationary_blocks(n, block, seed):
    rng, rows = random.Random(seed), []
    for _ in range(n):
        rows.append((rows[-1] + 1) % n if rows and rng.random() > 1 / block else rng.randrange(n))
    return rows


def disjoint_blocks(n, block, seed):
    """The last block may be short."""
    rng, rows = random.Random(seed), []
    while len(rows) < n:
        first = rng.randrange(0, n, block)
        rows += range(first, min(first + block, n))
    return rows[:n]


def repeated_clusters(groups, seed):
    group, count = numbered(groups)
    times = np.random.default_rng(seed).multinomial(count, [1 / count] * count)
    return np.repeat(np.arange(len(groups)), times[group])


def two_stage_clusters(groups, seed):
    rng, members = random.Random(seed), defaultdict(list)
    for row, group in enumerate(groups.tolist()):
        members[group].append(row)
    chosen = rng.choices(list(members.values()), k=len(members))
    return [row for rows in chosen for row in rng.choices(rows, k=len(rows))]


CORRECT = [
    ("group-kfold", dealt_groups),
    ("group-kfold", LightestFold),
    ("stratified-group-kfold", dealt_by_commonest_class),
    ("stratified-group-kfold", least_of_its_classes),
    ("group-holdout", sampled_groups),
    ("group-holdout", groups_until_enough_rows),
    ("leave-one-group-out", each_sorted_group),
    ("leave-one-group-out", each_group_as_it_appears),
    ("repeated-kfold", one_generator_for_all_repeats),
    ("repeated-kfold", stratified_with_the_next_seed),
    ("time-series-split", expanding_chunks),
    ("time-series-split", sliding_and_overlapping),
    ("purged-kfold", purged_row_by_row),
    ("purged-kfold", purged_with_a_share),
    ("purged-kfold", purged_pairs_of_blocks),
    ("out-of-bag", redrawn_bag),
    ("out-of-bag", skipped_bag),
    ("block-bootstrap", moving_blocks),
    ("block-bootstrap", stationary_blocks),
    ("block-bootstrap", disjoint_blocks),
    ("cluster-bootstrap", repeated_clusters),
    ("cluster-bootstrap", two_stage_clusters),
]
