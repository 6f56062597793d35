"""Real targets and their predictions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from enew.properties.metrics.case import Case, flat
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span

_SMALL = 0.01


class Real(ColumnType):
    name = "targets"
    dtypes = ("float64", "float64")
    truths = outputs = (-1.0, 0.0, 2.0)
    exhaustive_rows = 3
    draws = (20, 4)  # real values have more room for a fault to hide in than counts
    values = Span("the value {}", -1e9, 100.0, 1e9)
    plain_values = (0.0, 1.0)
    plain_columns = ("truth", "output")

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        n = n or d.size()
        truth = tuple(k / 100 - 5 for k in d.distinct(n, max(999, 2 * n)))
        # Among many rows, a coarse grid of errors would leave a median nowhere to move.
        steps, decimals = (20, 2) if n <= self.distinct_rows else (2000, 4)
        reach = 5 * steps // 2 - 1
        pairs = zip(truth, d.integers(-reach, reach, n), strict=True)
        case = Case(truth, tuple(y + error / steps for y, error in pairs))
        return case.with_values(lambda value: round(value, decimals))

    def dyadic(self, d: CaseDraw) -> Case:
        """Targets in eighths, which stay exact under a shift or a scale."""
        n = d.size()
        truth = tuple(k / 8 for k in d.distinct(n, max(40, 2 * n)))
        pairs = zip(truth, d.integers(-12, 12, n), strict=True)
        return Case(truth, tuple(y + error / 8 for y, error in pairs))

    def everyday(self, d: CaseDraw) -> Case:
        return self.dyadic(d) if d.integer(0, 1) else d.ordinary()

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        for top, n in product((9, largest // 16, largest), (3, 12)):
            truth, output = (tuple(map(float, d.integers(0, top, n))) for _ in range(2))
            yield Case(truth, output)

    def decoy(self, case: Case) -> str:
        return "{0} + 1"

    def hazards(self, case: Case) -> dict[str, bool]:
        values = np.array([*case.truth, *case.output])
        largest, spread = np.abs(values).max(), np.ptp(values)
        errors = np.abs(np.subtract(case.truth, case.output))
        error = min(errors[errors > 0], default=0)
        deviation = np.std(case.truth) if np.ptp(case.truth) else spread
        truth_spread = np.ptp(case.truth) or spread
        return {
            "offset": bool(0 < deviation < np.abs(case.truth).max() / 12),
            "small-scale": bool(0 < truth_spread < 0.1 or 0 < error < _SMALL),
            "large-scale": bool(largest > 100),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        values = [*case.truth, *case.output]
        low, span = min(values), (max(values) - min(values)) or 1.0
        maps: list[Callable[[float], float]] = [
            sorted(set(values)).index,
            lambda v: round((v - low) / span * 9),
            lambda v: v - low,
            round,
            lambda v: float(f"{v:.0e}"),
        ]
        yield from (case.with_values(plain).with_values(float) for plain in maps)
        yield replace(case, output=(0.0,) * len(case.output))
        if len(set(case.truth)) == 1:
            yield from (replace(case, truth=(k / 10,) * len(case.truth)) for k in range(1, 10))


class Positive(Real):
    name = "positive-targets"
    base = Real()
    truths = outputs = (0.5, 1.0, 3.0)
    values = Span("the value {}", 1e-9, 100.0, 1e9)
    plain_values = (1.0, 2.0)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.fitted(super().ordinary(d, n))

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case]) -> Case:
        return family(replace(d, type=self.base))

    def fitted(self, case: Case) -> Case:
        least = min((abs(v) for v in flat(case.truth + case.output) if v), default=1.0)
        return case.with_values(lambda value: abs(value) or least)

    def hazards(self, case: Case) -> dict[str, bool]:
        """Formulas of positive values take logarithms and ratios, so one small value is hard."""
        found = super().hazards(case)
        found["small-scale"] |= any(0 < value < _SMALL for value in (*case.truth, *case.output))
        return found


class Amount(Positive):
    """Only the family near-zero holds zeros and values below them."""

    name = "amounts"
    truths = outputs = (0.0, 1.0, 3.0)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return POSITIVE.ordinary(d, n)

    def everyday(self, d: CaseDraw) -> Case:
        return POSITIVE.fitted(super().everyday(d))

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case]) -> Case:
        return POSITIVE.fitted(super().lifted(d, family))

    def fitted(self, case: Case) -> Case:
        return case.with_values(lambda value: value if value > -0.9 else -value)


class LogProbability(ColumnType):
    """Of each token of a text. The two columns of a case are two models'."""

    name = "log-probabilities"
    dtypes = ("float64", "float64")
    truths = outputs = (-1.0, -2.0, 0.0)
    values = Span("the log-probability {}", -1000.0, -10.0, 0.0)
    _LEAST_USUAL = -12.0

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        n = n or d.size()
        truth, output = (tuple(-k / 16 for k in d.integers(1, 99, n)) for _ in range(2))
        return Case(truth, output)

    def fitted(self, case: Case) -> Case:
        return case.with_values(lambda value: -value if value > 0 else value)

    def hazards(self, case: Case) -> dict[str, bool]:
        return {
            "unlikely-token": min(case.cells) < self._LEAST_USUAL,
            "certain-token": 0 in case.cells,
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        yield case.with_values(lambda value: max(value, self._LEAST_USUAL))
        yield case.with_values(lambda value: value if value < self._LEAST_USUAL else -1.0)
        yield case.with_values(lambda value: float(math.floor(value)))

    def decoy(self, case: Case) -> str:
        return "{0} - 1"


LOG_PROBABILITY = LogProbability()
REAL, POSITIVE, AMOUNT = Positive.base, Positive(), Amount()
