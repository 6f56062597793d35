"""Correct metrics in many styles must never fail.

python benchmarks/false_alarms.py [SEEDS] [--first SEED] [--set styles|textbook|fields]
                                  [--only GLOB] [--effort quick]
"""

import argparse
import runpy
import sys
from collections import Counter
from pathlib import Path

import enew

TESTS = Path(__file__).parents[1] / "tests/core"
sys.path.insert(0, str(TESTS.parent))
_WRITTEN = runpy.run_path(str(TESTS / "correct_from_textbooks.py"))
_FIELDS = {*_WRITTEN["FIELDS"], "mase", "crps", "c-index", "dice"}
SETS = {
    "styles": runpy.run_path(str(TESTS / "correct.py"))["CORRECT"],
    "textbook": {n: pair for n, pair in _WRITTEN["TEXTBOOK"].items() if pair[1] not in _FIELDS},
    "fields": {n: pair for n, pair in _WRITTEN["TEXTBOOK"].items() if pair[1] in _FIELDS},
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="?", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--set", choices=SETS)
    parser.add_argument("--only", action="append", help="a glob over the checks")
    parser.add_argument("--effort", default="standard")
    options = parser.parse_args()
    chosen = {
        n: pair
        for key, each in SETS.items()
        if options.set in (None, key)
        for n, pair in each.items()
    }
    alarms = 0
    warnings: Counter[str] = Counter()
    for seed in range(options.first, options.first + options.seeds):
        for name, (function, formula) in chosen.items():
            run = enew.check(
                function, formula, seed=seed, effort=options.effort, only=options.only or ()
            )
            plain = (f for f in run.findings if "/as-" not in f.id and "/invalid" not in f.id)
            warnings.update(f"{name}: {finding.id}" for finding in plain)
            for finding in (f for f in run.findings if f.verdict == "fail"):
                print(f"seed {seed}, {name}: {finding.check}: {finding.counterexample}", flush=True)
            for result in (r for r in run.results if r.verdict == "error"):
                print(f"seed {seed}, {name}: {result.id}: {result.summary}", flush=True)
            alarms += run.exit_code != 0
        print(f"Up to seed {seed}: {alarms} false alarms from {len(chosen)} metrics.", flush=True)
    print("Warnings on the base domain:", *(f"{w} ({n})" for w, n in warnings.items()), sep="\n  ")
    return int(alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
