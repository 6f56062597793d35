"""Tests of two learners, from the differences between their scores on several splits.

Each also takes a stack of such differences, along a new first axis. Differences that are all 0
give p = 1, and any others without a spread give NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, finite
from enew.estimators.inference.interval import ConfidenceInterval, tail_of


def corrected_t(differences: ArrayLike, n_train: float, n_test: float) -> Any:
    """Nadeau and Bengio's p-value: t = d̄/√((1/J + n_test/n_train)·s²), on J − 1 degrees of freedom.

    It assumes that any two of the J splits' scores have the correlation n_test/(n_train + n_test).

    >>> round(corrected_t([0.02, 0.01, 0.03, 0.00, 0.04], 80, 20), 3)
    0.132
    """
    return _t_test(_differences(differences), _overlap(n_train, n_test))


def resampled_t(differences: ArrayLike) -> Any:
    """The plain paired t-test. Splits of one data set are dependent, so it rejects far too often.

    >>> round(resampled_t([0.02, 0.01, 0.03, 0.00, 0.04]), 3)
    0.047
    """
    return _t_test(_differences(differences), 0.0)


def corrected_interval(
    scores: ArrayLike, n_train: float, n_test: float, confidence: float
) -> ConfidenceInterval:
    """The means that ``corrected_t`` would not reject."""
    from scipy.special import stdtrit

    values = np.asarray(scores, dtype=float)
    if values.shape[-1] < 2:
        raise ValueError("an interval needs at least two splits")
    t = -stdtrit(values.shape[-1] - 1, tail_of(confidence))
    half, mean = t * np.sqrt(_variance(values, _overlap(n_train, n_test))), values.mean(axis=-1)
    return ConfidenceInterval(_plain(mean - half), _plain(mean + half))


def five_by_two_t(differences: ArrayLike) -> Any:
    """Dietterich's p-value for five 2-fold splits: t = d₁₁/√(Σsᵢ²/5), on 5 degrees of freedom.

    >>> round(five_by_two_t([[3, 1], [2, 1], [0, 2], [1, 1], [2, 3]]), 3)
    0.03
    """
    from scipy.special import stdtr

    d, spread = _five_by_two(differences)
    return _p_value(2 * stdtr(5, -np.sqrt(_ratio(d[..., 0, 0] ** 2, spread / 5))), d, (-2, -1))


def five_by_two_f(differences: ArrayLike) -> Any:
    """Alpaydin's p-value for five 2-fold splits: F = Σd²/(2Σsᵢ²), on 10 and 5 degrees of freedom.

    >>> round(five_by_two_f([[3, 1], [2, 1], [0, 2], [1, 1], [2, 3]]), 3)
    0.095
    """
    from scipy.special import fdtrc

    d, spread = _five_by_two(differences)
    return _p_value(fdtrc(10, 5, _ratio((d**2).sum(axis=(-2, -1)), 2 * spread)), d, (-2, -1))


def _differences(differences: ArrayLike) -> Floats:
    d = finite("differences", differences)
    if d.ndim not in (1, 2) or d.shape[-1] < 2:
        raise ValueError(f"differences must hold one value for each of 2 or more splits: {d.shape}")
    return d


def _five_by_two(differences: ArrayLike) -> tuple[Floats, Floats]:
    """The differences, and Σsᵢ² with sᵢ² = (dᵢ₁ − dᵢ₂)²/2."""
    d = finite("differences", differences)
    if d.shape[-2:] != (5, 2):
        raise ValueError(f"differences must be 5 repeats × 2 folds; got the shape {d.shape}")
    return d, ((d[..., 0] - d[..., 1]) ** 2).sum(axis=-1) / 2


def _overlap(n_train: float, n_test: float) -> float:
    if not (0 < n_train < np.inf and 0 < n_test < np.inf):
        raise ValueError(f"n_train and n_test must be positive; got {n_train!r} and {n_test!r}")
    return n_test / n_train


def _variance(d: Floats, overlap: float) -> Floats:
    # Measuring from the first value makes the spread of a constant exactly zero.
    variance: Floats = (1 / d.shape[-1] + overlap) * (d - d[..., :1]).var(axis=-1, ddof=1)
    return variance


def _t_test(d: Floats, overlap: float) -> Any:
    from scipy.special import stdtr

    t = np.sqrt(_ratio(d.mean(axis=-1) ** 2, _variance(d, overlap)))
    return _p_value(2 * stdtr(d.shape[-1] - 1, -t), d, -1)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)


def _p_value(p: Floats, d: Floats, axis: int | tuple[int, int]) -> Any:
    return _plain(np.where(d.any(axis=axis), p, 1.0))


def _plain(value: Floats) -> Any:
    return value if np.ndim(value) else float(value)
