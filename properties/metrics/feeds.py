"""The ways in which a streaming metric is given the same rows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from enew.properties.metrics.case import Case

_CHUNK = 2**20


class Move(NamedTuple):
    """A step, with its rows still to be filled in."""

    method: Literal["update", "compute", "reset", "merge"]
    on: int = 0
    rows: slice | None = None
    decoy: bool = False
    """Other data than the case's, which must leave no trace."""
    repeat: tuple[int, int] | None = None
    """In place of ``rows``: one row of the table, and how many copies make the batch."""
    times: int = 1


@dataclass(frozen=True)
class Feed:
    description: str
    cause: str
    moves: Callable[[Case], list[Move]]
    """What comes before the last compute() of instance 0. Merges take instance 1 into 0."""


_ALL = slice(None)
_COMPUTE, _MERGE = Move("compute"), Move("merge")
_LATER_ROWS = Move("update", 1, _ALL, decoy=True)  # shows whether a merge left state shared


def _uneven(case: Case) -> list[Move]:
    n = case.rows
    edges = sorted({0, max(1, n // 7), max(1, n // 3), n})
    return [Move("update", rows=slice(a, b)) for a, b in pairwise(edges)]


def _computing_between(case: Case) -> list[Move]:
    return [move for update in _uneven(case) for move in (update, _COMPUTE)]


def _merging(case: Case) -> list[Move]:
    first, *rest = _uneven(case)
    return [first, *(m._replace(on=1) for m in rest), _MERGE, _LATER_ROWS]


def _long(case: Case) -> list[Move]:
    counts = list(enumerate(case.counts or ()))
    chunks = [Move("update", repeat=(row, _CHUNK), times=n // _CHUNK) for row, n in counts]
    singles = [Move("update", repeat=(row, 1), times=n % _CHUNK) for row, n in counts]
    return [move for move in chunks + singles if move.times]


FEEDS: dict[str | None, Feed] = {
    None: Feed("in one batch", "", lambda case: [Move("update", rows=_ALL)]),
    "uneven": Feed("in batches of unequal size", "batches", _uneven),
    "rows": Feed(
        "a row a batch",
        "batches",
        lambda case: [Move("update", rows=slice(i, i + 1)) for i in range(case.rows)],
    ),
    "compute-between": Feed("with compute() after each batch", "compute", _computing_between),
    "reset": Feed(
        "after other rows and reset()",
        "reset",
        lambda case: [Move("update", 0, _ALL, decoy=True), _COMPUTE, Move("reset"), *_uneven(case)],
    ),
    "merge": Feed("to two instances that are then merged", "merge", _merging),
    "merge-into-empty": Feed(
        "to an instance that is merged into an empty one",
        "merge",
        lambda case: [Move("update", 1, _ALL), _MERGE, _LATER_ROWS],
    ),
    "merge-empty": Feed(
        "before an empty instance is merged in",
        "merge",
        lambda case: [Move("update", 0, _ALL), _MERGE],
    ),
    "long": Feed("in batches of 2²⁰ rows, then singly", "count-overflow", _long),
}
