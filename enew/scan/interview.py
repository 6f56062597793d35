"""Asks one candidate for its answers, and says what it computes.

Each way to call it is tried on each kind of input, until its answers match a formula's. The name
settles a doubt between matches. Where the name says one formula and the answers another, the
candidate is checked as what its name says.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from enew.estimators.spec import domain
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.formula import FORMULAS, Formula, Variant
from enew.properties.metrics import answers
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import type_of
from enew.properties.records.subject import Raised
from enew.scan.candidates import Candidate, Invocation, stem
from enew.scan.matching import KINDS, Reading, matches, mistake_in, probes, roughly_follows
from enew.scan.outcome import Match, Recognition
from enew.subjects.remote import Send, answer_in
from enew.worker.names import WEIGHTS, takes_predictions_first

_SECONDS = 5.0
_FIRST_SECONDS = 20.0
"""For a candidate's first call, which may import or compile something."""
_TRIAL = {"alpha": 0.75, "max_fpr": 0.5}
"""A parameter's value in the call that shows whether there is any answer."""
_USUAL_TRIAL = 2
_MOST_PARTS = 4
"""Of an answer such as (statistic, p) or (precision, recall, F, support)."""
_LEAST_SPREAD = 0.05
"""Answers that vary less from probe to probe would agree with anything."""
_OF_LABELS = (domain.LABELS, domain.CLASS_LABELS)
_BROKEN_CODE = ("ImportError", "ModuleNotFoundError", "NameError", "SyntaxError")
"""Exceptions that say nothing about the input: the function would raise them on any."""
_PLOTS = "it draws a plot"
_SHORTEST_NAME = 3
"""Two letters stand for too many things to accuse anybody: ME is the mean or the maximum error."""


class _GivenUp(Exception):
    """It hangs, exits or plots, and is not called again."""


