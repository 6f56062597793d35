"""The .632 and .632+ bootstrap estimates of a learner's error."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.data import Data, Floats, PerSet, Seed, whole
from enew.estimators.fitting import ErrorFunction, Learner, fit, predict, row_errors
from enew.estimators.resampling.no_information import no_information
from enew.estimators.resampling.splitters import out_of_bag
from enew.estimators.scoring import error_or_default, settled


def point632(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    n_resamples: int = 200,
    seed: Seed = 0,
    *,
    error: ErrorFunction | None = None,
) -> PerSet:
    """0.368·e + 0.632·E, which is far too low for a learner that memorises its rows.

    e is the training error of the fit to all rows. E is each row's mean error in the bootstrap
    samples that lack it, averaged over the rows.

    >>> from enew.estimators import NearestNeighbours
    >>> round(point632(NearestNeighbours(1), np.arange(40), np.arange(40) % 2), 1)
    0.6
    """
    data, loss = Data.of(X, y), error_or_default(error, [learner])
    predictions, left_out = _fits(learner, data, n_resamples, loss, seed)
    training = row_errors(loss, data.y, predictions).mean(axis=1)
    return data.unstack(0.368 * training + 0.632 * left_out)


def point632_plus(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    n_resamples: int = 200,
    seed: Seed = 0,
    *,
    error: ErrorFunction | None = None,
) -> PerSet:
    """(1 − w)·e + w·E′, where w grows from 0.632 to 1 as the learner overfits.

    γ is the mean error over all pairs of a target and a prediction, and E′ = min(E, γ). Then
    w = 0.632/(1 − 0.368·R), with R = (E′ − e)/(γ − e), or 0 unless both E and γ exceed e.

    >>> from enew.estimators import NearestNeighbours
    >>> round(point632_plus(NearestNeighbours(1), np.arange(40), np.arange(40) % 2), 6)
    0.5
    """
    data, loss = Data.of(X, y), error_or_default(error, [learner])
    predictions, left_out = _fits(learner, data, n_resamples, loss, seed)
    training = row_errors(loss, data.y, predictions).mean(axis=1)
    loss = settled(loss, data.y, predictions)
    chance = np.array([no_information(loss, *p) for p in zip(data.y, predictions, strict=True)])
    capped = np.minimum(left_out, chance)
    overfits = capped > training
    rate = np.divide(capped - training, chance - training, np.zeros(len(capped)), where=overfits)
    weight = 0.632 / (1 - 0.368 * rate)
    return data.unstack((1 - weight) * training + weight * capped)


def _fits(
    learner: Learner, data: Data, n_resamples: int, error: ErrorFunction, seed: Seed
) -> tuple[NDArray[Any], Floats]:
    """The predictions of the fit to all rows, and E. A row that is never left out has no say."""
    rng = np.random.default_rng(seed)
    sums, times = np.zeros(data.y.shape), np.zeros(data.rows)
    for _ in range(whole("n_resamples", n_resamples, 1)):
        train, test = out_of_bag(data.rows, rng)
        model, held = fit(learner, data.take(train), rng), data.take(test)
        sums[:, test] += row_errors(error, held.y, predict(model, held.x))
        times[test] += 1
    seen = times > 0
    return predict(fit(learner, data, rng), data.x), (sums[:, seen] / times[seen]).mean(axis=1)
