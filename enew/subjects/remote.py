"""One callable of a subject, reached through the worker protocol."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from enew.estimators.spec.formula import FORMULAS
from enew.properties import catalogue
from enew.properties.records.subject import Answer, Arguments, Capabilities, Raised, Step
from enew.subjects.protocol import Reply

Send = Callable[[dict[str, Any], float], dict[str, Any]]

_METRIC_SECONDS = 10.0
_PROCEDURE_SECONDS = 30.0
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
        self.users_code: dict[str, Remote] = {}
        self._address = {"formula": capabilities.formula, "label": capabilities.label}
        self._send, self._batches = send, "calls" in features
        self._patience = (
            _METRIC_SECONDS if self.capabilities.formula in FORMULAS else _PROCEDURE_SECONDS
        )
        self._quickest: float | None = None

    def call(self, arguments: Arguments, *, timeout: float | None = None) -> Answer:
        request = {"op": "call", "arguments": dict(arguments)}
        return self._answer(request, timeout or self._timeout(_values(arguments)))

    def call_each(self, calls: Sequence[Arguments]) -> list[Answer]:
        if not self._batches:
            return [self.call(arguments) for arguments in calls]
        request = {**self._address, "op": "calls", "calls": [dict(call) for call in calls]}
        reply = self._send(request, self._patience + _SECONDS_PER_CALL * len(calls))
        return [_answer(each, 0) for each in reply.get("replies") or [reply] * len(calls)]

    def stream(self, options: Arguments, steps: Sequence[Step]) -> Answer:
        request = {"op": "stream", "options": dict(options), "steps": list(map(vars, steps))}
        values = sum(step.times * (1000 + _values(step.arguments or {})) for step in steps)
        return self._answer(request, self._timeout(values))

    def _timeout(self, values: int) -> float:
        return self._patience + _SECONDS_PER_VALUE * values

    def _answer(self, request: dict[str, Any], timeout: float) -> Answer:
        started = time.perf_counter()
        reply = self._send(self._address | request, timeout)
        seconds = time.perf_counter() - started
        answer = _answer(reply, seconds)
        if (
            answer.raised
            and answer.raised.type == "Timeout"
            and self.capabilities.formula in FORMULAS
        ):
            # It is known to hang, so the next hang need not cost as much.
            self._patience = min(self._patience, 2 + 200 * (self._quickest or 0))
        elif not answer.raised:
            self._quickest = min(self._quickest or seconds, seconds)
        return answer


def _values(arguments: Arguments) -> int:
    return sum(len(value) for value in arguments.values() if hasattr(value, "__len__"))


def _answer(data: dict[str, Any], seconds: float) -> Answer:
    reply = Reply.model_validate(data)
    raised = Raised(**vars(reply.error)) if reply.error else None
    return Answer(reply.value, raised, tuple(reply.mutated), reply.seconds or seconds)
