"""How a model is scored: by an error for each row, or by a metric of a whole test set."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.data import Data, Floats, Indices, one_of
from enew.estimators.fitting import ErrorFunction, Fitted, predict, row_errors, vote_error
from enew.estimators.formulas import accuracy, error_rate, misclassification, squared_error
from enew.estimators.learners import REGRESSORS
from enew.estimators.responses import SCORES, Metric, Response, response_for, scored_class
from enew.estimators.spec.formula import FORMULAS

_NAME_THE_ERROR = "Pass error=misclassification for classes, or error=squared_error for quantities."


def kind_of(learner: Any) -> Literal["classifier", "regressor"] | None:
    """What a learner or a model says that it is, if it says anything."""
    try:
        declared = learner.__sklearn_tags__().estimator_type
    except (AttributeError, TypeError):
        declared = None
    declared = declared or getattr(learner, "_estimator_type", None)
    if declared == "regressor":
        return "regressor"
    if declared == "classifier" or any(hasattr(learner, name) for name in (*SCORES, "classes_")):
        return "classifier"
    return "regressor" if isinstance(learner, REGRESSORS) else None


def error_or_default(error: ErrorFunction | None, learners: Iterable[Any]) -> ErrorFunction:
    """By default the error rate for classifiers, and the squared error for regressors."""
    if error is not None:
        return error
    kinds = set(map(kind_of, learners))
    if {"classifier", "regressor"} <= kinds:
        raise ValueError(f"the learners mix classifiers and regressors. {_NAME_THE_ERROR}")
    if "classifier" in kinds:
        return misclassification
    return squared_error if "regressor" in kinds else _error


def _error(y_true: NDArray[Any], y_pred: NDArray[Any]) -> ArrayLike:
    """The default for a learner that does not say what it is."""
    return settled(_error, y_true, y_pred)(y_true, y_pred)


def settled(error: ErrorFunction, y: NDArray[Any], predictions: NDArray[Any]) -> ErrorFunction:
    """The error itself or, if the learner left the default open, what its predictions show."""
    if error is not _error:
        return error
    if isinstance(y.flat[0], str | bytes):
        return misclassification
    values = np.concatenate([y.ravel(), predictions.ravel()]).astype(float)
    # On labels such as 0 and 1 the two errors are the same.
    if (values == np.floor(values)).all() and np.ptp(values) > 1:
        raise ValueError(
            "the targets and predictions are whole numbers, and the learner does not say whether "
            f"it is a classifier. {_NAME_THE_ERROR}"
        )
    return squared_error


class Scale(NamedTuple):
    """The values that a score can take."""

    least: float = -np.inf
    most: float = np.inf
    is_share_of_rows: bool = False


@dataclass
class Scorer:
    name: str
    y: NDArray[Any]
    """All targets, which show the classes."""
    error: ErrorFunction = squared_error
    metric: Metric | None = None
    response: Response | None = None
    """None until the first fitted model has shown what it offers."""

    @classmethod
    def of(
        cls,
        learner: Any,
        data: Data,
        error: ErrorFunction | None,
        metric: Metric | None,
        response: Response | None,
    ) -> "Scorer":
        if metric is not None and error is not None:
            raise ValueError("give error, which scores each row, or metric, but not both")
        function = error_or_default(error, [learner]) if metric is None else metric
        if not callable(function):
            raise TypeError(f"error and metric are functions of (y_true, y_pred); got {function!r}")
        response = response and one_of("response", response, Response)
        if response in SCORES and kind_of(learner) is not None and not hasattr(learner, response):
            raise ValueError(f"{type(learner).__name__} has no {response}")
        if response in SCORES and error is None and metric is None:
            raise ValueError(
                f"the default error is for predictions, not for the output of {response}. Pass a "
                "metric, such as brier or roc_auc, or an error."
            )
        name = getattr(function, "__name__", "").strip("<_>").replace("lambda", "") or "score"
        if metric is None:
            return cls(name, data.y, error=function, response=response or "predict")
        return cls(name, data.y, metric=metric, response=response)

    @property
    def scale(self) -> Scale:
        """It is known only for enew's own errors and metrics."""
        function = self.metric or self.error
        if function in (misclassification, vote_error, accuracy, error_rate):
            return Scale(0, 1, is_share_of_rows=True)
        if function is squared_error:
            return Scale(least=0)
        for formula in FORMULAS.values():
            if formula.fast is function and formula.bounds:
                return Scale(*formula.bounds)
        return Scale()

    def outputs(self, fitted: Fitted, data: Data) -> NDArray[Any]:
        """(sets, rows), or (sets, rows, classes) for the scores of more than two classes."""
        first = fitted[0] if isinstance(fitted, list) else fitted
        if self.response is None and self.metric and kind_of(first) == "classifier":
            self.response = response_for(self.metric, first, np.unique(self.y))
        self.response = self.response or "predict"
        if self.response == "predict":
            return predict(fitted, data.x)
        if not isinstance(fitted, list) or not hasattr(first, self.response):
            raise ValueError(f"{type(first).__name__} has no {self.response} that can be scored")
        classes, pairs = np.unique(self.y), zip(fitted, data.x, strict=True)
        return np.array([self._scores(model, x, classes) for model, x in pairs])

    def _scores(self, model: Any, x: Any, classes: NDArray[Any]) -> NDArray[Any]:
        """A column for each class in sorted order or, of two classes, the positive one's alone."""
        scores = np.asarray(getattr(model, str(self.response))(x.copy()))
        known = np.asarray(getattr(model, "classes_", classes))
        if len(known) == 1 or scores.shape[1:] == (1,):
            raise ValueError("a training set holds only one class. Pass stratify=True.")
        if len(known) < len(classes) or (scores.ndim == 2 and scores.shape[1] < len(classes)):
            raise ValueError(
                "some training sets lack a class. Pass stratify=True, or train on more rows."
            )
        if len(known) > 2:
            return scores[:, np.argsort(known)] if scores.shape[1:] == known.shape else scores
        if scores.ndim == 1:  # that of the model's second class
            other = 1 - scores if self.response == "predict_proba" else -scores
            scores = np.column_stack([other, scores])
        return scores[:, np.argsort(known)[scored_class(self.metric, classes)]]

    def score(self, y: NDArray[Any], outputs: NDArray[Any]) -> Floats:
        """(sets,)"""
        if self.metric is None:
            means: Floats = row_errors(self.error, y, outputs).mean(axis=1)
            return means
        values = np.array([self.metric(*pair) for pair in zip(y, outputs, strict=True)], float)
        if values.ndim != 1:
            raise ValueError("metric must give one number. For one value a row, pass it as error.")
        return values

    def by_part(
        self, y: NDArray[Any], outputs: NDArray[Any], sizes: Indices
    ) -> tuple[Floats, Floats]:
        """The scores of consecutive parts of the rows, (sets, parts), and that of them all."""
        firsts = sizes.cumsum() - sizes
        if self.metric is None:
            errors = row_errors(self.error, y, outputs)
            return np.add.reduceat(errors, firsts, axis=1) / sizes, errors.mean(axis=1)
        parts = map(self.score, np.split(y, firsts[1:], 1), np.split(outputs, firsts[1:], 1))
        return np.column_stack(list(parts)), self.score(y, outputs)

    def __call__(self, fitted: Fitted, data: Data) -> Floats:
        return self.score(data.y, self.outputs(fitted, data))

    def warn_if_undefined(self, scores: Floats) -> None:
        if self.metric and (count := int(np.isnan(scores).sum())):
            message = (
                f"{self.name} is undefined on {count} of {scores.size} sets of rows, so its mean is"
                " NaN. If some lack a class, pass stratify=True or use fewer folds."
            )
            warnings.warn(message, RuntimeWarning, stacklevel=3)
