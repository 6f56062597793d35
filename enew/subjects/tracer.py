"""Keeps track of which lines of an implementation's own code have run.

A trace slows a call down, and that must change no verdict. So a call on a small input, which has
seconds for what takes milliseconds, is traced for a moment at most. A call on a large input is
timed without a trace, and then repeated with one. Once every line has run, nothing is traced.
"""

import os
from collections.abc import Sequence
from typing import Any

from enew.properties.engine.calls import SMALL
from enew.properties.records.run import Reach, SourceLine
from enew.subjects.remote import Send, values_in

_EVENTS = 100_000
"""Lines and calls that a trace follows in a small call. They take some 30 ms."""
_EVENTS_IN_A_REPEAT = 2_000_000
_MOST_REPEATS = 256
"""In one unit of work. A pipeline may get thousands of large inputs."""
_LONGEST_REPEATED = 0.5
"""Seconds."""
_SECONDS_FOR_A_REPEAT = 30


class Tracer:
    def __init__(self, lines: Sequence[SourceLine], send: Send, folder: str) -> None:
        self._lines, self._send, self._folder = lines, send, folder
        self._unreached = {(line.file, line.number): line for line in lines}
        self._is_whole = True
        self._repeats_left = _MOST_REPEATS

    def start_a_unit(self) -> None:
        """So that it does not matter which process has run which units."""
        self._repeats_left = _MOST_REPEATS

    @property
    def reach(self) -> Reach:
        unreached = [
            line.model_copy(update={"file": os.path.relpath(line.file, self._folder)})
            for line in self._unreached.values()
        ]
        return Reach(lines=len(self._lines), unreached=unreached, is_whole=self._is_whole)

    def send(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        if not self._unreached or request["op"] == "spell":
            return self._send(request, timeout)
        if values_in(request) <= SMALL:
            return self._traced(request, timeout, _EVENTS)
        reply = self._send(request, timeout)
        if self._repeats_left and reply.get("seconds", timeout) < _LONGEST_REPEATED:
            self._repeats_left -= 1
            self._traced(request, _SECONDS_FOR_A_REPEAT, _EVENTS_IN_A_REPEAT)
        else:
            self._is_whole = False
        return reply

    def _traced(self, request: dict[str, Any], timeout: float, events: int) -> dict[str, Any]:
        asked = {"lines": list(map(list, self._unreached)), "events": events}
        reply = self._send(request | {"trace": asked}, timeout)
        trace = reply.pop("trace", {"reached": [], "is_whole": False})  # a crash leaves none
        for file, number in trace["reached"]:
            del self._unreached[file, number]
        self._is_whole &= trace["is_whole"]
        return reply
