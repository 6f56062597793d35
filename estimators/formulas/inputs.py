"""Turns what users pass into arrays, or says what is wrong with it."""

from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def column(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be one-dimensional, but holds sequences") from error
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, but has shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    return array


def matrix(values: ArrayLike, name: str, *, infinite: bool = False) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of one length") from error
    if array.ndim != 2:
        raise ValueError(f"{name} must be two-dimensional, but has shape {array.shape}")
    return numbers(array.ravel(), name, infinite=infinite).reshape(array.shape)


def same_length(first: Sized, other: Sized, name: str, first_name: str = "y_true") -> None:
    if len(first) != len(other):
        lengths = f"has length {len(other)}, but {first_name} has length {len(first)}"
        raise ValueError(f"{name} {lengths}")


def columns(**named: ArrayLike) -> list[Floats]:
    """Of real numbers, and all of one length."""
    arrays = {name: numbers(values, name) for name, values in named.items()}
    first = next(iter(arrays))
    for name, array in arrays.items():
        same_length(arrays[first], array, name, first)
    return list(arrays.values())


def counts(values: ArrayLike, name: str) -> NDArray[np.int64]:
    array = numbers(values, name)
    refuse((array < 0) | (array % 1 != 0), array, name, "holds a value that is no count")
    return array.astype(np.int64)


def groups(values: ArrayLike, name: str) -> Indices:
    """Any labels, as 0, 1, 2, … in their sorted order."""
    return np.unique(labels(values, name), return_inverse=True)[1]


def texts(references: Iterable[str], predictions: Iterable[str]) -> list[tuple[str, str]]:
    both = {"references": references, "predictions": predictions}
    for name, given in both.items():
        both[name] = [] if isinstance(given, str) else list(given)
        if not both[name] or not all(isinstance(text, str) for text in both[name]):
            raise ValueError(f"{name} must be a list of one or more texts")
    first, second = map(list, both.values())
    same_length(first, second, "predictions", "references")
    return list(zip(first, second, strict=True))


def refuse(bad: Flags, values: NDArray[Any], name: str, cause: str) -> None:
    if bad.any():
        at = int(bad.argmax())
        raise ValueError(f"{name} {cause}: {values[at : at + 1].tolist()[0]!r} at position {at}")


def numbers(values: ArrayLike, name: str, *, infinite: bool = False) -> Floats:
    array = column(values, name)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {array[:1].tolist()[0]!r}")
    try:
        floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} holds a missing value (NaN) or text: {error}") from error
    if not np.isfinite(floats).all():
        refuse(np.isnan(floats), floats, name, "holds NaN")
        if not infinite:
            refuse(np.isinf(floats), floats, name, "holds an infinite value")
    return floats


def weights(sample_weight: ArrayLike | None, truth: NDArray[Any]) -> Floats | None:
    if sample_weight is None:
        return None
    weight = numbers(sample_weight, "sample_weight")
    same_length(truth, weight, "sample_weight")
    refuse(weight < 0, weight, "sample_weight", "holds a negative weight")
    return weight


def labels(values: ArrayLike, name: str) -> NDArray[Any]:
    """Whole numbers, booleans or text."""
    array = column(values, name)
    if array.dtype.kind == "O":
        if all(isinstance(label, str) for label in array):
            return array.astype(str)
        array = numbers(array, name)
    if array.dtype.kind == "f":
        refuse(np.isnan(array), array, name, "holds NaN, a missing label")
        refuse(array != np.floor(array), array, name, "holds a stray label that is not whole")
    return array


def label_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    truth, predicted = labels(y_true, "y_true"), labels(y_pred, "y_pred")
    same_length(truth, predicted, "y_pred")
    if (truth.dtype.kind in "US") != (predicted.dtype.kind in "US"):
        raise ValueError("y_true and y_pred mix text labels with numbers")
    return truth, predicted


