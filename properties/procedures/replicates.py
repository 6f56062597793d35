"""Monte Carlo replicates that a script can draw again from one stored seed."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from enew.properties.procedures.broken import Array, Broken, Inputs, Tested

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


def mean_is_right(f: Tested, sample: Sample, observe: Observe, **case: Any) -> None:
    """Repeat an experiment that failed, and see whether its mean is still far from the truth."""
    outcomes = observe(draw(f, sample, case, 0, case["replicates"]), case)[case["outcome"]]
    mean = float(np.mean(outcomes))
    if not case["accept"][0] <= mean <= case["accept"][1]:
        summary = f"{case['outcome']}: {mean:.4g} on average, where {case['truth']:.4g} is right."
        raise Broken("wrong-mean", summary, mean, case["truth"])
