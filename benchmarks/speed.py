"""Time enew's estimators beside their peers, on one thread.

    python benchmarks/speed.py [WORD ...]

Each figure is the least CPU time of several alternating rounds, for one unit of work. Needs
scikit-learn; mlxtend is timed too where it is installed. Exits 1 if a target is missed.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, metrics, model_selection, neighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits

from enew import estimators as est

ROUNDS = 3
rng = np.random.default_rng(0)
Timed = tuple[Callable[[], Any], int]
"""A job, and how many units of work it does."""


@dataclass
class Race:
    work: str
    peer: str
    target: int
    ours: Timed
    theirs: Timed


def ridge_bias_variance() -> Iterator[Race]:
    problem = est.Regression(est.uniform_inputs(0, 1), lambda x: 5 - 2 * x[:, 0] + x[:, 0] ** 3)
    x_test, y_test = problem.sample(rng, 1000)
    pipeline = make_pipeline(PolynomialFeatures(4, include_bias=False), linear_model.Ridge(0.1))

    def loop() -> Any:
        fits = np.array(
            [pipeline.fit(*problem.sample(rng, 10)).predict(x_test) for _ in range(200)]
        )
        return np.mean((fits.mean(axis=0) - problem.truth(x_test)) ** 2), fits.var(axis=0).mean()

    def batched() -> Any:
        return est.bias_variance(est.Ridge(0.1, 4), problem, 10, est.Simulation(50_000), at=x_test)

    work, ours = "ridge bias-variance, a fit", (batched, 3 * 50_000)
    yield Race(work, "scikit-learn pipeline loop", 500, ours, (loop, 200))
    if find_spec("mlxtend"):
        from mlxtend.evaluate import bias_variance_decomp

        data = (*problem.sample(rng, 10), x_test, y_test)
        theirs = (lambda: bias_variance_decomp(pipeline, *data, "mse", num_rounds=200), 200)
        yield Race(work, "mlxtend", 500, ours, theirs)


def ridge_ten_fold() -> Iterator[Race]:
    x = rng.normal(size=(20_000, 50, 5))
    y = x.sum(axis=2) + rng.normal(size=x.shape[:2])
    options = {"cv": 10, "scoring": "neg_mean_squared_error"}

    def loop() -> Any:
        ridge = linear_model.Ridge(1.0)
        return [model_selection.cross_val_score(ridge, x[i], y[i], **options) for i in range(20)]

    ours = (lambda: est.kfold_error(est.Ridge(1.0), x, y, 10), len(y))
    yield Race("10-fold ridge, a data set", "cross_val_score", 1000, ours, (loop, 20))


def nearest_neighbours() -> Iterator[Race]:
    ks = (2, 20, 70)
    problem = est.Classification(est.uniform_inputs(-1, 1, 2), lambda x: 0.2 + 0.6 * (x[:, 1] > 0))

    def loop() -> None:
        for _ in range(20):
            (x, y), (x_test, y_test) = problem.sample(rng, 200), problem.sample(rng, 1000)
            for k in ks:
                neighbors.KNeighborsClassifier(k).fit(x, y).score(x_test, y_test)

    simulation = est.Simulation(100, n_test=1000, error=est.vote_error)
    ours = (lambda: est.complexity_curve(est.NearestNeighbours, ks, problem, 200, simulation), 100)
    yield Race("k-NN at three k, a data set", "scikit-learn", 15, ours, (loop, 20))


def forest() -> Iterator[Race]:
    x = rng.uniform(-5, 10, (10_000, 10, 1))
    y = np.minimum(0.1 * x[..., 0] ** 2, 4) + rng.normal(size=x.shape[:2])
    x_test = rng.uniform(-5, 10, (100, 1))
    for depth in (3, None):
        peer = ensemble.RandomForestRegressor(10, max_depth=depth)
        yield Race(
            f"10-tree forest of depth {depth}, a fit and 100 predictions",
            "scikit-learn",
            300,
            (lambda depth=depth: est.Forest(depth).fit(x, y).predict(x_test), len(y)),
            (lambda peer=peer: [peer.fit(x[i], y[i]).predict(x_test) for i in range(30)], 30),
        )


def scored(n: int) -> tuple[Any, Any]:
    y = rng.integers(2, size=n)
    return y, y + rng.normal(size=n)


def roc_auc() -> Iterator[Race]:
    y, score = scored(10**7)
    ours, theirs = (lambda: est.roc_auc(y, score)), (lambda: metrics.roc_auc_score(y, score))
    yield Race("roc_auc of 10^7 rows", "roc_auc_score", 18, (ours, 1), (theirs, 1))


def bootstrapped_auc() -> Iterator[Race]:
    y, score = scored(10**4)

    def loop() -> Any:
        resamples = (rng.integers(len(y), size=len(y)) for _ in range(1000))
        return np.var([metrics.roc_auc_score(y[rows], score[rows]) for rows in resamples], ddof=1)

    ours = (lambda: est.bootstrap_variance((y, score), est.roc_auc, 1000, 0), 1)
    yield Race("bootstrap variance of roc_auc", "roc_auc_score loop", 40, ours, (loop, 1))


def seconds(timed: Timed) -> float:
    job, units = timed
    start = time.process_time()
    job()
    return (time.process_time() - start) / units


def main(words: list[str]) -> int:
    groups = [ridge_bias_variance, ridge_ten_fold, nearest_neighbours, forest]
    groups += [roc_auc, bootstrapped_auc]
    chosen = [group for group in groups if not words or any(w in group.__name__ for w in words)]
    print("| work | peer | peer's time | enew's time | ratio | target |\n" + "|---" * 6 + "|")
    missed = False
    for race in (race for group in chosen for race in group()):
        ours, theirs = np.min(
            [(seconds(race.ours), seconds(race.theirs)) for _ in range(ROUNDS)], 0
        )
        missed |= theirs / ours < race.target
        times = (
            f"{theirs * 1e3:.3g} ms | {ours * 1e3:.3g} ms"
            if theirs < 1
            else (f"{theirs:.3g} s | {ours:.3g} s")
        )
        print(f"| {race.work} | {race.peer} | {times} | {theirs / ours:,.0f}× | {race.target:,}× |")
    return int(missed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main(sys.argv[1:]))
