"""Peak memory against the number of replicates or resamples.

    python benchmarks/memory.py

Each job runs at two sizes, ten times apart. The growth for each further replicate should be no
more than a few copies of what the result keeps for it.
"""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import Looks, decide, positive
from enew.properties.theory.scenarios import CAPPED, CUBIC, WAVY

SCORES = np.random.default_rng(0).normal(size=1000)
LABELS = np.arange(1000) % 2
RIDGE = est.Ridge(1, 4)


def undecided(n: int) -> Any:
    def draw(rng: np.random.Generator, size: int) -> dict[str, Any]:
        return {"d": rng.standard_normal(size)}

    return decide("memory", draw, [positive("d")], seed=0, looks=Looks(largest=n))


# The job, its smaller size, and the bytes that its result keeps for each replicate.
JOBS: dict[str, tuple[Callable[[int], Any], int, int]] = {
    "expected_errors, ridge": (
        lambda n: est.expected_errors(RIDGE, CUBIC, 10, est.Simulation(n)),
        10_000,
        24,
    ),
    "expected_errors, forest": (
        lambda n: est.expected_errors(est.Forest(2), CAPPED, 10, est.Simulation(n)),
        2000,
        24,
    ),
    "expected_errors, k-NN": (
        lambda n: est.expected_errors(est.NearestNeighbours(5), WAVY, 50, est.Simulation(n)),
        2000,
        24,
    ),
    "bias_variance, ridge": (
        lambda n: est.bias_variance(RIDGE, CUBIC, 10, est.Simulation(n)),
        10_000,
        32,
    ),
    "e_new": (lambda n: est.e_new(RIDGE.fit([0, 1], [0, 1]), CUBIC, est.Simulation(n)), 10_000, 8),
    "bootstrap, mean": (lambda n: est.bootstrap(SCORES, np.mean, n), 10_000, 8),
    "bootstrap, roc_auc": (lambda n: est.bootstrap((LABELS, SCORES), est.roc_auc, n), 2000, 8),
    "jackknife, mean": (lambda n: est.jackknife(np.arange(n * 1.0), np.mean), 1000, 8),
    "the decision rule": (undecided, 131_072, 0),
}


def peak(job: Callable[[int], Any], size: int) -> int:
    tracemalloc.start()
    job(size)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


if __name__ == "__main__":
    print("| job | replicates | peak | at ten times | bytes a further replicate | kept |")
    print("|---" * 6 + "|")
    for name, (job, size, kept) in JOBS.items():
        job(size)  # imports are not part of the job
        small, large = peak(job, size), peak(job, 10 * size)
        peaks = f"{small / 2**20:.2f} MiB | {large / 2**20:.2f} MiB"
        print(f"| {name} | {size:,} | {peaks} | {round((large - small) / (9 * size))} | {kept} |")
