"""The standard error of a benchmark's mean mark, where items are independent or come in groups."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.benchmark_scores import SECTION
from enew.estimators.formulas.residuals import centred
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined, sqrt, text
from enew.estimators.spec.formula import Convention, Formula, every_combination
from enew.estimators.spec.mistakes import instead, times
from enew.estimators.spec.table import Table, weighted_sum

__all__ = ["clustered_stderr", "mean_stderr"]

MARKS = Domain.of(SECTION, marks="real[n]")
GROUPED_MARKS = Domain.of(SECTION, marks="real[n]", groups="group[n]")


def mean_stderr(marks: ArrayLike) -> float:
    """The sample's standard deviation over √n. NaN for one mark.

    >>> round(mean_stderr([0, 0, 1, 1]), 4)
    0.2887
    """
    values = inputs.numbers(marks, "marks")
    deviations = centred(values, np.ones(len(values)))
    return math.sqrt(inputs.over(deviations @ deviations, len(values) * (len(values) - 1)))


def clustered_stderr(marks: ArrayLike, groups: ArrayLike) -> float:
    """The standard error of the mean where only the groups are independent. NaN for one group.

    >>> round(clustered_stderr([1, 1, 0], [0, 0, 1]), 4)
    0.4444
    """
    values, group = inputs.numbers(marks, "marks"), inputs.groups(groups, "groups")
    inputs.same_length(values, group, "groups", "marks")
    sums = np.bincount(group, centred(values, np.ones(len(values))))
    return math.sqrt(inputs.over(len(sums) * (sums @ sums), len(sums) - 1)) / len(values)


def _mean(table: Table) -> Fraction:
    return weighted_sum((count, Fraction(mark)) for mark, _, count in table) / table.total


def _squares(table: Table) -> Fraction:
    mean = _mean(table)
    return weighted_sum((n, (Fraction(mark) - mean) ** 2) for mark, _, n in table.repeated_rows())


def _stderr(table: Table, less: int = 1) -> Scalar:
    n = table.total
    return sqrt(_squares(table) / (n * (n - less))) if n > less else Undefined("one row", ("0",))


def _as_a_proportion(table: Table, less: int) -> Scalar:
    mean = _mean(table)
    if not (0 <= mean <= 1 and table.total > less):
        raise Undecidable
    return sqrt(mean * (1 - mean) / (table.total - less))


def _by_group(table: Table) -> list[tuple[Fraction, int]]:
    """Each group's summed deviation from the mean, and its size."""
    mean = _mean(table)
    sums: defaultdict[Any, Fraction] = defaultdict(Fraction)
    sizes: defaultdict[Any, int] = defaultdict(int)
    for mark, group, count in table.repeated_rows():
        sums[group] += count * (Fraction(mark) - mean)
        sizes[group] += count
    return [(sums[group], sizes[group]) for group in sums]


def _clustered(table: Table, correction: str = "G/(G - 1)") -> Scalar:
    groups = _by_group(table)
    if len(groups) == 1:
        return Undefined("one group", ("0",))
    factor = 1 if correction == "none" else Fraction(len(groups), len(groups) - 1)
    return sqrt(factor * sum(total**2 for total, _ in groups)) / table.total


def _of_the_groups_means(table: Table) -> Scalar:
    means = tuple(total / size for total, size in _by_group(table))
    return _stderr(Table(means, means, (1,) * len(means)))


def _lost_in_the_mean(table: Table, error: float) -> float:
    """Each deviation is off by as much as the mean that is subtracted, even where all are 0."""
    return error * float(weighted_sum((w, abs(Fraction(x))) for x, _, w in table) / table.total)


_STANDARD_ERROR: dict[str, Any] = {
    "source": "Miller (2024), Adding error bars to evals",
    "conditioning": _lost_in_the_mean,
    "traits": frozenset({"shift-invariant", "relative"}),
    "bounds": (0, math.inf),
    "degree": 1,
}
Formula(
    id="mean-stderr",
    aliases=("standard-error",),
    title="Standard error of a mean",
    latex=r"\sqrt{\frac{\sum_i(x_i-\bar x)^2}{n(n-1)}}",
    statement="How far the mean of independent marks would move on another sample of items.",
    domain=MARKS,
    definition=_stderr,
    fast=mean_stderr,
    working=lambda t: f"n={text(t.total)}, Σ(x − x̄)²={text(_squares(t))}",
    exempt={"replication": "more rows give a smaller error"},
    mistakes=(
        instead("divisor", "the variance is divided by n, not n − 1", partial(_stderr, less=0)),
        times("deviation", "the deviation is not divided by √n", lambda t: sqrt(t.total)),
        *(
            instead(
                f"proportion={divisor}",
                f"√(p(1 − p)/{divisor}) is taken, which needs marks of 0 and 1",
                partial(_as_a_proportion, less=less),
            )
            for less, divisor in enumerate(("n", "(n − 1)"))
        ),
    ),
    **_STANDARD_ERROR,
).declare()
_CORRECTION = Convention(
    "correction",
    {
        "G/(G - 1)": "the variance is multiplied by G/(G − 1), for G groups",
        "none": "there is no correction for few groups",
    },
    ([1.0, 1.0, 0.0], [0, 0, 1]),
)
Formula(
    id="clustered-stderr",
    title="Clustered standard error of a mean",
    latex=r"\frac1n\sqrt{\frac G{G-1}\sum_g\Big(\sum_{i\in g}(x_i-\bar x)\Big)^2}",
    statement="The standard error of the mean mark, where only the G groups are independent.",
    domain=GROUPED_MARKS,
    definition=_clustered,
    fast=clustered_stderr,
    working=lambda t: (
        f"groups' summed deviations: {', '.join(text(s) for s, _ in _by_group(t)[:6])}"
    ),
    conventions=(_CORRECTION,),
    variants=every_combination(_clustered, _CORRECTION)[1:],
    mistakes=(
        instead("group-means", "every group's mean counts alike", _of_the_groups_means),
        instead("groups-ignored", "the groups are ignored", _stderr),
    ),
    **_STANDARD_ERROR,
).declare()
