"""Lists what in a package may be a metric: functions, streaming classes and methods."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import keyword
import os
import pkgutil
import re
import sys
from typing import Any, Iterator

import numpy as np

from .calling import brief
from .loading import attribute, is_subject, module
from .names import has_word, names_a_frame, names_the_output, names_the_truth
from .slots import slots_of

_NO_LIBRARY_CODE = re.compile(r"_.*|tests?|testing|test_.*|conftest|setup|examples?|docs?|cli")
_NOT_ROWS = re.compile(
    r"(.*_)?(path|file|filename|fname|dir|directory|folder|url|uri|host|cmd|command|name|key"
    r"|estimator|model|clf|func|fn|ax|fig)s?",
    re.IGNORECASE,
)
_ACTIONS = re.compile(
    r"(save|load|dump|write|read|print|plot|show|draw|delete|remove|clear|close|reset|set|add|fit"
    r"|train|update|copy|send|upload|download|export|run|start|stop|to|generate|create|make|build)"
    r"(_.*)?|.*_plot"
)
"""Names of what does something, and is not called."""
_OF_METRICS = re.compile(r"metric|eval|scor|loss|error|measure", re.IGNORECASE)
_FRAMES = ("pandas", "polars")
_METHODS = {
    "update": ("update_state", "update"),
    "compute": ("compute", "result", "get"),
    "reset": ("reset", "reset_state", "reset_states"),
    "merge": ("merge",),
}


def survey(target: dict[str, Any], namespace: dict[str, Any]) -> dict[str, Any]:
    """``target`` names a module or, with "name" or "object", one function or class."""
    os.environ.setdefault("MPLBACKEND", "Agg")  # a plot then opens no window
    namespace["np"] = np
    unloaded: dict[str, str] = {}
    if "object" in target or "name" in target:
        found = (
            target["object"] if "object" in target else attribute(module(target), target["name"])
        )
        if is_subject(found):
            return {"is_subject": True}
        namespace["subject"] = found
        named = [("subject", [target.get("name") or getattr(found, "__name__", "")], found)]
    else:
        top = module(target)
        namespace[top.__name__.partition(".")[0]] = sys.modules[top.__name__.partition(".")[0]]
        named = _public(top, unloaded)
    candidates, others = [], []
    for path, names, each in named:
        is_skipped = path != "subject" and (
            _ACTIONS.fullmatch(names[0]) or inspect.isabstract(each)
        )
        described = [] if is_skipped else list(_described(path, names, each))
        candidates += described
        others += [] if described else names[:1]
    return {
        "candidates": candidates,
        "others": others,
        "unloaded": unloaded,
        "features": ["packed-arrays"],
        "imported": [name for name in ("torch", "xarray") if name in sys.modules],
        "installed": [name for name in _FRAMES if importlib.util.find_spec(name)],
    }


def _public(top: Any, unloaded: dict[str, str]) -> list[tuple[str, list[str], Any]]:
    """Each object once, with its shortest path and all its names."""
    package, modules = top.__name__.partition(".")[0] + ".", [top]
    seen: dict[int, tuple[str, list[str], Any]] = {}
    for home in modules:
        for name in getattr(home, "__all__", None) or dir(home):
            try:
                found = getattr(home, name, None) if _is_public(name) else None
            except ImportError as error:  # a name that is imported only when it is used
                unloaded[f"{home.__name__}.{name}"] = brief(f"ImportError: {error}")
                continue
            origin = f"{getattr(found, '__module__', '')}."
            is_own = origin.startswith(f"{top.__name__}.") or (
                home is top and origin.startswith(package)
            )
            if callable(found) and (is_own or hasattr(home, "__all__")):
                names = seen.setdefault(id(found), (f"{home.__name__}.{name}", [], found))[1]
                names += [name] if name not in names else []
        for _, name, _ in pkgutil.iter_modules(getattr(home, "__path__", ())):
            if _is_public(name) and not _NO_LIBRARY_CODE.fullmatch(name):
                before = getattr(home, name, None)
                try:
                    inner = importlib.import_module(f"{home.__name__}.{name}")
                except (Exception, SystemExit) as error:
                    unloaded[f"{home.__name__}.{name}"] = brief(f"{type(error).__name__}: {error}")
                    continue
                if before is None or before is inner:
                    modules.append(inner)
                else:  # the import has hidden a function of the same name
                    setattr(home, name, before)
    return list(seen.values())


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and not keyword.iskeyword(name)


def _described(path: str, names: list[str], found: Any) -> Iterator[dict[str, Any]]:
    """What of it may be called with rows."""
    own = slots_of(found, 0)
    described = {"path": path, "names": names, "slots": own}
    if not isinstance(found, type):
        yield from [described] if _may_take_rows(own) else []
        return
    methods = {
        role: n for role, every in _METHODS.items() for n in every[::-1] if hasattr(found, n)
    }
    if "update" in methods and "compute" in methods:
        rows = slots_of(getattr(found, methods["update"]), 1, skipped=1)
        stream = {"slots": own + rows, "rows_call": 1, "stream": methods}
        yield from [{**described, **stream}] if _may_take_rows(rows) else []
    elif inspect.isfunction(getattr(found, "split", None)):
        rows = slots_of(getattr(found, "split"), 1, skipped=1)  # noqa: B009
        yield {**described, "slots": own + rows, "rows_call": 1, "method": "split"}
    else:
        yield from _methods(described, found)


def _methods(described: dict[str, Any], kind: type) -> Iterator[dict[str, Any]]:
    """Those that take the rows or, if there are none, those of an object made from the rows."""
    own = described["slots"]
    methods: list[dict[str, Any]] = [
        {"method": names[0], "names": names, "slots": slots}
        for names, slots in _public_methods(kind)
    ]
    is_of_metrics = bool(_OF_METRICS.search(kind.__name__))
    with_rows = [
        each
        for each in methods
        if _may_take_rows(each["slots"]) and _names_two_columns(each["slots"], is_of_metrics)
    ]
    if with_rows and not any(slot["required"] for slot in own):
        for each in with_rows:
            taken = {slot["name"] for slot in each["slots"]}
            slots = [slot for slot in own if slot["name"] not in taken] + each["slots"]
            names = described["names"] if each["method"] == "__call__" else each["names"]
            yield {**described, **each, "names": names, "slots": slots, "rows_call": 1}
    elif _may_take_rows(own) and _names_two_columns(own):
        yield described
        for each in methods:
            if each["method"] != "__call__":
                yield {**described, **each, "slots": own + each["slots"]}


def _public_methods(kind: type) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
    """Each once, with all its names, the longest first."""
    names_of: dict[Any, list[str]] = {}
    for name in dir(kind):
        is_callable = name == "__call__" or (_is_public(name) and not _ACTIONS.fullmatch(name))
        method = getattr(kind, name, None) if is_callable else None
        if inspect.isfunction(method):
            names_of.setdefault(method, []).append(name)
    for method, names in names_of.items():
        is_static = isinstance(inspect.getattr_static(kind, names[0]), staticmethod)
        yield sorted(names, key=len, reverse=True), slots_of(method, 1, skipped=int(not is_static))


def _may_take_rows(slots: list[dict[str, Any]]) -> bool:
    leading = [slot["name"] for slot in slots[:2]]
    if len(leading) == 2 and names_a_frame(leading[0]) and has_word(leading[1], ("model",)):
        return True  # it names the columns that hold the models' predictions
    return bool(leading) and not any(map(_NOT_ROWS.fullmatch, leading))


def _names_two_columns(slots: list[dict[str, Any]], is_of_metrics: bool = False) -> bool:
    """A class may be anything, so it takes a sign that the arguments are a metric's."""
    names = [slot["name"] for slot in slots]
    if is_of_metrics and sum(slot["required"] for slot in slots) > 1:
        return True
    has_truth = any(map(names_the_truth, names)) or (is_of_metrics and "X" in names)
    return has_truth and any(map(names_the_output, names))
