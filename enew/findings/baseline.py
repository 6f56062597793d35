"""The baseline file: findings that a project has accepted, and the conventions it relies on."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import Field, ValidationError
from pydantic.json_schema import SkipJsonSchema
from tomlkit.exceptions import TOMLKitError

from enew.findings.subject_names import name_in
from enew.properties.records.accepted import AcceptedFinding, PinnedFault
from enew.properties.records.base import Record
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError, first_problem
from enew.properties.records.run import Finding, Run, SubjectInfo
from enew.reports.views import grouped

DEFAULT_NAME = "enew-baseline.toml"
FORMAT_VERSION = 2
CHANGED_CONVENTION = "changed-convention"

_NULL = "(none)"
"""TOML has no null."""
_WITH_NULLS = {"counterexample", "behaviour"}
_MOST_ANSWERS = 40


class Baseline(Record):
    format_version: Literal[1, 2] = 2
    """Format 1 has no behaviour in its findings."""
    finding: list[AcceptedFinding] = []
    conventions: dict[str, dict[str, dict[str, str]]] = {}
    """By subject, then implementation, then convention."""
    folder: SkipJsonSchema[Path] = Field(default=Path(), exclude=True)

    def name_for(self, subject: SubjectInfo) -> str:
        names = {*self.conventions, *(entry.subject for entry in self.finding)}
        return name_in(names, subject, self.folder)


def _replace(data: Any, old: object, new: object) -> Any:
    if isinstance(data, dict):
        return {key: _replace(value, old, new) for key, value in data.items()}
    if isinstance(data, list | tuple):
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
        if isinstance(entry, dict):
            entry |= {k: _replace(entry[k], _NULL, None) for k in entry.keys() & _WITH_NULLS}
    try:
        return Baseline.model_validate(data | {"folder": path.parent})
    except ValidationError as error:
        raise UsageError(f"cannot read the baseline {path}: {first_problem(error)}") from error


def accepted(run: Run, reason: str, path: Path) -> tuple[str, int, int]:
    """The file's new text, and how many entries were added and removed. Comments are kept."""
    before = read(path) if path.exists() else Baseline(folder=path.parent)
    document = _document(path) if path.exists() else _blank()
    document["format_version"] = FORMAT_VERSION
    names = {subject.name: before.name_for(subject) for subject in run.subjects}
    found = {(names[f.subject], f.id): f for f in run.findings if CHANGED_CONVENTION not in f.id}
    settled = {key: finding for key, finding in found.items() if finding.status != "known"}
    altered = {(f.subject, f.parts.implementation) for f in settled.values()}
    if not before.finding:  # an empty list is written as [], to which no table can be added
        document.pop("finding", None)
    entries = document.setdefault("finding", tomlkit.aot())
    for index, entry in reversed(list(enumerate(before.finding))):
        finding = found.get((entry.subject, entry.id))
        if (entry.subject, entry.id) in settled:
            del entries[index]
        elif finding and (
            not entry.behaviour or (finding.subject, finding.parts.implementation) in altered
        ):
            # A new fault beside it changes the answers that were pinned.
            kept = entry.behaviour and entry.behaviour.model_copy(update={"answers": ()})
            if pinned := _pinned(run, finding) or kept:
                entries[index]["behaviour"] = _as_toml(pinned)
    added = [(name, f) for (name, _), f in settled.items() if f.status != "fixed"]
    for name, finding in added:
        entries.append(_entry(name, finding, reason, _pinned(run, finding)))
    for result in run.results:
        if result.conventions:
            pins = document.setdefault("conventions", tomlkit.table(is_super_table=True))
            subject = pins.setdefault(names[result.subject], tomlkit.table(True))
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


def _pinned(run: Run, finding: Finding) -> PinnedFault | None:
    """What its checks have in common. None for a finding that is not a metric's."""
    key = finding.subject, finding.parts.implementation
    results = [r for r in run.results if (r.subject, r.parts.implementation) == key]
    own = [r for r in run.results if (r.subject, r.finding) == (finding.subject, finding.id)]
    each = [result.behaviour for result in own if result.behaviour]
    if not each:
        return None

    def common(values: Iterable[str]) -> str:
        first, *others = set(values)
        return "" if others else first

    # One from each family in turn, so that few answers cover many kinds of input.
    answers = {str(a.inputs): a for behaviour in each for a in behaviour.answers}.values()
    by_family = grouped(answers, lambda answer: CheckId.of(answer.check).family).values()
    spread = [answer for turn in zip_longest(*by_family) for answer in turn if answer]
    wrong_on = {result.family for result in results if result.finding}
    return PinnedFault(
        faults=tuple(sorted({fault for behaviour in each for fault in behaviour.faults})),
        largest_error=max(behaviour.largest_error for behaviour in each),
        mistake=common(behaviour.mistake for behaviour in each),
        needs=common(behaviour.needs for behaviour in each),
        answers=tuple(spread[:_MOST_ANSWERS]),
        seed=run.settings.seed,
        effort=run.settings.effort,
        right_on=tuple(sorted({r.family for r in results if r.verdict == "pass"} - wrong_on)),
    )


def _as_toml(record: Record) -> Any:
    data = _replace(record.model_dump(exclude_defaults=True), None, _NULL)
    if answers := data.pop("answers", ()):
        data["answers"] = tomlkit.array().multiline(True)  # a line each, not a table each
        data["answers"].extend(answers)
    return tomlkit.item(data)


def _entry(subject: str, finding: Finding, reason: str, pinned: PinnedFault | None) -> Any:
    kept = finding.model_dump(include={"id", "verdict", "check"})
    records = {"counterexample": finding.counterexample, "behaviour": pinned}
    stored = {name: _as_toml(record) for name, record in records.items() if record}
    return tomlkit.item({"subject": subject, **kept, "reason": reason, **stored})
