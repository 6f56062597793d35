"""The families that Hypothesis explores: hard inputs combined, and sequences of calls."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from enew.estimators.spec.formula import Formula
from enew.properties.engine.draws import digits_of
from enew.properties.metrics.case import Case, flat, mapped
from enew.properties.metrics.columns import CaseDraw
from enew.properties.metrics.families.family import FAMILIES, MetricFamily, families_for, family
from enew.properties.metrics.feeds import INSTANCES
from enew.properties.records.subject import Capabilities


def _further_from_zero(d: CaseDraw, case: Case) -> Case:
    values = flat(case.truth) + flat(case.output)
    room = 10 ** (4 if d.single else 10) * (max(values) - min(values))
    offset = (10 ** d.integer(0, 4 if d.single else 10) - 1) * (max(values) - min(values))
    return case.with_values(lambda v: v + offset) if max(map(abs, values)) * 1e3 < room else case


def _closer_together(d: CaseDraw, case: Case) -> Case:
    factor = 2.0 ** -d.integer(0, 12 if d.single else 36)
    return replace(case, output=mapped(lambda score: 0.5 + (score - 0.5) * factor, case.output))


def _longer(d: CaseDraw, case: Case) -> Case:
    return case.scaled_to(case.rows + d.integer(0, 99) + 100 * d.integer(0, 9))


# Each stands for a family, and takes that family's hazard from none to extreme by one number.
_DIALS: dict[str, Callable[[CaseDraw, Case], Case]] = {
    "every-size": _longer,
    "tiny-gaps": _closer_together,
    "large-offset": _further_from_zero,
}


@family(kind="searched", tags=("everyday",))
def search(formula: Formula, capabilities: Capabilities) -> Callable[[CaseDraw], Case]:
    """Hypothesis combines the other families' hazards, and steers towards the largest error."""
    return partial(_combined, families_for(formula, capabilities))


def _combined(usable: list[MetricFamily], d: CaseDraw) -> Case:
    drawn = [each for each in usable if each.draw]
    weighted = [each for each in drawn if each.needs == "sample_weight"]
    plain = [each for each in drawn if each not in weighted] or [FAMILIES["ordinary"]]
    case = d.choice(plain).case(d)
    if d.integer(0, 2) == 2:
        second = d.choice(plain).case(d)
        case = (second.classes == case.classes and case.joined(second)) or case
    if weighted and d.integer(0, 2) < 2:
        levels = d.choice(weighted).case(d).weights or (1.0,)
        weights = (max(levels), *d.choices(levels, len(case.truth) - 1))
        case = replace(case, weights=weights)
    dials = [each.id for each in usable if each.id in _DIALS and d.type in (each.types or [d.type])]
    # The dials are drawn last, which is where Hypothesis starts to climb.
    for id in [id for id in dials if not d.integer(0, 1)]:
        case = _DIALS[id](d, case)
    return case


def _history(d: CaseDraw, methods: list[str], instances: tuple[str, ...]) -> Iterator[str]:
    """Calls on the first instance. What it merges in has a history of its own."""
    on, others = instances[0], instances[1:]
    changes = [m for m in methods if m != "compute" and (others or m != "merge")]
    merged = False
    for method in ("update", *d.choices(changes, d.integer(len(others) // 2, 1 + len(others)))):
        if method != "merge":
            yield f"{on}.{method}"
        elif not merged or "reset" in methods:
            yield from [f"{others[0]}.reset"] if merged else []
            yield from _history(d, methods, others) if d.integer(0, 5) < 5 else []
            yield f"{on}.merge.{others[0]}"
            # What happens to the other one later shows whether the two now share their state.
            yield from (
                f"{others[0]}.{m}" for m in d.choices(changes, d.integer(0, 1)) if m != "merge"
            )
            merged = True
        if "compute" in methods and d.integer(0, 2) < 2:
            yield f"{on}.compute"


@family(kind="searched", tags=("streams",))
def call_sequences(formula: Formula, capabilities: Capabilities) -> Callable[[CaseDraw], Case]:
    """Hypothesis orders calls of update, compute, merge and reset on up to three instances."""
    methods = [
        method
        for method, law in {"merge": "merge", "reset": "reset", "compute": "repeatable"}.items()
        if method in capabilities.methods and capabilities.why_excluded(law, "ordinary") is None
    ]
    return partial(_with_calls, methods)


def _with_calls(methods: list[str], d: CaseDraw) -> Case:
    # The rows take a single draw, so that the search is spent on the calls.
    rows = replace(d, digits=digits_of(np.random.default_rng(d.integer(0, 3)))).ordinary(23)
    return replace(rows, feed=" ".join(_history(d, [*methods, "update"], INSTANCES)))
