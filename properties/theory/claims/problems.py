"""The simulated problems, and the defaults that the manual states."""

from fractions import Fraction

import numpy as np

from enew import estimators as est
from enew.properties.theory import oracles
from enew.properties.theory.check import Check
from enew.properties.theory.learners import PlainRidge
from enew.properties.theory.registry import MACHINERY, exact
from enew.properties.theory.scenarios import (
    CUBIC,
    EnumeratedProblem,
    cubic,
    data_sets,
    small_integers,
)

MACHINERY.definition(
    "simulated-problem",
    "Simulated problems",
    "Inputs come from the stated law. A regression adds Gaussian noise to the truth, and a "
    "classification tosses a coin with the true probability.",
    r"y=f_0(x)+\varepsilon,\quad\varepsilon\sim N(0,\sigma^2)",
    "4.14",
)


@exact("simulated-problem/laws")
def problems_draw_from_their_laws(c: Check) -> None:
    """From the same random numbers, each problem gives the rows that its definition gives."""
    chances = np.linspace(0, 1, 20)
    for seed in c.repeat(8):
        ours, theirs = np.random.default_rng(seed), np.random.default_rng(seed)
        x, y = est.Regression(est.uniform_inputs(-2, 3), cubic, noise=3).sample(ours, 6)
        c.equal(
            [x[:, 0], y], [u := 5 * theirs.random(6) - 2, theirs.normal(cubic(u), 3)], seed=seed
        )
        x, y = est.FixedDesign(range(6), cubic, noise=3).sample(ours, 6)
        c.equal([x[:, 0], y], [range(6), theirs.normal(cubic(np.arange(6)), 3)], seed=seed)
        x, labels = est.Classification(est.normal_inputs(2), lambda x: chances).sample(ours, 20)
        c.equal(x, theirs.standard_normal((20, 2)), seed=seed)
        c.equal(labels, theirs.random(20) < chances, seed=seed)


@exact("simulated-problem/replicates")
def replicates_are_what_they_claim(c: Check) -> None:
    """Replicate by replicate, the three-fit terms and both errors follow their definitions."""
    problem, truth = est.FixedDesign([0, 1, 2], cubic, noise=3), cubic(np.arange(3))
    for seed in c.repeat(4):
        how = est.Simulation(4, seed=seed)
        sets = np.random.default_rng(seed).normal(truth, 3, (4, 4, 3))
        (first, second, third), y = sets[:3].mean(axis=2, keepdims=True), sets[3]
        split = [(first - truth) * (second - truth), (first - second) ** 2 / 2 + 0 * y]
        on_new_rows = [*split, (y - truth) ** 2, (third - y) ** 2]
        at_inputs = [*split, 9 + 0 * y, (third - truth) ** 2 + 9]
        for at, terms in (None, on_new_rows), ([0, 1, 2] * 30, at_inputs):
            found = vars(est.bias_variance(est.Mean(), problem, 3, how, at=at)).values()
            c.equal([term.replicates for term in found], np.mean(terms, axis=2), seed=seed, at=at)
        errors = est.expected_errors(est.Mean(), problem, 3, how)
        expected = np.mean((first - sets[:2]) ** 2, axis=2)
        c.equal([errors.e_train.replicates, errors.e_new.replicates], expected, seed=seed)


@exact("simulated-problem/batches")
def batching_changes_nothing(c: Check) -> None:
    """Work that spans several batches gives every data set the value that it has alone."""
    values = small_integers(c, 8, 8).tolist()
    problem = EnumeratedProblem(c, [(0, value) for value in values], 4, 1)
    errors = est.expected_errors(est.Mean(), problem, 4, est.Simulation(problem.replicates, 1))
    c.equal(errors.e_new.value, oracles.variance(values) * Fraction(5, 4), population=values)
    x, y = data_sets(CUBIC, c.rng, 7000, 10)
    some = [0, 3276, 6553, 6999]
    whole = est.kfold_error(est.Ridge(), x, y, 2).error, est.e_train(est.RegressionTree(1), x, y)
    alone = [
        [est.kfold_error(PlainRidge(1), x[i], y[i], 2).error for i in some],
        [est.e_train(est.RegressionTree(1), x[i], y[i]) for i in some],
    ]
    c.equal([values[some] for values in whole], alone, 1e-9)


MACHINERY.definition(
    "defaults",
    "Default settings",
    "Leaving a setting out is the same as giving the value that the manual states.",
)


@exact("defaults/as-documented")
def defaults_are_as_documented(c: Check) -> None:
    """Every default gives the result of its documented value."""
    x, y = CUBIC.sample(c.rng, 20)
    forest, mean, inputs = est.Forest(None, 10), est.Mean(), est.normal_inputs(1)
    resampled = est.bootstrap(y, np.mean, 2000, 0, batched=False)
    stated = est.Simulation(1000, 100, est.squared_error, 0)
    pairs = {
        "e_train": (est.e_train(est.Forest(), x, y), est.e_train(forest, x, y, seed=0)),
        "fit": (forest.fit(x, y).predict(x), forest.fit(x, y, 0).predict(x)),
        "hold-out": (est.holdout_error(mean, x, y).split.test, est.holdout(y, 0.25, 0).test),
        "k-fold": (
            est.kfold_error(mean, x, y).folds,
            est.kfold_error(mean, x, y, 10, stratify=False, seed=0).folds,
        ),
        "leave-one-out": (
            est.leave_one_out_error(forest, x[:4], y[:4]).error,
            est.kfold_error(forest, x[:4], y[:4], range(4), seed=0).error,
        ),
        "selection": (
            est.select_model({0: mean}, x, y).split.test,
            est.train_validation_test(y, 0).test,
        ),
        "bootstrap": (est.bootstrap(y, np.mean).interval(), resampled.interval(0.95, "percentile")),
        "interval": (est.bootstrap_interval(y, np.mean, 0.95, 0), resampled.interval()),
        "simulation": (
            est.expected_errors(mean, est.Regression(est.normal_inputs(), cubic), 2).gap.value,
            est.expected_errors(mean, est.Regression(inputs, cubic, 1), 2, stated).gap.value,
        ),
        "srm": (est.srm([3, 1.9, 1], [0, 1, 2]), est.srm([3, 1.9, 1], [0, 1, 2], 1)),
    }
    for name, (default, given) in pairs.items():
        c.equal(default, given, setting=name)
    c.same(est.Ridge(), est.Ridge(1, 1, True, False))
    c.same(est.GradientDescent(1, 1), est.GradientDescent(1, 1, 1, True))
    c.same(repr(est.LeastSquares()), "LeastSquares(degree=1, intercept=True)")
    c.same(
        repr(est.jackknife([0, 2], np.mean)),
        "Jackknife(estimate=1.0, bias=0.0, standard_error=1.0)",
    )
