"""Finds the gate on an axis: the size or value at which a subject turns from right to wrong.

A climb tries one case at each place, and other things than the size differ between those cases.
So a gate is stated only if it also shows on fresh cases, in which that size alone changes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Generic, NamedTuple

from enew.properties.engine.axes import Axis, Place
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.examiner import AnyCase, Examiner, Trial
from enew.properties.engine.law import Broken
from enew.properties.engine.trials import Tally, WorkerEnded, attempt, case_at, how_telling, shrunk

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


class Shown(NamedTuple, Generic[AnyCase]):
    """The failure that stands for all of its check."""

    trial: Trial[AnyCase]
    others: Sequence[Trial[AnyCase]]
    """Those from which its cause is to be told: the failures first, and then those that held."""
    gate: str = ""


def at_a_gate(
    examiner: Examiner[AnyCase], tally: Tally[AnyCase], failures: list[Trial[AnyCase]]
) -> Shown[AnyCase] | None:
    """A gate on one axis may fail cases of the others too, so each is tried in turn."""
    failing = [trial for trial in failures if trial.broken.verdict == "fail"]
    if any(trial.broken.is_fatal for trial in failing):
        return None
    held = tally.held
    fresh: list[Trial[AnyCase]] = []

    def is_wrong(place: Place) -> bool | None:
        if (case := case_at(examiner, place)) is None:
            return None
        trial = attempt(examiner, tally.law, case)
        if not trial.problem:
            held.append(trial)
        if not isinstance(trial.problem, Broken) or trial.problem.warns:
            return None if trial.problem else False
        if trial.problem.is_fatal:
            raise WorkerEnded
        trial.place = place
        fresh.append(trial)
        return True

    axes = {trial.place.axis.words: trial.place.axis for trial in failing if trial.place}
    for axis in axes.values():
        fresh.clear()
        on_it = [(t.place.size, t) for t in (*held, *failing) if t.place and t.place.axis is axis]
        climbed = {size: bool(trial.problem) for size, trial in on_it}
        try:
            gate = find(axis, climbed, is_wrong, is_sharp=tally.law.method == "exact")
        except TooSlow:
            continue
        if not gate:
            continue
        at_it = [trial for trial in fresh if trial.place and trial.place.size == gate.wrong]
        plain = shrunk(examiner, tally.law, max(at_it, key=how_telling))
        if not examiner.refutes(plain, axis, gate.is_right_at):
            climbing = [trial for _, trial in reversed(on_it) if trial.problem]
            return Shown(plain, [*at_it, *climbing, *reversed(held)], gate.sentence)
    return None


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
    is_untried = below and below[-1] not in climbed
    if is_untried and is_wrong(Place(axis, below[-1], below[-1], _DRAWS[0], tests_a_gate=True)):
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
        self._verdict = cache(
            lambda size, draw: is_wrong(Place(axis, size, room, draw, tests_a_gate=True))
        )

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
