"""Are faults behind a gate found, and their right twins left alone?

    python benchmarks/gates.py [NAME...]

Exits with 1 if a twin is accused.
"""

import runpy
import sys
from collections import Counter
from pathlib import Path

import enew

FILE = Path(__file__).with_name("gated_functions.py")
PAIRS = runpy.run_path(str(FILE))["PAIRS"]


def failures(formula, function):
    run = enew.check(f"{FILE}:{function.__name__}", formula, jobs=1)
    said = [f"{f.id}: {f.summary} {f.diagnosis}" for f in run.findings if f.verdict == "fail"]
    errors = [f"error in {r.id}: {r.summary}" for r in run.results if r.verdict == "error"]
    has_a_gate = any(finding.gate for finding in run.findings)
    return said, errors, has_a_gate, run.seconds


def outcome(pair):
    formula, wrong, right, fault = pair
    found, errors, has_a_gate, seconds = failures(formula, wrong)
    accused, more_errors, _, more_seconds = failures(formula, right)
    lines = [
        f"{'found' if found else 'MISSED'}: {wrong.__name__} ({seconds:.0f} s). {fault}",
        *found,
    ]
    lines += [f"TWIN ACCUSED ({more_seconds:.0f} s): {each}" for each in accused]
    print(*lines, *errors, *more_errors, sep="\n    ", file=sys.stderr, flush=True)
    return Counter(pairs=1, found=bool(found), gate=has_a_gate, accused=bool(accused))


def main(names):
    chosen = [pair for pair in PAIRS if not names or pair[1].__name__ in names]
    total = sum(map(outcome, chosen), Counter())
    print("| pairs | wrong ones found | with their gate stated | twins accused |")
    print("|--:|--:|--:|--:|")
    print(f"| {total['pairs']} | {total['found']} | {total['gate']} | {total['accused']} |")
    return int(total["accused"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
