"""The mean intersection over union, for images in which every pixel has a class."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Arguments, Domain, Parameter
from enew.estimators.spec.exact import Number, Scalar, ratio, text
from enew.estimators.spec.formula import Convention, Formula, every_combination
from enew.estimators.spec.means import mean_of_parts
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.table import Table, as_tuples, kept_with_its_argument

__all__ = ["mean_iou"]

Pixels = Counter[tuple[int, int]]
"""By true and predicted class."""


def _with_valid_labels(given: Arguments) -> Arguments:
    """Where a label is too large for ``num_classes``, the largest stands for the ignored pixels."""
    truth, predicted, ignored = (
        np.array(given["y_true"]),
        np.array(given["y_pred"]),
        given["ignore_index"],
    )
    classes = max(given["num_classes"], int(truth[truth != ignored].max(initial=0)))
    truth[truth == classes] = ignored
    valid = {"y_true": as_tuples(truth), "y_pred": as_tuples(predicted % classes)}
    return valid | {"num_classes": classes}


CLASS_MAPS = Domain.of("Masks", y_true="class[n, h, w]", y_pred="class[n, h, w]")
CLASS_MAPS = CLASS_MAPS.keeping_valid(_with_valid_labels)


def mean_iou(
    y_true: ArrayLike, y_pred: ArrayLike, num_classes: int, ignore_index: int | None = None
) -> float:
    """The mean over classes of TP/(TP + FP + FN), on the pixels of all images together.

    Pixels whose truth is ``ignore_index`` are dropped. That class is left out of the mean, as is
    one that no pixel has or is given. NaN if none is left.

    >>> round(mean_iou([[[0, 0]], [[0, 1]]], [[[0, 0]], [[1, 1]]], num_classes=2), 4)
    0.5833
    """
    if np.shape(y_true) != np.shape(y_pred):
        shapes = f"{np.shape(y_pred)}, but y_true has shape {np.shape(y_true)}"
        raise ValueError(f"y_pred has shape {shapes}")
    classes = inputs.whole(num_classes, "num_classes")
    truth, predicted = inputs.targets(np.ravel(y_true), np.ravel(y_pred))
    kept = truth != ignore_index
    for name, labels in {"y_true": truth, "y_pred": predicted}.items():
        is_stray = kept & ((labels < 0) | (labels >= classes) | (labels % 1 != 0))
        inputs.refuse(is_stray, labels, name, f"holds a label outside 0 to {classes - 1}")
    true, given = truth[kept].astype(np.intp), predicted[kept].astype(np.intp)
    both = np.bincount(true[true == given], minlength=classes)
    either = np.bincount(true, minlength=classes) + np.bincount(given, minlength=classes) - both
    scored = (either > 0) & (np.arange(classes) != ignore_index)
    return inputs.over((both[scored] / either[scored]).sum(), scored.sum())


@kept_with_its_argument
def _images(table: Table, drops_ignored: bool) -> list[tuple[Number, Pixels]]:
    ignored, images = table.parameters["ignore_index"], []
    for truth, predicted, weight in table:
        pairs = zip(np.ravel(truth).tolist(), np.ravel(predicted).tolist(), strict=True)
        images.append((weight, Counter(p for p in pairs if p[0] != ignored or not drops_ignored)))
    return images


def _by_class(
    images: Iterable[tuple[Number, Pixels]], only_true: bool = False
) -> dict[int, Scalar]:
    """Of the classes that these images hold."""
    both: dict[int, Number] = defaultdict(int)
    either: dict[int, Number] = defaultdict(int)
    true = set()
    for weight, pixels in images:
        for (truth, predicted), count in pixels.items() if weight else ():
            true.add(truth)
            both[truth] += weight * count * (truth == predicted)
            for label in {truth, predicted}:
                either[label] += weight * count
    return {
        label: ratio(both[label], either[label], "") for label in (true if only_true else either)
    }


def _mean_iou(
    table: Table,
    mean: str = "pooled",
    drops_ignored: bool = True,
    scores_ignored: bool = False,
    absent: int | None = None,
) -> Scalar:
    ignored, images = table.parameters["ignore_index"], _images(table, drops_ignored)
    every = range(table.parameters["num_classes"])

    def values(images: Iterable[tuple[Number, Pixels]]) -> list[Scalar]:
        found = _by_class(images, only_true=mean == "by image, over its true classes")
        if absent is not None:
            found = dict.fromkeys(every, Fraction(absent)) | found
        return [value for label, value in found.items() if label != ignored or scores_ignored]

    def mean_of(terms: Iterable[tuple[Number, Scalar]]) -> Scalar:
        return mean_of_parts(terms, "class", "left out", ("0", "1"))

    if mean == "pooled":
        return mean_of((1, value) for value in values(images))
    by_image = [(weight, values([(1, pixels)])) for weight, pixels in images]
    if mean == "by image and class":
        return mean_of((weight, value) for weight, each in by_image for value in each)
    return mean_of((weight, mean_of((1, value) for value in each)) for weight, each in by_image)


def _working(table: Table) -> str:
    found: dict[int, Any] = _by_class(_images(table, True))
    found.pop(table.parameters["ignore_index"], None)
    shown = [f"{label}: {text(found[label])}" for label in sorted(found)]
    return f"by class, on all images: {', '.join(shown[:6])}" + ", …" * (len(shown) > 6)


_MEAN = Convention(
    "mean",
    {
        "pooled": "the pixels of all images are pooled",
        "by image": "each image's mean over its classes is averaged",
        "by image, over its true classes": "each image's mean over its true classes is averaged",
        "by image and class": "every class of every image counts alike",
    },
    ([[[0, 0]], [[0, 1]], [[0, 0]]], [[[0, 0]], [[1, 1]], [[0, 1]]]),
    parameters={"num_classes": 2, "ignore_index": 255},
)
Formula(
    id="mean-iou",
    aliases=("miou",),
    title="Mean intersection over union",
    latex=r"\frac1K\sum_k\frac{\mathrm{TP}_k}{\mathrm{TP}_k+\mathrm{FP}_k+\mathrm{FN}_k}",
    statement="Pixels whose truth is ignore_index are dropped. The mean is over the other classes"
    " that some pixel has or is given.",
    source="Everingham and others (2010), The PASCAL Visual Object Classes challenge",
    domain=CLASS_MAPS,
    parameters=(
        Parameter("num_classes", (3, 2, 5, 6, 4)),
        Parameter("ignore_index", (255, 0, -1, 1), span=(-1, 2)),
    ),
    definition=_mean_iou,
    fast=mean_iou,
    working=_working,
    traits=frozenset({"order-blind"}),
    bounds=(0, 1),
    perfect=1,
    conventions=(_MEAN,),
    variants=every_combination(_mean_iou, _MEAN)[1:],
    mistakes=(
        instead(
            "ignored-in-unions",
            "what is predicted on ignored pixels counts as wrong",
            partial(_mean_iou, drops_ignored=False),
        ),
        instead(
            "ignored-class-scored",
            "the ignored class is in the mean, with a value of 0, wherever it is predicted",
            partial(_mean_iou, scores_ignored=True),
        ),
        *(
            instead(
                f"absent-class={value}",
                f"a class that no pixel has or is given counts as {value}",
                partial(_mean_iou, absent=value),
            )
            for value in (0, 1)
        ),
        *(
            instead(
                f"absent-class={value},by-image",
                f"each image is scored alone, and a class that it lacks counts as {value}",
                partial(_mean_iou, mean="by image", absent=value),
            )
            for value in (0, 1)
        ),
    ),
).declare()
