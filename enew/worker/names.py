"""What people call the arguments of a metric."""

from __future__ import annotations

import re
from typing import Container, Sequence

WEIGHTS = ("sample_weight", "sample_weights", "weights", "weight", "sample_w", "wts", "sw", "w")
_TRUTH = {
    *("y", "t", "true", "truth", "target", "label", "actual", "gt", "gold", "ref", "reference"),
    *("obs", "observed", "observation", "expected", "ytrue"),
}
_OUTPUT = {
    *("p", "s", "pred", "predicted", "prediction", "score", "prob", "proba", "probabilitie"),
    *("probability", "logit", "output", "input", "hat", "yhat", "ypred", "estimate", "estimated"),
    *("forecast", "sim", "simulated", "fitted", "hyp", "hypothese", "hypothesis", "candidate"),
    *("fcst", "predict", "result"),
}
_WEAK_TRUTH = {"y", "label", "target"}
"""These also begin or end the names of predictions, as in y_pred or pred_labels."""


def has_word(name: str, words: Container[str]) -> bool:
    """In the singular or the plural."""
    return any(
        word in words or (word[:-1] in words and word[-1] == "s")
        for word in re.split("[_0-9]+", name.lower())
        if word
    )


def names_the_truth(name: str) -> bool:
    return has_word(name, _TRUTH) and not names_the_output(name)


def names_the_output(name: str) -> bool:
    return has_word(name, _OUTPUT) and not has_word(name, _TRUTH - _WEAK_TRUTH)


def names_a_frame(name: str) -> bool:
    return has_word(name, ("df", "data", "frame", "dataframe", "table"))


def starts_with_the_truth(names: Sequence[str]) -> bool:
    return len(names) > 1 and names_the_truth(names[0])


def takes_predictions_first(names: Sequence[str]) -> bool:
    """Both names have to say so.

    >>> takes_predictions_first(["y_pred", "true_labels"]), takes_predictions_first(["a", "y"])
    (True, False)
    """
    return len(names) > 1 and names_the_output(names[0]) and names_the_truth(names[1])
