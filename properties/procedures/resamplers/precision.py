"""Whether a resampler computes in single precision, and the error that rounding can explain."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.law import Broken, Suspects
from enew.properties.engine.tolerance import UNIT_ROUNDOFF, rounding
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.procedure import Context, Probe

OFFSETS = {"float64": 2.0**27, "float32": 2.0**10}
"""Where a one-pass variance has lost every digit and a sound one has kept a few."""


def precision_of(spread: Callable[[Array], float]) -> tuple[str, Any]:
    """``spread`` scales with the data, apart from rounding, whose size gives the precision."""
    x = np.sqrt(np.arange(2.0, 14.0))
    base = spread(x)
    error = max(abs(spread(factor * x) / factor - base) for factor in (0.7, 1.1, 1.3))
    precision = "float32" if 1e-11 * base < error < 1e-4 * base else "float64"
    return precision, precision


def precision_probe(identify: Callable[..., tuple[str, Any]]) -> Probe:
    choices = {"float64": "", "float32": "It computes in single precision."}
    return Probe("precision", choices, identify, "the rounding error when the data are rescaled")


def statistic_error(magnitude: float, n: int, precision: str) -> float:
    """The most that rounding moves a mean of n terms of this size."""
    return rounding(n, precision) * magnitude


def as_cancellation(broken: Broken, variance: Callable[[Array], float], precision: str) -> Broken:
    broken.cause = "cancellation"
    broken.explained("The same data near 0 get the right answer.")
    return broken.suspecting(why_offset_matters, variance, precision)


def why_offset_matters(variance: Callable[[Array], float], precision: str) -> Suspects:
    """A one-pass variance is off by about one rounding of the offset's square, at any offset."""
    x, offset = np.sqrt(np.arange(2.0, 14.0)), 8 * OFFSETS[precision] ** 0.5
    error = max(abs(variance(x + step * offset) - variance(x)) for step in (1, 1.1, 1.3))
    cancels = 1 / 64 < error / (UNIT_ROUNDOFF[precision] * offset**2) < 256
    return {Mistake("one-pass", "E θ² − (E θ)², which cancels in floating point"): cancels}


def why_unit_matters(broken: Broken) -> Suspects:
    """Tests what may have been done to the right answer."""
    got, expected = np.asarray(broken.got), np.asarray(broken.expected)
    forms = {
        Mistake("floored", "the answer is clipped at 0"): np.maximum(expected, 0),
        Mistake("clipped", "the answer is clipped to [0, 1]"): np.clip(expected, 0, 1),
    }
    for places in range(9 if np.any(got) else 0):  # any rounding turns a tiny answer into 0
        rounded = Mistake(f"rounded-value={places}", f"the answer is rounded to {places} decimals")
        forms[rounded] = np.round(expected, places)
    return {
        form: np.allclose(got, value, 0, broken.tolerance or 0) for form, value in forms.items()
    }


def changes_of_unit(context: Context) -> Iterator[Inputs]:
    """32 eighths, scaled by powers of 2 and shifted, so that every mean stays exact."""
    precision = context.convention("precision")
    changes = [(2.0, 0.0), (1.0, -8.0), (2.0**-30, 0.0), (2.0**30, 0.0), (1.0, OFFSETS[precision])]
    rng, seed = np.random.default_rng(0), 1
    for _ in range(1 + context.cases // 16):
        x = (rng.integers(0, 40, 32) / 8).tolist()
        for scale, shift in changes:
            yield {"x": x, "scale": scale, "shift": shift, "seed": seed, "precision": precision}
        rng, seed = context.rng, context.seed()
