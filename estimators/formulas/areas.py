"""The areas under the ROC and precision-recall curves."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import batches
from enew.estimators.formulas import inputs
from enew.estimators.formulas.area_forms import PR_AREAS, Area, of_table, resampled_totals, roc_area
from enew.estimators.formulas.curves import Cut, cuts, missing_class, rising, show_scores, sweep
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import SCORES
from enew.estimators.spec.exact import Exact, Number, Scalar, Undecidable, Undefined, ratio, text
from enew.estimators.spec.formula import Ask, Convention, Formula, Variant
from enew.estimators.spec.mistakes import (
    Definition,
    Mistake,
    instead,
    on_input,
    on_output,
    on_value,
)
from enew.estimators.spec.table import Table

__all__ = ["average_precision", "roc_auc"]


def roc_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """P(s₊ > s₋) + ½·P(s₊ = s₋), the area under the ROC curve. NaN with one class.

    >>> roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    truth, score, weight = inputs.scored(y_true, y_score, sample_weight, positive)
    if weight is not None:
        return _weighted_roc_auc(truth, score, weight)
    # Sorting values is far quicker than sorting indices.
    high, low = np.compress(truth, score), np.compress(~truth, score)
    if not (high.size and low.size):
        return np.nan
    high.sort()
    low.sort()
    halves = sum(_half_wins(high[part], low) for part in batches(high.size, 4))
    return halves / (2 * high.size * low.size)


def _half_wins(high: Floats, low: Floats) -> int:
    """Two for each pair in which ``high`` is the greater, and one for a tie. Both are sorted."""
    start, stop = low.searchsorted(high[0]), low.searchsorted(high[-1])
    # A stable sort merges two sorted runs, in half the time of a search for each value.
    order = np.concatenate([high, low[start:stop]]).argsort(kind="stable")
    below = np.flatnonzero(order < high.size) - np.arange(-start, high.size - start)
    tied = low.take(below, mode="clip") == high
    ties = low.searchsorted(high[tied], "right") - below[tied]
    return 2 * int(below.sum()) + int(ties.sum())


def _weighted_roc_auc(truth: Flags, score: Floats, weight: Floats) -> float:
    def in_order(side: Flags) -> tuple[Floats, Floats]:
        order = rising(scores := np.compress(side, score))
        return scores[order], np.compress(side, weight)[order]

    (high, of_high), (low, of_low) = in_order(truth), in_order(~truth)
    if not (of_high.any() and of_low.any()):
        return np.nan
    below = np.zeros(len(low) + 1)
    np.cumsum(of_low, out=below[1:])
    beaten = sum(below[low.searchsorted(high, side)] / below[-1] for side in ("left", "right"))
    return float((of_high * beaten).sum() / of_high.sum() / 2)


def average_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """Σ Δrecall · precision, with no trapezoids. NaN with no positives.

    >>> round(average_precision([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    fp, tp, _ = sweep(*inputs.scored(y_true, y_score, sample_weight, positive))
    return float(PR_AREAS["step"](fp, tp)) if tp[-1] else np.nan


def _pairs(table: Table) -> tuple[Number, Number, Number]:
    """The weight of all positive-negative pairs, of those in the right order, and of the tied."""
    positives = [(s, w) for y, s, w in table if y == 1]
    negatives = [(s, w) for y, s, w in table if y == 0]
    return (
        sum(w for _, w in positives) * sum(w for _, w in negatives),
        sum(w * sum(v for t, v in negatives if s > t) for s, w in positives),
        sum(w * sum(v for t, v in negatives if s == t) for s, w in positives),
    )


def _by_pairs(table: Table) -> Scalar:
    if undefined := missing_class(table):
        return undefined
    pairs, ordered, tied = _pairs(table)
    return Fraction(2 * ordered + tied, 2 * pairs)


def _show_pairs(table: Table) -> str:
    pairs, ordered, tied = _pairs(table)
    if pairs == 1:
        return "one pair, " + ("tied" if tied else "in order" if ordered else "out of order")
    return f"{text(pairs)} pairs, {text(ordered)} in order, {text(tied)} tied"


_by_trapezoids = of_table(roc_area)


def _best_direction(table: Table) -> Scalar:
    area = _by_trapezoids(table)
    return max(area, 1 - area) if isinstance(area, Fraction) else area


def _higher_median_positive(table: Table) -> Scalar:
    area = _by_trapezoids(table)
    if isinstance(area, Undefined):
        return area
    truth, score, weight = table.arrays()
    if weight is not None and (weight != weight[0]).any():
        raise Undecidable
    low, high = (np.median(score[truth == label]) for label in (0, 1))
    return area if low <= high else 1 - area


def _distinct(table: Table) -> tuple[Any, Any]:
    """The distinct scores, and each row's place among them."""
    scores = np.asarray(table.output)
    if not (scores[1:] >= scores[:-1]).all():
        return np.unique(scores, return_inverse=True)
    is_first = np.append(True, scores[1:] != scores[:-1])
    return scores[is_first], is_first.cumsum() - 1


