"""Is a stated number right to its printed digits and, if not, what would give it?"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from enew.audit.alternatives import alternatives
from enew.audit.predictions import NEEDS, Predictions
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.engine.tolerance import tolerance
from enew.properties.records.audit import Alternative, Claim
from enew.properties.records.errors import UsageError, unknown


@dataclass(frozen=True)
class Stated:
    formula: Formula
    text: str
    value: float
    last_digit: float
    """One unit in the last printed place."""


def parse(claim: str) -> Stated:
    """FORMULA=VALUE.

    >>> stated = parse("Recall=83.80%")
    >>> stated.formula.id, stated.value, stated.last_digit
    ('tpr', 0.838, 0.0001)
    """
    name, _, text = (part.strip() for part in claim.partition("="))
    digits = text.lower().replace(",", ".").replace("−", "-").replace("undefined", "nan")
    try:
        value = Decimal(digits.removesuffix("%")).scaleb(-2 if digits.endswith("%") else 0)
    except ArithmeticError:
        raise UsageError(f"--claim {claim!r} is not FORMULA=VALUE, as in f1=0.84.") from None
    place = value.as_tuple().exponent
    unit = float(Decimal(1).scaleb(place)) if isinstance(place, int) else 0.0
    return Stated(_formula(name), text, float(value), unit)


def judge(stated: Stated, data: Predictions) -> Claim:
    formula = applicable(stated.formula, data)
    reference = data.value(formula)
    table = data.table(formula)
    assert table
    slack = 0.0
    if math.isfinite(reference):
        slack = float(tolerance(formula, table, reference, "float64", len(table.truth)).passes)

    def prints_as(value: float) -> bool:
        return near(value, stated.value, stated.last_digit / 2 + slack)

    claim = Claim(formula=formula.id, stated=stated.text, reference=reference, verdict="right")
    if prints_as(reference):
        return claim
    found = explanations(formula, data, prints_as)
    if 0 < abs(reference) - abs(stated.value) < stated.last_digit and reference * stated.value > 0:
        way = "the last digit is cut off, not rounded"
        found.insert(0, Alternative(formula=formula.id, way=way, value=reference))
    return explained(claim, found)


def explanations(
    formula: Formula, data: Predictions, fits: Callable[[float], bool]
) -> list[Alternative]:
    found = {one.way: one for one in alternatives(data, [formula]) if fits(one.value)}
    return list(found.values())


def explained(claim: Claim, found: list[Alternative]) -> Claim:
    verdict = "explained" if found else "unexplained"
    return claim.model_copy(update={"verdict": verdict, "explanations": found})


def near(first: float, second: float, within: float) -> bool:
    if math.isfinite(first) and math.isfinite(second):
        return abs(first - second) <= within
    return first == second or (math.isnan(first) and math.isnan(second))


def applicable(formula: Formula, data: Predictions) -> Formula:
    """The formula, or its form for this number of classes."""
    offered = {one.id: one for one in data.claimable()}
    for name in (formula.id, f"{formula.id}:multiclass", formula.id.removesuffix(":multiclass")):
        if name in offered:
            return offered[name]
    if f"{formula.id}:macro" in offered:
        raise UsageError(
            f"--claim {formula.id}: with {len(data.classes)} classes, say which average: "
            f"{formula.id}:macro, {formula.id}:micro or {formula.id}:weighted."
        )
    needs = NEEDS.get(formula.domain, "columns that an audit does not read")
    raise UsageError(f"--claim {formula.id} needs {needs}.")


def _formula(name: str) -> Formula:
    known = {alias: f for f in FORMULAS.values() for alias in (f.id, *f.aliases)}
    formula = known.get(name.lower().replace("_", "-"))
    if not formula:
        raise unknown("formula", name, known)
    if formula.shape != "scalar" or formula.parameters:
        why = f"needs {formula.signature[-1]}" if formula.parameters else "is not a single number"
        raise UsageError(f"--claim {formula.id}: this formula {why}, so it cannot be audited.")
    return formula
