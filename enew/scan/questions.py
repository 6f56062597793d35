"""Puts probes to one candidate, and remembers its answers."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.domain import Domain
from enew.properties.metrics import answers
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import KINDS, type_of
from enew.properties.records.subject import Raised
from enew.scan.binding import is_guessed
from enew.scan.invocation import Container, Invocation
from enew.scan.matching import Ask
from enew.subjects.remote import Send, answer_in

PLOTS = "it draws a plot"
_SECONDS = 5.0
_FIRST_SECONDS = 20.0
"""For a candidate's first call, which may import or compile something."""
_SECONDS_IN_ALL = 30
"""Of processor time, for one candidate."""
_TRIAL = {"alpha": 0.75, "max_fpr": 0.5, "iou": 0.5, "ignore_index": 255}
"""A parameter's value in the call that shows whether there is any answer."""
_USUAL_TRIAL = 2


class GivenUp(Exception):
    """It hangs, exits or plots, and is not called again."""


class Questions:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._values: dict[tuple[Invocation, Case], Any] = {}
        self._raised: dict[tuple[Invocation, Case], Raised] = {}
        self._has_called = False
        self._seconds = 0.0
        self.members: dict[tuple[Domain, Container], list[str]] = defaultdict(list)
        """The named parts of its results, on each kind of input."""

    @property
    def raised(self) -> list[Raised]:
        """Without what may be due to a wrong guess at a further argument."""
        return [raised for (call, _), raised in self._raised.items() if not is_guessed(call)]

    @property
    def has_asked(self) -> bool:
        return not all(is_guessed(call) for call, _ in self._values)

    @property
    def has_answered(self) -> bool:
        return any(value is not None for value in self._values.values())

    def asking(self, call: Invocation) -> Ask:
        return partial(self.ask, call)

    def ask(self, call: Invocation, case: Case) -> Any:
        """None where it raises."""
        case = _as_received(call, case)
        if (call, case) not in self._values:
            reply = self.evaluate(call.trial, _variables(call, case))
            answer = answer_in(reply)
            self._values[call, case] = answer.value
            if answer.raised:
                self._raised[call, case] = answer.raised
            for member in reply.get("members", ()):
                known = self.members[call.domain, call.container]
                known += [] if member in known else [member]
        return self._values[call, case]

    def error(self, call: Invocation, case: Case) -> Raised | None:
        self.ask(call, case)
        return self._raised.get((call, _as_received(call, case)))

    def evaluate(self, trial: dict[str, object], variables: dict[str, Any]) -> dict[str, Any]:
        request = {"op": "evaluate", **trial, "variables": variables}
        reply = self._send(request, _SECONDS if self._has_called else _FIRST_SECONDS)
        self._has_called = True
        raised = answer_in(reply).raised
        self._seconds += reply.get("seconds") or 0
        if self._seconds > _SECONDS_IN_ALL:
            raise GivenUp(f"it is too slow: its trial calls took over {_SECONDS_IN_ALL} s")
        if raised and (raised.fatal or raised.type == "SystemExit"):
            raise GivenUp("it hangs" if raised.type == "Timeout" else "it ends the process")
        if reply.get("plotted"):
            raise GivenUp(PLOTS)
        return reply


def size_of(value: Any) -> int:
    """Of a list, a dictionary or a flat array. Otherwise 0."""
    if isinstance(value, dict | list):
        return len(value)
    return len(value) if np.ndim(value) == 1 else 0


def _as_received(call: Invocation, case: Case) -> Case:
    """Only the parameters that the call takes reach it."""
    return replace(case, parameters=tuple(p for p in case.parameters if p[0] in call.parameters))


def _variables(call: Invocation, case: Case) -> dict[str, Any]:
    values = case.inputs(call.domain)
    variables: dict[str, Any] = {}
    for each in call.domain.inputs:
        array = KINDS[each.kind].array(each, values[each.name])
        variables[each.name] = array.tolist() if each.kind == "text" else array
    variables |= {name: _TRIAL.get(name, _USUAL_TRIAL) for name in call.parameters}
    variables["num_classes"] = type_of(call.domain).declared_classes(case, told=True)
    weights = answers.floats(case.weights) if case.weights else None
    return variables | dict(case.parameters) | {"sample_weight": weights}
