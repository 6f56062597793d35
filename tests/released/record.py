"""The check ids, verdicts and finding ids of release 21fb1c6, which users' baselines hold.

record.txt and baseline.toml were written by that release, with
`PYTHONPATH=tests python tests/released/record.py`, and are never regenerated.
"""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from core import test_laws as metrics
from procedures import test_planted_faults as procedures

import enew

RECORD = Path(__file__).with_name("record.txt")
BASELINE = Path(__file__).with_name("baseline.toml")
VARIES = "varies"
"""In place of an outcome that depends on the seed. Only the id of such a check is held."""


def planted(name, formula, fault, **options):
    return name, partial(enew.check, enew.Subject(name, {formula: fault}), **options)


RUNS = dict(
    [
        *((name, partial(enew.check, name, jobs=1)) for name in ("reference", "sklearn")),
        *(planted(f"law-{law}", row[1], row[0]) for law, row in metrics.PLANTED.items()),
        *(planted(f"family-{family}", row[1], row[0]) for family, row in metrics.HIDDEN.items()),
        *(planted(f"cause-{row[2]}", row[1], row[0]) for row in metrics.NAMED),
        *(
            planted(
                f"{check}-{fault.__name__}",
                check.split("/")[0],
                fault,
                only=check,
                effort="standard" if fault in procedures.SLIGHT else "quick",
            )
            for check, fault, _ in procedures.PLANTED
        ),
    ]
)


def outcomes(run):
    return {result.id: f"{result.verdict} {result.finding or ''}".strip() for result in run.results}


def read():
    """By subject, each check's outcome. A line lists the ids that differ in their last part."""
    record = defaultdict(dict)
    for line in RECORD.read_text().splitlines():
        if line.startswith("# "):
            checks = record[line[2:]]
            continue
        starts, outcome, ends = line.split(" | ")
        checks |= {f"{start}/{end}": outcome for start in starts.split() for end in ends.split()}
    return dict(record)


def lines(name, runs):
    first, *others = map(outcomes, runs)
    ends, starts = defaultdict(list), defaultdict(list)
    for check, outcome in first.items():
        start, _, end = check.rpartition("/")
        steady = all(other[check] == outcome for other in others)
        ends[start, outcome if steady else VARIES].append(end)
    for (start, outcome), listed in ends.items():
        starts[outcome, " ".join(listed)].append(start)
    return [f"# {name}", *(" | ".join([" ".join(some), *rest]) for rest, some in starts.items())]


def on_seeds(name):
    of_a_metric = name.startswith(("law-", "family-", "cause-"))
    return [RUNS[name](seed=seed) for seed in range(4 if of_a_metric else 1)]


if __name__ == "__main__":
    from enew.findings.accepting import accept

    text = []
    with ProcessPoolExecutor(2) as pool:
        for name, runs in zip(RUNS, pool.map(on_seeds, RUNS), strict=True):
            text += lines(name, runs)
            if name not in ("reference", "sklearn"):
                accept(runs[0], "planted", BASELINE)
    RECORD.write_text("\n".join(text) + "\n")
