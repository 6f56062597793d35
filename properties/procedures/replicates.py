"""Monte Carlo replicates, which a baseline can draw again from one stored seed."""

from collections.abc import Callable, Mapping

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Context

Sample = Callable[[Tested, np.random.RandomState, Inputs], Array]
"""Calls the subject for one block of ``case["block"]`` independent replicates."""
Observe = Callable[[Array, Inputs], Mapping[str, Array]]
"""Turns replicates into the labelled outcomes whose means a law is about."""


def seeds(rng: np.random.RandomState, case: Inputs) -> list[int]:
    """Far apart, since a right subject may use seed + b for its b-th resample."""
    return [int(seed) for seed in rng.randint(2**30, size=int(case["block"]))]


def consecutive_seeds(rng: np.random.RandomState, case: Inputs) -> range:
    """As people use them to repeat a split."""
    first = int(rng.randint(2**31 - case["block"]))
    return range(first, first + case["block"])


def draw(f: Tested, sample: Sample, case: Inputs, start: int, stop: int) -> Array:
    """Replicates ``start`` to ``stop``. RandomState gives the same ones in every NumPy."""
    size = case["block"]
    blocks = range(start // size, (stop - 1) // size + 1)
    for block in blocks:
        if block not in f.blocks:
            f.blocks[block] = sample(f, np.random.RandomState([case["stream"], block]), case)
    return np.concatenate([f.blocks[block] for block in blocks])[start % size :][: stop - start]


def drawn(f: Tested) -> Array:
    """Every replicate of the family so far."""
    return np.concatenate([f.blocks[block] for block in sorted(f.blocks)])


def averages(values: Array, predicted: float) -> bool:
    """The mean is known to a few percent, and it is the one that a mistake predicts."""
    error = np.std(values) / np.sqrt(len(values))
    size = max(abs(predicted), 1e-6)
    return bool(abs(np.mean(values) - predicted) <= 4 * error + 0.02 * size and error < size / 16)


def near(label: str, truth: float, margin: float, *, reach: tuple[float, float] = (0, 0)) -> Target:
    """The mean is ``truth`` ± ``margin``, plus the ``reach`` of accepted variants on each side."""
    return Target(label, (truth - reach[0] - margin, truth + reach[1] + margin), centre=truth)


def experiment(context: Context, block: int, **inputs: object) -> list[Inputs]:
    """The single case of a Monte Carlo family."""
    return [{"margin": context.margin, **inputs, "block": block, "stream": context.seed()}]
