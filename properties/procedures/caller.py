"""An Implementation, dressed as the plain function that laws expect."""

import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.calls import Budget, CachedCalls, OutOfTime, PastItsLimit
from enew.properties.engine.effort import EFFORTS
from enew.properties.procedures.answers import no_answer
from enew.properties.records.run import Settings
from enew.properties.records.subject import Answer, Implementation

Call = tuple[Any, ...]

_DECLARE_THE_DOMAIN = (
    "This input is valid. If the function is not meant for it, declare its domain,"
    ' as in --domain "k <= 10".'
)


class Tested(CachedCalls[Call]):
    """The function under test. An exception in it arrives as NoAnswer.

    It remembers single calls, so that the laws of one family share them.
    """

    def __init__(
        self, implementation: Implementation, signature: Sequence[str], settings: Settings
    ) -> None:
        super().__init__(implementation, EFFORTS[settings.effort].call_seconds)
        self.signature, self.settings = signature, settings
        self.blocks: dict[int, Array] = {}
        """Samples already drawn, which the laws of one family share."""
        self.has_failed = False
        """A law has been broken on those samples, so more are not worth their time."""
        self.has_answered = False
        self.first: tuple[Call, Answer] | None = None
        """The first call whose answer was read since this was cleared."""
        self.latest: Call = ()
        self.longest = 0.0
        """The seconds of the slowest call since this was cleared."""

    def __call__(self, *arguments: Any) -> Any:
        self._require_inside(arguments)
        return self._read(arguments, self.ask(arguments))

    def each(self, calls: Sequence[Call]) -> Iterator[Any]:
        """The answers to many calls, none of them remembered."""
        for arguments in calls:
            self._require_inside(arguments)
        answers = self.implementation.call_each(list(map(self._named, calls)))
        self.has_answered |= not all(answer.raised for answer in answers)
        return map(self._read, calls, answers)

    def afresh(self, *arguments: Any) -> Any:
        """One new call, in place of the answer that is remembered."""
        return next(self.each([arguments]))

    def changes(self, *arguments: Any) -> bool:
        """The call alters one of its arguments."""
        self._require_inside(arguments)
        answer = self.ask(arguments)
        # A call that raised has shown nothing, unless it changed them first.
        self._read(arguments, Answer() if answer.mutated else answer)
        return bool(answer.mutated)

    def reused(self, arguments: Call, earlier: Call) -> Any:
        """What a splitter object does after it has split ``earlier``, or None for a function.

        That is its "answer", and the numbers of splits that it has "declared" and "given".
        """
        if not self.implementation.native:
            return None
        self._require_inside(arguments)
        self._require_inside(earlier)
        answer = self.implementation.call(self._named(arguments) | {"earlier": list(earlier)})
        return self._read(arguments, answer)

    def within(self, budget: Budget, arguments: Call) -> Answer:
        answer = self.implementation.call(self._named(arguments), timeout=budget.left() + 1)
        if answer.raised and answer.raised.type == "Timeout":
            raise OutOfTime
        return answer

    def _read(self, arguments: Call, answer: Answer) -> Any:
        self.first, self.latest = self.first or (arguments, answer), arguments
        self.longest = max(self.longest, answer.seconds)
        if answer.raised:
            broken = no_answer(answer.raised, f"It {answer.raised}")
            raise broken.explained(_DECLARE_THE_DOMAIN if answer.raised.refusal else "")
        return answer.value

    def _require_inside(self, arguments: Call) -> None:
        capabilities = self.implementation.capabilities
        if capabilities.domain:
            values = self._named(arguments) | {"rows": self.rows(arguments)}
            if not all(condition.holds(values) for condition in capabilities.conditions):
                domain = " and ".join(capabilities.domain)
                raise PastItsLimit(f"not tried outside the declared domain, {domain}")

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
