"""k-fold for rows whose labels span time, with the training rows near the test set removed.

Rows are in order of their start. Spans are "closed", so that two meet if they share a moment, or
"open", so that one may start as another ends.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Suspects, law
from enew.properties.procedures.answers import Inputs, Split, read_folds, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import inputs_unchanged
from enew.properties.procedures.splitters.splits import (
    require_both_sides,
    require_each_tested_once,
)

UNKNOWN = "unknown"
EMBARGOES = {
    "time": "The embargo is a time, and includes its end.",
    "time, end excluded": "The embargo is a time, and a row may start as it ends.",
    "rows": "The embargo is a number of rows after the purged ones.",
    "rows after the test set": "The embargo is a number of rows, counted from the test set's last.",
    "share": "The embargo is a share of all rows, after the purged ones.",
    "share after the test set": "The embargo is a share of all rows, from the test set's last.",
    UNKNOWN: "Its embargo follows no known rule.",
}


def splits_of(f: Tested, case: Inputs) -> list[Split]:
    start, end = np.array(case["start"]), np.array(case["end"])
    return read_folds(f(start, end, case["k"], case["embargo"]), len(start))


def meeting(case: Inputs, test: Sequence[int], ends: str) -> Array:
    """The rows whose span meets that of a test row."""
    start, end = np.array(case["start"]), np.array(case["end"])
    before = np.less if ends == "open" else np.less_equal
    meets = before(start[:, None], end[test]) & before(start[test], end[:, None])
    return np.asarray(meets.any(axis=1))


def embargoed(case: Inputs, test: Sequence[int], ends: str, rule: str, rounded: Any) -> Array:
    """The rows that start within the embargo after a test row's span."""
    start, end, embargo = np.array(case["start"]), np.array(case["end"]), case["embargo"]
    if rule.startswith("time"):
        waited = start[:, None] - end[test]
        within = waited < embargo if rule.endswith("excluded") else waited <= embargo
        return np.asarray(((waited >= 0) & within).any(axis=1) & (embargo > 0))
    count = rounded(embargo * len(start)) if rule.startswith("share") else embargo
    rows, barred = np.array(sorted(test)), np.zeros(len(start), dtype=bool)
    for block in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        free = np.searchsorted(start, end[block].max(), "left" if ends == "open" else "right")
        first = block[-1] + 1 if rule.endswith("test set") else free
        barred[first : first + count] = True
    return barred


def to_drop(case: Inputs, test: Sequence[int], strict: bool) -> Array:
    """The rows that must be dropped or, if not ``strict``, that may be."""
    ends, rule = case["follows"]
    if ends == UNKNOWN:
        ends = "open" if strict else "closed"
    if rule == UNKNOWN:
        rule = "time, end excluded" if strict else "time"
    rounded = math.floor if strict else math.ceil
    dropped = meeting(case, test, ends) | embargoed(case, test, ends, rule, rounded)
    dropped[test] = True
    return np.asarray(dropped)


def tested_splits(f: Tested, case: Inputs) -> list[Split]:
    return [(sorted(train), test) for train, test in splits_of(f, case) if test]


def describe(case: Inputs, row: int) -> str:
    return f"row {row} (from {case['start'][row]} to {case['end'][row]})"


@law()
def purged(f: Tested, **case: Any) -> None:
    """No training row's span meets a test row's, or starts within the embargo after one."""
    for number, (train, test) in enumerate(tested_splits(f, case)):
        leaks = [row for row in np.flatnonzero(to_drop(case, test, True)).tolist() if row in train]
        if leaks:
            meets = to_drop({**case, "embargo": 0}, test, True)[leaks[0]]
            where = "meets a test row's span" if meets else "starts within the embargo"
            summary = f"Split {number} trains on {describe(case, leaks[0])}, which {where}."
            broken = Broken("not-purged", summary, leaks, "none of these rows")
            broken.asserting(f"sorted(set({leaks}) & set(ask()[{number}][0]))", "not got")
            raise broken.suspecting(why_not_purged, f)


@kept_with_its_argument
def why_not_purged(f: Tested) -> Suspects:
    case = witness(0)
    splits = tested_splits(f, case)
    leaks = [
        row < min(test)
        for train, test in splits
        for row in np.intersect1d(train, np.flatnonzero(meeting(case, test, "open")))
    ]
    due = [
        row < min(test)
        for _, test in splits
        for row in np.setdiff1d(np.flatnonzero(meeting(case, test, "open")), test)
    ]
    longer = refused_or(tested_splits, f, witness(9))
    return {
        Mistake("nothing-purged", "nothing is purged"): all(
            len(a) + len(b) == len(case["start"]) for a, b in splits
        ),
        Mistake("earlier-rows-kept", "rows before the test set are not purged"): leaks
        == [True] * sum(due),
        Mistake("later-rows-kept", "rows after the test set are not purged"): leaks
        == [False] * due.count(False),
        Mistake("embargo-ignored", "the embargo is ignored"): not leaks and longer == splits,
    }


