"""Ways to give the rows of one test fold other labels, while every row stays in its fold.

A stratified splitter deals its folds anew when a label changes, so no one way suits every
pipeline. Each draws ``source``: row i then has the label that row ``source[i]`` had.
"""

from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.procedures.pipelines.predictions import OutOfFold
from enew.properties.procedures.pipelines.study import Study, codes_of, take_rows


def shuffled_within(blocks: Array, rng: np.random.RandomState) -> Array:
    """A permutation that keeps each row in its block, and the rows of block -1 in place."""
    source, rows = np.arange(len(blocks)), np.flatnonzero(blocks >= 0)
    in_order = rows[np.argsort(blocks[rows], kind="stable")]
    source[in_order] = rows[np.lexsort((rng.random_sample(len(rows)), blocks[rows]))]
    return source


class ShuffledLabels:
    """Shuffles the fold's labels, for a splitter that does not read them."""

    changes_only_labels = True

    def __init__(self, study: Study, fold_of: Array, fold: int, rng: np.random.RandomState) -> None:
        self.study, self.fold, self.in_fold = study, fold, fold_of == fold
        self.order = np.arange(len(fold_of))
        """Where the rows of ``self.study`` were in the study that it was given."""
        self.blocks = np.where(self.in_fold, 0, -1)
        """Labels may be traded within a block. The rows of block -1 keep theirs."""

    def draw(self, rng: np.random.RandomState) -> Array:
        return shuffled_within(self.blocks, rng)

    def ranked_by(self, keys: Array, rng: np.random.RandomState) -> Array:
        """The labels rise with ``keys``, as far as the blocks allow."""
        source, rows = np.arange(len(keys)), rng.permutation(np.flatnonzero(self.blocks >= 0))
        by_label = rows[np.lexsort((codes_of(self.study.y)[rows], self.blocks[rows]))]
        source[rows[np.lexsort((keys[rows], self.blocks[rows]))]] = by_label
        return source

    def changed(self, source: Array) -> Study:
        return self.study.but(y=self.study.y[source])

    def aligned(self, after: OutOfFold, source: Array) -> OutOfFold:
        return after


class RedrawnLabels(ShuffledLabels):
    """Draws the labels from the other rows, which changes the fold's mix of labels too."""

    def draw(self, rng: np.random.RandomState) -> Array:
        source, y = np.arange(len(self.in_fold)), self.study.y
        others, rows = np.flatnonzero(~self.in_fold), np.flatnonzero(self.in_fold)
        if not len(others):
            return source
        if self.study.has_classes():  # a class that vanished would change every model
            rows = rows[np.isin(y[rows], y[others])]
        source[rows] = rng.choice(others, len(rows))
        return source


class SwappedGroups(ShuffledLabels):
    """Groups of one size trade labels and names, so each name keeps its count of each class."""

    def draw(self, rng: np.random.RandomState) -> Array:
        group = codes_of(self.study.groups)
        sizes = np.bincount(group)
        is_whole = np.bincount(group, self.in_fold) == sizes
        partner = shuffled_within(np.where(is_whole, sizes, -1), rng)
        rows = np.flatnonzero(is_whole[group])
        source = np.arange(len(group))
        source[rows[np.argsort(partner[group[rows]], kind="stable")]] = rows[
            np.lexsort((rng.random_sample(len(rows)), group[rows]))
        ]
        return source

    def ranked_by(self, keys: Array, rng: np.random.RandomState) -> Array:
        label = codes_of(self.study.y)
        return max((self.draw(rng) for _ in range(50)), key=lambda source: label[source] @ keys)

    def changed(self, source: Array) -> Study:
        return self.study.but(y=self.study.y[source], groups=self.study.groups[source])


class SwappedNeighbours(ShuffledLabels):
    """For a stratified splitter, which deals each class's rows to folds in their order.

    The classes are interleaved anew, each in its own order, so that the fold's rows of different
    classes stand side by side. Such neighbours can trade labels, and no row changes its fold.
    """

    def __init__(self, study: Study, fold_of: Array, fold: int, rng: np.random.RandomState) -> None:
        classes, in_fold = codes_of(study.y), fold_of == fold
        # Splitters may number the classes as they first appear, so those rows stay in front.
        leads = np.isin(np.arange(len(classes)), np.unique(classes, return_index=True)[1])
        free = in_fold & ~leads
        counts = np.bincount(classes[free], minlength=classes.max() + 1)
        most = np.sort(counts)[-2]  # of the largest class, no more than can find a partner
        chosen, turn = np.zeros(len(classes), bool), np.zeros(len(classes), int)
        for label in np.flatnonzero(counts):
            own = classes == label
            chosen[rng.permutation(np.flatnonzero(free & own))[:most]] = True
            turn[own] = np.cumsum(chosen[own]) - chosen[own]
        self.order = np.lexsort((chosen, turn, ~leads))
        self.study, self.fold = study.reordered(self.order), fold
        self.in_fold, self.blocks = in_fold[self.order], np.where(chosen, turn, -1)[self.order]


class SwappedCloseValues(ShuffledLabels):
    """Two rows trade targets that are close in rank, and so probably in one stratum."""

    def draw(self, rng: np.random.RandomState) -> Array:
        rank, source = codes_of(self.study.y), np.arange(len(self.in_fold))
        rows = np.flatnonzero(self.in_fold)
        rows = rows[np.argsort(rank[rows])]
        steps = np.diff(rank[rows])
        close = np.flatnonzero((steps > 0) & (steps <= max(3, len(rank) // 25)))
        if len(close):
            pair = rows[rng.choice(close) :][:2]
            source[pair] = pair[::-1]
        return source


class ShuffledFeatures(ShuffledLabels):
    """Moves the fold's rows of X and leaves y alone, so that no splitter of y can notice.

    That changes the order of the rows as well, to which an honest pipeline may respond.
    """

    changes_only_labels = False

    def changed(self, source: Array) -> Study:
        return self.study.but(X=take_rows(self.study.X, np.argsort(source)))

    def aligned(self, after: OutOfFold, source: Array) -> OutOfFold:
        return after.reordered(source)

    def control(self, rng: np.random.RandomState) -> Any:
        """A change of order alone: every row keeps its label."""
        return shuffled_within(np.where(self.in_fold, codes_of(self.study.y), -1), rng)
