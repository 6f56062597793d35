"""What is hard about a case. After shrinking, what is left is what the fault needs."""

from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import ColumnType

HINTS = {
    "many-classes": "The error needs many classes.",
    "many-rows": "The error needs many rows: look for an overflow, a drifting sum or a lost chunk.",
    "long-query": "The error needs a query with many items.",
    "zero-weights": "The error needs a row of weight 0.",
    "tiny-weights": "The error needs very small weights: look for an ε in a denominator.",
    "huge-weights": "The error needs very large weights.",
    "weights": "The error needs weights: the same rows without them are right.",
    "logits": "The error needs scores outside [0, 1]: look for a sigmoid or a clip.",
    "at-threshold": "The error needs a score equal to the threshold.",
    "exact-0-or-1": "The error needs a score of exactly 0 or 1.",
    "ties": "The error needs tied scores.",
    "tiny-gaps": "The error needs scores that are very close: look for rounding or a tolerance.",
    "extreme-probabilities": "The error needs a probability very near 0 or 1.",
    "absent-class": "The error needs a class that is never true or never predicted.",
    "one-class": "The error needs a truth with a single class.",
    "nothing-relevant": "The error needs a query with no relevant item.",
    "k-past-the-end": "The error needs a k larger than the number of items.",
    "grades": "The error needs a grade above 1.",
    "offset": "The error needs a large offset: look for a one-pass variance or a cast to float32.",
    "small-scale": "The error needs small values or small errors: look for an absolute ε.",
    "large-scale": "The error needs large values.",
}


def hazards(case: Case, column: ColumnType) -> list[str]:
    """Those of ``HINTS`` that the case shows, the most telling first."""
    found = column.hazards(case) | {"many-rows": case.rows > 50, "weights": bool(case.weights)}
    if case.weights:
        found["zero-weights"] = not all(case.weights)
        found |= {"tiny-weights": max(case.weights) < 0.05, "huge-weights": max(case.weights) > 1e3}
    return [name for name in HINTS if found.get(name)]
