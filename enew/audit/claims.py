"""Is a stated number right to its printed digits and, if not, what would give it?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from enew.audit.alternatives import OF_THE_FILE, OF_THE_TOOL, alternatives
from enew.audit.predictions import Predictions
from enew.audit.selection import applicable
from enew.audit.thresholds import Thresholds, range_in_words
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.engine.tolerance import Tolerance, tolerance
from enew.properties.records.audit import Alternative, Claim
from enew.properties.records.errors import UsageError, unknown
from enew.reports.words import count

_TRUNCATED = "the last digit is cut off, not rounded"


@dataclass(frozen=True)
class Stated:
    formula: Formula
    text: str
    value: float
    last_digit: float
    """One unit in the last printed place."""
    model: str = ""
    """Empty for the first."""


def parse(claim: str) -> Stated:
    """FORMULA=VALUE, or FORMULA@MODEL=VALUE.

    >>> stated = parse("Recall=83.80%")
    >>> stated.formula.id, stated.value, stated.last_digit
    ('tpr', 0.838, 0.0001)
    """
    name, _, text = (part.strip() for part in claim.rpartition("="))
    name, _, model = name.partition("@")
    digits = text.lower().replace(",", ".").replace("−", "-").replace("undefined", "nan")
    malformed = UsageError(f"--claim {claim!r} is not FORMULA=VALUE, as in f1=0.84.")
    if not name:
        raise malformed
    try:
        value = Decimal(digits.removesuffix("%")).scaleb(-2 if digits.endswith("%") else 0)
    except ArithmeticError:
        raise malformed from None
    place = value.as_tuple().exponent
    unit = float(Decimal(1).scaleb(place)) if isinstance(place, int) else 0.0
    return Stated(_formula(name), text, float(value), unit, model)


def allowed(formula: Formula, data: Predictions, expected: float, precision: str) -> Tolerance:
    """The rounding error that a check would allow on this data."""
    table = data.table(formula)
    if not table or not math.isfinite(expected):
        return Tolerance(0.0, 0.0)
    try:
        return tolerance(formula, table, expected, precision, len(table.truth))
    except Undecidable:  # there are too many rows to work out how well the formula is conditioned
        plain = replace(formula, conditioning=None)
        return tolerance(plain, table, expected, precision, table.output.size)


class _Held:
    """A stated number, held against the data."""

    def __init__(self, stated: Stated, data: Predictions, rivals: Sequence[Predictions]) -> None:
        self.stated, self.data, self.rivals = stated, data, rivals
        self.formula = applicable(stated.formula, data)
        self.reference = data.value(self.formula)
        rounding = allowed(self.formula, data, self.reference, "float64").passes
        self.within = stated.last_digit / 2 + float(rounding)
        self.is_right = self.prints_as(self.reference)

    def prints_as(self, value: float) -> bool:
        return near(value, self.stated.value, self.within)

    @cached_property
    def of_the_file(self) -> list[Alternative]:
        """The right formula, on other rows or columns."""
        of_rivals = [
            Alternative(formula=self.formula.id, way=way, value=rival.value(self.formula))
            for rival in self.rivals
            for way in [f"the model is {rival.name}, not {self.data.name}"]
        ]
        return [*of_rivals, *alternatives(self.data, [self.formula], *OF_THE_FILE)]

    @cached_property
    def offered(self) -> list[Alternative]:
        """Each other way in which a tool may compute it, the likeliest first."""
        return [*self.of_the_file, *alternatives(self.data, [self.formula], *OF_THE_TOOL)]

    @cached_property
    def fitting(self) -> dict[str, Alternative]:
        found = {one.way: one for one in self.offered if self.prints_as(one.value)}
        shortfall = abs(self.reference) - abs(self.stated.value)
        if 0 < shortfall < self.stated.last_digit and self.reference * self.stated.value > 0:
            cut_off = Alternative(formula=self.formula.id, way=_TRUNCATED, value=self.reference)
            return {_TRUNCATED: cut_off, **found}
        return found

    def bears_out(self, way: str) -> bool:
        """A way that has no bearing on this formula leaves a right claim right."""
        unaffected = all(one.way != way for one in self.offered)
        return way in self.fitting or (self.is_right and unaffected)

    @property
    def has_a_threshold(self) -> bool:
        on_labels = self.formula.domain.output.holds in ("label", "class")
        return bool(on_labels and self.data.scores and self.formula.resampled)


def judge(stated: Stated, data: Predictions) -> Claim:
    return judge_together([stated], data)[0]


def judge_together(
    stated: Sequence[Stated], data: Predictions, rivals: Sequence[Predictions] = ()
) -> list[Claim]:
    """Claims about one model. The explanations that fit the most of them come first."""
    held = [_Held(one, data, rivals) for one in stated]
    by_threshold = _by_threshold(held)
    judged = []
    for one in held:
        claim = Claim(
            formula=one.formula.id,
            model=data.name if rivals else "",
            stated=one.stated.text,
            reference=one.reference,
            verdict="right",
        )
        judged.append(claim if one.is_right else explained(claim, _ranked(one, held, by_threshold)))
    return judged


def _ranked(
    one: _Held, held: list[_Held], by_threshold: dict[_Held, tuple[Alternative, bool]]
) -> list[Alternative]:
    found = [
        alternative.model_copy(update={"fits": sum(other.bears_out(way) for other in held)})
        for way, alternative in one.fitting.items()
    ]
    if one in by_threshold:
        # Another threshold is commoner than a mistake in the formula.
        alternative, is_telling = by_threshold[one]
        plain = {_TRUNCATED, *(each.way for each in one.of_the_file)}
        before = sum(each.way in plain for each in found)
        found.insert(before if is_telling else len(found), alternative)
    found.sort(key=lambda alternative: -(alternative.fits or 0))
    formulas = len({other.formula for other in held})  # no way gives two values of one
    fit_all = [alternative for alternative in found if (alternative.fits or 0) >= formulas]
    return fit_all or found


def _by_threshold(held: list[_Held]) -> dict[_Held, tuple[Alternative, bool]]:
    """For wrong claims, the thresholds at which they are right, and whether that says much."""
    movable = [one for one in held if one.has_a_threshold]
    if all(one.is_right for one in movable):
        return {}
    thresholds = Thresholds(movable[0].data)
    values = {one: thresholds.values(one.formula) for one in movable}
    hits = {one: np.abs(values[one] - one.stated.value) <= one.within for one in movable}
    together = np.sum(list(hits.values()), 0)
    unmoved = sum(one.is_right for one in held if one not in movable)
    found = {}
    for one in (one for one in movable if not one.is_right and hits[one].any()):
        most = int(together[hits[one]].max())
        cut, ends, others = thresholds.nearest_run(hits[one] & (together == most))
        is_telling = most > 1 or _share_reached(values[one], one.stated.last_digit) < 0.5
        way = f"the threshold is {range_in_words(*ends)}"
        way += f" (or in {count(others, 'other range')})" if others else ""
        way += "" if is_telling else ", though most values of so few digits have a threshold"
        value, fits = float(values[one][cut]), most + unmoved
        found[one] = (
            Alternative(formula=one.formula.id, way=way, value=value, fits=fits, thresholds=ends),
            is_telling,
        )
    return found


def _share_reached(values: Any, last_digit: float) -> float:
    """Of the numbers that could be printed within their range, how many some value prints as."""
    printed = np.unique(np.round(values[np.isfinite(values)] / last_digit))
    return float(len(printed) / max(np.ptp(printed) + 1, 1 / last_digit))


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


def _formula(name: str) -> Formula:
    known = {alias: f for f in FORMULAS.values() for alias in (f.id, *f.aliases)}
    formula = known.get(name.lower().replace("_", "-"))
    if not formula:
        raise unknown("formula", name, known)
    if formula.shape != "scalar":
        raise UsageError(f"--claim {formula.id}: this formula is not a single number.")
    return formula
