"""Bootstrap replicates of the formulas, at a cost that hardly grows with the file.

Most formulas are functions of a few totals over the rows. The independent units, which are rows or
the user's groups, are dealt at random into bundles. Each bundle is totalled once, and it is the
bundles that are resampled. A small file has one unit a bundle, which is the ordinary bootstrap.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from enew.audit.predictions import Predictions
from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import FloatTable

RESAMPLES = 1000
BUNDLES = 1000
MOST_REDRAWN = 60_000
"""The values of a table on which another formula is still computed anew for each resample."""
BIASED = ("ece", "mce", "max-error")
"""A bootstrap interval of these misses their true value too often to be given."""


@dataclass(frozen=True)
class Draws:
    """The same resamples serve every model, so that their differences are paired."""

    units: int
    bundle: NDArray[np.int16]
    """For each row, in the order of the file."""
    times: Floats
    """How often each resample holds each bundle. The first is the file itself."""

    @classmethod
    def of(cls, data: Predictions) -> "Draws":
        """``data`` is in the order of the file."""
        units = len(data.first.truth) if data.group is None else int(data.group.max()) + 1
        rng, bundles = np.random.default_rng(0), min(units, BUNDLES)
        drawn = rng.multinomial(bundles, np.full(bundles, 1 / bundles), RESAMPLES)
        bundle = (rng.permutation(units) % bundles).astype(np.int16)
        by_row = bundle if data.group is None else bundle[data.group]
        return cls(units, by_row, np.vstack([np.ones(bundles), drawn]))

    def replicates(
        self, data: Predictions, formulas: Iterable[Formula], redrawn: Iterable[Formula] = ()
    ) -> dict[str, Floats]:
        """Of ``formulas`` that follow from totals, and of ``redrawn`` ones in a small table."""
        bundle = (self.bundle if data.file_row is None else self.bundle[data.file_row]).astype(int)
        found, resamples = {}, dict[FloatTable, Resamples]()
        with np.errstate(all="ignore"):
            for formula in formulas:
                if formula.resampled and (table := data.table(formula)):
                    resamples.setdefault(table, Resamples(table, bundle, self.times))
                    found[formula.id] = formula.resampled(resamples[table])
            for formula in redrawn:
                if not formula.resampled and _can_be_redrawn(formula, data):
                    found[formula.id] = self._redrawn(formula, data, bundle)
        return found

    def _redrawn(self, formula: Formula, data: Predictions, bundle: Indices) -> Floats:
        rows = (np.arange(len(bundle)).repeat(times[bundle]) for times in self.times.astype(int))
        return np.array([data.take(some).value(formula) for some in rows])


def _can_be_redrawn(formula: Formula, data: Predictions) -> bool:
    table, passes = data.table(formula), len(data.classes) if "-ovo:" in formula.id else 1
    small = table is not None and table.output.size * passes <= MOST_REDRAWN
    return small and formula.id.partition(":")[0] not in BIASED
