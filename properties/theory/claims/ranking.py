"""Thresholds, and the curves and areas that sweep through them."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import equal
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.registry import CLASSIFIERS, enumerated, exact, monte_carlo


def labelled_scores(c: Check, times: int) -> Iterator[tuple[Any, Any]]:
    """Labels of both classes, with scores that often tie."""
    for _ in c.repeat(times):
        y = c.rng.permutation([0, 1, *c.rng.integers(2, size=c.rng.integers(7))])
        yield y, c.rng.integers(4, size=len(y)).astype(float)


def _rankings(n: int, positives: int) -> Iterator[Any]:
    """Every placing of the positives among the scores 0 … n − 1."""
    return (np.isin(range(n), places).astype(int) for places in combinations(range(n), positives))


def ordered_pairs(y: Array, scores: Array) -> Fraction:
    pairs = product(scores[y == 1], scores[y == 0])
    return oracles.mean(1 if high > low else 0.5 if high == low else 0 for high, low in pairs)


@exact("threshold/monotone-counts")
def raising_the_threshold_never_adds_alarms(c: Check) -> None:
    """Raising r never raises TP or FP, and a score equal to r is predicted negative."""
    for y, scores in labelled_scores(c, 25):
        cuts = np.arange(-1, 3.5, 0.5)
        counts = [est.confusion_matrix(y, est.threshold(scores, r))[1] for r in cuts]
        c.at_most(counts[1:], counts[:-1], y=y, scores=scores)
        c.equal(np.sum(counts, axis=1), [sum(scores > r) for r in cuts], y=y, scores=scores)


@exact("threshold/precision-is-not-monotone")
def a_higher_threshold_can_lower_precision(c: Check) -> None:
    """If a negative outscores a positive, raising r takes precision from ½ down to 0."""
    y, scores = [0, 1], [2, 1]
    low, high = (est.precision(y, est.threshold(scores, r)) for r in (0, 1))
    c.equal([low, high], [0.5, 0], y=y, scores=scores)
    c.witness(high, "<", Fraction(1, 2), "precision at r = 1, against r = 0", y=y, scores=scores)


@exact("roc/every-threshold")
def the_curve_visits_every_threshold(c: Check) -> None:
    """The curve has one point for each distinct score, and ends at (1, 1) with r = −∞."""
    for y, scores in labelled_scores(c, 40):
        cuts = [*sorted(set(scores), reverse=True), -math.inf]
        expected = [[oracles.mean(scores[y == k] > r) for r in cuts] for k in (0, 1)]
        c.equal(est.roc(y, scores)[:2], expected, y=y, scores=scores)


@exact("roc-auc/infinite-scores")
def infinite_scores_rank_like_any_other(c: Check) -> None:
    """A logit may be infinite. Sending the lowest score to −∞ and the highest to ∞ keeps AUC."""
    for y, scores in labelled_scores(c, 20):
        stretched = np.array([-math.inf, 0, 1, math.inf])[scores.astype(int)]
        c.equal(est.roc_auc(y, stretched), ordered_pairs(y, scores), y=y, scores=scores)


@exact("roc-auc/pairs-and-trapezoids")
def the_area_counts_pairs(c: Check) -> None:
    """Trapezoids count ordered pairs. An increasing map changes nothing; negating gives 1 − AUC."""
    for y, scores in labelled_scores(c, 40):
        fpr, tpr, _ = est.roc(y, scores)
        area = ordered_pairs(y, scores)
        got = [np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2, est.roc_auc(y, np.exp(scores))]
        c.equal([*got, est.roc_auc(y, -scores)], [area, area, 1 - area], y=y, scores=scores)


@monte_carlo("roc-auc/binormal")
def the_area_of_binormal_scores(c: Check) -> None:
    """For scores N(0, 1) and N(1, 1), E[AUC] = Φ(1/√2), even with 30 negatives and 20 positives."""
    y = np.repeat([0, 1], [30, 20])

    def draw(rng: Rng, sets: int) -> Draws:
        return {"AUC": [est.roc_auc(y, scores) for scores in rng.normal(y, size=(sets, 50))]}

    c.simulate(draw, equal("AUC", oracles.normal_cdf(1 / math.sqrt(2)), scale=1).within(0, 1))


CLASSIFIERS.theorem(
    "auc-extremes",
    "Perfect and random rankings",
    "AUC is 1 exactly when the scores separate the classes. Scores that are independent of the "
    "labels give ½, but only in expectation.",
    r"\mathrm{AUC}=1\iff\min s_+>\max s_-",
)


@enumerated("auc-extremes/every-ranking")
def the_extremes_of_auc(c: Check) -> None:
    """Over all rankings, only the separating one scores 1, and the mean is ½."""
    for n in c.sizes(2, 7, deep=12):
        for positives in range(1, n):
            rankings = list(_rankings(n, positives))
            areas = np.array([est.roc_auc(y, np.arange(n)) for y in rankings])
            c.equal(areas == 1, [y[-positives:].all() for y in rankings], n=n, positives=positives)
            c.equal(areas.mean(), Fraction(1, 2), n=n, positives=positives)
            c.count(len(rankings))


@enumerated("auc-extremes/diagonal")
def random_scores_follow_the_diagonal(c: Check) -> None:
    """Over all rankings, the mean FPR and mean TPR are equal at every threshold."""
    for n in c.sizes(2, 6, deep=11):
        for positives in range(1, n):
            curves = [est.roc(y, np.arange(n))[:2] for y in _rankings(n, positives)]
            c.equal(np.mean(curves, axis=0), [np.arange(n + 1) / n] * 2, n=n, positives=positives)


@enumerated("pr-curve/random-ranking")
def average_precision_of_a_random_ranking(c: Check) -> None:
    """Σ Δrecall·precision is the AP. For a random ranking its mean exceeds the prevalence."""
    for n in c.sizes(2, 7, deep=12):
        for positives in range(1, n):
            sums = []
            for y in _rankings(n, positives):
                precision, recall, _ = est.pr_curve(y, np.arange(n))
                sums.append(np.diff(recall, prepend=0) @ precision)
                c.equal(est.average_precision(y, np.arange(n)), sums[-1], y=y)
            expected = oracles.random_average_precision(n, positives)
            c.equal(np.mean(sums), expected, n=n, positives=positives)
            c.below(Fraction(positives, n), expected, n=n, positives=positives)