class Interview:
    """One candidate's answers. ``plain`` keeps to calls that need no adapter."""

    def __init__(
        self, candidate: Candidate, send: Send, containers: list[str], plain: bool
    ) -> None:
        self.candidate, self._send, self._plain = candidate, send, plain
        self._containers = [c for c in containers if c != "rows" or candidate.methods]
        self._replies: dict[tuple[Invocation, Case], Any] = {}
        self._raised: list[Raised] = []
        self._doubt = ""

    def recognition(self) -> Recognition:
        try:
            return self._recognition()
        except _GivenUp as reason:
            is_a_metric = str(reason) != _PLOTS
            return Recognition(self.candidate, [], str(reason), "error" if is_a_metric else None)

    def _recognition(self) -> Recognition:
        best = next(filter(None, map(self._best, self._containers)), [])
        found, named = list(map(self._with_weights, best)), self.candidate.named_like
        if not found and (unrun := self._as_not_run()):
            return unrun
        if named and not found and self._is_as_named_by_class(named):
            words = f"it gives {named} for each class, and enew has no average of that"
            return Recognition(self.candidate, remark=words)
        if named and not any(match.is_as_named for match in found):
            return self._as_misnamed(named, found)
        unknown = self._doubt or "its answers are those of no formula that enew knows"
        return Recognition(self.candidate, found, "" if found else unknown)

    def _as_not_run(self) -> Recognition | None:
        """Most functions that only raise take other input. A broken one must not hide there."""
        for raised in self._raised:
            lacks_a_name = raised.type == "AttributeError" and raised.message.startswith("module ")
            if raised.type in _BROKEN_CODE or lacks_a_name:
                return Recognition(self.candidate, [], f"it {raised} ({raised.where})", "error")
        if any(value is not None for value in self._replies.values()):
            return None
        remark = f"it {self._raised[0]}" if self._raised else "it returns nothing"
        either_order = self.candidate.columns, self.candidate.columns[::-1]
        takes_predictions = any(map(takes_predictions_first, either_order))
        only_crashes = bool(self._raised) and not any(raised.refusal for raised in self._raised)
        # Any one of these signs is common in other functions, such as auc(x, y) for any curve.
        is_a_metric = sum((bool(self.candidate.named_like), takes_predictions, only_crashes)) >= 2
        return Recognition(self.candidate, [], remark, "error" if is_a_metric else None)

    def _as_misnamed(self, named: str, found: list[Match]) -> Recognition:
        """It is checked as what its name says, if it is seen to take that formula's input."""
        name = self.candidate.name
        is_vague = name.isalpha() and len(name) < _SHORTEST_NAME
        wrong = None if is_vague else self._wrong_form_of(named, found)
        if wrong:
            match, instead = wrong
            words = f"it is named like {named}, but computes {instead}. So it is checked as {named}"
            return Recognition(self.candidate, [self._with_weights(match)], words)
        if found:
            words = f"its name may also mean {named}. It is checked as what its answers show"
            return Recognition(self.candidate, found, words)
        words = f"it is named like {named}, but its answers are those of no formula that enew knows"
        return Recognition(self.candidate, [], words, None if is_vague else "inconclusive")

    def _wrong_form_of(self, named: str, found: list[Match]) -> tuple[Match, str] | None:
        """How to call it as the named formula, and what it computes instead."""
        ways = [
            (Match(call, Reading(formula, Variant({}, formula.definition)), 1), kind)
            for call, kind, formula in self._as_named(named)
            if call.result == "{}"
        ]
        for other, (match, kind) in product(found, ways):
            if (
                other.reading.formula.domain in KINDS[kind]
                and other.call.swapped == match.call.swapped
            ):
                return match, str(other)
        if found:  # such as a precision of ranked lists, which takes other input than precision
            return None
        for match, kind in ways:
            ask = partial(self._ask, match.call, kind)
            if words := mistake_in(ask, kind, match.reading.formula):
                return match, f"something else: {words}"
        for match, kind in ways:
            if roughly_follows(partial(self._ask, match.call, kind), kind, match.reading.formula):
                return match, "something else"
        return None

    def _ask(self, call: Invocation, kind: Domain, case: Case) -> Any:
        """None where it raises. Only the parameter that the call takes reaches it."""
        case = replace(case, parameters=tuple(p for p in case.parameters if p[0] == call.parameter))
        if (call, case) not in self._replies:
            column = type_of(kind)
            columns = zip(
                ("y_true", call.output), (case.truth, case.output), column.dtypes, strict=True
            )
            variables: dict[str, Any] = {
                name: np.array(values, dtype) for name, values, dtype in columns
            }
            if call.parameter:
                variables[call.parameter] = _TRIAL.get(call.parameter, _USUAL_TRIAL)
            variables |= dict(case.parameters) | {
                "num_classes": column.declared_classes(case, told=True),
                "sample_weight": case.weights and np.array(case.weights),
            }
            request = {"op": "evaluate", "code": call.code, "variables": variables}
            reply = self._send(request, _SECONDS if self._replies else _FIRST_SECONDS)
            raised = (answer := answer_in(reply)).raised
            if raised and (raised.fatal or raised.type == "SystemExit"):
                raise _GivenUp("it hangs" if raised.type == "Timeout" else "it ends the process")
            if reply.get("plotted"):
                raise _GivenUp(_PLOTS)
            self._raised += [raised] if raised else []
            self._replies[call, case] = answer.value
        return self._replies[call, case]

    def _calls(self, kind: Domain, container: str) -> Iterator[Invocation]:
        """Those that give an answer. Where that is several numbers, also the ways to take one."""
        for call in self.candidate.calls(kind, container):
            first = replace(
                probes(kind)[0],
                parameters=((call.parameter, _TRIAL.get(call.parameter, _USUAL_TRIAL)),),
            )
            if (value := self._ask(call, kind, first)) is not None:
                yield call
                size = 0 if self._plain else _size(value)
                if size and self._is_by_class(call):
                    yield replace(call, result="np.mean({})")
                elif 2 <= size <= _MOST_PARTS:
                    yield from (replace(call, result=f"{{}}[{item}]") for item in range(size))

    def _is_by_class(self, call: Invocation) -> bool:
        kind = domain.CLASS_LABELS
        of_labels = replace(call, output=kind.output.name)
        return all(_size(self._ask(of_labels, kind, case)) == case.classes for case in probes(kind))

    def _matches(self, kind: Domain, container: str) -> list[Match]:
        found = [
            Match(call, reading, scale)
            for call in self._calls(kind, container)
            for reading, scale in matches(partial(self._ask, call, kind), kind, call.parameter)
        ]
        return sorted(filter(self._is_borne_out, found), key=lambda match: match.oddness)

    def _is_borne_out(self, match: Match) -> bool:
        """Without a name that agrees, a match may be a coincidence of the probes."""
        formula, call = match.reading.formula, match.call
        if any(name in self.candidate.parameters for name, _ in match.reading.fixed):
            return False  # it has the parameter, and is right only at its default
        if match.is_as_named:
            return match.scale > 0  # a percentage is a custom, but the other sign is a mistake
        # Nearly any ratio's micro average is the accuracy.
        if call.average == "micro" or match.reading.variant.standing != "accepted":
            return False
        if formula.domain is domain.TARGETS:
            ask = partial(self._ask, call, domain.TARGETS)
            if not match.reading.fits(ask, probes(domain.TARGETS), match.scale):
                self._doubt = self._doubt or f"it agrees with {formula.id} on positive values only"
                return False
        of_labels = formula.domain.output.kind in ("label", "class")
        return not (of_labels and self._measures_reals(call))

    def _measures_reals(self, call: Invocation) -> bool:
        """On labels, a distance between two columns may come out as their error rate."""
        kind = domain.POSITIVE_TARGETS
        shifted = (case.with_values(lambda value: value + 1) for case in probes(kind))
        further = (replace(case, output=_further_off(case)) for case in probes(kind))
        before, after, worse = (
            answers.floats([self._ask(call, kind, case) for case in cases])
            for cases in (probes(kind), shifted, further)
        )
        if before is None or after is None or before.shape != after.shape:
            return False
        only_tests_equality = worse is not None and np.array_equal(before, worse)
        varies = np.ptp(before) > _LEAST_SPREAD and not only_tests_equality
        return bool(varies and np.allclose(before, after, 1e-3))

    def _best(self, container: str) -> list[Match]:
        """One for each way to call it, on the kind of input that it is meant for."""
        by_kind = {}
        for kind in KINDS:
            by_kind[kind] = self._matches(kind, container)
            settled = any(m.is_as_named or not self.candidate.named_like for m in by_kind[kind])
            if settled and kind is not domain.LABELS:
                break
            if kind is domain.CLASS_LABELS and any(m.is_as_named for m in by_kind[domain.LABELS]):
                break
        found = [match for each in by_kind.values() for match in each]
        found = [match for match in found if match.is_as_named] or found
        best: dict[object, Match] = {}
        for match in found:
            own, first = match.reading.formula.domain, found[0].reading.formula.domain
            if own is first or (own in _OF_LABELS and first in _OF_LABELS):
                best.setdefault((own, match.call.average, match.call.result), match)
        # Two ways to call it may give the same formula. The earlier one is the less odd.
        by_formula: dict[Formula, Match] = {}
        for match in best.values():
            by_formula.setdefault(match.reading.formula, match)
        return list(by_formula.values())

    def _with_weights(self, match: Match) -> Match:
        """An argument called sample_weight is taken at its word. Any other has to act like one."""
        name = next((name for name in WEIGHTS if name in self.candidate.row_options), "")
        formula = match.reading.formula
        if not name or match.call.container != "arrays" or "per-row" in formula.traits:
            return match
        call = replace(match.call, weights=name)
        kind = next(kind for kind, domains in KINDS.items() if formula.domain in domains)
        weighted = [
            replace(c, weights=tuple(1.0 + row % 3 for row in range(c.rows))) for c in probes(kind)
        ]
        ask = partial(self._ask, call, kind)
        acts_like_one = name.startswith("sample") or match.reading.fits(ask, weighted, match.scale)
        takes_none = match.reading.fits(ask, probes(kind), match.scale)
        return replace(match, call=call) if acts_like_one and takes_none else match

    def _as_named(self, named: str) -> Iterator[tuple[Invocation, Domain, Formula]]:
        formulas = [formula for formula in FORMULAS.values() if stem(formula) == named]
        for container, formula, kind in product(self._containers, formulas, KINDS):
            if formula.domain not in KINDS[kind]:
                continue
            for call in self._calls(kind, container):
                if call.parameter == "".join(each.name for each in formula.parameters):
                    yield call, kind, formula

    def _is_as_named_by_class(self, named: str) -> bool:
        return any(
            Reading(formula, Variant({}, formula.definition)).fits(
                partial(self._ask, replace(call, result="{}[1]"), kind), probes(kind)
            )
            for call, kind, formula in self._as_named(named)
        )


def _further_off(case: Case) -> tuple[float, ...]:
    return tuple(p + 3 * (p > y) for y, p in zip(case.truth, case.output, strict=True))


def _size(value: Any) -> int:
    """Of a flat list of numbers. Otherwise 0."""
    numbers = answers.floats(list(value.values()) if isinstance(value, dict) else value)
    return len(numbers) if numbers is not None and numbers.ndim == 1 else 0
