"""Which output of a classifier a metric reads: its labels, its probabilities or its margins.

A parameter called y_pred may stand for any of them, and a lambda says nothing. So the metric is
tried on made-up outputs for the classes at hand. Where that leaves a choice, the caller is asked.
"""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Floats
from enew.estimators.formulas import hinge, hinge_multiclass

Metric: TypeAlias = Callable[[Any, Any], Any]
"""metric(y_true, y_pred) gives one number for a whole test set."""
Response: TypeAlias = Literal["predict", "predict_proba", "decision_function"]

SCORES: tuple[Response, ...] = ("predict_proba", "decision_function")
_DECLARED: dict[str, Response] = {
    "y_score": "predict_proba",
    "y_prob": "predict_proba",
    "y_proba": "predict_proba",
    "pred_decision": "decision_function",
}
"""Names of the second parameter that settle what trying the metric leaves open."""
_TRIAL_ROWS = 200
_TRIAL_SKILLS = (10.0, 2.0, 0.5, -1.0)
"""A perfect, a good, a weak and a contrary model: how far each lifts the true class's margin."""
_ASK = 'Pass response="predict", "predict_proba" or "decision_function".'


def response_for(metric: Metric, model: Any, classes: NDArray[Any]) -> Response:
    """The method of a fitted classifier whose output the metric is meant for."""
    fitting = _responses(metric, classes)
    for response in fitting:
        if hasattr(model, response):
            return response
    raise ValueError(
        f"the metric reads the output of {' or '.join(fitting)}, which {type(model).__name__} "
        "lacks. To score another of its methods, name that with response=."
    )


def scored_class(metric: Metric | None, classes: NDArray[Any]) -> int:
    """Of two classes, the place of the one whose score the metric expects."""
    parameters = _parameters(metric)
    for name in ("pos_label", "positive"):
        if name in parameters and parameters[name].default in classes.tolist():
            return int(classes.tolist().index(parameters[name].default))
    return 1


def _responses(metric: Metric, classes: NDArray[Any]) -> tuple[Response, ...]:
    """Those that suit the metric, the best first."""
    trial = _Trial(metric, classes)
    of_labels = trial.values(lambda p: classes[p.argmax(axis=1)])
    of_scores = trial.values(lambda p: p)
    if of_labels is not None and (of_scores is None or _blind_to_scores(of_scores, of_labels)):
        return ("predict",)
    if of_scores is not None:
        stretched = trial.values(lambda p: np.exp(5 * p))
        if stretched is None:  # it takes nothing but probabilities
            return ("predict_proba",)
        only_order_matters = np.ptp(of_scores) > 0 and np.allclose(stretched, of_scores)
        # A table with a column for each distinct value also sees nothing but their order.
        knows_perfection = of_labels is None or np.isclose(of_scores[0], of_labels[0])
        if only_order_matters and knows_perfection:
            return SCORES
    if metric in (hinge, hinge_multiclass):
        return ("decision_function",)
    names = list(_parameters(metric))
    if len(names) > 1 and names[1] in _DECLARED:
        return (_DECLARED[names[1]],)
    if of_scores is None:
        problem = f"the metric fails on made-up labels and scores alike ({trial.failures[0]})"
        raise ValueError(f"{problem}, so it is unclear which of them it reads. {_ASK}")
    raise ValueError(
        "the metric takes more than one of a classifier's labels, probabilities and margins, and "
        f"its value depends on which it gets. {_ASK}"
    )


def _blind_to_scores(of_scores: Floats, of_labels: Floats) -> bool:
    """As ``mean(y == p)`` is, which no score satisfies, or a metric that rounds the scores."""
    return not np.ptp(of_scores) or np.allclose(of_scores, of_labels)


class _Trial:
    def __init__(self, metric: Metric, classes: NDArray[Any]) -> None:
        rng, size = np.random.default_rng(0), len(classes)
        true = np.arange(max(_TRIAL_ROWS, size)) % size
        self._metric, self._y = metric, classes[true]
        self._probabilities = []
        for skill in _TRIAL_SKILLS:
            margins = rng.standard_normal((len(true), size))
            margins[np.arange(len(true)), true] += skill
            self._probabilities.append(np.exp(margins) / np.exp(margins).sum(1, keepdims=True))
        self.failures: list[str] = []

    def values(self, output_of: Callable[[Floats], NDArray[Any]]) -> Floats | None:
        """The metric for each made-up model, or None if it does not take that kind of output."""
        values = []
        for output in map(output_of, self._probabilities):
            try:
                with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                    shaped = output[:, 1] if output.shape[1:] == (2,) else output
                    values.append(float(np.mean(self._metric(self._y.copy(), shaped.copy()))))
            except Exception as error:  # a metric may refuse in any way
                self.failures.append(f"{type(error).__name__}: {error}")
                return None
            if not math.isfinite(values[-1]):
                self.failures.append(f"it gives {values[-1]}")
                return None
        return np.array(values)


def _parameters(function: Any) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # a function written in C may have no signature
        return {}
