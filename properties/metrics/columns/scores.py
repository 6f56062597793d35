"""Scores, of which only the order matters, and probabilities. The truth is 0 or 1."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from enew.properties.metrics.case import Case, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span


class Probability(ColumnType):
    name = "probabilities"
    outputs = (0.25, 0.5, 0.75)
    exhaustive_rows = 3
    different_rows = Span("{} different scores", 41, 301, 20_001)
    values = Span("the probability {}", 1e-12, 0.9, 1 - 1e-12)
    plain_values = (0.5, 0.25)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        n = n or d.size()
        steps = 10_000 if n < 5_000 else 100_000
        return Case(d.every_label(2, n), tuple(k / steps for k in d.distinct(n, steps - 1)))

    def certain_and_right(self, d: CaseDraw) -> Case:
        case = d.ordinary()
        rows = zip(case.truth, case.output, d.integers(0, 1, len(case.truth)), strict=True)
        return replace(case, output=tuple(s if unsure else float(y) for y, s, unsure in rows))

    def edge_cases(self, d: CaseDraw) -> Iterator[Case]:
        return (self.certain_and_right(d) for _ in range(3))

    def probes(self, weights: bool) -> list[Case]:
        return [Case((0, 1), (0.0, 1.0))]  # only here does a guard's upper clip stand out

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        case = replace(case, output=mapped(lambda p: round(p * 1022 + 1) / 1024, case.output))
        return case, case.with_values(lambda value: 1 - value)

    def hazards(self, case: Case) -> dict[str, bool]:
        scores = case.output
        return {
            "one-class": len(set(case.truth)) == 1,
            "logits": not all(0 <= s <= 1 for s in scores),
            "at-threshold": case.threshold in scores,
            "exact-0-or-1": any(s in (0, 1) for s in scores),
            "extreme-probabilities": any(0 < min(s, 1 - s) < 0.005 for s in scores),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        if (cut := case.threshold) is not None:
            sides = mapped(lambda s: 0.5 + ((s > cut) - (s < cut)) / 4, case.output)
            yield replace(case, output=sides, threshold=0.5)
        else:
            for sign in (1, -1, 0):  # with ties broken either way, then kept
                keys = [(score, sign * row) for row, score in enumerate(case.output)]
                order = {key: place for place, key in enumerate(sorted(set(keys)))}
                steps = 4 if len(order) < 4 else 2 ** len(order).bit_length()
                yield replace(case, output=tuple((order[key] + 1) / steps for key in keys))
            for digits in (0, 1, 2):
                yield replace(case, output=tuple(float(round(s, digits)) for s in case.output))
        yield self.with_every_class(case, set(case.truth), lambda label: 0.125 + 0.75 * label)


class Score(Probability):
    name = "scores"
    exhaustive_rows = 4
    different_rows = Span("{} different scores", 41, 2100, 20_001)
    values = Span("the score {}", -1e9, 0.9, 1e9)

    def probes(self, weights: bool) -> list[Case]:
        return [Case((0, 1, 1), (0.3, 0.3 + gap, 0.7)) for gap in (1e-10, -1e-10)]  # float32 ties

    def for_weights(self, d: CaseDraw, case: Case) -> Case:
        tied = mapped(lambda score: round(score * 4) / 5 + 0.1, case.output)
        return replace(case, output=tied) if d.integer(0, 1) else case

    def perfect(self, case: Case) -> Case:
        return replace(case, output=mapped(lambda y: 0.25 + y / 2, case.truth))

    def hazards(self, case: Case) -> dict[str, bool]:
        levels = sorted({*case.output, *([] if case.threshold is None else [case.threshold])})
        return super().hazards(case) | {
            "ties": len(set(case.output)) < case.rows,
            "tiny-gaps": any(b - a < 0.005 for a, b in pairwise(levels)),
        }


PROBABILITY, SCORE = Probability(), Score()
