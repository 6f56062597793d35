"""Is one model better than another on the same rows? Paired differences, and the fitting test."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from enew.audit.intervals import Measured
from enew.audit.jackknife import TAIL, FoundInterval, Spread, jackknife_interval
from enew.audit.mean_result import AUDITED
from enew.audit.resampling import Shifts, Units, unevenness
from enew.estimators.formulas.inputs import Flags
from enew.estimators.inference.delong import auc_difference
from enew.estimators.inference.discordance import mcnemar
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.resamples import RowMean
from enew.properties.records.audit import PairedDifference

BONETT_PRICE = "Bonett–Price"
LEVEL = 0.05
_LOWER_IS_BETTER = ("hinge", "likelihood-ratio-negative", "interval-score")
_BEST_IN_THE_MIDDLE = ("interval-coverage", "mean-error", "nrmse")
"""The last has the sign of the targets' mean."""
_RATIOS = "two ratios that may be near infinity have no stable difference; compare their rates"


class _Test(NamedTuple):
    name: str = ""
    p_value: float | None = None


def compare(
    models: Sequence[Measured], formulas: Sequence[Formula], units: Units
) -> Iterator[PairedDifference]:
    """Each later model less the first."""
    found = []
    for second in models[1:]:
        pair = _Pair(models[0], second, units)
        of_both = models[0].values.keys() & second.values.keys()
        found += [pair.difference(formula) for formula in formulas if formula.id in of_both]
    for one in found:
        rivals = [other.p_value for other in found if other.formula == one.formula]
        yield _with_verdict(one, rivals, models)


def _with_verdict(
    one: PairedDifference, p_values: list[float | None], models: Sequence[Measured]
) -> PairedDifference:
    """An interval and a test that are computed in different ways must both show a difference."""
    leaves_out_zero = one.interval and (one.interval[0] > 0 or one.interval[1] < 0)
    if not (leaves_out_zero and one.p_value is not None and _passes_holm(one.p_value, p_values)):
        return one
    higher, lower = (one.second, one.first) if one.difference > 0 else (one.first, one.second)
    formula = AUDITED[one.formula]
    better: str | None = higher
    if formula.perfect == 0 or formula.id.startswith(_LOWER_IS_BETTER):
        better = lower
    may_be_costs = any(m.data.results and not (m.data.are_marks or m.data.further) for m in models)
    if may_be_costs or formula.id in _BEST_IN_THE_MIDDLE:
        better = None
    return one.model_copy(update={"better": better, "higher": higher})


def _passes_holm(p_value: float, of_all_models: list[float | None]) -> bool:
    """Of twenty models that are no better than the first, one would otherwise seem to be."""
    rising = sorted(p for p in of_all_models if p is not None and p <= p_value)
    return all(p * (len(of_all_models) - place) < LEVEL for place, p in enumerate(rising))


