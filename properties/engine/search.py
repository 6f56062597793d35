"""Lets Hypothesis look for the input with the largest error."""

import contextlib
import math
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from enew.properties.engine.draws import Digits

Trial = Callable[[Digits], float]
"""Draws an input and judges it. Gives the error as a share of what is allowed, or ``BROKEN``."""
BROKEN = math.inf


class _Found(Exception):
    pass


@cache
def _digits(base: int, n: int) -> Any:
    from hypothesis import strategies as st

    # Hypothesis mixes constants from the user's modules into its draws, but none below 100.
    # Drawing only such digits is what lets a seed pin the search.
    return st.tuples(*[st.integers(0, base - 1)] * n)


def digits_from(draw: Callable[[Any], Any]) -> Digits:
    """``draw`` takes a value from a Hypothesis strategy."""
    return lambda base, n: list(draw(_digits(base, n)))


def search(trial: Trial, examples: int, seed: int, *, shrink: bool = False) -> None:
    """Run ``trial`` until it is broken. Its last call is then on the simplest broken input.

    Half of the examples are random. The rest climb from the best of those, and start with the
    digits that were drawn last.
    """
    used_by_the_caller = "hypothesis" in sys.modules
    import hypothesis.configuration
    from hypothesis import Phase
    from hypothesis import strategies as st

    if not used_by_the_caller:  # or its cache would land in the working directory
        hypothesis.configuration.set_hypothesis_home_dir(Path.home() / ".cache" / "enew")

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.target, *([Phase.shrink] if shrink else [])],
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def explore(data: st.DataObject) -> None:
        error = trial(digits_from(data.draw))
        if error == BROKEN:
            raise _Found
        hypothesis.target(error)

    # A subject that answers the same input in two ways is "flaky". Its failure stands.
    with contextlib.suppress(_Found, hypothesis.errors.Flaky):
        explore()
