"""The families that Hypothesis explores: hard inputs combined, and sequences of calls."""

from collections.abc import Callable
from dataclasses import replace

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case, flat, mapped
from enew.properties.metrics.columns import CaseDraw
from enew.properties.metrics.families.family import FAMILIES, MetricFamily, family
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
    "awkward-sizes": _longer,
    "tiny-gaps": _closer_together,
    "large-offset": _further_from_zero,
}


def _joined(first: Case, second: Case) -> Case:
    def shape(case: Case) -> object:
        return case.classes, case.threshold, case.counts, len(flat(case.output[:1]))

    if shape(first) != shape(second) or first.counts:
        return first
    return replace(first, truth=first.truth + second.truth, output=first.output + second.output)


def _usable(formula: Formula, capabilities: Capabilities) -> list[MetricFamily]:
    return [
        each
        for each in FAMILIES.values()
        if each.meets(formula, capabilities)
        and capabilities.why_excluded("definition", each.id) is None
    ]


@family(kind="searched", tags=("relations",))
def search(d: CaseDraw, formula: Formula, capabilities: Capabilities) -> Case:
    """Hypothesis combines the other families' hazards, and steers towards the largest error."""
    usable = _usable(formula, capabilities)
    weighted = [each for each in usable if each.needs == "sample_weight"]
    plain = [each for each in usable if each.draw and each not in weighted] or [
        FAMILIES["ordinary"]
    ]
    case = d.choice(plain).case(d)
    if d.integer(0, 2) == 2:
        case = _joined(case, d.choice(plain).case(d))
    if weighted and d.integer(0, 2):
        levels = d.choice(weighted).case(d).weights or (1.0,)
        weights = (max(levels), *d.choices(levels, len(case.truth) - 1))
        case = replace(case, weights=weights)
    dials = [each.id for each in usable if each.id in _DIALS and d.type in (each.types or [d.type])]
    # The dials are drawn last, which is where Hypothesis starts to climb.
    for id in [id for id in dials if d.integer(0, 2) == 2]:
        case = _DIALS[id](d, case)
    return case


_CALLS = {
    "batches": ("a.update", "a.update"),
    "repeatable": ("a.compute", "a.compute"),
    "reset": ("a.reset",),
    "merge": (
        "b.update",
        "b.update",
        "a.merge.b",
        "a.merge.b",
        "c.update",
        "b.merge.c",
        "a.merge.c",
    ),
}
"""By the law that covers them, each as often as it should be drawn."""


@family(kind="searched", tags=("streams",))
def call_sequences(d: CaseDraw, formula: Formula, capabilities: Capabilities) -> Case:
    """Hypothesis orders calls of update, compute, merge and reset on up to three instances."""
    laws = {"batches", "repeatable", *capabilities.methods} & set(_CALLS)
    laws = {law for law in laws if capabilities.why_excluded(law, "ordinary") is None}
    calls = [call for law in _CALLS if law in laws for call in _CALLS[law]]
    if "merge" in laws:
        calls += [call.replace("a.", "b.") for call in ("a.compute", "a.reset") if call in calls]
    sequence = d.choices(calls or _CALLS["batches"], d.integer(3, 14))
    return replace(d.ordinary(24), feed=" ".join(sequence))
