"""Each choice of each convention gives what its words say, worked out on paper.

A slip in one would make enew accuse a function that rightly follows it.
"""

from math import cosh, exp, log, log2, sqrt

import pytest
from formulas.worked import (
    CLUSTERED,
    IN_A_LINE,
    NO_VALUE,
    TWO_GROUPS,
    as_numbers,
    close_to,
    formulas,
    masks,
    rows,
    scene,
)

from enew.estimators.spec.formula import FORMULAS

FALLING = [[0.9, 0.8, 0.7, 0.6]]
# Classes 0 and 1 have the recalls 1/2 and 2/3. Class 2 is only predicted, and 3 only declared.
FOUR_CLASSES = rows([0, 0, 1, 1, 1], [0, 2, 1, 1, 0], classes=4)
# TN = 4, FP = 1, FN = 2 and TP = 3
LABELS = rows([0] * 5 + [1] * 5, [0, 0, 0, 0, 1, 0, 0, 1, 1, 1])
# Classes 0 and 1 have the areas 1/2 and 1/4, and class 2 does not occur.
NO_CLASS_2 = rows(
    [0, 1, 1], [[0.5, 0.25, 0.25], [0.25, 0.25, 0.5], [0.75, 0.125, 0.125]], classes=3
)
TWO_COLUMNS = rows([[1, 0], [2, 8], [3, 4]], [[1, 3], [3, 4], [3, 4]], output_weight=None)
# FNR falls from 1 to 0 where FPR is 1/3.
CROSSING = rows([0, 1, 0, 0], [0.875, 0.75, 0.5, 0.25])
INFORMATION, RMSE = 2 / 3 * log(2), sqrt(5 / 3)
NOTCHED = [[0, 1, 1], [1, 1, 1], [1, 1, 1]]
ROW_ABOVE_1 = rows([0], [[0.5 + 2**-21, 0.25, 0.25]], classes=3)


def with_one_undefined(total, count):
    """The choices for a mean of ``count`` values that sum to ``total``, and one that is missing."""
    return {
        "undefined": NO_VALUE,
        "contagious": NO_VALUE,
        "left out": total / count,
        "0": total / (count + 1),
        "0.5": (total + 0.5) / (count + 1),
        "1": (total + 1) / (count + 1),
    }


