"""Every formula, procedure and claim by id, and the judge that each belongs to."""

from functools import cache
from typing import Protocol

from enew.properties import metrics, procedures
from enew.properties.engine.plan import Unit
from enew.properties.records.errors import unknown
from enew.properties.records.run import Counterexample, Settings, Topic
from enew.properties.records.subject import Implementation


class Judge(Protocol):
    def units(self, implementation: Implementation, settings: Settings) -> list[Unit]: ...

    def replay(
        self,
        implementation: Implementation,
        check: str,
        counterexample: Counterexample,
        settings: Settings,
    ) -> Counterexample | None: ...


SIGNATURES = metrics.SIGNATURES | procedures.SIGNATURES
LAWS = procedures.LAWS | metrics.LAWS
FAMILIES = procedures.FAMILIES | metrics.FAMILIES
ALIASES = {alias: id for id, topic in metrics.topics().items() for alias in topic.aliases}


def judge_of(formula: str) -> Judge:
    if formula in metrics.SIGNATURES:
        return metrics
    return procedures


def formula_id(name: str) -> str:
    """The id of a formula that a subject can implement, given it or an alias."""
    id = ALIASES.get(name, name)
    if id not in SIGNATURES:
        raise unknown("formula", name, [*SIGNATURES, *ALIASES])
    return id


@cache
def topics(claims: bool = True) -> dict[str, Topic]:
    known = metrics.topics() | procedures.topics()
    if not claims:
        return known
    from enew.properties import theory

    return known | theory.topics()
