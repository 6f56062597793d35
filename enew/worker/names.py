"""What people call the arguments of a metric."""

from __future__ import annotations

import re
from typing import Sequence

WEIGHTS = ("sample_weight", "sample_weights", "weights", "weight", "sample_w", "wts", "sw", "w")
_TRUTH = {
    *("y", "t", "true", "truth", "target", "label", "actual", "gt", "gold", "ref", "reference"),
    *("obs", "observed", "observation", "expected", "ytrue"),
}
_OUTPUT = {
    *("p", "s", "pred", "predicted", "prediction", "score", "prob", "proba", "probabilitie"),
    *("probability", "logit", "output", "input", "hat", "yhat", "ypred", "estimate", "estimated"),
    *("forecast", "sim", "simulated", "fitted", "hyp", "hypothese", "hypothesis", "candidate"),
}


def _is(name: str, words: set[str]) -> bool:
    return any(
        word in words or (word[:-1] in words and word[-1] == "s")
        for word in re.split("[_0-9]+", name.lower())
        if word
    )


def starts_with_the_truth(names: Sequence[str]) -> bool:
    return len(names) > 1 and _is(names[0], _TRUTH) and not _is(names[0], _OUTPUT)


def takes_predictions_first(names: Sequence[str]) -> bool:
    """Both names have to say so.

    >>> takes_predictions_first(["y_pred", "true_labels"]), takes_predictions_first(["a", "y"])
    (True, False)
    """
    if len(names) < 2:
        return False
    first, second = names[:2]
    says_truth = _is(first, _TRUTH - {"y", "label", "target"})  # as against y_pred or pred_labels
    return (
        _is(first, _OUTPUT) and not says_truth and _is(second, _TRUTH) and not _is(second, _OUTPUT)
    )
