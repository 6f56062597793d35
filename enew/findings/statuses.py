"""Holds one subject's results against a baseline and against its list of known findings."""

import math
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from enew.findings.baseline import CHANGED_CONVENTION, AcceptedFinding
from enew.properties.engine.conventions import first_breach
from enew.properties.records.run import Counterexample, Finding, Result
from enew.subjects.adapters import Known

Replays = dict[str, tuple[AcceptedFinding, Counterexample | None]]
"""By finding id: the entry, and what its counterexample gives now if it still fails."""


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


def replayed(
    results: list[Result],
    entries: list[AcceptedFinding],
    replay: Callable[[AcceptedFinding], Counterexample | None],
) -> tuple[list[Result], Replays]:
    """Replay the entries that the results bear on. One that still fails fails its check."""
    by_id = {result.id: result for result in results}
    found = {result.finding for result in results}
    replays: Replays = {}
    for entry in entries:
        own = by_id.get(entry.check)
        if entry.id not in found and (own is None or own.verdict == "error"):
            continue
        now = replay(entry)
        replays[entry.id] = entry, now
        if now and own and entry.id not in found and not own.finding:
            summary = "the baseline's counterexample still fails"
            update = {"verdict": entry.verdict, "summary": summary, "counterexample": now}
            by_id[own.id] = own.model_copy(update={**update, "finding": entry.id})
    return list(by_id.values()), replays


def with_status(finding: Finding, replays: Replays, known: list[Known]) -> Finding:
    if finding.id in replays:
        change = _change(finding, *replays[finding.id])
        reason = change or replays[finding.id][0].reason
        status = "changed" if change else "known"
        return finding.model_copy(update={"status": status, "reason": reason})
    for listed in known:
        if any(fnmatchcase(finding.id, glob) for glob in listed.findings):
            return finding.model_copy(update={"status": "known", "reason": listed.reason})
    return finding


def fixed(subject: str, findings: list[Finding], replays: Replays) -> list[Finding]:
    return [
        Finding(
            **entry.model_dump(exclude={"subject"}),
            subject=subject,
            status="fixed",
            summary="the baseline's counterexample no longer fails",
        )
        for id, (entry, now) in replays.items()
        if now is None and all(finding.id != id for finding in findings)
    ]


def _change(finding: Finding, entry: AcceptedFinding, now: Counterexample | None) -> str:
    before = entry.counterexample
    if (entry.verdict, finding.verdict) == ("warn", "fail"):
        return "It was accepted as a warning, and now fails."
    if before is None:
        return ""
    if now is None:
        return f"The accepted counterexample ({before.shown}) no longer fails, but others do."
    if not _same(before.got, now.got, before.tolerance or 0):
        return f"On {before.shown} the accepted value was {before.got}, and it is now {now.got}."
    return ""


def _same(before: Any, now: Any, tolerance: float) -> bool:
    if isinstance(before, dict) and isinstance(now, dict):
        before, now = list(before.values()), list(now.values())
    if isinstance(before, list) and isinstance(now, list):
        pairs = zip(before, now, strict=False)
        return len(before) == len(now) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(before, int | float) and isinstance(now, int | float):
        return math.isclose(before, now, rel_tol=1e-12, abs_tol=tolerance)
    # An exception may be reworded, as long as it keeps its type.
    raised = all(str(value).startswith("raises") for value in (before, now))
    return str(before).partition(":")[0] == str(now).partition(":")[0] if raised else before == now
