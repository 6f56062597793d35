"""Percentile bootstrap intervals, at a cost that hardly grows with the file.

Every formula is a function of a few totals over the rows. The rows are dealt at random into
groups, each group is totalled once, and it is the groups that are resampled. They are independent
and alike, as the rows are. A small file has one row a group, which is the ordinary bootstrap.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from enew.audit.batched import PR_AREAS, RATIOS, roc_area
from enew.audit.predictions import Predictions, Rows
from enew.estimators.formulas.cells import Cells
from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.spec.formula import FORMULAS

RESAMPLES = 1000
GROUPS = 1000
TAIL = 0.025
_EDGES = 500

Replicates = dict[str, Floats]


@dataclass(frozen=True)
class Resampler:
    group: Indices
    """Each row's group."""
    times: Floats
    """How often each resample holds each group. The first is the file itself."""
    weight: Floats | None

    def totals(self, kind: Indices, kinds: int, term: Any = 1.0) -> Floats:
        """For each resample and each kind of row, the weighted sum of ``term``."""
        groups = self.times.shape[1]
        terms = np.broadcast_to(term if self.weight is None else term * self.weight, kind.shape)
        sums = np.bincount(self.group * kinds + kind, terms, groups * kinds)
        return np.asarray(self.times @ sums.reshape(groups, kinds))

    def mean(self, term: Floats) -> Floats:
        if self.weight is not None:
            term = np.where(self.weight > 0, term, 0)
        alike = np.zeros_like(self.group)
        return (self.totals(alike, 1, term) / self.totals(alike, 1))[:, 0]


def resampler(rows: Rows, seed: int = 0) -> Resampler:
    rng = np.random.default_rng(seed)
    groups = min(len(rows.truth), GROUPS)
    drawn = rng.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    times = np.vstack([np.ones(groups), drawn])
    return Resampler(rng.permutation(len(rows.truth)) % groups, times, rows.weight)


def replicates(data: Predictions, draw: Resampler) -> Replicates:
    found: Replicates = {}
    with np.errstate(all="ignore"):
        if data.labels:
            found |= _of_labels(data.labels, len(data.classes), draw)
        if data.scores:
            found |= _of_ranks(data.scores, draw)
        if data.scores and data.are_probabilities:
            truth, p, _ = data.scores
            found["brier"] = draw.mean((p - truth) ** 2)
            found["log-loss"] = draw.mean(-np.where(truth, np.log(p), np.log1p(-p)))
        if data.targets:
            found |= _of_targets(data.targets, draw)
    return found


def intervals(data: Predictions, values: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """There is none where a value is undefined in more resamples than a tail holds."""
    found = {}
    for name, drawn in replicates(data, resampler(data.first)).items():
        defined = drawn[1:][np.isfinite(drawn[1:])]
        if np.isfinite(values.get(name, np.nan)) and len(defined) >= (1 - TAIL) * RESAMPLES:
            # The shift is 0, but for ranks that were coarsened.
            ends = np.quantile(defined, [TAIL, 1 - TAIL]) + (values[name] - drawn[0])
            low, high = np.clip(ends, *FORMULAS[name].bounds or (-np.inf, np.inf))
            found[name] = (float(low), float(high))
    return found


def method(rows: int) -> str:
    what = "the rows" if rows <= GROUPS else f"{GROUPS:,} random groups of rows"
    return (
        f"{1 - 2 * TAIL:.0%} percentile bootstrap, from {RESAMPLES:,} resamples of {what}. "
        "It takes the rows as independent and the model as fixed."
    )


def _of_labels(rows: Rows, classes: int, draw: Resampler) -> Replicates:
    wrong = rows.truth != rows.output
    tp = draw.totals(rows.truth, classes, ~wrong)
    fn, fp = (draw.totals(column, classes, wrong) for column in (rows.truth, rows.output))
    true, predicted = tp + fn, tp + fp
    n = true.sum(1, keepdims=True)
    cells = Cells(np.maximum(n - true - fp, 0), fn, fp, tp)
    found = {}
    for name, ratio in RATIOS.items():
        each = ratio(cells)
        found[name] = each[:, -1]
        found[f"{name}:macro"] = _mean_where(true + predicted > 0, each)
        found[f"{name}:micro"] = ratio(Cells(*(cell.sum(1) for cell in cells)))
        found[f"{name}:weighted"] = np.where(true > 0, each * true / n, 0).sum(1)
    for name, twin in (("accuracy", "tpr"), ("error-rate", "fnr")):
        found |= {f"{name}:{a}": found[f"{twin}:{a}"] for a in ("macro", "micro", "weighted")}
        found[name] = found[f"{twin}:micro"]
    balanced = np.where((true > 0).sum(1) > 1, _mean_where(true > 0, tp / true), np.nan)
    spread = (true * (n - true)).sum(1) * (predicted * (n - predicted)).sum(1)
    mcc = (tp * cells.tn - fp * fn).sum(1) / np.sqrt(spread)
    for suffix in ("", ":multiclass"):
        found |= {f"balanced-accuracy{suffix}": balanced, f"mcc{suffix}": mcc}
    return found


def _mean_where(kept: Any, values: Floats) -> Floats:
    return np.asarray(np.where(kept, values, 0).sum(1) / kept.sum(1))


def _of_ranks(rows: Rows, draw: Resampler) -> Replicates:
    """Scores between two quantiles of their classes count as tied. A small file keeps them all."""
    by_class = [np.sort(rows.output[rows.truth == label]) for label in (0, 1)]
    picked = [s if len(rows.truth) <= GROUPS else s[:: len(s) // _EDGES + 1] for s in by_class]
    edges = np.unique(np.concatenate(picked))
    below = edges.searchsorted(rows.output)
    rank = 2 * below + (edges.take(below, mode="clip") == rows.output)
    ranks = 2 * len(edges) + 2
    totals = draw.totals(2 * (ranks - 1 - rank) + rows.truth, 2 * ranks)
    fp, tp = totals[:, 0::2].cumsum(1), totals[:, 1::2].cumsum(1)
    return {"roc-auc": roc_area(fp, tp), "average-precision": PR_AREAS["step"](fp, tp)}


def _of_targets(rows: Rows, draw: Resampler) -> Replicates:
    residual = rows.output - rows.truth
    centred = rows.truth - np.average(rows.truth, weights=rows.weight)
    mse, square = draw.mean(residual**2), draw.mean(centred**2)
    variance = square - draw.mean(centred) ** 2
    r2 = np.where(variance > 1e-12 * square, 1 - mse / variance, np.nan)
    return {"mse": mse, "rmse": np.sqrt(mse), "mae": draw.mean(np.abs(residual)), "r2": r2}
