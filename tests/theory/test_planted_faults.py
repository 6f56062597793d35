"""Every check of the theory fails, and does not merely crash, under a fault in the estimators."""

import inspect
import textwrap
from fnmatch import fnmatch

import numpy as np
import pytest

from enew import estimators as est
from enew.estimators import data, fitting, selection
from enew.estimators.inference import proportions, t_tests
from enew.estimators.learners import linear, neighbours, ridge_folds, solvers, trees
from enew.estimators.resampling import (
    auc,
    bootstrapping,
    decomposing,
    folds,
    jackknifing,
    ordered,
    out_of_bag_error,
    splitters,
    statistic,
    validation,
)
from enew.estimators.simulation import curves, decomposition, errors, problems
from enew.properties.records.run import Settings
from enew.properties.theory import registry
from enew.properties.theory.registry import CLAIMS


def edit(function, old, new):
    """A fault in the source of one function."""

    def plant(patch):
        target = getattr(function, "fget", function)
        source = textwrap.dedent(inspect.getsource(target)).removeprefix("@property\n")
        assert old in source
        names = dict(target.__globals__)
        exec("from __future__ import annotations\n" + source.replace(old, new), names)
        patch.setattr(target, "__code__", names[target.__name__].__code__)

    return plant


def wrap(name, fault):
    """A fault around one formula: ``fault`` gets the right function, then the arguments."""

    def plant(patch):
        right = getattr(est, name)
        patch.setattr(est, name, lambda *args, **options: fault(right, *args, **options))

    return plant


def swap(name, other):
    return lambda patch: patch.setattr(est, name, getattr(est, other))


def row_errors(new):
    return edit(
        fitting.row_errors, "return errors.reshape(y.shape)", f"return ({new}).reshape(y.shape)"
    )


def penalty(new):
    return edit(solvers.solve_ridge, "    sets, size", f"    alpha = {new}\n    sets, size")


