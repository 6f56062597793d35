"""The start of a script that reproduces a finding: how to get hold of the subject."""

import ast
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from enew.estimators.spec.formula import aliases
from enew.properties import catalogue
from enew.properties.procedures.pipelines.declarations import context_of, is_pipeline
from enew.properties.records.subject import Capabilities
from enew.subjects import adapters
from enew.subjects.source import Source
from enew.worker.declarations import Subject
from enew.worker.loading import module_name, within

_MODULES = ("copy", "importlib.util", "json", "operator", "subprocess", "sys")


def loading_code(source: Source, capabilities: Capabilities, version: str) -> str | None:
    """The start of a script: Python that binds ``subject``. None if no script can reach it."""
    for adapter in source.adapters:
        for snippets in adapter.each():
            same = (snippets.formula, snippets.label) == (capabilities.formula, capabilities.label)
            if same and within(version, snippets.since, snippets.until):
                call = adapters.source(snippets, "subject")
                return f"{_used_part(adapter.setup, call)}\n\n{call}"
    if source.is_reference:
        return None
    if source.target is None:
        return _exec_prelude(source, capabilities)
    target = source.target
    if "object" in target:
        found = target["object"]
        module = sys.modules.get(getattr(found, "__module__", ""))
        name = getattr(found, "__qualname__", "<unnamed>")
        if "<" in name or not getattr(module, "__file__", None):
            return None
        target = {"file": inspect.getfile(module), "name": name, "formula": capabilities.formula}  # type: ignore[arg-type]
    return _import_prelude(target, capabilities, source.folder)


def _used_part(setup: str, call: str) -> str:
    """A subject's setup, without the functions and classes that this call does not need."""
    statements = ast.parse(setup).body
    defined = {s.name: s for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)}
    kept = [statement for statement in statements if statement not in defined.values()]
    for user in (pending := [ast.parse(call), *kept]):  # it grows by each definition that is used
        for node in ast.walk(user):
            if isinstance(node, ast.Name) and node.id in defined:
                pending.append(defined.pop(node.id))
    return "\n".join(ast.unparse(statement) for statement in statements if statement in pending)


def imports_for(code: str) -> str:
    used = [name for name in _MODULES if re.search(rf"(?<![\w.]){name.partition('.')[0]}\.", code)]
    return "".join(f"import {name}\n" for name in [*used, "numpy as np"])


def stand_in_for_enew(source: Source) -> str:
    """Python that lets a user's file import enew where the subject's environment lacks it."""
    elsewhere = [s for s in (source, *source.own) if s.target and "source" not in s.target]
    if all(each.command[:1] in ((), (os.path.abspath(sys.executable),)) for each in elsewhere):
        return ""
    return f"""if importlib.util.find_spec("enew") is None:
    spec = importlib.util.spec_from_file_location("enew", {inspect.getfile(Subject)!r})
    sys.modules["enew"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["enew"])
"""


def import_lines(variable: str, target: dict[str, Any], folder: str) -> list[str]:
    if "file" in target:
        path = Path(target["file"])
        module = path.stem
        while (path.parent / "__init__.py").exists():
            path = path.parent
            module = f"{path.name}.{module}"
        folder = str(path.parent)
    else:
        module = target["module"]
    loading = [f"module = importlib.import_module({module!r})"]
    if "." in Path(target.get("file", "")).stem:
        place = module_name(target["file"], module), target["file"]
        loading = [
            f"spec = importlib.util.spec_from_file_location{place!r}",
            "module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)",
            "spec.loader.exec_module(module)",
        ]
    return [
        f"sys.path[:0] = ['.', {folder!r}]",
        *loading,
        f"{variable} = operator.attrgetter({target['name']!r})(module)",
    ]


def _import_prelude(target: dict[str, Any], capabilities: Capabilities, folder: str) -> str:
    lines = import_lines("subject", target, folder)
    if not target["formula"]:
        names = [
            capabilities.formula,
            *(a for a, id in aliases().items() if id == capabilities.formula),
        ]
        place = int(capabilities.label.partition("-")[0] or 1) - 1
        lines.append("by_id = {getattr(key, 'id', key): f for key, f in subject.formulas.items()}")
        lines.append(f"subject = next(f for id, f in by_id.items() if id in {names!r})")
        lines.append(
            f"subject = subject[{place}] if isinstance(subject, (list, tuple)) else subject"
        )
    return "\n".join(lines) + "\n"


def _exec_prelude(source: Source, capabilities: Capabilities) -> str | None:
    if capabilities.methods:
        return None
    names = list(catalogue.signature(capabilities.formula))
    if "threshold" in capabilities.takes and names[1] == "y_pred" and "threshold" not in names:
        names[1] = "y_score"
    if is_pipeline(capabilities.formula):
        names[2:2] = context_of(capabilities)
    call = {"id": 2, "op": "call", "formula": capabilities.formula, "label": capabilities.label}
    return f"""def subject(*args, **options):
    given = {{**dict(zip({names!r}, args)), **options}}
    call = {call!r}
    call["arguments"] = {{name: np.asarray(value).tolist() for name, value in given.items()}}
    lines = json.dumps({{"id": 1, "op": "hello", "protocol": 1}}) + "\\n" + json.dumps(call) + "\\n"
    command, folder = {list(source.command)!r}, {source.folder!r}
    said = subprocess.check_output(command, input=lines.encode(), cwd=folder).splitlines()[-1]
    reply = json.loads(said[said.index(b"{{") :])
    if reply.get("error"):
        raise RuntimeError(reply["error"])
    return reply["value"]
"""
