"""Judge correct splitters, resamplers, intervals, tests and decomposition tools on many seeds.

    python benchmarks/correct_procedures_sweep.py [--seeds 20] [--reference] [FORMULA ...]

Exits 1 if any of them gets a verdict other than pass or skip.
"""

import argparse
import runpy
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from threadpoolctl import threadpool_limits

import enew
from enew.properties.procedures.reference import ESTIMATORS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

TESTS = Path(__file__).parents[1] / "tests"


def examples():
    files = (TESTS / f"correct_{name}.py" for name in ("procedures", "splitters", "inference"))
    return [pair for file in files for pair in runpy.run_path(str(file))["CORRECT"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--reference", action="store_true", help="judge enew.estimators instead")
    parser.add_argument("formulas", nargs="*")
    options = parser.parse_args()
    subjects = ESTIMATORS.items() if options.reference else examples()
    chosen = [pair for pair in subjects if not options.formulas or pair[0] in options.formulas]
    verdicts, seconds = defaultdict(Counter), Counter()
    for seed in range(options.first, options.first + options.seeds):
        for formula, subject in chosen:
            name, started = getattr(subject, "func", subject).__name__, time.process_time()
            run = enew.check(subject, formula, seed=seed)
            seconds[name, formula] += time.process_time() - started
            verdicts[name, formula] += run.counts
            for result in run.results:
                if result.verdict not in ("pass", "skip"):
                    print(f"{name}, seed {seed}: {result.id}: {result.verdict}: {result.summary}")
        total = sum(verdicts.values(), Counter())
        print(f"Up to seed {seed}: {dict(total)}", file=sys.stderr)
    print("| implementation | as | CPU seconds a run | verdicts |\n|---|---|---|---|")
    for key, counts in verdicts.items():
        print(f"| {' | '.join(key)} | {seconds[key] / options.seeds:.1f} | {dict(counts)} |")
    return 0 if set(total) <= {"pass", "skip"} else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
