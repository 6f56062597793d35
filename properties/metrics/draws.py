"""Ordinary inputs of each kind, from which the families make harder ones.

A family is written once, against ``Draw``: NumPy drives the corpus and Hypothesis the search.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from enew.estimators.spec.formula import Inputs
from enew.properties.metrics.case import Case, Values

T = TypeVar("T")


@dataclass(frozen=True)
class Draw:
    digits: Callable[[int, int], list[int]]
    """``digits(base, n)`` gives n numbers below ``base``, which is at most 100."""
    kind: Inputs
    single: bool
    """The subject computes in float32, whose range and resolution are narrower."""
    most_rows: int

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

    def size(self, least: int = 3) -> int:
        return self.integer(least, max(least, self.most_rows))

    def every_label(self, classes: int, n: int) -> Values:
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

    def labelled(self, classes: int, n: int) -> Case:
        """Predictions that are right more often than chance, and name every class."""
        truth = self.every_label(classes, n)
        guesses = self.integers(0, 2 * classes - 1, n)
        output = [g if g < classes else y for y, g in zip(truth, guesses, strict=True)]
        while missing := set(range(classes)) - set(output):
            output[truth.index(min(missing))] = min(missing)
        return Case(truth, tuple(output), classes=classes)

    def ordinary(self, n: int | None = None) -> Case:
        if self.kind == "classes":
            classes = self.integer(3, 5)
            return self.labelled(classes, max(classes, n or self.size()))
        n = n or self.size()
        if self.kind == "labels":
            return self.labelled(2, n)
        if self.kind == "targets":
            truth = [k / 100 - 5 for k in self.distinct(n, max(999, 2 * n))]
            errors = self.integers(-49, 49, n)
            pairs = zip(truth, errors, strict=True)
            return Case(_tidy(truth), _tidy([y + error / 20 for y, error in pairs]))
        return Case(self.every_label(2, n), tuple(k / 10_000 for k in self.distinct(n)))

    def dyadic(self) -> Case:
        """Targets in eighths, which stay exact under a shift or a scale."""
        n = self.size()
        truth = [k / 8 for k in self.distinct(n, max(40, 2 * n))]
        errors = self.integers(-12, 12, n)
        return Case(tuple(truth), tuple(y + e / 8 for y, e in zip(truth, errors, strict=True)))


def _tidy(values: list[float]) -> Values:
    return tuple(round(value, 2) for value in values)
