"""The overlap of predicted masks with true ones."""

from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Number, Scalar, Undefined
from enew.estimators.spec.formula import Convention, Formula, Variant
from enew.estimators.spec.mistakes import OTHER_CLASS, instead
from enew.estimators.spec.table import Table, kept_with_its_argument

__all__ = ["dice"]

MASKS = Domain.of("Masks", y_true="label[n, h, w]", y_pred="label[n, h, w]")
_BOTH_EMPTY = {
    "left out": "an image whose two masks are empty is left out",
    "1": "an image whose two masks are empty counts as 1",
    "0": "an image whose two masks are empty counts as 0",
    "undefined": "an image whose two masks are empty leaves the mean without a value",
    "any empty truth left out": "every image whose true mask is empty is left out",
}


def dice(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean over images of 2|A ∩ B|/(|A| + |B|), for masks of shape (images, H, W).

    An image whose two masks are empty is left out. NaN if all are.

    >>> round(dice([[[1, 1]]], [[[1, 0]]]), 4)
    0.6667
    """
    truth, predicted = _pixels(y_true, "y_true"), _pixels(y_pred, "y_pred")
    if truth.shape != predicted.shape:
        raise ValueError(f"y_pred has shape {predicted.shape}, but y_true has shape {truth.shape}")
    sizes = truth.sum(axis=(1, 2)) + predicted.sum(axis=(1, 2))
    scores = 2 * (truth & predicted).sum(axis=(1, 2)) / np.maximum(sizes, 1)
    weight = inputs.weights(sample_weight, scores)
    return inputs.mean(scores, (sizes > 0) * (1.0 if weight is None else weight))


def _pixels(masks: ArrayLike, name: str) -> inputs.Flags:
    array = np.asarray(masks)
    if array.ndim != 3:
        raise ValueError(f"{name} must have the shape (images, H, W), but has shape {array.shape}")
    return inputs.indicators(inputs.numbers(array.ravel(), name), name).reshape(array.shape)


@kept_with_its_argument
def _areas(table: Table) -> list[tuple[int, int, int, Number]]:
    """For each image: the pixels in both masks, in the true one and in the predicted one."""
    found = []
    for truth, predicted, weight in table:
        a, b = (
            {(i, j) for i, row in enumerate(mask) for j, pixel in enumerate(row) if pixel}
            for mask in (truth, predicted)
        )
        found.append((len(a & b), len(a), len(b), weight))
    return found


def _mean(scores: list[tuple[Fraction, Number]]) -> Scalar:
    total = sum(weight for _, weight in scores)
    if not total:
        return Undefined("no image with a value")
    return sum((score * weight for score, weight in scores), Fraction(0)) / total


def _dice(table: Table, both_empty: str = "left out", smoothing: int = 0) -> Scalar:
    scores = []
    for both, true, predicted, weight in _areas(table):
        if not true and both_empty == "any empty truth left out":
            continue
        if true + predicted + smoothing:
            scores.append((Fraction(2 * both + smoothing, true + predicted + smoothing), weight))
        elif both_empty == "undefined" and weight:
            return Undefined("an image with two empty masks", ())
        elif both_empty.isdigit():
            scores.append((Fraction(both_empty), weight))
    return _mean(scores)


def _pooled(table: Table) -> Scalar:
    """Each image counts by the size of its masks."""
    areas = _areas(table)
    return _mean([(Fraction(2 * both, a + b), w * (a + b)) for both, a, b, w in areas if a + b])


def _jaccard(table: Table) -> Scalar:
    return _mean([(Fraction(both, a + b - both), w) for both, a, b, w in _areas(table) if a + b])


def _working(table: Table) -> str:
    shares = [f"2·{both}/({a} + {b})" for both, a, b, _ in _areas(table)]
    return f"by image: {', '.join(shares[:6])}" + (", …" if len(shares) > 6 else "")


Formula(
    id="dice",
    aliases=("dice-score", "dice-coefficient"),
    title="Dice coefficient",
    latex=r"\frac1n\sum_i\frac{2|A_i\cap B_i|}{|A_i|+|B_i|}",
    statement="The mean over images of the two masks' overlap, as a share of their mean size.",
    source="Dice (1945), Measures of the amount of ecologic association between species",
    domain=MASKS,
    definition=_dice,
    fast=dice,
    working=_working,
    traits=frozenset({"symmetric", "order-blind"}),
    bounds=(0, 1),
    perfect=1,
    conventions=(
        Convention(
            "both-empty",
            _BOTH_EMPTY,
            ([[[1, 1]], [[0, 0]], [[0, 0]]], [[[1, 0]], [[0, 0]], [[0, 1]]]),
        ),
    ),
    variants=tuple(
        Variant({"both-empty": choice}, partial(_dice, both_empty=choice))
        for choice in list(_BOTH_EMPTY)[1:]
    ),
    mistakes=(
        instead("pooled", "the pixels of all images are pooled", _pooled),
        instead("smoothed", "1 is added above and below the line", partial(_dice, smoothing=1)),
        instead("jaccard", "the intersection over the union is taken", _jaccard),
        OTHER_CLASS,
    ),
).declare()
