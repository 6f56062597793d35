"""The comparison of one answer with the right one."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from enew.estimators.spec.exact import Exact, ExactCurve
from enew.properties.metrics import answers, curve_points
from enew.properties.metrics.case import Case

Fault = Literal["value", "precision", "crash", "refusal", "undefined", "mutation", "invalid"]
SLIGHT = 0.005
"""An error below this share of the value does not show in the first digits."""


class Requirement(NamedTuple):
    """What a law asks for, where no right value is known to show in its place."""

    text: str
    data: dict[str, Any]
    """For the script that reproduces the failure."""
    got: Any


@dataclass(frozen=True)
class Judgement:
    """Where an answer cannot be judged, there is None in its place."""

    verdict: Literal["pass", "warn", "fail"]
    case: Case
    """The input whose answer is at fault."""
    expected: Exact
    share: float = 0.0
    """The error, as a share of the tolerance."""
    tolerance: float | None = None
    fault: Fault = "value"
    note: str = ""
    obvious: bool = True
    """The error shows in the first digits. A reader is better persuaded by such a case."""
    requirement: Requirement | None = None
    error: float = math.inf
    """Of a wrong value, as a share of the right one or of 1, whichever is larger."""
    accepted: str = ""
    """On a pass: the id of the accepted finding that explains the wrong answer."""

    @property
    def holds(self) -> bool:
        return self.verdict == "pass"

    @property
    def severity(self) -> tuple[int, bool]:
        return ("pass", "warn", "fail").index(self.verdict), self.obvious and not self.holds


def distance(value: Any, expected: Exact, by_point: bool = False) -> NDArray[Any] | float:
    """Infinite where the value has another shape. ``by_point`` is a curve's layout."""
    if isinstance(value, float) and isinstance(expected, Fraction):
        return abs(value - float(expected))
    if isinstance(expected, ExactCurve):
        curve = curve_points.read(value, expected, by_point)
        return curve_points.distance(curve[0], expected) if curve else math.inf
    got, exact = answers.floats(value), as_floats(expected)
    if got is None or np.squeeze(got).shape != np.squeeze(exact).shape:
        return math.inf
    return np.asarray(np.abs(got.reshape(np.shape(exact)) - exact))


def as_floats(exact: Any) -> Any:
    return float(exact) if isinstance(exact, Fraction | int) else np.asarray(exact, np.float64)
