"""Ratios of cells, and areas under running totals of FP and TP, along an array's last axis.

Resamples need a formula a thousand times at once, and the exact definition of a variant takes
minutes on a large file. The tests hold each of these to its declared twin.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.formulas.cells import Cells
from enew.estimators.formulas.inputs import Floats

Area = Callable[[Floats, Floats], Floats]

RATIOS: dict[str, Callable[[Cells], Any]] = {
    "tpr": lambda c: c.tp / (c.tp + c.fn),
    "fnr": lambda c: c.fn / (c.tp + c.fn),
    "tnr": lambda c: c.tn / (c.tn + c.fp),
    "fpr": lambda c: c.fp / (c.tn + c.fp),
    "precision": lambda c: c.tp / (c.tp + c.fp),
    "fdr": lambda c: c.fp / (c.tp + c.fp),
    "npv": lambda c: c.tn / (c.tn + c.fn),
    "false-omission-rate": lambda c: c.fn / (c.tn + c.fn),
    "prevalence": lambda c: (c.tp + c.fn) / c.n,
    "f1": lambda c: 2 * c.tp / (2 * c.tp + c.fn + c.fp),
}


def roc_area(fp: Floats, tp: Floats, tie: float = 0.5) -> Floats:
    height = tp[..., :-1] + tie * np.diff(tp)
    return np.asarray((np.diff(fp) * height).sum(-1) / (fp[..., -1] * tp[..., -1]))


def _precision(fp: Floats, tp: Floats) -> Floats:
    return np.asarray(np.divide(tp, tp + fp, out=np.ones_like(tp), where=tp + fp > 0))


def _pr_area(mean_precision: Area, fp: Floats, tp: Floats) -> Floats:
    gain = np.diff(tp)
    return np.asarray(np.where(gain > 0, gain * mean_precision(fp, tp), 0).sum(-1) / tp[..., -1])


def _step(fp: Floats, tp: Floats) -> Floats:
    return _precision(fp, tp)[..., 1:]


def _trapezoid(fp: Floats, tp: Floats) -> Floats:
    precision = _precision(fp, tp)
    return (precision[..., 1:] + precision[..., :-1]) / 2


def _davis_goadrich(fp: Floats, tp: Floats) -> Floats:
    called = fp + tp
    before, gain = called[..., :-1], np.diff(tp)
    slope = gain / np.diff(called)
    curved = (tp[..., :-1] - slope * before) * np.log1p(np.diff(called) / before)
    return np.asarray(slope * (1 + np.where(before > 0, curved, 0) / gain))


def _max_interpolated(fp: Floats, tp: Floats) -> Floats:
    return np.maximum.accumulate(_step(fp, tp)[..., ::-1], axis=-1)[..., ::-1]


PR_AREAS: dict[str, Area] = {
    "step": partial(_pr_area, _step),
    "trapezoid": partial(_pr_area, _trapezoid),
    "Davis-Goadrich": partial(_pr_area, _davis_goadrich),
    "max-interpolated": partial(_pr_area, _max_interpolated),
}
