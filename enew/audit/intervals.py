"""Percentile bootstrap intervals, at a cost that hardly grows with the file.

Every formula is a function of a few totals over the rows. The rows are dealt at random into
groups, each group is totalled once, and it is the groups that are resampled. They are independent
and alike, as the rows are. A small file has one row a group, which is the ordinary bootstrap.
"""

from collections.abc import Mapping

import numpy as np

from enew.audit.predictions import Predictions
from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.resamples import Resamples

RESAMPLES = 1000
GROUPS = 1000
TAIL = 0.025


def draw(rows: int) -> tuple[Indices, Floats]:
    """Each row's group, and how often each resample holds it. The first is the file itself."""
    rng, groups = np.random.default_rng(0), min(rows, GROUPS)
    drawn = rng.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    return rng.permutation(rows) % groups, np.vstack([np.ones(groups), drawn])


def replicates(data: Predictions) -> dict[str, Floats]:
    drawn = draw(len(data.first.truth))
    resamples = {table: Resamples(table, *drawn) for table in data.tables.values() if table}
    with np.errstate(all="ignore"):
        return {
            formula.id: formula.resampled(resamples[table])
            for formula in data.formulas()
            if formula.resampled and (table := data.table(formula))
        }


def intervals(data: Predictions, values: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """There is none where a value is undefined in more resamples than a tail holds."""
    found = {}
    for name, drawn in replicates(data).items():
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
