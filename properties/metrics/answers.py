"""Reads a subject's answer as numbers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from enew.properties.records.base import as_data
from enew.properties.records.subject import Answer

_LONGEST_TEXT = 300
_MOST_VALUES = 2000
_NO_VALUE = ("none", "nan", "null", "na", "n/a", "undefined", "-", "")
"""What libraries write in place of a number where there is none."""


def floats(value: Any) -> NDArray[np.float64] | None:
    """None where the value is not numbers. A null counts as NaN, and so does a word for one."""
    if isinstance(value, str) and value.strip().lower() in _NO_VALUE:
        return np.array(math.nan)
    try:
        is_text = np.asarray(value).dtype.kind in "US"
        return None if is_text else np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None


def number(answer: Answer) -> float | None:
    array = None if answer.raised else floats(answer.value)
    return array.item() if array is not None and array.size == 1 else None


def stand_in(answer: Answer, within: float) -> str:
    """The answer on undefined input, as the name of a convention."""
    if answer.raised:
        return "raises"
    value = number(answer)
    if value is None or not math.isfinite(value):
        return str(stored(answer) if value is None else as_data(value))
    near = (name for name in ("0", "1", "0.5", "-1") if abs(value - float(name)) <= within)
    return next(near, repr(value))


def stored(answer: Answer) -> JsonValue:
    """The answer as it goes into a record."""
    if answer.raised:
        return str(answer.raised)[:_LONGEST_TEXT]
    if answer.value is None or isinstance(answer.value, str):
        return repr(answer.value)[:_LONGEST_TEXT]
    value = number(answer)
    data = as_data(answer.value if value is None else value)
    return data if str(data).count(",") < _MOST_VALUES else f"{str(data)[:_LONGEST_TEXT]}…"
