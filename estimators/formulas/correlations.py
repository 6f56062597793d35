"""Correlations of target and prediction."""

import math
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import accumulate, combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.formulas.residuals import (
    beyond_float32,
    centred,
    covariance_of,
    mean_square,
    variance_of,
)
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import TARGETS
from enew.estimators.spec.exact import Number, Scalar, Undecidable, Undefined, ratio, sqrt, text
from enew.estimators.spec.formula import Convention, Formula, Variant
from enew.estimators.spec.mistakes import instead, on_input, on_value, times
from enew.estimators.spec.table import Table

__all__ = ["concordance", "kendall", "pearson", "spearman"]


def pearson(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Cov(y, ŷ)/(sd(y)·sd(ŷ)). NaN if either column is constant.

    >>> round(pearson([1, 2, 3], [1, 3, 2]), 9)
    0.5
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    y, p = centred(y, w), centred(p, w)
    spread = math.sqrt(w @ y**2) * math.sqrt(w @ p**2)
    return float(np.clip(inputs.over(w @ (y * p), spread), -1, 1))


def spearman(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """``pearson`` of the ranks. Tied values share the mean of their ranks.

    >>> round(spearman([1, 2, 2], [1, 1, 2]), 9)
    0.5
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    return pearson(_mid_ranks(y, w), _mid_ranks(p, w), sample_weight=w)


def _codes(values: Floats) -> Array:
    return np.unique(values, return_inverse=True)[1]


def _mid_ranks(values: Floats, weight: Floats) -> Floats:
    codes = _codes(values)
    mass = np.bincount(codes, weight)
    return np.asarray((mass.cumsum() - mass / 2)[codes], float)


def kendall(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Kendall's τ-b, in O(n log² n). NaN if either column is constant.

    >>> round(kendall([1, 2, 3], [1, 3, 2]), 4)
    0.3333
    """
    truth, predicted, weight = inputs.weighted_targets(y_true, y_pred, sample_weight)
    y, p = _codes(truth), _codes(predicted)
    cells, row = np.unique(y * (p.max() + 1) + p, return_inverse=True)
    (y, p), w = np.divmod(cells, p.max() + 1), np.bincount(row, weight)

    def untied(mass: Array) -> float:
        return float(mass[1:] @ mass.cumsum()[:-1])

    in_y, in_p = untied(np.bincount(y, w)), untied(np.bincount(p, w))
    surplus = in_y + in_p - untied(w) - 2 * _inversions(p, w)
    return float(np.clip(inputs.over(surplus, math.sqrt(in_y) * math.sqrt(in_p)), -1, 1))


def _inversions(codes: Array, weight: Array) -> float:
    """The weight of the pairs that fall. Each is counted at the highest bit in which it differs."""
    total = 0.0
    for bit in range(int(codes.max()).bit_length()):
        order = np.argsort(codes >> bit + 1, kind="stable")
        group, high, w = codes[order] >> bit + 1, codes[order] >> bit & 1, weight[order]
        before = np.append(0, np.cumsum(w * high))
        total += (w * (1 - high)) @ (before[:-1] - before[group.searchsorted(group)])
    return total


def concordance(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Lin's 2Cov/(Var y + Var ŷ + (mean error)²), with moments over n. NaN for equal constants.

    >>> round(concordance([1, 2, 3], [2, 3, 4]), 4)
    0.5714
    """
    y, p, w = inputs.weighted_targets(y_true, y_pred, sample_weight)
    w = w / w.sum()
    bias, y, p = w @ (p - y), centred(y, w), centred(p, w)
    return inputs.over(2 * w @ (y * p), w @ (y**2 + p**2) + bias**2)


def _constant(table: Table) -> Undefined | None:
    rows = [(y, p) for y, p, w in table if w]
    if min(len(set(column)) for column in zip(*rows, strict=True)) > 1:
        return None
    is_repeated = table.counts and any(
        n > 1 for n, w in zip(table.counts, table.weight, strict=True) if w
    )
    return Undefined("a constant column" if len(rows) > 1 or is_repeated else "one row")


def _moments(table: Table) -> tuple[Fraction, Fraction, Fraction]:
    """The covariance and the two variances."""
    return (
        covariance_of(table, lambda y, _: y, lambda _, p: p),
        variance_of(table),
        variance_of(table, lambda _, p: p),
    )


def _pearson(table: Table) -> Scalar:
    covariance, first, second = _moments(table)
    return _constant(table) or covariance / sqrt(first * second)


def _ranked(table: Table, rank: Callable[[Number, Number], Number]) -> Table:
    """``rank`` gets the weight up to and with a value, and the weight of that value."""
    rows = list(table)

    def ranks(column: int) -> tuple[Number, ...]:
        mass = defaultdict[Any, Number](int)
        for row in rows:
            mass[row[column]] += row[2]
        values = sorted(mass)
        through = dict(zip(values, accumulate(mass[value] for value in values), strict=True))
        return tuple(rank(through[row[column]], mass[row[column]]) for row in rows)

    return Table(ranks(0), ranks(1), tuple(w for *_, w in rows))


def _mid(through: Number, own: Number) -> Number:
    return through - Fraction(own, 2)


def _shortcut(table: Table) -> Scalar:
    n = table.total
    return ratio(n**2 - 1 - 6 * mean_square(_ranked(table, _mid)), n**2 - 1, "one row")


def _by_position(table: Table) -> Table:
    truth, output = (np.argsort(a, kind="stable").argsort() for a in (table.truth, table.output))
    return table.changed(truth=truth.astype(float), output=output.astype(float))


def _kendall(table: Table, variant: str = "b") -> Scalar:
    if not table.exact and len(table.truth) > 2000:
        raise Undecidable
    rows = [row for row in table if row[2]]
    surplus = in_y = in_p = in_both = 0
    for (y, p, w), (z, q, v) in combinations(rows, 2):
        up, also, pair = (y > z) - (y < z), (p > q) - (p < q), w * v
        surplus += pair * up * also
        in_y, in_p, in_both = (
            in_y + pair * up**2,
            in_p + pair * also**2,
            in_both + pair * (up * also) ** 2,
        )
    if undefined := _constant(table):
        return undefined
    n, m = table.total, min(len({row[column] for row in rows}) for column in (0, 1))
    divisors: dict[str, Number] = {
        "b": sqrt(in_y * in_p),
        "a": Fraction(n * (n - 1), 2),
        "c": Fraction(n**2 * (m - 1), 2 * m),
        "gamma": in_both,
    }
    return ratio(surplus, divisors[variant], "a constant column")


def _concordance(table: Table, less: int = 0) -> Scalar:
    covariance, first, second = _moments(table)
    if table.total <= less:
        return Undefined("one row")
    bias = table.mean(lambda y, p: p - y) ** 2 * (table.total - less) / table.total
    return ratio(2 * covariance, first + second + bias, "equal constants")


def _rank_conditioning(table: Table, error: float) -> float:
    """Counts of pairs and sums of squared ranks cancel where nearly all values are tied."""
    y, p, w = table.floats()
    untied = min(1 - np.sum(np.bincount(_codes(column), w) ** 2) for column in (y, p))
    return float(4 * error * max(1 / untied - 2, 0)) if untied > 1e-12 else 0.0


_CORRELATION: dict[str, Any] = {
    "domain": TARGETS,
    "working": lambda t: "Cov={}, Var(y)={}, Var(ŷ)={}".format(*map(text, _moments(t))),
    "traits": frozenset({"symmetric", "shift-invariant"}),
    "bounds": (-1, 1),
    "perfect": 1,
    "no_skill": Fraction(0),
    "degree": 0,
}
_OF_RANKS: dict[str, Any] = _CORRELATION | {
    "working": lambda t: f"{len(set(t.truth))} distinct targets, {len(set(t.output))} predictions",
    "traits": _CORRELATION["traits"] | {"rank-based"},
    "conditioning": _rank_conditioning,
}
_MIXED = "one moment is divided by n, and another by n − 1"
_TAUS = {
    "b": "pairs tied in a column are left out of that column's count",
    "a": "it is divided by the number of all pairs",
    "c": "it is Stuart's τ-c",
    "gamma": "all tied pairs are left out, which is Goodman and Kruskal's γ",
}
Formula(
    id="pearson",
    aliases=("correlation",),
    title="Pearson's correlation",
    latex=r"\frac{\mathrm{Cov}(y,\hat y)}{\mathrm{sd}(y)\,\mathrm{sd}(\hat y)}",
    statement="How nearly the predictions lie on a rising line against the targets.",
    source="Pearson (1895), Note on regression and inheritance in the case of two parents",
    definition=_pearson,
    fast=pearson,
    conditioning=beyond_float32,
    mistakes=(
        on_value("squared", "the correlation is squared", lambda r: r * r),
        times("divisor", _MIXED, lambda t: Fraction(t.total, t.total - 1 or 1)),
        times("divisor", _MIXED, lambda t: Fraction(t.total - 1, t.total)),
    ),
    **_CORRELATION,
).declare()
Formula(
    id="spearman",
    title="Spearman's rank correlation",
    latex=r"\mathrm{corr}(\mathrm{rank}(y),\ \mathrm{rank}(\hat y))",
    statement="Pearson's correlation of the ranks. Tied values share the mean of their ranks.",
    source="Spearman (1904), The proof and measurement of association between two things",
    definition=lambda table: _pearson(_ranked(table, _mid)),
    fast=spearman,
    mistakes=(
        instead(
            "no-ties-formula", "1 − 6Σd²/(n³ − n) is taken, which needs untied data", _shortcut
        ),
        on_input("ties-by-row", "ties are ranked in row order", _by_position),
        instead(
            "lowest-ranks",
            "ties get their lowest rank",
            lambda t: _pearson(_ranked(t, lambda through, own: through - own)),
        ),
    ),
    **_OF_RANKS,
).declare()
Formula(
    id="kendall",
    aliases=("kendall-tau",),
    title="Kendall's rank correlation",
    latex=r"\tau_b=\frac{C-D}{\sqrt{(n_0-t_y)(n_0-t_{\hat y})}}",
    statement="Of n₀ pairs, C are in the same order in both columns, D are not, and t are tied.",
    source="Kendall (1945), The treatment of ties in ranking problems",
    definition=_kendall,
    fast=kendall,
    conventions=(
        Convention("variant", _TAUS, ([1.0, 2.0, 3.0, 3.0, 4.0], [1.0, 1.0, 2.0, 3.0, 2.0])),
    ),
    variants=tuple(Variant({"variant": v}, partial(_kendall, variant=v)) for v in list(_TAUS)[1:]),
    mistakes=(on_input("ties-by-row", "ties are ranked in row order", _by_position),),
    **_OF_RANKS,
).declare()
Formula(
    id="concordance",
    aliases=("ccc",),
    title="Concordance correlation",
    latex=r"\frac{2\,\mathrm{Cov}(y,\hat y)}{\mathrm{Var}\,y+\mathrm{Var}\,\hat y"
    r"+(\bar y-\bar{\hat y})^2}",
    statement="How nearly the predictions lie on the line ŷ = y.",
    source="Lin (1989), A concordance correlation coefficient to evaluate reproducibility",
    definition=_concordance,
    fast=concordance,
    conditioning=beyond_float32,
    conventions=(
        Convention(
            "divisor",
            {d: f"the moments are divided by {d}" for d in ("n", "n - 1")},
            ([1.0, 2.0, 3.0], [2.0, 3.0, 4.0]),
        ),
    ),
    variants=(Variant({"divisor": "n - 1"}, partial(_concordance, less=1)),),
    **_CORRELATION,
).declare()
