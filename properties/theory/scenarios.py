"""The problems on which claims are tested, and ways to list or draw their data sets."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import Draw
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng

COINS = (-1, 1)
"""A fair ±1 has mean 0 and variance 1, and few enough outcomes to list."""
BETA = (1.0, -2.0, 0.5)
OMIT_BETA = (1.0, 0.5, 0.5, 0.0, 0.0)


def linear(beta: Sequence[float], noise: float = 1) -> est.Regression:
    return est.Regression(est.normal_inputs(len(beta)), lambda x: x @ beta, noise)


def pure_noise(noise: float = 1) -> est.Regression:
    return est.Regression(est.uniform_inputs(0, 1), lambda x: 0, noise)


def cubic(x: Array) -> Any:
    return 5 - 2 * x + x * x * x


def capped_parabola(x: Array) -> Any:
    return np.minimum(0.1 * x**2, 4)


def boundary(x1: Array) -> Array:
    return 0.3 * np.sin(np.pi * x1)


CUBIC = est.Regression(est.uniform_inputs(0, 1), cubic)
FIXED_CUBIC = est.FixedDesign(oracles.DESIGN, cubic)
CAPPED = est.Regression(est.uniform_inputs(-5, 10), capped_parabola)
WAVY = est.Classification(
    est.uniform_inputs(-1, 1, 2), lambda x: np.where(x[:, 1] > boundary(x[:, 0]), 0.8, 0.2)
)
WIDE = linear([1.0] + [0.0] * 19)
"""Twenty inputs and ‖β‖ = 1, for the minimum-norm fit."""

OLS = est.LeastSquares(intercept=False)


def smoother(alpha: float) -> est.Ridge:
    return est.Ridge(alpha, degree=4, penalise_intercept=True)


def data_sets(problem: est.Problem, rng: Rng, sets: int, n: int) -> tuple[Any, Any]:
    x, y = problem.sample(rng, sets * n)
    return x.reshape(sets, n, -1), y.reshape(sets, n)


def simulated_errors(learner: est.Learner, problem: est.Problem, n: int, **how: Any) -> Draw:
    """Draws "E_train", "E_new" and "gap" on n training rows. ``how`` goes to the Simulation."""

    def draw(rng: Rng, sets: int) -> Draws:
        found = est.expected_errors(learner, problem, n, est.Simulation(sets, seed=rng, **how))
        estimates = {"E_train": found.e_train, "E_new": found.e_new, "gap": found.gap}
        return {label: estimate.replicates for label, estimate in estimates.items()}

    return draw


def every(c: Check, values: Sequence[Any], n: int) -> Array:
    """Every sequence of n of the values, as a stack. Repeat a value to make it likelier."""
    outcomes = np.array(list(product(values, repeat=n)))
    c.count(len(outcomes))
    return outcomes


def no_inputs(y: Array) -> Array:
    """Inputs for a stack of targets, where the learner has no use for them."""
    return np.zeros((*y.shape, 1))


def small_integers(c: Check, least: int = 2, most: int = 8) -> Array:
    """A short vector of whole numbers, which floats and rationals both hold exactly."""
    return c.rng.integers(-9, 10, c.rng.integers(least, most + 1))


def gauss_nodes(*edges: float) -> tuple[Any, Any]:
    """Nodes and weights that average any piecewise polynomial of degree up to 9 exactly."""
    nodes, weights = np.polynomial.legendre.leggauss(5)
    halves = np.diff(edges)[:, None] / 2
    inputs = np.array(edges[:-1])[:, None] + halves * (nodes + 1)
    return inputs.ravel(), (halves * weights).ravel() / (edges[-1] - edges[0])


class EnumeratedProblem:
    """A problem that deals out every combination of rows, so a simulation becomes an enumeration.

    ``parts`` lists the sizes of the samples that one replicate draws, in order.
    """

    def __init__(self, c: Check, population: Sequence[tuple[float, float]], *parts: int) -> None:
        rows = every(c, population, sum(parts)).astype(float)
        self.replicates = len(rows)
        self._piles = [p.reshape(-1, 2) for p in np.split(rows, np.cumsum(parts)[:-1], axis=1)]
        self._population = population

    def sample(self, rng: Rng, n: int) -> tuple[Any, Any]:
        pile = self._piles.pop(0)
        self._piles.append(pile[n:])
        return pile[:n, :1], pile[:n, 1]

    def truth(self, x: Array) -> Any:
        inputs, targets = np.array(self._population).T
        matches = x == inputs
        return matches @ targets / matches.sum(axis=1)


class FixedResamples(np.random.Generator):
    """A generator whose bootstrap samples are the given ones."""

    def __init__(self, resamples: Any) -> None:
        super().__init__(np.random.PCG64(0))
        self._left = np.array(resamples)

    def integers(self, *args: Any, **options: Any) -> Any:
        dealt, self._left = np.split(self._left, [options["size"][0]])
        return dealt


def enumerated_errors(
    c: Check, learner: est.Learner, population: Sequence[tuple[float, float]], n: int, **how: Any
) -> est.ExpectedErrors:
    """Ē_train and Ē_new over every training set and every new row of a finite population."""
    problem = EnumeratedProblem(c, population, n, 1)
    return est.expected_errors(learner, problem, n, est.Simulation(problem.replicates, 1, **how))


def enumerated_decomposition(
    c: Check, learner: est.Learner, population: Sequence[tuple[float, float]], n: int
) -> est.Decomposition:
    problem = EnumeratedProblem(c, population, n, n, n, 1)
    return est.bias_variance(learner, problem, n, est.Simulation(problem.replicates, 1))


COIN_ROWS = [(0, -1), (0, 1)]
FAIR_LABELS = [(0, 0), (0, 1)]
NOISY_STEP = [(0, -1), (0, 1), (1, 2), (1, 4)]
"""y = 3x ± 1 on a fair bit x."""