# The formula, the convention, an input, each choice's value, and any other choice that is made.
WORKED = [
    # Labels
    (
        "threshold",
        "at-threshold",
        rows([0, 1, 1], [0.25, 0.5, 0.75], threshold=0.5),
        {"negative": [0, 0, 1], "positive": [0, 1, 1]},
    ),
    (
        "tpr:macro",
        "classes",
        FOUR_CLASSES,
        {"seen": 7 / 18, "declared": 7 / 24, "true": 7 / 12},
        {"undefined-class": "0"},
    ),
    (
        "tpr:macro",
        "undefined-class",
        FOUR_CLASSES,
        {"undefined": NO_VALUE, "0": 7 / 18, "left out": 7 / 12, "1": 13 / 18},
    ),
    ("tpr:weighted", "undefined-class", FOUR_CLASSES, {"undefined": 3 / 5, "contagious": NO_VALUE}),
    (
        "accuracy:macro",
        "per-class",
        rows([0, 0, 1, 1, 2], [0, 1, 1, 1, 1], classes=3),
        {"its own rows": (1 / 2 + 1 + 0) / 3, "one against the rest": (4 + 3 + 4) / 15},
    ),
    (
        "balanced-accuracy",
        "one-class",
        rows([1, 1, 1, 1], [1, 1, 1, 0]),
        {
            "undefined": NO_VALUE,
            "the recall of that class": 3 / 4,
            "the other has recall 0": 3 / 8,
            "the other has recall 1": 7 / 8,
        },
    ),
    ("f1", "form", rows([1, 0, 0], [0, 1, 0]), {"counts": 0, "harmonic": 0}),
    (
        "f1:macro",
        "form",
        rows([0, 0, 1, 1], [0, 1, 1, 1]),
        {"counts": (2 / 3 + 4 / 5) / 2, "of macro precision and recall": 2 / (6 / 5 + 4 / 3)},
    ),
    (
        "confusion-matrix",
        "rows",
        LABELS,
        {"predictions": [[4, 2], [1, 3]], "truth": [[4, 1], [2, 3]]},
    ),
    (
        "confusion-matrix",
        "order",
        LABELS,
        {"ascending": [[4, 2], [1, 3]], "descending": [[3, 1], [2, 4]]},
    ),
    (
        "confusion-matrix",
        "classes",
        rows([1, 1], [1, 1]),
        {"declared": [[0, 0], [0, 2]], "seen": [[2]], "seen, and at least two": [[0, 0], [0, 2]]},
    ),
    ("confusion-matrix", "classes", rows([0, 1], [1, 1]), {"seen on each axis": [[1, 1]]}),
    # Both margins are 1, 1 and 2. The classes stand at 0, 1 and 2, or else at 0, 1 and 3.
    (
        "cohen-kappa:linear",
        "classes",
        rows([0, 1, 3, 3], [0, 3, 1, 3], classes=4),
        {"seen": 1 - (2 / 4) / (14 / 16), "declared": 1 - (4 / 4) / (22 / 16)},
    ),
    (
        "precision:multilabel-macro",
        "undefined-column",
        rows([[0, 0], [1, 0], [1, 0]], [[1, 0], [1, 0], [1, 0]]),
        with_one_undefined(2 / 3, 1),
    ),
    (
        "precision:samples",
        "undefined-row",
        rows([[0, 1, 1], [0, 0, 0]], [[1, 1, 1], [0, 0, 0]]),
        with_one_undefined(2 / 3, 1),
    ),
    # Scores. Each finer grid tells one more negative from the positive that follows it.
    (
        "roc-auc",
        "thresholds",
        rows([0, 1] * 4, [0.0001, 0.0002, 0.002, 0.004, 0.013, 0.017, 0.03, 0.06]),
        {"10": 8 / 16, "100": 8.5 / 16, "200": 9 / 16, "1000": 9.5 / 16, "every score": 10 / 16},
    ),
    (
        "roc-auc",
        "direction",
        rows([1, 1, 1, 0, 0, 0], [1, 5, 6, 3, 4, 7]),
        {"higher is positive": 4 / 9, "whichever scores better": 5 / 9},
    ),
    (
        "roc-auc",
        "direction",
        rows([0, 0, 0, 1, 1, 1], [1, 5, 6, 3, 4, 7]),
        {"by the class medians": 4 / 9, "whichever scores better": 5 / 9},
    ),
    (
        "pr-curve",
        "columns",
        rows([0, 1], [0.75, 0.25]),
        {"precision, recall": [[0, 0], [0.5, 1]], "recall, precision": [[0, 0], [1, 0.5]]},
    ),
    # Recall and precision are (1/3, 1/2), (1/3, 1/3), (2/3, 1/2), (1, 3/5) and (1, 1/2).
    (
        "average-precision",
        "area",
        rows([1, 0, 0, 1, 1, 0], [0.875, 0.875, 0.75, 0.5, 0.375, 0.125]),
        {
            "step": (1 / 2 + 1 / 2 + 3 / 5) / 3,
            "trapezoid": (3 / 4 + 5 / 12 + 11 / 20) / 3,
            "trapezoid from the first precision": (1 / 2 + 5 / 12 + 11 / 20) / 3,
            "Davis-Goadrich": (1 / 2 + 1 - 2 * log(4 / 3) + 1 - 2 * log(5 / 4)) / 3,
            "max-interpolated": 3 / 5,
            "max-interpolated trapezoid": (4 / 5 + 3 / 5 + 3 / 5) / 3,
        },
    ),
    # Precision is 1 up to a recall of 1/2, and 2/3 from there on.
    (
        "average-precision",
        "area",
        rows([1, 0, 1], [0.75, 0.5, 0.25]),
        {"11-point": (6 + 5 * 2 / 3) / 11, "101-point": (51 + 50 * 2 / 3) / 101},
    ),
    (
        "average-precision",
        "no-negatives",
        rows([1, 1], [0.25, 0.75]),
        {"1": 1, "undefined": NO_VALUE},
    ),
    (
        "partial-auc",
        "scale",
        rows([1, 0, 1], [0.75, 0.5, 0.25], max_fpr=0.5),
        {"area": 1 / 4, "McClish": (1 + (1 / 4 - 1 / 8) / (1 / 2 - 1 / 8)) / 2, "mean TPR": 1 / 2},
    ),
    (
        "eer",
        "point",
        CROSSING,
        {"interpolated": 1 / 3, "nearest vertex": 1 / 6, "a nearby vertex": 1 / 3},
    ),
    ("ks", "direction", rows([0, 0, 1], [0.75, 0.5, 0.25]), {"either": 1, "signed": 0}),
    (
        "hinge",
        "margins",
        rows([1], [2.0]),
        {"as given": 0, "sigmoid unless probabilities": 1 / (1 + exp(2))},
    ),
    (
        "hinge:multiclass",
        "margins",
        rows([0], [[2.0, 0.0, 0.0]], classes=3),
        {"as given": 0, "softmax unless probabilities": 1 - (exp(2) - 1) / (exp(2) + 2)},
    ),
    (
        "roc-auc-ovr:macro",
        "undefined-class",
        NO_CLASS_2,
        with_one_undefined(1 / 2 + 1 / 4, 2),
    ),
    ("roc-auc-ovr:macro", "rows", rows([0, 1], [[3, 4], [0, 1]]), {"any scores": (1 + 0) / 2}),
    (
        "roc-auc-ovo:macro",
        "undefined-pair",
        NO_CLASS_2,
        {
            "left out": 3 / 8,
            "undefined": NO_VALUE,
            "contagious": NO_VALUE,
            "0": 3 / 8 / 3,
            "0.5": (3 / 8 + 1) / 3,
            "1": (3 / 8 + 2) / 3,
        },
    ),
    (
        "top-k-accuracy",
        "ties",
        rows([0], [[0.25] * 4], classes=4, k=1),
        {"averaged": 1 / 4, "in favour": 1, "against": 0, "in some order": 1 / 2},
    ),
    ("coverage-error", "first-rank", rows([[0, 1]], [[0.5, 0.25]]), {"1": 2, "0": 1}),
    # Probabilities
    ("log-loss", "zero-probability", rows([1], [1e-300]), {"no guard": 300 * log(10)}),
    (
        "log-loss:multiclass",
        "rows",
        ROW_ABOVE_1,
        {"as given": -log(0.5 + 2**-21), "renormalised": -log((0.5 + 2**-21) / (1 + 2**-21))},
    ),
    (
        "brier",
        "classes-summed",
        rows([0, 1], [0.25, 0.5]),
        {"the positive one": 5 / 32, "both": 5 / 16},
    ),
    (
        "brier:multiclass",
        "classes",
        rows([0], [[0.5, 0.25, 0.25]], classes=3),
        {"summed": 3 / 8, "halved": 3 / 16, "averaged": 1 / 8},
    ),
    (
        "brier:multiclass",
        "two-classes",
        rows([0], [[0.75, 0.25]]),
        {"as for more": 1 / 8, "halved": 1 / 16},
    ),
    (
        "calibration-curve",
        "edges",
        rows([1, 0, 0], [0.5, 0.375, 0.875], n_bins=2),
        {"down": [[0.5, 0], [0.4375, 0.875]], "up": [[0, 0.5], [0.375, 0.6875]]},
    ),
    # Targets
    ("mape", "scale", rows([2, 4], [3, 4]), {"fraction": 1 / 4, "percent": 25}),
    (
        "mape",
        "zero-target",
        rows([0, 2], [1, 3]),
        {"undefined": NO_VALUE, "left out": 1 / 2, "no error": 1 / 4},
    ),
    ("median-ape", "even-split", rows([1, 1], [2, 4]), {"midpoint": 2, "lower": 1, "upper": 3}),
    (
        "smape",
        "range",
        rows([1], [3]),
        {"0 to 2": 1, "0 to 200": 100, "0 to 1": 1 / 2, "0 to 100": 50},
    ),
    (
        "huber",
        "form",
        rows([0], [6], delta=2.0),
        {"Huber": 2 * (6 - 1), "pseudo-Huber": 4 * (sqrt(10) - 1)},
    ),
    ("log-cosh", "small-errors", rows([0], [0.01]), {"kept": log(cosh(0.01))}),
    (
        "msle",
        "negative-values",
        rows([-0.5], [1]),
        {"used": log(4) ** 2, "raised to 0": log(2) ** 2},
    ),
    (
        "poisson-deviance",
        "loss",
        rows([3], [2]),
        {
            "deviance": 2 * (3 * log(3 / 2) - 1),
            "likelihood without y!": 2 - 3 * log(2),
            "likelihood": 2 - 3 * log(2) + log(6),
        },
    ),
    (
        "poisson-deviance",
        "rows",
        rows([1, 3], [2, 2]),
        {"averaged": log(27 / 16), "summed": 2 * log(27 / 16)},
    ),
    # Of 10 pairs, 7 agree and none disagrees. One is tied in the truth, and two in the prediction.
    (
        "kendall",
        "variant",
        rows([1, 2, 3, 3, 4], [1, 1, 2, 3, 3]),
        {"a": 7 / 10, "b": 7 / sqrt(9 * 8), "c": 2 * 7 / (25 * 2 / 3), "gamma": 1},
    ),
    (
        "concordance",
        "divisor",
        rows([1, 2, 3], [2, 3, 4]),
        {"n": (4 / 3) / (4 / 3 + 1), "n - 1": 2 / (2 + 1)},
    ),
    # The columns' squared errors sum to 1 and 25, and their squared deviations to 2 and 32.
    (
        "rmse:multioutput",
        "columns",
        TWO_COLUMNS,
        {"averaged": (sqrt(1 / 3) + sqrt(25 / 3)) / 2, "root of the mean": sqrt(26 / 6)},
    ),
    (
        "r2:multioutput",
        "columns",
        TWO_COLUMNS,
        {"averaged": (1 / 2 + 7 / 32) / 2, "weighted by variance": 1 - 26 / 34},
    ),
    # Rankings
    ("dcg", "gain", rows([[3, 1, 4, 0]], FALLING, k=1), {"the grade": 3, "2^grade - 1": 7}),
    (
        "dcg",
        "discount",
        rows([[0, 1, 1, 0]], FALLING, k=3),
        {"from rank 2": 1 / log2(3) + 1 / 2, "from rank 3": 1 + 1 / log2(3)},
    ),
    (
        "ndcg",
        "undefined-query",
        rows([[2, 3, 0, 0], [0, 0, 0, 0]], FALLING * 2, k=1),
        with_one_undefined(2 / 3, 1),
    ),
    (
        "map-at-k",
        "divisor",
        rows([[1, 0, 1, 1]], FALLING, k=2),
        {"all relevant": 1 / 3, "at most k": 1 / 2, "hits": 1},
    ),
    ("map-at-k", "grades", rows([[2, 3, 0, 4]], FALLING, k=2), {"any": 2 / 3}),
    (
        "precision-at-k",
        "short-list",
        rows([[1, 0, 1, 1]], FALLING, k=10),
        {"over k": 3 / 10, "over its length": 3 / 4},
    ),
    # Forecasts and masks
    ("crps", "pairs", rows([2], [[1, 3, 6]]), {"all": 2 - 10 / 9, "fair": 2 - 10 / 6}),
    (
        "dice",
        "both-empty",
        rows([[[1, 1]], [[0, 0]], [[0, 0]]], [[[1, 0]], [[0, 0]], [[0, 1]]]),
        {
            "left out": (2 / 3 + 0) / 2,
            "1": (2 / 3 + 1 + 0) / 3,
            "0": (2 / 3 + 0 + 0) / 3,
            "undefined": NO_VALUE,
            "any empty truth left out": 2 / 3,
        },
    ),
    ("mean-error", "sign", rows([1], [3]), {"forecast less truth": 2, "truth less forecast": -2}),
    # The targets' mean is −2, and their squared deviations sum to 74.
    (
        "nrmse",
        "divisor",
        rows([-9, 1, 2], [-7, 1, 3]),
        {
            "mean": RMSE / -2,
            "size of the mean": RMSE / 2,
            "range": RMSE / 11,
            "sd": RMSE / sqrt(74 / 3),
            "sd with n - 1": RMSE / sqrt(74 / 2),
            "norm": RMSE / sqrt(86),
            "IQR": RMSE / (1.5 + 4),
        },
    ),
    ("kge", "spread", rows([1, 2, 3], [2, 4, 6]), {"2009": 1 - sqrt(2), "2012": 0}),
    # Clusters and fairness
    (
        "nmi",
        "mean",
        rows(*CLUSTERED),
        {
            "arithmetic": INFORMATION / (log(6) / 2),
            "geometric": INFORMATION / sqrt(log(2) * log(3)),
            "min": INFORMATION / log(2),
            "max": INFORMATION / log(3),
        },
    ),
    (
        "davies-bouldin",
        "equal-centres",
        rows([[0], [2], [1], [5]], [0, 0, 1, 2]),
        {"undefined": NO_VALUE, "left out": (1 / 4 + 0 + 1 / 4) / 3},
    ),
    (
        "demographic-parity-difference",
        "compared",
        TWO_GROUPS,
        {"between groups": 1 / 4, "with all rows": 1 / 8},
    ),
    ("demographic-parity-ratio", "compared", TWO_GROUPS, {"with all rows": (1 / 2) / (5 / 8)}),
    ("equalized-odds-difference", "combined", TWO_GROUPS, {"larger": 1 / 2, "mean": 1 / 4}),
    (
        "equalized-odds-difference",
        "missing-class",
        rows([1, 0, 0], [1, 0, 0], others={"groups": (0, 0, 1)}),
        {"undefined": NO_VALUE, "0": 1, "left out": 0},
    ),
    # Language models and texts
    ("win-rate", "ties", rows([1, 2], [1, 1]), {"halved": 3 / 4, "left out": 1}),
    (
        "perplexity",
        "mean",
        rows([[-1, -1], [-4, -3]], [2, 1]),
        {"over tokens": exp(2), "over texts": exp(2.5)},
    ),
    (
        "clustered-stderr",
        "correction",
        rows([1, 1, 0], [0, 0, 1]),
        {"G/(G - 1)": 4 / 9, "none": 4 / 9 / sqrt(2)},
    ),
    (
        "token-f1",
        "no-words",
        rows(["", "red fox"], ["", "red ran"]),
        {"1": 3 / 4, "0": 1 / 4, "undefined": NO_VALUE, "left out": 1 / 2},
    ),
    ("token-f1", "articles", rows(["the fox"], ["a fox"]), {"kept": 1 / 2, "dropped": 1}),
    (
        "rouge-n",
        "measure",
        rows(["red red fox"], ["red fox fox ran"], n=2),
        {"F1": 2 / 5, "recall": 1 / 2, "precision": 1 / 3},
    ),
    ("rouge-l", "letters", rows(["red fox"], ["red 世界"]), {"all": 1 / 2, "ASCII": 2 / 3}),
    (
        "bleu",
        "smoothing",
        rows(["red fox ran far"], ["red fox up far"]),
        {
            "none": 0,
            "halving": (3 / 4 * 1 / 3 * (1 / 2) / 2 * (1 / 4) / 1) ** 0.25,
            "add one": (3 / 4 * 2 / 4 * 1 / 3 * 1 / 2) ** 0.25,
        },
    ),
    # Masks and boxes. By image, the classes' values are 1; 0 and 1/2; and 1/2 and a predicted 0.
    (
        "mean-iou",
        "mean",
        rows(
            [[[0, 0]], [[0, 1]], [[0, 0]]],
            [[[0, 0]], [[1, 1]], [[0, 1]]],
            num_classes=2,
            ignore_index=255,
        ),
        {
            "pooled": (3 / 5 + 1 / 3) / 2,
            "by image": (1 + 1 / 4 + 1 / 4) / 3,
            "by image, over its true classes": (1 + 1 / 4 + 1 / 2) / 3,
            "by image and class": 2 / 5,
        },
    ),
    # The middle pixel of the notched mask meets the background only at a corner.
    (
        "surface-distance",
        "boundary",
        masks(NOTCHED, [[1, 1, 1]] * 3),
        {"faces": 1 / 15, "corners": 2 / 16},
    ),
    # Around one pixel and around two: eight corners cut by √2/2, and two sides of 1.
    (
        "surface-distance",
        "boundary",
        masks([[1, 0]], [[1, 1]]),
        {"outline": 2 * (sqrt(2) / 2) / (8 * sqrt(2) / 2 + 2)},
    ),
    (
        "hausdorff",
        "boundary",
        masks([[1, 1, 1]] * 3, [[1, 1, 1], [1, 0, 1], [1, 1, 1]]),
        {"faces": 0, "every voxel": 1},
    ),
    ("hausdorff-95", "directions", masks(*IN_A_LINE), {"larger": 3.7, "pooled": 3.55}),
    ("surface-distance", "directions", masks(*IN_A_LINE), {"pooled": 5 / 4, "mean": 5 / 6}),
    (
        "box-iou",
        "width",
        rows([[0, 0, 2, 2]], [0], others={"b": ((1, 1, 3, 3),)}),
        {"x1 - x0": [[1 / 7]], "plus 1": [[4 / 14]]},
    ),
    (
        "detection-ap",
        "area",
        scene(([(0, 0), (0, 20)], [(0, 0, 0.9), (0, 40, 0.8), (0, 20, 0.7)])),
        {"all points": 5 / 6, "101 points": 253 / 303, "11 points": (6 + 5 * 2 / 3) / 11},
    ),
    (
        "detection-ap",
        "matching",
        scene(([(0, 0), (0, 2)], [(0, 0, 0.9), (0, 0.5, 0.8)])),
        {"best free object": 1, "best object": 1 / 2},
    ),
    (
        "detection-ap",
        "threshold",
        rows([[[0, 0, 0, 4, 4]]], [[[0, 0, 0, 2, 4, 0.5]]], iou=0.5),
        {"at least": 1, "above": 0},
    ),
    (
        "detection-ap",
        "most-boxes",
        scene(([(0, 0)], [*((0, 40, 200 - rank) for rank in range(100)), (0, 0, 1)])),
        {"all": 1 / 101, "100": 0},
    ),
]
CASES = [
    pytest.param(
        FORMULAS[formula], dict(*others) | {name: choice}, table, value, id=f"{formula} {choice}"
    )
    for formula, name, table, values, *others in WORKED
    for choice, value in values.items()
]


