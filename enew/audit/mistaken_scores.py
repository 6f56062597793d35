"""A column that was named as the positive class's score, where the predictions show it is not."""

import numpy as np

from enew.audit.predictions import Predictions
from enew.estimators.formulas import roc_auc
from enew.properties.records.errors import UsageError

_LEAST_OF_EACH = 10
"""With fewer rows predicted as either class, chance may be the cause, and it is only a hazard."""
_AGREES, _OPPOSES = 0.9, 0.1
"""How often a row that is predicted positive has a higher score than one that is not."""


def refuse_mistaken_scores(data: Predictions) -> None:
    """Every value that uses such a column would be wrong."""
    if not (data.scores and data.labels and "score" in data.columns) or data.thresholded:
        return
    score, predicted = data.scores.output, data.labels.output
    if np.bincount(predicted, minlength=2).min() < _LEAST_OF_EACH:
        return
    agreement = roc_auc(predicted, score)
    negative, positive = map(repr, data.classes)
    if is_confidence(data) and agreement < _AGREES:
        problem = (
            "is never below 0.5 and does not give the predictions, so it seems to be the "
            f"confidence in the predicted class. Write 1 − score where {negative} is predicted"
        )
    elif agreement < _OPPOSES:
        problem = (
            f"is high where {negative} is predicted, so it seems to be that class's score. Name "
            f"the score of {positive}, or change --positive"
        )
    else:
        return
    raise UsageError(
        f"--score: column {data.columns['score']!r} {problem}. If it is the score of {positive} "
        "after all, audit it without --prediction."
    )


def is_confidence(data: Predictions) -> bool:
    """The likelier of two classes has a probability of at least a half."""
    return bool(data.scores and data.are_probabilities and data.scores.output.min() >= 0.5)
