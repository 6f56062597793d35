"""Areas under curves, where there is a score for each of many classes."""

from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.formulas import inputs
from enew.estimators.formulas.areas import average_precision, roc_auc
from enew.estimators.formulas.averaging import Average
from enew.estimators.formulas.inputs import Flags
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.lift import CLASSES, PAIRS, WEIGHTED_PAIRS, Lifting, MeanOfParts, lift
from enew.estimators.spec.mistakes import Mistake, instead, on_output

__all__ = ["average_precision_ovr", "roc_auc_ovo", "roc_auc_ovr"]


def roc_auc_ovr(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """The ROC-AUC of each class against the rest, averaged. "macro" is NaN if a class is absent.

    ``y_true`` holds 0 to K − 1, and ``y_score`` has a column for each class.

    >>> roc_auc_ovr([0, 1, 2], [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.2, 0.7, 0.1]])
    0.75
    """
    return over_columns(roc_auc, *inputs.class_scores(y_true, y_score), average, sample_weight)


def average_precision_ovr(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """The average precision of each class against the rest, averaged as in ``roc_auc_ovr``."""
    truth, scores = inputs.class_scores(y_true, y_score)
    return over_columns(average_precision, truth, scores, average, sample_weight)


def roc_auc_ovo(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str = "macro",
    sample_weight: ArrayLike | None = None,
) -> float:
    """Hand and Till's mean AUC over the pairs of classes that occur. NaN with one class.

    With ``average="weighted"``, a pair counts by its rows.

    >>> roc_auc_ovo([0, 1, 2], [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.2, 0.7, 0.1]])
    0.75
    """
    if average not in ("macro", "weighted"):
        raise ValueError(f"average must be 'macro' or 'weighted', not {average!r}")
    truth, scores = inputs.class_scores(y_true, y_score)
    weight = inputs.weights(sample_weight, truth)
    support = truth.sum(0) if weight is None else weight @ truth
    areas, shares = [], []
    for first, second in permutations(np.flatnonzero(support), 2):
        rows = truth[:, first] | truth[:, second]
        own = None if weight is None else weight[rows]
        areas.append(roc_auc(truth[rows, first], scores[rows, first], sample_weight=own))
        shares.append(support[first] + support[second] if average == "weighted" else 1)
    return float(np.average(areas, weights=shares)) if areas else np.nan


def over_columns(
    metric: Callable[..., float],
    truth: Flags,
    output: NDArray[Any],
    average: str,
    sample_weight: ArrayLike | None,
) -> float:
    """A binary metric of each column, averaged."""
    if average not in get_args(Average):
        raise ValueError(f"average must be 'macro', 'micro' or 'weighted', not {average!r}")
    weight = inputs.weights(sample_weight, truth)
    if average == "micro":
        each = None if weight is None else weight.repeat(truth.shape[1])
        return metric(truth.ravel(), output.ravel(), sample_weight=each)
    values = [metric(y, p, sample_weight=weight) for y, p in zip(truth.T, output.T, strict=True)]
    support = truth.sum(0, float) if weight is None else weight @ truth
    return inputs.mean(np.array(values), support if average == "weighted" else None)


def averages(over: Lifting) -> dict[str, Lifting]:
    return {"macro": over, "weighted": over.weighted(), "micro": over.pooled()}


AVERAGED = {
    "macro": (r"\frac1K\sum_k r(y_k,\hat y_k)", "averaged evenly"),
    "weighted": (r"\frac{\sum_k P_k\,r(y_k,\hat y_k)}{\sum_k P_k}", "averaged by their positives"),
    "micro": (r"r(y_1\ldots y_K,\ \hat y_1\ldots\hat y_K)", "joined into one"),
}


def other_averages(flat: Formula, liftings: dict[str, Lifting], right: str) -> tuple[Mistake, ...]:
    return tuple(
        (
            instead(
                f"{name}-average",
                f"the {name} average is taken",
                MeanOfParts(flat.definition, over, "0"),
            )
            for name, over in liftings.items()
            if name != right
        )
    )


_AUC, _AP = FORMULAS["roc-auc"], FORMULAS["average-precision"]
_WINNER = (
    on_output(
        "winning-class",
        "only the winning class of each row is used",
        lambda s: np.eye(s.shape[1])[s.argmax(1)],
    ),
)
for _flat, _stem, _title, _fast in (
    (_AUC, "roc-auc-ovr", "ROC-AUC", roc_auc_ovr),
    (_AP, "average-precision", "Average precision", average_precision_ovr),
):
    for _average, _over in averages(CLASSES).items():
        lift(
            _flat,
            _over,
            (*other_averages(_flat, averages(CLASSES), _average), *_WINNER),
            id=f"{_stem}:{_average}",
            title=f"{_title}, each class against the rest, {_average} average",
            latex=AVERAGED[_average][0],
            statement=f"r is {_flat.id} of a class's column of scores against the rest."
            f" The classes are {AVERAGED[_average][1]}.",
            source="Fawcett (2006), An introduction to ROC analysis, section 9",
            fast=partial(_fast, average=_average),
        )
_OF_PAIRS = {"macro": PAIRS, "weighted": WEIGHTED_PAIRS}
for _average, _over in _OF_PAIRS.items():
    lift(
        _AUC,
        _over,
        (*other_averages(_AUC, _OF_PAIRS, _average), *_WINNER),
        id=f"roc-auc-ovo:{_average}",
        title=f"ROC-AUC, each class against each other, {_average} average",
        latex=r"\mathrm{mean}_{a\neq b}\,\mathrm{AUC}(y=a,\ s_a\mid y\in\{a,b\})",
        statement="The mean AUC with which a class's scores tell it from one other class."
        + (" A pair counts by its rows." if _average == "weighted" else ""),
        source="Hand and Till (2001), A simple generalisation of the area under the ROC curve",
        fast=partial(roc_auc_ovo, average=_average),
    )
