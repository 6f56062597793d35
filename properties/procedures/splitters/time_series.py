"""Splitters for rows in order of time, which train only on the past."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

from enew import estimators as est
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.procedures.answers import Inputs, Split, read_folds, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.splitters.reuse import used_object
from enew.properties.procedures.splitters.splits import require_both_sides, wrong_count

PROBED_ROWS = 1003
REFUSED = "It refuses so few rows, as a splitter with a fixed test size may."
_ARE_BLOCKS = "all(got[:, 1] - got[:, 0] + 1 == got[:, 2])"
_ADVANCE = "all(np.diff(got[:, {}]) > 0) and all(np.diff(got[:, {}]) >= 0)"


def splits_of(f: Tested, n: int, k: int, gap: int) -> list[Split]:
    return [(sorted(train), sorted(test)) for train, test in read_folds(f(n, k, gap), n)]


def unless_refused(f: Tested, n: int, k: int, gap: int) -> list[Split]:
    try:
        splits = splits_of(f, n, k, gap)
    except Broken as broken:
        if broken.cause == "refuses" and n < PROBED_ROWS:
            raise NotApplicable(REFUSED) from None
        raise
    require_both_sides(splits)
    return splits


@law()
def no_look_ahead(f: Tested, n: int, k: int, gap: int) -> None:
    """Every training row comes before every test row, with at least ``gap`` rows between them."""
    for number, (train, test) in enumerate(unless_refused(f, n, k, gap)):
        if test[0] - train[-1] - 1 < gap:
            summary = f"Split {number} trains on row {train[-1]}, and tests from row {test[0]} on."
            right = f"training up to row {test[0] - gap - 1}"
            broken = Broken("looks-ahead", summary, f"training up to row {train[-1]}", right)
            between = "[min(test) - max(train) - 1 for train, test in ask()]"
            raise broken.asserting(between, "min(got) >= gap").suspecting(why_ahead, f, n, k, gap)


def why_ahead(f: Tested, n: int, k: int, gap: int) -> Suspects:
    def between(gap: int) -> set[int]:
        splits = refused_or(splits_of, f, n, k, gap) or []
        return {test[0] - train[-1] - 1 for train, test in splits if train and test}

    splits = splits_of(f, n, k, gap)
    is_short = between(gap) == {gap - 1} and gap in between(gap + 1)
    is_ignored = gap and splits == refused_or(splits_of, f, n, k, 0)
    uses_all = all(len(train) + len(test) == n for train, test in splits)
    return {
        Mistake("gap-short", "the gap is one row short"): is_short,
        Mistake("gap-ignored", "the gap is ignored"): is_ignored,
        Mistake("plain-folds", "each test block is trained on all other rows"): uses_all,
    }


def _spans(side: int) -> str:
    """Python for the first row, the last row and the size of each training or test set."""
    return f"np.array([(min(s[{side}]), max(s[{side}]), len(s[{side}])) for s in ask()])"


def is_block(rows: list[int]) -> bool:
    return rows == list(range(rows[0], rows[-1] + 1))


@law()
def advancing_blocks(f: Tested, n: int, k: int, gap: int) -> None:
    """There are k test sets, each of consecutive rows and each later than the one before."""
    splits = unless_refused(f, n, k, gap)
    if len(splits) != k:
        summary = f"It gives {len(splits)} splits for k = {k}."
        raise wrong_count("wrong-split-count", summary, len(splits), k)
    for number, (_, test) in enumerate(splits):
        before = splits[number - 1][1] if number else [-1]
        if not is_block(test):
            summary = f"The test rows of split {number} are not consecutive."
        elif test[0] <= before[0] or test[-1] < before[-1]:
            summary = f"The test block of split {number} is no later than the one before."
        else:
            continue
        spans = [[each[0], each[-1]] for _, each in splits]
        broken = Broken("wrong-test-blocks", summary, spans, "advancing blocks")
        raise broken.asserting(_spans(1), f"{_ARE_BLOCKS} and {_ADVANCE.format(0, 1)}")


@law()
def training_window(f: Tested, n: int, k: int, gap: int, follows: str) -> None:
    """Each training set is consecutive rows, which grow from the first row or slide forward."""
    trains = [train for train, _ in unless_refused(f, n, k, gap)]
    for number, train in enumerate(trains):
        before = trains[number - 1] if number else [-1]
        if not is_block(train):
            summary = f"The training rows of split {number} are not consecutive."
        elif train[0] < before[0] or train[-1] <= before[-1]:
            summary = f"The training set of split {number} has not moved on from the one before."
        elif follows == "expanding" and n <= PROBED_ROWS and train[0]:  # a cap may show later
            summary = f"Its window expands, but split {number} trains only from row {train[0]} on."
        else:
            continue
        spans = [[each[0], each[-1]] for each in trains]
        broken = Broken("wrong-window", summary, spans, f"{follows} windows")
        from_the_start = " and not any(got[:, 0])" if "expands" in summary else ""
        raise broken.asserting(
            _spans(0), f"{_ARE_BLOCKS} and {_ADVANCE.format(1, 0)}{from_the_start}"
        )


def untested_tail(f: Tested, n: int, k: int, gap: int) -> int:
    return (
        n - 1 - max((row for _, test in splits_of(f, n, k, gap) for row in test[-1:]), default=-1)
    )


@law()
def last_rows(f: Tested, n: int, k: int, gap: int) -> None:
    """The last row is tested, unless a remainder that changes with n is left out."""
    tails = {untested_tail(f, rows, k, gap) for rows in range(n, n + 4 * (k + 1))}
    if len(tails) == 1 and 0 not in tails:
        (tail,) = tails
        what = "row is" if tail == 1 else f"{tail} rows are"
        summary = f"The last {what} never tested, for any n from {n} to {n + 4 * k + 3}."
        diagnosis = "That does not change with n, so it is no remainder."
        broken = Broken("last-row-untested", summary, tail, 0).explained(diagnosis)
        untested = (
            f"{{m - 1 - max(max(test) for _, test in ask(m)) for m in range(n, {n + 4 * k + 4})}}"
        )
        raise broken.asserting(untested, "0 in got or len(got) > 1")


@law("refusal")
def too_few_rows(f: Tested, n: int, k: int, gap: int) -> None:
    """Rows that cannot hold k test blocks, a gap and a training set give an exception."""
    splits = refused_or(splits_of, f, n, k, gap)
    if splits is not None:
        require_both_sides(splits)
        advancing_blocks.check(f, n, k, gap)
        no_look_ahead.check(f, n, k, gap)


@law()
def negative_gap(f: Tested, n: int, k: int, gap: int) -> None:
    """A negative gap gives an exception, or at least no row that is both trained and tested on."""
    for number, (train, test) in enumerate(refused_or(splits_of, f, n, k, gap) or []):
        shared = sorted(set(train) & set(test))
        if shared and not any(set(a) & set(b) for a, b in splits_of(f, n, k, 0)):
            summary = f"With gap = {gap}, split {number} both trains and tests on row {shared[0]}."
            broken = Broken("negative-gap", summary, shared, "an exception")
            on_both_sides = "[sorted(set(train) & set(test)) for train, test in ask()]"
            broken.asserting(on_both_sides, "not any(got)", may_raise=True)
            raise broken.explained("It has no such row with gap = 0.").as_warning()


def probed(f: Tested) -> list[Split]:
    splits = splits_of(f, PROBED_ROWS, 4, 0)
    require_both_sides(splits)
    return splits


def window(f: Tested) -> tuple[str, Any]:
    firsts = [train[0] for train, _ in probed(f)]
    return "sliding" if any(firsts) else "expanding", firsts


def remainder(f: Tested) -> tuple[str, Any]:
    sizes = [len(test) for _, test in probed(f)]
    if any(untested_tail(f, PROBED_ROWS + more, 4, 0) for more in range(3)):
        return "untested", sizes
    return "tested" if len(set(sizes)) > 1 else "trained on", sizes


def overlap(f: Tested) -> tuple[str, Any]:
    tested = [row for _, test in probed(f) for row in test]
    return "overlapping" if len(set(tested)) < len(tested) else "disjoint", len(set(tested))


def _case(context: Context, spare: int, k: int, gap: int) -> Inputs:
    """There are rows enough for k + 1 equal blocks, each longer than the gap."""
    n = (k + 1) * (gap + 1) + spare
    return {"n": n, "k": k, "gap": gap, "follows": context.convention("window")}


def _small(context: Context) -> list[Inputs]:
    cases = [_case(context, *each) for each in itertools.product(range(12), (2, 3, 5), (0, 1, 3))]
    return sorted(cases, key=lambda case: case["n"])


def _large(context: Context) -> Iterator[Inputs]:
    return (_case(context, spare, 3, 7) for spare in (269, 971, 70_003))


def _any_case(context: Context, d: Draw) -> Inputs:
    return _case(context, d.integer(0, 400), d.integer(2, 20), d.integer(0, 12))


def _sized(context: Context, n: int, k: int, gap: int) -> Inputs:
    return _case(context, n - (k + 1) * (gap + 1), k, gap)


_AXES = (
    Axis("{} rows", lambda context, n, _: _sized(context, n, 3, 1), ladder(8, 10_001), 10**6 + 1),
    Axis(
        "k = {}", lambda context, k, room: _sized(context, 4 * room + 9, k, 1), ladder(2, 101), 1001
    ),
    Axis(
        "a gap of {}",
        lambda context, gap, room: _sized(context, 6 * room + 19, 3, gap),
        ladder(0, 1001),
        10_001,
    ),
)


def _listed(cases: tuple[tuple[int, int, int], ...], context: Context) -> Iterator[Inputs]:
    return ({"n": n, "k": k, "gap": gap} for n, k, gap in cases)


_LAWS = (
    no_look_ahead,
    advancing_blocks,
    training_window,
)
_WINDOWS = {"expanding": "The training set expands.", "sliding": "The training set slides."}
_REMAINDERS = {
    "trained on": "Test blocks are equal, and end at the last row.",
    "tested": "Rows that are left over make some test blocks longer.",
    "untested": "Rows at the end can be left untested.",
}
_TESTS = {"disjoint": "", "overlapping": "Its test blocks overlap."}

TIME_SERIES_SPLIT = Procedure(
    "time-series-split",
    "Time-series splitter",
    "k blocks of consecutive rows are tested in turn, each after training on earlier rows only,"
    " with a gap between them.",
    ("n", "k", "gap"),
    "splits",
    [
        Family("small", _small, _LAWS),
        Family("large", _large, _LAWS, 0.3),
        Search(_any_case, _LAWS),
        Climb(_AXES, _LAWS),
        Family(
            "growing",
            partial(_listed, ((PROBED_ROWS, 2, 0), (PROBED_ROWS, 3, 2))),
            (last_rows,),
            about="A series that grows by one row at a time, so that every remainder occurs.",
        ),
        Family(
            "impossible",
            partial(_listed, ((3, 3, 0), (2, 4, 0), (5, 2, 3), (12, 3, 9), (12, 2, 20))),
            (too_few_rows,),
        ),
        Family(
            "overlap",
            partial(_listed, ((9, 2, -1), (PROBED_ROWS, 3, -2))),
            (negative_gap,),
            about="A gap below 0, which asks for training rows inside the test block.",
        ),
        used_object((400, 3, 1), (PROBED_ROWS, 3, 1)),
    ],
    (
        Probe("window", _WINDOWS, window, "the first training row of 4 splits of 1,003 rows"),
        Probe("remainder", _REMAINDERS, remainder, "the sizes of 4 test blocks of 1,003 rows"),
        Probe("tests", _TESTS, overlap, "the rows that 4 splits of 1,003 rows test"),
    ),
    reference=est.time_series_split,
)
