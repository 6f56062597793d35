"""Choosing a model by its training loss, with and without a penalty."""

import math
from functools import partial

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import equal, positive
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.registry import RESAMPLING, closed_form, enumerated, exact, monte_carlo
from enew.properties.theory.scenarios import every

RESAMPLING.definition(
    "erm",
    "Empirical risk minimisation",
    "Choose the member of a class with the least training loss. Among nested classes the largest "
    "always attains the minimum.",
    r"\hat f=\operatorname{argmin}_{f\in\mathcal F}\frac1n\sum_{i=1}^nL(f(x_i),y_i)",
)


@enumerated("erm/finite-class")
def erm_finds_the_least_loss(c: Check) -> None:
    """It picks the first best threshold rule for any labels, and a larger class does no worse."""
    for n in c.sizes(1, 5, deep=10):
        rules = [[int(x >= t) for x in range(n)] for t in range(n + 1)]
        for y in every(c, (0, 1), n):
            mistakes = [int(np.sum(rule != y)) for rule in rules]
            losses = [est.error_rate(y, rule) for rule in rules]
            c.same(est.erm(losses), mistakes.index(min(mistakes)), y=y)
            nested = [losses[est.erm(losses[:size])] for size in range(1, n + 2)]
            c.at_most(nested[1:], nested[:-1], y=y)


RESAMPLING.definition(
    "srm",
    "Structural risk minimisation",
    "Choose the least training loss plus a penalty on the model's complexity. Ties go to the "
    "simpler model.",
    r"\hat f=\operatorname{argmin}_f\ \text{loss}(f)+w\,K(f)",
)


@exact("srm/penalty-path")
def a_heavier_penalty_picks_a_simpler_model(c: Check) -> None:
    """With no penalty it has ERM's loss, and a heavier penalty never picks a more complex model."""
    for _ in c.repeat(40):
        losses, complexities = c.rng.integers(8, size=(2, c.rng.integers(1, 7)))
        inputs = {"losses": losses, "complexities": complexities}
        weights = (0, 0.25, 0.5, 1, 2, 8)
        path = [est.srm(losses, complexities, weight) for weight in weights]
        for weight, choice in zip(weights, path, strict=True):
            ranked = zip(
                losses + weight * complexities, complexities, range(len(losses)), strict=True
            )
            c.same(choice, min(ranked)[2], weight=weight, **inputs)
        c.same(losses[path[0]], min(losses), **inputs)
        c.equal(
            est.srm([losses, losses + 9, losses * 4], complexities),
            [path[3], path[3], path[1]],
            **inputs,
        )
        c.at_most(complexities[path[1:]], complexities[path[:-1]], **inputs)


RESAMPLING.definition(
    "mdl",
    "Minimum description length",
    "Choose the model that gives the shortest description of itself and the data. Kolmogorov "
    "complexity cannot be computed, so a real code stands in for it.",
    r"\hat M=\operatorname{argmin}_M\ L(M)+L(D\mid M)",
)


@enumerated("mdl/complete-code")
def the_coin_code_is_complete(c: Check) -> None:
    """Over both coins and all strings Σ2^(−L) is 1, and the shorter description is chosen."""
    for n in c.sizes(1, 8, deep=13):
        kraft = 0.0
        for bits in every(c, (0, 1), n):
            code = est.coin_code(bits)
            kraft += np.sum(2.0 ** -(code.model_bits + code.data_bits))
            fair, biased = 2**n, (n + 1) * math.comb(n, int(bits.sum()))
            c.equal(2 ** (code.model_bits + code.data_bits), [2 * fair, 2 * biased], bits=bits)
            if fair != biased:
                c.same(est.mdl(*code), int(biased < fair), bits=bits)
        c.equal(kraft, 1, n=n)
    c.same(est.mdl(model_bits=[3, 1, 2], data_bits=[1, 3, 2]), 1)


RESAMPLING.tendency(
    "occam",
    "Occam's razor",
    "Penalising complexity tends to beat choosing by training loss alone. It loses when the truth "
    "really is complex.",
    r"L=\frac n2\log_2\frac{\mathrm{RSS}}{n}+\frac p2\log_2n",
)

_X = np.linspace(-1, 1, 30)


@closed_form("occam/score")
def the_score_is_its_formula(c: Check) -> None:
    """The two parts of the description length have their stated values."""
    for _ in c.repeat(20):
        n, p, error = int(c.rng.integers(1, 99)), int(c.rng.integers(9)), c.rng.uniform(0.1, 9)
        expected = [[p / 2 * math.log2(n)], [n / 2 * math.log2(error)]]
        c.equal(est.regression_code([error], [p], n), expected, n=n, p=p, error=error)
    c.equal(est.regression_code([4], [3], n=1), [[0], [1]])


def _mdl_and_erm(truth: Array, rng: Rng, sets: int) -> Draws:
    """E_new of the polynomial of degree 0 to 8 that each rule picks."""
    x, y = np.broadcast_to(_X[:, None], (sets, 30, 1)), truth + rng.standard_normal((sets, 30))
    fits = np.array([est.LeastSquares(degree).fit(x, y).predict(_X) for degree in range(9)])
    train, new = np.mean((fits - y) ** 2, axis=2).T, 1 + np.mean((fits - truth) ** 2, axis=2).T
    choices = est.mdl(*est.regression_code(train, range(1, 10), 30)), est.erm(train)
    mdl, erm = (new[np.arange(sets), choice] for choice in choices)
    return {"MDL": mdl, "ERM": erm, "ERM − MDL": erm - mdl, "MDL − ERM": mdl - erm}


@monte_carlo("occam/simple-truth")
def the_razor_helps(c: Check) -> None:
    """For a parabola, the penalised choice has Ē_new = 1.132, against 1.3 without the penalty."""
    draw = partial(_mdl_and_erm, 1 + 2 * _X - 3 * _X**2)
    mdl = equal("MDL", 1.132, margin=0.02).simulated(0.001, 0.0005)
    c.simulate(draw, mdl, equal("ERM", 1 + 9 / 30), positive("ERM − MDL"))


@monte_carlo("occam/counterexample")
def the_razor_can_hurt(c: Check) -> None:
    """If all nine orthonormal coefficients are 2, the penalised choice has 1.542, against 1.3."""
    basis = np.linalg.qr(np.vander(_X, 9, increasing=True)).Q
    draw = partial(_mdl_and_erm, basis @ np.full(9, 2))
    mdl = equal("MDL", 1.542, margin=0.02).simulated(0.002, 0.0005)
    found = c.simulate(draw, mdl, equal("ERM", 1 + 9 / 30), positive("MDL − ERM"))
    penalised, free = found.moments["MDL"].mean, found.moments["ERM"].mean
    c.witness(penalised, ">", free, "Ē_new with the penalty, against without", n=30)
