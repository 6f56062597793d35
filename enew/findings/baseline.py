"""The baseline file: findings that a project has accepted, and the conventions it relies on."""

from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import Field, ValidationError
from pydantic.json_schema import SkipJsonSchema
from tomlkit.exceptions import TOMLKitError

from enew.findings import upgrading
from enew.findings.subject_names import name_in
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.base import Record
from enew.properties.records.errors import UsageError, first_problem
from enew.properties.records.run import SubjectInfo

DEFAULT_NAME = "enew-baseline.toml"
FORMAT_VERSION = 3
CHANGED_CONVENTION = "changed-convention"

NULL = "(none)"
"""TOML has no null."""
_WITH_NULLS = {"counterexample", "behaviour"}


class Baseline(Record):
    format_version: Literal[1, 2, 3] = 3
    """Format 1 has no behaviour in its findings. Format 2 has none for a procedure, and does not
    list the checks that passed."""
    finding: list[AcceptedFinding] = []
    conventions: upgrading.Pins = {}
    """By subject, then implementation, then convention."""
    passed: upgrading.Passed = {}
    """By subject, then implementation: the checks that passed, as FAMILY or LAW/FAMILY."""
    folder: SkipJsonSchema[Path] = Field(default=Path(), exclude=True)

    def name_for(self, subject: SubjectInfo) -> str:
        names = {*self.conventions, *self.passed, *(entry.subject for entry in self.finding)}
        return name_in(names, subject, self.folder)


def replaced(data: Any, old: object, new: object) -> Any:
    if isinstance(data, dict):
        return {key: replaced(value, old, new) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [replaced(item, old, new) for item in data]
    return new if data == old else data


def document_of(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, TOMLKitError) as error:
        raise UsageError(f"cannot read the baseline {path}: {error}") from error


def read(path: Path) -> Baseline:
    data = document_of(path).unwrap()
    version = data.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(f"the baseline {path} has format {version}, which needs a newer enew")
    for entry in data.get("finding") if isinstance(data.get("finding"), list) else []:  # type: ignore[union-attr]
        if isinstance(entry, dict):
            entry |= {k: replaced(entry[k], NULL, None) for k in entry.keys() & _WITH_NULLS}
    try:
        stored = Baseline.model_validate(data | {"folder": path.parent})
    except ValidationError as error:
        raise UsageError(f"cannot read the baseline {path}: {first_problem(error)}") from error
    if version == FORMAT_VERSION:
        return stored
    entries = list(map(upgrading.entry, stored.finding))
    return Baseline(
        format_version=stored.format_version,
        finding=entries,
        conventions=upgrading.pins(stored.conventions, entries),
        passed=upgrading.passed(entries),
        folder=stored.folder,
    )
