"""The Monte Carlo decision rule: pass, fail or inconclusive, within a fixed error budget.

A check states before any draw where the mean of its replicates must lie. Replicates are then
drawn in doubling looks until a confidence interval falls wholly inside that region (pass) or
wholly outside it (fail).

>>> def draw(rng, n):
...     return {"variance": rng.normal(size=(n, 10)).var(axis=1, ddof=1)}
>>> decide("example", draw, [equal("variance", 1.0, margin=0.05)], seed=0).verdict
'pass'
>>> decide("example", draw, [equal("variance", 0.9)], seed=0).verdict
'fail'
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from enew.properties.engine.plan import stream
from enew.properties.montecarlo.confidence import (
    Moments,
    clopper_pearson,
    empirical_bernstein,
    skew_corrected_t,
)
from enew.properties.records.run import Interval

BUDGET = 1e-6
"""The chance that any Monte Carlo verdict on one subject is wrong."""
SLOTS = 256
LOOKS = 12
LEVEL = BUDGET / (SLOTS * LOOKS)
MARGIN = 0.01
LARGEST = 1e70
"""Much beyond this, a sum of fourth powers would overflow."""
HEAVY_TAIL = "heavy tail or no variation"

Outcome = Literal["pass", "fail", "inconclusive"]
Draw = Callable[[np.random.Generator, int], Mapping[str, ArrayLike]]
"""Gives n independent replicates of each labelled quantity."""


class InvalidReplicate(ValueError):
    """A replicate is NaN, infinite or out of its range. It is never dropped."""


@dataclass(frozen=True)
class Target:
    """The claim that the mean of d = (replicate − shift)/scale lies in ``region``."""

    label: str
    region: tuple[float, float]
    shift: float = 0.0
    scale: float = 1.0
    binary: bool = False
    """Replicates are 0 or 1."""
    bounds: tuple[float, float] | None = None
    """The range of the replicates, where it is known beforehand."""
    widening: float = 0.0
    centre: float | None = None
    """For an equality, the mean of d if it holds exactly."""

    def __post_init__(self) -> None:
        if not (self.region[0] < self.region[1] and 0 < self.scale < math.inf):
            raise ValueError(f"{self.label}: the region is empty or the scale is not positive")

    @property
    def expected(self) -> float | None:
        return None if self.centre is None else self.shift + self.scale * self.centre

    def within(self, low: float, high: float) -> "Target":
        """The same claim about replicates of known range, which makes the guarantee exact."""
        return replace(self, bounds=(low, high))

    def simulated(self, standard_error: float, rounding: float = 0.0) -> "Target":
        """The same claim about an oracle that was itself simulated, then rounded."""
        widening = (6 * standard_error + rounding) / self.scale
        if (self.region[1] - self.region[0]) / 2 <= 2 * widening:
            raise ValueError(f"{self.label}: the margin must be over twice the oracle's error")
        return replace(self, widening=widening)


def equal(
    label: str, oracle: float, *, scale: float | None = None, margin: float = MARGIN
) -> Target:
    """The mean is ``oracle``, to within ``margin`` times the scale (by default, the oracle)."""
    scale = abs(oracle) if scale is None else scale
    return Target(label, (-margin, margin), shift=oracle, scale=scale, centre=0.0)


def rate(label: str, oracle: float, *, margin: float = MARGIN) -> Target:
    """A 0/1 outcome has probability ``oracle`` ± ``margin``."""
    return Target(label, (oracle - margin, oracle + margin), binary=True, centre=oracle)


def rate_below(label: str, limit: float) -> Target:
    """A 0/1 outcome has probability under ``limit``."""
    return Target(label, (-math.inf, limit), binary=True)


def positive(label: str) -> Target:
    """A < B, for replicates of B − A."""
    return Target(label, (0.0, math.inf))


def not_negative(label: str, *, scale: float = 1.0, margin: float = MARGIN) -> Target:
    """A ≤ B with equality possible, for replicates of B − A."""
    return Target(label, (-margin, math.inf), scale=scale)


@dataclass(frozen=True)
class Looks:
    """When the evidence is weighed: at first, 2·first, 4·first, … replicates."""

    first: int = 1024
    """Also the size of one draw. 128 suits slow subjects."""
    largest: int | None = None
    """Stop before the twelfth look, at no more replicates than this."""
    level: float = LEVEL
    """The chance of a miss at one look. Only calibration has reason to change it."""

    def sizes(self) -> list[int]:
        largest = math.inf if self.largest is None else self.largest
        if not 2 <= self.first <= largest:
            raise ValueError("the first look must be at least 2, and no larger than the largest")
        return [n for j in range(LOOKS) if (n := self.first << j) <= largest]


STANDARD = Looks()


@dataclass(frozen=True)
class Decision:
    intervals: list[Interval]
    moments: Mapping[str, Moments]
    """Of every quantity drawn, unscaled, whether or not a target names it."""

    @property
    def verdict(self) -> Outcome:
        return combine(interval.verdict for interval in self.intervals)

    @property
    def replicates(self) -> int:
        return max(interval.replicates for interval in self.intervals)


def combine(verdicts: Iterable[Outcome]) -> Outcome:
    """Any fail fails. Otherwise any inconclusive is inconclusive."""
    seen = set(verdicts)
    return "fail" if "fail" in seen else "inconclusive" if "inconclusive" in seen else "pass"


def decide(
    check: str, draw: Draw, targets: Sequence[Target], *, seed: int, looks: Looks = STANDARD
) -> Decision:
    """Judge the targets of one check. They share its replicates and divide its level equally.

    Raises InvalidReplicate, and lets any exception of ``draw`` through: the caller knows whether
    that is the subject's failure or enew's error.
    """
    level = looks.level / len(targets)
    moments: dict[str, Moments] = {}
    found: dict[int, Interval] = {}
    drawn = 0
    for size in looks.sizes():
        for block in range(drawn // looks.first, size // looks.first):
            replicates = draw(stream(seed, check, block), looks.first)
            for label, new in _summarise(replicates, targets, looks.first).items():
                moments[label] = moments.get(label, Moments()) + new
        drawn = size
        for index, target in enumerate(targets):
            if index not in found or found[index].verdict == "inconclusive":
                found[index] = judge(target, moments[target.label], level, seed)
        if combine(interval.verdict for interval in found.values()) != "inconclusive":
            break
    return Decision(list(found.values()), moments)


def _summarise(
    replicates: Mapping[str, ArrayLike], targets: Sequence[Target], n: int
) -> dict[str, Moments]:
    arrays = {label: np.asarray(values, dtype=float) for label, values in replicates.items()}
    for label, values in arrays.items():
        if values.shape != (n,):
            raise InvalidReplicate(f"{label}: expected {n} replicates, got shape {values.shape}")
        if not (np.abs(values) <= LARGEST).all():
            raise InvalidReplicate(f"{label}: a replicate is NaN or infinite, or beyond {LARGEST}")
    for target in targets:
        values = arrays[target.label]
        if target.binary and ((values != 0) & (values != 1)).any():
            raise InvalidReplicate(f"{target.label}: a replicate is neither 0 nor 1")
        if target.bounds and (values.min() < target.bounds[0] or values.max() > target.bounds[1]):
            raise InvalidReplicate(f"{target.label}: a replicate lies outside {target.bounds}")
    return {label: Moments.of(values) for label, values in arrays.items()}


def judge(target: Target, moments: Moments, level: float, seed: int) -> Interval:
    """The evidence on one target at one look."""
    method, ends = _interval(target, moments, level)
    mean, low, high = ((x - target.shift) / target.scale for x in (moments.mean, *ends))
    low, high = low - target.widening, high + target.widening
    verdict = _verdict(low, high, target.region)
    reason = HEAVY_TAIL if math.isinf(high) else "budget"
    interval = Interval(
        label=target.label,
        verdict=verdict,
        reason=reason if verdict == "inconclusive" else "",
        replicates=moments.n,
        mean=mean,
        low=low,
        high=high,
        region=target.region,
        method=method,
        level=level,
        seed=seed,
        guarantee="exact" if target.binary or target.bounds else "approximate",
        shift=target.shift,
        scale=target.scale,
        expected=target.expected,
    )
    if target.centre is None or math.isinf(high):
        return interval
    equality = {
        "certified_bound": max(target.centre - low, high - target.centre),
        "detectable_effect": target.region[1] - target.centre + (high - low),
        "offset_within_margin": verdict == "pass" and not low <= target.centre <= high,
    }
    return interval.model_copy(update=equality)


def _interval(target: Target, moments: Moments, level: float) -> tuple[str, tuple[float, float]]:
    if target.binary:
        successes = round(moments.mean * moments.n)
        return "Clopper–Pearson", clopper_pearson(successes, moments.n, level)
    if target.bounds:
        span = target.bounds[1] - target.bounds[0]
        return "empirical Bernstein", empirical_bernstein(moments, span, level)
    return "skew-corrected t", skew_corrected_t(moments, level)


def _verdict(low: float, high: float, region: tuple[float, float]) -> Outcome:
    if region[0] < low and high < region[1]:
        return "pass"
    return "fail" if high < region[0] or low > region[1] else "inconclusive"
