"""A family's seeded cases."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from enew.properties.engine.draws import digits_of, extreme_digits_of
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import stream
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import CaseDraw, ColumnType
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.records.run import Effort


class Item(NamedTuple):
    case: Case
    thorough: bool
    """It also meets the laws that ask further questions."""


@lru_cache(maxsize=256)
def items(
    family: MetricFamily, column: ColumnType, single: bool, seed: int, effort: Effort
) -> list[Item]:
    """The same for every formula on one type of column, and for every subject of one precision."""
    share = 0.5 if "narrow" in family.tags else 1
    draws, thorough, extremes = (
        math.ceil(math.ceil(size * share) * EFFORTS[effort].scale)
        for size in (*column.draws, column.draws[0] // 2)
    )
    # Representations share their draws, so that the base domain's answers serve them all.
    name = "representations" if "representation" in family.tags else family.id
    rng = stream(seed, f"{column.name}/{name}")
    source = CaseDraw(digits_of(rng), column, single)
    if family.listed:
        cases = _listed(family.listed, source, effort, repeat="long" not in family.tags)
        stride = max(1, len(cases) // thorough)
        return [Item(case, (len(cases) - i) % stride == 0) for i, case in enumerate(cases)]
    # Small cases come first: they meet the costly laws, and they shrink fastest.
    drawn = [family.case(replace(source, most_rows=min(8 + 4 * i, 40))) for i in range(draws)]
    extreme = replace(source, digits=extreme_digits_of(rng), most_rows=8)
    # The least of every choice gives neighbouring values and lone classes, on every seed.
    least = replace(source, digits=lambda _, n: [0] * n)
    return [
        *(Item(case, i < thorough) for i, case in enumerate(drawn)),
        *(Item(family.case(extreme), i % 4 == 1) for i in range(extremes)),
        Item(family.case(least), thorough=False),
    ]


def _listed(
    listed: Callable[[CaseDraw], Iterable[Case]], source: CaseDraw, effort: Effort, repeat: bool
) -> list[Case]:
    rounds = math.ceil(EFFORTS[effort].scale) if repeat else 1
    cases = dict.fromkeys(case for _ in range(rounds) for case in listed(source))
    most_rows = EFFORTS[effort].most_rows
    kept = sorted((case for case in cases if case.rows <= most_rows), key=lambda case: case.rows)
    return kept[: max(source.type.probed_tables, math.ceil(len(kept) * EFFORTS[effort].scale))]
