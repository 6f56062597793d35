"""Input that the estimators must turn away, with a message that names the cause."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.theory.check import Check
from enew.properties.theory.learners import Constant, PlainRidge
from enew.properties.theory.registry import MACHINERY, exact
from enew.properties.theory.scenarios import CUBIC, FIXED_CUBIC, WAVY, cubic

MACHINERY.definition(
    "bad-input",
    "Bad input is refused",
    "Input on which an estimate would mean nothing raises an error that names the cause. It never "
    "yields a number.",
)

Refusals = list[tuple[str, Callable[[], Any]]]
"""Words that the message must hold, and the call that must raise."""

_X, _Y = [0, 1, 2, 3], [0, 1, 1, 0]
_FEW = est.Simulation(2, 2)


def _all_refused(c: Check, refusals: Refusals) -> None:
    for number, (words, call) in enumerate(refusals):
        try:
            outcome = f"returns {call()!r}"
        except (ValueError, TypeError) as error:
            outcome = words if words in str(error) else f"raises {error!r}"
        c.same(outcome, words, case=number)


@exact("bad-input/splitters")
def splitters_refuse(c: Check) -> None:
    """Splitters refuse empty data, impossible sizes and missing labels."""
    refusals: Refusals = [
        ("at least one row", lambda: est.kfold([], 2, 0)),
        ("at least one row", lambda: est.kfold(5, 2, 0)),
        ("k must be a whole number, at least 2", lambda: est.kfold(_Y, 1, 0)),
        ("k must be a whole number", partial(est.kfold_error, est.Mean(), _X, _Y, 2.5)),
        ("cannot be made from 4 rows", lambda: est.kfold(_Y, 5, 0)),
        ("none missing", lambda: est.stratified_kfold([0, 1, math.nan], 2, 0)),
        ("one label a row", lambda: est.stratified_kfold(np.eye(3), 2, 0)),
        ("test_fraction must lie", lambda: est.holdout(_Y, 0, 0)),
        ("test_fraction must lie", lambda: est.holdout(_Y, 1, 0)),
        ("none to train on", lambda: est.holdout(_Y, 0.9, 0)),
        ("at least 5", lambda: est.train_validation_test(_Y, 0)),
        ("n must be a whole number", lambda: est.bootstrap_sample(0, 0)),
        ("n must be a whole number", lambda: est.bootstrap_sample(True, 0)),
    ]
    _all_refused(c, refusals)


@exact("bad-input/resampling")
def resampling_refuses(c: Check) -> None:
    """The jackknife and bootstrap refuse too few rows or resamples, and unpaired arrays."""
    unknown: Any = "basic"
    refusals: Refusals = [
        ("at least one row", lambda: est.bootstrap([], np.mean)),
        ("at least one row", lambda: est.bootstrap(3, np.mean)),
        ("rows must be a whole number, at least 2", lambda: est.jackknife([1], np.mean)),
        ("differ in length", lambda: est.jackknife((_X, _Y[1:]), est.mse)),
        ("n_resamples", lambda: est.bootstrap(_X, np.mean, 1)),
        ("one number or one vector", lambda: est.bootstrap(_X, np.diag, 2)),
        ("one number or one vector", lambda: est.bootstrap(_X, np.ravel, 2, batched=True)),
        ("confidence", lambda: est.bootstrap_interval(_X, np.mean, 95, 0)),
        ("confidence", lambda: est.bootstrap(_X, np.mean).interval(0)),
        ("method", lambda: est.bootstrap(_X, np.mean).interval(0.9, unknown)),
        ("y_score", lambda: est.bootstrap((_Y, [0, 1, 2, math.nan]), est.roc_auc)),
    ]
    _all_refused(c, refusals)


@exact("bad-input/learners")
def learners_refuse(c: Check) -> None:
    """Learners refuse impossible settings, missing values and the wrong number of features."""
    refusals: Refusals = [
        ("alpha", lambda: est.Ridge(-0.5)),
        ("alpha", lambda: est.Ridge(math.inf)),
        ("degree", lambda: est.LeastSquares(-1)),
        ("step", lambda: est.GradientDescent(-1, 1)),
        ("iterations", lambda: est.GradientDescent(1, -1)),
        ("degree", lambda: est.GradientDescent(1, 1, -1)),
        ("k must", lambda: est.NearestNeighbours(0)),
        ("among 4 rows", lambda: est.NearestNeighbours(5).fit(_X, _Y)),
        ("depth", lambda: est.Forest(-1)),
        ("trees", lambda: est.Forest(1, 0)),
        ("X holds NaN", lambda: est.Mean().fit([0, math.nan], [0, 1])),
        ("y must hold numbers", lambda: est.Mean().fit([0, 1], ["a", "b"])),
        (
            "rows of features; got one of shape (2, 3, 3, 3)",
            lambda: est.Mean().fit(np.zeros((2, 3, 3, 3)), [0, 1]),
        ),
        ("X has 4 features", lambda: est.RegressionTree().fit(np.eye(4), _Y)),
        ("0 or 1", lambda: est.vote_error([2], [0.5])),
        ("for each share", lambda: est.vote_error([1, 0], [0.5])),
    ]
    for learner in est.Ridge(), est.NearestNeighbours(1), est.RegressionTree():
        refusals.append(("X has 4 features", partial(learner.fit(_X, _Y).predict, np.eye(4))))
    _all_refused(c, refusals)


@exact("bad-input/validation")
def validation_refuses(c: Check) -> None:
    """Validation refuses mismatched data, leaky splits, and errors that are not row by row."""
    mean = est.Mean()
    not_a_learner: Any = est.Mean
    two_columns = Constant(np.mean)
    vars(two_columns)["predict"] = lambda X: np.zeros((len(X), 2))
    refusals: Refusals = [
        ("y is empty", lambda: est.e_train(mean, [], [])),
        ("y has 3 rows", lambda: est.e_train(mean, _X, _Y[1:])),
        ("one value a row", lambda: est.e_train(mean, np.eye(4), np.eye(4))),
        ("fit(X, y)", lambda: est.e_train(not_a_learner, _X, _Y)),
        ("predict must give", lambda: est.e_train(two_columns, _X, _Y)),
        (
            "error must give one value for each row",
            lambda: est.e_train(mean, _X, _Y, error=est.mse),
        ),
        ("name a fold", lambda: est.kfold_error(mean, _X, _Y, [0, 0, 0, 0])),
        ("name a fold", lambda: est.kfold_error(mean, _X, _Y, [0, 1])),
        ("stratify needs", lambda: est.kfold_error(mean, _X, _Y, _Y, stratify=True)),
        (
            "stratify needs",
            lambda: est.kfold_error(mean, np.ones((2, 4, 1)), [_Y, _Y], 2, stratify=True),
        ),
        ("at least one name", lambda: est.select_model({}, _X, _Y)),
    ]
    for rows in [0, 0], [-1], [4], _X, np.array([], dtype=int), [True, False]:
        refusals.append(("0 … 3, once each", partial(est.holdout_error, mean, _X, _Y, rows)))
    _all_refused(c, refusals)


@exact("bad-input/simulation")
def simulations_refuse(c: Check) -> None:
    """Simulations refuse problems that break their contract, and sizes that give no estimate."""
    mean, inputs = est.Mean(), est.normal_inputs()
    short_sample: Any = SimpleNamespace(sample=lambda rng, n: (np.zeros(n), np.zeros(n - 1)))
    nothing: Any = None
    refusals: Refusals = [
        ("replicates", lambda: est.Simulation(1)),
        ("n_test", lambda: est.expected_errors(mean, CUBIC, 3, est.Simulation(2, 0))),
        ("n must", lambda: est.expected_errors(mean, CUBIC, 0)),
        ("n must", lambda: est.bias_variance(mean, CUBIC, 0)),
        ("features", lambda: est.normal_inputs(0)),
        ("features", lambda: est.uniform_inputs(0, 1, 0)),
        ("noise", lambda: est.Regression(inputs, cubic, -1)),
        ("noise", lambda: est.FixedDesign(_X, cubic, -1)),
        ("has 10 rows", lambda: est.expected_errors(mean, FIXED_CUBIC, 5)),
        (
            "truth must give one value",
            lambda: est.Regression(inputs, np.transpose).sample(c.rng, 3),
        ),
        ("probabilities", lambda: est.Classification(inputs, lambda x: 1.5).sample(c.rng, 3)),
        ("probabilities", lambda: est.Classification(inputs, lambda x: -0.5).sample(c.rng, 3)),
        ("sample(rng, n)", lambda: est.expected_errors(mean, nothing, 3)),
        ("sample(rng, 6) gave X", lambda: est.expected_errors(mean, short_sample, 3, _FEW)),
        ("`truth`", lambda: est.bias_variance(mean, short_sample, 3)),
        ("`noise`", lambda: est.bias_variance(mean, WAVY, 3, at=[[0, 0]])),
        ("at least one input", lambda: est.bias_variance(mean, CUBIC, 3, _FEW, at=[])),
        (
            "only for squared_error",
            lambda: est.bias_variance(mean, CUBIC, 3, replace(_FEW, error=est.vote_error)),
        ),
        ("at least one point", lambda: est.complexity_curve(est.Ridge, [], CUBIC, 3)),
        ("iterations", lambda: est.iteration_curve(PlainRidge, [-1], CUBIC, 3)),
        ("NaN", lambda: est.diagnose(math.nan, 1, 0)),
    ]
    _all_refused(c, refusals)


@exact("bad-input/selection")
def selection_refuses(c: Check) -> None:
    """Selection rules refuse NaN losses, mismatched lists and impossible settings."""
    refusals: Refusals = [
        ("NaN", lambda: est.erm([1, math.nan])),
        ("each candidate", lambda: est.erm([])),
        ("each candidate", lambda: est.erm(1)),
        ("one complexity for each", lambda: est.srm([1, 2], [1])),
        ("weight", lambda: est.srm([1], [1], -1)),
        ("zeros and ones", lambda: est.coin_code([0, 2])),
        ("zeros and ones", lambda: est.coin_code([[0, 1]])),
        ("must be positive", lambda: est.regression_code([0], [1], 5)),
        ("n must", lambda: est.regression_code([1], [1], 0)),
        ("n must", lambda: est.vc_bound(0, 1)),
        ("growth must", lambda: est.vc_bound(9, -1)),
        ("at least 1", lambda: est.vc_bound(9, lambda m: 0.5)),
        ("eta", lambda: est.vc_bound(9, 1, eta=1)),
    ]
    _all_refused(c, refusals)
