"""Fixed inputs, the same for every subject and seed, from which conventions are identified."""

from dataclasses import replace
from functools import cache
from itertools import islice

from enew.estimators.spec.exact import Table, Undefined
from enew.estimators.spec.formula import Formula, Inputs, Rows
from enew.properties.engine.plan import stream
from enew.properties.metrics.case import Case
from enew.properties.metrics.families import values as families
from enew.properties.metrics.families.corpus import seeded_draw
from enew.properties.metrics.families.family import FAMILIES

HABITS = {
    "at-threshold": ("negative", "positive"),
    "outside-0-1": ("as given", "sigmoid"),
    "layout": ("columns", "points"),
}
# In each, the choices differ on the first three rows, which is enough to move every ratio.
_WITNESS_TRUTH = (1, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0)
HABIT_WITNESSES = {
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
def _drawn(kind: Inputs, family: str, count: int) -> tuple[Case, ...]:
    draw = FAMILIES[family].draw
    if draw is None or kind not in FAMILIES[family].kinds:
        return ()
    source = replace(seeded_draw(stream(0, f"probes/{kind}/{family}"), kind, True), most_rows=11)
    return tuple(draw(source) for _ in range(count))


def ordinary(formula: Formula) -> list[Case]:
    """Inputs with nothing hard about them."""
    return list(_drawn(formula.inputs, "ordinary", 12))


def witness(rows: Rows) -> Case:
    truth, output = rows
    labels = all(isinstance(value, int) for value in output)
    classes = int(max(1, *truth, *output)) + 1 if labels else 2
    return Case(tuple(truth), tuple(output), classes=classes)


@cache
def _tiny(kind: Inputs) -> list[Case]:
    """The smallest of the exhaustive tables, among which is each cause of an undefined value."""
    source = seeded_draw(stream(0, "probes"), kind, True)
    return list(islice(families.exhaustive(source), 34 if kind == "labels" else 54))


def ever_undefined(formula: Formula) -> bool:
    tables = (Table(c.truth, c.output, c.mass, c.classes) for c in _tiny(formula.inputs))
    values = map(formula.definition, tables if formula.shape == "scalar" else ())
    return any(isinstance(value, Undefined) for value in values)


def telling(formula: Formula, weights: bool) -> list[list[Case]]:
    """Groups of inputs that tell variants apart, and some on which the formula has no value."""
    names = [name for name in _TELLING if weights or name != "whole-weights"]
    drawn = [list(_drawn(formula.inputs, name, 4)) for name in names]
    if weights and formula.inputs == "classes":
        # Class 2 is seen, but every one of its cells is empty.
        drawn.append([Case((0, 1, 1, 2), (0, 1, 0, 2), (1.0, 1.0, 1.0, 0.0), classes=3)])
    if formula.inputs == "probabilities":
        # Only on certain, right predictions does a guard's upper clip stand out.
        drawn.append([Case((0, 1), (0.0, 1.0))])
    if formula.inputs == "scores":
        # Rounded to float32, these scores are tied.
        drawn.append([Case((0, 1, 1), (0.3, 0.3 + gap, 0.7)) for gap in (1e-10, -1e-10)])
    return [list(map(witness, formula.witnesses.values())), *drawn, _tiny(formula.inputs)]
