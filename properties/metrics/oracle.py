"""Asks one implementation, and holds each answer against the value that is right for it."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from enew.estimators.spec.exact import Exact, ExactCurve, Undecidable, Undefined
from enew.estimators.spec.mistakes import Definition
from enew.properties.engine.tolerance import Tolerance, rounding, tolerance
from enew.properties.metrics import answers, curve_points, narrowing, probes
from enew.properties.metrics.assumptions import Conventions, undefined_name
from enew.properties.metrics.calls import Caller, MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.feeds import feed_of
from enew.properties.records.base import as_data
from enew.properties.records.run import Method
from enew.properties.records.subject import Answer

Fault = Literal["value", "precision", "crash", "refusal", "undefined", "mutation", "invalid"]
Change = Callable[[Any], Any]
"""A linear function of an answer."""
SLIGHT = 0.005
_SLIPS = ("IndexError", "KeyError", "RuntimeError", "TypeError")
_REMEMBERED = 2000


class Requirement(NamedTuple):
    """What a law asks for, where no right value is known to show in its place."""

    text: str
    data: dict[str, Any]
    """For the script that reproduces the failure."""
    got: Any


@dataclass(frozen=True)
class Judgement:
    """A law's view of one case. A law that does not apply to a case gives None instead."""

    verdict: Literal["pass", "warn", "fail"]
    case: Case
    """The input whose answer is at fault."""
    expected: Exact
    share: float = 0.0
    """The error, as a share of the tolerance."""
    tolerance: float | None = None
    fault: Fault = "value"
    note: str = ""
    obvious: bool = True
    """The error shows in the first digits. A reader is better persuaded by such a case."""
    requirement: Requirement | None = None
    error: float = math.inf
    """Of a wrong value, as a share of the right one or of 1, whichever is larger."""
    accepted: str = ""
    """On a pass: the id of the accepted finding that explains the wrong answer."""

    @property
    def holds(self) -> bool:
        return self.verdict == "pass"

    @property
    def severity(self) -> tuple[int, bool]:
        return ("pass", "warn", "fail").index(self.verdict), self.obvious and not self.holds


