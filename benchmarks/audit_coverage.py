"""How often do an audit's 95% intervals cover the true value?

    python benchmarks/audit_coverage.py [--files N] [--seed N] [--only TEXT] [--all] [--unseen]

Coverage is the share of the printed intervals that hold the true value. Each row gives the lowest
and the highest among its formulas, and the largest share of files in which one was withheld. --all
gives every formula a row. Exits 1 if any coverage is under 0.92. --unseen runs other scenarios,
in which many files lack the rows that decide the true value.
"""

import argparse
import math
import sys
from collections import defaultdict

import numpy as np
from audit_scenarios import SCENARIOS, UNSEEN
from threadpoolctl import threadpool_limits

from enew.audit.by_class import by_class
from enew.audit.comparisons import compare
from enew.audit.intervals import measure
from enew.audit.mean_result import AUDITED
from enew.audit.resampling import Units

LEAST_COVERAGE = 0.92
KINDS = ("value", "difference", "class")


def true_values(models, formulas):
    """For each kind of interval and each formula, its value on a population."""
    first, second = ({f.id: data.value(f) for f in formulas} for data in models)
    found = {("value", id): value for id, value in first.items()}
    found |= {("difference", id): second[id] - value for id, value in first.items()}
    if labels := models[0].labels:
        for k in range(len(models[0].classes)):
            true, called = labels.truth == k, labels.output == k
            weight = np.ones(len(true)) if labels.weight is None else labels.weight
            right, true, called = weight @ (true & called), weight @ true, weight @ called
            found["class", f"tpr of {k}"] = right / true
            found["class", f"precision of {k}"] = right / called
            found["class", f"f1 of {k}"] = 2 * right / (true + called)
    if models[0].class_scores:
        for k, one in enumerate(models[0].against_the_rest()):
            found["class", f"roc-auc of {k}"] = one.value(AUDITED["roc-auc"])
    return found


def printed_intervals(models, formulas):
    """What an audit prints, or None where it withholds an interval."""
    units = Units.of(models[0])
    shown = [*formulas, AUDITED["jaccard"]] if models[0].binary else formulas  # F1's comes from it
    measured = [measure(data, shown, formulas, units) for data in models]
    found = {("value", f.id): measured[0].intervals[f.id].ends for f in formulas}
    found |= {("difference", d.formula): d.interval for d in compare(measured, formulas, units)}
    for one in by_class(models[0], units):
        found |= {("class", f"{id} of {one.name}"): one.intervals.get(id) for id in one.values}
    return found


def coverage(scenario, ids, files, rng):
    """For each kind and formula, the coverage and the share withheld."""
    formulas, covers = [AUDITED[id] for id in ids], defaultdict(list)
    population = scenario.population(rng)
    shared = population and true_values(population, formulas)
    for _ in range(files):
        models, own_population = scenario.file(rng)
        true = shared or true_values(own_population, formulas)
        for key, ends in printed_intervals(models, formulas).items():
            covers[key] += [ends[0] <= true[key] <= ends[1]] if ends else []
    return {
        key: (np.mean(hits) if hits else math.nan, 1 - len(hits) / files)
        for key, hits in covers.items()
    }


def cells(found):
    """A formula that never gets an interval, in any file, is left out."""
    printed = [(covered, withheld) for covered, withheld in found if withheld < 1]
    if not printed:
        return " | "
    covered, withheld = zip(*printed, strict=True)
    ends = dict.fromkeys(f"{end:.3f}" for end in (min(covered), max(covered)))
    return f"{'–'.join(ends)} | {max(withheld):.0%}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--only", default="")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--unseen", action="store_true")
    options = parser.parse_args()
    print("| Data | A value | Withheld | A difference | Withheld | A class's value | Withheld |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    missed = False
    for place, (name, (scenario, ids)) in enumerate(
        (UNSEEN if options.unseen else SCENARIOS).items()
    ):
        if options.only not in name:
            continue
        found = coverage(scenario, ids, options.files, np.random.default_rng([options.seed, place]))
        rows = {name: found}
        for (kind, id), (covered, withheld) in found.items():
            missed |= covered < LEAST_COVERAGE
            if options.all or covered < LEAST_COVERAGE:
                rows.setdefault(f"… {id}", {})[kind, id] = covered, withheld
        for title, some in rows.items():
            by_kind = (cells(v for (k, _), v in some.items() if k == kind) for kind in KINDS)
            print(f"| {title} | {' | '.join(by_kind)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
