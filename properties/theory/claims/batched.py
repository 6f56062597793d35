"""The batched learners, against literal one-at-a-time definitions."""

import math
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.theory import oracles
from enew.properties.theory.check import Check
from enew.properties.theory.learners import PlainRidge
from enew.properties.theory.registry import MACHINERY, closed_form, exact
from enew.properties.theory.scenarios import OLS, FixedResamples

MACHINERY.definition(
    "learner-ridge",
    "Ridge and least squares",
    "The coefficients minimise the summed squared residuals plus a penalty. Where several fits are "
    "equally good, the one of least norm is taken.",
    r"\hat\beta=(X^\top X+\alpha I)^{-1}X^\top y",
)


def _terms(x: Array, degree: int, intercept: bool) -> Array:
    return np.column_stack(
        [np.ones((len(x), int(intercept))), *(x**d for d in range(1, degree + 1))]
    )


def _exact_predictions(ridge: est.Ridge, x: Array, y: Array, at: Array) -> Any:
    terms = _terms(x, ridge.degree, ridge.intercept)
    penalties = [ridge.alpha] * terms.shape[1]
    if ridge.intercept and not ridge.penalise_intercept:
        penalties[0] = 0
    beta = oracles.exact_ridge(terms, y, penalties)
    return _terms(at, ridge.degree, ridge.intercept).astype(int).astype(object) @ beta


@exact("learner-ridge/normal-equations", seconds=0.3)
def ridge_solves_the_normal_equations(c: Check) -> None:
    """Alone or in a stack, each fit predicts what exact rational arithmetic gives."""
    shapes, both = [(1, 1), (1, 3), (3, 1), (2, 2)], [True, False]
    for _, (features, degree), intercept, penalise in product(c.repeat(2), shapes, both, both):
        ridge = est.Ridge(c.rng.choice([0.25, 3]), degree, intercept, penalise)
        x, at = c.rng.integers(-3, 4, (2, 2, 6, features))
        y = c.rng.integers(-9, 10, (2, 6))
        expected = [_exact_predictions(ridge, *data) for data in zip(x, y, at, strict=True)]
        c.equal(ridge.fit(x, y).predict(at), expected, 1e-9, x=x, y=y, learner=ridge)
        c.equal(
            ridge.fit(x[0], y[0]).predict(at[0]), expected[0], 1e-9, x=x[0], y=y[0], learner=ridge
        )


@exact("learner-ridge/hard-designs", seconds=0.3)
def ridge_survives_hard_designs(c: Check) -> None:
    """It stays accurate with nearly collinear inputs, with a large offset and with many inputs."""
    for _ in c.repeat(2):
        base, y = c.rng.permutation(16), c.rng.integers(-9, 10, (2, 16))
        easy = np.column_stack([base, base**2])
        designs = {
            "collinear": np.column_stack([base * 10**6, base * 10**6 + base**2 % 3]),
            "offset": easy + 10**6,
            "wide": np.triu(c.rng.integers(1, 4, (16, 13))),
        }
        for name, x in designs.items():
            stack = np.array([x, easy if x.shape == easy.shape else x[::-1]])
            expected = [
                _exact_predictions(est.LeastSquares(), a, b, a)
                for a, b in zip(stack, y, strict=True)
            ]
            c.equal(
                est.LeastSquares().fit(stack, y).predict(stack),
                expected,
                1e-7,
                design=name,
                x=x,
                y=y,
            )


@closed_form("learner-ridge/minimum-norm")
def least_squares_takes_the_shortest_solution(c: Check) -> None:
    """With more inputs than rows, or a repeated or constant input, it takes the shortest fit."""
    for _ in c.repeat(8):
        x, y = c.rng.normal(size=(2, 3, 6)), c.rng.normal(size=(2, 3))
        shortest: Any = OLS.fit(x, y)
        expected = x.transpose(0, 2, 1) @ np.linalg.solve(x @ x.transpose(0, 2, 1), y[..., None])
        c.equal(shortest.coefficients, expected[..., 0], 1e-8, x=x, y=y)
        column = x[..., :1]
        padded = np.concatenate([column, column, np.full_like(column, 0.1)], axis=2)
        shared: Any = est.LeastSquares().fit(padded, y)
        slopes = np.array([np.polyfit(a[:, 0], b, 1)[0] for a, b in zip(column, y, strict=True)])
        c.equal(shared.coefficients, np.outer(slopes, [0.5, 0.5, 0]), 1e-8, x=padded, y=y)


@exact("learner-ridge/folds-without-refitting", seconds=0.2)
def cross_validated_ridge_equals_refitting(c: Check) -> None:
    """Taking each fold off the Gram matrix gives the errors of refitting, outliers or not."""
    settings: Any = (20, 4, 0), (19, 3, 0), (20, [1, 2] * 6 + [0] * 8, 0), (20, 4, 1e7)
    for seed, (n, k, outlier), alpha in product(c.repeat(2), settings, (0, 2)):
        x, y = c.rng.normal(3, size=(3, n, 2)), c.rng.normal(5, size=(3, n))
        x[1, 0, 0] += outlier
        degree = 1 if outlier else 2
        quick, plain = (
            est.kfold_error(ridge(alpha, degree), x, y, k, seed=seed).fold_errors
            for ridge in (est.Ridge, PlainRidge)
        )
        c.equal(quick / plain, np.ones_like(plain), 1e-6, x=x, y=y, k=k, alpha=alpha, seed=seed)
    x, y = c.rng.normal(size=(2, 8))
    twins = np.column_stack([x, x + 1e-6 * c.rng.normal(size=8)])
    for learner in est.LeastSquares(), est.Ridge(2, intercept=False), est.Ridge(2, 1, True, True):
        rest = ~np.eye(8, dtype=bool)
        refits = [learner.fit(twins[kept], y[kept]).predict(twins[~kept])[0] for kept in rest]
        found = est.leave_one_out_error(learner, twins, y).fold_errors
        c.equal(found, (refits - y) ** 2, 1e-7, x=twins, y=y, learner=learner)


