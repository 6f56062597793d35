"""The value of a formula on labels at every threshold that the scores allow."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from enew.audit.predictions import Predictions
from enew.audit.privacy import rounded_inwards
from enew.estimators.formulas.curves import sweep
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import FloatTable
from enew.reports.words import number

_AT_ONCE = 200_000


class Thresholds:
    """Cut i holds for each threshold from ``lows[i]`` up to, but without, ``lows[i − 1]``."""

    def __init__(self, data: Predictions) -> None:
        assert data.scores
        truth, score, weight = data.scores.arrays()
        self._data = data
        self._fp, self._tp, self._lows = sweep(truth == 1, score, weight)

    def values(self, formula: Formula) -> Floats:
        with np.errstate(all="ignore"):
            return np.concatenate(list(self._pieces(formula)))

    def _pieces(self, formula: Formula) -> Iterator[Floats]:
        """A confusion matrix is a resample of four rows, one for each of its cells."""
        table = self._data.table(formula)
        assert formula.resampled
        assert table
        truth, predicted = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])
        four = FloatTable(truth, predicted, None, parameters=table.parameters)
        for start in range(0, len(self._fp), _AT_ONCE):
            fp, tp = (totals[start : start + _AT_ONCE] for totals in (self._fp, self._tp))
            cells = np.column_stack([self._fp[-1] - fp, self._tp[-1] - tp, fp, tp])
            yield formula.resampled(Resamples(four, np.arange(4), cells))

    def nearest_run(self, chosen: Flags) -> tuple[int, tuple[float, float], int]:
        """Of the runs of chosen cuts, the one nearest the threshold in use.

        Gives one of its cuts, its range of thresholds, and how many other runs there are. The range
        is rounded inwards, since its ends are two rows' scores.
        """
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        starts, ends = edges[0::2], edges[1::2] - 1
        lows, highs = self._lows[ends], np.append(np.inf, self._lows)[starts]
        now = self._data.threshold
        run = int(np.argmin(np.abs(np.clip(now, lows, highs) - now)))
        return (
            int(starts[run]),
            rounded_inwards(float(lows[run]), float(highs[run])),
            len(starts) - 1,
        )


def range_in_words(low: float, high: float) -> str:
    """With enough digits to tell the ends apart.

    >>> range_in_words(0.37121, 0.3855), range_in_words(-np.inf, 0.25)
    ('between 0.3712 and 0.3855', 'below 0.25')
    """
    if np.isinf(low) or np.isinf(high):
        return f"below {number(high, 6)}" if np.isinf(low) else f"{number(low, 6)} or more"
    size = max(abs(low), abs(high))
    digits = next(n for n in count(4) if n == 17 or size * 10.0 ** (2 - n) <= high - low)
    return f"between {number(low, digits)} and {number(high, digits)}"