def _ties_broken(id: str, description: str, by: Callable[[Any], Any]) -> Mistake:
    """``by`` takes the truth. Among tied rows, the one that it gives more ranks higher."""

    def untied(table: Table) -> Table:
        # A sort leaves no ties at all, not even between rows of one class.
        order = np.lexsort((by(np.asarray(table.truth)), _distinct(table)[1]))
        return table.changed(output=np.argsort(order).astype(float))

    return on_input(id, description, untied)


def _by_row(sign: int) -> Mistake:
    untied = _ties_broken(
        "ties-by-row", "ties are broken by row order", lambda y: sign * np.arange(len(y))
    )

    def compute(right: Definition, table: Table) -> Exact:
        if table.counts:  # the table does not know the order of the rows
            raise Undecidable
        return untied.compute(right, table)

    return replace(untied, compute=compute)


_BY_ROW = (_by_row(1), _by_row(-1))


def _near_ties(id: str, within: str, close: Callable[[Any], Any]) -> Mistake:
    """``close`` takes the distinct scores, and flags each that is tied with the one below it."""

    def tied(table: Table) -> Table:
        scores, place = _distinct(table)
        with np.errstate(invalid="ignore"):
            joined = close(scores)
        if not joined.any():
            return table
        return table.changed(output=np.append(0.0, np.cumsum(~joined))[place])

    return on_input(id, f"neighbouring scores are tied if they are within {within}", tied)


_NEAR_TIES = (
    _near_ties("near-ties", "1e-8, as np.isclose finds", lambda s: np.isclose(np.diff(s), 0)),
    _near_ties(
        "relative-near-ties",
        "1e-8 plus 1e-5 of their size, as np.isclose finds",
        lambda s: np.isclose(s[:-1], s[1:]),
    ),
)


def _lowest_rank_sum(fp: Array, tp: Array) -> Any:
    """The rank-sum form, with tied scores all given the lowest of their ranks, as SQL's rank()."""
    n, p = fp[-1], tp[-1]
    return (np.diff(tp) @ (1 + n + p - (fp + tp)[1:]) - p * (p + 1) / 2) / (n * p)


def _steps(table: Table) -> Scalar:
    steps = [Cut(math.inf, 0, 0), *cuts(table)]
    if not steps[-1].tp:
        return Undefined("no positives", ("0", "0.5", "1"))
    total = sum((b.tp - a.tp) * Fraction(b.tp, b.tp + b.fp) for a, b in pairwise(steps))
    return Fraction(total, steps[-1].tp)


def _mean_precision_at_positives(table: Table) -> Scalar:
    def precision_at(score: float) -> Fraction:
        above = [(y, w) for y, s, w in table if s >= score]
        return Fraction(sum(w for y, w in above if y == 1), sum(w for _, w in above))

    positives = [(s, w) for y, s, w in table if y == 1 and w]
    total = sum(w * precision_at(s) for s, w in positives)
    return ratio(total, sum(w for _, w in positives), "no positives")


_THRESHOLDS = (200, 10, 100, 1000)
_CLOSE_SCORES = ([0, 1] * 5, [k / 2**14 for k in (2, 6, 24, 48, 100, 140, 700, 1500, 9000, 9500)])
_FEWEST_BINS, _MOST_BINS = 4, 50_000  # two bins are hard labels, which is a mistake


def _binned(areas: Mapping[str, Area], thresholds: int, **options: Any) -> list[Variant]:
    """``areas`` holds the choices for the convention "area", or one without a name."""
    in_one_bin = [0.25 / (thresholds - 1), 0.75 / (thresholds - 1)]
    return [
        Variant(
            {"area": name, "thresholds": str(thresholds)}
            if name
            else {"thresholds": str(thresholds)},
            of_table(area, thresholds=thresholds, **options),
            "approximate",
            witness=None if thresholds in _THRESHOLDS else ([0, 1], in_one_bin),
        )
        for name, area in areas.items()
    ]


def _bins(areas: Mapping[str, Area], **options: Any) -> Convention:
    def measure(ask: Ask) -> list[Variant]:
        """The first bin reaches as far as a score ties with one just above 0."""
        least = 0.1 / _MOST_BINS
        tied = ask(([0, 1], [least, least]))
        bins = bisect_left(
            range(_MOST_BINS + 1),
            True,
            1,
            key=lambda n: ask(([0, 1], [least, 1 / (n + 0.5)])) == tied,
        )
        usual = bins + 1 in _THRESHOLDS
        return (
            _binned(areas, bins + 1, **options)
            if _FEWEST_BINS <= bins <= _MOST_BINS and not usual
            else []
        )

    counted = {
        str(n): f"scores are compared with {n} evenly spaced thresholds" for n in _THRESHOLDS
    }
    choices = {"every score": "every score is a threshold"} | counted
    return Convention("thresholds", choices, _CLOSE_SCORES, measure)


