"""Makes a formula on a matrix from a flat one: its mean over classes, columns or queries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec import domain
from enew.estimators.spec.exact import Number, Scalar, Undecidable, Undefined, text
from enew.estimators.spec.formula import Ask, Convention, Formula, Rows, Variant
from enew.estimators.spec.mistakes import Definition, Mistake
from enew.estimators.spec.table import Table

Parts = Iterator[tuple[Number, Table]]
"""Flat tables, each with its share of the mean."""


@dataclass(frozen=True)
class Lifting:
    part: str
    """What one flat table is called."""
    parts: Callable[[Table], Parts]
    embed: Callable[[Rows], Rows]
    """A wide input that has this flat one among its parts."""
    gap: Rows
    """A wide input with one part on which most formulas have no value."""
    domains: dict[domain.Domain, domain.Domain]
    """The wide domain for each flat one."""


def _classes(table: Table) -> Parts:
    for label, scores in enumerate(zip(*table.output, strict=True)):
        truth = tuple(int(y == label) for y in table.truth)
        yield 1, replace(table, truth=truth, output=scores, classes=2)


def _columns(table: Table) -> Parts:
    truths, outputs = (zip(*column, strict=True) for column in (table.truth, table.output))
    for truth, output in zip(truths, outputs, strict=True):
        yield 1, replace(table, truth=truth, output=output)


def _queries(table: Table) -> Parts:
    for grades, scores, weight in table:
        yield weight, replace(table, truth=grades, output=scores, weight=(1,) * len(grades))


def _as_class_1_of_3(rows: Rows) -> Rows:
    scores = [[(1 - score) / 2, score, (1 - score) / 2] for score in rows[1]]
    return [*rows[0], 2], [*scores, [0.25, 0.25, 0.5]]


CLASSES = Lifting(
    "class",
    _classes,
    _as_class_1_of_3,
    ([0, 1, 1], [[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.625, 0.125, 0.25]]),
    {domain.SCORES: domain.CLASS_SCORES},
)
COLUMNS = Lifting(
    "column",
    _columns,
    lambda rows: ([[y, y] for y in rows[0]], [[p, p] for p in rows[1]]),
    ([[0, 0], [1, 0], [1, 0]], [[0, 0], [1, 0], [0, 0]]),
    {
        domain.LABELS: domain.LABEL_COLUMNS,
        domain.SCORES: domain.SCORE_COLUMNS,
        domain.TARGETS: domain.TARGET_COLUMNS,
    },
)
QUERIES = Lifting(
    "query",
    _queries,
    lambda rows: ([rows[0]], [rows[1]]),
    ([[0, 1, 1], [0, 0, 0]], [[0.75, 0.5, 0.25]] * 2),
    {domain.SCORES: domain.GRADES},
)
_FILLS = {
    "undefined": "leaves the mean without one",
    "0": "counts as 0",
    "left out": "is left out",
    "1": "counts as 1",
    "0.5": "counts as 0.5",
}


@dataclass(frozen=True)
class MeanOfParts:
    flat: Definition
    over: Lifting
    fill: str = "undefined"
    """What becomes of a part on which ``flat`` has no value."""

    def __call__(self, table: Table) -> Scalar:
        terms: list[tuple[Number, Fraction]] = []
        for share, part in self.over.parts(table):
            value = self.flat(part) if share else Fraction(0)
            if isinstance(value, Fraction):
                terms.append((share, value))
            elif self.fill == "undefined":
                return Undefined(f"a {self.over.part} with no value", answers=())
            elif self.fill != "left out":
                terms.append((share, Fraction(self.fill)))
        if not (total := sum(share for share, _ in terms)):
            return Undefined(f"no {self.over.part} with a value")
        return Fraction(sum(share * value for share, value in terms), total)


def lift(flat: Formula, over: Lifting, mistakes: Sequence[Mistake] = (), **own: Any) -> Formula:
    """``flat`` lends its conventions, mistakes and traits. ``own`` replaces any field."""
    name = f"undefined-{over.part}"
    fills = {fill: f"a {over.part} with no value {then}" for fill, then in _FILLS.items()}

    def lifted_variants(variants: Sequence[Variant]) -> list[Variant]:
        return [
            replace(
                variant,
                choices={**variant.choices, name: fill},
                definition=MeanOfParts(variant.definition, over, fill),
                slack=variant.slack and MeanOfParts(variant.slack, over, "left out"),
                witness=variant.witness and over.embed(variant.witness),
            )
            for variant in variants
            for fill in fills
        ]

    def lifted_convention(each: Convention) -> Convention:
        def measure(ask: Ask) -> list[Variant]:
            assert each.measure
            return lifted_variants(each.measure(lambda rows: ask(over.embed(rows))))

        # Among classes, the other columns would disturb a measurement.
        measurable = each.measure and over is not CLASSES
        witness = over.embed(each.witness)
        return replace(each, witness=witness, measure=measure if measurable else None)

    default, *variants = lifted_variants([Variant({}, flat.definition), *flat.variants])
    conventions = list(map(lifted_convention, flat.conventions))
    conventions.append(Convention(name, fills, over.gap))
    if over is CLASSES:
        conventions.append(_probabilities_only([default, *variants]))
    lifted: dict[str, Any] = {
        "aliases": (),
        "domain": over.domains[flat.domain],
        "definition": default.definition,
        "resampled": None,
        "working": partial(_show_parts, flat.definition, over),
        "traits": flat.traits | {"class-blind" if over is CLASSES else "order-blind"},
        "constant": flat.constant and MeanOfParts(flat.constant, over),
        "identity": flat.identity and MeanOfParts(flat.identity, over),
        "conditioning": flat.conditioning and partial(_worst_conditioning, flat, over),
        "conventions": tuple(conventions),
        "variants": tuple(variants),
        "mistakes": (*(_in_each_part(each, flat, over) for each in flat.mistakes), *mistakes),
    }
    return replace(flat, **lifted | own).declare()


def _in_each_part(mistake: Mistake, flat: Formula, over: Lifting) -> Mistake:
    wrong = MeanOfParts(partial(mistake.compute, flat.definition), over)
    return replace(mistake, compute=lambda _, table: wrong(table))


def _worst_conditioning(flat: Formula, over: Lifting, table: Table, error: float) -> float:
    assert flat.conditioning
    defined = (part for _, part in over.parts(table) if isinstance(flat.definition(part), Fraction))
    return max((flat.conditioning(part, error) for part in defined), default=0.0)


def _show_parts(flat: Definition, over: Lifting, table: Table) -> str:
    values = [flat(part) for _, part in over.parts(table)]
    shown = [text(value) if isinstance(value, Fraction) else "no value" for value in values[:6]]
    return f"by {over.part}: {', '.join(shown)}" + (", …" if len(values) > 6 else "")


def _probabilities_only(variants: list[Variant]) -> Convention:
    """Some libraries refuse rows that are not probabilities, and some put them through softmax."""
    truth = [0, 1, 2, 2]
    logits = np.array([[3.0, 4.0, 0.0], [0.0, 1.0, -1.0], [2.0, 6.0, 5.0], [-2.0, -3.0, -1.0]])
    softmax = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)

    def on_probabilities(definition: Definition, table: Table) -> Any:
        if any(min(row) < 0 or abs(sum(row) - 1) > 1e-6 for row in table.output):
            raise Undecidable
        return definition(table)

    def measure(ask: Ask) -> list[Variant]:
        got = ask((truth, logits.tolist()))
        if got is not None and got != ask((truth, softmax.tolist())):
            return []
        rows = "must sum to 1" if got is None else "softmax unless probabilities"
        return [
            replace(
                v,
                choices={**v.choices, "rows": rows},
                definition=partial(on_probabilities, v.definition),
            )
            for v in variants
        ]

    return Convention(
        "rows", {"any scores": "scores are taken as given"}, (truth, logits.tolist()), measure
    )
