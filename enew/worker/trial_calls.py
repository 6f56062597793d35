"""Evaluates the scan's trial calls."""

from __future__ import annotations

import pickle
import sys
from typing import Any, Mapping

from .calling import attempt, plain

_MOST_MEMBERS = 300
_MOST_KEPT = 500
_kept: dict[tuple[str, bytes], Any] = {}
"""Results with members. Each member is asked for in turn, and the call need not be made again."""


def evaluate(namespace: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Run ``code`` with the given variables. It sets ``result``, and ``take`` gives the answer."""
    members: list[str] = []

    def run() -> Any:
        scope = {**namespace, **request["variables"]}
        key = request["code"], pickle.dumps(request["variables"])
        if key in _kept:
            scope["result"] = _kept[key]
        else:
            exec(request["code"], scope)
        if request["take"] == "result":
            members.extend(_members(scope["result"]))
        elif request["is_a_member"]:
            if len(_kept) > _MOST_KEPT:
                _kept.clear()
            _kept[key] = scope["result"]
        return plain(eval(request["take"], scope))

    reply = {**attempt(run), "members": members}
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        pyplot.close("all")
        reply["plotted"] = True
    return reply


def _members(result: Any) -> list[str]:
    """Python that takes each named part from a dictionary, a frame or another object."""
    if isinstance(result, Mapping) or hasattr(result, "columns"):
        keys = result if isinstance(result, Mapping) else result.columns
        return [f"[{str(key)!r}]" for key in keys if isinstance(key, str)][:_MOST_MEMBERS]
    if hasattr(result, "__array__") or type(result).__module__ == "builtins":
        return []
    names = (name for name in dir(result) if name.isidentifier() and not name.startswith("_"))
    return [f".{name}" for name in names if _is_data(result, name)][:_MOST_MEMBERS]


def _is_data(result: Any, name: str) -> bool:
    try:
        return not callable(getattr(result, name))
    except Exception:  # a property that has no value on this input
        return False
