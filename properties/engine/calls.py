"""Calls an implementation, remembers its answers, and tells a slow call from one that hangs."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Generic, TypeVar
from weakref import WeakSet

from enew.properties.records.subject import Answer, Implementation

Question = TypeVar("Question")

SMALL = 1000
"""Up to this many rows, a lack of memory is a fault and not a matter of size."""

_REMEMBERED = 2000
_LARGE = 4000
_LONGEST_TIMED = 100_000
_AFTER_A_HANG = 2.0
"""Seconds. A subject that is known to hang has failed already, and need not be waited for."""
HANG_SECONDS = 60.0
"""How long a call that is suddenly slow is waited for, before it counts as a hang."""
_HANGING: "WeakSet[Implementation]" = WeakSet()
"""Those that have had that long once, in vain."""


class TooSlow(Exception):
    """The subject cannot be asked about an input of this size."""

    cause = "too-slow"


class PastItsLimit(TooSlow):
    """It has declared that it takes no input of this size."""

    cause = ""


class OutOfTime(Exception):
    """A check has spent its budget of seconds."""


class Budget:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._end = seconds, time.monotonic() + seconds

    def left(self) -> float:
        if (seconds := self._end - time.monotonic()) <= 0:
            raise OutOfTime
        return seconds


class CachedCalls(ABC, Generic[Question]):
    """``patience`` is the seconds that one call on a large input may take."""

    def __init__(self, implementation: Implementation, patience: float) -> None:
        self.implementation, self._patience = implementation, patience
        self._answers: dict[Hashable, Answer] = {}
        self._hangs = False
        self._slow_from = math.inf
        """The fewest rows on which it passed its limit, and answered later."""
        self._latest = 0, 0.0
        """The rows and the seconds of the last call."""

    @abstractmethod
    def send(self, question: Question, timeout: float | None) -> Answer: ...

    @abstractmethod
    def rows(self, question: Question) -> int: ...

    @abstractmethod
    def resized(self, question: Question, rows: int) -> Question: ...

    def key(self, question: Question) -> Hashable:
        return question

    def ask(self, question: Question) -> Answer:
        key = self.key(question)
        if key not in self._answers:
            if len(self._answers) >= _REMEMBERED:
                # A hang is too dear to meet twice.
                self._answers = {k: a for k, a in self._answers.items() if a.fatal}
            self._answers[key] = self._call(question)
        return self._answers[key]

    def _call(self, question: Question) -> Answer:
        rows, most = self.rows(question), self.implementation.capabilities.max_rows
        if most and rows > most:
            raise PastItsLimit(f"More than the declared {most:,} rows.")
        limit = self._patience * max(1, min(4, rows / 10**6))
        too_slow = TooSlow(
            f"Larger inputs, because the function was too slow for {rows:,} rows"
            f" (over {limit:.0f} s of processor time)"
        )
        if SMALL < self._slow_from <= rows:
            raise too_slow
        if rows > _LARGE and self._is_hopeless(question, limit):
            raise too_slow
        answer = self.send(question, self._timeout(rows, limit))
        if not (answer.raised and answer.raised.exhausted):
            self._latest = rows, answer.seconds
            return answer
        if answer.raised.type == "MemoryError":
            if rows > SMALL:
                raise TooSlow(
                    f"Larger inputs, because the function ran out of memory at {rows:,} rows"
                )
            return answer
        if self._slows_down_gradually(question, limit):
            raise too_slow
        return self._wait_longer(question, answer, limit)

    def _wait_longer(self, question: Question, timed_out: Answer, limit: float) -> Answer:
        """A function may take a slower path from some size on, and still answer."""
        answer = timed_out
        if self.implementation not in _HANGING:
            answer = self.send(question, HANG_SECONDS + limit)
        if answer.raised and answer.raised.type == "Timeout":
            _HANGING.add(self.implementation)
            self._hangs = True
        else:
            self._slow_from = min(self._slow_from, self.rows(question))
        return answer

    def _timeout(self, rows: int, limit: float) -> float | None:
        """None leaves it to the usual limit of a small call."""
        if self._hangs:
            return min(limit, _AFTER_A_HANG + rows / 10**5)
        if self._slow_from <= rows <= SMALL:
            return HANG_SECONDS
        return limit if rows > _LARGE else None

    def _is_hopeless(self, question: Question, limit: float) -> bool:
        """It would take several times the limit, even if its time grew only as fast as the rows."""
        rows = self.rows(question)
        fewer = min(rows // 8, _LONGEST_TIMED)
        # In a climb, the last call already shows that it would not.
        last_rows, last_seconds = self._latest
        if last_rows >= fewer and last_seconds * rows / last_rows <= 4 * limit:
            return False
        return self._seconds(question, fewer, limit) * rows / fewer > 4 * limit

    def _slows_down_gradually(self, question: Question, limit: float) -> bool:
        """Slow code takes a noticeable time on half the rows. A hang comes out of nowhere."""
        sizes = [self.rows(question) >> halvings for halvings in range(24, 0, -1)]
        overhead = None
        for rows in (rows for rows in sizes if rows >= 8):
            seconds = self._seconds(question, rows, limit)
            overhead = seconds if overhead is None else overhead
            if not seconds or seconds - overhead > limit / 100:
                return bool(seconds)
        return False

    def _seconds(self, question: Question, rows: int, limit: float) -> float:
        """On fewer rows of the same kind. 0 if the call does not end."""
        answer = self.send(self.resized(question, rows), self._timeout(rows, limit))
        return 0.0 if answer.fatal else max(answer.seconds, 1e-9)
