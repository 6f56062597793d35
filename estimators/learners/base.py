"""Learners that fit a whole stack of training sets in one array operation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Data, Floats, Seed, finite


class BatchedModel(ABC):
    """One fitted model for each training set of a stack."""

    @abstractmethod
    def predict_stack(self, x: Floats) -> Floats:
        """(sets, rows) predictions for x of shape (sets, rows, features), or (1, …) if shared."""

    def predict(self, X: ArrayLike) -> Floats:
        """One prediction a row. A stack of models gives one line of them for each model."""
        if np.ndim(X) == 3:
            return self.predict_stack(as_inputs(X))
        predictions = self.predict_stack(as_inputs([X]))
        return predictions[0] if len(predictions) == 1 else predictions


class BatchedLearner(ABC):
    """Subclass it to make your own learner as fast in simulations as the built-in ones."""

    @abstractmethod
    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> BatchedModel:
        """Fit x of shape (sets, rows, features) to y of shape (sets, rows)."""

    def fit(self, X: ArrayLike, y: ArrayLike, seed: Seed = 0) -> BatchedModel:
        """The model fitted to one data set, or to each of a stack. The learner is not changed."""
        data = Data.of(X, y)
        return self.fit_stack(as_inputs(data.x), finite("y", data.y), np.random.default_rng(seed))


def as_inputs(x: Any) -> Floats:
    """A stack of inputs as (sets, rows, features). A vector of inputs is one feature."""
    inputs = finite("X", x)
    if inputs.ndim not in (2, 3):
        raise ValueError(f"X must be rows of features; got one of shape {inputs.shape[1:]}")
    return inputs if inputs.ndim == 3 else inputs[..., None]


def once_if_shared(x: Floats) -> Floats:
    """Inputs that were broadcast to every set, as a stack of one."""
    return x[:1] if x.strides[0] == 0 else x


def require_features(x: Floats, expected: int) -> None:
    if x.shape[2] != expected:
        raise ValueError(f"X has {x.shape[2]} features, but this model takes {expected}")


@dataclass(frozen=True, eq=False)
class ConstantModel(BatchedModel):
    value: Floats

    def predict_stack(self, x: Floats) -> Floats:
        return np.repeat(self.value[:, None], x.shape[1], axis=1)


@dataclass(frozen=True)
class Mean(BatchedLearner):
    """Predicts the mean of the training targets, whatever the input.

    >>> Mean().fit([0, 1, 2], [1, 2, 6]).predict([7])
    array([3.])
    """

    def fit_stack(self, x: Floats, y: Floats, rng: np.random.Generator) -> ConstantModel:
        return ConstantModel(y.mean(axis=1))
