"""Two clusterings, compared by how much each tells of the other."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import one_of
from enew.estimators.formulas import inputs
from enew.estimators.formulas.partitions import (
    OF_TWO_CLUSTERINGS,
    Contingency,
    Sizes,
    cells_of,
    crossing,
    lost_in_a_difference,
)
from enew.estimators.spec.exact import Scalar, Undefined, log, sqrt
from enew.estimators.spec.formula import Convention, Formula, every_combination, like
from enew.estimators.spec.mistakes import instead, times
from enew.estimators.spec.table import Table, kept_with_its_argument

__all__ = ["ami", "completeness", "homogeneity", "nmi", "v_measure"]

Mean = Literal["arithmetic", "geometric", "min", "max"]
_DEVIATIONS = 12
"""Of an overlap's size by chance. Further out, its probability is lost in rounding."""


# In floats


def _fast_entropy(sizes: Sizes) -> float:
    rows = sizes.sum()
    return float(sizes @ np.log1p((rows - sizes) / sizes) / rows)


def _fast_information(cells: Contingency) -> float:
    rows = cells.rows.sum()
    by_chance = cells.classes[cells.class_of] * cells.clusters[cells.cluster_of]
    # The excess over chance is taken in integers, so independent labels give exactly 0.
    return max(float(cells.rows @ np.log1p((rows * cells.rows - by_chance) / by_chance) / rows), 0)


def _fast_mean(cells: Contingency, mean: Mean) -> float:
    a, b = _fast_entropy(cells.classes), _fast_entropy(cells.clusters)
    means = {"arithmetic": (a + b) / 2, "geometric": math.sqrt(a * b), "min": min(a, b)}
    return means.get(one_of("mean", mean, Mean), max(a, b))


def _fast_chance(cells: Contingency) -> float:
    """The mean information over all shuffles. Groups of one size share their term."""
    n, total = int(cells.rows.sum()), 0.0
    by_size = (Counter(sizes.tolist()).items() for sizes in (cells.classes, cells.clusters))
    for (a, classes), (b, clusters) in product(*by_size):
        centre, reach = a * b / n, _DEVIATIONS * (math.sqrt(a * b / n) + 4)
        least, most = max(0, a + b - n, int(centre - reach)), min(a, b, int(centre + reach))
        k = np.arange(least, most + 1.0)
        # From the ratios of neighbours, which keep the digits that log-factorials would lose.
        steps = np.log((a - k[:-1]) * (b - k[:-1]) / (k[1:] * (n - a - b + k[1:])))
        logs = np.append(0, np.cumsum(steps))
        chance = np.exp(logs - logs.max())
        terms = k * np.log1p((n * np.maximum(k, 1) - a * b) / (a * b))
        total += classes * clusters * float(chance @ terms / chance.sum())
    return total / n


def _share(part: float, whole: float) -> float:
    return float(np.minimum(inputs.over(part, whole), 1))


def nmi(labels_true: ArrayLike, labels_pred: ArrayLike, *, mean: Mean = "arithmetic") -> float:
    """The mutual information over a mean of the two entropies. NaN if that is 0.

    >>> round(nmi([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 6)
    0.515804
    """
    cells = cells_of(labels_true, labels_pred)
    return _share(_fast_information(cells), _fast_mean(cells, mean))


def ami(labels_true: ArrayLike, labels_pred: ArrayLike, *, mean: Mean = "arithmetic") -> float:
    """``nmi``, set to 0 for chance. NaN where no shuffle could change the information.

    >>> round(ami([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 6)
    0.298792
    """
    cells = cells_of(labels_true, labels_pred)
    most, chance = _fast_mean(cells, mean), _fast_chance(cells)
    if math.isclose(most, chance, rel_tol=1e-12):
        return math.nan
    return _share(_fast_information(cells) - chance, most - chance)


