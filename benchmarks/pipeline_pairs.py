"""Leaking pipelines and their honest twins, as people write them."""

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC


def folds(seed):
    return StratifiedKFold(5, shuffle=True, random_state=seed)


def selected_before_split(X, y, seed):
    best = SelectKBest(k=5).fit_transform(X, y)
    return cross_val_score(LogisticRegression(), best, y, cv=folds(seed)).mean()


def selected_inside_folds(X, y, seed):
    model = make_pipeline(SelectKBest(k=5), LogisticRegression())
    return cross_val_score(model, X, y, cv=folds(seed)).mean()


def oversampled_before_split(X, y, seed, scoring="accuracy"):
    X, y = SMOTE(random_state=seed).fit_resample(X, y)
    return cross_val_score(KNeighborsClassifier(), X, y, cv=folds(seed), scoring=scoring).mean()


def oversampled_inside_folds(X, y, seed, scoring="accuracy"):
    model = make_pipeline(SMOTE(random_state=seed), KNeighborsClassifier())
    return cross_val_score(model, X, y, cv=folds(seed), scoring=scoring).mean()


def auc_oversampled_before_split(X, y, seed):
    return oversampled_before_split(X, y, seed, "roc_auc")


def auc_oversampled_inside_folds(X, y, seed):
    return oversampled_inside_folds(X, y, seed, "roc_auc")


def with_noisy_copies(X, y, seed):
    noise = np.random.default_rng(seed).normal(0, 0.1, X.shape)
    return np.vstack([X, X + noise]), np.concatenate([y, y])


def augmented_before_split(X, y, seed):
    X, y = with_noisy_copies(X, y, seed)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    return KNeighborsClassifier(3).fit(X_train, y_train).score(X_test, y_test)


def augmented_after_split(X, y, seed):
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    X_train, y_train = with_noisy_copies(X_train, y_train, seed)
    return KNeighborsClassifier(3).fit(X_train, y_train).score(X_test, y_test)


def scored_on_training_rows(X, y, seed):
    return LogisticRegression().fit(X, y).score(X, y)


def scored_on_held_out_rows(X, y, seed):
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    return LogisticRegression().fit(X_train, y_train).score(X_test, y_test)


def search():
    return GridSearchCV(SVC(), {"C": [0.1, 1, 10, 100]}, cv=3)


def best_score_of_search(X, y, seed):
    return search().fit(X, y).best_score_


def search_nested_in_folds(X, y, seed):
    outer = StratifiedKFold(3, shuffle=True, random_state=seed)
    return cross_val_score(search(), X, y, cv=outer).mean()


def stratified_majority_vote(X, y, seed):
    """Honest, yet it beats chance when the labels are independent."""
    return cross_val_score(DummyClassifier(), X, y, cv=folds(seed)).mean()


def oversampled_inside_plain_folds(X, y, seed):
    """Honest, yet it beats chance when the class counts are fixed."""
    model = make_pipeline(SMOTE(random_state=seed), KNeighborsClassifier())
    return cross_val_score(model, X, y, cv=KFold(5, shuffle=True, random_state=seed)).mean()