MACHINERY.definition(
    "learner-descent",
    "Gradient descent",
    "Full-batch descent on the mean squared residual, starting from zero.",
    r"\theta\leftarrow\theta-\frac{\eta}{n}X^\top(X\theta-y)",
)


@exact("learner-descent/step-by-step")
def descent_equals_its_loop(c: Check) -> None:
    """After any number of iterations, it predicts what taking them one at a time gives."""
    for _, (degree, intercept) in product(c.repeat(2), [(2, True), (2, False), (0, True)]):
        x, y = c.rng.uniform(-1, 1, (6, 2)), c.rng.normal(size=6)
        terms = _terms(x, degree, intercept)
        theta = np.zeros(terms.shape[1])
        for t in range(14):
            found = est.GradientDescent(0.3, t, degree, intercept).fit(x, y).predict(x)
            c.equal(found, terms @ theta, x=x, y=y, iterations=t, intercept=intercept)
            theta = theta - 0.3 * terms.T @ (terms @ theta - y) / 6


MACHINERY.definition(
    "learner-knn",
    "k nearest neighbours",
    "The mean target of the k rows nearest by Euclidean distance. Equal distances go to the "
    "earlier row. As a classifier it votes, and a tied vote counts as half an error.",
    r"\hat y(x)=\frac1k\sum_{i\in N_k(x)}y_i",
)


@exact("learner-knn/sorted-distances")
def neighbours_are_the_nearest(c: Check) -> None:
    """It predicts what sorting exact distances gives, with ties and across batches."""
    shapes = [(3, int(c.rng.integers(1, 9)), 5) for _ in c.repeat(20)] + [(2, 300, 250)]
    for sets, n, queries in shapes:
        x, at = c.rng.integers(-2, 3, (sets, n, 3)), c.rng.integers(-2, 3, (sets, queries, 3))
        y, k = c.rng.integers(-9, 10, (sets, n)), int(c.rng.integers(1, n + 1))
        nearest = np.sum((at[:, :, None] - x[:, None]) ** 2, axis=3).argsort(kind="stable")
        expected = np.take_along_axis(y[:, None], nearest[..., :k], axis=2).mean(axis=2)
        c.equal(est.NearestNeighbours(k).fit(x, y).predict(at), expected, x=x, y=y, k=k, at=at)
    votes = est.vote_error([0, 0, 0, 1, 1, 1], [0.49, 0.5, 0.51] * 2)
    c.equal(votes, [0, 0.5, 1, 1, 0.5, 0])


MACHINERY.definition(
    "learner-tree",
    "Regression trees and forests",
    "Each split is at the midpoint that lowers the squared error most, and each leaf predicts its "
    "mean. A forest averages trees grown on bootstrap samples.",
    r"\min_s\ \sum_{x_i\le s}(y_i-\bar y_{\le})^2+\sum_{x_i>s}(y_i-\bar y_{>})^2",
)

_AT = np.arange(-1, 14) / 2


def _tree(x: Array, y: Array, depth: int | None) -> list[Fraction]:
    points = list(zip(x.ravel().tolist(), y.tolist(), strict=True))
    return oracles.tree_predictions(points, math.inf if depth is None else depth, _AT.tolist())


@exact("learner-tree/recursion", seconds=0.3)
def trees_equal_the_recursion(c: Check) -> None:
    """It predicts what the textbook recursion gives, with tied inputs and tied gains."""
    for _, depth, spread in product(c.repeat(4), (0, 1, 2, 3, None), (2, 20)):
        n = int(c.rng.integers(1, 10))
        x, y = c.rng.integers(7, size=(2, n, 1)), c.rng.integers(spread, size=(2, n))
        expected = [_tree(a, b, depth) for a, b in zip(x, y, strict=True)]
        c.equal(est.RegressionTree(depth).fit(x, y).predict(_AT), expected, x=x, y=y, depth=depth)
    adjacent = 1 + np.arange(3) * 2.0**-52
    c.equal(est.RegressionTree().fit(adjacent, [0, 1, 2]).predict(adjacent), [0, 1, 2], x=adjacent)


@exact("learner-tree/forest", seconds=0.3)
def a_forest_averages_resampled_trees(c: Check) -> None:
    """A forest predicts the mean of the trees that the recursion grows on its bootstrap samples."""
    for _, depth in product(c.repeat(3), (1, 2, 3, None)):
        x, y = c.rng.integers(7, size=(2, 7, 1)), c.rng.integers(20, size=(2, 7))
        rows = c.rng.integers(7, size=(2, 3, 7))
        forest = est.Forest(depth, trees=3).fit(x, y, FixedResamples(rows.reshape(6, 7)))
        expected = [[_tree(x[s][r], y[s][r], depth) for r in rows[s]] for s in range(2)]
        c.equal(
            forest.predict(_AT),
            np.array(expected).sum(axis=1) / 3,
            x=x,
            y=y,
            rows=rows,
            depth=depth,
        )