class _Pair:
    def __init__(self, first: Measured, second: Measured, units: Units) -> None:
        self.first, self.second, self.units = first, second, units
        self.a, self.b = first.data.in_file_order(), second.data.in_file_order()

    def difference(self, formula: Formula) -> PairedDifference:
        gain = self.second.values[formula.id] - self.first.values[formula.id]
        interval, test = self._judged(formula, gain)
        return PairedDifference(
            formula=formula.id,
            first=self.a.name,
            second=self.b.name,
            difference=gain,
            interval=interval.ends,
            interval_method=interval.method,
            no_interval=interval.lacking,
            test=test.name,
            p_value=test.p_value,
        )

    def _judged(self, formula: Formula, gain: float) -> tuple[FoundInterval, _Test]:
        plainest = self.first.same_as.get(formula.id)
        if plainest and plainest == self.second.same_as.get(formula.id):
            formula = AUDITED[plainest]
        if math.isfinite(gain) and (outcomes := self._paired_outcomes(formula)):
            p_value = mcnemar(np.ones(len(outcomes[0]), bool), *outcomes)
            return _bonett_price(*outcomes), _Test("McNemar", p_value)
        for model in (self.first, self.second):
            # A model that is always right shows no spread, though its gain over another may.
            own, changes = model.intervals[formula.id], model.changes.get(formula.id)
            if not changes or (not own.ends and np.ptp(changes.left_out)):
                return FoundInterval(lacking=own.lacking), _Test()
        if formula.id.startswith("likelihood-ratio"):
            return FoundInterval(lacking=_RATIOS), _Test()
        changes = _less(self.second.changes[formula.id], self.first.changes[formula.id])
        interval = jackknife_interval(gain, changes, self.units)
        if not interval.ends:
            return interval, _Test()
        if formula.bounds:
            widest = formula.bounds[1] - formula.bounds[0]
            low, high = interval.ends
            interval = interval._replace(ends=(max(low, -widest), min(high, widest)))
        test = self._delong(formula, gain) or self._paired_t(formula, gain)
        if not test:
            spread = Spread.of(changes.left_out, changes.sizes, self.units.inflation)
            test = _by_standard_error("jackknife t", gain, spread.error, spread.freedom)
        return interval, test

    def _paired_outcomes(self, formula: Formula) -> tuple[Flags, Flags] | None:
        """For a share of the same independent rows in both models, which count in each."""
        in_a, in_b = self.a.share(formula), self.b.share(formula)
        if not (self.a.are_rows_alike and in_a and in_b and np.array_equal(in_a[1], in_b[1])):
            return None
        among = in_a[1]
        return in_a[0][among], in_b[0][among]

    def _delong(self, formula: Formula, gain: float) -> _Test | None:
        first, second = self.a.scores, self.b.scores
        if not (formula.id == "roc-auc" and self.a.are_rows_alike and first and second):
            return None
        if np.bincount(first.truth).min() < 2:
            return None
        _, variance = auc_difference(first.truth, second.output, first.output)
        return _by_standard_error("DeLong", gain, math.sqrt(variance), math.inf)

    def _paired_t(self, formula: Formula, gain: float) -> _Test | None:
        """For a mean over rows. With groups, it is their totals that are independent."""
        first, second = self.a.table(formula), self.b.table(formula)
        if not (isinstance(formula.resampled, RowMean) and first and second):
            return None
        sizes = np.ones(len(first.truth)) if first.weight is None else first.weight
        with np.errstate(all="ignore"):
            gains = formula.resampled.terms(second) - formula.resampled.terms(first)
        totals = np.where(sizes > 0, gains - gain, 0) * sizes
        if self.a.group is not None:
            totals, sizes = np.bincount(self.a.group, totals), np.bincount(self.a.group, sizes)
        if sizes.max() == sizes.sum():  # the other weights are lost in its rounding
            return None
        spread = Spread.of(-totals / (sizes.sum() - sizes), sizes, self.units.inflation)
        return _by_standard_error("paired t", gain, spread.error, spread.design_freedom)


def _less(second: Shifts, first: Shifts) -> Shifts:
    """The changes of a difference. On a made-up unit, each model may say what it likes."""
    unseen = second.unseen[:, :, None] - first.unseen[:, None, :]
    # It need only be of the mean size, since a large group that is harder is so for both models.
    unseen /= unevenness(first.sizes)
    return first._replace(
        left_out=second.left_out - first.left_out, unseen=unseen.reshape(len(unseen), -1)
    )


def _bonett_price(in_a: Flags, in_b: Flags) -> FoundInterval:
    rows = len(in_a) + 2
    only_a, only_b = (np.sum(in_a & ~in_b) + 1) / rows, (np.sum(in_b & ~in_a) + 1) / rows
    centre = float(only_b - only_a)
    half = NormalDist().inv_cdf(1 - TAIL) * math.sqrt((only_a + only_b - centre**2) / rows)
    return FoundInterval((max(centre - half, -1), min(centre + half, 1)), BONETT_PRICE)


def _by_standard_error(name: str, gain: float, error: float, freedom: float) -> _Test:
    from scipy.special import stdtr

    if error <= 1e-12 * abs(gain):
        return _Test() if gain else _Test(name, 1.0)
    return _Test(name, 2 * float(stdtr(freedom, -abs(gain) / error)))
