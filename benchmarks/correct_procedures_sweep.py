"""Judge correct splitters, resamplers, intervals, tests and decomposition tools on many seeds.

    python benchmarks/correct_procedures_sweep.py [--seeds 20] [--reference] [FORMULA ...]

Exits 1 if any of them gets a verdict other than pass or skip.
"""

import argparse
import runpy
import time
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits

import enew
from enew.properties.procedures.reference import ESTIMATORS

TESTS = Path(__file__).parents[1] / "tests"


def examples():
    files = (TESTS / f"correct_{name}.py" for name in ("procedures", "splitters", "inference"))
    return [pair for file in files for pair in runpy.run_path(str(file))["CORRECT"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--reference", action="store_true", help="judge enew.estimators instead")
    parser.add_argument("formulas", nargs="*")
    options = parser.parse_args()
    total = Counter()
    print("| implementation | as | CPU seconds a run | verdicts |\n|---|---|---|---|")
    for formula, subject in ESTIMATORS.items() if options.reference else examples():
        if options.formulas and formula not in options.formulas:
            continue
        started, verdicts = time.process_time(), Counter()
        for seed in range(options.seeds):
            run = enew.check(subject, formula, seed=seed)
            verdicts += run.counts
            for result in run.results:
                if result.verdict not in ("pass", "skip"):
                    print(f"seed {seed}: {result.id}: {result.verdict}: {result.summary}")
        seconds = (time.process_time() - started) / options.seeds
        name = getattr(subject, "func", subject).__name__
        print(f"| {name} | {formula} | {seconds:.1f} | {dict(verdicts)} |", flush=True)
        total += verdicts
    print(f"\nIn all: {dict(total)}")
    return 0 if set(total) <= {"pass", "skip"} else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
