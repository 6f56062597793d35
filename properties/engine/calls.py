"""Calls an implementation, remembers its answers, and declines sizes that it is too slow for."""

import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Generic, TypeVar

from enew.properties.records.subject import Answer, Implementation

Question = TypeVar("Question")

SMALL = 1000
"""Up to this many rows, a hang or a lack of memory is a fault and not a matter of size."""

_REMEMBERED = 2000
_GROWTH = 4
_LONGEST_TIMED = 200_000


class TooSlow(Exception):
    """The subject cannot be asked about an input of this size."""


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
        self._seconds: dict[int, float] = {}

    @abstractmethod
    def send(self, question: Question) -> Answer: ...

    @abstractmethod
    def rows(self, question: Question) -> int: ...

    @abstractmethod
    def resized(self, question: Question, rows: int) -> Question: ...

    def key(self, question: Question) -> Hashable:
        return question

    def ask(self, question: Question) -> Answer:
        key = self.key(question)
        if key not in self._answers:
            if self.rows(question) > _GROWTH * SMALL:
                self._require_time(question)
            if len(self._answers) >= _REMEMBERED:
                # A hang is too dear to meet twice.
                self._answers = {k: a for k, a in self._answers.items() if a.fatal}
            self._answers[key] = self._call(question)
        return self._answers[key]

    def _call(self, question: Question) -> Answer:
        answer, rows = self.send(question), self.rows(question)
        if answer.raised and answer.raised.exhausted and rows > SMALL:
            raise TooSlow(f"it {answer.raised} at {rows:,} rows")
        return answer

    def _require_time(self, question: Question) -> None:
        """Climb towards the question's size, and stop before a call that would take too long.

        A call cannot always be interrupted, and a quadratic one may take all memory.
        """
        rows, wanted, quadratic = SMALL, self.rows(question), False
        seconds = overhead = self._time(question, rows)
        patience = self._patience * max(1, min(4, wanted / 10**6))
        while True:
            last = rows * _GROWTH >= min(wanted, _LONGEST_TIMED)
            factor = wanted / rows if last else _GROWTH
            # What grows faster than its input often does so in memory too, so it gets less time.
            growth = 8 * factor**2 if quadratic else factor
            if max(seconds - overhead, seconds / _GROWTH) * growth > patience:
                raise TooSlow(f"too slow for {wanted:,} rows")
            if last:
                return
            rows *= _GROWTH
            before, seconds = seconds, self._time(question, rows)
            quadratic = seconds > max(0.03, 10 * before)

    def _time(self, question: Question, rows: int) -> float:
        if rows not in self._seconds:
            self._seconds[rows] = max(self._call(self.resized(question, rows)).seconds, 1e-6)
        return self._seconds[rows]
