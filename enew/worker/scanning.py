"""Lists what in a package looks like a metric, and evaluates enew's trial calls to it."""

from __future__ import annotations

import importlib
import keyword
import os
import pkgutil
import re
import sys
from typing import Any, Iterator

import numpy as np

from .calling import attempt, brief, named_parameters, plain
from .loading import attribute, is_subject, module

_NO_LIBRARY_CODE = re.compile(r"_.*|tests?|testing|test_.*|conftest|setup|examples?|docs?|cli")
_NOT_ROWS = re.compile(
    r"(.*_)?(path|file|filename|fname|dir|directory|folder|url|uri|host|cmd|command|name|key"
    r"|estimator|model|clf|func|fn|ax|fig)s?",
    re.IGNORECASE,
)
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
        named = [("subject", target.get("name") or getattr(found, "__name__", ""), found)]
    else:
        top = module(target)
        namespace[top.__name__.partition(".")[0]] = sys.modules[top.__name__.partition(".")[0]]
        named = list(_public(top, unloaded))
    described = (_described(*each) for each in named)
    return {
        "candidates": [each for each in described if each],
        "unloaded": unloaded,
        "features": ["packed-arrays"],
        "has_torch": "torch" in sys.modules,
    }


def _public(top: Any, unloaded: dict[str, str]) -> Iterator[tuple[str, str, Any]]:
    """Each object once, by its shortest path."""
    package, modules, seen = top.__name__.partition(".")[0] + ".", [top], set()
    for home in modules:
        for name in getattr(home, "__all__", None) or dir(home):
            found = getattr(home, name, None) if _is_public(name) else None
            origin = f"{getattr(found, '__module__', '')}."
            is_own = origin.startswith(f"{top.__name__}.") or (
                home is top and origin.startswith(package)
            )
            if callable(found) and (is_own or hasattr(home, "__all__")) and id(found) not in seen:
                seen.add(id(found))
                yield f"{home.__name__}.{name}", name, found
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


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and not keyword.iskeyword(name)


def _described(path: str, name: str, found: Any) -> dict[str, Any] | None:
    """None unless it takes two columns of rows."""
    methods: dict[str, str] = {}
    if isinstance(found, type):
        methods = {
            role: n for role, names in _METHODS.items() for n in names[::-1] if hasattr(found, n)
        }
        if "update" not in methods or "compute" not in methods:
            return None
    try:
        own = named_parameters(found)
        rows = named_parameters(getattr(found, methods["update"]))[1:] if methods else own
    except TypeError:
        return None
    columns = [p.name for p in rows[:2] if p.kind != p.KEYWORD_ONLY]
    if len(columns) < 2 or any(_NOT_ROWS.fullmatch(column) for column in columns):
        return None
    return {
        "path": path,
        "name": name,
        "columns": columns,
        "options": {p.name: p.default is p.empty for p in (own if methods else own[2:])},
        "row_options": [p.name for p in rows[2:]],
        "methods": methods,
    }


def evaluate(namespace: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Run ``code`` with the given variables. It leaves its result in ``answer``."""

    def run() -> Any:
        scope = {**namespace, **request["variables"]}
        exec(request["code"], scope)
        return plain(scope["answer"])

    reply = attempt(run)
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        pyplot.close("all")
        reply["plotted"] = True
    return reply
