"""A Monte Carlo interval in the units of the quantity that it measures."""

import math
from dataclasses import dataclass

from enew.properties.records.run import Interval
from enew.reports.words import number

_REASONS = {
    "budget": "the replicates ran out before it was settled",
    "heavy tail or no variation": "the replicates do not vary, or a few of them dwarf the rest",
}


@dataclass(frozen=True)
class Quantity:
    name: str
    measured: str
    interval: tuple[str, str]
    expected: str
    """Empty where the claim names no single value."""
    allowed: str
    difference: str
    detectable: str
    reason: str


def quantity(interval: Interval) -> Quantity:
    def value(standardised: float) -> float:
        return interval.shift + interval.scale * standardised

    name, expected = interval.label or "mean", interval.expected
    low, high = map(value, interval.region)
    if expected is None and math.isfinite(high) and low == -high:  # as format 1 stored equalities
        name, expected = f"{name}: its deviation from the expected value, in units of its scale", 0
    effect = interval.detectable_effect
    return Quantity(
        name=name,
        measured=_digits(value(interval.mean)),
        interval=(_digits(value(interval.low)), _digits(value(interval.high))),
        expected="" if expected is None else _digits(expected),
        allowed=_allowed(low, high),
        difference="" if expected is None else f"{value(interval.mean) - expected:+.2g}",
        detectable="" if effect is None else number(effect * interval.scale),
        reason=_REASONS.get(interval.reason, interval.reason),
    )


def _digits(value: float) -> str:
    return number(value, 4)


def _allowed(low: float, high: float) -> str:
    if math.isinf(high):
        return f"above {_digits(low)}"
    return f"below {_digits(high)}" if math.isinf(low) else f"{_digits(low)} to {_digits(high)}"
