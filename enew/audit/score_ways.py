"""Other ways in which tools turn scores into a number."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from enew.audit.batched import PR_AREAS, roc_area
from enew.audit.predictions import THRESHOLD, Found, Predictions, Rows, changed
from enew.estimators.formulas.curves import sweep
from enew.estimators.formulas.inputs import Floats, Indices, mean
from enew.estimators.spec.formula import Formula

AUC, AP = "roc-auc", "average-precision"
THRESHOLDS = (200, 10, 100, 1000)
CLIPS = {"2.2e-16": 2.0**-52, "1e-15": 1e-15, "1e-16": 1e-16, "1e-07": 1e-7, "1.2e-07": 2.0**-23}


def ties(data: Predictions, formulas: list[Formula]) -> Found:
    if not (rows := _scores_for(data, formulas, AUC, AP)):
        return
    for name, rank in (("0", -rows.truth), ("1", rows.truth)):
        fp, tp = _in_order(rows, rank)
        yield AUC, f"ties count as {name}", float(roc_area(fp, tp))
        first = "positives" if name == "1" else "negatives"
        yield AP, f"tied {first} are ranked first", float(PR_AREAS["step"](fp, tp))


def ties_by_row(data: Predictions, formulas: list[Formula]) -> Found:
    if rows := _scores_for(data, formulas, AUC, AP):
        for sign in (1, -1):
            fp, tp = _in_order(rows, sign * np.arange(len(rows.truth)))
            yield AUC, "ties are broken by row order", float(roc_area(fp, tp))
            yield AP, "ties are broken by row order", float(PR_AREAS["step"](fp, tp))


def at_threshold(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and data.thresholded:
        labels = data.scores._replace(output=(data.scores.output >= THRESHOLD).astype(np.intp))
        way = f"a score of exactly {THRESHOLD} is positive"
        yield from changed(Predictions(labels, classes=data.classes), formulas, way)


def out_of_range(data: Predictions, formulas: list[Formula]) -> Found:
    if not data.scores:
        return
    score = data.scores.output
    if not data.are_probabilities:
        clipped = data.with_scores(np.clip(score, 0, 1))
        yield from changed(clipped, formulas, "scores are clipped to [0, 1]")
    for kind, suffix in (("float64", ""), ("float32", " in float32")):
        squashed = 1 / (1 + np.exp((-score).astype(kind)))
        way = f"a sigmoid is applied to the scores{suffix}"
        yield from changed(data.with_scores(squashed.astype(float)), formulas, way)


def usual_bins(data: Predictions, formulas: list[Formula]) -> Found:
    if rows := _scores_for(data, formulas, AUC, AP):
        fp, tp = _binned(rows, THRESHOLDS[0], "left")
        yield AUC, _bins(THRESHOLDS[0]), float(roc_area(fp, tp))
        yield AP, _bins(THRESHOLDS[0]), float(PR_AREAS["step"](fp, tp))


def areas(data: Predictions, formulas: list[Formula]) -> Found:
    if not (rows := _scores_for(data, formulas, AUC, AP)):
        return
    fp, tp, _ = sweep(rows.truth == 1, rows.output, rows.weight)
    for name, area in PR_AREAS.items():
        yield AP, f"the {name} area is taken", float(area(fp, tp))
    yield AP, "the area under the ROC curve is taken", float(auc := roc_area(fp, tp))
    yield AUC, "the area under the precision-recall curve is taken", float(PR_AREAS["step"](fp, tp))
    yield AUC, "the Gini coefficient, 2·AUC − 1, is given", float(2 * auc - 1)
    n, p = fp[-1], tp[-1]
    rank_sum = np.diff(tp) @ (1 + n + p - (fp + tp)[1:])
    yield AUC, "ties get their lowest rank", float((rank_sum - p * (p + 1) / 2) / (n * p))
    for count in THRESHOLDS:
        for side in ("left", "right"):
            fp, tp = _binned(rows, count, side)
            bins = _bins(count)
            yield AUC, bins, float(roc_area(fp, tp))
            for name, area in PR_AREAS.items():
                way = bins if name == "step" else f"{bins} and the {name} area is taken"
                yield AP, way, float(area(fp, tp))


def clips(data: Predictions, formulas: list[Formula]) -> Found:
    if (rows := _scores_for(data, formulas, "log-loss")) and data.are_probabilities:
        given = np.where(rows.truth, rows.output, 1 - rows.output)
        for name, least in CLIPS.items():
            loss = mean(-np.log(np.clip(given, least, 1 - least)), rows.weight)
            yield "log-loss", f"probabilities are clipped at {name}", loss


def score_mixups(data: Predictions, formulas: list[Formula]) -> Found:
    if not (data.scores and data.labels):
        return
    hard = data.scores._replace(output=data.labels.output.astype(float))
    yield from changed(Predictions(scores=hard), formulas, "predicted labels are used as scores")
    if not data.thresholded:
        labels = replace(data, thresholded=True).with_scores(data.scores.output).labels
        way = f"labels come from the scores, cut at {THRESHOLD}"
        yield from changed(Predictions(labels, classes=data.classes), formulas, way)
    for formula in formulas:
        if formula.id == "brier":
            yield "brier", "both classes are summed", 2 * data.value(formula)
        if formula.id == "log-loss":
            for base in (2, 10):
                yield (
                    "log-loss",
                    f"logarithms are to base {base}",
                    data.value(formula) / math.log(base),
                )


def _bins(thresholds: int) -> str:
    return f"scores are cut into {thresholds} bins"


def _scores_for(data: Predictions, formulas: list[Formula], *names: str) -> Rows | None:
    return data.scores if any(formula.id in names for formula in formulas) else None


def _in_order(rows: Rows, rank: Indices) -> Iterator[Floats]:
    """Running FP and TP, one row at a time. Among ties, a higher ``rank`` comes first."""
    truth, _, weight = rows.take(np.lexsort((rank, rows.output))[::-1])
    for label in (0, 1):
        yield np.append(0.0, np.cumsum((truth == label) * (1.0 if weight is None else weight)))


def _binned(rows: Rows, thresholds: int, side: str) -> Iterator[Floats]:
    """``side`` settles a score on a threshold: "left" puts it in the bin below."""
    inner = np.arange(1, thresholds - 1) / (thresholds - 1)
    place = inner.searchsorted(rows.output, "left" if side == "left" else "right")
    totals = np.bincount(2 * place + rows.truth, rows.weight, 2 * thresholds).reshape(-1, 2)
    for label in (0, 1):
        yield np.append(0.0, np.cumsum(totals[::-1, label]))
