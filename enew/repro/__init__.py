"""Gives a finding a script that shows it without enew. The engine has written all but its start."""

import re

from enew.estimators.spec.formula import FORMULAS
from enew.properties.metrics.users.formula import UserFormula
from enew.properties.records.run import Finding
from enew.properties.records.subject import Capabilities
from enew.repro.loading import import_lines, imports_for, loading_code, stand_in_for_enew
from enew.subjects.source import Source


def with_script(
    finding: Finding, source: Source, capabilities: Capabilities | None, version: str
) -> Finding:
    if not (capabilities and finding.counterexample and finding.counterexample.script):
        return finding
    start = loading_code(source, capabilities, version)
    own_law = _own_law(capabilities, finding.counterexample.expected)
    if start is None or own_law is None:
        return finding
    about = f"{finding.subject} {version}".strip() + f": {finding.id}"
    # ascii() keeps a name with a line break in it inside the comment.
    title = f"# {ascii(about)[1:-1]}\n# Exits with 1 for as long as the fault is there.\n"
    loading = f"{stand_in_for_enew(source)}{start.strip()}\n{own_law}"
    code = f"{loading}\n{finding.counterexample.script}"
    script = f"{title}{imports_for(code)}\n{code}"
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"{finding.subject[-40:]}-{finding.id}").strip("-")
    return finding.model_copy(update={"script": script, "script_name": f"{name}.py"})


def _own_law(capabilities: Capabilities, expected: object) -> str | None:
    """Lines that import the user's law, if one was broken. None if it cannot be imported."""
    formula = FORMULAS.get(capabilities.formula)
    if not (isinstance(formula, UserFormula) and isinstance(expected, dict) and "law" in expected):
        return ""
    law = formula.declaration.own_laws[expected["law"]]
    if "<" in law.name or not law.file.endswith(".py"):
        return None
    return "\n".join([*import_lines("law", {"file": law.file, "name": law.name}, ""), ""])
