"""enew's values agree with scikit-learn's and SciPy's, and with published ones."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from core import correct_from_textbooks as right
from scipy import stats
from sklearn import calibration
from sklearn import metrics as sk

import enew
from enew import estimators as e
from enew.estimators.spec.formula import FORMULAS

RNG = np.random.default_rng(0)
W, REAL, GUESS = RNG.random(60), *RNG.lognormal(size=(2, 60)).round(1) + 0.1
TARGETS, WIDE = (REAL, GUESS), tuple(RNG.lognormal(size=(2, 60, 3)))
LABELS, CLASSES = tuple(RNG.integers(2, size=(2, 60))), tuple(RNG.integers(4, size=(2, 60)))
SCORES = LABELS[0], RNG.integers(1, 20, 60) / 21
ROWS = CLASSES[0], RNG.dirichlet([1] * 4, 60)
SETS = tuple(RNG.permuted(np.tile([0, 0, 1, 1, 1], (60, 1)), axis=1) for _ in range(2))
RANKED = SETS[0], RNG.integers(5, size=(60, 5)) / 5
AVERAGES = ("macro", "micro", "weighted")
RATIOS = {
    "precision": sk.precision_score,
    "tpr": sk.recall_score,
    "f1": sk.f1_score,
    "f-beta": sk.fbeta_score,
    "jaccard": sk.jaccard_score,
}
ERRORS = {
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "mape": sk.mean_absolute_percentage_error,
    "msle": sk.mean_squared_log_error,
    "rmsle": sk.root_mean_squared_log_error,
    "median-absolute-error": sk.median_absolute_error,
    "pinball": sk.mean_pinball_loss,
    "r2": sk.r2_score,
    "explained-variance": sk.explained_variance_score,
    "d2-pinball": sk.d2_pinball_score,
    "d2-absolute-error": sk.d2_absolute_error_score,
}


def mcclish(y, s, max_fpr, **weights):
    chance = max_fpr**2 / 2
    return chance + (2 * sk.roc_auc_score(y, s, max_fpr=max_fpr, **weights) - 1) * (
        max_fpr - chance
    )


WEIGHTED = {
    **{id: (theirs, TARGETS) for id, theirs in ERRORS.items()},
    **{f"{id}:multioutput": (theirs, WIDE) for id, theirs in ERRORS.items()},
    **{f"{id}:samples": (partial(f, average="samples"), SETS) for id, f in RATIOS.items()},
    **{
        f"{id}:multilabel-{a}": (partial(f, average=a), SETS)
        for id, f in RATIOS.items()
        for a in AVERAGES
    },
    **{f"jaccard:{a}": (partial(sk.jaccard_score, average=a), CLASSES) for a in AVERAGES},
    **{
        f"roc-auc-ovr:{a}": (partial(sk.roc_auc_score, multi_class="ovr", average=a), ROWS)
        for a in AVERAGES
    },
    **{
        f"average-precision:{a}": (partial(sk.average_precision_score, average=a), ROWS)
        for a in AVERAGES
    },
    **{
        f"cohen-kappa:{w}": (partial(sk.cohen_kappa_score, weights=w), CLASSES)
        for w in ("linear", "quadratic")
    },
    "cohen-kappa": (sk.cohen_kappa_score, CLASSES),
    "cohen-kappa:binary": (sk.cohen_kappa_score, LABELS),
    "jaccard": (sk.jaccard_score, LABELS),
    "likelihood-ratio-positive": (lambda *a, **w: sk.class_likelihood_ratios(*a, **w)[0], LABELS),
    "likelihood-ratio-negative": (lambda *a, **w: sk.class_likelihood_ratios(*a, **w)[1], LABELS),
    "hinge": (sk.hinge_loss, SCORES),
    "partial-auc": (mcclish, SCORES),
    "confusion-matrix:thresholds": (
        lambda *a, **w: sk.confusion_matrix_at_thresholds(*a, **w)[:4],
        SCORES,
    ),
    "hinge:multiclass": (sk.hinge_loss, ROWS),
    "log-loss:multiclass": (sk.log_loss, ROWS),
    "brier:multiclass": (sk.brier_score_loss, ROWS),
    "d2-log-loss": (sk.d2_log_loss_score, ROWS),
    "d2-brier": (sk.d2_brier_score, ROWS),
    "top-k-accuracy": (sk.top_k_accuracy_score, ROWS),
    "subset-accuracy": (sk.accuracy_score, SETS),
    "hamming-loss": (sk.hamming_loss, SETS),
    "confusion-matrix:multilabel": (
        lambda *a, **w: sk.multilabel_confusion_matrix(*a, **w).swapaxes(1, 2),
        SETS,
    ),
    "roc-auc:multilabel-macro": (sk.roc_auc_score, RANKED),
    "average-precision:multilabel-macro": (sk.average_precision_score, RANKED),
    "coverage-error": (sk.coverage_error, RANKED),
    "lrap": (sk.label_ranking_average_precision_score, RANKED),
    "ranking-loss": (sk.label_ranking_loss, RANKED),
    "dcg": (sk.dcg_score, RANKED),
    "poisson-deviance": (sk.mean_poisson_deviance, TARGETS),
    "gamma-deviance": (sk.mean_gamma_deviance, TARGETS),
    "tweedie-deviance": (sk.mean_tweedie_deviance, TARGETS),
    "d2-tweedie": (sk.d2_tweedie_score, TARGETS),
}
UNWEIGHTED = {
    **{
        f"roc-auc-ovo:{a}": (partial(sk.roc_auc_score, multi_class="ovo", average=a), ROWS)
        for a in AVERAGES[::2]
    },
    "max-error": (sk.max_error, TARGETS),
    "calibration-curve": (calibration.calibration_curve, SCORES),
    "pearson": (lambda y, p: stats.pearsonr(y, p)[0], TARGETS),
    "spearman": (lambda y, p: stats.spearmanr(y, p)[0], TARGETS),
    "kendall": (lambda y, p: stats.kendalltau(y, p)[0], TARGETS),
    "huber": (lambda y, p, delta: right.special.huber(delta, y - p).mean(), TARGETS),
    "ks": (lambda y, s: stats.ks_2samp(s[y == 1], s[y == 0])[0], SCORES),
}


@pytest.mark.parametrize("id", WEIGHTED | UNWEIGHTED)
def test_values_agree_with_scikit_learn_or_scipy(id):
    theirs, columns = (WEIGHTED | UNWEIGHTED)[id]
    given = {p.name: p.values[0] for p in FORMULAS[id].parameters if not p.optional}
    for options in [given, *([given | {"sample_weight": W}] if id in WEIGHTED else [])]:
        ours = FORMULAS[id].fast(*columns, **options)
        np.testing.assert_allclose(ours, theirs(*columns, **options), rtol=1e-11, atol=1e-12)


def test_scikit_learn_s_det_curve_lies_on_ours():
    ours = set(zip(*np.round(e.det(*SCORES)[:2], 12), strict=True))
    assert set(zip(*np.round(sk.det_curve(*SCORES)[:2], 12), strict=True)) <= ours


@pytest.mark.parametrize(("also_left_out", "exit_code"), [(0, 0), (1, 1)])
def test_a_det_curve_may_begin_at_its_best_point_of_least_fpr_and_no_later(
    also_left_out, exit_code
):
    def det(y, s):
        fpr, tpr = right.rates(y, s)
        start = min(np.flatnonzero(fpr == fpr[1])[-1] + also_left_out, len(fpr) - 1)
        return fpr[start:], 1 - tpr[start:]

    assert enew.check(det, "det", effort="quick").exit_code == exit_code


def test_the_likelihood_ratio_of_altman_and_bland_s_liver_scans():
    file = Path(__file__).parents[3] / "shared/data/pathology.csv"
    if not file.exists():
        pytest.skip("needs pathology.csv, from the R package yardstick")
    scans = pd.read_csv(file)
    ratio = e.likelihood_ratio_positive(scans["pathology"], scans["scan"], positive="abnorm")
    assert round(ratio, 2) == 2.41


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (e.hinge([1, 1], [2, 2]), 0),
        (e.median_absolute_error([0] * 20, range(20), sample_weight=[0.1] * 20), 9.5),
        (e.median_absolute_error([0] * 3, [1, 2, 9], sample_weight=[1e-17] * 3), 2),
        (e.explained_variance(1e9 + np.array([0, 2, 4]), 1e9 + np.array([0, 2, 3])), 11 / 12),
        (e.spearman(np.arange(10**5) >= 50_000, np.arange(10**5)), 0.75**0.5),
        (e.concordance([1, 2, 3], [2, 2, 2]), 0),
        (e.cohen_kappa([0, 1, 3, 3], [0, 3, 1, 3], penalty="quadratic"), 7 / 11),
        (e.map_at_k([[1, 0, 1, 1]], [[4, 3, 2, 1]], 2), 1 / 3),
        (e.mrr([[0, 1, 0]], [[1, 1, 1]]), (1 + 1 / 2 + 1 / 3) / 3),
        (e.top_k_accuracy([0], [[0.25] * 4], 2), 0.5),
    ],
)
def test_values_that_libraries_have_got_wrong(value, expected):
    assert value == pytest.approx(expected, abs=1e-9)
