"""The intervals and tests agree with SciPy, statsmodels and R's pROC."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

from enew import estimators as est


@pytest.mark.parametrize(
    ("method", "theirs"),
    [
        ("wald", "normal"),
        ("Wilson", "wilson"),
        ("clopper-pearson", "beta"),
        ("agresti-coull", "agresti_coull"),
        ("jeffreys", "jeffreys"),
    ],
)
def test_proportion_intervals_agree_with_statsmodels(method, theirs):
    for x, n, confidence in ((0, 9, 0.95), (1, 9, 0.8), (9, 9, 0.99), (812, 1000, 0.95)):
        low, high = proportion.proportion_confint(x, n, 1 - confidence, theirs)
        expected = (low if x else 0, high if x < n else 1)
        assert est.proportion_interval(x, n, confidence, method=method) == pytest.approx(expected)


@pytest.mark.parametrize(("b", "c"), [(2, 6), (9, 0), (40, 61)])
def test_mcnemar_agrees_with_statsmodels_and_scipy(b, c):
    columns = np.repeat([["x", "x", "y"], ["x", "z", "x"], ["x", "y", "z"]], [b, c, 3], axis=0).T
    options = {"exact": {}, "corrected": {"exact": False}}
    options["chi-squared"] = {"exact": False, "correction": False}
    for method, theirs in options.items():
        expected = contingency_tables.mcnemar([[0, b], [c, 3]], **theirs).pvalue
        assert est.mcnemar(*columns, method=method) == pytest.approx(expected)
        assert est.mcnemar(columns[0], columns[1], columns[1], method=method) == 1
    mid_p = stats.binomtest(b, b + c).pvalue - stats.binom.pmf(b, b + c, 0.5)
    assert est.mcnemar(*columns, method="mid-p") == pytest.approx(mid_p)


def test_permutation_tests_agree_with_scipy():
    a, b = np.random.default_rng(0).integers(0, 10, (2, 6)) / 10
    for ours, kind in (
        (est.paired_permutation, "samples"),
        (est.unpaired_permutation, "independent"),
    ):
        theirs = stats.permutation_test(
            (a, b), lambda x, y: x.mean() - y.mean(), permutation_type=kind
        )
        assert ours(a, b) == pytest.approx(theirs.pvalue)


def test_sampled_permutations_estimate_the_exact_share():
    a, b = np.random.default_rng(1).normal(size=(2, 15))
    for test, size in ((est.paired_permutation, 15), (est.unpaired_permutation, 9)):
        exact, sampled = (test(a[:size], b[:size], count) for count in (10**5, 9999))
        assert sampled != exact
        assert sampled == pytest.approx(exact, abs=0.02)
        assert test(a + 99, b, 99) == 1 / 100


def test_t_tests_agree_with_scipy():
    d = np.random.default_rng(0).normal(0.3, size=(3, 12))
    plain = stats.ttest_1samp(d, 0, axis=1)
    assert est.resampled_t(d) == pytest.approx(plain.pvalue)
    shrunk = np.abs(plain.statistic) / np.sqrt(1 + 12 * 30 / 70)
    assert est.corrected_t(d, 70, 30) == pytest.approx(2 * stats.t.sf(shrunk, 11))
    assert np.isnan(est.corrected_t([0.1] * 3, 70, 30))


PROC = """
suppressMessages(library(pROC)); d <- jsonlite::fromJSON(file("stdin"))
r <- lapply(list(d$a, d$b), function(s) roc(d$y, s, levels = c(0, 1), direction = "<"))
cat(sprintf("%.15g", c(var(r[[1]]), ci.auc(r[[1]], conf.level = 0.9)[c(1, 3)],
                       roc.test(r[[1]], r[[2]], method = "delong", paired = TRUE)$p.value)))
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_delong_agrees_with_proc():
    rng = np.random.default_rng(0)
    y = (rng.random(70) < 0.3).astype(int)
    a, b = (rng.normal(size=(2, 70)) + y).round(1)
    data = json.dumps({"y": y.tolist(), "a": a.tolist(), "b": b.tolist()})
    said = subprocess.check_output(["Rscript", "-e", PROC], input=data, text=True)
    ours = [est.delong_variance(y, a), *est.auc_interval(y, a, 0.9), est.delong_test(y, a, b)]
    assert ours == pytest.approx([float(word) for word in said.split()], rel=1e-10)


def test_the_logit_interval_is_the_delta_method():
    y, score = [0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]
    half = stats.norm.isf(0.025) * est.delong_variance(y, score) ** 0.5 / (8 / 9 * 1 / 9)
    odds = 8 * np.exp([-half, half])
    assert est.auc_interval(y, score, scale="logit") == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("at most n", lambda: est.proportion_interval(5, 4)),
        ("confidence", lambda: est.proportion_interval(1, 4, 95)),
        ("'wilson'", lambda: est.proportion_interval(1, 4, method="normal")),
        ("two rows of each class", lambda: est.delong_variance([0, 0, 1], [1, 2, 3])),
        ("must be paired", lambda: est.paired_permutation([1, 2], [1])),
        ("NaN", lambda: est.unpaired_permutation([1, np.nan], [1])),
        ("2 or more splits", lambda: est.resampled_t([1])),
        ("must be positive", lambda: est.corrected_t([1, 2], 0, 5)),
        ("5 repeats", lambda: est.five_by_two_f(np.ones((2, 5)))),
    ],
)
def test_bad_input_is_refused_by_its_cause(words, call):
    with pytest.raises(ValueError, match=words):
        call()


def test_models_that_never_differ_have_a_p_value_of_1():
    assert est.resampled_t(np.zeros(10)) == 1
    assert est.five_by_two_t(np.zeros((5, 2))) == est.five_by_two_f(np.zeros((5, 2))) == 1


def test_a_difference_that_never_varies_has_no_p_value():
    y, right, wrong = [0, 0, 1, 1], [1, 2, 3, 4], [4, 3, 2, 1]
    assert est.delong_test(y, right, right) == 1
    assert np.isnan(est.delong_test(y, right, wrong))
    assert np.isnan([est.resampled_t([0.1] * 3), est.five_by_two_f(np.ones((5, 2)))]).all()


def test_an_interval_for_the_auc_stays_within_0_and_1():
    y, score = [0, 0, 1, 1], np.array([1, 3, 2, 4])
    assert (est.auc_interval(y, score).high, est.auc_interval(y, -score).low) == (1, 0)
    assert est.auc_interval(y, y, scale="logit") == (1, 1)
