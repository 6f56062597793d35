"""Small learners that make a point. The first few are written as scikit-learn's are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.theory.check import Rng


class _Regressor:
    """Its whole-numbered predictions are quantities, unless a claim names another error."""

    _estimator_type = "regressor"


class Constant(_Regressor):
    """Predicts ``rule(training targets)`` everywhere."""

    def __init__(self, rule: Callable[[Any], Any]) -> None:
        self.rule = rule

    def fit(self, X: Array, y: Array) -> Self:
        self.value = self.rule(y)
        return self

    def predict(self, X: Array) -> Array:
        return np.full(len(X), self.value)


MAJORITY = Constant(lambda y: int(y.mean() > 0.5))
"""A tie goes to the label 0."""
MINORITY = Constant(lambda y: int(y.mean() <= 0.5))


class PlainRidge:
    """Ridge with a free intercept, as least squares on data extended by √α·I."""

    def __init__(self, alpha: float, degree: int = 1) -> None:
        self.alpha, self.degree = alpha, degree

    def _terms(self, X: Array) -> Array:
        return np.column_stack([np.ones(len(X)), *(X**d for d in range(1, self.degree + 1))])

    def fit(self, X: Any, y: Array) -> None:
        terms = self._terms(X)
        penalty = self.alpha**0.5 * np.eye(terms.shape[1])[1:]
        targets = np.append(y, np.zeros(len(penalty)))
        self.beta = np.linalg.lstsq(np.vstack([terms, penalty]), targets, rcond=None)[0]

    def predict(self, X: Any) -> Any:
        return self._terms(X) @ self.beta


def spy(log: list[tuple[list[int], list[int]]]) -> est.Learner:
    """A learner for inputs that are row numbers. It logs the rows fitted and the rows predicted."""

    class Spy(_Regressor):
        def fit(self, X: Array, y: Array) -> Self:
            self.seen = [*getattr(self, "seen", []), *np.ravel(X).tolist()]
            return self

        def predict(self, X: Array) -> Array:
            log.append((self.seen, np.ravel(X).tolist()))
            return np.zeros(len(X))

    return Spy()


@dataclass(frozen=True)
class _FunctionModel(est.BatchedModel):
    function: Callable[[Any], Any]

    def predict_stack(self, x: Array) -> Any:
        return self.function(x)


@dataclass(frozen=True)
class FirstInputs(est.BatchedLearner):
    """Least squares, with no intercept, on the first p inputs."""

    p: int

    def fit_stack(self, x: Array, y: Array, rng: Rng) -> est.BatchedModel:
        model = est.LeastSquares(intercept=False).fit_stack(x[..., : self.p], y, rng)
        return _FunctionModel(lambda new: model.predict_stack(new[..., : self.p]))


@dataclass(frozen=True)
class OneFeature(_Regressor, est.BatchedLearner):
    """Learns nothing, and predicts one column of its input."""

    index: int

    def fit_stack(self, x: Array, y: Array, rng: Rng) -> est.BatchedModel:
        return _FunctionModel(lambda new: new[..., self.index])


@dataclass(frozen=True)
class LargestInput(est.BatchedLearner):
    """Predicts the largest training input."""

    def fit_stack(self, x: Array, y: Array, rng: Rng) -> est.BatchedModel:
        return _FunctionModel(lambda new: x.max(axis=1).repeat(new.shape[1], axis=1))
