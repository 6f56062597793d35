"""Is one model better than another on the same rows? Paired differences, and the fitting test."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from enew.audit.intervals import Interval, Z, defined, standard_error, student
from enew.audit.predictions import Predictions
from enew.estimators.formulas.inputs import Floats
from enew.estimators.inference.delong import auc_difference
from enew.estimators.inference.discordance import mcnemar
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.resamples import RowMean
from enew.properties.records.audit import PairedDifference


class Measured(NamedTuple):
    data: Predictions
    values: Mapping[str, float]
    replicates: Mapping[str, Floats]


class _Outcome(NamedTuple):
    test: str = ""
    p_value: float | None = None
    interval: Interval | None = None


def compare(
    models: Sequence[Measured], formulas: Sequence[Formula], units: int
) -> Iterator[PairedDifference]:
    """Each later model less the first."""
    for second in models[1:]:
        pair = _Pair(models[0], second, units)
        for formula in formulas:
            if pair.a.table(formula) and pair.b.table(formula):
                yield pair.difference(formula)


class _Pair:
    def __init__(self, first: Measured, second: Measured, units: int) -> None:
        self.first, self.second, self.units = first, second, units
        self.a, self.b = first.data.in_file_order(), second.data.in_file_order()
        self.is_plain = self.a.group is None and self.a.first.weight is None

    def difference(self, formula: Formula) -> PairedDifference:
        gain = self.second.values[formula.id] - self.first.values[formula.id]
        outcome = None
        if math.isfinite(gain) and self.units > 1:
            tests = (self._mcnemar, self._delong, self._paired_t, self._bootstrap)
            outcome = next(filter(None, (test(formula, gain) for test in tests)), None)
        test, p_value, interval = outcome or _Outcome()
        # An interval and a test that are computed in different ways may disagree at the margin.
        clear = (
            interval and interval[0] * interval[1] > 0 and p_value is not None and p_value < 0.05
        )
        lower_is_better = formula.perfect == 0
        winner = self.b if (gain < 0) == lower_is_better else self.a
        return PairedDifference(
            formula=formula.id,
            first=self.a.name,
            second=self.b.name,
            difference=gain,
            interval=interval,
            test=test,
            p_value=p_value,
            better=winner.name if clear else None,
        )

    def _mcnemar(self, formula: Formula, _: float) -> _Outcome | None:
        """For a share of the same rows in both. The interval is Bonett and Price's."""
        if not (formula.share and self.is_plain and self.a.labels and self.b.labels):
            return None
        (in_a, among), (in_b, also_among) = (
            formula.share(table.truth, table.output) for table in (self.a.labels, self.b.labels)
        )
        if not np.array_equal(among, also_among):
            return None
        in_a, in_b, rows = in_a[among], in_b[among], int(among.sum())
        only_a, only_b = (
            (np.sum(x & ~y) + 1) / (rows + 2) for x, y in ((in_a, in_b), (in_b, in_a))
        )
        centre = float(only_b - only_a)
        half = Z * math.sqrt((only_a + only_b - centre**2) / (rows + 2))
        p_value = mcnemar(np.ones(rows, bool), in_a, in_b)
        return _Outcome("McNemar", p_value, (max(centre - half, -1), min(centre + half, 1)))

    def _delong(self, formula: Formula, gain: float) -> _Outcome | None:
        if not (formula.id == "roc-auc" and self.is_plain and self.a.scores and self.b.scores):
            return None
        truth = self.a.scores.truth
        if np.bincount(truth).min() < 2:
            return None
        _, variance = auc_difference(truth, self.b.scores.output, self.a.scores.output)
        return _by_standard_error("DeLong", gain, math.sqrt(variance))

    def _paired_t(self, formula: Formula, gain: float) -> _Outcome | None:
        """For a mean over rows. With groups, it is their totals that are independent."""
        first, second = self.a.table(formula), self.b.table(formula)
        if not (isinstance(formula.resampled, RowMean) and first and second):
            return None
        weight = np.ones(len(first.truth)) if first.weight is None else first.weight
        with np.errstate(all="ignore"):
            gains = formula.resampled.terms(second) - formula.resampled.terms(first)
        error = standard_error(gains - gain, weight, self.a.group, self.units)
        return _by_standard_error("paired t", gain, error, self.units)

    def _bootstrap(self, formula: Formula, gain: float) -> _Outcome | None:
        first, second = (model.replicates.get(formula.id) for model in (self.first, self.second))
        if first is None or second is None or (gains := defined(second - first)) is None:
            return None
        error = math.sqrt(gains.var() * self.units / (self.units - 1))
        return _by_standard_error("paired bootstrap", gain, error, self.units)


def _by_standard_error(test: str, gain: float, error: float, units: int | None = None) -> _Outcome:
    """Student's distribution where ``units`` are given, and otherwise the normal one."""
    from scipy.special import ndtr, stdtr

    if error <= 1e-12 * abs(gain):
        return _Outcome() if gain else _Outcome(test, 1.0)
    tail = stdtr(units - 1, -abs(gain) / error) if units else ndtr(-abs(gain) / error)
    half = error * (student(units) if units else Z)
    return _Outcome(test, 2 * float(tail), (gain - half, gain + half))
