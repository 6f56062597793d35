"""An axis is one size or value of an input. The loop climbs it, from the least that is valid.

Fixed inputs never reach a fast path, a cap, the end of a table or a special value. So an axis is
taken up by orders of magnitude, and also to each number in the subject's own code.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from enew.properties.engine.effort import Workload

MOST_CONSTANTS = 32
_LADDER = (5, 11, 33, 101, 301, 1001, 3001, 10_001, 33_000, 100_001, 10**6 + 1)
"""Gates stand at round numbers, so most rungs are just past one."""
_COSTLY_SIZE = 10_000
"""From here on, a constant is tried only from its far side."""
_SMALL_SIZE = 100
"""Up to here, a constant is tried from below too. Past it, the lower rungs stand for that."""
_OF_CELLS = 50_000
_WELL_PAST = 4
"""Just past a cap, its error may still be too small to see."""
_BESIDE = 1 / 8
"""How far the neighbours of a real number lie from it, as a share of it."""


@dataclass(frozen=True)
class Axis:
    words: str
    """A place on it, as in "{} rows" or "k = {}"."""
    case: Callable[[Any, Any, Any], Any]
    """``case(source, size, room)`` draws an input. Its other sizes are those that ``room`` needs,
    so that one size can change alone. None where there is no such input."""
    rungs: Sequence[float]
    """Those that every subject meets, rising. If they are ints, it has only whole numbers."""
    most: float | None = None
    """How far the subject's constants may take it. By default, to the last rung."""
    least: float | None = None
    """By default, the first rung."""
    size_of: Callable[[Any], float] | None = None
    """Where any input lies on it."""
    is_a_size: bool = True
    """Calls take longer as it rises."""
    may_explode: bool = False
    """A right subject may need twice the time for one more, as it does to count all subsets."""
    above: float = -math.inf
    """Another family climbs it up to here."""

    @property
    def is_whole(self) -> bool:
        return all(isinstance(rung, int) for rung in self.rungs)

    def holds(self, size: float) -> bool:
        least = self.rungs[0] if self.least is None else self.least
        return least <= size <= (self.rungs[-1] if self.most is None else self.most)

    def written(self, size: float) -> str:
        return f"{size:,}" if self.is_whole else f"{size:.12g}"

    def at(self, size: float) -> str:
        """
        >>> rows = Axis("{} rows", print, ladder(1, 100))
        >>> rows.at(1), rows.at(20_000)
        ('1 row', '20,000 rows')
        """
        words = self.words.format(self.written(size))
        if size != 1 or not self.words.startswith("{} "):
            return words
        number, noun, *rest = words.split()
        singular = noun[:-2] if noun.endswith(("sses", "ches")) else noun.removesuffix("s")
        return " ".join([number, singular, *rest])

    def near(self, constants: Sequence[float]) -> list[float]:
        """The places at and beside the subject's constants.

        >>> Axis("k = {}", print, ladder(1, 11), most=500).near([100.0, 0.25])
        [99, 100, 101, 400]
        """
        places: set[float] = set()
        is_counted = self.is_whole and self.is_a_size
        for constant in sizes_in(constants) if is_counted else constants[:MOST_CONSTANTS]:
            if not self.is_whole:
                beside = (constant * (1 + side * _BESIDE) for side in (-1, 1))
                places |= {constant, *(float(f"{each:.3g}") for each in beside)}
            elif constant == int(constant):
                places |= {int(constant) + step for step in self._steps_beside(constant)}
        inside = sorted(filter(self.holds, places))
        if inside and is_counted:
            past = _WELL_PAST * (inside[-1] - 1)
            inside += [past] if past > max(self.rungs[-1], inside[-1]) and self.holds(past) else []
        return inside

    def _steps_beside(self, constant: float) -> tuple[int, ...]:
        if not self.is_a_size or constant <= _SMALL_SIZE:
            return -1, 0, 1
        return (0, 1) if constant < _COSTLY_SIZE else (1,)


class Place(NamedTuple):
    """Says which case of an axis to draw."""

    axis: Axis
    size: float
    room: float
    draw: int = 0
    """Each number gives a fresh case."""
    tests_a_gate: bool = False


class Climbed(NamedTuple):
    """Stands for the cases along some axes."""

    axes: Sequence[Axis]
    constants: Sequence[float]
    """The numbers in the subject's code."""


def sizes_in(constants: Sequence[float]) -> list[int]:
    """A large number may also bound the cells of a square table, or the pairs of two halves.

    >>> sizes_in([0.25, 64.0, 1e6])
    [64, 1000000, 1000, 2000]
    """
    whole = [int(each) for each in constants[:MOST_CONSTANTS] if each == int(each)]
    roots = (math.isqrt(times * each) for each in whole if each >= _OF_CELLS for times in (1, 4))
    return [*whole, *roots]


def ladder(least: int, top: int) -> list[int]:
    """
    >>> ladder(2, 301)
    [2, 3, 5, 11, 33, 101, 301]
    """
    return sorted({least, least + 1, *(rung for rung in _LADDER if least < rung < top), top})


def places(axis: Axis, constants: Sequence[float], workload: Workload) -> list[float]:
    rungs = [rung for rung in axis.rungs if axis.above < rung <= workload.most_rows]
    if workload.scale < 1 and axis.is_whole and not axis.may_explode:
        # A fault that comes with size stays as the size grows, so a quick run keeps the two ends.
        rungs = rungs[:1] + rungs[-2:]
    near = [place for place in axis.near(constants) if place > axis.above]
    if workload.scale < 1 and axis.is_whole and axis.is_a_size and not axis.may_explode:
        # For the same reason, it takes only the far side of a constant, and none past the top.
        near = [place for place in near if place + 1 not in near and place < max(rungs, default=0)]
    return sorted({*rungs, *near})
