"""The conventions for items with equal scores, which every formula on a ranking shares."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from enew.estimators.spec.exact import Exact
from enew.estimators.spec.formula import Standing, Variant
from enew.estimators.spec.mistakes import Definition
from enew.estimators.spec.table import Table

Tied = Callable[[str], Definition]
"""A formula, given how ties are settled: "averaged", "in favour" or "against"."""
TIES = {
    "averaged": "tied items share their ranks",
    "in favour": "the better of two tied items comes first",
    "against": "the better of two tied items comes last",
    "in some order": "tied items come in some order",
}


_OBJECTIONS = {
    "in favour": "The truth settles ties, so a model that gives every item the same score gets"
    " the best possible value. Break ties without looking at the truth, or average over them.",
    "against": "The truth settles ties, so a model with tied scores gets a lower value than any"
    " user of its ranking would see.",
}


def doubting(variants: list[Variant], standings: Mapping[str, Standing]) -> list[Variant]:
    """The same variants, with these standings for the ways to settle ties by the truth."""
    doubted = []
    for variant in variants:
        ties = variant.choices["ties"]
        if ties in standings:
            objection = ("ties", _OBJECTIONS[ties])
            variant = replace(variant, standing=standings[ties], objection=objection)
        doubted.append(variant)
    return doubted


def tie_variants(formula: Tied, **choices: str) -> list[Variant]:
    """In some order, the answer may lie anywhere between those of the best and the worst."""

    def between(combine: Callable[[Fraction, Fraction], Fraction]) -> Definition:
        def definition(table: Table) -> Exact:
            best, worst = formula("in favour")(table), formula("against")(table)
            if isinstance(best, Fraction) and isinstance(worst, Fraction):
                return combine(best, worst) / 2
            return best

        return definition

    settled = [Variant(choices | {"ties": ties}, formula(ties)) for ties in list(TIES)[:3]]
    middle, reach = between(lambda a, b: a + b), between(lambda a, b: abs(a - b))
    return [*settled, Variant(choices | {"ties": "in some order"}, middle, slack=reach)]


def tied_groups(table: Table, ties: str) -> list[list[int]]:
    """The truths of the items that share a rank, from the highest score down."""
    sign = -1 if ties == "against" else 1
    items = sorted(table, key=lambda item: (item[1], sign * item[0]), reverse=True)
    if ties != "averaged":
        return [[truth] for truth, _, _ in items]
    return [[truth for truth, _, _ in tied] for _, tied in groupby(items, lambda item: item[1])]
