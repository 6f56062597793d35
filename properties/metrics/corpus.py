"""A family's cases: the seeded corpus, then the search."""

import os
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from enew.estimators.formulas.formula import Inputs
from enew.properties.metrics.case import Case
from enew.properties.metrics.draws import Draw
from enew.properties.metrics.family import Family
from enew.properties.results import Effort


@dataclass(frozen=True)
class Sizes:
    draws: int
    costly: int
    """How many of them also meet the laws that ask further questions."""
    search: int


# Real-valued inputs have more room for a fault to hide in than tables of counts.
_STANDARD: dict[Inputs, Sizes] = {
    "classes": Sizes(10, 3, 5),
    "labels": Sizes(20, 6, 10),
    "scores": Sizes(40, 12, 20),
    "probabilities": Sizes(40, 12, 20),
    "targets": Sizes(40, 12, 20),
}
_SCALE: dict[Effort, float] = {"quick": 0.3, "standard": 1, "deep": 20}


def sizes(kind: Inputs, family: Family, effort: Effort) -> Sizes:
    scale = _SCALE[effort] / (2 if "representation" in family.tags else 1)
    return Sizes(*(int(np.ceil(size * scale)) for size in vars(_STANDARD[kind]).values()))


def seeded_draw(rng: np.random.Generator, kind: Inputs, single: bool) -> Draw:
    return Draw(lambda base, n: rng.integers(base, size=n).tolist(), kind, single, most_rows=40)


def corpus(family: Family, source: Draw, draws: int, effort: Effort) -> list[Case]:
    if family.listed:
        rounds = int(_SCALE[effort]) if effort == "deep" and "long" not in family.tags else 1
        cases = dict.fromkeys(case for _ in range(rounds) for case in family.listed(source))
        most_rows = 50_000 if effort == "quick" else np.inf
        return sorted((case for case in cases if case.rows <= most_rows), key=lambda c: c.rows)
    assert family.draw
    # Small cases come first: they meet the costly laws, and they shrink fastest.
    return [family.draw(replace(source, most_rows=min(8 + 4 * i, 40))) for i in range(draws)]


@cache
def _digits(base: int, n: int) -> Any:
    from hypothesis import strategies as st

    # Hypothesis mixes constants from the user's modules into its draws, but none below 100.
    # Drawing only such digits is what lets a seed pin the search.
    return st.tuples(*[st.integers(0, base - 1)] * n)


def search(family: Family, source: Draw, examples: int, seed: int) -> list[Case]:
    """Let Hypothesis drive the family, which it steers to extreme and repeated values."""
    # Otherwise Hypothesis keeps its cache in the working directory.
    os.environ.setdefault(
        "HYPOTHESIS_STORAGE_DIRECTORY", os.path.join(tempfile.gettempdir(), "enew-hypothesis")
    )
    import hypothesis
    from hypothesis import strategies as st

    draw_case = family.draw
    assert draw_case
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