# Each check is tried against the first fault that lists it.
FAULTS = {
    "folds ignore the groups": (
        edit(folds.folds_of, "is_number and groups is not None", "False"),
        "group-leak/*",
    ),
    "a forecast trains on the future too": (
        edit(
            ordered.time_series_split,
            "np.arange(max(0, first - gap - longest), first - gap)",
            "np.delete(np.arange(n), range(first, first + size))",
        ),
        "time-leak/*",
    ),
    "helpful variance is added": (
        edit(decomposing.zero_one_decomposition, "harmful - helpful", "harmful + helpful"),
        "zero-one-signs/*",
    ),
    "Wilson's interval has Wald's width": (
        edit(proportions.wilson, " + z**2 / 4", ""),
        "wald-undercovers/*",
    ),
    "the overlap is too small": (
        edit(t_tests._overlap, "n_test / n_train", "n_test / n_train / 2"),
        "resampled-t-rejects/*",
    ),
    "the .632 weights are swapped": (
        edit(out_of_bag_error.point632, "0.368 * training + 0.632", "0.632 * training + 0.368"),
        "point632-memoriser/*",
    ),
    "misclassification counts the hits": (
        wrap("misclassification", lambda f, y, p: 1 - f(y, p)),
        "misclassification/* zero-one-* holdout-shuffle/sorted-labels X-holdout-equal/* "
        "train-not-an-estimate/random-labels kfold-biased-final/balanced-vote",
    ),
    "the error is not squared": (
        wrap("squared_error", lambda f, y, p: f(y, p) ** 0.5),
        "squared-error/* X-4.1b/*",
    ),
    "mse is the mean absolute error": (
        swap("mse", "mae"),
        "mse-decomposition/* pointwise-* X-4.18/*",
    ),
    "the matrix is transposed": (
        wrap("confusion_matrix", lambda f, y, p: f(y, p).T),
        "confusion-matrix/* X-confusion/row-totals",
    ),
    "a tie with the threshold is positive": (
        wrap("threshold", lambda f, s, r: f(s, r - 1e-9)),
        "threshold/*",
    ),
    "the threshold is a whole number": (
        wrap("threshold", lambda f, s, r: f(s, round(r))),
        "imbalance-neglect/sampled",
    ),
    "the threshold is read as a percentage": (
        wrap("threshold", lambda f, s, r: f(s, 100 * r)),
        "imbalance-neglect/counterexample",
    ),
    "fpr is fdr": (swap("fpr", "fdr"), "fpr/*"),
    "tnr is npv": (swap("tnr", "npv"), "tnr/*"),
    "recall is precision": (
        swap("tpr", "precision"),
        "tpr/* imbalance-accuracy/* imbalance-neglect/binormal X-confusion/*",
    ),
    "fnr is the false omission rate": (swap("fnr", "false_omission_rate"), "fnr/*"),
    "precision is recall": (swap("precision", "tpr"), "precision/* fdr/*"),
    "npv is tnr": (swap("npv", "tnr"), "npv/* false-omission-rate/*"),
    "accuracy is balanced": (swap("accuracy", "balanced_accuracy"), "accuracy/* error-rate/*"),
    "prevalence counts predictions": (wrap("prevalence", lambda f, y, p: f(p, y)), "prevalence/*"),
    "f1 is accuracy": (swap("f1", "accuracy"), "f1/*"),
    "beta is not squared": (
        wrap("f_beta", lambda f, y, p, b, **w: f(y, p, b**0.5, **w)),
        "f-beta/* X-fbeta/*",
    ),
    "AUC ranks the wrong way": (
        wrap("roc_auc", lambda f, y, s: 1 - f(y, s)),
        "roc-auc/* auc-extremes/every-ranking imbalance-roc-blind/*",
    ),
    "ROC has one rate on both axes, and squared": (
        wrap("roc", lambda f, y, s: f(y, s)._replace(tpr=f(y, s).fpr ** 2)),
        "roc/* auc-extremes/diagonal X-roc-axis/*",
    ),
    "average precision is AUC": (swap("average_precision", "roc_auc"), "pr-curve/*"),
    "hold-out is not shuffled": (
        edit(splitters.held_out, ".permutation(n) <", ".permutation(n) * 0 + np.arange(n) <"),
        "holdout-shuffle/uniform-split",
    ),
    "the held-out count is rounded naively": (
        edit(splitters.held_out, " * (1 - 1e-15)", ""),
        "holdout-shuffle/sizes",
    ),
    "folds are not shuffled": (
        edit(splitters.plain_folds, "np.random.default_rng(seed).permutation(n)", "np.arange(n)"),
        "kfold/random-folds",
    ),
    "stratification ignores the classes": (
        edit(splitters.stratified_folds, ", classes))", ", 0 * classes))"),
        "kfold/stratified",
    ),
    "training rows include the test rows": (
        edit(splitters.split_of, "np.flatnonzero(~held)", "np.arange(len(held))"),
        "X-kfold-share/*",
    ),
    "a subclass of Ridge takes its short cut": (
        edit(validation._predict_by_fold, " and type(learner) in (Ridge, LeastSquares)", ""),
        "kfold/subclassed-learner",
    ),
    "each fold is trained on every row": (
        edit(validation._predict_by_fold, "data.take(train)", "data"),
        "kfold/* kfold-unbiased-smaller-n/* kfold-biased-final/mean-predictor kfold-variance/*",
    ),
    "k-fold adds the final model's distance from zero": (
        edit(
            validation.kfold_error,
            "fold_errors.mean(axis=1)",
            "fold_errors.mean(axis=1) + data.y.mean(axis=1) ** 2",
        ),
        "kfold-biased-final/need-not-track",
    ),
    "fold errors are summed": (
        edit(validation.kfold_error, "fold_errors.mean(", "fold_errors.sum("),
        "kfold-biased-final/counterexample",
    ),
    "the test part is a quarter": (
        edit(splitters.train_validation_test, "[n // 5,", "[n // 4,"),
        "split-60-20-20/partition",
    ),
    "the winner is scored on the validation rows": (
        edit(validation.select_model, "models[index], test,", "models[index], validation,"),
        "test-set-unbiased/* split-60-20-20/* X-test-set/*",
    ),
    "the worst validation error is reported": (
        edit(validation.select_model, "errors.min(", "errors.max("),
        "selection-optimism/*",
    ),
    "hold-out trains on every row": (
        edit(validation.holdout_error, "fit(learner, train, rng)", "fit(learner, data, rng)"),
        "holdout-unbiased/* holdout-variance/* holdout-tradeoff/mean-predictor holdout-leak/* "
        "augmentation-leak/*",
    ),
    "resamples never hold the last row": (
        edit(splitters.resamples, "rng.integers(n,", "rng.integers(max(n - 1, 1),"),
        "bootstrap-sample/uniform",
    ),
    "resamples are one row short": (
        edit(
            statistic.Evaluator.replicates,
            "self.on_rows(rows)",
            "self.on_rows(rows[:, rows.shape[1] > 1 :])",
        ),
        "bootstrap-sample/* bootstrap-mean/* bootstrap-consistent/counterexample",
    ),
    "ties count as 1 in resampled AUC": (
        edit(auc.auc_of_rows, "negatives / 2", "negatives * 0"),
        "bootstrap-variance/roc-auc",
    ),
    "the bootstrap variance has the jackknife's factor": (
        edit(
            bootstrapping.Bootstrap._variance_factor,
            "1 / (len(self.replicates) - 1)",
            "1 - 1 / len(self.replicates)",
        ),
        "bootstrap-variance/* bootstrap-more-b/* bootstrap-consistent/* X-boot-var/*",
    ),
    "BCa has no acceleration": (
        edit(bootstrapping._bca, "(influence**3).sum()", "0"),
        "bootstrap-quantiles/*",
    ),
    "the mean of replicates is their sum": (
        edit(statistic.Resampled.mean, ".mean(axis=0)", ".sum(axis=0)"),
        "jackknife-mean/* X-jk-mean/*",
    ),
    "the jackknife bias lacks its factor's −1": (
        edit(jackknifing.Jackknife._bias_factor, " - 1", ""),
        "jackknife-bias/* X-bias-estimable/*",
    ),
    "the jackknife variance has the bootstrap's factor": (
        edit(jackknifing.Jackknife._variance_factor, "(n - 1) / n", "1 / n"),
        "jackknife-*",
    ),
    "ERM takes the largest loss": (
        edit(selection.erm, "argmin", "argmax"),
        "erm/* vc-conservative/*",
    ),
    "the penalty is subtracted": (
        edit(selection.srm, "loss + not", "loss - not"),
        "srm/* X-srm/* occam/simple-truth occam/counterexample",
    ),
    "the coin's count costs too little": (
        edit(selection.coin_code, "log2(n + 1)", "log2(n)"),
        "mdl/*",
    ),
    "the code is in nats": (edit(selection.regression_code, "np.log2", "np.log"), "occam/score"),
    "the VC bound has no root": (edit(selection.vc_bound, "8 / n *", "8 / n**2 *"), "vc-bound/*"),
    "the diagnosis is reversed": (
        edit(curves.diagnose, "gap > train - goal", "gap < train - goal"),
        "diagnose-*",
    ),
    "the standard error divides by R": (
        edit(errors.Estimate.standard_error, "ddof=1", "ddof=0"),
        "simulated-estimate/standard-error",
    ),
    "the best point has the least training error": (
        edit(curves.Curve.best, ".e_new.", ".e_train."),
        "simulated-estimate/curves",
    ),
    "a table shows variances": (
        edit(curves.Curve.to_frame, ".standard_error for", ".standard_error**2 for"),
        "result-tables/*",
    ),
    "learners share their rows": (
        edit(fitting._fit_copy, "y.copy()", "y"),
        "any-learner/fresh-copies",
    ),
    "pandas rows go by label": (
        edit(
            data.take_rows,
            "return table.take(rows, axis=0)",
            "return table.reindex(rows + 1) if hasattr(table, 'iloc') else table[rows]",
        ),
        "any-learner/tables",
    ),
    "whole numbers are not checked": (
        edit(data.whole, "or value < least", "or value < least - 1"),
        "bad-input/splitters bad-input/resampling bad-input/learners",
    ),
    "NaN is let through": (
        edit(data.finite, "not np.isfinite(numbers).all()", "False"),
        "bad-input/selection",
    ),
    "repeated test rows are let through": (
        edit(validation._held_out, "== data.rows - len(rows) ", ""),
        "bad-input/validation",
    ),
    "probabilities are not checked": (
        edit(est.Classification.sample, "probability.max() > 1", "False"),
        "bad-input/simulation",
    ),
    "bias² is the square of one fit": (
        edit(decomposition._sums, "(first, second),", "(first, first),"),
        "bias-variance/every-training-set bias-variance/three-fits bias-variance/linear-smoother "
        "bias-variance/along-the-penalty",
    ),
    "the variance is not halved, but doubled": (
        edit(decomposition._sums, "apart / 2", "apart * 2"),
        "bias-variance/nearest-neighbours bias-variance-tradeoff/counterexample "
        "gap-above-variance/*",
    ),
    "short residuals forget the truth": (
        edit(linear.LinearModel.short_residuals, "-np.ones_like", "np.zeros_like"),
        "bias-variance/any-learner",
    ),
    "the penalty is 100 times too heavy": (
        penalty("100 * alpha"),
        "learner-ridge/normal-equations example-ridge/table example-ridge/published-optimum "
        "u-shape/ridge "
        "example-methods/lines-and-quadratics example-methods/cubics example-methods/best-method "
        "complexity-not-scalar/* gap-grows-with-complexity/counterexample "
        "average-model/linear-smoother "
        "bias-variance-tradeoff/*",
    ),
    "least squares has a penalty": (
        penalty("alpha + 1"),
        "ols-unbiased/* learner-ridge/minimum-norm example-ridge/unpenalised-is-refused",
    ),
    "elimination is always trusted": (
        edit(solvers.eliminate, "determinant > LEAST_DETERMINANT", "determinant > -1"),
        "learner-ridge/hard-designs",
    ),
    "folds keep their own Gram matrix": (
        edit(ridge_folds._by_folds, "total - own -", "total -"),
        "learner-ridge/folds-without-refitting",
    ),
    "the step is doubled": (
        edit(linear.GradientDescent.fit_stack, "self.step /", "2 * self.step /"),
        "learner-descent/* curve-iterations-train/* X-curve/*",
    ),
    "the farthest rows vote": (
        edit(neighbours._in_order, "return keys", "return keys[..., ::-1]"),
        "learner-knn/* average-model/nearest-neighbour train-not-an-estimate/memorised "
        "example-knn/*",
    ),
    "a tied vote is never wrong": (
        edit(fitting.vote_error, "0.5, 0.5,", "0.5, 0.0,"),
        "X-knn-table/* missing-informative/*",
    ),
    "a leaf's edge is its last row": (
        edit(trees._trees, "(x + following) / 2", "x"),
        "learner-tree/*",
    ),
    "trees are summed": (
        edit(trees._average, " / trees", ""),
        "bagging-variance/* example-methods/trees-and-forests",
    ),
    "deeper trees are shallower": (
        edit(trees._trees, "min(depth or 0, len(x))", "3 - depth"),
        "X-origin/* X-both/*",
    ),
    "the mean is the median": (
        edit(est.Mean.fit_stack, "y.mean(axis=1)", "np.median(y, axis=1)"),
        "missing-mcar/observed-mean missing-mcar/mean-filling",
    ),
    "the noise is a variance": (
        edit(est.Regression.sample, "self.noise *", "self.noise**0.5 *"),
        "simulated-problem/laws",
    ),
    "the default test set is smaller": (
        edit(problems.new_rows, "else 100", "else 50"),
        "defaults/*",
    ),
    "errors are doubled": (row_errors("2 * errors"), "train-below-bias-noise/* missing-mcar/*"),
    "errors are negated, as scores are": (row_errors("-errors"), "*"),
}


def fault_for(check_id):
    return next(
        n for n, (_, globs) in FAULTS.items() if any(fnmatch(check_id, g) for g in globs.split())
    )


@pytest.mark.parametrize("check_id", CLAIMS)
def test_the_check_fails_on_its_planted_fault(check_id, monkeypatch):
    FAULTS[fault_for(check_id)][0](monkeypatch)
    with np.errstate(all="ignore"):
        result = registry.result_of(CLAIMS[check_id], Settings(effort="quick"))
    assert result.verdict == "fail", fault_for(check_id)
    assert result.counterexample or any(i.verdict == "fail" for i in result.intervals)
    assert result.cause
    assert type(result).model_validate_json(result.model_dump_json()).id == check_id


def test_every_fault_is_used():
    assert set(map(fault_for, CLAIMS)) == set(FAULTS)
