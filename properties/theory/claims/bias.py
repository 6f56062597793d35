"""The bias and variance of an estimator, and of a trained model."""

from fractions import Fraction
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import equal
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.learners import LargestInput
from enew.properties.theory.registry import BIAS_VARIANCE, enumerated, exact, monte_carlo
from enew.properties.theory.scenarios import (
    NOISY_STEP,
    cubic,
    every,
    no_inputs,
    pure_noise,
    small_integers,
    smoother,
)

BIAS_VARIANCE.definition(
    "estimator-bias",
    "Bias",
    "The expectation of an estimate less the true value. An estimator is unbiased if this is 0, "
    "and asymptotically unbiased if it tends to 0 with n.",
    r"\text{bias}=\bar z-z_0,\quad \bar z=\mathbb{E}[z]",
    "4.12a",
)


@enumerated("estimator-bias/sample-variance")
def the_two_sample_variances(c: Check) -> None:
    """The divisor-n variance has bias −σ²/n, and s² has none."""
    values = (0, 1, 5)
    truth = oracles.variance(values)
    for n in c.sizes(2, 6, deep=9):
        y = every(c, values, n)
        divisor_n = est.e_train(est.Mean(), no_inputs(y), y).mean()
        c.equal(divisor_n - truth, -truth / n, n=n)
        c.equal(divisor_n * n / (n - 1), truth, n=n)


@monte_carlo("estimator-bias/uniform-maximum")
def the_maximum_is_biased_low(c: Check) -> None:
    """The largest of n uniform values has bias −1/(n + 1), checked at n = 2, 5 and 20."""
    sizes = (2, 5, 20)

    def draw(rng: Rng, sets: int) -> Draws:
        how = est.Simulation(sets, 1, lambda y, estimate: estimate - 1, rng)
        points = est.learning_curve(LargestInput(), sizes, pure_noise(), how).points
        return {f"bias, n = {n}": point.e_new.replicates for n, point in points.items()}

    c.simulate(draw, *(equal(f"bias, n = {n}", -1 / (n + 1), margin=0.03) for n in sizes))


BIAS_VARIANCE.theorem(
    "variance-identity",
    "Two forms of the variance",
    "The two sides are equal. Compute with the left: the right cancels badly in floating point.",
    r"\mathbb{E}\left[(z-\bar z)^2\right]=\mathbb{E}[z^2]-\bar z^2",
    "4.12b",
)


@exact("variance-identity/large-offset")
def the_two_forms_of_variance(c: Check) -> None:
    """The left side in floats equals the right side in rationals, even at an offset of 10⁹."""
    for _ in c.repeat(20):
        for z in small_integers(c), small_integers(c) + 10**9:
            right = oracles.mean(z**2) - oracles.mean(z) ** 2
            c.equal(est.e_train(est.Mean(), z * 0, z), right, z=z)


BIAS_VARIANCE.theorem(
    "mse-decomposition",
    "Squared error is variance plus bias²",
    "The expected squared error of an estimate is its variance plus its squared bias.",
    r"\mathbb{E}\left[(z-z_0)^2\right]=\mathbb{E}\left[(z-\bar z)^2\right]+(\bar z-z_0)^2",
    "4.13",
)


@exact("mse-decomposition/finite-laws")
def mse_is_variance_plus_bias_squared(c: Check) -> None:
    """It holds on random finite laws."""
    for _ in c.repeat(40):
        z, truth = small_integers(c), int(c.rng.integers(-9, 10))
        counts = c.rng.integers(1, 5, len(z))
        law = z.repeat(counts)
        expected = oracles.variance(law) + (oracles.mean(law) - truth) ** 2
        c.equal(est.mse([truth] * len(z), z, sample_weight=counts), expected, z=law, truth=truth)


BIAS_VARIANCE.definition(
    "average-model",
    "The average trained model",
    "The prediction at x, averaged over training sets.",
    r"\bar f(x)=\mathbb{E}_T[\hat y(x;T)]",
    "4.15",
)


@enumerated("average-model/nearest-neighbour")
def the_average_of_one_neighbour(c: Check) -> None:
    """For y = 3x ± 1 on a fair bit, 1-NN averages 3/2ⁿ at x = 0, and 3 − 3/2ⁿ at x = 1."""
    for n in c.sizes(1, 5, deep=8):
        rows = every(c, NOISY_STEP, n)
        fits = est.NearestNeighbours(1).fit(rows[..., :1], rows[..., 1]).predict([0, 1])
        c.equal(fits.mean(axis=0), [Fraction(3, 2**n), 3 - Fraction(3, 2**n)], n=n)


