"""What in this data makes tools disagree, and how far it can move each formula."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from enew.audit import alternatives as other
from enew.audit.predictions import THRESHOLD, Predictions
from enew.properties.records.audit import Alternative, Hazard
from enew.reports.views import grouped
from enew.reports.words import count, listed, number

_RARE = 0.25
"""A class is rare below this share of the largest."""


@dataclass(frozen=True)
class Kind:
    id: str
    title: str
    describe: Callable[[Predictions], str]
    """Empty where the data is free of it."""
    sources: tuple[other.Alternatives, ...]
    least: float = 0.0
    """If set, it is a hazard only where it moves a value by more than this share."""


def hazards(data: Predictions, values: Mapping[str, float]) -> Iterator[Hazard]:
    for kind in KINDS:
        if description := kind.describe(data):
            found = other.alternatives(data, data.formulas(), *kind.sources)
            moves = [
                move
                for name, some in grouped(found, lambda one: one.formula).items()
                for move in _extremes(some, values[name], kind.least or 1e-12)
            ]
            if moves or not kind.least:
                yield Hazard(id=kind.id, title=kind.title, description=description, moves=moves)


def _extremes(found: list[Alternative], reference: float, least: float) -> list[Alternative]:
    moved = [
        one
        for one in found
        if not math.isnan(one.value)
        and not math.isclose(one.value, reference, rel_tol=least, abs_tol=least * 1e-12)
    ]
    ends = [extreme(moved, key=lambda one: one.value) for extreme in (min, max) if moved]
    return ends[:1] if ends and ends[0].value == ends[1].value else ends


def _ties(data: Predictions) -> str:
    if not data.scores:
        return ""
    truth, score, _ = data.scores.arrays()
    shared = np.intersect1d(score[truth == 0], score[truth == 1])
    if not shared.size:
        return ""
    rows = int(np.isin(score, shared).sum())
    return f"{count(rows, 'row')} share a score with a row of the other class."


def _at_threshold(data: Predictions) -> str:
    rows = int((data.scores.output == THRESHOLD).sum()) if data.scores else 0
    return f"The score is exactly {THRESHOLD} in {count(rows, 'row')}." if rows else ""


def _out_of_range(data: Predictions) -> str:
    if not data.scores or data.are_probabilities:
        return ""
    score = data.scores.output
    return (
        f"Scores run from {number(score.min(), 8)} to {number(score.max(), 8)}, so they are not "
        "probabilities and have no log loss or Brier score. Some tools change them unasked."
    )


def _crowded(data: Predictions) -> str:
    text = "Tools that sort scores into bins cannot tell apart those that fall in one."
    return text if data.scores else ""


def _certain(data: Predictions) -> str:
    text = "Some rows give their true class a probability at or near 0, which tools clip."
    return text if data.are_probabilities else ""


def _absent(data: Predictions) -> str:
    if not data.cells:
        constant = data.targets and not np.ptp(data.targets.truth)
        return "The truth is constant, so R² is undefined." if constant else ""
    sentences = []
    for column, verb in ((data.cells.truth, "true"), (data.cells.output, "predicted")):
        totals = np.bincount(column, data.cells.weight, len(data.classes))
        if absent := [data.classes[at] for at in np.flatnonzero(totals == 0)]:
            sentences.append(f"Never {verb}: {listed(absent)}.")
    return " ".join([*sentences, "Some ratios are 0/0."]) if sentences else ""


def _imbalance(data: Predictions) -> str:
    if not data.cells:
        return ""
    shares = np.bincount(data.cells.truth, data.cells.weight)
    shares = np.where(shares > 0, shares / shares.sum(), np.nan)
    rare, common = int(np.nanargmin(shares)), int(np.nanargmax(shares))
    if shares[rare] >= _RARE * shares[common]:
        return ""
    return (
        f"Class {data.classes[rare]} is {number(100 * shares[rare])}% of the truth and class "
        f"{data.classes[common]} is {number(100 * shares[common])}%. Some values depend on the mix."
    )


def _beyond_float32(data: Predictions) -> str:
    if data.targets:
        truth = data.targets.truth
        return (
            f"The truth has mean {number(truth.mean(), 6)} and standard deviation "
            f"{number(truth.std())}, and float32 keeps about 7 digits."
        )
    return "Some scores differ by less than float32 can hold." if data.scores else ""


_FILLED = other.declared("undefined-class=*", "classes=true,undefined-class=0", "one-class=*")
KINDS = (
    Kind("ties", "Tied scores", _ties, (other.declared("ties-as-?"),)),
    Kind("at-threshold", "Scores at the threshold", _at_threshold, (other.at_threshold,)),
    Kind("outside-0-1", "Scores outside [0, 1]", _out_of_range, (other.squashed_scores,)),
    Kind("binning", "Scores closer than bins", _crowded, (other.declared("thresholds=200"),), 1e-3),
    Kind("zero-probability", "Certain and wrong", _certain, (other.declared("clipped"),), 1e-4),
    Kind("absent-classes", "Absent classes", _absent, (other.stand_ins, _FILLED)),
    Kind("imbalance", "Imbalance", _imbalance, (other.balanced,)),
    Kind(
        "float32",
        "Too fine for float32",
        _beyond_float32,
        (other.in_float32, other.declared("float32")),
        1e-4,
    ),
)
