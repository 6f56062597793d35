"""The splitter that tests on one group at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.engine.law import law
from enew.properties.procedures.answers import Inputs, Split, read_folds, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import inputs_unchanged
from enew.properties.procedures.splitters.groupings import (
    Groups,
    any_groups,
    groups_of,
    on_groupings,
    require_whole_groups,
)
from enew.properties.procedures.splitters.reuse import used_object
from enew.properties.procedures.splitters.splits import (
    require_both_sides,
    require_partition,
    wrong_count,
)


def splits_of(f: Tested, groups: Any) -> list[Split]:
    return read_folds(f(np.array(groups)), len(groups))


@law()
def one_group_each(f: Tested, groups: Groups) -> None:
    """Each group is the test set of exactly one split, and all other rows are trained on."""
    require_whole_groups(lambda given: splits_of(f, given), groups)
    splits, count = splits_of(f, groups), len(set(groups))
    require_both_sides(splits)
    if len(splits) != count:
        summary = f"It gives {len(splits)} splits for {count} groups."
        raise wrong_count("wrong-split-count", summary, len(splits), count)
    require_partition(splits, len(groups), count)


@law()
def not_empty(f: Tested, groups: Groups) -> None:
    """A single group leaves nothing to train on, so it gives an exception or no split."""
    require_both_sides(refused_or(splits_of, f, groups) or [])


def order(f: Tested) -> tuple[str, Any]:
    groups = [7, 2, 7, 9, 4, 2]
    tested = [groups[test[0]] for _, test in splits_of(f, groups) if test]
    known: dict[tuple[int, ...], str] = {(2, 4, 7, 9): "sorted", (7, 2, 9, 4): "first appearance"}
    return known.get(tuple(tested), "other"), tested


def _alone(context: Context, groups: Groups) -> Iterator[Inputs]:
    yield {"groups": groups}


_LAWS = (one_group_each,)
_ORDERS = {
    "sorted": "Groups are tested in sorted order.",
    "first appearance": "Groups are tested in the order in which they first appear.",
    "other": "Groups are tested neither in sorted order nor as they appear.",
}

LEAVE_ONE_GROUP_OUT = Procedure(
    "leave-one-group-out",
    "Leave-one-group-out splitter",
    "One split for each group, which tests that group and trains on all the others.",
    ("groups",),
    "splits",
    [
        *on_groupings(_alone, *_LAWS, most_groups=1001),
        Search(lambda _, d: {"groups": any_groups(d, 2)}, _LAWS, 0.2),
        Family("impossible", lambda _: [{"groups": [0] * 3}], (not_empty,)),
        Family(
            "unsorted",
            lambda _: [{"arguments": [[2, 0, 1] * 3]}],
            (inputs_unchanged,),
            about="Values in no order, so that sorting them in place would show.",
        ),
        used_object([groups_of([2] * 3)], [[*range(5)] * 3]),
    ],
    (Probe("order", _ORDERS, order, "the groups (7, 2, 7, 9, 4, 2)"),),
    reference=est.leave_one_group_out,
)