class Oracle:
    method: Method = "exact"

    def __init__(self, calls: MetricCalls, conventions: Conventions) -> None:
        self.calls, self.caller, self.conventions = calls, calls.caller, conventions
        self.formula, self.capabilities = conventions.formula, calls.caller.capabilities
        self.column = calls.caller.column
        self._exact: dict[Case, Exact | None] = {}
        self._judged: dict[Case, Judgement | None] = {}
        self.excuse: Callable[[Judgement], str] = lambda judgement: ""

    def excusing(self, excuse: Callable[[Judgement], str]) -> "Oracle":
        """One that passes each wrong answer for which ``excuse`` gives a finding's id."""
        other = copy.copy(self)
        other.excuse, other._judged = excuse, {}
        vars(other).pop("_kept", None)  # what was worked out from the other judgements
        return other

    def excused(self, judgement: Judgement | None) -> Judgement | None:
        if judgement and not judgement.holds and (id := self.excuse(judgement)):
            return replace(judgement, verdict="pass", accepted=id)
        return judgement

    def prepare(self, case: Case) -> Case:
        """The case as this implementation can take it. The definition gets the same values."""
        if "per-row" in self.formula.traits or not self.formula.domain.by_row:
            case = replace(case, counts=None, weights=None)
        if case.weights and "sample_weight" not in self.capabilities.takes:
            case = replace(case, weights=None)
        case = completed(self.caller, case)
        single = "float32" in (self.conventions.precision, case.form)
        if self.conventions.weights_in_float32:
            case = replace(case, weights=case.in_float32().weights)
        return case.in_float32() if single else case

    def why_nothing_was_judged(self) -> str:
        within = " within the declared domain" if self.capabilities.domain else ""
        return f"none of the inputs that were tried{within} is one to which the law applies"

    def is_in_its_domain(self, case: Case) -> bool:
        return narrowing.is_inside(self.caller, case, self.capabilities.conditions)

    def ask(self, case: Case) -> Answer:
        return self.calls.ask(case)

    def evaluate(self, definition: Definition, case: Case) -> Exact | None:
        try:
            return definition(self.conventions.table(case))
        except Undecidable:
            return None

    def exact(self, case: Case) -> Exact | None:
        plain = case.but(form=None, feed=None, zero_division=None)
        if plain not in self._exact:
            self._exact[plain] = self.evaluate(self.conventions.variant.definition, plain)
        return self._exact[plain]

    def is_defined(self, case: Case) -> bool:
        exact = self.exact(case)
        if isinstance(exact, Undefined):
            return exact.otherwise is not None
        return exact is not None

    def judge(self, case: Case) -> Judgement | None:
        """The answer against the exact value, or against the stand-ins where there is none."""
        if case not in self._judged:
            if len(self._judged) >= _REMEMBERED:
                self._judged.clear()
                self._exact.clear()
            self._judged[case] = self.excused(self._judge(case))
        return self._judged[case]

    def _judge(self, case: Case) -> Judgement | None:
        if not self.caller.fits_its_form(case) or self._refuses_an_extreme(case):
            return None
        judgement = self.against(case, self.exact(case))
        if judgement is None or judgement.holds:
            return judgement
        if case.weights and not all(case.weights):
            # Whether a row of weight 0 counts as seen is a matter of taste.
            weighed = case.take([i for i, weight in enumerate(case.weights) if weight])
            lenient = self.against(case, self.exact(weighed))
            if lenient is None or lenient.holds:
                return lenient
        if self.conventions.unguessed:
            judgement = self._without_guessing(judgement, self.conventions.unguessed)
            if judgement.holds:
                return judgement
        if self._takes_another_stand_in(case):
            judgement = replace(judgement, verdict="warn")
        if case.form is None or self._accepts(case.form):
            return judgement
        raised = self.ask(case).raised
        if raised and not raised.fatal:
            return replace(judgement, verdict="pass", share=0.0)
        return replace(judgement, verdict="warn")

    def _without_guessing(self, judgement: Judgement, unguessed: Definition) -> Judgement:
        """Nobody is accused by a guess. Where the formula has a value of its own, that counts."""
        own = self.evaluate(unguessed, judgement.case)
        if own is None or isinstance(own, Undefined):
            return judgement
        return self.against(judgement.case, own) or judgement

    def _refuses_an_extreme(self, case: Case) -> bool:
        """A library may rule out a β of 0, say."""
        given = dict(case.parameters)
        if not any(given[each.name] in each.extremes for each in self.formula.parameters):
            return False
        raised = self.ask(case).raised
        return bool(raised and raised.refusal)

    def _takes_another_stand_in(self, case: Case) -> bool:
        """A part of a matrix has no value, and gets another usual one than on the probes."""
        if not self.formula.domain.output.wide or self.ask(case).raised:
            return False
        found = self.conventions.formula.choices | dict(self.conventions.variant.choices)
        for variant in self.formula.variants:
            differs = [k for k, choice in variant.choices.items() if choice != found.get(k)]
            if len(differs) == 1 and differs[0].startswith("undefined-"):
                value = self.evaluate(variant.definition, case)
                if (
                    isinstance(value, Fraction)
                    and (other := self.against(case, value))
                    and other.holds
                ):
                    return True
        return False

    def _accepts(self, form: str) -> bool:
        accepts = {*self.capabilities.accepts, *(["series"] if self.calls.only_series else [])}
        return form.removeprefix("shuffled-") in accepts or form in accepts

    def refuses_the_size(self, case: Case) -> bool:
        """It takes an everyday input, but not the same rows repeated to the size of this one."""
        fewest = self.prepare(min(probes.ordinary(self.formula), key=lambda probe: probe.rows))
        if case.rows <= fewest.rows + 1 or self.ask(fewest.scaled_to(fewest.rows + 1)).raised:
            return False
        raised = self.ask(fewest.scaled_to(case.rows)).raised
        return bool(raised and raised.refusal)

    def against(self, case: Case, expected: Exact | None) -> Judgement | None:
        if expected is None or not self.is_in_its_domain(case):
            return None
        if isinstance(expected, Undefined):
            return self._against_undefined(case, expected)
        answer = self.ask(case)
        if answer.raised:
            refusal = answer.raised.refusal and case.form is None
            judgement = Judgement("fail", case, expected, fault="refusal" if refusal else "crash")
            allowed = np.max(self.allowed(case, expected).passes)
        else:
            judgement = self.grade(case, expected, self._error(answer, expected))
            allowed = judgement.tolerance
        # Where rounding may leave a sound algorithm no value at all, nothing can be asked of it.
        return None if allowed == math.inf else judgement

    def grade(self, case: Case, expected: Exact, error: NDArray[Any] | float) -> Judgement:
        allowed = self.allowed(case, expected)
        if (
            isinstance(error, float)
            and isinstance(limit := allowed.passes, float)
            and error <= limit
        ):
            return Judgement("pass", case, expected, float(error / (limit or 1)), float(limit))
        widest = float(np.max(allowed.passes))
        if np.all(error <= allowed.passes):
            share = float(np.max(error / np.where(allowed.passes, allowed.passes, 1)))
            return Judgement("pass", case, expected, share, widest)
        size = 1.0 if isinstance(expected, ExactCurve) else np.abs(as_floats(expected))
        slight = isinstance(expected, Fraction) and bool(np.all(error < SLIGHT * size))
        largest = float(
            np.max(np.nan_to_num(error / np.maximum(size, 1), nan=math.inf, posinf=math.inf))
        )
        broken = Judgement("fail", case, expected, obvious=not slight, error=largest)
        if np.all(error <= allowed.fails):
            return replace(broken, verdict="warn", tolerance=widest, fault="precision")
        return replace(broken, tolerance=float(np.max(allowed.fails)))

    def allowed(self, case: Case, expected: Exact) -> Tolerance:
        size = 1.0 if isinstance(expected, ExactCurve | Undefined) else as_floats(expected)
        declared = (self.capabilities.tolerance or 0.0) * np.maximum(1, np.abs(size))
        if "counts" in self.formula.traits and case.weights is None:
            return Tolerance(declared, declared)
        rows, updates = case.rows, len(feed_of(case).moves(case)) if case.feed else 0
        if case.feed == "long" and self.column.adds_exactly:
            rows = updates = 0
        # Float32 holds these counts exactly, so there a float32 step explains no error.
        counted = self.column.adds_exactly and not case.weights
        hidden_step = not counted or "multiplies-counts" in self.formula.traits
        table, variant = self.conventions.table(case), self.conventions.variant
        allowed = tolerance(
            self.formula,
            table,
            size / variant.unit,
            self.conventions.precision_for(case),
            rows,
            updates,
            float32_step=hidden_step and not self.conventions.declared_precision,
        )
        slack = variant.slack(table) if variant.slack else 0
        return allowed.widened(
            variant.unit, declared + (float(slack) if isinstance(slack, Fraction) else 0)
        )

    def _error(self, answer: Answer, expected: Exact) -> NDArray[Any] | float:
        return distance(
            answer.value, expected, self.conventions.interface.get("layout") == "points"
        )

    def read_curve(self, answer: Answer, curve: ExactCurve) -> tuple[Any, Any] | None:
        by_point = self.conventions.interface.get("layout") == "points"
        return curve_points.read(answer.value, curve, by_point)

    def stand_in(self, case: Case) -> str:
        return answers.stand_in(self.ask(case), rounding(0, self.conventions.precision))

    def _against_undefined(self, case: Case, undefined: Undefined) -> Judgement | None:
        raised = self.ask(case).raised
        if self.ask(case).fatal:
            return Judgement("fail", case, undefined, fault="crash")
        if self.formula.shape != "scalar":
            return None
        if raised and raised.type in _SLIPS and "undefined-class" in self.formula.choices:
            # A variant may divide by an absent class's 0 rows, but not trip over the class.
            literal = self.evaluate(self.formula.definition, case)
            if isinstance(literal, Fraction):
                return Judgement("fail", case, literal, fault="crash")
        got = self.stand_in(case)
        if undefined.otherwise is not None:
            if got not in ("NaN", "raises"):
                return self.against(case, undefined.otherwise)
            return Judgement("pass", case, undefined)
        return self._against_stand_ins(case, undefined, got)

    def _against_stand_ins(self, case: Case, undefined: Undefined, got: str) -> Judgement:
        """The answer must be the declared one, or else a usual one, and the same each time."""
        usual = self.conventions.undefined.get(undefined.cause)
        if usual and usual == self.capabilities.conventions.get(undefined_name(undefined.cause)):
            declared = replace(undefined, answers=(usual,))
            if got == usual:
                return Judgement("pass", case, declared)
            return Judgement("fail", case, declared, fault="undefined")
        any_usual = replace(undefined, answers=("NaN", "raises", *undefined.answers))
        if got not in any_usual.answers:
            value = answers.number(self.ask(case))
            if undefined.least is not None and value is not None and value < undefined.least:
                note = (
                    "its limit is infinite, and this answer makes a hopeless prediction look good."
                )
                return Judgement("fail", case, any_usual, fault="undefined", note=note)
            return Judgement("warn", case, any_usual, fault="undefined")
        if usual in (None, got):
            return Judgement("pass", case, any_usual)
        assert usual
        does = "raises an error" if usual == "raises" else f"returns {usual}"
        note = f"on other such inputs it {does}, but not on this one."
        as_elsewhere = replace(undefined, answers=(usual,))
        return Judgement("warn", case, as_elsewhere, fault="undefined", note=note)

    def predicts(self, case: Case, value: Exact | None) -> Judgement | None:
        """The answer against what a law says it is, unless the subject's variant says otherwise."""
        exact = self.exact(case)
        if isinstance(value, Undefined) or isinstance(exact, Undefined | None) or value is None:
            return None
        if not self.conventions.is_reference and not self._agree(case, value, exact):
            return None
        return None if self._refuses_an_extreme(case) else self.against(case, value)

    def _agree(self, case: Case, first: Exact, second: Exact) -> bool:
        if isinstance(first, ExactCurve) or isinstance(second, ExactCurve):
            return True
        a, b = as_floats(first), as_floats(second)
        return np.shape(a) == np.shape(b) and self.grade(case, first, np.abs(a - b) * 2).holds

    def related(
        self, case: Case, other: Case, how: str, change: Change = lambda x: x
    ) -> Judgement | None:
        """The answer on ``other`` must be ``change`` of the answer on ``case``."""
        if other == case or other != self.prepare(other):
            return None
        before, after = self.judge(case), self.judge(other)
        if not before or not after or self.ask(case).raised:
            return None
        if before.accepted or after.accepted:
            return before if before.accepted else after
        if isinstance(before.expected, Undefined) or isinstance(after.expected, Undefined):
            return None
        if isinstance(before.expected, ExactCurve):
            return replace(after, note=how) if before.holds else None
        image = change(as_floats(before.expected))
        if not self.conventions.is_reference and not self._agree(other, after.expected, image):
            return None
        first = answers.floats(self.ask(case).value)
        if first is None or not np.isfinite(first).all() or first.size != np.size(image):
            return None
        moved = self._error(self.ask(other), change(first))
        # Each of the two answers may be off by its own tolerance.
        slack = np.max(np.abs(change(before.tolerance or 0.0) - change(0.0)))
        judgement = self.grade(other, after.expected, np.maximum(moved - slack, 0))
        if judgement.holds or (after.holds and before.holds and not self.conventions.is_reference):
            return replace(judgement, verdict="pass")
        culprit = after if not after.holds else before if not before.holds else None
        return self.unrelated(case, other, how, change, culprit or judgement, bool(culprit))

    def unrelated(
        self, case: Case, other: Case, how: str, change: Change, judgement: Judgement, wrong: bool
    ) -> Judgement:
        """Describe a broken relation. Unless one answer is ``wrong``, only the two show it."""
        first, second = (answers.stored(self.ask(each)) for each in (case, other))
        due = as_data(change(answers.floats(first)))
        note = f"{how} should give {due}, but gives {second}"
        if due == first:
            note = f"{how} should not change the answer, but takes it from {first} to {second}"
        judgement = replace(judgement, note=note)
        if wrong:
            return judgement
        data = {"after": self.caller.stored(other), "plus": change(0)}
        data["times"] = change(1) - change(0)
        text = f"{due} after {how}"
        return replace(judgement, case=case, requirement=Requirement(text, data, second))


