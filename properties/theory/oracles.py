"""Known answers. Nothing here calls the estimators that it is used to judge."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from enew.estimators.spec.arrays import Array


class Errors(NamedTuple):
    train: float
    new: float

    @property
    def gap(self) -> float:
        return self.new - self.train


def mean(values: Iterable[Any]) -> Fraction:
    """In exact rationals."""
    terms = [Fraction(v.item() if isinstance(v, np.generic) else v) for v in values]
    return sum(terms, Fraction(0)) / len(terms)


def variance(values: Iterable[Any], ddof: int = 0) -> Fraction:
    terms = [mean([value]) for value in values]
    centre = mean(terms)
    return mean((term - centre) ** 2 for term in terms) * len(terms) / (len(terms) - ddof)


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def mean_predictor(n: int, noise: float = 1) -> Errors:
    """ŷ = ȳ. Here and below, ``noise`` is the variance σ²."""
    return Errors(noise * (1 - 1 / n), noise * (1 + 1 / n))


def ols(n: int, p: int, noise: float = 1) -> Errors:
    """Least squares on p standard normal inputs, with a linear truth and no intercept."""
    return Errors(noise * (n - p) / n, noise * (1 + p / (n - p - 1)))


def ols_with_intercept(n: int, p: int, noise: float = 1) -> Errors:
    return Errors(noise * (n - p - 1) / n, noise * (1 + 1 / n) * (n - 2) / (n - p - 2))


def omitting(n: int, p: int, beta: Sequence[float]) -> Errors:
    """Only the first p inputs are fitted, so the others act as further noise."""
    return ols(n, p, 1 + sum(b**2 for b in beta[p:]))


def minimum_norm(n: int, p: int = 20) -> float:
    """Ē_new for p > n + 1 inputs, with σ = ‖β‖ = 1."""
    return 1 + (1 - n / p) + n / (p - n - 1)


class Smoother(NamedTuple):
    """ŷ = Sy at fixed inputs with true values f, and σ = 1."""

    matrix: Any
    truth: Any

    @property
    def average_model(self) -> Any:
        return self.matrix @ self.truth

    @property
    def bias_squared(self) -> float:
        return float(np.mean((self.average_model - self.truth) ** 2))

    @property
    def variance(self) -> float:
        return float(np.sum(self.matrix**2)) / len(self.truth)

    @property
    def errors(self) -> Errors:
        new = self.bias_squared + self.variance + 1
        return Errors(new - 2 * float(np.trace(self.matrix)) / len(self.truth), new)


DESIGN = (np.arange(10) + 0.5) / 10
_FEATURES = np.vander(DESIGN, 5)
_TRUTH = 5 - 2 * DESIGN + DESIGN**3


def ridge_smoother(alpha: float) -> Smoother:
    """Degree-4 ridge on DESIGN, with every coefficient penalised."""
    x = _FEATURES
    return Smoother(x @ np.linalg.solve(x.T @ x + alpha * np.eye(5), x.T), _TRUTH)


def descent_smoother(iterations: int, step: float = 0.5) -> Smoother:
    """S = I − (I − ηXXᵀ/n)ᵗ on the same features."""
    values, vectors = np.linalg.eigh(_FEATURES @ _FEATURES.T / 10)
    return Smoother(vectors * (1 - (1 - step * values) ** iterations) @ vectors.T, _TRUTH)


def least_of_fair_errors(rows: int, models: int) -> Fraction:
    """E[the least of independent Binomial(rows, ½)/rows]."""
    tails = (sum(math.comb(rows, i) for i in range(j, rows + 1)) for j in range(1, rows + 1))
    return mean(Fraction(tail, 2**rows) ** models for tail in tails)


def distinct_share(n: int) -> Fraction:
    """The chance that a given row is in a bootstrap sample."""
    return 1 - Fraction((n - 1) ** n, n**n)


def random_average_precision(n: int, positives: int) -> Fraction:
    harmonic = n * mean(Fraction(1, i) for i in range(1, n + 1))
    return Fraction(positives - 1, n - 1) + (n - positives) * harmonic / (n * (n - 1))


def exact_ridge(rows: Array, y: Array, penalties: Sequence[float]) -> list[Fraction]:
    """The solution of (XᵀX + diag(penalties))β = Xᵀy, by Gauss–Jordan in exact rationals."""
    table = np.vectorize(Fraction, otypes=[object])(np.column_stack([rows, y]).astype(float))
    system = table[:, :-1].T @ table
    for i, penalty in enumerate(penalties):
        system[i, i] += Fraction(penalty)
    for i in range(len(system)):
        pivot_row = system[i] / system[i, i]
        system = system - np.outer(system[:, i], pivot_row)
        system[i] = pivot_row
    return list(system[:, -1])


def tree_predictions(
    points: Sequence[tuple[float, float]], depth: float, at: Sequence[float]
) -> list[Fraction]:
    """A greedy regression tree on (x, y) points, by the textbook recursion. ``at`` is sorted."""
    inputs = sorted({x for x, _ in points})
    if depth == 0 or len(inputs) == 1:
        return [mean(y for _, y in points)] * len(at)

    def squares_left_by(edge: float) -> Fraction:
        sides = ([y for x, y in points if (x <= edge) == left] for left in (True, False))
        return sum((len(side) * variance(side) for side in sides), Fraction(0))

    edge = min(((a + b) / 2 for a, b in pairwise(inputs)), key=squares_left_by)
    predictions = []
    for left in True, False:
        side = [(x, y) for x, y in points if (x <= edge) == left]
        predictions += tree_predictions(side, depth - 1, [x for x in at if (x <= edge) == left])
    return predictions
