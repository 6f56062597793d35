"""Data on which nothing can beat chance, because the features cannot tell the label.

There are two ways to draw such labels, and each alone would accuse some honest pipeline, because
a split couples the class counts of its two sides. Independent labels flatter a stratified split,
and fixed class counts flatter a rebalancing learner under an unstratified one. A real leak shows
under both.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines.study import Simulated, Study, codes_of, revealing

NULLS = ("independent labels", "fixed class counts")
DIRECTIONS = 4
GROUP_SIZE = 4
MISSING_SHARE = 0.2
RARE_SHARE = 1 / 4
"""Of the positives, where the classes are imbalanced."""
DESCRIPTIONS = {
    "independent": "independent features",
    "collinear": "collinear features",
    "overlapping": "overlapping features",
    "gaps": "features with missing values",
    "codes": "features, half of them codes of categories",
    "gaps and codes": "features with missing values and codes of categories",
    "table": "named columns, some of them text",
    "table with gaps": "named columns, with text and missing values",
    "grouped": "features that are nearly the same within a group",
    "lagged": "features that hold the previous row's label",
    "drifting": "features that drift over time",
}


def features(rng: np.random.RandomState, y: Array, case: Inputs) -> Any:
    """Every kind has the same number of columns, since a pipeline may count on it."""
    return maker_of(case["kind"])(rng, y, case["features"], case["kind"])


def maker_of(kind: str) -> Callable[[np.random.RandomState, Array, int, str], Any]:
    """Scripts quote these functions, so each stands alone."""
    if kind in ("independent", "row markers", "grouped"):
        return plain_features
    if kind in ("lagged", "revealing"):
        return telling_features
    return untidy_features if re.search("gaps|codes|table", kind) else few_directions


def plain_features(rng: np.random.RandomState, y: Array, p: int, kind: str) -> Array:
    n = len(y)
    if kind == "row markers":  # each column marks one row, and says nothing of any other
        return np.where(np.arange(n)[:, None] == np.arange(p) % n, 4.0, 0.0)
    X = rng.standard_normal((n, p))
    if kind == "grouped":
        return X[np.arange(n) % (n // GROUP_SIZE)] + rng.normal(0, 0.2, (n, p))
    return X


def telling_features(rng: np.random.RandomState, y: Array, p: int, kind: str) -> Array:
    noise, signal = rng.standard_normal((len(y), DIRECTIONS)), np.where(y > 0, 1.0, -1.0)
    if kind == "lagged":
        signal = np.append(0.0, signal[:-1])
    return (signal[:, None] + 0.2 * noise)[:, np.arange(p) % DIRECTIONS]


def few_directions(rng: np.random.RandomState, y: Array, p: int, kind: str) -> Array:
    n = len(y)
    directions = rng.standard_normal((n, DIRECTIONS))
    if kind == "drifting":
        directions = directions.cumsum(axis=0)
    if kind == "overlapping":
        # A cluster holds all the positives and, on average, as many negatives. Inside it the
        # label is a fair coin, so no rule is more accurate than "always negative". Rebalancing
        # the test rows makes it seem otherwise, whatever the learner.
        positives = int(n * RARE_SHARE)
        joins = rng.random_sample(n) < positives / (n - positives)
        directions += np.where(y | joins, 1.5, -1.5)[:, None]
    return np.asarray(directions[:, np.arange(p) % DIRECTIONS] + rng.normal(0, 0.05, (n, p)))


def untidy_features(rng: np.random.RandomState, y: Array, p: int, kind: str) -> Any:
    n = len(y)
    X, place = rng.standard_normal((n, p)), np.arange(p)
    every = 2 if "codes" in kind else 4
    is_category = ((place % every == 0) | (place == p - 1)) & (kind != "gaps")
    X[:, is_category] = rng.randint(min(n // 4, 20), size=(n, is_category.sum()))
    if "gaps" in kind:
        X[(rng.random_sample((n, p)) < MISSING_SHARE) & ~is_category] = np.nan
    if "table" not in kind:
        return X
    import pandas as pd

    letters = np.array(list("abcdefghijklmnopqrst"), dtype=object)
    columns = [letters[X[:, j].astype(int)] if is_category[j] else X[:, j] for j in place]
    return pd.DataFrame({f"x{j}": column for j, column in enumerate(columns)})


def groups_of(n: int, size: int) -> Array:
    """Scattered, so that no split keeps them whole by accident."""
    return np.arange(n) % (n // size)


def null_classes(rng: np.random.RandomState, null: int, shares: Any, unit: Array) -> Array:
    """One class for each unit, which is a row or a group, with the shares counted in rows."""
    sizes = np.bincount(unit)
    if NULLS[null] == "independent labels":
        heights = rng.random_sample(len(sizes))
    else:
        order = np.argsort(rng.permutation(len(sizes)))
        heights = np.empty(len(sizes))
        heights[order] = (sizes[order].cumsum() - sizes[order] / 2) / len(unit)
    return (len(shares) - 1 - np.searchsorted(np.cumsum(shares[::-1])[:-1], heights))[unit]


def null_study(case: Inputs, null: int, call: int, given: Study | None = None) -> tuple[Study, int]:
    """New labels for the ``given`` study, or else new data altogether, and a seed."""
    rng = np.random.RandomState([case["stream"], null, call])
    n, kind = case["rows"], case["kind"]
    is_quantity = case.get("score") in ("mse", "r2")
    groups, time = groups_of(n, GROUP_SIZE if kind == "grouped" else 2), np.arange(n)
    if given is not None:
        groups, time = given.groups, given.time
    shares = case.get("shares") or [1 - case["positives"] / n, case["positives"] / n]
    unit = codes_of(groups) if case.get("by_group") else np.arange(n)
    drawn = null_classes(rng, null, shares, unit)
    y: Any = drawn
    if is_quantity:
        # Every value is at least 1 from the centre, so no measure of error can fall below 1.
        y = (2.0 * drawn - 1) * (1 + 0.001 * rng.random_sample(n))
        y = y + previous(y, time, True) if kind == "drifting" else y
    if given is None:
        X = features(rng, drawn, case)
    else:
        X, signal = given.X, np.sign(drawn - (len(shares) - 1) / 2)
        y = y if is_quantity else np.unique(given.y)[drawn]
        if kind in ("lagged", "revealing"):
            X = revealing(X, signal if kind == "revealing" else previous(signal, time, False), rng)
    return Study(X, y, groups, time), int(rng.randint(2**31 - 1000))


def previous(values: Array, time: Array, summed: bool) -> Array:
    """For each row, a value from the moment before its own, or the sum over all earlier ones."""
    _, firsts, moment = np.unique(time, return_index=True, return_inverse=True)
    return np.append(0.0, values[firsts].cumsum() if summed else values[firsts])[moment]


def simulated_study(case: Inputs, kind: str, target: str) -> Study:
    """For an out-of-fold pipeline. The classes are unequal, so that rebalancing has work to do."""
    rng, n = np.random.RandomState([case["stream"], 7]), case["rows"]
    groups = groups_of(n, GROUP_SIZE) if "groups" in case["takes"] else None
    time = np.arange(n) if "time" in case["takes"] else None
    unit = groups if groups is not None and time is None else np.arange(n)
    y = null_classes(
        rng, 1, [0.4, 0.35, 0.25] if target == "three classes" else [2 / 3, 1 / 3], unit
    )
    if target == "quantity":
        y = rng.lognormal(1, 0.5, (n,))
    origin = f"simulated data ({n} rows, {case['features']} {DESCRIPTIONS[kind]})"
    X = features(rng, y, {**case, "kind": kind})
    steps = [
        f"rng = np.random.RandomState([{case['stream']}, 7])",
        f"rng.permutation({max(unit) + 1})",
    ]
    steps += [f"rng.lognormal(1, 0.5, {n})"] if target == "quantity" else []
    return Study(X, y, groups, time, None, origin, Simulated(X, kind, steps))
