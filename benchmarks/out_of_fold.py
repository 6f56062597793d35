"""Judge each leak and each honest pipeline as out-of-fold, on a new table for each seed.

    python benchmarks/out_of_fold.py [--seeds 20] [WORD ...]

Needs scikit-learn and imbalanced-learn. Exits with 1 unless every leak fails and every honest
pipeline passes with no warning, each within 40 calls.
"""

import argparse
import statistics
import time
from collections import Counter
from functools import partial

import out_of_fold_pairs as pairs
from threadpoolctl import threadpool_limits

import enew
from enew.properties.procedures.pipelines import label_causes

MOST_CALLS = 40
CAUSES = {
    "carried": label_causes.CARRIED_MODEL.advice,
    "gaps": label_causes.FILLED_GAPS.advice,
    "categories": label_causes.ENCODED_CATEGORIES.advice,
    "trained on": label_causes.FOLLOWS_LABEL.advice,
}
BOTH = ("binary", "quantity")
PAIRS = [
    *((f, target, None) for f in (pairs.selection, pairs.target_encoding) for target in BOTH),
    *((f, target, None) for f in (pairs.duplication, pairs.best_of_six) for target in BOTH),
    *((pairs.early_stopping, target, None) for target in BOTH),
    *((f, "binary", None) for f in (pairs.smote, pairs.threshold)),
    *((f, "binary", None) for f in (pairs.reused_model, pairs.class_mean_imputation)),
    *((pairs.patients, target, "group") for target in BOTH),
    *((f, "quantity", "time") for f in (pairs.shuffled_time, pairs.centred_mean_of_y)),
    (pairs.centred_mean_of_x, "quantity", "time"),
]
HONEST = [
    (pairs.named_columns, "classes", None),
    (pairs.encoder_in_pipeline, "quantity", None),
    (pairs.stratified_groups, "binary", "group"),
    (pairs.nested_search, "quantity", None),
    (pairs.boosting_with_inner_stop, "binary", None),
    (pairs.seeded_forest, "classes", None),
]


def judged(pipeline, target, context, seeds, wanted):
    """A cell of the table, and whether every seed had the wanted outcome."""
    outcomes, causes, calls = Counter(), Counter(), []
    for seed in range(seeds):
        named = {context: context} if context else {}
        data = pairs.table(target, seed, context)
        run = enew.check(pipeline, "out-of-fold", data=data, truth="y", seed=seed, **named)
        verdicts = ("fail", "error", "inconclusive", "warn", "pass")
        outcomes[next(verdict for verdict in verdicts if run.counts[verdict])] += 1
        calls.append(run.cases)
        for finding in run.findings:
            named = [name for name, text in CAUSES.items() if finding.diagnosis == text]
            causes.update(f"cause: {name}" for name in named)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in (outcomes + causes).items())
    cell = f"{tally} | {statistics.median(calls):g} ({max(calls)})"
    return cell, outcomes[wanted] == seeds and max(calls) <= MOST_CALLS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the pipelines whose names hold one")
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    print("| pipeline | target | leak | calls | honest | calls |\n|---|---|---|---|---|---|")
    met = []
    for row in PAIRS + HONEST:
        pipeline, *data = row
        if not any(word in pipeline.__name__ for word in options.words or [""]):
            continue
        leak = " | ", True
        if row in PAIRS:
            leak = judged(partial(pipeline, leak=True), *data, options.seeds, "fail")
        honest = judged(pipeline, *data, options.seeds, "pass")
        print(f"| {pipeline.__name__} | {data[0]} | {leak[0]} | {honest[0]} |", flush=True)
        met += [leak[1], honest[1]]
    print(f"{time.process_time():.0f} CPU seconds")
    return 0 if all(met) else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
