"""Error functions, and the error on training data and on new data."""

from itertools import pairwise

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import Draw, equal
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.learners import Constant
from enew.properties.theory.registry import ERRORS, closed_form, enumerated, exact, monte_carlo
from enew.properties.theory.scenarios import (
    BETA,
    COIN_ROWS,
    OLS,
    EnumeratedProblem,
    enumerated_errors,
    linear,
    pure_noise,
    simulated_errors,
    small_integers,
)


@exact("misclassification/one-minus-accuracy")
def misclassification_counts_the_off_diagonal(c: Check) -> None:
    """Its mean is the share of rows off the diagonal, whatever the labels are called."""
    for _ in c.repeat(40):
        y, predicted = c.rng.integers(3, size=(2, c.rng.integers(1, 9)))
        wrong = 1 - oracles.mean(int(a == b) for a, b in zip(y, predicted, strict=True))
        names = c.rng.permutation(["cat", "dog", "hen"])
        for pair in (y, predicted), (names[y], names[predicted]):
            c.equal(est.misclassification(*pair).mean(), wrong, y_true=pair[0], y_pred=pair[1])


@exact("squared-error/shift-and-scale")
def squared_error_under_shift_and_scale(c: Check) -> None:
    """It is symmetric, ignores a shift and scales by c²."""
    for _ in c.repeat(40):
        y, predicted, scale, shift = c.rng.integers(-9, 10, 4).tolist()
        moved = [scale * y + shift, scale * predicted + shift]
        expected = [scale**2 * (predicted - y) ** 2] * 2
        c.equal(est.squared_error(moved, moved[::-1]), expected, y_true=moved, y_pred=moved[::-1])


ERRORS.theorem(
    "zero-one-flat",
    "Misclassification has no gradient",
    "As a function of a threshold, misclassification is a step function, so gradients cannot "
    "minimise it. The training loss may therefore differ from the error function.",
    r"\frac{d}{dr}\sum_i \mathbb{1}\{[s_i>r]\ne y_i\}=0 \quad (r\ne s_i)",
)


@exact("zero-one-flat/between-scores")
def flat_between_scores(c: Check) -> None:
    """From one score up to the next, the error does not move."""
    for _ in c.repeat(20):
        scores = small_integers(c)
        y = c.rng.integers(2, size=len(scores))
        for low, high in pairwise(np.unique(scores)):
            wrong = oracles.mean(int((s >= high) != t) for s, t in zip(scores, y, strict=True))
            for r in low, c.rng.uniform(low, high), np.nextafter(high, low):
                error = est.misclassification(y, est.threshold(scores, r)).mean()
                c.equal(error, wrong, y=y, scores=scores, threshold=r)


ERRORS.definition(
    "e-new",
    "The expected error on new data",
    "The mean error of one trained model over new rows, with its training set T held fixed.",
    r"E_{\text{new}}(T)=\mathbb{E}_\star\left[E(\hat y(x_\star;T),y_\star)\right]",
    "4.2, 4.3",
)


@enumerated("e-new/finite-population")
def e_new_on_a_finite_population(c: Check) -> None:
    """Over every pair of new rows, the mean and its standard error are the population's."""
    for _ in c.repeat(10):
        population = c.rng.integers(-9, 10, (4, 2)).tolist()
        line_through = est.LeastSquares().fit([0, 1], [1, 3])
        errors = [(1 + 2 * x - y) ** 2 for x, y in population]
        found = est.e_new(
            line_through, EnumeratedProblem(c, population, 2), est.Simulation(16, n_test=2)
        )
        c.equal(float(found), oracles.mean(errors), population=population)
        c.equal(found.standard_error**2, oracles.variance(errors) / 2 / 15, population=population)


@monte_carlo("e-new/least-squares")
def e_new_of_least_squares(c: Check) -> None:
    """For one least-squares fit on Gaussian inputs, E_new = σ² + ‖β̂ − β‖²."""
    problem = linear(BETA, noise=2)
    x, y = problem.sample(c.rng, 8)
    model, beta = OLS.fit(x, y), np.linalg.lstsq(x, y, rcond=None)[0]

    def draw(rng: Rng, sets: int) -> Draws:
        return {"E_new": est.e_new(model, problem, est.Simulation(sets, 20, seed=rng)).replicates}

    c.simulate(draw, equal("E_new", 4 + float(np.sum((beta - BETA) ** 2))))


ERRORS.definition(
    "e-train",
    "The training error",
    "The mean error of a model on the rows that it was fitted to.",
    r"E_{\text{train}}=\frac1n\sum_{i=1}^n E(\hat y(x_i;T),y_i)",
    "4.4",
)


