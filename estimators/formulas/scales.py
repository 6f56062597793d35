"""Formulas that are given as a fraction or as a percentage."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from enew.estimators.spec.exact import Exact, Number, Undefined
from enew.estimators.spec.formula import Convention, Rows, Variant
from enew.estimators.spec.mistakes import Definition
from enew.estimators.spec.table import Table

SCALES = {1: "fraction", 100: "percent"}


def scale_convention(witness: Rows) -> Convention:
    choices = {name: f"it is given as a {name}" for name in SCALES.values()}
    return Convention("scale", choices, witness)


def multiplied(factor: Number, definition: Definition) -> Definition:
    def scaled(table: Table) -> Exact:
        value = definition(table)
        if isinstance(value, Undefined) and "1" in value.answers and factor != 1:
            return replace(value, answers=(*value.answers, repr(float(factor))))
        return value * factor if isinstance(value, Fraction) else value

    return scaled


def in_both_scales(variants: Iterable[Variant]) -> list[Variant]:
    every = list(variants)
    return [
        replace(
            each,
            choices={**each.choices, "scale": name},
            definition=multiplied(scale, each.definition),
            unit=scale,
        )
        for scale, name in SCALES.items()
        for each in every
    ]
