"""One callable of a subject, reached through the worker protocol."""

import pickle
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from enew.estimators.spec.formula import FORMULAS
from enew.properties import catalogue
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.subject import Answer, Arguments, Capabilities, Raised, Step
from enew.subjects.protocol import Reply
from enew.subjects.studies import STUDY

Send = Callable[[dict[str, Any], float], dict[str, Any]]

_METRIC_SECONDS = 10.0
_PROCEDURE_SECONDS = 30.0
_WARM_UP_SECONDS = 50.0
"""More for the first call with each kind of arguments, which may import or compile something."""
_SECONDS_PER_CALL = 1.0
_SECONDS_PER_VALUE = 1e-5


class Remote:
    """An ``Implementation`` behind the worker protocol."""

    def __init__(
        self, capabilities: Capabilities, send: Send, features: Sequence[str], native: bool
    ) -> None:
        self.capabilities = capabilities.model_copy(
            update={"formula": catalogue.formula_id(capabilities.formula)}
        )
        self.native = native
        self.accepted: Callable[[], Sequence[AcceptedFinding]] = tuple
        self.users_code: dict[str, Remote] = {}
        self.first_form: Remote | None = None
        self._address = {"formula": capabilities.formula, "label": capabilities.label}
        self._send, self._batches = send, "calls" in features
        self._patience = (
            _METRIC_SECONDS if self.capabilities.formula in FORMULAS else _PROCEDURE_SECONDS
        )
        self._kinds_seen: set[tuple[object, ...]] = set()
        self._warm_up = 0.0
        """The longest that such a call has taken. A worker that restarts has to do it again."""
        # A study's worker imports its libraries as it starts, and each run has only the budget.
        self._may_warm_up = self.capabilities.formula != STUDY
        self._given: set[int] = set()
        self._not_yet_told: set[int] = set()

    @property
    def offered_as(self) -> str:
        return self._address["formula"]

    def new_inputs(self) -> set[int]:
        """A digest of each input that it got for the first time since this was last called."""
        new, self._not_yet_told = self._not_yet_told - self._given, set()
        self._given |= new
        return new

    def _note(self, given: Arguments) -> None:
        self._not_yet_told.add(_digest(given))

    def spelled(self) -> Mapping[str, Sequence[str]]:
        if not self.native:
            return {}
        reply = self._send({**self._address, "op": "spell"}, self._patience + _WARM_UP_SECONDS)
        return dict(reply.get("value") or {})

    def call(self, arguments: Arguments, *, timeout: float | None = None) -> Answer:
        self._note(arguments)
        return self._answer({"op": "call", "arguments": dict(arguments)}, timeout, arguments)

    def call_each(self, calls: Sequence[Arguments]) -> list[Answer]:
        if not self._batches:
            return [self.call(arguments) for arguments in calls]
        for arguments in calls:
            self._note(arguments)
        request = {**self._address, "op": "calls", "calls": [dict(call) for call in calls]}
        reply = self._send(
            request, self._patience + _WARM_UP_SECONDS + _SECONDS_PER_CALL * len(calls)
        )
        return [answer_in(each) for each in reply.get("replies") or [reply] * len(calls)]

    def stream(
        self, options: Arguments, steps: Sequence[Step], *, timeout: float | None = None
    ) -> Answer:
        # Only enew's own worker knows of overwriting, so no other is told that there is none.
        sent = [{k: v for k, v in vars(step).items() if v or k != "overwrites"} for step in steps]
        request = {"op": "stream", "options": dict(options), "steps": sent}
        self._note(request)
        return self._answer(request, timeout, steps[0].arguments or {})

    def _answer(self, request: dict[str, Any], timeout: float | None, sample: Arguments) -> Answer:
        kind = tuple(
            (type(v), getattr(v, "dtype", ""), getattr(v, "ndim", 0)) for v in sample.values()
        )
        first = self._may_warm_up and kind not in self._kinds_seen
        self._kinds_seen.add(kind)
        seconds = timeout or self._patience + _SECONDS_PER_VALUE * values_in(request)
        started = time.monotonic()
        answer = answer_in(
            self._send(
                self._address | request,
                seconds + (_WARM_UP_SECONDS if first else 2 * self._warm_up),
            )
        )
        if first and answer.fatal:
            self._may_warm_up = False
        elif first and not timeout and (taken := time.monotonic() - started) > 1:
            self._warm_up = max(self._warm_up, taken)
        return answer


def _digest(given: Arguments) -> int:
    """The same in every process."""
    size = checksum = 0
    for value in given.values():
        # To pickle an array takes longer than many a call does.
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            data = value.tobytes()
            size += value.ndim + value.dtype.num
        else:
            data = pickle.dumps(value)
        size, checksum = 3 * size + len(data), zlib.crc32(data, checksum)
    return size << 32 | checksum


def values_in(request: dict[str, Any]) -> int:
    """A measure of its size. Each step of a stream counts as a thousand more."""
    sizes = (len(v) for v in (request.get("arguments") or {}).values() if hasattr(v, "__len__"))
    return sum(sizes) + sum(s["times"] * (1000 + values_in(s)) for s in request.get("steps", ()))


def answer_in(data: dict[str, Any]) -> Answer:
    reply = Reply.model_validate(data)
    raised = Raised(**vars(reply.error)) if reply.error else None
    mutated = None if reply.mutated is None else tuple(reply.mutated)
    return Answer(reply.value, raised, mutated, reply.seconds or 0.0, reply.warned)
