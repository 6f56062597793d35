"""What is hard about a case. After shrinking, what is left is what the fault needs."""

from itertools import pairwise

import numpy as np

from enew.estimators.spec.formula import Inputs
from enew.properties.metrics.case import Case

HINTS = {
    "many-classes": "It takes many classes.",
    "many-rows": "It takes many rows: look for an overflow, a drifting sum or a lost chunk.",
    "zero-weights": "It takes a row of weight 0.",
    "tiny-weights": "It takes very small weights: look for an ε in a denominator.",
    "huge-weights": "It takes very large weights.",
    "weights": "It takes weights: the same rows without them are right.",
    "logits": "It takes scores outside [0, 1]: look for a sigmoid that saturates, or a clip.",
    "at-threshold": "It takes a score equal to the threshold.",
    "exact-0-or-1": "It takes a score of exactly 0 or 1.",
    "ties": "It takes tied scores.",
    "tiny-gaps": "It takes scores that are very close: look for rounding or a tolerance.",
    "extreme-probabilities": "It takes a probability very near 0 or 1.",
    "absent-class": "It takes a class that is missing from the truth or from the predictions.",
    "one-class": "It takes a truth with a single class.",
    "offset": "It takes a large offset: look for a one-pass variance or a cast to float32.",
    "small-scale": "It takes small values or small errors: look for an absolute ε.",
    "large-scale": "It takes large values.",
}


def hazards(case: Case, kind: Inputs) -> list[str]:
    """Those of ``HINTS`` that the case shows, the most telling first."""
    found = {
        "many-rows": case.rows > 50,
        "zero-weights": case.weights is not None and not all(case.weights),
        "tiny-weights": case.weights is not None and max(case.weights) < 0.05,
        "huge-weights": case.weights is not None and max(case.weights) > 1000,
        "weights": case.weights is not None,
        "one-class": kind not in ("targets", "classes") and len(set(case.truth)) == 1,
    }
    if kind == "targets":
        found |= _of_targets(case)
    elif kind == "classes":
        found["many-classes"] = case.classes > 8
        found["absent-class"] = min(len(set(case.truth)), len(set(case.output))) < case.classes
    elif kind != "labels" or case.threshold is not None:
        found |= _of_scores(case, ranked=kind == "scores")
    return [name for name in HINTS if found.get(name)]


def _of_scores(case: Case, ranked: bool) -> dict[str, bool]:
    scores = case.output
    levels = sorted({*scores, *([] if case.threshold is None else [case.threshold])})
    return {
        "logits": not all(0 <= s <= 1 for s in scores),
        "at-threshold": case.threshold in scores,
        "exact-0-or-1": any(s in (0, 1) for s in scores),
        "ties": ranked and len(set(scores)) < len(scores),
        "tiny-gaps": (ranked or case.threshold is not None)
        and any(b - a < 0.005 for a, b in pairwise(levels)),
        "extreme-probabilities": any(0 < min(s, 1 - s) < 0.005 for s in scores),
    }


def _of_targets(case: Case) -> dict[str, bool]:
    values = np.array([*case.truth, *case.output])
    largest, spread = np.abs(values).max(), np.ptp(values)
    error = np.abs(np.subtract(case.truth, case.output)).max()
    deviation = np.std(case.truth) if np.ptp(case.truth) else spread
    truth_spread = np.ptp(case.truth) or spread
    return {
        "offset": bool(0 < deviation < np.abs(case.truth).max() / 12),
        "small-scale": bool(0 < truth_spread < 0.1 or 0 < error < 0.01),
        "large-scale": bool(largest > 100),
    }
