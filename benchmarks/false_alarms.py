"""Correct metrics in many styles must never fail:  python benchmarks/false_alarms.py [SEEDS]"""

import runpy
import sys
from collections import Counter
from pathlib import Path

import enew

CORRECT = runpy.run_path(str(Path(__file__).parents[1] / "tests/core/correct.py"))["CORRECT"]


def main(seeds: int) -> int:
    alarms = 0
    warnings: Counter[str] = Counter()
    for seed in range(seeds):
        for name, (function, formula) in CORRECT.items():
            run = enew.check(function, formula, seed=seed)
            warnings.update(f"{name}: {f.id}" for f in run.findings if "/as-" not in f.id)
            for result in run.results:
                if result.verdict in ("fail", "error"):
                    alarms += 1
                    print(f"seed {seed}, {name}: {result.id}: {result.summary}", flush=True)
                    print(f"    {result.counterexample}")
    print(f"{alarms} false alarms from {len(CORRECT)} implementations on {seeds} seeds.")
    print("Warnings on the base domain:", *(f"{w} ({n})" for w, n in warnings.items()), sep="\n  ")
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 20))
