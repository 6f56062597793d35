"""Scores for a forecast that is an ensemble of possible values."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Scalar, Undefined, text
from enew.estimators.spec.formula import Convention, Formula, Variant
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.table import Table

__all__ = ["crps"]

ENSEMBLES = Domain.of("Forecasts", y_true="real[n]", ensemble="real[n, members]")
Members = tuple[float, ...]


def crps(
    y_true: ArrayLike,
    ensemble: ArrayLike,
    *,
    fair: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The continuous ranked probability score of ensembles of shape (n, members).

    With ``fair`` it estimates the score of the distribution that the members are drawn from, and
    is NaN for a single member.

    >>> round(crps([2], [[1, 3, 6]]), 4), round(crps([2], [[1, 3, 6]], fair=True), 4)
    (0.8889, 0.3333)
    """
    truth, members = inputs.numbers(y_true, "y_true"), inputs.matrix(ensemble, "ensemble")
    inputs.same_length(truth, members, "ensemble")
    size = members.shape[1]
    if fair and size == 1:
        return math.nan
    # As a mean of pinball losses, one for each rank, so that no term is negative and none cancels.
    errors, rank = np.sort(members, axis=1) - truth[:, None], np.arange(size)
    levels = rank / (size - 1) if fair else (rank + 0.5) / size
    losses = errors * np.where(errors > 0, 1 - levels, -levels)
    return inputs.mean_of_rows(2 * losses.mean(axis=1), sample_weight)


def _miss(y: float, members: Members) -> Fraction:
    """The mean of |xᵢ − y|."""
    return sum((abs(Fraction(x) - Fraction(y)) for x in members), Fraction(0)) / len(members)


def _spread(members: Members, in_order: bool = True) -> Fraction:
    """Σᵢⱼ|xᵢ − xⱼ|/2: each member's distance from all that come before it in rising order."""
    values = [Fraction(x) for x in (sorted(members) if in_order else members)]
    spread = sum_before = Fraction(0)
    for count_before, x in enumerate(values):
        spread += count_before * x - sum_before
        sum_before += x
    return spread


def _crps(table: Table, fair: bool = False, times: int = 1, in_order: bool = True) -> Scalar:
    size = len(table.output[0])
    pairs = size * (size - 1) if fair else size**2
    if not pairs:
        return Undefined("one member", ("0",), otherwise=table.mean_by_row(_miss))
    return table.mean_by_row(lambda y, x: _miss(y, x) - times * _spread(x, in_order) / pairs)


def _working(table: Table) -> str:
    spread = table.mean_by_row(lambda _, x: 2 * _spread(x) / len(x) ** 2)
    return f"mean |x − y|={text(table.mean_by_row(_miss))}, mean |x − x′|={text(spread)}"


Formula(
    id="crps",
    aliases=("continuous-ranked-probability-score",),
    title="Continuous ranked probability score",
    latex=r"\frac1M\sum_i|x_i-y|-\frac1{2M^2}\sum_{i,j}|x_i-x_j|",
    statement="The members' mean distance from the truth, less half of that between two members.",
    source="Gneiting and Raftery (2007), Strictly proper scoring rules, prediction, and estimation",
    domain=ENSEMBLES,
    definition=_crps,
    fast=crps,
    working=_working,
    # The usual form subtracts two means. A far member swells both, and not the fair score.
    conditioning=lambda table, error: error * float(table.mean_by_row(_miss)),
    traits=frozenset({"order-blind", "shift-invariant", "relative"}),
    bounds=(0, math.inf),
    perfect=0,
    degree=1,
    conventions=(
        Convention(
            "pairs",
            {
                "all": "the spread is a mean over all M² pairs of members",
                "fair": "the spread is a mean over the M(M − 1) pairs of different members",
            },
            ([2.0], [[1.0, 3.0, 6.0]]),
        ),
    ),
    variants=(Variant({"pairs": "fair"}, partial(_crps, fair=True)),),
    mistakes=(
        instead("no-half", "the spread is not halved", partial(_crps, times=2)),
        instead("no-spread", "the spread is left out", partial(_crps, times=0)),
        instead("unsorted", "the members are not sorted", partial(_crps, in_order=False)),
    ),
).declare()
