"""Brings a baseline of an earlier format up to the present one, with all that it accepted."""

from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.check_id import CheckId

Pins = dict[str, dict[str, dict[str, str]]]
"""By subject, then implementation, then convention."""
Passed = dict[str, dict[str, list[str]]]
"""By subject, then implementation: the checks that passed, as FAMILY or LAW/FAMILY."""

_NOW_FAILURES = (
    *("refusal-", "refuses", "duplicate-rows", "label-giveaway", "unknown-method"),
    "if-probability-0-for-the-true-class",
)
"""The causes that were warnings up to format 2, and can now be failures."""
_MOVED = "its prediction before the change"


def entry(old: AcceptedFinding) -> AcceptedFinding:
    if CheckId.of(old.id).law.startswith(_NOW_FAILURES):
        return old.model_copy(update={"verdict": "fail"})
    example = old.counterexample
    if example and example.working == _MOVED and isinstance(example.got, str):
        # The names of a study's classes are no longer stored.
        nameless = example.model_copy(update={"got": "another class", "expected": "one class"})
        return old.model_copy(update={"counterexample": nameless})
    return old


def pins(old: Pins) -> Pins:
    """Without the choices that enew no longer reads from the same answers."""
    return {
        subject: {key: _still_read(key, choices) for key, choices in implementations.items()}
        for subject, implementations in old.items()
    }


def _still_read(implementation: str, choices: dict[str, str]) -> dict[str, str]:
    if CheckId.of(implementation).topic in ("d2-brier", "d2-log-loss"):
        # It was read from inputs of one row, which now have a convention of their own.
        return {name: choice for name, choice in choices.items() if name != "if-one-class"}
    if choices.get("form") == "harmonic" and "left out" in choices.values():
        return {}  # this F-score dropped true zeros, which is now a mistake
    return choices


def passed(old: list[AcceptedFinding]) -> Passed:
    """Format 2 kept the families that were right only with each accepted finding."""
    families: Passed = {}
    for entry in old:
        if entry.behaviour:
            by_implementation = families.setdefault(entry.subject, {})
            key = CheckId.of(entry.check).implementation
            # A convention is held by its pin, and enew now warns of more of them.
            right = set(entry.behaviour.right_on) - {"probes"}
            by_implementation[key] = sorted(right.intersection(by_implementation.get(key, right)))
    return families
