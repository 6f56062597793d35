"""Ridge and least-squares solutions of many small systems at once."""

import numpy as np
from numpy.typing import NDArray

from enew.estimators.data import Floats

MOST_FOR_ELIMINATION = 12
"""With more coefficients than this, LAPACK's overhead for each system no longer matters."""
LEAST_DETERMINANT = 1e-6
"""Of the Gram matrix scaled to a unit diagonal. It bounds the least eigenvalue from below."""


def solve_ridge(features: Floats, y: Floats, alpha: float) -> Floats:
    """argmin ‖y − βΦ‖² + α‖β‖² for Φ of shape (sets or 1, coefficients, rows)."""
    sets, size, _ = features.shape
    if sets == 1 or size > MOST_FOR_ELIMINATION:
        return _by_svd(features, y, alpha)
    both = np.concatenate([features, y[:, None]], axis=1)
    system = np.ascontiguousarray((features @ both.transpose(0, 2, 1)).transpose(1, 2, 0))
    solution, trusted = eliminate(system, alpha)
    coefficients = solution.T.copy()
    if not trusted.all():
        coefficients[~trusted] = _by_svd(features[~trusted], y[~trusted], alpha)
    return coefficients


def eliminate(system: Floats, alpha: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Solve (G + αI)β = b in place, given [G b], and say which solutions can be trusted.

    The systems lie along the last axes, so that each step is one long array operation.
    """
    size = len(system)
    diagonal = np.arange(size)
    system[diagonal, diagonal] += alpha
    scale = system[diagonal, diagonal]
    determinant = np.ones(system.shape[2:])
    with np.errstate(all="ignore"):  # singular systems are reported as untrusted
        for i in range(size):
            determinant *= np.maximum(system[i, i], 0) / scale[i]
            for j in range(i + 1, size):  # G is symmetric: only its upper triangle is used
                system[j, j:] -= system[i, j] / system[i, i] * system[i, j:]
        solution = system[:, size]
        for i in reversed(range(size)):
            solution[i] /= system[i, i]
            solution[:i] -= system[:i, i] * solution[i]
    return solution, determinant > LEAST_DETERMINANT


def _by_svd(features: Floats, y: Floats, alpha: float) -> Floats:
    """Slower, but accurate at any conditioning. Of several solutions it gives the shortest."""
    u, s, vt = np.linalg.svd(features, full_matrices=False)
    real = s > np.finfo(float).eps * max(features.shape[1:]) * s[:, :1]
    gain = np.divide(s, s**2 + alpha, out=np.zeros_like(s), where=real)
    solution: Floats = u @ (gain[..., None] * (vt @ y[..., None]))
    return solution[..., 0]
