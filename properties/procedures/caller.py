"""An Implementation, dressed as the plain function that laws expect."""

import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np

from enew.properties.engine.calls import Budget, CachedCalls, OutOfTime, PastItsLimit
from enew.properties.engine.effort import EFFORTS
from enew.properties.procedures.broken import Array, Broken
from enew.properties.records.run import Settings
from enew.properties.records.subject import Answer, Implementation, Raised

Call = tuple[Any, ...]


class ProcedureCalls(CachedCalls[Call]):
    """Remembers single calls, so that the laws of one family share them."""

    def __init__(
        self, implementation: Implementation, signature: Sequence[str], settings: Settings
    ) -> None:
        super().__init__(implementation, EFFORTS[settings.effort].call_seconds)
        self.signature = signature
        self.blocks: dict[Any, Array] = {}
        self.has_answered = False
        self.heard: list[Any] = []
        """The first answer since this was cleared."""

    def __call__(self, *arguments: Any) -> Any:
        self._require_inside(arguments)
        return self._heard(_value(self.ask(arguments)))

    def _heard(self, value: Any) -> Any:
        self.heard = self.heard or [value]
        return value

    def _require_inside(self, arguments: Call) -> None:
        capabilities = self.implementation.capabilities
        if capabilities.domain:
            values = self._named(arguments) | {"rows": self.rows(arguments)}
            if not all(condition.holds(values) for condition in capabilities.conditions):
                domain = " and ".join(capabilities.domain)
                raise PastItsLimit(f"not tried outside the declared domain, {domain}")

    def each(self, calls: Sequence[Call]) -> list[Any]:
        for arguments in calls:
            self._require_inside(arguments)
        answers = self.implementation.call_each(list(map(self._named, calls)))
        self.has_answered |= not all(answer.raised for answer in answers)
        return [self._heard(_value(answer)) for answer in answers]

    def changes(self, *arguments: Any) -> bool:
        self._require_inside(arguments)
        answer = self.ask(arguments)
        if not answer.mutated:
            _value(answer)  # a call that raised has shown nothing
        return bool(answer.mutated)

    def reused(self, arguments: Call, earlier: Call) -> Any:
        if not self.implementation.native:
            return None
        self._require_inside(arguments)
        self._require_inside(earlier)
        return _value(self.implementation.call(self._named(arguments) | {"earlier": list(earlier)}))

    def within(self, budget: Budget, arguments: Call) -> Answer:
        answer = self.implementation.call(self._named(arguments), timeout=budget.left() + 1)
        if answer.raised and answer.raised.type == "Timeout":
            raise OutOfTime
        return answer

    def send(self, arguments: Call, timeout: float | None) -> Answer:
        answer = self.implementation.call(self._named(arguments), timeout=timeout)
        self.has_answered |= not answer.raised
        return answer

    def rows(self, arguments: Call) -> int:
        """The first argument is the data, or their number."""
        first = arguments[0]
        return first if isinstance(first, int) else len(first)

    def resized(self, arguments: Call, rows: int) -> Call:
        n = self.rows(arguments)
        if isinstance(arguments[0], int):
            return (rows, *arguments[1:])
        spread = np.linspace(0, n - 1, rows, dtype=int)
        return tuple(item[spread] if np.shape(item)[:1] == (n,) else item for item in arguments)

    def key(self, arguments: Call) -> bytes:
        return pickle.dumps(arguments)

    def _named(self, arguments: Call) -> dict[str, Any]:
        return dict(zip(self.signature, arguments, strict=True))


def _value(answer: Answer) -> Any:
    if answer.raised:
        raise as_broken(answer.raised, f"It {answer.raised}")
    return answer.value


def as_broken(raised: Raised, summary: str) -> Broken:
    cause = "refuses" if raised.refusal else f"raises-{raised.type}"
    return Broken(cause, summary, f"raises {raised.type}", "an answer")
