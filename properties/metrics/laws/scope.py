"""Where a metric's laws are checked."""

from collections.abc import Callable, Iterable

from enew.estimators.spec.formula import Formula
from enew.properties.engine.law import Evidence, Law, law
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.records.subject import Capabilities

Scope = Callable[[Formula, Capabilities, MetricFamily], object]


def laws_on(
    family: MetricFamily, laws: Iterable[Law], formula: Formula, capabilities: Capabilities
) -> list[Law]:
    """Those that an implementation has to keep on this family."""
    if not family.meets(formula, capabilities):
        return []
    due = (each for each in laws if each.id not in formula.exempt)
    return [each for each in due if each.applies and each.applies(formula, capabilities, family)]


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


def relation(holds_for: Callable[[Formula], object]) -> Callable[[Callable[..., Evidence]], Law]:
    """As ``law``, for one that transforms an input, and holds for the formulas with some trait."""

    def in_scope(formula: Formula, capabilities: Capabilities, family: MetricFamily) -> object:
        is_cut = family.needs == "threshold"
        return (
            not is_cut
            and beside_the_definition(formula, capabilities, family)
            and holds_for(formula)
        )

    return law(applies=in_scope, costly=True)
