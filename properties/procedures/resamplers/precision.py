"""Whether a resampler computes in single precision, and the error that rounding can explain."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from enew.properties.engine.tolerance import UNIT_ROUNDOFF, rounding
from enew.properties.procedures.broken import Array, Broken, Inputs, behaves_like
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


def why_offset_matters(variance: Callable[[Array], float], precision: str) -> str:
    """A one-pass variance is off by about one rounding of the offset's square, at any offset."""
    x, offset = np.sqrt(np.arange(2.0, 14.0)), 8 * OFFSETS[precision] ** 0.5
    try:
        error = max(abs(variance(x + step * offset) - variance(x)) for step in (1, 1.1, 1.3))
    except Broken:
        error = 0
    cancels = 1 / 64 < error / (UNIT_ROUNDOFF[precision] * offset**2) < 256
    mistakes = {"E θ² − (E θ)², which cancels in floating point": cancels}
    return f"The same data near 0 get the right answer. {behaves_like(mistakes)}"


def why_unit_matters(got: Any, expected: Any, tolerance: float) -> str:
    """Tests what may have been done to the right answer."""
    forms = {
        "the answer is clipped at 0": np.maximum(expected, 0),
        "the answer is clipped to [0, 1]": np.clip(expected, 0, 1),
    }
    if np.any(got):  # any rounding turns a tiny answer into 0
        forms.update(
            {f"the answer is rounded to {d} decimals": np.round(expected, d) for d in range(9)}
        )
    fits = {form: np.allclose(got, value, 0, tolerance) for form, value in forms.items()}
    return behaves_like(fits)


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
