"""What the comparisons of two clusterings share: the table of rows by class and by cluster."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.mistakes import SWAPPED
from enew.estimators.spec.table import Table, kept_with_its_argument

CLUSTERINGS = Domain.of("Clustering", "", SWAPPED, labels_true="group[n]", labels_pred="group[n]")
Sizes = NDArray[np.int64]
_MOST_FORGIVEN = 1e-3
_SHORT_SUM = 32


class Contingency(NamedTuple):
    """For the fast bodies. Only the cells that hold rows are listed."""

    rows: Sizes
    class_of: inputs.Indices
    cluster_of: inputs.Indices
    classes: Sizes
    """The size of each."""
    clusters: Sizes


def cells_of(labels_true: ArrayLike, labels_pred: ArrayLike) -> Contingency:
    true, found = (
        inputs.groups(labels_true, "labels_true"),
        inputs.groups(labels_pred, "labels_pred"),
    )
    inputs.same_length(true, found, "labels_pred", "labels_true")
    width = int(found.max()) + 1
    cells, rows = np.unique(true * width + found, return_counts=True)
    return Contingency(rows, cells // width, cells % width, np.bincount(true), np.bincount(found))


class Crossing(NamedTuple):
    """For the definitions: the number of rows, by label."""

    cells: Counter[tuple[Any, Any]]
    classes: Counter[Any]
    clusters: Counter[Any]
    rows: int


@kept_with_its_argument
def crossing(table: Table) -> Crossing:
    cells: Counter[tuple[Any, Any]] = Counter()
    classes: Counter[Any] = Counter()
    clusters: Counter[Any] = Counter()
    for true, found, count in table.repeated_rows():
        cells[true, found] += count
        classes[true] += count
        clusters[found] += count
    return Crossing(cells, classes, clusters, cells.total())


def lost_in_a_difference(table: Table, error: float, ratio: float) -> float:
    """Where the usual form subtracts terms that are ``ratio`` times their difference.

    The counts are exact, so the loss does not grow with the rows. One that shows in the first
    digits is never excused.
    """
    of_a_short_sum = error * _SHORT_SUM / (_SHORT_SUM + float(table.total))
    return min(of_a_short_sum * ratio, _MOST_FORGIVEN)


OF_TWO_CLUSTERINGS: dict[str, Any] = {"domain": CLUSTERINGS, "bounds": (0, 1), "perfect": 1}
NOT_REPLICATED = {"replication": "the copies of a row make new pairs, which always agree"}