def homogeneity(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How much of the classes' entropy the clusters explain. NaN for one class.

    >>> round(homogeneity([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.6667
    """
    cells = cells_of(labels_true, labels_pred)
    return _share(_fast_information(cells), _fast_entropy(cells.classes))


def completeness(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How much of the clusters' entropy the classes explain. NaN for one cluster.

    >>> round(completeness([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 6)
    0.42062
    """
    cells = cells_of(labels_true, labels_pred)
    return _share(_fast_information(cells), _fast_entropy(cells.clusters))


def v_measure(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The harmonic mean of ``homogeneity`` and ``completeness``, which is the usual ``nmi``."""
    return nmi(labels_true, labels_pred)


# Exactly

_ONE = 2**100
"""Logarithms and probabilities are whole multiples of 1 over this."""
_EXACT_LOGS = 2000
"""A larger count comes with so many rows that their tolerance covers a float's logarithm."""


@lru_cache(maxsize=2**16)
def _times_its_log(count: int) -> int:
    logarithm = log(Fraction(count or 1)) if count <= _EXACT_LOGS else math.log(count)
    return count * int(logarithm * _ONE)


class Entropies(NamedTuple):
    classes: Fraction
    clusters: Fraction
    shared: Fraction
    """The mutual information."""


@kept_with_its_argument
def _entropies(table: Table) -> Entropies:
    cells, classes, clusters, n = crossing(table)

    def entropy(sizes: Iterable[int]) -> Fraction:
        return Fraction(_times_its_log(n) - sum(map(_times_its_log, sizes)), n * _ONE)

    a, b, joint = (entropy(each.values()) for each in (classes, clusters, cells))
    are_independent = all(n * k == classes[i] * clusters[j] for (i, j), k in cells.items())
    return Entropies(a, b, Fraction(0) if are_independent else a + b - joint)


@lru_cache(maxsize=4096)
def _by_chance(a: int, b: int, n: int) -> Fraction:
    """The mean of k·log k, where k is the overlap of random groups of a and b among n rows."""
    likeliest = (a + 1) * (b + 1) // (n + 2)
    weights = {likeliest: _ONE}
    k = likeliest
    while weights[k]:
        weights[k + 1] = weights[k] * (a - k) * (b - k) // ((k + 1) * (n - a - b + k + 1))
        k += 1
    k = likeliest
    while weights[k]:
        weights[k - 1] = weights[k] * k * (n - a - b + k) // ((a - k + 1) * (b - k + 1))
        k -= 1
    total = sum(weight * _times_its_log(k) for k, weight in weights.items() if weight)
    return Fraction(total // sum(weights.values()), _ONE)


@kept_with_its_argument
def _expected_information(table: Table) -> Fraction:
    _, classes, clusters, n = crossing(table)
    by_size = (Counter(sizes.values()).items() for sizes in (classes, clusters))
    cells = sum(i * j * _by_chance(a, b, n) for (a, i), (b, j) in product(*by_size))
    joint = (Fraction(_times_its_log(n), _ONE) - cells) / n
    found = _entropies(table)
    return found.classes + found.clusters - joint


_MEANS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: sqrt(a * b),
    "min": min,
    "max": max,
}
_MEAN = Convention(
    "mean",
    {
        "arithmetic": "it is divided by the arithmetic mean of the two entropies",
        "geometric": "it is divided by the geometric mean of the two entropies",
        "min": "it is divided by the lesser entropy",
        "max": "it is divided by the greater entropy",
    },
    ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]),
)


def _one_group(found: Entropies) -> Undefined:
    sides = "one side" if found.classes or found.clusters else "both sides"
    return Undefined(f"one group on {sides}")


def _nmi(table: Table, mean: str = "arithmetic") -> Scalar:
    found = _entropies(table)
    most = _MEANS[mean](found.classes, found.clusters)
    return found.shared / most if most else _one_group(found)


def _ami(table: Table, mean: str = "arithmetic") -> Scalar:
    found, (_, classes, clusters, n) = _entropies(table), crossing(table)
    most = _MEANS[mean](found.classes, found.clusters)
    if not most:
        return _one_group(found)
    single_sides = [len(classes), len(clusters)].count(n)
    if single_sides == 2 or (single_sides and mean == "min"):
        sides = "both sides" if single_sides == 2 else "one side"
        return Undefined(f"only single rows on {sides}", ("0", "1", "-1"))
    chance = _expected_information(table)
    return (found.shared - chance) / (most - chance)


def _explained(side: str, table: Table) -> Scalar:
    found = _entropies(table)
    entropy: Fraction = getattr(found, side)
    return found.shared / entropy if entropy else _one_group(found)


def _v_measure(table: Table) -> Scalar:
    found = _entropies(table)
    if found.classes and found.clusters and not found.shared:  # a harmonic mean of 0 and 0
        return Undefined("independent clusterings", (), otherwise=Fraction(0))
    return _nmi(table)


def _mean_of_the_parts(table: Table) -> Scalar:
    parts = [_explained(side, table) for side in ("classes", "clusters")]
    return sum((Fraction(1) if isinstance(p, Undefined) else p for p in parts), Fraction(0)) / 2


def _cancels(table: Table, error: float, is_adjusted: bool = False) -> float:
    """An entropy is usually the difference of terms as large as log n, and a chance of log n!."""
    found, n = _entropies(table), crossing(table).rows
    chance = _expected_information(table) if is_adjusted else 0
    left = [float(each - chance) for each in found[:2] if each - chance > 1e-12]
    size = math.log(n + 1) * (1 + n * float(chance))
    return lost_in_a_difference(table, error, size / min(left, default=1.0))


def _working(table: Table) -> str:
    return "H(classes)={:.6g}, H(clusters)={:.6g}, I={:.6g}".format(*map(float, _entropies(table)))


_OF_ENTROPIES: dict[str, Any] = like(
    OF_TWO_CLUSTERINGS, working=_working, conditioning=_cancels, traits=frozenset({"class-blind"})
)
_SYMMETRIC = like(_OF_ENTROPIES, traits=frozenset({"class-blind", "symmetric"}))
_ROSENBERG = "Rosenberg and Hirschberg (2007), V-Measure"
_VINH = "Vinh, Epps and Bailey (2010), Information theoretic measures for clusterings comparison"
_IN_BITS = "in bits, and {} in natural units"
Formula(
    id="nmi",
    aliases=("normalized-mutual-information",),
    title="Normalised mutual information",
    latex=r"\frac{I}{(H_\mathrm{true}+H_\mathrm{pred})/2}",
    statement="The mutual information of classes and clusters, over a mean of their entropies.",
    source=_VINH,
    definition=_nmi,
    fast=nmi,
    conventions=(_MEAN,),
    variants=every_combination(_nmi, _MEAN)[1:],
    mistakes=(
        times(
            "mixed-bases=information",
            f"the information is {_IN_BITS.format('the entropies')}",
            lambda table: 1 / log(Fraction(2)),
        ),
        times(
            "mixed-bases=entropies",
            f"the entropies are {_IN_BITS.format('the information')}",
            lambda table: log(Fraction(2)),
        ),
    ),
    **_SYMMETRIC,
).declare()
Formula(
    id="ami",
    aliases=("adjusted-mutual-information",),
    title="Adjusted mutual information",
    latex=r"\frac{I-\mathrm{E}[I]}{(H_\mathrm{true}+H_\mathrm{pred})/2-\mathrm{E}[I]}",
    statement="Normalised mutual information, moved so that shuffled labels get 0 on average.",
    source=_VINH,
    definition=_ami,
    fast=ami,
    no_skill=Fraction(0),
    exempt={"replication": "chance explains less of the information among more rows"},
    conventions=(_MEAN,),
    variants=every_combination(_ami, _MEAN)[1:],
    **like(_SYMMETRIC, bounds=(-math.inf, 1), conditioning=partial(_cancels, is_adjusted=True)),
).declare()
Formula(
    id="homogeneity",
    title="Homogeneity",
    latex=r"I/H_\mathrm{true}",
    statement="How much of the classes' entropy the clusters explain.",
    source=_ROSENBERG,
    definition=partial(_explained, "classes"),
    fast=homogeneity,
    **_OF_ENTROPIES,
).declare()
Formula(
    id="completeness",
    title="Completeness",
    latex=r"I/H_\mathrm{pred}",
    statement="How much of the clusters' entropy the classes explain.",
    source=_ROSENBERG,
    definition=partial(_explained, "clusters"),
    fast=completeness,
    **_OF_ENTROPIES,
).declare()
Formula(
    id="v-measure",
    title="V-measure",
    latex=r"\frac{2I}{H_\mathrm{true}+H_\mathrm{pred}}",
    statement="The harmonic mean of homogeneity and completeness.",
    source=_ROSENBERG,
    definition=_v_measure,
    fast=v_measure,
    mistakes=(
        instead(
            "arithmetic-mean",
            "the arithmetic mean of homogeneity and completeness is taken",
            _mean_of_the_parts,
        ),
    ),
    **_SYMMETRIC,
).declare()
