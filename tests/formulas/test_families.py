"""Faults that only one family exposes, and what a check says that it has left out."""

import numpy as np
import pytest
from scipy import stats

import enew
from enew import estimators as e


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


def accuracy_that_trusts_its_weights(y, p, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else sample_weight
    return w @ (y == p) / (1 if abs(w.sum() - 1) < 0.01 else w.sum())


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
    "negative-logits": (
        lambda y, s: e.hinge_multiclass(y, np.maximum(s, 0)),
        "hinge:multiclass",
        "",
    ),
    "normalised-weights": (accuracy_that_trusts_its_weights, "accuracy", ""),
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