@monte_carlo("average-model/linear-smoother")
def the_average_of_a_smoother(c: Check) -> None:
    """For ridge at fixed inputs, the average prediction is Sf at each of the ten."""
    labels = [f"ŷ({x:.2f})" for x in oracles.DESIGN]

    def draw(rng: Rng, sets: int) -> Draws:
        y = cubic(oracles.DESIGN) + rng.standard_normal((sets, 10))
        x = np.broadcast_to(oracles.DESIGN[:, None], (sets, 10, 1))
        return dict(zip(labels, smoother(0.1).fit(x, y).predict(oracles.DESIGN).T, strict=True))

    c.simulate(draw, *map(equal, labels, oracles.ridge_smoother(0.1).average_model.tolist()))


BIAS_VARIANCE.theorem(
    "pointwise-decomposition",
    "The decomposition at one point",
    "At one new row with noise ε, the error averaged over training sets has four terms. Averaging "
    "over ε turns the last two into σ².",
    r"\mathbb{E}_T\left[(\hat y-f_0-\varepsilon)^2\right]=(\bar f-f_0)^2+"
    r"\mathbb{E}_T\left[(\hat y-\bar f)^2\right]+\varepsilon^2-2\varepsilon(\bar f-f_0)",
    "4.18",
)


@enumerated("pointwise-decomposition/every-training-set")
def the_four_terms_at_a_point(c: Check) -> None:
    """For the mean predictor, the four terms add up at every ε, and average to the usual three."""
    for _ in c.repeat(15):
        values, truth, n = small_integers(c, most=4).tolist(), int(c.rng.integers(-5, 6)), 3
        y = every(c, values, n)
        fits = est.Mean().fit(no_inputs(y), y).predict([0])[:, 0]
        bias, variance = oracles.mean(values) - truth, oracles.variance(values) / n
        errors = {e: est.mse(np.full(len(y), truth + e), fits) for e in (-2, 1)}
        for e, error in errors.items():
            expected = bias**2 + variance + e**2 - 2 * e * bias
            c.equal(error, expected, population=values, truth=truth, noise=e)
        # Noise that is −2 a third of the time and otherwise 1 has mean 0 and variance 2.
        c.equal((errors[-2] + 2 * errors[1]) / 3, bias**2 + variance + 2, population=values)


BIAS_VARIANCE.theorem(
    "zero-one-not-additive",
    "Bias and variance do not add up for misclassification",
    "With misclassification, and the commonest prediction as the average model, bias and variance "
    "need not add up to the error. They do with a sign on the variance, and some other losses, "
    "such "
    "as log loss, have a plain sum of their own.",
    r"\mathbb{E}[\mathbb{1}\{\hat y\ne y\}]\ne\text{bias}+\text{variance}",
)


@enumerated("zero-one-not-additive/mostly-wrong")
def zero_one_does_not_add_up(c: Check) -> None:
    """If y ≡ 1 and ŷ is wrong with probability 0.6, bias is 1, variance 0.4 and the error 0.6."""
    predictions, commonest = [0, 0, 0, 1, 1], 0
    bias = est.misclassification([1], [commonest]).mean()
    variance = est.misclassification([commonest] * 5, predictions).mean()
    error = est.misclassification([1] * 5, predictions).mean()
    c.equal([bias, variance, error], [1, Fraction(2, 5), Fraction(3, 5)])
    c.witness(
        bias + variance,
        ">",
        Fraction(3, 5),
        "bias + variance, against the error",
        y_pred=predictions,
    )


BIAS_VARIANCE.theorem(
    "ols-unbiased",
    "Least squares is unbiased",
    "If the truth lies in the span of the features, X has full rank and the average model exists, "
    "least squares has no bias.",
    r"\mathbb{E}[\hat\beta\mid X]=(X^\top X)^{-1}X^\top X\beta=\beta",
    "4.20, 4.21",
)


@exact("ols-unbiased/noise-free")
def least_squares_recovers_beta(c: Check) -> None:
    """Without noise the fit returns β, and noises ε and −ε give fits that average to it."""
    for _ in c.repeat(30):
        beta = small_integers(c, 1, 4)
        x = c.rng.permutation(9)[: len(beta) + 2] - 4
        noise = c.rng.integers(-3, 4, len(x))
        y = np.polyval(beta[::-1], x) + np.array([0 * noise, noise, -noise])
        model: Any = est.LeastSquares(len(beta) - 1).fit(np.tile(x[:, None], (3, 1, 1)), y)
        found = np.column_stack([model.intercept, model.coefficients])
        c.equal([found[0], found[1:].mean(axis=0)], [beta, beta], 1e-8, x=x, beta=beta)
