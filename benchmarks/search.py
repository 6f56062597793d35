"""Which planted faults does only the search find?  python benchmarks/search.py [SEEDS]

Each fault runs once with every check, and is counted by the families whose checks fail.
"""

import runpy
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import enew

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
metrics = runpy.run_module("core.test_laws")
procedures = runpy.run_module("procedures.test_planted_faults")
correct, faults = metrics["correct"], procedures["faults"]
SEARCHES = ("search", "call-sequences")


def r2_in_one_pass_if_weighted(y, p, sample_weight=None):
    if sample_weight is None:
        return correct.r2_in_two_passes(y, p)
    w = sample_weight
    return 1 - w @ (y - p) ** 2 / (w @ y**2 - (w @ y) ** 2 / w.sum()) if np.ptp(y) else np.nan


def auc_that_clips_if_weighted(y, s, sample_weight=None):
    return correct.auc_by_broadcasting(
        y, s if sample_weight is None else s.clip(0, 1), sample_weight
    )


def auc_that_rounds_long_inputs(y, s):
    return correct.auc_by_mid_ranks(y, s.round(6) if len(y) > 200 else s)


def mae_that_drops_weights_on_long_inputs(y, p, sample_weight=None):
    return np.average(abs(y - p), weights=sample_weight if len(y) <= 128 else None)


def mse_in_float32_on_mid_sized_inputs(y, p):
    return np.mean((np.float32(y) - np.float32(p) if 300 <= len(y) < 500 else y - p) ** 2)


def macro_recall_counting_absent_classes_if_weighted(y, p, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else sample_weight
    seen = [k for k in np.unique(y) if w[y == k].any()]
    recalls = [np.average(p[y == k] == k, weights=w[y == k]) for k in seen]
    return np.sum(recalls) / (len(seen) if sample_weight is None else len(seen) + len({*p} - {*y}))


class KeepsMergedRowsPastAReset(correct.StoringAuc):
    def __init__(self):
        self.batches, self.merged = [], []

    def merge(self, other):
        self.merged += other.batches

    def compute(self):
        y, s = map(np.concatenate, zip(*self.batches, *self.merged, strict=True))
        return correct.auc_by_mid_ranks(y, s)

    def reset(self):
        self.batches = []


COMBINED = [
    ("r2", r2_in_one_pass_if_weighted),
    ("roc-auc", auc_that_clips_if_weighted),
    ("roc-auc", auc_that_rounds_long_inputs),
    ("mae", mae_that_drops_weights_on_long_inputs),
    ("mse", mse_in_float32_on_mid_sized_inputs),
    ("recall:macro", macro_recall_counting_absent_classes_if_weighted),
    ("accuracy", metrics["CachesPastAMerge"]),
    ("roc-auc", KeepsMergedRowsPastAReset),
    ("kfold", faults.caps_the_number_of_folds),
    ("holdout", faults.holds_out_at_least_a_tenth),
    ("jackknife-variance", faults.jackknife_that_drops_ties_in_longer_data),
]
SINGLE = [
    (row[1], row[0])
    for row in (*metrics["PLANTED"].values(), *metrics["HIDDEN"].values(), *metrics["NAMED"])
    if row[0] is not metrics["CachesPastAMerge"]
]


def found_by(formula, fault, effort, seed):
    def catches(*only):
        run = enew.check(fault, formula, effort=effort, seed=seed, only=only)
        return {r.family in SEARCHES for r in run.results if r.verdict == "fail"}

    # The Monte Carlo families of a splitter take long, and do not look at these laws.
    laws = ("partition", "fold-sizes", "test-size") if formula in ("kfold", "holdout") else ("*",)
    kinds = catches(*(f"*/{law}/*" for law in laws))
    return "families" if False in kinds else "search only" if kinds else "neither"


def main(seeds: int) -> None:
    print("| Faults | Effort | Runs | Found by the families | By the search alone | By neither |")
    print("|---|---|---|---|---|---|")
    for name, planted, effort, runs in (
        ("Of one hazard", SINGLE, "standard", 1),
        ("Combined", COMBINED, "standard", seeds),
        ("Combined", COMBINED, "deep", 1),
    ):
        outcomes = [(row, found_by(*row, effort, seed)) for row in planted for seed in range(runs)]
        counts = Counter(outcome for _, outcome in outcomes)
        cells = [counts[kind] for kind in ("families", "search only", "neither")]
        print(
            f"| {name} | {effort} | {len(outcomes)} | {' | '.join(map(str, cells))} |", flush=True
        )
        for (_, fault), outcome in outcomes:
            if outcome != "search only" and planted is COMBINED:
                print(f"  {outcome}: {fault.__name__}", file=sys.stderr)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
