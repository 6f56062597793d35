"""Lets Hypothesis look for the input with the largest error."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from enew.properties.engine.draws import Digits

Choices = Sequence[Sequence[int]]
"""The answers to each request for digits, in order."""
_SHRINKING_ATTEMPTS = 150


@cache
def _digits(base: int, n: int) -> Any:
    from hypothesis import strategies as st

    # Hypothesis mixes constants from the user's modules into its draws, but none below 100.
    # Drawing only such digits is what lets a seed pin the search.
    return st.tuples(*[st.integers(0, base - 1)] * n)


def digits_from(draw: Callable[[Any], Any]) -> Digits:
    """``draw`` takes a value from a Hypothesis strategy."""
    return lambda base, n: list(draw(_digits(base, n)))


def search(trial: Callable[[Digits], float], examples: int, seed: int) -> None:
    """``trial`` draws an input, judges it, and gives the error as a share of what is allowed.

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
        phases=[Phase.generate, Phase.target],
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
        hypothesis.target(trial(digits_from(data.draw)))

    # A subject that answers the same input in two ways is "flaky". What it answered stands.
    with contextlib.suppress(hypothesis.errors.Flaky):
        explore()


def recording(digits: Digits) -> tuple[Digits, Choices]:
    """The same source, and a list that grows by each of its answers."""
    noted: list[list[int]] = []

    def noting(base: int, n: int) -> list[int]:
        noted.append(digits(base, n))
        return noted[-1]

    return noting, noted


def replaying(choices: Choices) -> Digits:
    """An earlier choice may change what is asked later, so answers are cut or filled to fit."""
    left = iter(choices)

    def replayed(base: int, n: int) -> list[int]:
        stored = [*next(left, ()), *[0] * n]
        return [min(digit, base - 1) for digit in stored[:n]]

    return replayed


def simplest_digits(choices: Choices, fails: Callable[[Choices], bool]) -> None:
    """Lower the digits for as long as the input ``fails``. Lower digits draw plainer inputs."""
    tried = {repr(choices)}
    while len(tried) < _SHRINKING_ATTEMPTS:
        for candidate in _lowered(choices):
            if repr(candidate) not in tried and len(tried) < _SHRINKING_ATTEMPTS:
                tried.add(repr(candidate))
                if fails(candidate):
                    choices = candidate
                    break
        else:
            return


def _lowered(choices: Choices) -> Iterator[Choices]:
    """Each answer in turn: all 0, halved, and then one digit at a time."""
    for place, digits in enumerate(choices):
        lower = [[0] * len(digits), [digit // 2 for digit in digits]]
        for at, digit in enumerate(digits):
            lower += [[*digits[:at], less, *digits[at + 1 :]] for less in (0, max(digit - 1, 0))]
        for answer in lower:
            yield [*choices[:place], answer, *choices[place + 1 :]]
