"""Random choices from any source of digits: NumPy for a corpus, and Hypothesis for a search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Digits = Callable[[int, int], list[int]]
"""``digits(base, n)`` gives n numbers below ``base``, which is at most 100."""


def digits_of(rng: np.random.Generator) -> Digits:
    return lambda base, n: rng.integers(base, size=n).tolist()


def extreme_digits_of(rng: np.random.Generator) -> Digits:
    """Favours the least and the greatest digit, and repeats."""
    return lambda base, n: rng.choice([0, base - 1, *rng.integers(base, size=2)], n).tolist()


def utmost_digits_of(rng: np.random.Generator) -> Digits:
    """A single choice, such as a size or a power, is the greatest. The rows are still random."""
    return lambda base, n: [base - 1] if n == 1 else digits_of(rng)(base, n)


def in_bulk(digits: Digits) -> Digits:
    """A long run of digits grows from one, since Hypothesis takes a while over each."""

    def grown(base: int, n: int) -> list[int]:
        seed = digits(100, 1) if n > 2 else None
        return digits_of(np.random.default_rng(seed))(base, n) if seed else digits(base, n)

    return grown


@dataclass(frozen=True)
class Draw:
    digits: Digits

    def integers(self, low: int, high: int, n: int) -> list[int]:
        span = high - low + 1
        if span <= 100:
            return [low + digit for digit in self.digits(span, n)]
        coarse = self.integers(0, (span - 1) // 100, n)
        fine = self.digits(100, n)
        return [low + (100 * a + b) % span for a, b in zip(coarse, fine, strict=True)]

    def integer(self, low: int, high: int) -> int:
        return self.integers(low, high, 1)[0]

    def choices(self, options: Sequence[T], n: int) -> tuple[T, ...]:
        return tuple(options[i] for i in self.integers(0, len(options) - 1, n))

    def choice(self, options: Sequence[T]) -> T:
        return self.choices(options, 1)[0]

    def every_label(self, classes: int, n: int) -> tuple[int, ...]:
        """n labels, among which each class occurs."""
        labels = [*range(classes), *self.integers(0, classes - 1, n - classes)]
        turn = self.integer(0, n - 1)
        return (*labels[turn:], *labels[:turn])

    def distinct(self, n: int, span: int = 9999) -> list[int]:
        """n different numbers from 1 to about ``span``."""
        drawn: dict[int, None] = {}
        for value in self.integers(1, span - n, n):
            while value in drawn:
                value += 1
            drawn[value] = None
        return list(drawn)
