"""Notes which lines of the user's own code run during a call.

It uses sys.settrace, as coverage.py does, since a worker has only NumPy and may be Python 3.7.
"""

from __future__ import annotations

import dis
import linecache
import sys
import types
from typing import Any, Callable

from .reading_code import with_nested


def lines_of(functions: list[types.CodeType]) -> list[dict[str, Any]]:
    """Those that can run, in the order of their files."""
    places = {
        (code.co_filename, number)
        for function in functions
        for code in with_nested(function)
        for _, number in dis.findlinestarts(code)
        if number
    }
    return [
        {"file": file, "number": number, "text": linecache.getline(file, number).strip()}
        for file, number in sorted(places)
    ]


def traced(action: Callable[[], dict[str, Any]], asked: dict[str, Any]) -> dict[str, Any]:
    """The action's reply, with which of the "lines" ran, and whether the trace saw all of it.

    The trace ends after so many "events", which bounds the time that it adds.
    """
    if sys.gettrace():  # a debugger or a coverage tool would lose its own trace
        return {**action(), "trace": {"reached": [], "is_whole": False}}
    wanted = {(file, number) for file, number in asked["lines"]}
    files, reached = {file for file, _ in wanted}, []
    events_left, has_begun = asked["events"], False

    def note(frame: types.FrameType, event: str, argument: object) -> Any:
        nonlocal events_left, has_begun
        place = (frame.f_code.co_filename, frame.f_lineno)
        has_begun = has_begun or place[0] in files  # before that, the worker may import pandas
        events_left -= has_begun
        if place in wanted:
            wanted.remove(place)
            reached.append(list(place))
        if events_left <= 0 or not wanted:
            sys.settrace(None)
        return note if place[0] in files else None

    sys.settrace(note)
    try:
        reply = action()
    finally:
        sys.settrace(None)
    return {**reply, "trace": {"reached": reached, "is_whole": events_left > 0}}