def positives(positive: object, **columns: NDArray[Any]) -> list[Flags]:
    """Where each column holds the positive label. All else must be one other label."""
    negative: object = 0 if positive is None else None
    remedy = " (name the positive label with positive=)" if positive is None else ""
    positive = 1 if positive is None else positive
    flags = []
    for name, array in columns.items():
        is_positive: Flags = array == positive
        if negative is None and not is_positive.all():
            negative = array[is_positive.argmin()].item()
        cause = f"holds a stray label, neither {positive!r} nor {negative!r}{remedy}"
        refuse(~is_positive & (array != negative), array, name, cause)
        flags.append(is_positive)
    return flags


def scored(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None, positive: object
) -> tuple[Flags, Floats, Floats | None]:
    (truth,) = positives(positive, y_true=labels(y_true, "y_true"))
    score = numbers(y_score, "y_score", infinite=True)
    same_length(truth, score, "y_score")
    return truth, score, weights(sample_weight, truth)


def targets(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Floats, Floats]:
    truth, predicted = numbers(y_true, "y_true"), numbers(y_pred, "y_pred")
    same_length(truth, predicted, "y_pred")
    return truth, predicted


def class_indices(truth: NDArray[Any], predicted: NDArray[Any]) -> tuple[Indices, Indices, int]:
    """Both columns as positions among the labels seen in either, and how many those are."""
    both = np.concatenate([truth, predicted])
    if both.dtype.kind in "iu" and both.min() >= 0 and both.max() < len(both):
        # Counting is several times quicker than the sort inside np.unique.
        whole = both.astype(np.intp, copy=False)
        index = (np.cumsum(np.bincount(whole) > 0) - 1)[whole]
    else:
        index = np.unique(both, return_inverse=True)[1]
    return index[: len(truth)], index[len(truth) :], int(index.max()) + 1


def mean(values: NDArray[Any], weight: Floats | None) -> float:
    """The weighted mean. A row of weight 0 plays no part, even if its value is infinite."""
    if weight is None:
        return float(np.mean(values))
    kept = weight > 0
    return float(np.average(values[kept], weights=weight[kept])) if kept.any() else np.nan


def mean_of_rows(values: Any, sample_weight: ArrayLike | None) -> float:
    return mean(values, weights(sample_weight, values))


def weighted_targets(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats, Floats]:
    """Without the rows of weight 0."""
    truth, predicted = targets(y_true, y_pred)
    weight = weights(sample_weight, truth)
    if weight is None:
        return truth, predicted, np.ones(len(truth))
    if not weight.any():
        raise ValueError("sample_weight is 0 in every row")
    return truth[weight > 0], predicted[weight > 0], weight[weight > 0]


def matrices(y_true: ArrayLike, output: ArrayLike, name: str) -> tuple[Floats, Floats]:
    truth, other = matrix(y_true, "y_true"), matrix(output, name, infinite=name == "y_score")
    if truth.shape != other.shape:
        raise ValueError(f"{name} has shape {other.shape}, but y_true has shape {truth.shape}")
    return truth, other


def indicators(values: Floats, name: str) -> Flags:
    cells = values.ravel()
    refuse((cells != 0) & (cells != 1), cells, name, "holds a label other than 0 and 1")
    return values.astype(bool)


def class_scores(y_true: ArrayLike, y_score: ArrayLike) -> tuple[Flags, Floats]:
    """The truth as one-hot rows, beside a score for each class."""
    truth, scores = numbers(y_true, "y_true"), matrix(y_score, "y_score", infinite=True)
    same_length(truth, scores, "y_score")
    one_hot = truth[:, None] == np.arange(scores.shape[1])
    refuse(~one_hot.any(1), truth, "y_true", "holds a class with no column of scores")
    return one_hot, scores


def whole(value: float, name: str) -> int:
    if not (value >= 1 and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number of 1 or more, but is {value!r}")
    return int(value)


def over(top: Any, bottom: Any) -> float:
    """NaN in place of a division by 0."""
    return float(top / bottom) if bottom else np.nan
