"""The areas under the ROC and precision-recall curves."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.curves import Cut, cuts, missing_class, show_scores, sweep
from enew.estimators.spec.exact import (
    Number,
    Scalar,
    Table,
    Undecidable,
    Undefined,
    log,
    ratio,
    text,
)
from enew.estimators.spec.formula import Formula, Variant, WrongForm, declare

__all__ = ["average_precision", "roc_auc"]

Area = Callable[[Table], Scalar]
_START = Cut(math.inf, 0, 0)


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
        fp, tp, _ = sweep(truth, score, weight)
        with np.errstate(invalid="ignore"):
            return float(np.diff(fp / fp[-1]) @ (tp[1:] + tp[:-1]) / (2 * tp[-1]))
    # Sorting values is far quicker than sorting indices, and sorted keys keep the search in cache.
    high, low = np.compress(truth, score), np.compress(~truth, score)
    if not (high.size and low.size):
        return np.nan
    high.sort()
    low.sort()
    below = low.searchsorted(high, "left")
    tied = low.take(below, mode="clip") == high
    ties = low.searchsorted(high[tied], "right") - below[tied]
    return (2 * int(below.sum()) + int(ties.sum())) / (2 * high.size * low.size)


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
    gain = np.diff(tp)
    rises = np.flatnonzero(gain)
    precision = tp[rises + 1] / (tp + fp)[rises + 1]
    return float(gain[rises] @ precision / tp[-1]) if rises.size else np.nan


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
    pairs, ordered, tied = _pairs(table)
    return missing_class(table) or Fraction(2 * ordered + tied, 2 * pairs)


def _show_pairs(table: Table) -> str:
    pairs, ordered, tied = _pairs(table)
    if pairs == 1:
        return "one pair, " + ("tied" if tied else "in order" if ordered else "out of order")
    return f"{text(pairs)} pairs, {text(ordered)} in order, {text(tied)} tied"


def _roc_area(tie: Fraction) -> Area:
    """Across a tie the height is this far between its two ends: ½ gives trapezoids."""

    def area(table: Table) -> Scalar:
        steps = [_START, *cuts(table)]
        total = sum((b.fp - a.fp) * (a.tp + tie * (b.tp - a.tp)) for a, b in pairwise(steps))
        return missing_class(table) or Fraction(total, steps[-1].fp * steps[-1].tp)

    return area


_by_trapezoids = _roc_area(Fraction(1, 2))


def _best_direction(table: Table) -> Scalar:
    area = _by_trapezoids(table)
    return max(area, 1 - area) if isinstance(area, Fraction) else area


def _higher_median_positive(table: Table) -> Scalar:
    area = _by_trapezoids(table)
    if isinstance(area, Undefined):
        return area
    if len(set(table.weight)) > 1:
        raise Undecidable
    low, high = (np.median([s for y, s, _ in table if y == label]) for label in (0, 1))
    return area if low <= high else 1 - area


def _ties_broken(area: Area, sign: int) -> Area:
    def by_row(table: Table) -> Scalar:
        order = sorted(range(len(table.output)), key=lambda i: (table.output[i], sign * i))
        return area(replace(table, output=tuple(np.argsort(order).tolist())))

    return by_row


def _tie_breakers(area: Area) -> Iterator[WrongForm]:
    for sign in (1, -1):
        yield WrongForm("ties-by-row", "ties are broken by row order", _ties_broken(area, sign))


def _by_lowest_ranks(table: Table) -> Scalar:
    """The rank-sum form, with tied scores all given the lowest of their ranks, as SQL's rank()."""
    steps = cuts(table)
    _, n, p = steps[-1]
    ranks = sum((b.tp - a.tp) * (1 + n + p - b.fp - b.tp) for a, b in pairwise([_START, *steps]))
    return missing_class(table) or Fraction(2 * ranks - p * (p + 1), 2 * n * p)


def _binned(area: Area, thresholds: int) -> Area:
    """Scores are compared with evenly spaced thresholds, the outer two just beyond 0 and 1."""

    def bin_of(score: float) -> int:
        place = score * (thresholds - 1)
        inner_edge = 0 < round(place) < thresholds - 1
        if not 0 <= score <= 1 or (
            inner_edge and abs(score - round(place) / (thresholds - 1)) < 1e-6
        ):
            raise Undecidable
        return min(int(place), thresholds - 2)

    return lambda table: area(replace(table, output=tuple(map(bin_of, table.output))))


def _pr_area(segment: Callable[[Cut, Cut], Number]) -> Area:
    """``segment`` gives the area between two cuts, with TP on the axis instead of recall."""

    def area(table: Table) -> Scalar:
        steps = [_START, *cuts(table)]
        total = sum(segment(a, b) for a, b in pairwise(steps) if b.tp > a.tp)
        return Fraction(total, steps[-1].tp) if steps[-1].tp else _NO_POSITIVES

    return area


_NO_POSITIVES = Undefined("no positives", ("0", "0.5", "1"))


def _precision(cut: Cut) -> Fraction:
    return Fraction(cut.tp, cut.tp + cut.fp) if cut != _START else Fraction(1)


def _davis_goadrich(a: Cut, b: Cut) -> Number:
    """TP and FP grow linearly between the cuts, and precision is integrated along the way."""
    before, after = a.tp + a.fp, b.tp + b.fp
    slope = Fraction(b.tp - a.tp, after - before)
    curved = (a.tp - slope * before) * log(Fraction(after, before)) if before else 0
    return slope * (b.tp - a.tp + curved)


