"""How well risks order times to an event, where some times are only known to be longer."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Number, Scalar, Undecidable, Undefined, text
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table

__all__ = ["c_index"]

SURVIVAL = Domain.of("Survival", time="positive[n]", event="label[n]", risk="score[n]")
_MOST_PAIRED = 1000
"""Rows of a file. The definition goes through every two."""


def c_index(time: ArrayLike, event: ArrayLike, risk: ArrayLike) -> float:
    """Harrell's C: of the pairs known to fail in some order, the share that the risks order so.

    ``event`` is 1 for a failure, and 0 for a time that is censored. Tied risks count ½. NaN if no
    pair's order is known.

    >>> c_index([1, 2, 2, 3], [1, 1, 0, 1], [3, 2, 2, 1])
    0.9
    """
    halves, pairs = _credits(time, event, risk)
    return inputs.over(int(halves.sum()), 2 * int(pairs.sum()))


def _credits(time: ArrayLike, event: ArrayLike, risk: ArrayLike) -> tuple[Array, Array]:
    """For each row: 2 for each of its pairs in the right order and 1 for a tie, and its pairs."""
    times, risks = inputs.numbers(time, "time"), inputs.numbers(risk, "risk", infinite=True)
    (failed,) = inputs.positives(None, event=inputs.labels(event, "event"))
    if not len(times) == len(failed) == len(risks):
        lengths = f"{len(times)}, {len(failed)} and {len(risks)}"
        raise ValueError(f"time, event and risk must have one length, but have {lengths}")
    # A row that is censored at a moment has outlived those that fail at it.
    stage = 2 * np.unique(times, return_inverse=True)[1] + ~failed
    rank = np.unique(risks, return_inverse=True)[1]
    outlasting = len(stage) - np.searchsorted(np.sort(stage), stage, "right")
    pairs = failed * outlasting + np.searchsorted(np.sort(stage[failed]), stage)
    halves, span = np.zeros(len(stage), np.int64), int(rank.max()) + 1
    # Two stages first differ in one bit, so each pair is met once: n·log²n steps, and not n².
    for bit in range(int(stage.max()).bit_length()):
        is_later, start = (stage >> bit) % 2 == 1, (stage >> bit + 1) * span
        is_earlier = failed & ~is_later
        halves[is_earlier] += _below(start, rank, is_earlier, is_later)
        halves[is_later] += _below(start, span - 1 - rank, is_later, is_earlier)
    return halves, pairs


def _below(start: Array, rank: Array, own: Array, others: Array) -> Array:
    """For each own row: 2 for each other of its ``start`` with a lower rank, and 1 for a tie."""
    keys = start + rank
    ordered = np.sort(keys[others])
    first_alike = ordered.searchsorted(start[own])
    lower, not_higher = (ordered.searchsorted(keys[own], side) for side in ("left", "right"))
    return np.asarray(lower + not_higher - 2 * first_alike)


def _resampled(resamples: Resamples) -> Array:
    """Each pair is credited to both its rows, so to leave rows out takes away their credits."""
    table, alike = resamples.table, np.zeros_like(resamples.group)
    halves, pairs = (
        resamples.totals(alike, 1, credits)[:, 0] - credits.sum() / 2
        for credits in _credits(table.truth, table.output, table.others["risk"])
    )
    return np.asarray(halves / (2 * pairs))


class Row(NamedTuple):
    time: float
    event: int
    risk: float
    weight: Number


def _fails_first(i: Row, j: Row) -> bool:
    return bool(i.event) and (i.time < j.time or (i.time == j.time and not j.event))


def _counted(table: Table, is_pair: Callable[[Row, Row], object]) -> tuple[Number, Number, Number]:
    """The pairs that are ordered rightly, those that are tied, and all."""
    if not table.exact and len(table.truth) > _MOST_PAIRED:
        raise Undecidable
    rows = [Row(*row) for row in table.rows_with("risk")]
    # The copies of one row pair with each other, but no row pairs with itself.
    pairs = [
        (i.risk, j.risk, i.weight * (j.weight - (i is j)))
        for i in rows
        for j in rows
        if is_pair(i, j)
    ]
    right = sum(count for first, second, count in pairs if first > second)
    tied = sum(count for first, second, count in pairs if first == second)
    return right, tied, sum(count for _, _, count in pairs)


def _c_index(
    table: Table,
    is_pair: Callable[[Row, Row], object] = _fails_first,
    tie: Fraction = Fraction(1, 2),
) -> Scalar:
    right, tied, pairs = _counted(table, is_pair)
    return (right + tie * tied) / pairs if pairs else Undefined("no comparable pair", ("0", "0.5"))


def _working(table: Table) -> str:
    right, tied, pairs = map(text, _counted(table, _fails_first))
    return f"comparable pairs={pairs}, ordered rightly={right}, tied={tied}"


Formula(
    id="c-index",
    aliases=("concordance-index", "harrell-c"),
    title="Harrell's concordance index",
    latex=r"C=P(r_i>r_j\mid i\prec j)+\frac12P(r_i=r_j\mid i\prec j)",
    statement="Of the pairs in which one row is known to fail first, the share in which it has the"
    " higher risk. Tied risks count ½.",
    source="Harrell, Lee and Mark (1996), Multivariable prognostic models",
    domain=SURVIVAL,
    definition=_c_index,
    fast=c_index,
    resampled=_resampled,
    no_skill=Fraction(1, 2),
    working=_working,
    traits=frozenset({"multiplies-counts"}),
    bounds=(0, 1),
    mistakes=(
        instead(
            "simultaneous-events",
            "two events at one time are taken for a pair",
            partial(_c_index, is_pair=lambda i, j: i.event and i.time <= j.time),
        ),
        instead(
            "censored-ties-dropped",
            "an event and a censoring at one time are not taken for a pair",
            partial(_c_index, is_pair=lambda i, j: i.event and i.time < j.time),
        ),
        instead(
            "censoring-ignored",
            "censored times are taken for events",
            partial(_c_index, is_pair=lambda i, j: i.time < j.time),
        ),
        instead("ties-as-0", "tied risks count as 0", partial(_c_index, tie=Fraction(0))),
        instead("ties-as-1", "tied risks count as 1", partial(_c_index, tie=Fraction(1))),
    ),
).declare()
