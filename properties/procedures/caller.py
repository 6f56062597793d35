"""An Implementation, dressed as the plain function that laws expect."""

import pickle
from collections.abc import Sequence
from typing import Any

from enew.properties.procedures.broken import Array, Broken
from enew.properties.records.subject import Answer, Implementation, Raised


class Caller:
    """Remembers single calls, so that the laws of one family share them."""

    def __init__(self, implementation: Implementation, signature: Sequence[str]) -> None:
        self.implementation = implementation
        self.signature = signature
        self.blocks: dict[Any, Array] = {}
        self.seconds = 0.0
        """What the latest single call took."""
        self._answers: dict[bytes, Answer] = {}

    def __call__(self, *arguments: Any) -> Any:
        return _value(self._answer(arguments))

    def each(self, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [_value(answer) for answer in self.implementation.call_each(self._named(calls))]

    def changes(self, *arguments: Any) -> bool:
        return bool(self._answer(arguments).mutated)

    def _answer(self, arguments: tuple[Any, ...]) -> Answer:
        key = pickle.dumps(arguments)
        if key not in self._answers:
            self._answers[key] = self.implementation.call(self._named([arguments])[0])
        self.seconds = self._answers[key].seconds
        return self._answers[key]

    def _named(self, calls: Sequence[tuple[Any, ...]]) -> list[dict[str, Any]]:
        return [dict(zip(self.signature, arguments, strict=True)) for arguments in calls]


def _value(answer: Answer) -> Any:
    if answer.raised:
        raise as_broken(answer.raised)
    return answer.value


def as_broken(raised: Raised) -> Broken:
    cause = "refuses" if raised.refusal else f"raises-{raised.type}"
    return Broken(cause, f"It {raised}", f"raises {raised.type}", "an answer")
