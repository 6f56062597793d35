"""The baseline file: findings that a project has accepted, and the conventions it relies on."""

import re
from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from enew.properties.records.base import Record
from enew.properties.records.errors import UsageError, first_problem
from enew.properties.records.run import Counterexample, Finding, Run

DEFAULT_NAME = "enew-baseline.toml"
FORMAT_VERSION = 1
CHANGED_CONVENTION = "changed-convention"

_NULL = "(none)"
"""TOML has no null."""


class AcceptedFinding(Record):
    subject: str
    id: str
    verdict: Literal["fail", "warn"]
    check: str
    reason: str
    counterexample: Counterexample | None = None


class Baseline(Record):
    format_version: Literal[1] = 1
    finding: list[AcceptedFinding] = []
    conventions: dict[str, dict[str, dict[str, str]]] = {}
    """By subject, then implementation, then convention."""

    def name_for(self, subject: str) -> str:
        """One function is pkg/metrics.py:auc on the command line and pkg.metrics:auc in pytest."""
        names = {*self.conventions, *(entry.subject for entry in self.finding)}
        alike = [name for name in names if _short(name) == _short(subject)]
        return alike[0] if len(alike) == 1 else subject


def _short(name: str) -> str:
    place, colon, attribute = name.rpartition(":")
    return re.split(r"[./\\]", place.removesuffix(".py"))[-1] + colon + attribute


def _replace(data: Any, old: object, new: object) -> Any:
    if isinstance(data, dict):
        return {key: _replace(value, old, new) for key, value in data.items()}
    if isinstance(data, list):
        return [_replace(item, old, new) for item in data]
    return new if data == old else data


def _document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, TOMLKitError) as error:
        raise UsageError(f"cannot read the baseline {path}: {error}") from error


def read(path: Path) -> Baseline:
    data = _document(path).unwrap()
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(f"the baseline {path} has format {version}, which needs a newer enew")
    for entry in data.get("finding") if isinstance(data.get("finding"), list) else []:  # type: ignore[union-attr]
        if isinstance(entry, dict) and "counterexample" in entry:
            entry["counterexample"] = _replace(entry["counterexample"], _NULL, None)
    try:
        return Baseline.model_validate(data)
    except ValidationError as error:
        raise UsageError(f"cannot read the baseline {path}: {first_problem(error)}") from error


def accepted(run: Run, reason: str, path: Path) -> tuple[str, int, int]:
    """The file's new text, and how many entries were added and removed. Comments are kept."""
    before = read(path) if path.exists() else Baseline()
    document = _document(path) if path.exists() else _blank()
    settled = {
        (before.name_for(finding.subject), finding.id): finding
        for finding in run.findings
        if finding.status != "known" and CHANGED_CONVENTION not in finding.id
    }
    if not before.finding:  # an empty list is written as [], to which no table can be added
        document.pop("finding", None)
    entries = document.setdefault("finding", tomlkit.aot())
    for index, entry in reversed(list(enumerate(before.finding))):
        if (entry.subject, entry.id) in settled:
            del entries[index]
    added = [(name, f) for (name, _), f in settled.items() if f.status != "fixed"]
    for name, finding in added:
        entries.append(_entry(name, finding, reason))
    for result in run.results:
        if result.conventions:
            pins = document.setdefault("conventions", tomlkit.table(is_super_table=True))
            subject = pins.setdefault(before.name_for(result.subject), tomlkit.table(True))
            key = result.parts.implementation
            subject.setdefault(key, tomlkit.table())
            chosen = {convention.name: convention.choice for convention in result.conventions}
            for stale in set(subject[key]) - set(chosen):
                del subject[key][stale]
            subject[key].update(chosen)
    return tomlkit.dumps(document), len(added), len(settled) - len(added)


def _blank() -> tomlkit.TOMLDocument:
    document = tomlkit.document()
    document.add(tomlkit.comment("Accepted findings and pinned conventions. See 'enew accept'."))
    document["format_version"] = FORMAT_VERSION
    document.add(tomlkit.nl())
    return document


def _entry(subject: str, finding: Finding, reason: str) -> Any:
    kept = finding.model_dump(include={"id", "verdict", "check"})
    entry = {"subject": subject, **kept, "reason": reason}
    if finding.counterexample:
        data = finding.counterexample.model_dump(mode="json", exclude_defaults=True)
        entry["counterexample"] = _replace(data, None, _NULL)
    return tomlkit.item(entry)
