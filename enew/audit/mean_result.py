"""The one formula for a file that has no truth, but a mark or a number for each item.

It is not declared, since no library implements it and nothing but an audit uses it.
"""

from collections import ChainMap
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import Domain, Input
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.resamples import mean_of

RESULTS = Domain("results", "Results", (Input("unused", "real"), Input("result", "real")))


def _mean(_: ArrayLike, result: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    return inputs.mean_of_rows(np.asarray(result), sample_weight)


MEAN = Formula(
    id="mean",
    title="Mean result",
    source="The arithmetic mean",
    latex=r"\frac{1}{n}\sum_{i}x_i",
    domain=RESULTS,
    definition=lambda table: table.mean(lambda _, result: result),
    fast=_mean,
    working=lambda table: f"{len(table.output)} items",
    resampled=mean_of(lambda _, result: result),
    share=lambda _, mark: (mark == 1, np.ones(len(mark), bool)),
    traits=frozenset({"relative"}),
)
AUDITED: Mapping[str, Formula] = ChainMap({MEAN.id: MEAN}, FORMULAS)
"""Every formula that an audit knows, by its id."""
