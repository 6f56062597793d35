"""Out-of-fold pipelines in plain NumPy, which are cheap. benchmarks/ has the scikit-learn ones."""

import numpy as np
import pandas as pd


def table(target="binary", n=100, seed=0):
    """Numbers with gaps, a category, and patients of four rows, in the order of their days."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 12))
    latent = X[:, 0] + rng.standard_normal(n)
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.15, np.nan, X)).add_prefix("x")
    frame["site"] = [f"clinic-{code}" for code in rng.integers(20, size=n)]
    labels = {
        "binary": (latent > 0.5).astype(int),
        "classes": np.array(["low", "middle", "high"])[np.digitize(latent, [-0.5, 0.7])],
        "quantity": latent,
    }
    return frame.assign(y=labels[target])


def with_patients(frame):
    return frame.assign(patient=[f"person-{row // 4}" for row in range(len(frame))])


def with_days(frame):
    return frame.assign(day=pd.date_range("2031-01-01", periods=len(frame)))


def numbers(X, gaps=0.0):
    return np.nan_to_num(pd.DataFrame(X).select_dtypes("number").to_numpy(), nan=gaps)


def plain_folds(y, seed):
    return np.random.default_rng(seed).permutation(len(y)) % 5


def stratified_folds(y, seed):
    rng, fold = np.random.default_rng(seed), np.empty(len(y), int)
    for label in np.unique(y):
        fold[y == label] = rng.permutation(np.sum(y == label)) % 5
    return fold


def dealt_folds(y, seed):
    """Stratified too, but a row's fold depends on its place among all the rows."""
    order = np.random.default_rng(seed).permutation(len(y))
    return np.argsort(order[np.argsort(y[order], kind="stable")]) % 5


def ridge(X, y, new, penalty=5.0):
    centre, mean = X.mean(axis=0), y.mean(axis=0)
    X = X - centre
    return (new - centre) @ np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y) + mean


def by_fold(predict, fold):
    tested = [k for k in np.unique(fold) if k >= 0]
    parts = np.concatenate([predict(fold != k, fold == k) for k in tested])
    prediction = np.full((len(fold), *parts.shape[1:]), np.nan, dtype=object)
    prediction[np.concatenate([np.flatnonzero(fold == k) for k in tested])] = parts
    return prediction, fold


def fitted(X, y, fold):
    return by_fold(lambda train, test: ridge(X[train], y[train], X[test]), fold)


def one_hot(y):
    return 1.0 * (y[:, None] == np.unique(y))


def best_columns(X, y):
    return np.argsort(-np.abs((y - y.mean()) @ X))[:4]


def honest(X, y, seed, folds=stratified_folds):
    X = numbers(X)

    def predict(train, test):
        best = X[:, best_columns(X[train], y[train])]
        return ridge(best[train], y[train], best[test])

    return by_fold(predict, folds(y, seed))


def selected_first(X, y, seed, folds=stratified_folds):
    X = numbers(X)
    return fitted(X[:, best_columns(X, y)], y, folds(y, seed))


def class_scores(X, y, seed):
    return fitted(numbers(X), one_hot(y), stratified_folds(y, seed))


def class_names(X, y, seed, doubled=False):
    X = numbers(X)

    def nearest(train, test):
        train = train | doubled
        return y[train][np.argmin(((X[test, None] - X[train]) ** 2).sum(axis=2), axis=1)]

    return by_fold(nearest, stratified_folds(y, seed))


def encoded_first(X, y, seed):
    means = pd.Series(y).groupby(X["site"]).transform("mean")
    return fitted(np.column_stack([numbers(X), means]), y, stratified_folds(y, seed))


def filled_by_class(X, y, seed):
    X = pd.DataFrame(X).select_dtypes("number")
    return fitted(X.fillna(X.groupby(y).transform("mean")).to_numpy(), y, stratified_folds(y, seed))


def best_penalty(X, y, seed):
    X, fold = numbers(X), stratified_folds(y, seed)
    each = [by_fold(lambda a, b, p=p: ridge(X[a], y[a], X[b], p), fold)[0] for p in (1, 30, 1000)]
    return min(each, key=lambda prediction: np.sum((prediction - y) ** 2)), fold


def reused_model(X, y, seed):
    X = numbers(X)
    weights = np.zeros(X.shape[1])

    def train_on(train, test):
        weights[:] += 0.01 * X[train].T @ (y[train] - X[train] @ weights)
        return X[test] @ weights

    return by_fold(train_on, stratified_folds(y, seed))


def shared_generator(X, y, seed):
    """Honest, but how many random numbers a fold uses up depends on its training labels."""
    X, rng = numbers(X), np.random.default_rng(seed)

    def predict(train, test):
        rng.random(int(abs(X[train, 0] @ y[train])) % 4)
        rows = rng.choice(np.flatnonzero(train), train.sum())
        return ridge(X[rows], y[rows], X[test])

    return by_fold(predict, plain_folds(y, seed))


def noisy_at_test_time(X, y, seed, folds=stratified_folds):
    prediction, fold = honest(X, y, seed, folds)
    return prediction + np.random.default_rng(seed).normal(0, 0.01, len(y)), fold


def scaled_first(X, y, seed):
    X = numbers(X)
    return fitted(X / X.std(axis=0), y, stratified_folds(y, seed))


def joined_end_to_end(X, y, seed):
    prediction, fold = honest(X, y, seed)
    return prediction[np.argsort(fold, kind="stable")] > 0.4, np.sort(fold)


def by_patient(X, y, groups, seed):
    return fitted(numbers(X), y, np.unique(groups, return_inverse=True)[1] % 5)


def ignoring_patients(X, y, groups, seed):
    return honest(X, y, seed)


def held_out(X, y, seed):
    return fitted(numbers(X), y, np.where(stratified_folds(y, seed) == 0, 0, -1))


def walk_forward(features, y, time):
    X, fold = np.nan_to_num(features), np.argsort(np.argsort(time)) * 6 // len(y) - 1

    def predict(_, test):
        past = fold < fold[test][0]
        return ridge(X[past], y[past], X[test])

    return by_fold(predict, fold)


def forecast(X, y, time, seed):
    trailing = pd.DataFrame(numbers(X)).rolling(3).mean()
    return walk_forward(np.column_stack([trailing, pd.Series(y).shift()]), y, time)


def centred_features(X, y, time, seed):
    return walk_forward(pd.DataFrame(numbers(X)).rolling(3, center=True).mean(), y, time)


def unshifted_labels(X, y, time, seed):
    return walk_forward(pd.DataFrame(y).rolling(3).mean(), y, time)


def filled_backwards(X, y, time, seed):
    return walk_forward(X[["x1"]].bfill(), y, time)


def shuffled_time(X, y, time, seed):
    return honest(X, y, seed)
