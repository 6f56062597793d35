"""Is every finding of the built-in subjects listed as known?

    python benchmarks/known.py [--python EXE] [--seeds N] [--only GLOB] [--record] SUBJECT...

--record stores the known findings' values, by which a later release is recognised as unchanged.
Exits with 1 if a finding is not listed.
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import enew
from enew.findings.known import Recorded
from enew.properties.engine.selection import selector
from enew.properties.records.accepted import AcceptedFinding
from enew.reports.explanation import got_and_exact

FOLDER = Path(enew.__file__).parent / "subjects" / "recorded"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+")
    parser.add_argument("--python")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    unlisted, selects = 0, selector(options.only)
    for name in options.subjects:
        file = FOLDER / f"{name}.json"
        kept = Recorded.model_validate_json(file.read_bytes()).findings if file.exists() else {}
        entries = {id: each for id, each in kept.items() if not selects(each.check)}
        # A quick run has other inputs, and may give a fault another name.
        for effort, seed in product(("quick", "standard"), reversed(range(options.seeds))):
            run = enew.check(
                name,
                python=options.python,
                seed=seed,
                effort=effort,
                jobs=options.jobs,
                only=options.only,
            )
            version = run.subjects[0].version
            print(f"{name} {version}, {effort}, seed {seed}: {dict(run.counts)}", flush=True)
            for result in {r.summary: r for r in run.results if r.verdict == "error"}.values():
                print(f"  error {result.id}: {result.summary}")
            for finding in run.findings:
                fields = finding.model_dump(include={"id", "verdict", "check", "counterexample"})
                if finding.counterexample and str(finding.counterexample.got).startswith("raises"):
                    # Only the type is compared, and a message may hold this machine's paths.
                    fields["counterexample"]["got"] = finding.counterexample.got.partition(":")[0]
                entries[finding.id] = AcceptedFinding(**fields, subject=name, reason="")
                if finding.status == "new":
                    unlisted += 1
                    example = finding.counterexample
                    print(f"  {finding.verdict} {finding.id} in {finding.check}:", end=" ")
                    shown = example and f"{example.shown[:300]}; {got_and_exact(example)[:200]}."
                    print(shown or finding.summary, finding.diagnosis)
        if options.record and entries:
            recorded = Recorded(version=version, findings=dict(sorted(entries.items())))
            FOLDER.mkdir(exist_ok=True)
            file.write_text(recorded.model_dump_json(exclude_defaults=True) + "\n")
    return int(unlisted > 0)


if __name__ == "__main__":
    sys.exit(main())
