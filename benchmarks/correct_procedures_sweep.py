"""Judge correct splitters, resamplers and decomposition tools on many seeds.

    python benchmarks/correct_procedures_sweep.py [--seeds 20] [FORMULA ...]

Exits 1 if any of them gets a verdict other than pass or skip.
"""

import argparse
import runpy
import time
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits

import enew

EXAMPLES = Path(__file__).parents[1] / "tests" / "correct_procedures.py"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("formulas", nargs="*")
    options = parser.parse_args()
    seeds = options.seeds
    total = Counter()
    print("| implementation | as | CPU seconds a run | verdicts |\n|---|---|---|---|")
    for formula, subject in runpy.run_path(str(EXAMPLES))["CORRECT"]:
        if options.formulas and formula not in options.formulas:
            continue
        started = time.process_time()
        verdicts = sum(
            (enew.check(subject, formula, seed=s).counts for s in range(seeds)), Counter()
        )
        seconds = (time.process_time() - started) / seeds
        print(f"| {subject.__name__} | {formula} | {seconds:.1f} | {dict(verdicts)} |", flush=True)
        total += verdicts
    print(f"\nIn all: {dict(total)}")
    return 0 if set(total) <= {"pass", "skip"} else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