def definition_with(formula, choices):
    """The one that makes these choices, and departs least from the reference otherwise."""
    if choices.items() <= formula.choices.items():
        return formula.definition
    fitting = [
        v for v in formula.variants if choices.items() <= (formula.choices | v.choices).items()
    ]
    return min(fitting, key=lambda variant: len(formula.departures(variant))).definition


@pytest.mark.parametrize(("formula", "choices", "table", "expected"), CASES)
def test_a_choice_gives_its_worked_value(formula, choices, table, expected):
    assert as_numbers(definition_with(formula, choices)(table)) == close_to(expected)


def test_the_harmonic_form_of_f1_may_also_give_no_value_without_a_true_positive():
    harmonic = definition_with(FORMULAS["f1"], {"form": "harmonic"})
    assert harmonic(rows([1, 0, 0], [0, 1, 0])).cause == "no true positives"


def test_a_rate_beside_the_crossing_may_be_as_far_off_as_the_farther_corner():
    (nearby,) = (variant for variant in FORMULAS["eer"].variants if variant.slack)
    assert as_numbers(nearby.slack(CROSSING)) == close_to(1 - 1 / 3)


def test_every_choice_has_a_worked_value():
    """A choice whose constant is measured from an implementation is in test_conventions.py."""
    worked = {(name, choice) for _, name, _, values, *_ in WORKED for choice in values}
    declared = {
        choice
        for formula in formulas()
        for choices in (formula.choices, *(variant.choices for variant in formula.variants))
        for choice in choices.items()
    }
    assert declared - worked == set()
