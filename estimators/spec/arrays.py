"""The type of a column of any kind of number."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Its numbers may be exact fractions."""
