"""Holds one subject's results against a baseline.

The engine has already excused the failures that an accepted fault explains. What is left is done in
three steps: ``tagged`` gives each other failure its finding, ``with_replays`` tries the stored
inputs again, and ``with_status`` calls each finding new, known or changed.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import Any

from enew.findings.baseline import CHANGED_CONVENTION
from enew.findings.grouping import finding_id
from enew.properties.engine.conventions import first_breach
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Finding, Result
from enew.reports.words import value

Replay = Callable[[str, Counterexample], Counterexample | None]
"""What a check's stored counterexample gives now, if it still fails."""
GOT_WORSE = "This would be a warning, but fails because the check passed in the baseline."
_STILL_FAILS = "the baseline's counterexample still fails"
_NO_LONGER_FAILS = "the baseline's counterexample no longer fails"


def pinned(result: Result, pins: dict[str, dict[str, str]]) -> Result:
    """A convention check fails if a choice is no longer the one in the baseline."""
    promised = pins.get(result.parts.implementation, {}) if result.conventions else {}
    if not (breach := first_breach(promised, result.conventions)):
        return result
    name, before, found = breach
    exact = f"the value under {name} = {before}"
    update = {
        "verdict": "fail",
        "summary": f"{name} was {before} in the baseline, and is now {breach.choice}",
        "cause": CHANGED_CONVENTION,
        "diagnosis": "Numbers from before and after this change cannot be compared.",
        "counterexample": found
        and Counterexample(
            inputs={}, shown=found.witness, got=found.answer, expected=None, exact=exact
        ),
    }
    return result.model_copy(update=update)


def has_got_worse(finding: Finding, passed: dict[str, list[str]]) -> bool:
    """It is a new warning, from a check that passed when the baseline was written."""
    if (finding.verdict, finding.status) != ("warn", "new"):
        return False
    for check in map(CheckId.of, finding.checks):
        listed = passed.get(check.implementation, ())
        if check.family in listed or f"{check.law}/{check.family}" in listed:
            return True
    return False


