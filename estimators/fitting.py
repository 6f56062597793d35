"""Fitting and scoring any learner on a stack of data sets, batched where it can be."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.data import BATCH_VALUES, Data, Floats, batches, finite
from enew.estimators.learners import BatchedLearner, BatchedModel, NearestNeighbours
from enew.estimators.learners.base import as_inputs

ErrorFunction: TypeAlias = Callable[[Any, Any], ArrayLike]
"""error(y_true, y_pred) gives one error for each row."""


class Model(Protocol):
    def predict(self, X: Any, /) -> Any: ...


class Learner(Protocol):
    """``fit`` returns the model or, as in scikit-learn, turns the learner into it."""

    def fit(self, X: Any, y: Any, /) -> Any: ...


Fitted: TypeAlias = BatchedModel | list[Model]


def vote_error(y_true: ArrayLike, share: ArrayLike) -> Floats:
    """Misclassification of a majority vote, given its share for class 1. A tie is a coin toss.

    >>> vote_error([1, 1, 1, 0], [0.9, 0.5, 0.2, 0.2])
    array([0. , 0.5, 1. , 0. ])
    """
    labels, shares = finite("y_true", y_true), finite("share", share)
    if labels.shape != shares.shape or ((labels != 0) & (labels != 1)).any():
        raise ValueError("y_true must hold a label, 0 or 1, for each share")
    return np.where(shares == 0.5, 0.5, (shares > 0.5) != labels)


def fit(learner: Learner, data: Data, rng: np.random.Generator) -> Fitted:
    if isinstance(learner, BatchedLearner):
        return learner.fit_stack(as_inputs(data.x), finite("y", data.y), rng)
    if isinstance(learner, type) or not hasattr(learner, "fit"):
        raise TypeError(f"a learner is an object with fit(X, y); got {learner!r}")
    return [_fit_copy(learner, x, y) for x, y in zip(data.x, data.y, strict=True)]


def _fit_copy(learner: Any, x: Any, y: NDArray[Any]) -> Any:
    # A clone forgets any earlier fit, which a warm start would carry into every fold.
    clone = getattr(learner, "__sklearn_clone__", None)
    fresh = clone() if clone else copy.deepcopy(learner)
    # Some learners work in place, and the rows are used again.
    model = fresh.fit(x.copy(), y.copy())
    return model if hasattr(model, "predict") else fresh


def set_batches(learners: Sequence[Learner], sets: int, rows: int) -> list[slice]:
    """Batches of training sets. Others' models may be large, so few are kept at once."""
    batched = all(isinstance(learner, BatchedLearner) for learner in learners)
    return batches(sets, rows if batched else max(rows, BATCH_VALUES // 64))


def unstack_models(fitted: Fitted, data: Data) -> Any:
    """The caller's own kind of model: one of them, or one for each set of a stack."""
    return fitted[0] if isinstance(fitted, list) and not data.stacked else fitted


def predict(fitted: Fitted, x: Any) -> NDArray[Any]:
    """(sets, rows). A stack of one set of inputs is shared by every model."""
    if isinstance(fitted, BatchedModel):
        return fitted.predict_stack(as_inputs(x))
    inputs = [x[0]] * len(fitted) if len(x) == 1 else x
    pairs = zip(fitted, inputs, strict=True)
    return np.array([np.ravel(model.predict(rows.copy())) for model, rows in pairs])


def row_errors(error: ErrorFunction, y: NDArray[Any], predictions: NDArray[Any]) -> Floats:
    if predictions.shape != y.shape:
        raise ValueError(f"predict must give one value a row: {y.shape}, not {predictions.shape}")
    errors = np.asarray(error(y.ravel(), predictions.ravel()), dtype=float)
    if errors.shape != (y.size,):
        raise ValueError(
            "error must give one value for each row, as squared_error and misclassification do"
        )
    return errors.reshape(y.shape)


def mean_errors(fitted: Fitted, data: Data, error: ErrorFunction) -> Floats:
    """(sets,)"""
    means: Floats = row_errors(error, data.y, predict(fitted, data.x)).mean(axis=1)
    return means


def predict_with_each(
    learners: Sequence[Learner], train: Data, inputs: Sequence[Any], rng: np.random.Generator
) -> list[Sequence[NDArray[Any]]]:
    """For each stack of inputs, the predictions of each learner."""
    ks = [learner.k for learner in learners if type(learner) is NearestNeighbours]
    if len(ks) == len(learners):
        model = NearestNeighbours(max(ks)).fit_stack(as_inputs(train.x), finite("y", train.y), rng)
        return [model.predict_each(as_inputs(x), ks) for x in inputs]
    models = (fit(learner, train, rng) for learner in learners)
    return list(zip(*([predict(model, x) for x in inputs] for model in models), strict=True))
