"""What a quick run of a whole library leaves to the standard effort.

The reference and the built-in libraries have hundreds of forms, and many share their code. A run
that names its checks, and any run on a user's own code, leaves nothing out.
"""

from collections.abc import Collection
from typing import NamedTuple

from enew import subjects
from enew.estimators.spec.formula import FORMULAS
from enew.properties.metrics.families.family import FAMILIES
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Settings
from enew.reports.words import count
from enew.run.tasks import Plan
from enew.subjects.source import Source

_AVERAGES = (
    *("macro", "micro", "weighted", "samples", "multioutput"),
    *("multilabel-macro", "multilabel-micro", "multilabel-weighted"),
)
_AVERAGED_FIRST = ("f1:", "r2:")
_OF_SIZES_AND_TYPES = {"large", "representation"}


class LeftOut(NamedTuple):
    checks: set[str]
    notes: list[str]
    """For the report's list of what was not tested."""


def left_out(source: Source, plan: Plan, settings: Settings) -> LeftOut:
    is_a_library = source.is_reference or source.spec in subjects.built_in()
    if settings.effort != "quick" or settings.only or source.formula or not is_a_library:
        return LeftOut(set(), [])
    metrics = [key for key, offer in plan.offers.items() if offer.formula in FORMULAS]
    averages = _further_averages(metrics) if source.is_reference else set()
    repeats = _further_forms(plan, [key for key in metrics if key not in averages])

    def is_left(check: CheckId) -> bool:
        if check.implementation in repeats and check.family in FAMILIES:
            return not _OF_SIZES_AND_TYPES.isdisjoint(FAMILIES[check.family].tags)
        return check.implementation in averages

    # A claim of the theory may have the id of a formula, but it has no owner.
    owned = (id for unit in plan.work if unit.owner for id in unit.checks)
    checks = {id for id in owned if is_left(CheckId.of(id))}
    return LeftOut(checks, _notes(averages, repeats))


def _further_averages(keys: list[str]) -> set[str]:
    """The reference averages every formula by one routine, so one formula tests each average."""
    first: dict[str, str] = {}
    further = set()
    for key in sorted(keys, key=lambda key: not key.startswith(_AVERAGED_FIRST)):
        average = key.partition(":")[2]
        if average in _AVERAGES and first.setdefault(average, key) != key:
            further.add(key)
    return further


def _further_forms(plan: Plan, keys: list[str]) -> set[str]:
    """Those that differ from an earlier form only in an option, such as the average.

    The reference's formulas all count as forms of one, since the same routines read their input.
    """
    first: dict[object, str] = {}
    further = set()
    for key in keys:
        formula, call = FORMULAS[plan.offers[key].formula], plan.info.calls[key]
        code = (call, formula.id.partition(":")[0]) if call else None
        takes = formula.domain, tuple(each.name for each in formula.parameters)
        if first.setdefault((code, takes), key) != key:
            further.add(key)
    return further


def _notes(averages: Collection[str], repeats: Collection[str]) -> list[str]:
    notes = []
    if averages:
        further = count(len(averages), "further average")
        notes.append(f"{further} over classes, labels or targets, such as {min(averages)}.")
    if repeats:
        notes.append(
            f"Other sizes and types of input for {count(len(repeats), 'formula')}, such as"
            f" {min(repeats)}, because each shares its code with a formula that met them."
        )
    return [f"{note} Standard effort checks them." for note in notes]
