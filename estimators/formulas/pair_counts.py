"""Two clusterings, compared by the pairs of rows that they put together, and by purity."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.partitions import (
    NOT_REPLICATED,
    OF_TWO_CLUSTERINGS,
    cells_of,
    crossing,
    lost_in_a_difference,
)
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, ratio, sqrt
from enew.estimators.spec.formula import Formula, like
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.table import Table

__all__ = ["adjusted_rand", "fowlkes_mallows", "purity", "rand"]


class Pairs(NamedTuple):
    """Python's integers, since products of these overflow int64 from about 80,000 rows."""

    every: int
    in_a_class: int
    in_a_cluster: int
    in_both: int


def _fast_pairs(labels_true: ArrayLike, labels_pred: ArrayLike) -> Pairs:
    cells = cells_of(labels_true, labels_pred)
    sizes = cells.rows.sum(keepdims=True), cells.classes, cells.clusters, cells.rows
    return Pairs(*(int(each @ (each - 1)) // 2 for each in sizes))


def rand(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of pairs of rows that both put together, or both apart. NaN for one row.

    >>> round(rand([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.6667
    """
    every, classes, clusters, both = _fast_pairs(labels_true, labels_pred)
    return inputs.over(every - (classes - both) - (clusters - both), every)


def adjusted_rand(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """``rand``, set to 0 for chance. NaN if both are one cluster, or both only single rows.

    >>> round(adjusted_rand([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.2424
    """
    every, classes, clusters, both = _fast_pairs(labels_true, labels_pred)
    chance = 2 * classes * clusters
    return inputs.over(2 * both * every - chance, (classes + clusters) * every - chance)


def fowlkes_mallows(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The geometric mean of precision and recall over pairs. NaN if one side has no pair.

    >>> round(fowlkes_mallows([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.4714
    """
    _, classes, clusters, both = _fast_pairs(labels_true, labels_pred)
    return math.sqrt(inputs.over(both**2, classes * clusters))


def purity(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of the rows that are in the commonest class of their cluster.

    >>> round(purity([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.8333
    """
    cells = cells_of(labels_true, labels_pred)
    commonest = np.zeros_like(cells.clusters)
    np.maximum.at(commonest, cells.cluster_of, cells.rows)
    return float(commonest.sum() / cells.rows.sum())


def _pairs(table: Table, with_itself: bool = False) -> Pairs:
    def within(sizes: Iterable[int]) -> int:
        return sum(size**2 if with_itself else math.comb(size, 2) for size in sizes)

    cells, classes, clusters, rows = crossing(table)
    return Pairs(within([rows]), *(within(each.values()) for each in (classes, clusters, cells)))


def _rand(table: Table, with_itself: bool = False) -> Scalar:
    every, classes, clusters, both = _pairs(table, with_itself)
    return ratio(every + 2 * both - classes - clusters, every, "one row")


def _adjusted_rand(table: Table) -> Scalar:
    every, classes, clusters, both = _pairs(table)
    if not every:
        return Undefined("one row")
    chance = Fraction(classes * clusters, every)
    cause = "one group on both sides" if both else "only single rows on both sides"
    return ratio(both - chance, Fraction(classes + clusters, 2) - chance, cause)


def _cancels(table: Table, error: float) -> float:
    every, classes, clusters, _ = _pairs(table)
    left = (classes + clusters) * every - 2 * classes * clusters
    return lost_in_a_difference(table, error, 2 * classes * clusters / left) if left else 0.0


def _wrapped(value: int, bits: int) -> int:
    return int((value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1))


def _adjusted_rand_in_int64(table: Table) -> Scalar:
    """In the usual form, from the four counts of ordered pairs."""
    every, classes, clusters, tp = (2 * count for count in _pairs(table))
    fn, fp = classes - tp, clusters - tp
    tn = every - tp - fn - fp
    below = (tp + fn) * (fn + tn) + (tp + fp) * (fp + tn)
    return ratio(2 * _wrapped(tp * tn - fn * fp, 64), _wrapped(below, 64), "")


def _fowlkes_mallows(table: Table, bits: int | None = None) -> Scalar:
    """``bits`` are those of the integers in which the counts of ordered pairs are multiplied."""
    _, classes, clusters, both = _pairs(table)
    product = 4 * classes * clusters
    if not product:
        cause = "on one side" if classes or clusters else "on both sides"
        return Undefined(f"only single rows {cause}")
    product = _wrapped(product, bits) if bits else product
    return 2 * both / sqrt(product) if product > 0 else Undefined("an overflow")


def _commonest(table: Table) -> dict[Any, int]:
    """For each cluster, the rows of its commonest class."""
    most: dict[Any, int] = {}
    for (_, cluster), rows in crossing(table).cells.items():
        most[cluster] = max(most.get(cluster, 0), rows)
    return most


def _unweighted_purity(table: Table) -> Fraction:
    sizes = crossing(table).clusters
    if not sizes:
        raise Undecidable
    shares = (Fraction(rows, sizes[cluster]) for cluster, rows in _commonest(table).items())
    return sum(shares, Fraction(0)) / len(sizes)


_OF_PAIRS = like(
    OF_TWO_CLUSTERINGS,
    working=lambda t: "pairs={}, in a class={}, in a cluster={}, in both={}".format(*_pairs(t)),
    traits=frozenset({"symmetric", "class-blind"}),
    exempt=NOT_REPLICATED,
)
_OVERFLOW = "a product of two counts of pairs overflows int"
Formula(
    id="rand",
    aliases=("rand-index",),
    title="Rand index",
    latex=r"\frac{P+2T-A-B}P",
    statement="Of P pairs of rows, A share a class, B a cluster and T both. It is the share on"
    " which the two clusterings agree.",
    source="Rand (1971), Objective criteria for the evaluation of clustering methods",
    definition=_rand,
    fast=rand,
    mistakes=(
        instead("self-pairs", "each row also pairs with itself", partial(_rand, with_itself=True)),
    ),
    **_OF_PAIRS,
).declare()
Formula(
    id="adjusted-rand",
    aliases=("ari",),
    title="Adjusted Rand index",
    latex=r"\frac{T-AB/P}{(A+B)/2-AB/P}",
    statement="The Rand index, moved so that shuffled labels get 0 on average.",
    source="Hubert and Arabie (1985), Comparing partitions",
    definition=_adjusted_rand,
    fast=adjusted_rand,
    conditioning=_cancels,
    no_skill=Fraction(0),
    mistakes=(instead("overflow", f"{_OVERFLOW}64", _adjusted_rand_in_int64),),
    **like(_OF_PAIRS, bounds=(-1, 1)),
).declare()
Formula(
    id="fowlkes-mallows",
    title="Fowlkes–Mallows index",
    latex=r"\frac T{\sqrt{AB}}",
    statement="The geometric mean of precision and recall, over the pairs that are put together.",
    source="Fowlkes and Mallows (1983), A method for comparing two hierarchical clusterings",
    definition=_fowlkes_mallows,
    fast=fowlkes_mallows,
    mistakes=tuple(
        instead(f"overflow={bits}", f"{_OVERFLOW}{bits}", partial(_fowlkes_mallows, bits=bits))
        for bits in (64, 32)
    ),
    **_OF_PAIRS,
).declare()
Formula(
    id="purity",
    title="Purity",
    latex=r"\frac1n\sum_k\max_c n_{ck}",
    statement="The share of the rows that are in the commonest class of their cluster.",
    source="Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval, eq. 16.1",
    definition=lambda t: ratio(sum(_commonest(t).values()), t.total, "no rows"),
    fast=purity,
    working=lambda t: f"{sum(_commonest(t).values())} of {t.total} in a cluster's commonest class",
    traits=frozenset({"class-blind"}),
    mistakes=(
        instead("unweighted", "every cluster counts alike, whatever its size", _unweighted_purity),
    ),
    **OF_TWO_CLUSTERINGS,
).declare()
