"""Out-of-fold pipelines as people write them. With ``leak=True`` each is its own leaking twin."""

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    train_test_split,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder


def table(target, seed, context=None):
    """120 rows, 40 numeric columns with 5% missing, and one column of 30 categories."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((120, 40))
    if context == "time":
        X = X.cumsum(axis=0) / 5
    if context == "group":
        X = X[np.arange(120) // 4] + rng.normal(0, 0.2, X.shape)
    latent = X[:, 0] + X[:, 1] + rng.standard_normal(120)
    if context == "group":
        latent = latent[np.arange(120) // 4 * 4]
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.05, np.nan, X)).add_prefix("x")
    frame["site"] = [f"s{code}" for code in rng.integers(30, size=120)]
    cuts = {"binary": [0.7], "classes": [0.4, 0.75]}.get(target)
    frame["y"] = np.digitize(latent, np.quantile(latent, cuts)) if cuts else latent
    if context:
        frame[context] = np.arange(120) // (4 if context == "group" else 1)
    return frame


def numbers(X):
    return np.nan_to_num(X.select_dtypes("number").to_numpy())


def folds(y, seed):
    splitter = KFold if y.dtype.kind == "f" else StratifiedKFold
    return splitter(5, shuffle=True, random_state=seed).split(y, y)


def out_of_fold(predict, splits, n):
    prediction, fold = None, np.full(n, -1)
    for number, (train, test) in enumerate(splits):
        found = predict(train, test)
        if prediction is None:
            prediction = np.full((n, *found.shape[1:]), np.nan)
        prediction[test], fold[test] = found, number
    return prediction, fold


def fitted(model, X, y, splits, method="predict"):
    rows = X.iloc if hasattr(X, "iloc") else X

    def predict(train, test):
        return getattr(clone(model).fit(rows[train], y[train]), method)(rows[test])

    return out_of_fold(predict, splits, len(y))


def ridge(X, y, new, penalty=10.0):
    centre = X.mean(axis=0)
    X = X - centre
    weights = np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)
    return (new - centre) @ weights + y.mean()


def final(scores, y):
    return scores if y.dtype.kind == "f" else (scores > 0.5).astype(float)


def selection(X, y, seed, leak=False):
    X, select = numbers(X), SelectKBest(f_regression if y.dtype.kind == "f" else f_classif, k=5)

    def predict(train, test):
        seen = slice(None) if leak else train
        best = X[:, select.fit(X[seen], y[seen]).get_support()]
        return final(ridge(best[train], y[train], best[test]), y)

    return out_of_fold(predict, folds(y, seed), len(y))


def target_encoding(X, y, seed, leak=False):
    site, X = pd.factorize(X["site"])[0], numbers(X)

    def predict(train, test):
        seen = slice(None) if leak else train
        totals, counts = np.bincount(site[seen], y[seen], 30), np.bincount(site[seen], None, 30)
        Z = np.column_stack([X, 5 * ((totals + y[seen].mean()) / (counts + 1))[site]])
        return final(ridge(Z[train], y[train], Z[test]), y)

    return out_of_fold(predict, folds(y, seed), len(y))


def class_mean_imputation(X, y, seed, leak=False):
    X = X.select_dtypes("number")
    X = (X.fillna(X.groupby(y).transform("mean")) if leak else X).to_numpy()

    def predict(train, test):
        Z = np.where(np.isnan(X), np.nanmean(X[train], axis=0), X)
        return final(ridge(Z[train], y[train], Z[test]), y)

    return out_of_fold(predict, folds(y, seed), len(y))


def resampled(resample, X, y, seed, leak):
    X, n, model = numbers(X), len(y), KNeighborsRegressor(3)
    if leak:
        X, y = resample(X, y)
        prediction, fold = fitted(model, X, y, folds(y, seed))
        return prediction[:n], fold[:n]
    return out_of_fold(
        lambda train, test: model.fit(*resample(X[train], y[train])).predict(X[test]),
        folds(y, seed),
        n,
    )


def smote(X, y, seed, leak=False):
    return resampled(SMOTE(random_state=seed).fit_resample, X, y, seed, leak)


def duplication(X, y, seed, leak=False):
    return resampled(lambda X, y: (np.r_[X, X], np.r_[y, y]), X, y, seed, leak)


def chosen(candidates, y, seed, leak):
    """The best of the candidates on the test fold, or honestly on an inner split."""

    def predict(train, test):
        fit, judge = (train, test) if leak else train_test_split(train, random_state=seed)
        errors = [np.mean((each - y[judge]) ** 2) for each in candidates(fit, judge)]
        return candidates(train, test)[np.argmin(errors)]

    return out_of_fold(predict, folds(y, seed), len(y))


def best_of_six(X, y, seed, leak=False):
    """One model for all folds, by its out-of-fold error."""
    parts = np.array_split(numbers(X), 6, axis=1)

    def candidates(train, test):
        return [final(ridge(part[train], y[train], part[test]), y) for part in parts]

    if not leak:
        return chosen(candidates, y, seed, False)
    each, fold = out_of_fold(lambda a, b: np.transpose(candidates(a, b)), folds(y, seed), len(y))
    return each[:, np.argmin(((each - y[:, None]) ** 2).mean(axis=0))], fold


def threshold(X, y, seed, leak=False):
    X = numbers(X)

    def candidates(train, test):
        return 1.0 * (ridge(X[train], y[train], X[test]) > np.linspace(0.1, 0.9, 9)[:, None])

    return chosen(candidates, y, seed, leak)


def early_stopping(X, y, seed, leak=False):
    X = numbers(X)

    def candidates(train, test):
        weights, mean, path = np.zeros(X.shape[1]), y[train].mean(), []
        for _ in range(30):
            weights += 0.1 * X[train].T @ (y[train] - mean - X[train] @ weights) / len(train)
            path.append(final(X[test] @ weights + mean, y))
        return path

    return chosen(candidates, y, seed, leak)


def reused_model(X, y, seed, leak=False):
    X, model = numbers(X), SGDClassifier(random_state=seed)

    def predict(train, test):
        own = model if leak else clone(model)
        for _ in range(2):
            own.partial_fit(X[train], y[train], classes=[0, 1])
        return own.predict(X[test])

    return out_of_fold(predict, folds(y, seed), len(y))


def patients(X, y, groups, seed, leak=False):
    splits = folds(y, seed) if leak else GroupKFold(5).split(X, y, groups)
    return fitted(KNeighborsRegressor(3), numbers(X), y, splits)


def forecast(features, y, splits):
    X = np.nan_to_num(np.column_stack(features))
    return out_of_fold(lambda train, test: ridge(X[train], y[train], X[test]), splits, len(y))


def shuffled_time(X, y, time, seed, leak=False):
    splits = folds(y, seed) if leak else TimeSeriesSplit(5).split(X)
    return forecast([numbers(X), pd.Series(y).shift()], y, splits)


def centred_mean_of_y(X, y, time, seed, leak=False):
    y_series = pd.Series(y)
    window = y_series.rolling(5, center=True) if leak else y_series.shift().rolling(5)
    return forecast([window.mean()], y, TimeSeriesSplit(5).split(X))


def centred_mean_of_x(X, y, time, seed, leak=False):
    means = X.select_dtypes("number").rolling(5, center=leak, min_periods=1).mean()
    return forecast([means], y, TimeSeriesSplit(5).split(X))


def named_columns(X, y, seed):
    numeric = make_pipeline(SimpleImputer(), StandardScaler())
    prepare = ColumnTransformer(
        [
            ("numeric", numeric, ["x0", "x1", "x2"]),
            ("site", OneHotEncoder(handle_unknown="ignore"), ["site"]),
        ]
    )
    model = make_pipeline(prepare, LogisticRegression())
    return fitted(model, X, y, folds(y, seed), "predict_proba")


def encoder_in_pipeline(X, y, seed):
    encoder = TargetEncoder(target_type="continuous", cv=KFold(3, shuffle=True, random_state=seed))
    prepare = ColumnTransformer([("site", encoder, ["site"]), ("x", SimpleImputer(), ["x0"])])
    return fitted(make_pipeline(prepare, Ridge()), X, y, folds(y, seed))


def stratified_groups(X, y, groups, seed):
    splits = StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(X, y, groups)
    return fitted(LogisticRegression(), numbers(X), y, splits, "predict_proba")


def nested_search(X, y, seed):
    search = GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=2)
    return fitted(search, numbers(X), y, folds(y, seed))


def boosting_with_inner_stop(X, y, seed):
    model = HistGradientBoostingClassifier(
        max_iter=10, early_stopping=True, n_iter_no_change=2, max_bins=16, random_state=seed
    )
    return fitted(model, X[["x0", "x1", "x2"]].to_numpy(), y, folds(y, seed), "predict_proba")


def seeded_forest(X, y, seed):
    forest = RandomForestClassifier(5, random_state=seed)
    return fitted(forest, numbers(X), y, folds(y, seed), "predict_proba")
