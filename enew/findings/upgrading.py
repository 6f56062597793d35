"""Brings a baseline of an earlier format up to the present one, with all that it accepted."""

import math
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path

from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import type_of
from enew.properties.metrics.hints import HINTS, hazards
from enew.properties.records.accepted import AcceptedFinding, PinnedFault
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
_FAULTS_OF = {"changes-input": ("mutation",), "invalid-input": ("invalid",)}
_OF_CALLS = ("batches", "merge", "reset", "compute", "count-overflow", "zero-division")
_WITH_ANOTHER_TOLERANCE = ("r2", "explained-variance", "rae", "pearson", "concordance", "hinge")
"""Up to format 2 they had an error term derived by hand. A fault that hid in it may now show."""
_MOVED = "its prediction before the change"


def entry(old: AcceptedFinding) -> AcceptedFinding:
    new = old.model_copy(update={"behaviour": _behaviour(old)})
    if CheckId.of(old.id).law.startswith(_NOW_FAILURES):
        return new.model_copy(update={"verdict": "fail"})
    example = old.counterexample
    if example and example.working == _MOVED and isinstance(example.got, str):
        # The names of a study's classes are no longer stored.
        nameless = example.model_copy(update={"got": "another class", "expected": "one class"})
        return new.model_copy(update={"counterexample": nameless})
    return new


def _behaviour(old: AcceptedFinding) -> PinnedFault | None:
    check = CheckId.of(old.check)
    if old.behaviour:
        changes: dict[str, object] = {"mistake": _mistake_id(old.behaviour.mistake)}
        if check.topic.partition(":")[0] in _WITH_ANOTHER_TOLERANCE:
            changes["right_on"] = ()
        return old.behaviour.model_copy(update=changes)
    if check.topic not in FORMULAS or check.law == "convention":
        return None
    return _read_from_its_name(CheckId.of(old.id).law, _hazards_of(old, FORMULAS[check.topic]))


def _mistake_id(sentence: str) -> str:
    """Empty for a sentence that no release wrote, so that the rest of the behaviour decides."""
    sentence = sentence.partition(". If that is meant")[0]
    table = tomllib.loads(Path(__file__).with_name("format-2-mistakes.toml").read_text("utf-8"))
    for pattern, id in table.items():
        if found := re.fullmatch(re.escape(pattern).replace(r"\{\}", r"(\S+)"), sentence):
            return str(id).format(*(detail.replace(",", "") for detail in found.groups()))
    return ""


def _hazards_of(old: AcceptedFinding, formula: Formula) -> list[str]:
    """A damaged counterexample has none here, and is reported when it is replayed."""
    with suppress(TypeError, KeyError, ValueError, IndexError):
        if old.counterexample:
            case = Case.from_data(old.counterexample.inputs, formula)
            return hazards(case, type_of(formula.domain))
    return []


def _read_from_its_name(cause: str, hard_features: list[str]) -> PinnedFault:
    """Format 1 stores no behaviour. It names a finding by its fault and what that needs."""
    fault, _, name = cause.partition("-")
    faults: tuple[str, ...] = (fault,)
    if fault not in ("crash", "refusal"):
        faults, name = _FAULTS_OF.get(cause, ("value", "undefined")), cause
    needs, mistake = "", ""
    if name in (*HINTS, *_OF_CALLS) or name.startswith(("as-", "if-")):
        needs = name
    elif hard_features and name != "everyday-input" and cause not in _FAULTS_OF:
        # Its name may be that of a mistake which fitted by luck. What survived shrinking did not.
        needs = hard_features[0]
    else:
        mistake = name
    return PinnedFault(
        faults=faults,
        largest_error=math.inf,
        needs=needs,
        mistake=mistake,
        seed=0,
        effort="standard",
    )


def with_planned_checks(entry: AcceptedFinding, planned: Collection[str]) -> AcceptedFinding:
    """Checks come and go between releases. A stored one goes to the nearest of those that run."""

    def nearest(stored: str) -> str:
        check = CheckId.of(stored)
        alike = check, check._replace(family="mixed"), check._replace(law="definition")
        # Any family can replay the stored input of a metric's law.
        of_its_law = (
            each
            for each in map(CheckId.of, sorted(planned))
            if each._replace(family=check.family) == check
        )
        nearby = chain(alike, of_its_law if check.topic in FORMULAS else ())
        return next((str(each) for each in nearby if str(each) in planned), stored)

    behaviour = entry.behaviour
    if behaviour:
        answers = (a.model_copy(update={"check": nearest(a.check)}) for a in behaviour.answers)
        behaviour = behaviour.model_copy(update={"answers": tuple(answers)})
    return entry.model_copy(update={"check": nearest(entry.check), "behaviour": behaviour})


def pins(old: Pins, entries: list[AcceptedFinding]) -> Pins:
    """Without the choices that enew no longer reads from the same answers."""
    new = {
        subject: {key: _still_read(key, choices) for key, choices in implementations.items()}
        for subject, implementations in old.items()
    }
    # A slight fault could pass for float32's rounding, which enew now tells apart from it.
    for failure in (each for each in entries if each.verdict == "fail"):
        choices = new.get(failure.subject, {}).get(CheckId.of(failure.check).implementation, {})
        if choices.get("precision") == "float32":
            del choices["precision"]
    return new


def _still_read(implementation: str, choices: dict[str, str]) -> dict[str, str]:
    if CheckId.of(implementation).topic in ("d2-brier", "d2-log-loss"):
        # It was read from inputs of one row, which now have a convention of their own.
        return {name: choice for name, choice in choices.items() if name != "if-one-class"}
    if implementation == "confusion-matrix@stat-scores":
        # The built-in call arranged these four counts the other way round.
        return {name: choice for name, choice in choices.items() if name != "rows"}
    if choices.get("form") == "harmonic" and "left out" in choices.values():
        return {}  # this F-score dropped true zeros, which is now a mistake
    return dict(choices)


def passed(entries: list[AcceptedFinding]) -> Passed:
    """Format 2 kept the families that were right only with each accepted finding."""
    families: Passed = {}
    for entry in entries:
        if entry.behaviour:
            by_implementation = families.setdefault(entry.subject, {})
            key = CheckId.of(entry.check).implementation
            # A convention is held by its pin, and enew now warns of more of them.
            right = set(entry.behaviour.right_on) - {"probes"}
            by_implementation[key] = sorted(right.intersection(by_implementation.get(key, right)))
    return families
