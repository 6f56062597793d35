"""What changed from one saved run to a later one of the same subjects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from enew.properties.records.run import Finding, Verdict
from enew.reports.explanation import meaning
from enew.reports.views import SubjectView
from enew.reports.words import count, value

Kind = Literal["appeared", "changed", "gone", "unknown"]
HEADINGS: dict[Kind, str] = {
    "appeared": "Appeared",
    "changed": "Changed",
    "gone": "Gone",
    "unknown": "Checked in only one of the runs",
}


@dataclass(frozen=True)
class Change:
    kind: Kind
    view: SubjectView
    name: str
    """A finding's id, or an implementation's whose convention changed."""
    text: str
    finding: Finding | None = None

    @property
    def tone(self) -> Verdict:
        if self.kind in ("gone", "unknown"):
            return "pass" if self.kind == "gone" else "skip"
        return self.finding.verdict if self.finding else "warn"


@dataclass(frozen=True)
class Changes:
    later: list[SubjectView]
    listed: list[Change]
    unchanged: int

    @property
    def headline(self) -> str:
        verbs = {"appeared": "appeared", "changed": "changed", "gone": "went away"}
        kinds = [(change.kind, bool(change.finding)) for change in self.listed]
        parts = [
            f"{count(n, 'finding' if is_finding else 'convention')} {verb}"
            for is_finding in (True, False)
            for kind, verb in verbs.items()
            if (n := kinds.count((kind, is_finding)))  # type: ignore[arg-type]
        ]
        return ", ".join(parts) or "No finding or convention changed"


def changes(views: Sequence[SubjectView]) -> Changes | None:
    """From the last run but one to the last. None unless the last checks the same subjects."""
    last = max((view.origin for view in views), default=0)
    earlier, later = ([v for v in views if v.origin == at] for at in (last - 1, last))
    pairs = [(old, new) for new in later for old in earlier if _is_same_subject(old, new)]
    if not pairs or not len(pairs) == len(earlier) == len(later):
        return None
    listed = [c for pair in pairs for c in (*_of_findings(*pair), *_of_conventions(*pair))]
    standing = sum(len(_open(old).keys() & _open(new).keys()) for old, new in pairs)
    moved = sum(change.kind == "changed" and bool(change.finding) for change in listed)
    listed.sort(key=lambda change: (list(HEADINGS).index(change.kind), change.tone))
    return Changes(later, listed, standing - moved)


def _is_same_subject(old: SubjectView, new: SubjectView) -> bool:
    """A function may have moved, as from old/metrics.py to new/metrics.py."""
    return old.subject.name.rpartition(":")[2] == new.subject.name.rpartition(":")[2]


def _open(view: SubjectView) -> dict[str, Finding]:
    return {id: finding for id, finding in view.findings.items() if finding.status != "fixed"}


def _of_findings(old: SubjectView, new: SubjectView) -> Iterator[Change]:
    before, after = _open(old), _open(new)
    for id, finding in after.items():
        if id not in before:
            yield Change(_kind("appeared", finding, old), new, id, _gist(finding), finding)
        elif text := _difference(before[id], finding):
            yield Change("changed", new, id, text, finding)
    for id, finding in before.items():
        if id not in after:
            kind, text = _kind("gone", finding, new), _gist(finding)
            if kind == "gone" and (now := new.results.get(finding.check)) and now.finding:
                kind, text = "changed", f"Its check now shows the finding {now.finding} instead."
            yield Change(kind, old, id, text, finding)


def _kind(kind: Kind, finding: Finding, other: SubjectView) -> Kind:
    results = (other.results.get(check) for check in finding.checks or [finding.check])
    return kind if any(r and r.verdict in ("pass", "fail", "warn") for r in results) else "unknown"


def _gist(finding: Finding) -> str:
    return finding.diagnosis or finding.summary


def _difference(old: Finding, new: Finding) -> str:
    if old.verdict != new.verdict:
        return (
            "It was a warning, and is now a failure."
            if old.verdict == "warn"
            else ("It was a failure, and is now a warning.")
        )
    first, second = old.counterexample, new.counterexample
    if first and second and first.inputs == second.inputs and first.got != second.got:
        return f"On {first.shown} it gave {value(first.got)}, and now gives {value(second.got)}."
    return ""


def _of_conventions(old: SubjectView, new: SubjectView) -> Iterator[Change]:
    for (key, name), now in new.conventions.items():
        if (was := old.conventions.get((key, name))) and was.choice != now.choice:
            yield Change("changed", new, key, f"Before, {meaning(was)}. Now {meaning(now)}.")
