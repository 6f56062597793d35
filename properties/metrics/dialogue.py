"""Puts cases to an implementation, remembers the answers, and declines those it is too slow for."""

from dataclasses import replace

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.records.subject import Answer, Implementation

SMALL = 1000
"""Up to this many rows, a hang or a lack of memory is a fault and not a matter of size."""

_REMEMBERED = 2000
_GROWTH = 4
_LONGEST_TIMED = 200_000


class TooSlow(Exception):
    """The subject cannot be asked about an input of this size."""


class Dialogue:
    def __init__(self, formula: Formula, implementation: Implementation, patience: float) -> None:
        self.caller = Caller(formula, implementation.capabilities)
        self._implementation = implementation
        self._patience = patience
        self._answers: dict[Case, Answer] = {}
        self._seconds: dict[int, float] = {}

    def ask(self, case: Case) -> Answer:
        if case not in self._answers:
            if case.rows > _GROWTH * SMALL:
                self._require_time(case)
            if len(self._answers) >= _REMEMBERED:
                # A hang is too dear to meet twice.
                self._answers = {
                    c: a for c, a in self._answers.items() if a.raised and a.raised.fatal
                }
            self._answers[case] = self._call(case)
        return self._answers[case]

    def _call(self, case: Case) -> Answer:
        if self.caller.capabilities.methods:
            answer = self._implementation.stream(self.caller.options(case), self.caller.steps(case))
            answer = answer if answer.raised else replace(answer, value=answer.value[-1])
        else:
            answer = self._implementation.call(self.caller.arguments(case))
        exhausted = answer.raised and answer.raised.type in ("Timeout", "MemoryError")
        if exhausted and case.rows > SMALL:
            raise TooSlow(f"it {answer.raised} at {case.rows:,} rows")
        return answer

    def _require_time(self, case: Case) -> None:
        """Climb towards the case's size, and stop before a call that would take too long.

        A call cannot always be interrupted, and a quadratic one may take all memory.
        """
        rows, quadratic = SMALL, False
        seconds = overhead = self._time(case, rows)
        patience = self._patience * (4 if case.feed == "long" else 1)
        while True:
            last = rows * _GROWTH >= min(case.rows, _LONGEST_TIMED)
            factor = case.rows / rows if last else _GROWTH
            # What grows faster than its input often does so in memory too, so it gets less time.
            growth = 8 * factor**2 if quadratic else factor
            if max(seconds - overhead, seconds / _GROWTH) * growth > patience:
                raise TooSlow(f"too slow for {case.rows:,} rows")
            if last:
                return
            rows *= _GROWTH
            before, seconds = seconds, self._time(case, rows)
            quadratic = seconds > max(0.03, 10 * before)

    def _time(self, case: Case, rows: int) -> float:
        if rows not in self._seconds:
            answer = self._call(replace(case.scaled_to(rows), feed=None))
            self._seconds[rows] = max(answer.seconds, 1e-6)
        return self._seconds[rows]