@exact("e-train/mean-predictor")
def e_train_of_the_mean(c: Check) -> None:
    """The mean predictor's training error is the divisor-n variance, by either kind of learner."""
    for _ in c.repeat(30):
        y = small_integers(c, least=1)
        for learner in est.Mean(), Constant(np.mean):
            c.equal(est.e_train(learner, y * 0, y), oracles.variance(y), y=y)
        # An error function receives the truth first, and the prediction second.
        signed = est.e_train(est.Mean(), y * 0, y, error=lambda y, p: (p - y) ** 3)
        c.equal(signed, oracles.mean((oracles.mean(y) - int(v)) ** 3 for v in y), y=y)


@closed_form("e-train/statsmodels", seconds=1.5)
def e_train_is_rss_over_n(c: Check) -> None:
    """For least squares it is the RSS/n of statsmodels."""
    from statsmodels.regression.linear_model import OLS as Regression

    for _ in c.repeat(10):
        x, y = linear(BETA).sample(c.rng, 12)
        rss = Regression(y, np.column_stack([np.ones(12), x])).fit().ssr
        c.equal(est.e_train(est.LeastSquares(), x, y), rss / 12, x=x, y=y)


ERRORS.definition(
    "e-bar",
    "Errors averaged over training sets",
    "Ē_new and Ē_train describe a method, not one model. The averages over training sets and "
    "over new rows can be taken in either order.",
    r"\bar E_{\text{new}}=\mathbb{E}_T[E_{\text{new}}(T)],\quad "
    r"\bar E_{\text{train}}=\mathbb{E}_T[E_{\text{train}}(T)]",
    "4.8, 4.16, 4.17",
)


@enumerated("e-bar/every-training-set")
def e_bar_by_enumeration(c: Check) -> None:
    """For the mean of n fair ±1, Ē_train = 1 − 1/n and Ē_new = 1 + 1/n, in either order."""
    for n in c.sizes(1, 6, deep=11):
        for learner in est.Mean(), Constant(np.mean):
            found = enumerated_errors(c, learner, COIN_ROWS, n)
            c.equal([found.e_train.value, found.e_new.value], oracles.mean_predictor(n), n=n)
            by_new_row = found.e_new.replicates.reshape(-1, 2).mean(axis=0)
            c.equal(by_new_row, [oracles.mean_predictor(n).new] * 2, n=n)


def _has_errors(c: Check, draw: Draw, oracle: oracles.Errors) -> None:
    c.simulate(draw, equal("E_train", oracle.train, scale=oracle.new), equal("E_new", oracle.new))


@monte_carlo("e-bar/least-squares", seconds=1)
def e_bar_of_least_squares(c: Check) -> None:
    """Least squares with an intercept, n = 20 and p = 3 has its closed-form Ē_train and Ē_new."""
    draw = simulated_errors(est.LeastSquares(), linear(BETA, 2), 20, n_test=20)
    _has_errors(c, draw, oracles.ols_with_intercept(20, 3, 4))


@monte_carlo("e-bar/mean-predictor")
def e_bar_of_the_mean(c: Check) -> None:
    """The mean of 10 Gaussian values has Ē_train = σ²(1 − 1/n) and Ē_new = σ²(1 + 1/n)."""
    draw = simulated_errors(est.Mean(), pure_noise(2), 10, n_test=20)
    _has_errors(c, draw, oracles.mean_predictor(10, 4))


@monte_carlo("e-bar/nearest-neighbours", seconds=1)
def e_bar_of_neighbours(c: Check) -> None:
    """On pure noise, 4-NN has Ē_train = σ²(1 − 1/k) and Ē_new = σ²(1 + 1/k)."""
    draw = simulated_errors(est.NearestNeighbours(4), pure_noise(), 10, n_test=20)
    _has_errors(c, draw, oracles.Errors(3 / 4, 5 / 4))


ERRORS.theorem(
    "train-not-an-estimate",
    "A low training error proves nothing",
    "E_train may say nothing at all about E_new: 1-NN with distinct inputs has E_train = 0 on any "
    "labels.",
    r"E_{\text{train}}=0,\quad \bar E_{\text{new}}=2q(1-q)",
)


@exact("train-not-an-estimate/memorised")
def one_neighbour_memorises(c: Check) -> None:
    """1-NN has no training error, whatever the targets."""
    for _ in c.repeat(30):
        y = small_integers(c)
        x = c.rng.permutation(len(y))
        c.equal(est.e_train(est.NearestNeighbours(1), x, y), 0, x=x, y=y)


@monte_carlo("train-not-an-estimate/random-labels")
def one_neighbour_on_random_labels(c: Check) -> None:
    """With labels that are 1 with probability 0.8 whatever x is, its Ē_new is 0.32."""
    problem = est.Classification(est.uniform_inputs(0, 1), lambda x: 0.8)
    learner = est.NearestNeighbours(1)
    draw = simulated_errors(learner, problem, 10, n_test=10, error=est.misclassification)
    c.simulate(draw, equal("E_new", 0.32, scale=1).within(0, 1))
