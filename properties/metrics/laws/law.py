"""A law: one claim about an implementation, and where it applies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.records.subject import Capabilities

Test = Callable[[Oracle, Case], Judgement | None]
Scope = Callable[[Formula, Capabilities, MetricFamily], object]


@dataclass(frozen=True)
class MetricLaw:
    id: str
    claim: str
    test: Test
    applies: Scope
    costly: bool
    """It asks the subject about further inputs, so it runs on only part of a corpus."""


LAWS: dict[str, MetricLaw] = {}


def laws_on(
    family: MetricFamily, laws: Iterable[MetricLaw], formula: Formula, capabilities: Capabilities
) -> list[MetricLaw]:
    """Those that an implementation has to keep on this family."""
    due = (law for law in laws if law.id not in formula.exempt)
    if not family.meets(formula, capabilities):
        return []
    return [law for law in due if law.applies(formula, capabilities, family)]


def law(applies: Scope, *, costly: bool = False, id: str = "") -> Callable[[Test], Test]:
    """Declare a law. The function's name is its id, and its docstring is its claim."""

    def declare(test: Test) -> Test:
        name = id or test.__name__.replace("_", "-")
        LAWS[name] = MetricLaw(name, test.__doc__ or "", test, applies, costly)
        return test

    return declare


def on_base_domain(family: MetricFamily) -> bool:
    return not family.form and "streams" not in family.tags and "mixed" not in family.tags


def beside_the_definition(
    formula: Formula, capabilities: Capabilities, family: MetricFamily
) -> bool:
    """The scope of a law that follows from the definition.

    A subject that meets an exact definition cannot break such a law, so it is spared. The law
    tests the definitions themselves, on the reference, and stands in where there is none.
    """
    if "laws-only" in formula.traits:
        return on_base_domain(family)
    return "mixed" in family.tags and (capabilities.is_reference or "users" in formula.traits)


def relation(applies: Callable[[Formula], object] = lambda formula: True) -> Callable[[Test], Test]:
    """Declare a law that transforms an input, for the formulas with some trait."""

    def in_scope(formula: Formula, capabilities: Capabilities, family: MetricFamily) -> object:
        return beside_the_definition(formula, capabilities, family) and applies(formula)

    def declare(test: Test) -> Test:
        @wraps(test)
        def unless_cut(oracle: Oracle, case: Case) -> Judgement | None:
            return test(oracle, case) if case.threshold is None else None

        return law(in_scope, costly=True)(unless_cut)

    return declare


def first_broken(*judgements: Judgement | None) -> Judgement | None:
    given = [judgement for judgement in judgements if judgement]
    # An excused failure comes before a right answer, or its check would not go to its finding.
    return max(given, key=lambda j: (j.severity, bool(j.accepted), j.share), default=None)
