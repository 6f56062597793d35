"""Whether a resampler computes in single precision, and the error that rounding can explain."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from enew.properties.engine.tolerance import rounding
from enew.properties.procedures.broken import Array, Inputs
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
