"""Where the rows of a case lie in the array that a subject gets.

Each operation is there twice: for enew's own calls, and as Python for a script.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from enew.estimators.spec.arrays import Array


class Layout(NamedTuple):
    take: Callable[[Array, Array], Array]
    """Gives the array of these rows, in this order."""
    taking: str
    """Of the array ``{0}`` and the array ``rows``."""
    cut: Callable[[Array, slice], Array]
    cutting: str
    """The rows of ``{0}`` from ``{1}`` up to ``{2}``."""


def _take_numbered(array: Array, rows: Array) -> Array:
    """``array`` is sorted by its first column."""
    starts, stops = (np.searchsorted(array[:, 0], rows, side) for side in ("left", "right"))
    number = np.repeat(np.arange(len(rows)), stops - starts)
    within = np.arange(len(number)) - np.searchsorted(number, number)
    return np.column_stack([number, array[starts[number] + within, 1:]])


def _cut_numbered(array: Array, rows: slice) -> Array:
    if rows.start is None:
        return array
    return np.asarray(array[(rows.start <= array[:, 0]) & (array[:, 0] < rows.stop)])


BY_POSITION = Layout(
    lambda array, rows: array.take(rows, axis=0),
    "{0}[rows]",
    lambda array, rows: array[rows],
    "{0}[{1}:{2}]",
)
NUMBERED = Layout(
    _take_numbered,
    "np.vstack([np.insert({0}[{0}[:, 0] == row, 1:], 0, at, 1) for at, row in enumerate(rows)])",
    _cut_numbered,
    "{0}[({1} <= {0}[:, 0]) & ({0}[:, 0] < {2})]",
)
"""A row of the case, such as an image, has any number of lines, which start with its number."""
