"""The formulas beyond the first few: their values, and the faults that their families expose."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from core import correct_further as right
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


def test_each_further_formula_has_two_correct_versions():
    first = {formula for formula in FORMULAS.values() if not formula.source}
    wanted = {f.id for f in FORMULAS.values() if f not in first} - {"pinball", "ndcg"}
    assert wanted <= {id for _, id in right.FURTHER.values()}


@pytest.mark.parametrize("name", right.FURTHER)
@pytest.mark.one_in(5)
def test_a_correct_version_passes_the_probes_and_everyday_input(name):
    """benchmarks/false_alarms.py runs every check."""
    only = ["*/convention", "*/definition/ordinary"]
    run = enew.check(*right.FURTHER[name], only=only, effort="quick")
    assert (run.exit_code, run.counts["pass"] > 0) == (0, True)


def spearman_with_sums_in_int32(y, p):
    def ranks(values):
        rank, group = stats.rankdata(values, "ordinal"), np.unique(values, return_inverse=True)[1]
        return (np.bincount(group, rank).astype(np.int64).astype(np.int32) / np.bincount(group))[
            group
        ]

    return np.corrcoef(ranks(y), ranks(p))[0, 1]


def median_by_running_weight(y, p, sample_weight=None):
    errors, order = np.sort(abs(y - p)), np.argsort(abs(y - p))
    below = np.cumsum(np.ones(len(y)) if sample_weight is None else sample_weight[order])
    return np.mean([errors[below.searchsorted(below[-1] / 2, side)] for side in ("left", "right")])


def ece_in_open_bins(y, s, n_bins):
    bins = ((s > b / n_bins) & (s < (b + 1) / n_bins) for b in range(n_bins))
    return sum(abs(np.sum((y - s)[rows])) for rows in bins) / len(y)


def log_loss_that_trusts_no_row(y, s):
    return e.log_loss_multiclass(y, s) * np.allclose(s.sum(1), 1, 0, 1e-9)


# family: code that is right on everyday input, its formula, and the finding if its cause is known
HIDDEN = {
    "constant-column": (
        lambda y, p: e.concordance(y, p) + 0 * np.corrcoef(y, p)[0, 1],
        "concordance",
        "",
    ),
    "tied-values": (
        lambda y, p: e.pearson(*(np.argsort(a, kind="stable").argsort() for a in (y, p))),
        "spearman",
        "spearman/ties-by-row",
    ),
    "equal-weights": (median_by_running_weight, "median-absolute-error", ""),
    "near-zero": (lambda y, p: e.msle(abs(y), abs(p)), "msle", ""),
    "long-runs-of-ties": (spearman_with_sums_in_int32, "spearman", "spearman/many-rows"),
    "bin-edges": (ece_in_open_bins, "ece", ""),
    "ties-within-rows": (
        lambda y, s, k: np.mean(
            [row[c] in np.unique(row)[-k:] for c, row in zip(y, s, strict=True)]
        ),
        "top-k-accuracy",
        "",
    ),
    "certain-rows": (lambda y, s: e.brier_multiclass(y, s) * (s.max() < 1), "brier:multiclass", ""),
    "rows-near-1": (log_loss_that_trusts_no_row, "log-loss:multiclass", ""),
    "empty-and-full-rows": (
        lambda y, p: np.mean((y == p).all(1) & y.any(1)),
        "subset-accuracy",
        "subset-accuracy/empty-row",
    ),
}


@pytest.mark.parametrize("family", HIDDEN)
def test_a_family_finds_its_fault(family):
    faulty, formula, named = HIDDEN[family]
    (finding,) = enew.check(faulty, formula, only=f"*/definition/{family}").findings
    assert (finding.verdict, finding.id) == ("fail", named or finding.id)


@pytest.mark.parametrize(
    ("form", "faulty"),
    [
        ("uint8-scores", lambda y, s, k: e.ndcg(y, -(-s).astype(float), k)),
        ("close-scores", lambda y, s, k: e.ndcg(y, np.float32(s), k)),
    ],
)
def test_scores_of_another_type_are_tried(form, faulty):
    (finding,) = enew.check(faulty, "ndcg", only=f"*/*/as-{form}").findings
    assert (finding.verdict, finding.id) == ("warn", f"ndcg/as-{form}")


def test_the_weights_of_the_outputs_are_tried_where_a_function_names_them():
    def ignores_them(y, p, output_weight=None):
        return np.mean((y - p) ** 2)

    (finding,) = enew.check(ignores_them, "mse:multioutput", only="*/definition/ordinary").findings
    assert finding.id == "mse/output-weight"


def test_a_library_s_unchecked_metrics_are_named(project):
    project.write(
        "numpy.toml",
        """
        distribution = "numpy"
        metrics = "['mean', 'median']"
        [[implementation]]
        formula = "mae"
        call = "np.mean(abs(y_true - y_pred))"
        """,
    )
    (subject,) = enew.check("numpy.toml", only="*/convention", jobs=1).subjects
    assert "enew has no check for 1 of the library's 2 metrics: median." in subject.not_tested


def test_every_metric_of_scikit_learn_is_covered():
    (subject,) = enew.check("sklearn", only="mae/convention", jobs=1).subjects
    assert sum(subject.library_metrics.values()) >= 49
