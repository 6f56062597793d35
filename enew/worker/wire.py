"""Values as JSON, with the non-finite numbers and large arrays that JSON lacks."""

from __future__ import annotations

import base64
import math
from typing import IO, Any

import numpy as np

PROTOCOL = 1
_LARGE = 2**14
_SPELLED = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def encode(value: Any, packed: bool, attached: list[bytes] | None = None) -> Any:
    """With ``packed``, arrays go as bytes and keep their type and shape.

    The bytes of a large one are added to ``attached``, if that is given, to follow the line.
    """
    if type(value) in (int, str, bool):
        return value
    if hasattr(value, "iloc"):
        return {"data_frame": [encode_column(value[name], packed) for name in value.columns]}
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "Mm" and not packed:
            return value.astype(str).tolist()
        if packed and value.dtype.kind in "biufUMm":
            about = {"dtype": value.dtype.str, "shape": list(value.shape)}
            if attached is None or value.nbytes < _LARGE:
                return {**about, "base64": base64.b64encode(value.tobytes()).decode()}
            attached.append(value.tobytes())
            return {**about, "attached_bytes": value.nbytes}
        whole = value.dtype.kind in "biuU" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if whole else encode(value.tolist(), packed)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, dict):
        return {key: encode(item, packed, attached) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item, packed, attached) for item in value]
    return value


def decode(value: Any, attached: IO[bytes] | None = None) -> Any:
    if isinstance(value, str):
        return _SPELLED.get(value, value)
    if isinstance(value, list):
        return [decode(item, attached) for item in value]
    if isinstance(value, dict):
        if "base64" in value:
            data = bytearray(base64.b64decode(value["base64"]))
            return np.frombuffer(data, value["dtype"]).reshape(value["shape"])
        if attached and "attached_bytes" in value:
            raw = bytearray(attached.read(value["attached_bytes"]))
            return np.frombuffer(raw, value["dtype"]).reshape(value["shape"])
        if "data_frame" in value:
            return decode_frame(value["data_frame"])
        return {key: decode(item, attached) for key, item in value.items()}
    return value


def encode_column(column: Any, packed: bool) -> dict[str, Any]:
    """``values`` where NumPy has the type. Otherwise ``codes`` into ``levels``; -1 is a gap."""
    about = {"name": column.name, "dtype": str(column.dtype)}
    if hasattr(column.dtype, "tz"):
        about["zone"], column = str(column.dt.tz), column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return {**about, "values": encode(column.to_numpy(), packed)}
    codes, levels = column.factorize()
    if about["dtype"] == "category":
        codes, levels = column.cat.codes.to_numpy(), column.cat.categories
        about["ordered"] = bool(column.cat.ordered)
    # Whatever JSON has no type for, such as a date or a decimal, arrives as its text.
    cells = [cell if isinstance(cell, (int, float, str)) else str(cell) for cell in levels.tolist()]
    return {**about, "codes": encode(codes, packed), "levels": cells}


def decode_frame(columns: list[dict[str, Any]]) -> Any:
    import pandas as pd

    def rebuilt(column: dict[str, Any]) -> Any:
        if "values" in column:
            values = pd.Series(decode(column["values"]))
            zone = column.get("zone")
            return values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values
        codes, levels = decode(column["codes"]), column["levels"]
        if column["dtype"] == "category":
            return pd.Categorical.from_codes(codes, levels, ordered=column["ordered"])
        cells = np.array([*levels, np.nan], dtype=object)[codes]
        # Each release of pandas has its own type for plain text.
        return pd.Series(cells, dtype=None if column["dtype"] == "str" else column["dtype"])

    return pd.DataFrame({column["name"]: rebuilt(column) for column in columns})