class Accepted:
    """One subject's entries in the baseline."""

    def __init__(self, entries: list[AcceptedFinding], replay: Replay) -> None:
        self._entries, self._replay = {entry.id: entry for entry in entries}, replay
        self._now: dict[str, Counterexample | None] = {}

    def _replayed(self, entry: AcceptedFinding) -> Counterexample | None:
        if entry.id not in self._now:
            self._now[entry.id] = entry.counterexample and self._replay(
                entry.check, entry.counterexample
            )
        return self._now[entry.id]

    def tagged(self, result: Result) -> Result:
        """With the id of the finding that it belongs to."""
        if result.verdict not in ("fail", "warn") or result.finding:
            return result
        id = finding_id(result.parts, result.cause or result.law)
        entry = self._entries.get(id)
        # Had the accepted fault explained this failure, the check would have said so.
        is_pinned = bool(entry and entry.behaviour and result.behaviour)
        if entry and is_pinned and is_unchanged(entry, self._replayed(entry)):
            id = self._another(id)
        return result.model_copy(update={"finding": id})

    def _another(self, id: str) -> str:
        parts = CheckId.of(id)
        numbered = (str(parts._replace(law=f"{parts.law}-{n}")) for n in count(2))
        return next(other for other in numbered if other not in self._entries)

    def _recognised(self, results: list[Result]) -> list[Result]:
        """A finding that is shown on the very input and value of an entry is that entry.

        Only an entry with no pinned behaviour needs this, and only if its cause has another name.
        """
        renamed = {}
        for entry in self._entries.values():
            if entry.behaviour or not entry.counterexample:
                continue
            for result in results:
                now = result.counterexample
                if result.id != entry.check or not now or result.finding in self._entries:
                    continue
                if now.inputs == entry.counterexample.inputs and is_unchanged(entry, now):
                    renamed[result.finding] = entry.id
        return [
            r.model_copy(update={"finding": renamed.get(r.finding, r.finding)}) for r in results
        ]

    def with_replays(self, results: list[Result]) -> list[Result]:
        """A stored input that still fails, or fails in another way, fails its check."""
        results = self._recognised(results)
        by_id = {result.id: result for result in results}
        found = {result.finding for result in results}
        for entry in self._entries.values():
            own = by_id.get(entry.check)
            was_checked = own is not None and own.verdict != "error"
            if entry.id not in found and not was_checked:
                continue
            now = self._replayed(entry)
            if now and own and entry.id not in found and not own.finding:
                # This run's inputs missed the fault, but it is still there.
                update = {"verdict": entry.verdict, "summary": _STILL_FAILS, "counterexample": now}
                by_id[own.id] = own.model_copy(update={**update, "finding": entry.id})
            if is_unchanged(entry, now) and (moved := self._moved_answer(entry, by_id)):
                by_id[moved.id] = moved
        return list(by_id.values())

    def _moved_answer(self, entry: AcceptedFinding, results: dict[str, Result]) -> Result | None:
        """A failure for the first pinned answer that is now wrong in another way."""
        key = CheckId.of(entry.check).implementation
        failed = (
            r for r in results.values() if r.verdict == "fail" and r.parts.implementation == key
        )
        if not entry.behaviour or any(result.finding not in self._entries for result in failed):
            return None  # the second fault has a finding already
        for answer in (answer for answer in entry.behaviour.answers if answer.check in results):
            stored = Counterexample(inputs=answer.inputs, shown="", got=answer.got, expected=None)
            now = self._replay(answer.check, stored)
            if now and not _same(answer.got, now.got, now.tolerance or 0):
                update = {
                    "verdict": entry.verdict,
                    "summary": f"the baseline has {value(answer.got)} here, and that has changed",
                    "counterexample": now,
                    "diagnosis": f"A second fault has joined the one accepted as {entry.id}.",
                    "finding": self._another(entry.id),
                }
                return results[answer.check].model_copy(update=update)
        return None

    def with_status(self, finding: Finding) -> Finding:
        if not (entry := self._entries.get(finding.id)):
            return finding
        change = _change(finding, entry, self._replayed(entry))
        status = "changed" if change else "known"
        return finding.model_copy(update={"status": status, "reason": change or entry.reason})

    def without_results(self, subject: str, findings: list[Finding]) -> list[Finding]:
        """The entries that no result went to: fixed, or hidden behind another fault."""
        left = self._now.keys() - {finding.id for finding in findings}
        return [
            Finding(
                **entry.model_dump(exclude={"subject", "behaviour"}),
                subject=subject,
                status="known" if self._now[id] else "fixed",
                summary=_STILL_FAILS if self._now[id] else _NO_LONGER_FAILS,
            )
            for id, entry in self._entries.items()
            if id in left and (self._now[id] is None or is_unchanged(entry, self._now[id]))
        ]


def is_unchanged(entry: AcceptedFinding, now: Counterexample | None) -> bool:
    before = entry.counterexample
    return bool(before and now and _same(before.got, now.got, before.tolerance or 0))


def _change(finding: Finding, entry: AcceptedFinding, now: Counterexample | None) -> str:
    before = entry.counterexample
    if (entry.verdict, finding.verdict) == ("warn", "fail"):
        return "It was accepted as a warning, and now fails."
    if before is None or is_unchanged(entry, now):
        return ""
    if now is None:
        return f"The accepted counterexample ({before.shown}) no longer fails, but others do."
    return f"On {before.shown} the accepted value was {before.got}, and it is now {now.got}."


def _same(before: Any, now: Any, tolerance: float) -> bool:
    if isinstance(before, dict) and isinstance(now, dict):
        before, now = list(before.values()), list(now.values())
    if isinstance(before, list) and isinstance(now, list):
        pairs = zip(before, now, strict=False)
        return len(before) == len(now) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(before, int | float) and isinstance(now, int | float):
        return math.isclose(before, now, rel_tol=1e-12, abs_tol=tolerance)
    if (before, now) == ("NaN", "None") or now == repr(before):  # as format 1 wrote them
        return True
    # An exception may be reworded, as long as it keeps its type.
    raised = all(str(value).startswith("raises") for value in (before, now))
    return str(before).partition(":")[0] == str(now).partition(":")[0] if raised else before == now
