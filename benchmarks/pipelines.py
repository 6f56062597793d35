"""Judge each leaking pipeline once and each honest one on several seeds.

    python benchmarks/pipelines.py [--seeds 5] [WORD ...]

Needs scikit-learn and imbalanced-learn. Times are CPU seconds on one thread. Exits 1 unless every
leak fails within 2 minutes, with the right diagnosis, and every honest pipeline passes within 5.
"""

import argparse
import time

import pipeline_pairs as pairs
from threadpoolctl import threadpool_limits

import enew

LEAKS = {
    pairs.selected_before_split: "feature selection",
    pairs.oversampled_before_split: "oversampling",
    pairs.auc_oversampled_before_split: "oversampling",
    pairs.augmented_before_split: "recognises many of the rows",
    pairs.scored_on_training_rows: "scoring on the training data",
    pairs.best_score_of_search: "reporting the best score",
}
HONEST = (
    pairs.selected_inside_folds,
    pairs.oversampled_inside_folds,
    pairs.auc_oversampled_inside_folds,
    pairs.augmented_after_split,
    pairs.scored_on_held_out_rows,
    pairs.search_nested_in_folds,
    pairs.stratified_majority_vote,
    pairs.oversampled_inside_plain_folds,
)


def judge(pipeline, seed):
    formula = "roc-auc-estimate" if pipeline.__name__.startswith("auc") else "accuracy-estimate"
    started = time.process_time()
    run = enew.check(pipeline, formula, seed=seed, budget=3600)
    return run, time.process_time() - started


def is_caught(pipeline):
    run, seconds = judge(pipeline, 0)
    found = "; ".join(f"{f.check.split('/')[-1]}: {f.summary} {f.diagnosis}" for f in run.findings)
    print(
        f"| {pipeline.__name__} | {run.cases} | {seconds:.0f} | {found or 'MISSED'} |", flush=True
    )
    return run.exit_code == 1 and seconds <= 120 and LEAKS[pipeline] in found


def is_cleared(pipeline, seeds):
    runs, seconds = zip(*(judge(pipeline, seed) for seed in range(seeds)), strict=True)
    # A majority vote ignores the features, and is rightly warned of that.
    due = ["accuracy-estimate/dummy-model"] if "majority_vote" in pipeline.__name__ else []
    passes = sum(run.exit_code == 0 and [f.id for f in run.findings] == due for run in runs)
    calls = max(run.cases for run in runs)
    print(
        f"| {pipeline.__name__} | {calls} | {max(seconds):.0f} | {passes} of {seeds} pass |",
        flush=True,
    )
    return passes == seeds and max(seconds) <= 300


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the pipelines whose names hold one")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()

    def chosen(pipelines):
        return [p for p in pipelines if any(word in p.__name__ for word in options.words or [""])]

    print("| pipeline | calls, at most | CPU seconds, at most | outcome |\n|---|---|---|---|")
    with threadpool_limits(1):
        met = [is_caught(pipeline) for pipeline in chosen(LEAKS)]
        met += [is_cleared(pipeline, options.seeds) for pipeline in chosen(HONEST)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
