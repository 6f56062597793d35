"""The Vapnik–Chervonenkis bound on the gap."""

import math
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import equal, rate, rate_below
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.registry import GAP, closed_form, monte_carlo
from enew.properties.theory.scenarios import data_sets

GAP.theorem(
    "vc-bound",
    "The VC bound",
    "With probability at least 1 − η, no classifier of a class with growth function S has a "
    "larger gap than this.",
    r"\lvert E_{\text{new}}-E_{\text{train}}\rvert\le\sqrt{\frac8n\ln\frac{4S(2n)}{\eta}}",
)

_FLIPPED_STEP = est.Classification(est.uniform_inputs(0, 1), lambda x: np.where(x > 0.5, 0.8, 0.2))


def _threshold_rules(rng: Rng, sets: int, n: int) -> tuple[Any, Any]:
    """The n + 2 ends of the ranges of t on which [x > t] is one rule, and each rule's E_train."""
    x, y = data_sets(_FLIPPED_STEP, rng, sets, n)
    order = x[..., 0].argsort(axis=1)
    x, y = np.take_along_axis(x[..., 0], order, 1), np.take_along_axis(y, order, 1)
    changes = np.column_stack([(1 - y).sum(axis=1), 2 * y - 1])
    return np.column_stack([np.zeros(sets), x, np.ones(sets)]), changes.cumsum(axis=1) / n


def _e_new(t: Array) -> Array:
    return 0.2 + 0.6 * np.abs(t - 0.5)


@closed_form("vc-bound/formula")
def the_bound_is_its_formula(c: Check) -> None:
    """The bound has its stated value, given a growth function or a VC dimension."""
    for _ in c.repeat(40):
        n, dimension = c.rng.integers([1, 0], [20, 8]).tolist()
        eta = c.rng.uniform(0.001, 0.5)
        labelings = sum(math.comb(2 * n, i) for i in range(dimension + 1))
        expected = math.sqrt(8 / n * math.log(4 * labelings / eta))
        c.equal(est.vc_bound(n, dimension, eta), expected, n=n, dimension=dimension, eta=eta)
        c.equal(est.vc_bound(n, {2 * n: labelings}.__getitem__, eta), expected, n=n, eta=eta)
    c.equal(est.vc_bound(1, 0), math.sqrt(8 * math.log(4 / 0.05)))
    c.equal(est.vc_bound(100, 1), 0.880, 5e-4)


@monte_carlo("vc-bound/threshold-rules")
def the_bound_is_rarely_broken(c: Check) -> None:
    """Among all rules [x > t] on 500 noisy rows, the bound is broken less often than η = 0.05."""
    bound = est.vc_bound(500, lambda m: m + 1, eta=0.05)

    def draw(rng: Rng, sets: int) -> Draws:
        ends, train = _threshold_rules(rng, sets, 500)
        # On a range of t, E_new is extreme at the two ends and at the point nearest to ½.
        places = ends[:, :-1], ends[:, 1:], np.clip(0.5, ends[:, :-1], ends[:, 1:])
        widest = np.max([np.abs(_e_new(t) - train).max(axis=1) for t in places], axis=0)
        return {"bound broken": widest > bound}

    c.simulate(draw, rate_below("bound broken", 0.05))


GAP.tendency(
    "vc-conservative",
    "The VC bound is loose",
    "The bound tends to lie far above the real gap. No counterexample is offered, since we know of "
    "no case in which it is close.",
    r"\mathbb{E}[\text{gap}]\approx 0.02\ll 0.88",
)


@monte_carlo("vc-conservative/threshold-rules")
def the_bound_is_loose(c: Check) -> None:
    """On 100 rows the bound is 0.88. The minimiser's gap has mean 0.02 and 95% point 0.087."""
    bound = est.vc_bound(100, lambda m: m + 1, eta=0.05)

    def draw(rng: Rng, sets: int) -> Draws:
        ends, train = _threshold_rules(rng, sets, 100)
        rows, best = np.arange(sets), est.erm(train)
        gap = _e_new((ends[rows, best] + ends[rows, best + 1]) / 2) - train[rows, best]
        return {"gap": gap, "gap over 0.087": gap > 0.087, "gap over bound/5": gap > bound / 5}

    c.simulate(
        draw,
        equal("gap", 0.020, scale=1).simulated(0, rounding=0.0005),
        rate("gap over 0.087", 0.05, margin=0.02),
        rate_below("gap over bound/5", 0.05),
    )
