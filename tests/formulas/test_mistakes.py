"""Each known mistake gives what somebody who made it would get on paper.

A slip in one would make enew name a wrong cause. Where several mistakes share an id, their values
are a set.
"""

from dataclasses import replace
from math import cosh, exp, log, log2, log10, pi, sqrt

import pytest
from formulas.worked import (
    CLUSTERED,
    IN_A_LINE,
    POINTS,
    TWO_GROUPS,
    as_numbers,
    close_to,
    formulas,
    masks,
    rows,
    scene,
)

from enew.estimators.spec.formula import FORMULAS

# TP = 1, FN = 3, FP = 1 and TN = 2
LABELS = [1, 1, 1, 1, 0, 0, 0], [0, 1, 0, 0, 1, 0, 0]
RANKED = [1, 0, 0, 1, 0], [0.9, 0.8, 0.45, 0.4, 0.3]
# The errors are 1, 0, −3 and −6. About their means, 4 and 2, Σy² = 38, Σŷ² = 2 and Σyŷ = 5.
TARGETS = [1, 2, 4, 9], [2, 2, 1, 3]
SIGNED = [-2, 4], [1, 5]
SETS = [[1, 0, 1], [0, 1, 0]], [[1, 1, 1], [1, 0, 0]]
GRADED = [[1, 3, 2, 4]], [[0.9, 0.8, 0.7, 0.6]]
RELEVANT = [[0, 1, 1, 1]], [[0.9, 0.8, 0.7, 0.6]]
DCG_AT_2 = 1 + 3 / log2(3)
# TP = TN = 32,770 and FP = FN = 32,767, so that each margin is 2¹⁶ + 1.
CELLS = (32_770, 32_770, 32_767, 32_767)
# Ordered pairs among classes of 40,000 rows each, of which a tenth are in the wrong cluster
TOGETHER, SPLIT = 2 * (36_000**2 + 4000**2) - 80_000, 4 * 36_000 * 4000
APART = 80_000 * 79_999 - TOGETHER - 2 * SPLIT
NMI = (2 / 3) * log(2) / (log(6) / 2)
NORMAL_CRPS = (sqrt(2) - 1) / sqrt(pi)
THREE_GROUPS = {"groups": (0, 0, 1, 1, 2, 2)}
SHORT_TEXTS = ["red red fox", "up"], ["red fox fox ran", "up"]
FULL, RING = [[1, 1, 1]] * 3, [[1, 1, 1], [1, 0, 1], [1, 1, 1]]