def _max_interpolated(slope: Fraction) -> Area:
    """Each precision becomes the best one from there on. ``slope`` is 0 for steps."""

    def area(table: Table) -> Scalar:
        backwards = [_START, *cuts(table)][::-1]
        best = dict(zip(backwards, accumulate(map(_precision, backwards), max), strict=True))
        return _pr_area(lambda a, b: (b.tp - a.tp) * (best[b] + slope * (best[a] - best[b])))(table)

    return area


def _needing_negatives(area: Area) -> Area:
    return lambda table: missing_class(table) or area(table)


def _mean_precision_at_positives(table: Table) -> Scalar:
    def precision_at(score: float) -> Fraction:
        above = [(y, w) for y, s, w in table if s >= score]
        return Fraction(sum(w for y, w in above if y == 1), sum(w for _, w in above))

    positives = [(s, w) for y, s, w in table if y == 1 and w]
    total = sum(w * precision_at(s) for s, w in positives)
    return ratio(total, sum(w for _, w in positives), "no positives")


_steps = _pr_area(lambda a, b: (b.tp - a.tp) * _precision(b))
_PR_AREAS: dict[str, Area] = {
    "step": _steps,
    "trapezoid": _pr_area(lambda a, b: (b.tp - a.tp) * (_precision(a) + _precision(b)) / 2),
    "Davis-Goadrich": _pr_area(_davis_goadrich),
    "max-interpolated": _max_interpolated(Fraction(0)),
    "max-interpolated trapezoid": _max_interpolated(Fraction(1, 2)),
}
_THRESHOLDS = (200, 10, 100, 1000)
_CLOSE_SCORES = ([0, 1] * 5, [k / 2**14 for k in (2, 6, 24, 48, 100, 140, 700, 1500, 9000, 9500)])

declare(
    Formula(
        id="roc-auc",
        aliases=("auc", "auroc"),
        title="Area under the ROC curve",
        latex=r"\mathrm{AUC}=P(s_+>s_-)+\tfrac12P(s_+=s_-)",
        statement="The chance that a positive outscores a negative, with a tie counted as half.",
        inputs="scores",
        definition=_by_pairs,
        fast=roc_auc,
        working=_show_pairs,
        traits=frozenset({"rank-based", "complement"}),
        bounds=(0, 1),
        perfect=1,
        constant=lambda _: Fraction(1, 2),
        identity=_by_trapezoids,
        identity_statement="Counting pairs gives the trapezoid area under the ROC curve.",
        choices={"thresholds": "every score", "direction": "higher is positive"},
        variants=(
            *(
                Variant({"thresholds": str(n)}, _binned(_by_trapezoids, n), "approximate")
                for n in _THRESHOLDS
            ),
            Variant({"direction": "whichever scores better"}, _best_direction, "if declared"),
            Variant({"direction": "by the class medians"}, _higher_median_positive, "if declared"),
        ),
        witnesses={"thresholds": _CLOSE_SCORES, "direction": ([1, 1, 0], [0.25, 0.5, 0.75])},
        wrong_forms=(
            WrongForm("ties-as-0", "ties count as 0", _roc_area(Fraction(0))),
            WrongForm("ties-as-1", "ties count as 1", _roc_area(Fraction(1))),
            *_tie_breakers(_by_trapezoids),
            WrongForm("lowest-ranks", "ties get their lowest rank, not the mean", _by_lowest_ranks),
            WrongForm(
                "hard-labels",
                "scores are cut at 0.5 first",
                lambda t: _by_trapezoids(replace(t, output=tuple(s > 0.5 for s in t.output))),
            ),
        ),
    )
)
declare(
    Formula(
        id="average-precision",
        aliases=("ap", "pr-auc", "auprc"),
        title="Average precision",
        latex=r"\mathrm{AP}=\sum_j(\mathrm{recall}_j-\mathrm{recall}_{j-1})\,\mathrm{precision}_j",
        statement="The area under the precision-recall curve, in steps.",
        inputs="scores",
        definition=_steps,
        fast=average_precision,
        working=show_scores,
        traits=frozenset({"rank-based"}),
        bounds=(0, 1),
        perfect=1,
        constant=lambda t: ratio(sum(w for y, _, w in t if y == 1), t.total, "no weight"),
        identity=_mean_precision_at_positives,
        identity_statement="It is the mean, over the positives, of the precision at their score.",
        choices={"area": "step", "thresholds": "every score", "no-negatives": "1"},
        variants=(
            *(Variant({"area": name}, area) for name, area in _PR_AREAS.items()),
            *(
                Variant({"area": name, "no-negatives": "undefined"}, _needing_negatives(area))
                for name, area in _PR_AREAS.items()
            ),
            *(
                Variant({"area": name, "thresholds": str(n)}, _binned(area, n), "approximate")
                for name, area in _PR_AREAS.items()
                for n in _THRESHOLDS
            ),
        ),
        witnesses={
            "area": ([1, 0, 0, 1, 1, 0], [0.875, 0.875, 0.75, 0.5, 0.375, 0.125]),
            "no-negatives": ([1, 1], [0.25, 0.75]),
            "thresholds": _CLOSE_SCORES,
        },
        wrong_forms=tuple(_tie_breakers(_steps)),
    )
)
