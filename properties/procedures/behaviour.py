"""Describes a procedure's fault by its failures, and recognises an accepted one in a later run."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import JsonValue

from enew.properties.procedures.broken import MATCHES, Inputs
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.base import as_data
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Behaviour, PinnedAnswer, Result

_LONGEST_PINNED = 320
"""The values in a pinned input. A baseline holds dozens of them, and people read its diffs."""


class Tried(NamedTuple):
    """One law on one case."""

    inputs: Inputs
    result: Result
    answer: Any
    """The subject's answer to the law's first call."""

    @property
    def is_broken(self) -> bool:
        return self.result.verdict in ("fail", "warn")


def outline(got: JsonValue, answer: Any) -> dict[str, JsonValue]:
    """What is pinned: the wrong value, and how long the parts of the answer are.

    The wrong value alone says little, since a row is left out once whether 1 or 100 rows are. The
    whole answer says too much, since it changes with every other way to shuffle.
    """
    return {"wrong value": got, "sizes": _sizes(answer)}


def is_outline(got: JsonValue) -> bool:
    return isinstance(got, dict) and "sizes" in got


def _sizes(answer: Any) -> JsonValue:
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    if not isinstance(parts, list | tuple | np.ndarray):
        return 1
    if any(isinstance(part, list | tuple | dict | np.ndarray) for part in parts[:1]):
        return [_sizes(part) for part in parts]
    return len(parts)


def described(failures: Sequence[Result], pinned: Sequence[PinnedAnswer] = ()) -> Behaviour:
    first, *others = {_mistake(result) for result in failures}
    return Behaviour(
        faults=tuple(sorted({result.cause for result in failures})),
        largest_error=np.inf,
        mistake="" if others else first,
        answers=tuple(pinned),
    )


def _mistake(result: Result) -> str:
    if result.method == "Monte Carlo" or not result.diagnosis.startswith(MATCHES):
        return ""
    return result.diagnosis.removeprefix(MATCHES).removesuffix(".")


def pins(tried: Sequence[Tried]) -> list[PinnedAnswer]:
    """The longest and a middling failure, and the longest case on which the law holds."""
    short = [each for each in tried if _length(each.inputs) <= _LONGEST_PINNED]
    short.sort(key=lambda each: _length(each.inputs))
    broken = [each for each in short if each.is_broken]
    holding = [each for each in short if each.result.verdict == "pass"]
    chosen = [*broken[-1:], *holding[-1:], *broken[len(broken) // 2 :][:1]]
    answers = []
    for inputs, result, answer in chosen:
        got = result.counterexample.got if result.counterexample else "none"
        stored = {name: as_data(value) for name, value in inputs.items()}
        answers.append(PinnedAnswer(check=result.id, inputs=stored, got=outline(got, answer)))
    return answers


def _length(value: Any) -> int:
    if isinstance(value, dict):
        return _length(list(value.values()))
    if isinstance(value, list | tuple | np.ndarray):
        return sum(map(_length, value)) if len(value) <= _LONGEST_PINNED else len(value)
    return 1


class AcceptedFaults:
    """Gives the id of the accepted finding that explains a failure, or an empty string.

    ``was_luck`` tells whether a family that was right for an entry is still right on that seed.
    """

    def __init__(
        self, accepted: Sequence[AcceptedFinding], was_luck: Callable[[AcceptedFinding], bool]
    ) -> None:
        self._accepted, self._was_luck = accepted, was_luck

    def __call__(self, result: Result) -> str:
        explaining = [entry.id for entry in self._accepted if self._explains(entry, result)]
        own = [id for id in explaining if CheckId.of(id).law == result.cause]
        return next(iter(own or explaining), "")

    def _explains(self, entry: AcceptedFinding, result: Result) -> bool:
        pinned = entry.behaviour
        if not pinned or result.cause not in pinned.faults:
            return False
        if (entry.verdict, result.verdict) == ("warn", "fail"):
            return False
        if pinned.mistake and result.method != "Monte Carlo":
            return _mistake(result) == pinned.mistake
        return result.family not in pinned.right_on or self._was_luck(entry)
