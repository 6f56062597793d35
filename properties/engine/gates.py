"""Finds the gate on an axis: the size or value at which a subject turns from right to wrong.

A climb tries one case at each place, and other things than the size differ between those cases.
So a gate is stated only if it also shows on fresh cases, in which that size alone changes.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from enew.properties.engine.axes import Axis, Place

IsWrong = Callable[[Place], bool | None]
"""None where the law says nothing."""

_DRAWS = (1, 2, 3, 4)
_LEAST_WRONG = 2
"""Of those draws. Not every input shows a fault, even past its gate."""
_RIGHT_SIZES = 3
"""So many neighbours must be right. A fault of remainders would leave one right by luck."""


class Gate(NamedTuple):
    sentence: str
    wrong: float
    """The nearest size at which it is wrong."""
    is_right_at: Callable[[float], bool]
    """Whether the sentence says so of a size."""


def find(
    axis: Axis, climbed: Mapping[float, bool], is_wrong: IsWrong, is_sharp: bool
) -> Gate | None:
    """``climbed`` says of each size whether its case failed. Some did.

    A law that is not ``is_sharp`` sees only large errors, and so cannot tell where they begin.
    """
    wrong = sorted(size for size, failed in climbed.items() if failed)
    # The climb may have begun above the axis's least size.
    right = sorted({*climbed, *(rung for rung in axis.rungs if rung < min(climbed))} - {*wrong})
    below = [size for size in right if size < wrong[0]]
    above = [size for size in right if size > wrong[-1]]
    if below and above and len(wrong) == 1:
        return _point(_Fresh(axis, is_wrong, above[0]), below[-1], wrong[0], above[0])
    if below and below[-1] not in climbed and is_wrong(Place(axis, below[-1], below[-1], 1)):
        return None  # it is wrong before this climb begins
    if below:
        fresh = _Fresh(axis, is_wrong, wrong[0] + 1)
        # The last case that held may have done so by luck.
        last = next(filter(fresh.is_right, below[:-3:-1]), None)
        if last is None:
            return None
        sharp = _edge(fresh, last, wrong[0]) if is_sharp else None
        return sharp or (None if above or not below[1:] else _between_rungs(fresh, last, wrong[0]))
    if above and is_sharp and right == above:
        return _edge(_Fresh(axis, is_wrong, above[0] + _RIGHT_SIZES), above[0], wrong[-1])
    return None


class _Fresh:
    """Verdicts on new cases, which all have the same room."""

    def __init__(self, axis: Axis, is_wrong: IsWrong, room: float) -> None:
        self.axis = axis
        self._verdict = cache(lambda size, draw: is_wrong(Place(axis, size, room, draw)))

    def shows_a_fault(self, size: float) -> bool:
        return any(self._verdict(size, draw) for draw in _DRAWS[:_LEAST_WRONG])

    def is_right(self, size: float) -> bool:
        if any(self._verdict(size, draw) for draw in _DRAWS):
            return False
        return any(self._verdict(size, draw) is False for draw in _DRAWS)

    def is_wrong(self, size: float) -> bool:
        return sum(bool(self._verdict(size, draw)) for draw in _DRAWS) >= _LEAST_WRONG


def _point(fresh: _Fresh, below: float, size: float, above: float) -> Gate | None:
    axis = fresh.axis
    if axis.is_whole:
        below, above = size - 1, size + 1
    if not (fresh.is_wrong(size) and fresh.is_right(below) and fresh.is_right(above)):
        return None
    neighbours = f"{axis.written(below)} and {axis.written(above)}"
    sentence = f"It is wrong with {axis.at(size)}, but right with {neighbours} in its place."
    return Gate(sentence, size, lambda other: other != size)


def _edge(fresh: _Fresh, right: float, wrong: float) -> Gate | None:
    """Between a size that was right and one that was wrong, in either order."""
    axis, step = fresh.axis, 1 if wrong > right else -1
    if not fresh.is_right(right):
        return None
    while axis.is_whole and abs(wrong - right) > 1:
        middle = (right + wrong) // 2
        right, wrong = (right, middle) if fresh.shows_a_fault(middle) else (middle, wrong)
    sizes = [right - step * back for back in range(_RIGHT_SIZES)] if axis.is_whole else [right]
    if not (
        all(map(axis.holds, sizes)) and fresh.is_wrong(wrong) and all(map(fresh.is_right, sizes))
    ):
        return None
    if step > 0:
        sentence = f"It is right up to {axis.at(right)}, and wrong with {axis.at(wrong)}."
    else:
        sentence = f"It is wrong with {axis.at(wrong)}, and right from {axis.at(right)} on."
    return Gate(sentence, wrong, lambda other: step * other <= step * right)


def _between_rungs(fresh: _Fresh, right: float, wrong: float) -> Gate | None:
    """For an error that sets in gradually, or at a size that depends on the data."""
    if not (fresh.axis.holds(right - _RIGHT_SIZES) and fresh.is_wrong(wrong)):
        return None
    sentence = (
        f"No error shows with {fresh.axis.at(right)}, but one does with {fresh.axis.at(wrong)}."
    )
    return Gate(sentence, wrong, lambda other: other <= right)