@law()
def rest_kept(f: Tested, **case: Any) -> None:
    """Every row that neither meets a test span nor is under embargo is trained on, once."""
    for number, (train, test) in enumerate(tested_splits(f, case)):
        times = Counter(train)
        for row in np.flatnonzero(~to_drop(case, test, False)).tolist():
            if times[row] != 1:
                what = "drops" if times[row] == 0 else "repeats"
                summary = (
                    f"Split {number} {what} {describe(case, row)}, which is clear of the test set."
                )
                broken = Broken("over-purged", summary, times[row], 1)
                raise broken.asserting(f"ask()[{number}][0].count({row})")


@law()
def blocks_tested(f: Tested, **case: Any) -> None:
    """The k test sets partition the rows, or each choice of p of k blocks is tested once."""
    splits, n, k = splits_of(f, case), len(case["start"]), case["k"]
    tested = [row for _, test in splits for row in test]
    p = min(max(1, round(len(tested) * k / (n * max(1, len(splits))))), k)
    count = len({tuple(sorted(test)) for _, test in splits if test})
    if not count == len(splits) == math.comb(k, p):
        summary = f"It gives {count} different test sets in {len(splits)} splits, for k = {k}."
        broken = Broken("wrong-split-count", summary, count, math.comb(k, p))
        different = "len({tuple(sorted(test)) for _, test in ask() if test})"
        raise broken.asserting(different, "got == len(ask()) == right")
    if p == 1:
        require_each_tested_once(splits, n, "the test sets")
    elif sorted(tested) != sorted(list(range(n)) * math.comb(k - 1, p - 1)):
        summary = f"Its test sets are {p} of {k} blocks, but do not hold all rows equally often."
        broken = Broken("not-a-partition", summary, len(tested), n * math.comb(k - 1, p - 1))
        times = f"np.bincount([row for _, test in ask() for row in test], minlength={n})"
        raise broken.asserting(times, "len(set(got)) == 1")


@law()
def not_empty(f: Tested, **case: Any) -> None:
    """Where purging leaves nothing to train on, it raises an exception."""
    require_both_sides(refused_or(splits_of, f, case) or [])


def witness(embargo: float) -> Inputs:
    """Spans that touch, overlap and stand apart."""
    start = np.cumsum([2, 1, 3, 2, 4, 1, 2] * 9)[:60]
    end = start[np.minimum(np.arange(60) + [1, 2, 2, 3] * 15, 59)] + [0, 0, 1, 0, 0] * 12
    return {
        "start": start.tolist(),
        "end": np.maximum(end, start + 1).tolist(),
        "k": 6,
        "embargo": embargo,
    }


def obeys(f: Tested, case: Inputs) -> bool:
    splits = refused_or(tested_splits, f, case)
    for train, test in splits or []:
        dropped = ~np.isin(np.arange(len(case["start"])), train)
        if (to_drop(case, test, True) > dropped).any() or (
            dropped > to_drop(case, test, False)
        ).any():
            return False
    return bool(splits)


def span_ends(f: Tested) -> tuple[str, Any]:
    sizes = [len(train) for train, _ in tested_splits(f, witness(0))]
    fitting = [e for e in ("closed", "open") if obeys(f, {**witness(0), "follows": [e, "time"]})]
    return fitting[0] if fitting else UNKNOWN, sizes


def embargo_for(rule: str, amount: int, n: int) -> float:
    """A share is placed between two whole numbers of rows, clear of binary rounding."""
    return (amount + 0.5) / n if amount and rule.startswith("share") else amount


def embargo_rule(f: Tested) -> tuple[str, Any]:
    ends = span_ends(f)[0]
    for rule in list(EMBARGOES)[:-1]:
        cases = [witness(embargo_for(rule, amount, 60)) for amount in (3, 4, 5)]
        if all(obeys(f, {**case, "follows": [ends, rule]}) for case in cases):
            return rule, [len(train) for train, _ in tested_splits(f, cases[0])]
    return UNKNOWN, None


def combinations(f: Tested) -> tuple[str, Any]:
    tested = [row for _, test in splits_of(f, witness(0)) for row in test]
    return "combinatorial" if len(tested) >= 120 else "one block", len(tested) / 60


