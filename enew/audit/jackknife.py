"""A 95% interval from the changes that leaving out each unit makes to a value.

The textbook interval, the value ± 1.96 standard errors, misses too often on the files that people
have. Four things widen it where it would, and all fade as the file grows:

1. Student's t, with fewer degrees of freedom where a few units hold most of the weight or spread.
2. On the side to which the units are skewed, room for more units like the most extreme one.
3. A log or logit scale, for a value that has bounds.
4. Room for units of a kind that the file happens to lack.

benchmarks/audit_coverage.py measures the result.
"""

import math
from typing import NamedTuple

import numpy as np

from enew.audit.resampling import Shifts, Units
from enew.estimators.formulas.inputs import Floats

TAIL = 0.025
JACKKNIFE = "jackknife"
LEAST_UNITS = 5
NO_BOUNDS = (-math.inf, math.inf)
_MORE_IN_A_TAIL = 3
"""Room for so many more units like the most extreme one, where a unit's effect has no limit. It is
chosen by simulation: with 2, the intervals for 50 log-normal errors cover barely 92%."""
_MORE_OTHERWISE = 1
_ROUNDING = 1e-13
_LARGEST_EXPONENT = 100


class FoundInterval(NamedTuple):
    """Two ends and the method that gave them, or else what the data lack."""

    ends: tuple[float, float] | None = None
    method: str = ""
    lacking: str = ""


UNDEFINED = FoundInterval(lacking="the value is not a finite number")


class Spread(NamedTuple):
    error: float
    """The standard error."""
    design_freedom: float
    """The degrees of freedom that the units' sizes allow."""
    freedom: float
    """Those, or fewer if a few units hold most of the spread."""
    extreme: float
    """How far the most extreme unit moves the value, on the side to which the units are skewed."""

    @classmethod
    def of(cls, left_out: Floats, sizes: Floats, inflation: float) -> "Spread":
        units = len(left_out)
        # Satterthwaite's rule, were the rows of each unit alike (Carter et al., 2017).
        squares = (sizes / sizes.max()) ** 2
        by_size = squares.sum() ** 2 / (squares @ squares)
        design_freedom = max(min(float(by_size), int(np.count_nonzero(sizes)) - 1), 1.0)
        influence = (left_out.mean() - left_out) * math.sqrt((units - 1) / units)
        largest = float(np.abs(influence).max())
        if not largest:
            return cls(0.0, design_freedom, design_freedom, 0.0)
        scaled = influence / largest  # so that no power overflows
        second, third, fourth = (float(np.sum(scaled**power)) for power in (2, 3, 4))
        # Satterthwaite's rule again: a variance is the less certain, the higher the kurtosis.
        freedom = 2 / max(fourth / second**2 - 1 / units, 2 / design_freedom)
        extreme = 0.0
        if abs(third) > 1e-6:
            extreme = float(influence.max() if third > 0 else influence.min())
        return cls(largest * math.sqrt(second * inflation), design_freedom, freedom, extreme)


def jackknife_interval(
    value: float, changes: Shifts, units: Units, bounds: tuple[float, float] = NO_BOUNDS
) -> FoundInterval:
    if (holding := int(np.count_nonzero(changes.sizes))) < LEAST_UNITS:
        some = f"1 {units.noun}" if holding == 1 else f"{holding} {units.plural}"
        return FoundInterval(lacking=f"it rests on {some}, and needs at least {LEAST_UNITS}")
    if not np.isfinite(changes.left_out).all():
        return FoundInterval(
            lacking=f"without one {units.noun} it is undefined, so it needs more data"
        )
    spread = Spread.of(changes.left_out, changes.sizes, units.inflation)
    low, high = _ends(value, spread, bounds, has_tails=not changes.unseen.any())
    # What each class may lack is independent of what the other may.
    unseen = np.nan_to_num(changes.unseen, posinf=0, neginf=0)
    low = max(min(low, value - math.hypot(*unseen.min(1, initial=0))), bounds[0])
    high = min(max(high, value + math.hypot(*unseen.max(1, initial=0))), bounds[1])
    if high - low <= _ROUNDING * abs(value) * len(changes.left_out):
        return FoundInterval(
            lacking=f"all {units.plural} give the same value, so they show no spread"
        )
    return FoundInterval((float(low), float(high)), JACKKNIFE)


def _ends(
    value: float, spread: Spread, bounds: tuple[float, float], has_tails: bool
) -> tuple[float, float]:
    """``has_tails``: a row's effect has no limit, so no made-up unit stands for the unseen ones."""
    reach = _student(spread.freedom) * spread.error
    skew = spread.extreme * (_MORE_IN_A_TAIL if has_tails else _MORE_OTHERWISE)
    down, up = reach + max(-skew, 0), reach + max(skew, 0)
    least, most = bounds
    if bounds == NO_BOUNDS or not least < value < most:
        return value - down, value + up
    above, below = value - least, most - value
    if most == math.inf:  # the log of an error
        return least + above * _exp(-down / above), least + above * _exp(up / above)
    if least == -math.inf:  # the log of 1 − R²
        return most - below * _exp(down / below), most - below * _exp(-up / below)

    def by_logit(step: float) -> float:
        odds = above / below * _exp(step * (1 / above + 1 / below))
        return least + (most - least) * odds / (1 + odds)

    if has_tails:
        if above < below:
            return by_logit(-reach), max(value + up, by_logit(up))
        return min(value - down, by_logit(-down)), by_logit(reach)
    # Away from the nearer bound, the logit already allows for skew. With the whole reach on top,
    # one wrong row in 200 would pass for 70.
    plain = _student(spread.design_freedom) * spread.error
    if above < below:
        return by_logit(-down), max(value + up, by_logit(plain))
    return min(value - down, by_logit(-plain)), by_logit(up)


def _exp(exponent: float) -> float:
    return math.exp(min(exponent, _LARGEST_EXPONENT))


def _student(freedom: float) -> float:
    """What stands in place of 1.96."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - TAIL))
