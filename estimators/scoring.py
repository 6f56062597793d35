"""How a model is scored: by an error for each row, or by a metric of a whole test set."""

import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Data, Floats, Indices, one_of
from enew.estimators.fitting import ErrorFunction, Fitted, predict, row_errors
from enew.estimators.formulas import squared_error

Metric: TypeAlias = Callable[[Any, Any], Any]
"""metric(y_true, y_pred) gives one number for a whole test set."""
Response: TypeAlias = Literal["predict", "predict_proba", "decision_function"]

_RESPONSES: dict[str, tuple[Response, ...]] = {
    "y_score": ("predict_proba", "decision_function", "predict"),
    "y_prob": ("predict_proba", "predict"),
    "y_proba": ("predict_proba", "predict"),
}
"""By the name of a metric's second parameter, the methods that can feed it, the best first."""


def is_classifier(learner: Any) -> bool:
    if hasattr(learner, "predict_proba") or getattr(learner, "_estimator_type", "") == "classifier":
        return True
    try:
        return bool(learner.__sklearn_tags__().estimator_type == "classifier")
    except (AttributeError, TypeError):
        return False


def error_or_default(
    error: ErrorFunction | None, learners: Iterable[Any], stacklevel: int = 3
) -> ErrorFunction:
    if error is None and (found := next(filter(is_classifier, learners), None)) is not None:
        message = (
            f"{type(found).__name__} is a classifier, but the default error is the squared"
            " difference between class codes. Pass error=misclassification, or"
            " error=squared_error if that is what you mean."
        )
        warnings.warn(message, stacklevel=stacklevel)
    return error or squared_error


@dataclass(frozen=True)
class Scorer:
    name: str
    error: ErrorFunction = squared_error
    metric: Metric | None = None
    response: Response = "predict"

    @classmethod
    def of(
        cls,
        learner: Any,
        error: ErrorFunction | None,
        metric: Metric | None,
        response: Response | None,
    ) -> "Scorer":
        if metric is not None and error is not None:
            raise ValueError("give error, which scores each row, or metric, but not both")
        function = error_or_default(error, [learner], 4) if metric is None else metric
        if not callable(function):
            raise TypeError(f"error and metric are functions of (y_true, y_pred); got {function!r}")
        default = "predict" if metric is None else _response_for(metric, learner)
        response = one_of("response", response or default, Response)
        if response != "predict" and not hasattr(learner, response):
            raise ValueError(f"{type(learner).__name__} has no {response}")
        name = getattr(function, "__name__", "").strip("<>").replace("lambda", "") or "score"
        if metric is None:
            return cls(name, error=function, response=response)
        return cls(name, metric=metric, response=response)

    def outputs(self, fitted: Fitted, data: Data) -> NDArray[Any]:
        """(sets, rows), or (sets, rows, classes) for the scores of more than two classes."""
        if self.response == "predict" or not isinstance(fitted, list):
            return predict(fitted, data.x)
        pairs = zip(fitted, data.x, strict=True)
        scores = np.array([getattr(model, self.response)(x.copy()) for model, x in pairs])
        if scores.shape[2:] == (1,) and self.response == "predict_proba":
            raise ValueError("a training set holds only one class. Pass stratify=True.")
        return scores[..., 1] if scores.shape[2:] == (2,) else scores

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


def _response_for(function: Callable[..., Any], learner: Any) -> Response:
    try:
        second = list(inspect.signature(function).parameters)[1]
    except (ValueError, IndexError):
        return "predict"
    return next((name for name in _RESPONSES.get(second, ()) if hasattr(learner, name)), "predict")
