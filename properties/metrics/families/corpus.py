"""A family's cases: the seeded corpus, then the search."""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from enew.properties.engine.draws import digits_of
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
    searched: bool


@lru_cache(maxsize=256)
def items(
    family: MetricFamily, column: ColumnType, single: bool, seed: int, effort: Effort
) -> list[Item]:
    """The same for every formula on one type of column, and for every subject of one precision."""
    share = 0.5 if "narrow" in family.tags else 1
    draws, thorough, examples = (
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
        return [Item(case, (len(cases) - i) % stride == 0, False) for i, case in enumerate(cases)]
    # Small cases come first: they meet the costly laws, and they shrink fastest.
    drawn = [family.case(replace(source, most_rows=min(8 + 4 * i, 40))) for i in range(draws)]
    found = search(family.case, source, examples, int(rng.integers(2**32)))
    return [Item(case, i < thorough, False) for i, case in enumerate(drawn)] + [
        Item(case, i % 4 == 1, True) for i, case in enumerate(found)
    ]


def _listed(
    listed: Callable[[CaseDraw], Iterable[Case]], source: CaseDraw, effort: Effort, repeat: bool
) -> list[Case]:
    rounds = math.ceil(EFFORTS[effort].scale) if repeat else 1
    cases = dict.fromkeys(case for _ in range(rounds) for case in listed(source))
    most_rows = EFFORTS[effort].most_rows
    return sorted((case for case in cases if case.rows <= most_rows), key=lambda case: case.rows)


@cache
def _digits(base: int, n: int) -> Any:
    from hypothesis import strategies as st

    # Hypothesis mixes constants from the user's modules into its draws, but none below 100.
    # Drawing only such digits is what lets a seed pin the search.
    return st.tuples(*[st.integers(0, base - 1)] * n)


def search(
    draw_case: Callable[[CaseDraw], Case], source: CaseDraw, examples: int, seed: int
) -> list[Case]:
    """Let Hypothesis drive the family, which it steers to extreme and repeated values."""
    used_by_the_caller = "hypothesis" in sys.modules
    import hypothesis.configuration
    from hypothesis import strategies as st

    if not used_by_the_caller:  # or its cache would land in the working directory
        hypothesis.configuration.set_hypothesis_home_dir(Path.home() / ".cache" / "enew")
    cases: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def explore(data: st.DataObject) -> None:
        def digits(base: int, n: int) -> list[int]:
            return list(data.draw(_digits(base, n)))

        cases.append(draw_case(replace(source, digits=digits, most_rows=8)))

    explore()
    return cases
