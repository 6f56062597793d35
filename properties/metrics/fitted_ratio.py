"""Reads from a binary metric's answers which ratio of the confusion matrix's cells it computes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from enew.estimators.formulas.cells import count
from enew.estimators.spec.domain import LABELS
from enew.estimators.spec.exact import Scalar, ratio
from enew.estimators.spec.mistakes import Mistake, instead
from enew.estimators.spec.table import Table
from enew.properties.metrics import answers
from enew.properties.metrics.case import Case
from enew.properties.metrics.oracle import Oracle

KIND = "other-cells"
_CELLS = ("TP", "FP", "FN", "TN")
_SUMS = sorted(product((0, 1, 2, -1), repeat=len(_CELLS)), key=lambda each: sum(map(abs, each)))[1:]
"""How often each cell is counted, the plainest first."""
_COUNTS = ((13, 5, 3, 19), (7, 11, 17, 2), (4, 9, 23, 29))
"""Of the cells in each input. No two of the ratios agree on all, unless they are the same."""


def fitted_ratio(oracle: Oracle) -> Iterator[Mistake]:
    """It is fitted on inputs of its own, so every probe tests it afresh."""
    if oracle.formula.domain is not LABELS or oracle.formula.parameters:
        return
    cases = (oracle.prepare(Case((1, 0, 1, 0), (1, 1, 0, 0), counts=each)) for each in _COUNTS)
    got = np.array([answers.number(oracle.ask(case)) for case in cases], dtype=float)
    sums = np.array(_SUMS) @ np.transpose(_COUNTS)
    fits = np.isclose(sums[:, None], got * sums[None, :], rtol=1e-6, atol=0).all(axis=2)
    # A denominator is a number of rows, which takes no cell away.
    pairs = (pair for pair in np.argwhere(fits).tolist() if min(_SUMS[pair[1]]) >= 0)
    if best := min(pairs, key=sum, default=None):
        above, below = (_SUMS[place] for place in best)
        written = f"{_written(above)}/{_written(below)}"
        yield instead(
            f"{KIND}={written.replace(' ', '')}",
            f"the value is {written}",
            partial(_value, above, below),
        )


def _value(above: Sequence[int], below: Sequence[int], table: Table) -> Scalar:
    cells = count(table)
    counts = cells.tp, cells.fp, cells.fn, cells.tn
    top, bottom = (
        sum(map(Fraction.__mul__, map(Fraction, counts), each)) for each in (above, below)
    )
    return ratio(top, bottom, "an empty denominator")


def _written(times: Sequence[int]) -> str:
    """
    >>> _written((2, 1, 0, -1)), _written((0, 0, 1, 0))
    ('(2·TP + FP − TN)', 'FN')
    """
    signs = {1: "+ ", 2: "+ 2·", -1: "− "}
    terms = [signs[each] + cell for each, cell in zip(times, _CELLS, strict=True) if each]
    text = " ".join(terms).removeprefix("+ ")
    return text if text in _CELLS else f"({text})"
