"""Computes the tables of the worked examples again, with NumPy and scikit-learn alone.

    python benchmarks/worked_examples.py [SCALE]

No estimator of enew takes part: only the stored tables are imported, to be compared. SCALE
multiplies the numbers of data sets. Exits with 1 if a value is over five standard errors off.
"""

import sys

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeRegressor

from enew.properties.theory.examples import knn, methods, ridge

rng = np.random.default_rng(0)


def powers(x, degree):
    return x[..., None] ** np.arange(degree + 1)


def ridge_maps(x, degree, alpha, penalise_intercept=False):
    """For each design, the matrix that takes the targets to the coefficients."""
    terms = powers(x, degree)
    penalty = alpha * np.diag([penalise_intercept, *[1] * degree])
    return np.linalg.solve(terms.swapaxes(1, 2) @ terms + penalty, terms.swapaxes(1, 2))


def given_the_design(x, truth, grid, degree, *penalty):
    """The mean fit on the grid, its variance under unit noise, and the expected training error."""
    maps, on_grid = ridge_maps(x, degree, *penalty), powers(grid, degree)
    fit = np.einsum("sdn,sn->sd", maps, truth(x)) @ on_grid.T
    spread = np.einsum("sdn,de,sen->s", maps, on_grid.T @ on_grid / len(grid), maps, optimize=True)
    residual = np.eye(x.shape[1]) - powers(x, degree) @ maps
    missed = np.einsum("smn,sn->sm", residual, truth(x))
    return fit, spread, np.mean(missed**2 + (residual**2).sum(2), 1)


def midpoints(low, high, n):
    return low + (high - low) * (np.arange(n) + 0.5) / n


def ridge_example(sets):
    def truth(x):
        return 5 - 2 * x + x**3

    grid, x = midpoints(0, 1, 200), rng.random((sets, 10))
    for (alpha, penalised), (*stored, error) in ridge._TABLE.items():
        fit, spread, train = given_the_design(x, truth, grid, 4, alpha, penalised)
        bias = (fit - truth(grid)) @ (fit.mean(0) - truth(grid)) / len(grid)
        new = 1 + spread + np.mean((fit - truth(grid)) ** 2, 1)
        # The first-order error of bias² is twice that of this mean.
        terms = bias.mean() + 2 * (bias - bias.mean()), new - 1 - 2 * bias + bias.mean(), new, train
        for name, values, value in zip(ridge._COLUMNS, terms, stored, strict=True):
            yield ridge._label(name, alpha, penalised), values, value, error


def knn_example(sets):
    def chance(x):
        return np.where(x[:, 1] > 0.3 * np.sin(np.pi * x[:, 0]), 0.8, 0.2)

    errors = {name: [] for name in knn._TABLE}
    for _ in range(sets):
        x, new = rng.uniform(-1, 1, (200, 2)), rng.uniform(-1, 1, (300, 2))
        y = (rng.random(200) < chance(x)).astype(float)
        finder = NearestNeighbors(n_neighbors=70, algorithm="brute").fit(x)
        for name, rows, truth in ("E_train", x, y), ("E_new", new, chance(new)):
            neighbours = y[finder.kneighbors(rows, return_distance=False)]
            for k in 2, 20, 70:
                says_1 = np.sign(neighbours[:, :k].mean(1) - 0.5) / 2 + 0.5
                errors[f"{name}, k = {k}"].append(np.mean(says_1 + truth - 2 * says_1 * truth))
    return ((name, errors[name], stored, 2e-4) for name, (stored, _) in knn._TABLE.items())


def parabola(x):
    return np.minimum(0.1 * x**2, 4)


def tree_errors(depth, is_forest, sets):
    grid, found = midpoints(-5, 10, 300), []
    tree = DecisionTreeRegressor(max_depth=depth, random_state=np.random.RandomState(0))
    for x in rng.uniform(-5, 10, (sets, 10)):
        y, at = parabola(x) + rng.normal(size=10), np.append(x, grid).astype("f")[:, None]
        samples = rng.integers(10, size=(10, 10)) if is_forest else [np.arange(10)]
        fits = [tree.fit(at[s], y[s], check_input=False).tree_.predict(at)[:, 0] for s in samples]
        fit = np.mean(fits, 0)
        found.append((np.mean((fit[:10] - y) ** 2), 1 + np.mean((fit[10:] - parabola(grid)) ** 2)))
    return np.transpose(found)


def methods_example(designs, sets):
    grid, x = midpoints(-5, 10, 300), rng.uniform(-5, 10, (designs, 10))
    for learner, (*stored, error) in methods._TABLE.items():
        if hasattr(learner, "alpha"):
            fit, spread, train = given_the_design(x, parabola, grid, learner.degree, learner.alpha)
            errors = train, 1 + spread + np.mean((fit - parabola(grid)) ** 2, 1)
        else:
            errors = tree_errors(learner.depth, hasattr(learner, "trees"), sets)
        for name, values, value in zip(("E_train", "E_new"), errors, stored, strict=True):
            yield methods._label(name, learner), values, value, error


def main(scale):
    designs, sets = int(100_000 * scale), int(2000 * scale)
    print("| quantity | stored | computed | standard errors apart |\n|---|--:|--:|--:|")
    furthest = 0
    for example in ridge_example(designs), knn_example(sets), methods_example(designs, sets):
        for name, values, stored, its_error in example:
            error = np.hypot(np.std(values) / len(values) ** 0.5, its_error)
            furthest = max(furthest, apart := abs(np.mean(values) - stored) / error)
            print(f"| {name} | {stored} | {np.mean(values):.4f} | {apart:.1f} |", flush=True)
    print(f"\nThe furthest is {furthest:.1f} standard errors from its stored value.")
    return int(furthest > 5)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 1))
