"""Fixed inputs, the same for every subject and seed, from which conventions are identified."""

from contextlib import suppress
from functools import cache
from itertools import islice, product

from enew.estimators.spec.exact import Undecidable, Undefined
from enew.estimators.spec.formula import Formula, Rows
from enew.estimators.spec.table import Table, as_tuples
from enew.properties.engine.draws import digits_of
from enew.properties.engine.plan import stream
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import CaseDraw, ColumnType, type_of
from enew.properties.metrics.families.family import FAMILIES

INTERFACE = {
    "at-threshold": ("negative", "positive"),
    "outside-0-1": ("as given", "sigmoid"),
    "layout": ("columns", "points"),
}
# In each, the choices differ on the first three rows, which is enough to move every ratio.
_WITNESS_TRUTH = (1, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0)
INTERFACE_WITNESSES = {
    name: Case(_WITNESS_TRUTH, (*[moot] * 3, *[high] * 3, low, high, *[low] * 6), threshold=0.5)
    for name, (moot, low, high) in {
        "at-threshold": (0.5, 0.25, 0.75),
        "outside-0-1": (0.25, -2.0, 3.0),
    }.items()
}

# Families on which accepted definitions part ways.
_TELLING = (
    "tied-scores",
    "one-class",
    "absent-class",
    "predicted-only-class",
    "never-predicted-class",
    "exact-0-and-1",
    "extreme-probabilities",
    "whole-weights",
)


@cache
def drawn(column: ColumnType, family: str, count: int) -> list[Case]:
    if not FAMILIES[family].draws(column):
        return []
    source = CaseDraw(digits_of(stream(0, f"probes/{column.name}/{family}")), column, True, 11)
    return [FAMILIES[family].case(source) for _ in range(count)]


def ordinary(formula: Formula) -> list[Case]:
    """Inputs with nothing hard about them."""
    return drawn(type_of(formula.domain), "ordinary", 12)


def of_every_family(formula: Formula) -> list[Case]:
    column = type_of(formula.domain)
    names = (id for id, each in FAMILIES.items() if each.draw and each.needs != "threshold")
    return [case for name in names for case in drawn(column, name, 4)]


def witness(formula: Formula, rows: Rows) -> Case:
    return type_of(formula.domain).case(*as_tuples([list(column) for column in rows]))


@cache
def _tiny(column: ColumnType) -> list[Case]:
    return list(islice(column.tables(), column.probed_tables))


def ever_undefined(formula: Formula) -> bool:
    first = {each.name: each.values[0] for each in formula.parameters}
    tiny = _tiny(type_of(formula.domain)) if formula.shape == "scalar" else ()
    tables = (Table(case.truth, case.output, case.mass, case.classes, first) for case in tiny)
    return any(isinstance(value, Undefined) for value in map(formula.definition, tables))


def undefined_causes(formula: Formula) -> list[str]:
    """Every cause for which some accepted definition has no value on a probe."""
    first = {each.name: each.values[0] for each in formula.parameters} | {"threshold": 0.5}
    cases = [case for group in telling(formula, weights=True) for case in group]
    causes = []
    definitions = [formula.definition, *(variant.definition for variant in formula.variants)]
    for case, definition in product(cases, definitions):
        with suppress(Undecidable):
            value = definition(Table(case.truth, case.output, case.mass, case.classes, first))
            causes += [value.cause] if isinstance(value, Undefined) else []
    return list(dict.fromkeys(causes))


def telling(formula: Formula, weights: bool) -> list[list[Case]]:
    """Groups of inputs that tell variants apart, and some on which the formula has no value."""
    column = type_of(formula.domain)
    names = [name for name in _TELLING if weights or name != "whole-weights"]
    families = [drawn(column, name, 4) for name in names]
    witnesses = [witness(formula, convention.witness) for convention in formula.conventions]
    return [witnesses, *families, column.probes(weights), _tiny(column)]
