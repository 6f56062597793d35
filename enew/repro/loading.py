"""The start of a script that reproduces a finding: how to get hold of the subject."""

import inspect
import sys
from pathlib import Path
from typing import Any

from enew.estimators.spec.formula import aliases
from enew.properties import catalogue
from enew.properties.records.subject import Capabilities
from enew.subjects import adapters
from enew.subjects.sources import Source
from enew.worker.loading import within


def loading_code(source: Source, capabilities: Capabilities, version: str) -> str | None:
    """The start of a script: Python that binds ``subject``. None if no script can reach it."""
    for adapter in source.adapters:
        for snippets in adapter.each():
            same = (snippets.formula, snippets.label) == (capabilities.formula, capabilities.label)
            if same and within(version, snippets.since, snippets.until):
                return f"{adapter.preamble}\n\n{adapters.source(snippets, 'subject')}"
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


def _import_prelude(target: dict[str, Any], capabilities: Capabilities, folder: str) -> str:
    if "file" in target:
        path = Path(target["file"])
        module = path.stem
        while (path.parent / "__init__.py").exists():
            path = path.parent
            module = f"{path.name}.{module}"
        folder = str(path.parent)
    else:
        module = target["module"]
    lines = [
        "import importlib",
        "import operator",
        "import sys",
        "",
        "import numpy as np",
        "",
        f"sys.path[:0] = ['.', {folder!r}]",
        f"subject = operator.attrgetter({target['name']!r})(importlib.import_module({module!r}))",
    ]
    if not target["formula"]:
        names = [
            capabilities.formula,
            *(a for a, id in aliases().items() if id == capabilities.formula),
        ]
        place = int(capabilities.label.partition("-")[0] or 1) - 1
        lines.append(f"subject = next(f for id, f in subject.formulas.items() if id in {names!r})")
        lines.append(
            f"subject = subject[{place}] if isinstance(subject, (list, tuple)) else subject"
        )
    return "\n".join(lines) + "\n"


def _exec_prelude(source: Source, capabilities: Capabilities) -> str | None:
    if capabilities.methods:
        return None
    names = list(catalogue.signatures()[capabilities.formula])
    if "threshold" in capabilities.takes and names[1] == "y_pred":
        names[1] = "y_score"
    call = {"id": 2, "op": "call", "formula": capabilities.formula, "label": capabilities.label}
    return f"""import json
import subprocess

import numpy as np


def subject(*args, **options):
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
