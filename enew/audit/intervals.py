"""The 95% interval of each value: Wilson's for a proportion, and otherwise from the bootstrap."""

import math
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np

from enew.audit.predictions import Predictions
from enew.audit.resampling import BUNDLES, RESAMPLES, Draws
from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.inference.proportions import wilson
from enew.estimators.spec.formula import FORMULAS, Formula

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)
Interval = tuple[float, float]


def intervals(
    data: Predictions, values: Mapping[str, float], drawn: Mapping[str, Floats], draws: Draws
) -> dict[str, Interval]:
    found: dict[str, Interval | None] = {}
    for id in (id for id in drawn if math.isfinite(values[id])):
        if FORMULAS[id].share:
            found[id] = _proportion(FORMULAS[id], data, values[id], draws.units)
        else:
            found[id] = _percentile(FORMULAS[id], values[id], drawn[id], draws.units)
    if overlap := found.get("jaccard"):  # F1 is 2J/(1 + J), and J is a proportion
        found["f1"] = 2 * overlap[0] / (1 + overlap[0]), 2 * overlap[1] / (1 + overlap[1])
    return {id: ends for id, ends in found.items() if ends}


def defined(replicates: Floats) -> Floats | None:
    """The resamples' values, unless more are undefined than a tail holds, or all are the same."""
    finite = replicates[1:][np.isfinite(replicates[1:])]
    enough = len(finite) >= (1 - TAIL) * RESAMPLES
    return finite if enough and np.ptp(finite) > 1e-12 * np.abs(finite).max() else None


def student(units: int) -> float:
    """What stands in place of 1.96 when a spread is estimated from so many units."""
    from scipy.special import stdtrit

    return float(stdtrit(max(units - 1, 1), 1 - TAIL))


def standard_error(departures: Floats, weight: Floats, group: Indices | None, units: int) -> float:
    """Of a weighted mean, from each row's departure from it. Groups, if any, are independent."""
    parts = np.where(weight > 0, departures, 0) * (weight / weight.sum())
    totals = parts if group is None else np.bincount(group, parts)
    return math.sqrt(totals @ totals * units / max(units - 1, 1))


def _percentile(formula: Formula, value: float, replicates: Floats, units: int) -> Interval | None:
    """Hesterberg's expanded interval, since resamples of few units vary too little."""
    if (finite := defined(replicates)) is None:
        return None
    tail = NormalDist().cdf(-student(units) * math.sqrt(units / (units - 1)))
    # The shift is 0, but for ranks that were coarsened.
    ends = np.quantile(finite, [tail, 1 - tail]) + (value - replicates[0])
    low, high = np.clip(ends, *formula.bounds or (-np.inf, np.inf))
    return float(low), float(high)


def _proportion(formula: Formula, data: Predictions, share: float, units: int) -> Interval:
    """With weights or groups, for the number of independent rows that would be as precise."""
    assert formula.share
    assert data.labels
    truth, predicted, weight = data.labels.arrays()
    counted, among = formula.share(truth, predicted)
    if weight is None and data.group is None:
        return wilson(share * int(among.sum()), int(among.sum()), Z)
    weight = among * (1.0 if weight is None else weight / weight.max())
    rows = float(weight.sum() ** 2 / (weight @ weight))
    if 0 < share < 1 and (error := standard_error(counted - share, weight, data.group, units)):
        rows = min(rows, share * (1 - share) / error**2)
    elif data.group is not None:
        rows = min(rows, len(np.unique(data.group[among])))
    return wilson(share * rows, rows, student(units))


def method(data: Predictions, draws: Draws) -> str:
    unit = "groups" if data.group is not None else "queries" if data.queries else "rows"
    what = f"the {draws.units:,} {unit}"
    what = what if draws.units <= BUNDLES else f"{BUNDLES:,} random bundles of {what}"
    proportions = "Wilson's for proportions, and otherwise " if data.labels else ""
    return (
        f"The intervals are {proportions}percentile bootstrap intervals, from {RESAMPLES:,} "
        f"resamples of {what}. They take the {unit} as independent and the model as fixed."
    )
