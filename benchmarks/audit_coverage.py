"""How often do an audit's 95% intervals cover the true value?

    python benchmarks/audit_coverage.py [FILES]

Each scenario draws FILES files of two models. The true values come from one file of 2·10⁶ rows.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from enew.audit.comparisons import Measured, compare
from enew.audit.intervals import intervals
from enew.audit.predictions import Predictions
from enew.audit.resampling import Draws
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.table import FloatTable

BINARY = ("roc-auc", "average-precision", "log-loss", "brier", "accuracy", "tpr", "f1", "mcc")
REGRESSION = ("mse", "rmse", "mae", "r2")


def noise(rng, group, draw):
    """Half of its variance is shared within a group."""
    if group[-1] + 1 == len(group):
        return draw(rng, len(group))
    return (draw(rng, group[-1] + 1)[group] + draw(rng, len(group))) / np.sqrt(2)


def normal(rng, n):
    return rng.normal(size=n)


def heavy(rng, n):
    return rng.standard_t(5, n)


def binary(rng, group):
    truth = (noise(rng, group, normal) > 0.5).astype(int)
    common = noise(rng, group, normal)
    margins = (size * (truth - 0.5) + common + noise(rng, group, normal) / 2 for size in (1.3, 1.7))
    tables = (FloatTable(truth, 1 / (1 + np.exp(0.5 - m)), None) for m in margins)
    return [Predictions(scores=t, classes=("0", "1")).cut_at(0.5) for t in tables]


def regression(draw):
    def models(rng, group):
        truth, common = 2 * noise(rng, group, normal), noise(rng, group, draw)
        errors = (size * common + noise(rng, group, draw) / 2 for size in (1, 0.8))
        return [Predictions(targets=FloatTable(truth, truth + e, None)) for e in errors]

    return models


def coverage(scenario, ids, units, size, files):
    rng, formulas = np.random.default_rng(0), [FORMULAS[id] for id in ids]
    population = scenario(rng, np.arange(2_000_000 // size).repeat(size))
    first, second = ({f.id: data.value(f) for f in formulas} for data in population)
    hits, group = defaultdict(list), np.arange(units).repeat(size)
    draws = None
    for _ in range(files):
        models = [replace(m, group=group if size > 1 else None) for m in scenario(rng, group)]
        draws = draws or Draws.of(models[0])
        measured = [
            Measured(m, {f.id: m.value(f) for f in all}, draws.replicates(m, all))
            for m in models
            for all in [[*formulas, FORMULAS["jaccard"]] if m.binary else formulas]
        ]
        own = intervals(*measured[0], draws)
        for one in compare(measured, formulas, units):
            id = one.formula
            for kind, ends, true in (
                ("value", own.get(id), first[id]),
                ("difference", one.interval, second[id] - first[id]),
            ):
                hits[kind, id].append(bool(ends) and ends[0] <= true <= ends[1])
    return hits


def main(files):
    print("| data | formula | 200 rows: value | difference | 50 groups of 8: value | difference |")
    print("|---|---|--:|--:|--:|--:|")
    for name, scenario, ids in (
        ("Binary", binary, BINARY),
        ("Normal errors", regression(normal), REGRESSION),
        ("Heavy tails", regression(heavy), REGRESSION),
    ):
        found = [coverage(scenario, ids, *shape, files) for shape in ((200, 1), (50, 8))]
        for id in ids:
            cells = (np.mean(hits[kind, id]) for hits in found for kind in ("value", "difference"))
            print(f"| {name} | {id} |", *(f"{cell:.3f} |" for cell in cells), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if sys.argv[1:] else 2000)
