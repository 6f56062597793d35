"""What is hard about a case. After shrinking, what is left is what the fault needs."""

from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import ColumnType

HINTS = {
    "many-classes": "many classes",
    "many-rows": "many rows",
    "long-query": "a query with many items",
    "zero-weights": "a row of weight 0",
    "tiny-weights": "very small weights",
    "huge-weights": "very large weights",
    "weights": "weights",
    "logits": "scores outside [0, 1]",
    "at-threshold": "a score equal to the threshold",
    "exact-0-or-1": "a score of exactly 0 or 1",
    "ties": "tied scores",
    "tiny-gaps": "scores that are very close together",
    "extreme-probabilities": "a score very near 0 or 1",
    "absent-class": "a class that is never true or never predicted",
    "one-class": "a truth that has a single class",
    "nothing-relevant": "a query that has no relevant item",
    "empty-row": "a row that has no label, or every label",
    "k-past-the-end": "a k larger than the number of items",
    "grades": "a grade above 1",
    "three-dimensions": "masks of three dimensions",
    "empty-mask": "an empty mask",
    "uneven-spacing": "a spacing that differs between the axes",
    "spacing": "a spacing other than 1",
    "long-side": "a large mask",
    "not-square": "masks that are not square",
    "at-the-edge": "a mask that touches the edge",
    "many-boxes": "many boxes in one image",
    "no-detection": "an image in which nothing is found",
    "no-object": "an image that has no object",
    "unlikely-token": "a very unlikely token",
    "certain-token": "a log-probability of 0",
    "long-axis": "an input that is long beside its rows",
    "long-text": "a long text",
    "empty-text": "an empty text",
    "not-ascii": "letters that are not ASCII",
    "repeated-words": "a word that occurs twice in one text",
    "empty-box": "a box that has no area",
    "below-0": "a coordinate below 0",
    "group-names": "groups that are not numbered 0, 1, 2, …",
    "one-group": "a single group",
    "single-members": "groups of one row each",
    "zeros": "a count of 0",
    "constant-part": "a row or an input whose values are all equal",
    "equal-values": "equal values in one input",
    "short-axis": "an axis of length 1",
    "offset": "values that vary little around a large offset",
    "small-scale": "small values or small errors",
    "large-scale": "large values",
}
"""Each completes "The error appears only with"."""


def hazards(case: Case, column: ColumnType) -> list[str]:
    """Those of ``HINTS`` that the case shows, the most telling first."""
    found = column.hazards(case) | {"many-rows": case.rows > 50, "weights": bool(case.weights)}
    if case.weights:
        found["zero-weights"] = not all(case.weights)
        found |= {"tiny-weights": max(case.weights) < 0.05, "huge-weights": max(case.weights) > 1e3}
    return [name for name in HINTS if found.get(name)]
