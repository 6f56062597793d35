"""Units of work, and the seeding that makes their order irrelevant."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from enew.properties.records.run import Result


@dataclass(frozen=True)
class Unit:
    """Checks that share their inputs, and so run together."""

    checks: tuple[str, ...]
    run: Callable[[], list[Result]]
    """Gives one result for each check."""
    slots: int = 0
    """How many of the checks are Monte Carlo, each with a share of the error budget."""
    seconds: float = 0.05
    """A rough cost, so that long units start first."""


def stream(seed: int, name: str, block: int = 0) -> np.random.Generator:
    """The random numbers that belong to one name, whatever else runs."""
    digest = int.from_bytes(hashlib.sha256(name.encode()).digest()[:16], "little")
    return np.random.default_rng([seed, digest, block])