WORKED = [
    (
        "mse",
        rows([1, 2, 4], [2, 2, 1], weights=[0.5, 1.5, 2]),
        {
            "weights-ignored": 10 / 3,
            "weights-not-normalised": 18.5 / 3,
            "weights-squared": 36.25 / 6.5,
            "weights-truncated": 18 / 3,
            "complement": 1 - 18.5 / 4,
            "negated": -18.5 / 4,
            "percent": 1850 / 4,
        },
    ),
    ("r2", rows([1, 2, 3], [3, 2, 1]), {"absolute": 3, "floored": 0}),
    # Labels
    (
        "tpr",
        rows(*LABELS),
        {
            "macro-average": (1 / 4 + 2 / 3) / 2,
            "micro-average": 3 / 7,
            "weighted-average": 3 / 7,
            "swapped-arguments": 1 / 2,
            "other-class": 2 / 3,
            "order-of-arrival": {2 / 3, 1 / 3},
        },
    ),
    ("tpr:macro", rows([0, 1, 1, 2], [0, 1, 0, 2], classes=3), {"positive-class": 1 / 2}),
    ("balanced-accuracy", rows(*LABELS), {"unbalanced": 3 / 7}),
    (
        "balanced-accuracy:multiclass",
        rows([0, 0, 1], [0, 2, 1], classes=3),
        {"predicted-only-class": (1 / 2 + 1 + 0) / 3},
    ),
    ("f1", rows(*LABELS), {"arithmetic-mean": (1 / 2 + 1 / 4) / 2}),
    ("f1:macro", rows([0, 0, 1, 2], [0, 0, 0, 2], classes=3), {"zeros-left-out": (4 / 5 + 1) / 2}),
    (
        "f-beta",
        rows(*LABELS, beta=2),
        {
            "beta-unsquared": 3 / (3 + 2 * 3 + 1),
            "beta-ignored": 2 / (2 + 3 + 1),
            "beta-inverted": 5 / (5 + 3 + 4 * 1),
            "sum-squared": 9 / (5 + 4 * 3 + 1),
        },
    ),
    (
        "mcc",
        replace(rows([1, 0, 0, 1], [1, 0, 1, 0]), weight=CELLS, counts=CELLS),
        {"integer-wrap-around": {3 * 65_537 / sqrt(65_537**4 % 2**bits) for bits in (32, 64)}},
    ),
    ("cohen-kappa", rows(*LABELS), {"scott": (21 - 25) / (49 - 25)}),
    ("subset-accuracy", rows(*SETS), {"cells": 3 / 6}),
    ("hamming-loss", rows(*SETS), {"distance": 3 / 2}),
    ("precision:multilabel-macro", rows(*SETS), {"samples-average": (2 / 3 + 0) / 2}),
    ("f1:multilabel-macro", rows(*SETS), {"zeros-left-out": (2 / 3 + 1) / 2}),
    ("f1:samples", rows(*SETS), {"zeros-left-out": 4 / 5}),
    # Scores
    (
        "roc-auc",
        rows([1, 0, 1, 1, 0], [0.6, 0.6, 0.6, 0.6, 0.2]),
        {"ties-as-0": 3 / 6, "ties-as-1": 1, "ties-by-row": {4 / 6, 5 / 6}, "lowest-ranks": 0},
    ),
    (
        "roc-auc",
        rows(*RANKED),
        {"hard-labels": (1 / 2 + 2 / 3) / 2, "gini": 1 / 3, "pr-area": (1 + 2 / 4) / 2},
    ),
    ("roc-auc", rows([1, 0], [0.6, 0.1]), {"confidence": 0, "order-of-arrival": 0}),
    # A sigmoid rounds to 1 from about 17 in float32, and from about 37 in float64.
    ("roc-auc", rows([1, 0] * 3, [50, 40, 20, 18, 3, 2]), {"squashed": {1 / 2, 5 / 9, 5.5 / 9}}),
    (
        "roc-auc",
        rows([1, 0, 1, 0], [1.000005, 1.0, 5e-9, 0.0]),
        {"near-ties": 2.5 / 4, "relative-near-ties": 2 / 4},
    ),
    (
        "average-precision",
        rows(*RANKED),
        {"other-class": {(1 + 2 / 3 + 3 / 4) / 3, (1 / 2 + 2 / 3 + 3 / 5) / 3}},
    ),
    (
        "average-precision",
        rows([1, 0, 1, 0], [0.5, 0.5, 0.5, 0.2]),
        {"ties-as-0": (1 / 2 + 2 / 3) / 2, "ties-as-1": 1, "roc-area": 3 / 4},
    ),
    ("roc", rows([1, 0], [0.9, 0.1]), {"swapped-axes": [[1, 0], [1, 1]]}),
    ("det", rows([1, 0], [0.9, 0.1]), {"roc": [[0, 1], [1, 1]]}),
    ("partial-auc", rows(*RANKED, max_fpr=0.5), {"not-interpolated": 1 / 3 * 1 / 2}),
    (
        "hinge",
        rows([1, 0], [0.5, 1.0]),
        {"squared": (0.25 + 4) / 2, "labels-as-signs": (0.5 + 1) / 2},
    ),
    (
        "hinge:multiclass",
        rows([0], [[-1, -1.25, -1.5]], classes=3),
        {"rival-floor": 2, "all-rivals": 0.75 + 0.5},
    ),
    (
        "roc-auc-ovr:macro",
        rows([0, 1, 2], [[0.5, 0.3, 0.2], [0.45, 0.4, 0.15], [0.2, 0.3, 0.5]], classes=3),
        {"winning-class": (3 / 4 + 1 / 2 + 1) / 3},
    ),
    (
        "top-k-accuracy",
        rows([0, 1, 1, 2, 2, 2, 2, 3], [[0.4, 0.3, 0.2, 0.1]] * 8, classes=4, k=2),
        {"k-off-by-one": {1 / 8, 7 / 8}, "k-ignored": 1 / 8, "ascending": 5 / 8},
    ),
    ("coverage-error", rows([[1, 0, 0]], [[0.9, 0.5, 0.1]]), {"ascending": 3}),
    # Probabilities
    (
        "log-loss",
        rows([1, 0], [0.5, 0.75]),
        {"base-2": 3 / 2, "base-10": log10(8) / 2, "positives-only": log(2) / 2},
    ),
    (
        "log-loss",
        rows([1], [1e-30]),
        {"clipped": {-log(least) for least in (2**-52, 1e-15, 1e-16, 1e-7, 2**-23)}},
    ),
    (
        "log-loss:multiclass",
        rows([0], [[0.5, 0.25, 0.25]], classes=3),
        {
            "binary-columns": (log(2) + 2 * log(4 / 3)) / 3,
            "mean-of-cells": log(2) / 3,
            "softmax": log(exp(0.5) + 2 * exp(0.25)) - 0.5,
        },
    ),
    ("brier", rows([1, 1], [0.25, 0.5]), {"lone-class": (1 / 16 + 1 / 4) / 2}),
    ("brier", rows([1, 0], [0.25, 0.125]), {"hard-labels": 1 / 2, "not-squared": 0.875 / 2}),
    ("brier:multiclass", rows([0], [[0.5, 0.25, 0.25]], classes=3), {"true-class-only": 1 / 4}),
    (
        "calibration-curve",
        rows([1, 0, 1], [0.25, 0.625, 1.0], n_bins=2),
        {
            "bin-of-1": [[1, 0, 1], [0.25, 0.625, 1]],
            "bins-off-by-one": [[2 / 3], [0.625]],
            "top-label": [[1 / 3], [(0.75 + 0.625 + 1) / 3]],
            "swapped-axes": [[0.25, 0.8125], [1, 0.5]],
        },
    ),
    ("ece", rows([1, 0, 1], [0.1, 0.2, 0.9], n_bins=2), {"even-bins": (0.35 + 0.1) / 2}),
    # Targets
    (
        "mse",
        rows(*TARGETS),
        {"root": sqrt(46 / 4), "sum": 46, "half": 46 / 8, "divisor": 46 / 3},
    ),
    ("mse", rows([0], [20], integer_type="uint8"), {"integer-wrap-around": 400 - 256}),
    ("rmse", rows(*TARGETS), {"no-root": 46 / 4, "root-per-row": 10 / 4}),
    ("mae", rows(*TARGETS), {"signed": 8 / 4, "median": (1 + 3) / 2}),
    (
        "r2",
        rows(*TARGETS),
        {
            "correlation": 5**2 / (38 * 2),
            "explained-variance": 1 - (46 - 4 * 2**2) / 38,
            "variance-ratio": 2 / 38,
            "explained-squares": (4 + 4 + 9 + 1) / 38,
            "uncentred": 1 - 46 / (1 + 4 + 16 + 81),
            "predicted-mean": 1 - 46 / (1 + 0 + 4 + 49),
            "divisor": 1 - (46 / 4) / (38 / 3),
        },
    ),
    # Both squares are odd and above 2²⁴, so each loses 1, and Σ(y − ȳ)² becomes 16 in place of 18.
    ("r2", rows([4097, 4103], [4098, 4103]), {"float32": 1 - 1 / 16}),
    ("mape", rows(*SIGNED), {"signed-target": (-3 / 2 + 1 / 4) / 2, "ratio-of-sums": 4 / 6}),
    ("smape", rows(*SIGNED), {"signed-sum": 3 / 1 + 1 / 9}),
    ("wape", rows(*SIGNED), {"signed-target": 4 / 2}),
    ("pinball", rows(*TARGETS, alpha=0.75), {"doubled": 7 / 2, "alpha-ignored": 5 / 4, "sum": 7}),
    ("median-absolute-error", rows(*TARGETS), {"signed": 3 / 2}),
    ("max-error", rows(*TARGETS), {"signed": {1, 6}}),
    (
        "huber",
        rows(*TARGETS, delta=2.0),
        {"delta-ignored": (0.5 + 2.5 + 5.5) / 4, "smooth-l1": (0.5 + 4 + 10) / 4 / 2},
    ),
    ("log-cosh", rows([0], [1]), {"offset": log(2 * cosh(1))}),
    ("msle", rows([1], [2]), {"plain-log": log(2) ** 2}),
    ("poisson-deviance", rows([3], [2]), {"half": 3 * log(3 / 2) - 1}),
    # The quantile is interpolated as 3.6.
    (
        "d2-pinball",
        rows(*TARGETS, alpha=0.6),
        {"interpolated-quantile": 1 - (0.4 * 1 + 0.6 * 9) / (0.4 * 4.2 + 0.6 * 5.8)},
    ),
    ("d2-absolute-error", rows([1, 2, 9], [2, 2, 3]), {"mean-baseline": 1 - 7 / 10}),
    (
        "pearson",
        rows(*TARGETS),
        {"squared": 25 / 76, "divisor": {3 / 4 * 5 / sqrt(76), 4 / 3 * 5 / sqrt(76)}},
    ),
    (
        "spearman",
        rows(*TARGETS),
        {"no-ties-formula": 1 - 6 * 6.5 / 60, "ties-by-row": 1 - 6 * 6 / 60},
    ),
    ("mse:multioutput", rows([[0, 0]], [[1, 3]], output_weight=(3, 1)), {"output-weight": 5}),
    ("rmse:multioutput", rows([[0, 0]], [[1, 3]], output_weight=None), {"pooled": sqrt(5)}),
    # Rankings
    (
        "dcg",
        rows(*GRADED, k=2),
        {
            "k-ignored": DCG_AT_2 + 2 / 2 + 4 / log2(5),
            "k-off-by-one": DCG_AT_2 + 2 / 2,
            "late-discount": 1 / log2(3) + 3 / 2,
            "natural-log": 1 / log(2) + 3 / log(3),
            "binary-grades": 1 + 1 / log2(3),
        },
    ),
    (
        "ndcg",
        rows(*GRADED, k=2),
        {
            "best-of-top-k": DCG_AT_2 / (3 + 1 / log2(3)),
            "best-not-cut": DCG_AT_2 / (4 + 3 / log2(3) + 2 / 2 + 1 / log2(5)),
        },
    ),
    ("map-at-k", rows(*RELEVANT, k=2), {"over-k": 1 / 2 / 2}),
    ("mrr", rows(*RELEVANT, k=3), {"every-hit": 1 / 2 + 1 / 3}),
    ("precision-at-k", rows(*RELEVANT, k=2), {"recall": 1 / 3}),
    ("precision-at-k", rows([[1, 0, 0]], [[0.9, 0.5, 0.1]], k=2), {"at-most-relevant": 1}),
    ("recall-at-k", rows(*RELEVANT, k=2), {"precision": 1 / 2, "at-most-k": 1 / 2}),
    ("hit-rate", rows(*RELEVANT, k=2), {"recall": 1 / 3}),
    # Forecasts, times to an event and masks
    (
        "mase",
        rows([5, 7], [6, 4], others={"y_train": (1, 2, 4, 8)}, season=2),
        {"season-ignored": 2 / (7 / 3), "repeated-differences": 2 / 1.5, "divisor": 2 / (9 / 4)},
    ),
    (
        "crps",
        rows([2], [[6, 1, 3]]),
        {"no-half": 2 - 20 / 9, "no-spread": 2, "unsorted": 2 + 6 / 9},
    ),
    # Of 8 pairs, 5 are in the right order and 1 is tied.
    (
        "c-index",
        rows([1, 1, 2, 2, 3], [1, 1, 1, 0, 1], others={"risk": (5, 3, 3, 1, 4)}),
        {
            "simultaneous-events": 6.5 / 10,
            "censored-ties-dropped": 4.5 / 7,
            "censoring-ignored": 4.5 / 8,
            "ties-as-0": 5 / 8,
            "ties-as-1": 6 / 8,
        },
    ),
    (
        "dice",
        rows([[[1, 1, 0]], [[1, 1, 1]]], [[[1, 0, 0]], [[1, 1, 1]]]),
        {"pooled": 8 / 9, "smoothed": (3 / 4 + 1) / 2, "jaccard": 3 / 4, "other-class": 2 / 3},
    ),
    (
        "nrmse",
        rows([1, 2, 3], [2, 4, 6]),
        {
            "divisor-from-predictions=mean": sqrt(14 / 3) / 4,
            "divisor-from-predictions=range": sqrt(14 / 3) / 4,
            "divisor-from-predictions=sd": sqrt(14 / 8),
        },
    ),
    ("kge", rows([1, 2, 3], [2, 4, 6]), {"inverted-ratios": 1 - sqrt(1 / 2), "divisor": -1 / 2}),
    (
        "interval-coverage",
        rows([1, 3, 3, 2], [1] * 4, others={"upper": (3,) * 4}),
        {"open-ends": 1 / 4, "open-lower-end": 3 / 4, "open-upper-end": 2 / 4},
    ),
    # The mean width is 5/3, and the mean miss 2/3.
    (
        "interval-score",
        rows([1, 5, 0], [1, 2, 1], others={"upper": (3, 4, 2)}, alpha=0.25),
        {"half-penalty": 5 / 3 + 4 * 2 / 3, "level-for-alpha": 5 / 3 + 2 / 0.75 * 2 / 3},
    ),
    (
        "crps-normal",
        rows([1], [1], others={"sd": (2,)}),
        {"variance": 4 * NORMAL_CRPS, "no-sigma": NORMAL_CRPS},
    ),
    # Clusters and fairness
    ("rand", rows(*CLUSTERED), {"self-pairs": (36 + 2 * 10 - 18 - 12) / 36}),
    (
        "adjusted-rand",
        rows([0, 0, 1, 1], [0, 1, 0, 1], weights=[36_000, 4000, 4000, 36_000]),
        {
            "overflow": 2
            * (TOGETHER * APART - SPLIT**2)
            / (2 * (TOGETHER + SPLIT) * (SPLIT + APART) - 2**64)
        },
    ),
    (
        "fowlkes-mallows",
        rows([0, 1], [0, 1], weights=[200, 200]),
        {"overflow=32": 79_600 / sqrt(79_600**2 - 2**32)},
    ),
    (
        "fowlkes-mallows",
        rows([0, 1], [0, 1], weights=[50_000, 50_000]),
        {"overflow=64": 4_999_900_000 / sqrt(4_999_900_000**2 - 2**64)},
    ),
    ("purity", rows([0, 0, 1, 1], [0, 0, 0, 1]), {"unweighted": (2 / 3 + 1) / 2}),
    (
        "nmi",
        rows(*CLUSTERED),
        {"mixed-bases=information": NMI / log(2), "mixed-bases=entropies": NMI * log(2)},
    ),
    ("v-measure", rows(*CLUSTERED), {"arithmetic-mean": (2 / 3 + 2 / 3 * log(2) / log(3)) / 2}),
    (
        "silhouette",
        rows(*POINTS),
        {
            "self-in-a": (7 / 8 + 5 / 6 + 3 / 5 + 7 / 9) / 4,
            "squared": (64 / 68 + 36 / 40 + 10 / 26 + 66 / 82) / 4,
        },
    ),
    ("silhouette", rows([[0], [2], [6]], [0, 0, 1]), {"by-cluster": (2 / 3 + 1 / 2) / 4}),
    ("davies-bouldin", rows([[0], [0], [3], [11]], [0, 0, 0, 1]), {"rms-scatter": sqrt(2) / 10}),
    ("calinski-harabasz", rows(*POINTS), {"sizes-ignored": 24.5 / 5}),
    (
        "demographic-parity-difference",
        rows([1, 0] * 3, [1, 0, 1, 1, 0, 0], others=THREE_GROUPS),
        {"signed": -1 / 2, "two-groups": 1 / 2},
    ),
    (
        "demographic-parity-ratio",
        rows([1, 0] * 3, [1, 0, 0, 0, 1, 1], others=THREE_GROUPS),
        {"fixed-reference=both": 2},
    ),
    (
        "demographic-parity-ratio",
        rows([1, 0] * 3, [1, 0, 1, 1, 1, 1], others=THREE_GROUPS),
        {"fixed-reference=first": 1},
    ),
    ("equalized-odds-difference", TWO_GROUPS, {"tpr-only": 0, "signed": 0}),
    # Language models and texts
    (
        "pass-at-k",
        rows([4, 2], [2, 0], k=2),
        {"with-replacement": 3 / 8, "pooled": 1 - 6 / 15, "any-attempt": 1 / 2},
    ),
    ("win-rate", rows([1, 2, 3], [1, 1, 5]), {"ties-lose": 1 / 3, "ties-win": 2 / 3}),
    (
        "perplexity",
        rows([[-1, -1], [-4, -3]], [2, 1]),
        {
            "pads-counted": exp(9 / 4),
            "base-2": 4,
            "by-texts": exp(3),
            "mean-of-texts": (exp(1) + exp(4)) / 2,
        },
    ),
    # The mean is 5/8, and the squared deviations sum to 11/16.
    (
        "mean-stderr",
        rows([0, 0.5, 1, 1], [0] * 4),
        {
            "divisor": sqrt(11 / 16 / 16),
            "deviation": sqrt(11 / 16 / 3),
            "proportion=n": sqrt(15 / 64 / 4),
            "proportion=(n − 1)": sqrt(15 / 64 / 3),
        },
    ),
    (
        "clustered-stderr",
        rows([1, 1, 0], [0, 0, 1]),
        {"group-means": 1 / 2, "groups-ignored": 1 / 3},
    ),
    (
        "token-f1",
        rows(*SHORT_TEXTS),
        {"sets": (4 / 5 + 1) / 2, "no-clipping": (6 / 7 + 1) / 2, "pooled": 6 / 9},
    ),
    ("rouge-n", rows(*SHORT_TEXTS, n=1), {"f1-of-means": 2 / (6 / 5 + 4 / 3)}),
    (
        "rouge-l",
        rows(["red fox ran far"], ["fox up ran far red"]),
        {"substring": 4 / 9, "greedy": 2 / 9},
    ),
    (
        "wer",
        rows(["up", "red fox ran"], ["a b c d e", "red fox ran"]),
        {"mean-of-rates": 5 / 2, "capped": 1},
    ),
    ("cer", rows(["é bc"], ["e bc"]), {"bytes": 2 / 5, "no-spaces": 1 / 3}),
    # Of 10, 8, 6 and 4 runs of words, 8, 6, 4 and 2 are matched. Both sides have 10 words.
    (
        "bleu",
        rows(["a b c d e f", "p q r s"], ["a b c d", "p q r s s s"]),
        {
            "mean-of-sentences": (exp(-1 / 2) + (1 / 15) ** 0.25) / 2,
            "brevity-by-text": exp(-0.2) * 0.2**0.25,
            "no-clipping": 0.25**0.25,
        },
    ),
    ("bleu", rows(["a b c d e"], ["a b c d"]), {"no-brevity": 1}),
    # Masks and boxes
    (
        "mean-iou",
        rows([[[0, 1, 1, 2]]], [[[1, 1, 0, 2]]], num_classes=4, ignore_index=0),
        {
            "ignored-in-unions": (1 / 3 + 1) / 2,
            "ignored-class-scored": 1.5 / 3,
            "absent-class=0": 1.5 / 3,
            "absent-class=1": 2.5 / 3,
        },
    ),
    (
        "mean-iou",
        rows([[[0, 0]], [[0, 1]]], [[[0, 0]], [[1, 1]]], num_classes=2, ignore_index=255),
        {
            "absent-class=0,by-image": (1 / 2 + 1 / 4) / 2,
            "absent-class=1,by-image": (1 + 1 / 4) / 2,
        },
    ),
    ("hausdorff", masks(*IN_A_LINE, (1, 2)), {"one-direction=truth": 0, "spacing-reversed": 4}),
    (
        "hausdorff",
        masks([[1, 1, 1, 0, 0]], [[0, 0, 0, 1, 0]]),
        {"one-direction=prediction": 1, "edge-not-boundary": 1},
    ),
    ("hausdorff-95", masks(*IN_A_LINE), {"share-of-the-maximum": 3.8}),
    ("surface-distance", masks(FULL, RING), {"interior": 1 / 17}),
    (
        "box-iou",
        rows([[0, 0, 2, 2]], [0], others={"b": ((3, 3, 5, 5), (3, 0, 5, 2), (1, 1, 3, 3))}),
        {
            "product-clipped": [[1 / 7, 0, 1 / 7]],
            "not-clipped": [[1 / 7, -2 / 10, 1 / 7]],
            "union-as-sum": [[0, 0, 1 / 8]],
        },
    ),
    ("detection-ap", scene(([(0, 0), (0, 20)], [(0, 0, 0.9), (0, 1, 0.8)])), {"duplicates-hit": 1}),
    (
        "detection-ap",
        scene(([(0, 0)], [(0, 0, 0.5)]), ([], [(0, 0, 0.9)])),
        {"empty-images-skipped": 1},
    ),
    (
        "detection-ap",
        scene(([(0, 0), (1, 0)], [(0, 0, 0.5), (2, 0, 0.4)])),
        {"missed-classes-skipped": 1, "classes-without-objects": 1 / 3},
    ),
    (
        "detection-ap",
        scene(([(0, 0), (0, 20)], [(0, 40, 0.9), (0, 0, 0.8), (0, 20, 0.7)])),
        {"no-envelope": (1 / 2 + 2 / 3) / 2},
    ),
]
CASES = [
    pytest.param(FORMULAS[formula], table, id, value, id=f"{formula} {id}")
    for formula, table, values in WORKED
    for id, value in values.items()
]


def named(formula, id):
    return [mistake for mistake in formula.every_mistake if mistake.id == id]


@pytest.mark.parametrize(("formula", "table", "id", "expected"), CASES)
def test_a_mistake_gives_its_worked_value(formula, table, id, expected):
    got = [as_numbers(each.compute(formula.definition, table)) for each in named(formula, id)]
    if isinstance(expected, set):
        assert sorted(got) == close_to(sorted(expected))
    else:
        assert got
        assert all(value == close_to(expected) for value in got), got
        assert as_numbers(formula.definition(table)) != close_to(expected)


def test_every_mistake_has_a_worked_value():
    worked = {
        (mistake.id, mistake.description)
        for formula, _, values in WORKED
        for id in values
        for mistake in named(FORMULAS[formula], id)
    }
    declared = {(each.id, each.description) for f in formulas() for each in f.every_mistake}
    assert declared - worked == set()