def completed(caller: Caller, case: Case) -> Case:
    """Fit a case to the subject's max_rows and domain, and add the parameters that it lacks."""
    formula = caller.formula
    if case.rows > (most := caller.capabilities.max_rows or case.rows):
        case = case.with_rows(most)
    if formula.parameters:
        usual = {p.name: p.values[case.rows % len(p.values)] for p in formula.parameters}
        chosen = usual | dict(case.parameters) | caller.defaults
        case = case.but(parameters=tuple(chosen.items()))
    return narrowing.moved_inside(
        caller, caller.column.fitted(case), caller.capabilities.conditions
    )


def distance(value: Any, expected: Exact, by_point: bool = False) -> NDArray[Any] | float:
    """Infinite where the value has another shape. ``by_point`` is a curve's layout."""
    if isinstance(value, float) and isinstance(expected, Fraction):
        return abs(value - float(expected))
    if isinstance(expected, ExactCurve):
        curve = curve_points.read(value, expected, by_point)
        return curve_points.distance(curve[0], expected) if curve else math.inf
    got, exact = answers.floats(value), as_floats(expected)
    if got is None or np.squeeze(got).shape != np.squeeze(exact).shape:
        return math.inf
    return np.asarray(np.abs(got.reshape(np.shape(exact)) - exact))


def as_floats(exact: Any) -> Any:
    return float(exact) if isinstance(exact, Fraction | int) else np.asarray(exact, np.float64)
