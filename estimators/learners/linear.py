"""Learners that are linear in their coefficients: least squares, ridge and gradient descent."""

from dataclasses import dataclass

import numpy as np

from enew.estimators.data import Floats, not_negative, whole
from enew.estimators.learners.base import (
    BatchedLearner,
    BatchedModel,
    once_if_shared,
    require_features,
)
from enew.estimators.learners.solvers import solve_ridge


def powers(x: Floats, degree: int, constant: bool) -> Floats:
    """(sets, terms, rows): a constant if asked for, every feature, every square, and so on."""
    columns = once_if_shared(x).transpose(0, 2, 1)
    sets, width, rows = columns.shape
    terms = np.empty((sets, constant + degree * width, rows))
    terms[:, :constant] = 1
    power = columns
    for start in range(constant, terms.shape[1], width):
        terms[:, start : start + width] = power = columns if start == constant else power * columns
    return terms


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Deviations from the mean of the last axis, and that mean. A constant gives exact zeros."""
    shifted = values - values[..., :1]
    offset = np.einsum("...i->...", shifted) / values.shape[-1]
    shifted -= offset[..., None]
    return shifted, values[..., 0] + offset


@dataclass(frozen=True, eq=False)
class LinearModel(BatchedModel):
    intercept: Floats
    """(sets,)"""
    coefficients: Floats
    """(sets, terms): of every feature, then of every square, and so on."""
    degree: int
    features: int

    def predict_stack(self, x: Floats) -> Floats:
        require_features(x, self.features)
        terms = powers(x, self.degree, constant=False)
        if len(terms) == 1:
            fitted: Floats = self.coefficients @ terms[0]
        else:
            fitted = np.einsum("...t,...tr->...r", self.coefficients, terms)
        fitted += self.intercept[:, None]
        return fitted

    def short_residuals(self, x: Floats, target: Floats) -> Floats:
        """Vectors with the inner products of ``predict_stack(x) − target``, for shared inputs.

        The residuals lie in the span of the terms and the target, so their coordinates in an
        orthonormal basis of that span will do, and these are far fewer than the rows.
        """
        require_features(x, self.features)
        span = np.vstack([powers(x, self.degree, constant=True)[0], target])
        weights = np.column_stack(
            [self.intercept, self.coefficients, -np.ones_like(self.intercept)]
        )
        return np.asarray(weights @ np.linalg.qr(span.T).R.T)


def _model(solution: Floats, x: Floats, degree: int, constant: bool) -> LinearModel:
    intercept = solution[:, 0] if constant else np.zeros(len(solution))
    return LinearModel(intercept, solution[:, constant:], degree, x.shape[2])


@dataclass(frozen=True)
class Ridge(BatchedLearner):
    """Minimises Σ residual² + α‖β‖² over powers of each feature up to ``degree``.

    A penalty λ on the mean loss is α = nλ.

    >>> Ridge(alpha=2).fit([-1, 0, 1], [0, 1, 2]).predict([2])
    array([2.])
    """

    alpha: float = 1.0
    degree: int = 1
    intercept: bool = True
    penalise_intercept: bool = False

    def __post_init__(self) -> None:
        not_negative("alpha", self.alpha)
        whole("degree", self.degree, 0)

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> LinearModel:
        if self.penalise_intercept or not self.intercept:
            solution = solve_ridge(powers(x, self.degree, self.intercept), y, self.alpha)
            return _model(solution, x, self.degree, self.intercept)
        terms, term_means = centre(powers(x, self.degree, constant=False))
        targets, target_mean = centre(y)
        slopes = solve_ridge(terms, targets, self.alpha)
        intercept = target_mean - np.einsum("...t,...t->...", slopes, term_means)
        return LinearModel(intercept, slopes, self.degree, x.shape[2])


class LeastSquares(Ridge):
    """Ridge with no penalty. Where the data leave the fit open, it takes the minimum-norm one.

    >>> LeastSquares(degree=2).fit([0, 1, 2], [0, 1, 4]).predict([3]).round(9)
    array([9.])
    """

    def __init__(self, degree: int = 1, intercept: bool = True) -> None:
        super().__init__(0.0, degree, intercept)

    def __repr__(self) -> str:
        return f"LeastSquares(degree={self.degree}, intercept={self.intercept})"


@dataclass(frozen=True)
class GradientDescent(BatchedLearner):
    """Full-batch descent on least squares: θ ← θ − step·Xᵀ(Xθ − y)/n, starting from 0.

    >>> GradientDescent(step=0.5, iterations=2, intercept=False).fit([1], [4]).predict([1])
    array([3.])
    """

    step: float
    iterations: int
    degree: int = 1
    intercept: bool = True

    def __post_init__(self) -> None:
        not_negative("step", self.step)
        whole("iterations", self.iterations, 0)
        whole("degree", self.degree, 0)

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> LinearModel:
        terms = powers(x, self.degree, self.intercept)
        rate = self.step / y.shape[1]
        # One iteration is θ ← Aθ + b, so t of them take only log t squarings of that map.
        a = np.eye(terms.shape[1]) - rate * terms @ terms.transpose(0, 2, 1)
        b = rate * terms @ y[..., None]
        theta = np.zeros_like(b)
        for bit in reversed(f"{self.iterations:b}"):
            if bit == "1":
                theta = a @ theta + b
            a, b = a @ a, a @ b + b
        return _model(theta[..., 0], x, self.degree, self.intercept)
