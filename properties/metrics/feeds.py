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
    other: int | None = None
    """The instance that a merge takes in."""
    overwrites: bool = False
    """The caller then fills the batch's arrays with other rows."""


@dataclass(frozen=True)
class Feed:
    description: str
    cause: str
    moves: Callable[[Case], list[Move]]
    """What comes before the last compute() of instance 0."""


_ALL = slice(None)
_COMPUTE, _MERGE = Move("compute"), Move("merge", other=1)
_LATER_ROWS = Move("update", 1, _ALL, decoy=True)  # shows whether a merge left state shared


def _uneven(case: Case) -> list[Move]:
    n = case.rows
    edges = sorted({0, max(1, n // 7), max(1, n // 3), n})
    return [Move("update", rows=slice(a, b)) for a, b in pairwise(edges)]


def _singly(rows: range, on: int = 0, decoy: bool = False) -> list[Move]:
    return [Move("update", on, slice(row, row + 1), decoy) for row in rows]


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


_FEEDS: dict[str | None, Feed] = {
    None: Feed("in one batch", "", lambda case: [Move("update", rows=_ALL)]),
    "uneven": Feed("in batches of unequal size", "batches", _uneven),
    "rows": Feed("a row a batch", "batches", lambda case: _singly(range(case.rows))),
    "reset-after-rows": Feed(
        "after as many other batches and reset()",
        "reset",
        lambda case: [
            *_singly(range(case.rows), decoy=True),
            Move("reset"),
            Move("update", rows=_ALL),
        ],
    ),
    "merge-of-rows": Feed(
        "a row a batch, all but the first to an instance that is then merged in",
        "merge",
        lambda case: [*_singly(range(1)), *_singly(range(1, case.rows), on=1), _MERGE, _LATER_ROWS],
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
    "reused-arrays": Feed(
        "in arrays that the caller overwrites after each update()",
        "kept-arrays",
        lambda case: [move._replace(overwrites=True) for move in _uneven(case)],
    ),
    "beside-another": Feed(
        "to one instance while another gets other rows",
        "shared-state",
        lambda case: [*_uneven(case), _LATER_ROWS],
    ),
    "long": Feed("in batches of 2²⁰ rows, then singly", "count-overflow", _long),
}


INSTANCES = ("a", "b", "c")


def feed_of(case: Case) -> Feed:
    """One of the named feeds, or a sequence of calls such as "a.update b.update a.merge.b"."""
    if not (calls := calls_in(case.feed)):
        return _FEEDS[case.feed]
    methods = {call.split(".")[1] for call in calls}
    cause = next((name for name in ("merge", "reset", "compute") if name in methods), "batches")
    written = (f"{'.'.join(call.split('.')[:2])}({''.join(call.split('.')[2:])})" for call in calls)
    return Feed(f"through {', '.join(written)}, a.compute()", cause, _sequence)


def calls_in(feed: str | None) -> list[str]:
    return [] if feed in _FEEDS else str(feed).split()


def _sequence(case: Case) -> list[Move]:
    """The updates that reach instance a share the case's rows. All others get a decoy."""
    moves: list[Move] = []
    held: list[list[int]] = [[] for _ in INSTANCES]
    given_away: set[int] = set()  # a merge may leave anything in the instance that it took in
    for call in calls_in(case.feed):
        name, method, *others = call.split(".")
        on, other = INSTANCES.index(name), INSTANCES.index(others[0]) if others else None
        if method == "update":
            held[on].append(len(moves))
        elif method == "reset":
            held[on] = []
            given_away.discard(on)
        elif other is not None:
            if given_away & {on, other}:
                continue
            held[on] += held[other]
            given_away.add(other)
        decoy = Move("update", on, _ALL, decoy=True)
        moves.append(decoy if method == "update" else Move(method, on, other=other))  # type: ignore[arg-type]
    if not held[0]:
        return [*moves, Move("update", rows=_ALL)]
    edges = [case.rows * i**2 // len(held[0]) ** 2 for i in range(len(held[0]) + 1)]
    for place, (start, stop) in zip(held[0], pairwise(edges), strict=True):
        rows = slice(start, stop)
        moves[place] = Move("update", moves[place].on, rows, times=int(stop > start))
    return [move for move in moves if move.times]