_DIRECTION = Convention(
    "direction",
    {
        "higher is positive": "a higher score means positive",
        "whichever scores better": "the scores are reversed if that gives a larger area",
        "by the class medians": "the scores are reversed if the negatives' median is higher",
    },
    ([1, 1, 0], [0.25, 0.5, 0.75]),
)
_AREA = Convention(
    "area",
    {name: f"the {name} area is taken" for name in PR_AREAS},
    ([1, 0, 0, 1, 1, 0], [0.875, 0.875, 0.75, 0.5, 0.375, 0.125]),
)
_NO_NEGATIVES = Convention(
    "no-negatives",
    {"1": "only positives give 1", "undefined": "only positives give no value"},
    ([1, 1], [0.25, 0.75]),
)
_pr = partial(of_table, needs_negatives=False)
_CAUTIONS = dict.fromkeys(
    ("trapezoid", "max-interpolated trapezoid"),
    "Its first trapezoid starts at a precision of 1, which flatters tied scores: a constant "
    "predictor gets 0.505 at a prevalence of 0.01",
)

Formula(
    id="roc-auc",
    source="Hanley and McNeil (1982), The meaning and use of the area under a ROC curve",
    aliases=("auc", "auroc"),
    title="Area under the ROC curve",
    latex=r"\mathrm{AUC}=P(s_+>s_-)+\tfrac12P(s_+=s_-)",
    statement="The chance that a positive outscores a negative, with a tie counted as half.",
    domain=SCORES,
    definition=_by_pairs,
    fast=roc_auc,
    resampled=lambda resamples: roc_area(*resampled_totals(resamples)),
    working=_show_pairs,
    traits=frozenset({"rank-based", "complement"}),
    bounds=(0, 1),
    perfect=1,
    constant=lambda _: Fraction(1, 2),
    identity=_by_trapezoids,
    identity_statement="Counting pairs gives the trapezoid area under the ROC curve.",
    conventions=(_bins({"": roc_area}), _DIRECTION),
    variants=(
        *(variant for n in _THRESHOLDS for variant in _binned({"": roc_area}, n)),
        Variant({"direction": "whichever scores better"}, _best_direction, "if declared"),
        Variant({"direction": "by the class medians"}, _higher_median_positive, "if declared"),
    ),
    mistakes=(
        _ties_broken("ties-as-0", "ties count as 0", lambda y: 1 - y),
        _ties_broken("ties-as-1", "ties count as 1", lambda y: y),
        *_BY_ROW,
        instead("lowest-ranks", "ties get their lowest rank", of_table(_lowest_rank_sum)),
        on_output("hard-labels", "scores are cut at 0.5 first", lambda s: 1.0 * (s > 0.5)),
        on_value("gini", "the Gini coefficient, 2·AUC − 1, is given", lambda auc: 2 * auc - 1),
        instead("pr-area", "average precision is taken", _pr(PR_AREAS["step"])),
        *_NEAR_TIES,
    ),
).declare()
Formula(
    id="average-precision",
    source="Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval, chapter 8",
    aliases=("ap", "pr-auc", "auprc"),
    title="Average precision",
    latex=r"\mathrm{AP}=\sum_j(\mathrm{recall}_j-\mathrm{recall}_{j-1})\,\mathrm{precision}_j",
    statement="The area under the precision-recall curve, in steps.",
    domain=SCORES,
    definition=_steps,
    fast=average_precision,
    resampled=lambda resamples: PR_AREAS["step"](*resampled_totals(resamples)),
    working=show_scores,
    traits=frozenset({"rank-based"}),
    bounds=(0, 1),
    perfect=1,
    constant=lambda t: ratio(sum(w for y, _, w in t if y == 1), t.total, "no weight"),
    identity=_mean_precision_at_positives,
    identity_statement="It is the mean, over the positives, of the precision at their score.",
    conventions=(_AREA, _bins(PR_AREAS, needs_negatives=False), _NO_NEGATIVES),
    variants=(
        *(
            Variant({"area": name, **more}, definition(area), caution=_CAUTIONS.get(name, ""))
            for more, definition in (({}, _pr), ({"no-negatives": "undefined"}, of_table))
            for name, area in PR_AREAS.items()
        ),
        *(variant for n in _THRESHOLDS for variant in _binned(PR_AREAS, n, needs_negatives=False)),
    ),
    mistakes=(
        *_BY_ROW,
        _ties_broken("ties-as-0", "tied negatives are ranked first", lambda y: 1 - y),
        _ties_broken("ties-as-1", "tied positives are ranked first", lambda y: y),
        instead("roc-area", "the area under the ROC curve is taken", _by_trapezoids),
        *_NEAR_TIES,
    ),
).declare()