def _case(
    context: Context, steps: Any, lengths: Any, k: int, amount: int, origin: int = 0
) -> Inputs:
    """Callers keep spans and embargo short beside a block, so that training rows are left."""
    follows = [context.convention("ends"), context.convention("embargo")]
    start = origin + np.cumsum(steps)
    times = {"start": start.tolist(), "end": (start + lengths).tolist()}
    return {
        **times,
        "k": k,
        "embargo": embargo_for(follows[1], amount, len(start)),
        "follows": follows,
    }


def _least_k(context: Context) -> int:
    return 4 if context.convention("test-sets") == "combinatorial" else 2


def _small(context: Context) -> Iterator[Inputs]:
    least = _least_k(context)
    for amount, length, k, spare in itertools.product(
        (0, 1, 2), (1, 2), (least, least + 1), (0, 1)
    ):
        n = k * ((least // 2) * length + amount + 2) + spare
        yield _case(context, [1] * n, length, k, amount)


def _random(least_step: int, origin: int, context: Context) -> Iterator[Inputs]:
    k = _least_k(context)
    yield _case(context, [1] * 16 * k, [5, 1] * 8 * k, k, 0, origin)
    for _ in range(context.cases):
        k = _least_k(context) + int(context.rng.integers(3))
        n = 24 * k + int(context.rng.integers(k))
        steps = context.rng.integers(least_step, 4, n)
        steps[::2] += 1 - least_step
        lengths = context.rng.choice([1, 1, 2, 5], n)
        yield _case(context, steps, lengths, k, int(context.rng.integers(3)), origin)


def _any_case(context: Context, d: Draw) -> Inputs:
    k, longest, amount = _least_k(context) + d.integer(0, 3), d.integer(1, 9), d.integer(0, 6)
    n = k * (2 * longest + amount + 2) + d.integer(0, 5)
    steps, lengths = (np.resize(d.integers(1, most, 7), n) for most in (3, longest))
    return _case(context, steps, lengths, k, amount)


def _of_rows(context: Context, n: int, room: int) -> Inputs:
    return _case(context, [1] * n, context.rng.integers(1, 4, n), _least_k(context), 1)


def _of_folds(context: Context, k: int, room: int) -> Inputs | None:
    return _case(context, [1] * (9 * room + 1), 2, k, 1) if k >= _least_k(context) else None


def _of_spans(context: Context, length: int, room: int, amount: int = 1) -> Inputs:
    k = _least_k(context)
    return _case(context, [1] * k * (2 * room + 8), length, k, amount)


_AXES = (
    Axis("{} rows", _of_rows, ladder(40, 1001), 3001),
    Axis("k = {}", _of_folds, ladder(2, 16), 33),  # every pair of folds may be a test set
    Axis("spans of length {}", _of_spans, ladder(1, 101), 366),
    Axis(
        "an embargo of {} rows",
        lambda context, rows, room: _of_spans(context, 2, room, rows),
        ladder(0, 101),
        366,
    ),
)
_LAWS = (purged, rest_kept, blocks_tested)
_ENDS = {
    "closed": "Spans that only touch count as meeting.",
    "open": "Spans that only touch do not meet.",
    UNKNOWN: "It purges by no known rule.",
}
_TEST_SETS = {"one block": "", "combinatorial": "Each test set combines several blocks."}

PURGED_KFOLD = Procedure(
    "purged-kfold",
    "Purged k-fold splitter",
    "Each row's label spans a time. No training row's span meets a test row's, or starts within the"
    " embargo after one, and no other row is dropped.",
    ("start", "end", "k", "embargo"),
    "splits",
    [
        Family("small", _small, _LAWS),
        Family(
            "uneven-spans",
            partial(_random, 1, 0),
            _LAWS,
            about="Spans of different lengths, so that an earlier row can end later.",
        ),
        Family(
            "shared-starts",
            partial(_random, 0, 0),
            _LAWS,
            about="Several rows that start at the same time.",
        ),
        Family(
            "timestamps",
            partial(_random, 1, 2**31),
            _LAWS,
            about="Times in seconds since 1970, too large for 32 bits.",
        ),
        Search(_any_case, _LAWS),
        Climb(_AXES, _LAWS),
        Family("impossible", lambda s: [_case(s, [1] * 12, 50, 4, 0)], (not_empty,)),
        Family(
            "unsorted", lambda _: [{"arguments": list(witness(0).values())}], (inputs_unchanged,)
        ),
    ],
    (
        Probe("ends", _ENDS, span_ends, "training rows in 6 folds of 60 spans, without an embargo"),
        Probe("embargo", EMBARGOES, embargo_rule, "the same with an embargo of 3, or 3.5/60"),
        Probe("test-sets", _TEST_SETS, combinations, "how often a row is tested, for k = 6"),
    ),
    reference=est.purged_kfold,
)
