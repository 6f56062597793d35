"""Finds the callables that a target names."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from difflib import get_close_matches
from typing import Any


class LoadError(Exception):
    """The target cannot be checked. The message is for the user."""


def load(target: dict[str, Any]) -> tuple[dict[str, Any], list[tuple[Any, dict[str, Any]]]]:
    """The subject's name and version where it has them, and each callable with its declarations."""
    about: dict[str, Any]
    if "source" in target:
        namespace: dict[str, Any] = {"__name__": "adapter"}
        exec(compile(target["source"], "<adapter>", "exec"), namespace)
        version = str(getattr(sys.modules.get(target["library"]), "__version__", ""))
        entries = [entry for entry in target["entries"] if within(version, *entry["releases"])]
        about = {"version": version, "metrics": library_metrics(target["metrics"], namespace)}
        return about, [(namespace[e["name"]], e["declared"]) for e in entries]
    home = None if "object" in target else module(target)
    found = target["object"] if home is None else attribute(home, target["name"])
    if is_subject(found):
        if target["formula"]:
            raise LoadError(f"{found.name} is a Subject and names its own formulas: drop --as")
        about = {"name": found.name, "version": found.version}
        return {**about, "own_formulas": found._own_formulas()}, list(found._entries())
    if not target["formula"]:
        raise LoadError("say which formula it implements with --as FORMULA; see 'enew list'")
    package = sys.modules.get(str(getattr(found, "__module__", "")).split(".")[0])
    name = getattr(found, "__name__", type(found).__name__)
    home = home or sys.modules.get(getattr(getattr(found, "func", found), "__module__", ""))
    file = getattr(home, "__file__", None) or ""
    about = {"version": str(getattr(package, "__version__", ""))}
    about["file"] = "" if "-packages" in file else file and os.path.abspath(file)
    return about, [
        (found, {"formula": target["formula"], "call": name, **target.get("recognised", {})})
    ]


def is_subject(found: Any) -> bool:
    return type(found).__name__ == "Subject" and hasattr(found, "_entries")


def library_metrics(code: str, namespace: dict[str, Any]) -> dict[str, list[str]]:
    """Each metric with its names. None in a release that is laid out otherwise."""
    try:
        found = eval(code or "[]", namespace)
    except (AttributeError, ImportError):
        return {}
    return found if isinstance(found, dict) else {name: [name] for name in found}


def find_formula(target: dict[str, Any]) -> Any:
    """The formula that the target names or, if that is a Subject, its formula of the id "own"."""
    found = target["object"] if "object" in target else attribute(module(target), target["name"])
    if target["own"]:
        return found._own_formulas()[target["own"]]
    if type(found).__name__ != "DeclaredFormula":
        raise LoadError("it is not a formula. Make one with enew.formula(...)")
    return found


def within(version: str, since: str, until: str) -> bool:
    def release(text: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", text)[:3]]

    too_old = release(version) < release(since)
    return not version or not (too_old or (bool(until) and release(version) >= release(until)))


def module(target: dict[str, Any]) -> Any:
    if "module" in target:
        return importlib.import_module(target["module"])
    folder, file = os.path.split(target["file"])
    name = os.path.splitext(file)[0]
    is_importable = "." not in name
    while os.path.exists(os.path.join(folder, "__init__.py")):  # so that relative imports work
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    if "." in name and is_importable:
        return importlib.import_module(name)
    name = module_name(target["file"], name)
    spec = importlib.util.spec_from_file_location(name, target["file"])
    assert spec
    assert spec.loader
    loaded = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, loaded)
    spec.loader.exec_module(loaded)
    return loaded


def module_name(file: str, dotted: str) -> str:
    """A dot in a file's own name, as in a-b.v2.py, would be taken for a package."""
    stem = os.path.splitext(os.path.basename(file))[0]
    return dotted[: -len(stem)] + stem.replace(".", "_")


def attribute(owner: Any, dotted: str) -> Any:
    for name in dotted.split("."):
        if not hasattr(owner, name):
            nearest = get_close_matches(name, dir(owner), n=3, cutoff=0.5)
            hint = f" Did you mean {', '.join(nearest)}?" if nearest else ""
            raise LoadError(f"it has no {name!r}.{hint}")
        owner = getattr(owner, name)
    return owner
