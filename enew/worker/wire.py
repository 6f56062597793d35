"""Values as JSON, with the non-finite numbers and large arrays that JSON lacks."""

from __future__ import annotations

import base64
import math
from typing import Any

import numpy as np

PROTOCOL = 1
_SPELLED = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def encode(value: Any, packed: bool) -> Any:
    """With ``packed``, arrays go as bytes and keep their type and shape."""
    if isinstance(value, np.ndarray):
        if packed and value.dtype.kind in "biufU":
            data = base64.b64encode(value.tobytes()).decode()
            return {"dtype": value.dtype.str, "shape": list(value.shape), "base64": data}
        whole = value.dtype.kind in "biuU" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if whole else encode(value.tolist(), packed)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, dict):
        return {key: encode(item, packed) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item, packed) for item in value]
    return value


def decode(value: Any) -> Any:
    if isinstance(value, str):
        return _SPELLED.get(value, value)
    if isinstance(value, list):
        return [decode(item) for item in value]
    if isinstance(value, dict):
        if "base64" in value:
            data = bytearray(base64.b64decode(value["base64"]))
            return np.frombuffer(data, value["dtype"]).reshape(value["shape"])
        return {key: decode(item) for key, item in value.items()}
    return value
