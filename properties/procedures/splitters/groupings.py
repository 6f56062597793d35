"""Rows in groups: the ways in which they are stored, and what every split of them must respect."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Law, Suspects
from enew.properties.procedures.answers import Inputs, Split
from enew.properties.procedures.procedure import AnyFamily, Climb, Context, Family

Groups = list[Any]
"""Each row's group."""
Cases = Callable[[Context, Groups], Iterator[Inputs]]
"""Adds a procedure's other inputs."""
_USUAL_GROUPS = 12


def require_undivided(splits: Sequence[Split], groups: Groups) -> None:
    for number, (train, test) in enumerate(splits):
        divided = {groups[row] for row in train} & {groups[row] for row in test}
        if divided:
            summary = f"Split {number} both trains and tests on rows of group {min(divided)!r}."
            broken = Broken("divided-group", summary, f"{len(divided)} divided", "none")
            on_both_sides = "[np.intersect1d(groups[a], groups[b]).tolist() for a, b in ask()]"
            raise broken.asserting(on_both_sides, "not any(got)")


def require_whole_groups(splits_for: Callable[[Array], list[Split]], groups: Groups) -> None:
    splits = splits_for(np.array(groups))
    try:
        require_undivided(splits, groups)
    except Broken as broken:
        raise broken.suspecting(why_divided, splits_for, groups) from None


def why_divided(splits_for: Callable[[Array], list[Split]], groups: Groups) -> Suspects:
    """Compares the splits with those for other groupings of the same rows."""
    given = np.array(groups)
    runs = np.cumsum(np.r_[0, given[1:] != given[:-1]])
    own, if_runs = splits_for(given), splits_for(runs)
    others = (np.arange(len(given)), np.sort(given), np.roll(given, 1))
    ignored = all(splits_for(other) == own for other in others)
    return {
        Mistake("groups-ignored", "the groups are ignored"): ignored,
        Mistake("runs-as-groups", "only neighbouring rows are taken to be one group"): own
        == if_runs
        and runs[-1] >= len(set(groups)),
    }


def groups_of(sizes: Sequence[int]) -> Groups:
    return [group for group, size in enumerate(sizes) for _ in range(size)]


def scatter(groups: Groups, rng: np.random.Generator) -> Groups:
    return [groups[row] for row in rng.permutation(len(groups))]


def _random_sizes(context: Context) -> list[int]:
    return [int(size) for size in context.rng.integers(1, 6, context.rng.integers(8, 20))]


def small(context: Context) -> Iterator[Groups]:
    for count in range(2, 9):
        yield from (groups_of(([2, 1, 3] * 3)[:count]), groups_of([2] * count))


def scattered(context: Context) -> Iterator[Groups]:
    yield from ([*range(count)] * 2 for count in (2, 3, 4, 8))
    for _ in range(context.cases):
        yield scatter(groups_of(_random_sizes(context)), context.rng)


def named(context: Context) -> Iterator[Groups]:
    """Text whose names begin alike, then numbers that no index and no float could hold."""
    names: list[Callable[[int], Any]] = [
        "patient-{}".format,
        lambda group: 3 * group - 20,
        lambda group: 2**60 + group,
        lambda group: group / 4,
    ]
    for name in names:
        yield [name(group) for group in groups_of([2, 1, 3] * 4)]
        for _ in range(context.cases // 8):
            yield [name(group) for group in scatter(groups_of(_random_sizes(context)), context.rng)]


def unequal(context: Context) -> Iterator[Groups]:
    yield from (groups_of([big] * count + [1] * 8) for big in (9, 200) for count in (1, 2, 3))
    for _ in range(context.cases // 2):
        sizes = np.ceil(2 ** context.rng.uniform(-1, 7, context.rng.integers(8, 14)))
        yield scatter(groups_of(sizes.astype(int).tolist()), context.rng)


def large(context: Context) -> Iterator[Groups]:
    """More groups than 8 bits can count, and more rows than 16 bits can."""
    yield scatter(groups_of([2] * 301), context.rng)
    yield scatter(groups_of([8751] * 8), context.rng)


def any_groups(d: Draw, least: int) -> Groups:
    sizes = d.integers(1, d.choice([2, 5, 40]), least + d.integer(0, 12))
    groups, order = groups_of(sizes), d.integer(0, 2)
    if order == 2:
        return scatter(groups, np.random.default_rng(d.integer(0, 99)))
    return groups[::-1] if order else groups


_STORED = (
    ("small", small, ""),
    ("scattered-groups", scattered, "Groups whose rows are not next to each other."),
    ("named-groups", named, "Groups named by text, or by negative, huge or fractional numbers."),
    ("unequal-groups", unequal, "Groups of very different sizes."),
    ("large", large, ""),
)


def _axes(cases: Cases, most_groups: int) -> list[Axis]:
    def last_case(context: Context, groups: Groups) -> Inputs | None:
        return [None, *cases(context, scatter(groups, context.rng))][-1]

    def of_groups(context: Context, count: int, room: int) -> Inputs | None:
        return last_case(context, groups_of(context.rng.integers(1, 4, count).tolist()))

    def of_size(context: Context, rows: int, room: int) -> Inputs | None:
        return last_case(context, groups_of([rows] * _USUAL_GROUPS))

    def with_name(context: Context, name: int, room: int) -> Inputs | None:
        others = [group for group in range(_USUAL_GROUPS) if group != name][: _USUAL_GROUPS - 1]
        return last_case(context, [*others, name] * 3)

    def with_long_names(context: Context, length: int, room: int) -> Inputs | None:
        """They differ only in their last letter."""
        return last_case(
            context, ["x" * (length - 1) + last for last in ascii_lowercase[:_USUAL_GROUPS]] * 3
        )

    return [
        Axis("group names of {} letters", with_long_names, ladder(1, 301), 1001),
        Axis("{} groups", of_groups, ladder(2, min(3001, most_groups // 3)), most_groups),
        Axis("{} rows in each group", of_size, ladder(1, 1001), 30_001),
        Axis("a group named {}", with_name, [-1, 1001], 2**40, -(2**40), is_a_size=False),
    ]


def on_groupings(
    cases: Cases, *laws: Law, axes: Sequence[Axis] = (), most_groups: int = 30_001
) -> list[AnyFamily]:
    """A family for each way to store groups, and a climb along their axes and ``axes``."""

    def each(groupings: Callable[[Context], Iterator[Groups]], context: Context) -> list[Inputs]:
        return [case for groups in groupings(context) for case in cases(context, groups)]

    return [
        *(Family(name, partial(each, stored), laws, 0.3, about) for name, stored, about in _STORED),
        Climb([*_axes(cases, most_groups), *axes], laws),
    ]
