"""A library's own answers on the audited data, with each difference shrunk to a few rows."""

import math
from contextlib import closing
from typing import Any

import numpy as np

from enew.audit import claims
from enew.audit.plain_cases import is_plain, made_up
from enew.audit.predictions import Predictions
from enew.audit.rounding import allowed, is_right_in_float32
from enew.audit.selection import ASK_FOR_THRESHOLD, fitting
from enew.estimators.spec.domain import DOMAINS
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.table import FloatTable
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.tolerance import Tolerance
from enew.properties.metrics import answers, evidence, oracle_for
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.shrink import shrink
from enew.properties.records.audit import Alternative, Claim
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Counterexample
from enew.properties.records.subject import Answer, Implementation
from enew.reports.words import listed, number, value
from enew.subjects.connection import connect
from enew.subjects.source import Source

MAX_ROWS = 1_000_000
_PATIENCE = 20.0
_FEW_ROWS = 64
_CUTS = 8
"""Random halves to try before a size is taken as the least that shows the difference."""
_PRIVATE = "No example is given: enew found none that is small and free of your own values."


def ask_subject(source: Source, data: Predictions, notes: list[str]) -> list[Claim]:
    if len(data.first.truth) > MAX_ROWS:
        raise UsageError(f"--against is limited to {MAX_ROWS:,} rows. Audit a sample of the file.")
    found: list[Claim] = []
    unweighted = []
    with closing(connect(source)) as connection:
        name = f"{connection.info.name} {connection.info.version}".strip()
        asked = _asked(data, by_name=len(connection.implementations) == 1)
        for key, implementation in connection.implementations.items():
            capabilities = implementation.capabilities
            if capabilities.formula not in asked:
                continue
            if data.first.weight is not None and "sample_weight" not in capabilities.takes:
                unweighted.append(key)
                continue
            found.append(_claim(implementation, data, f"{name} {capabilities.call}".strip()))
    reasons = [f"{name} takes no weights for {listed(unweighted)}."] if unweighted else []
    if not found:
        reasons += [ASK_FOR_THRESHOLD] if data.scores and not data.labels else []
        raise UsageError(
            " ".join([f"--against: {name} has no answer for these columns.", *reasons])
        )
    notes += reasons
    return found


def _claim(implementation: Implementation, data: Predictions, source: str) -> Claim:
    try:
        return Comparison(implementation, data).claim(source)
    except TooSlow:
        formula = FORMULAS[implementation.capabilities.formula]
        return Claim(
            formula=formula.id,
            source=source,
            stated="no answer",
            reference=data.value(formula),
            verdict="unconfirmed",
            note="The call ran out of time or memory. Audit a sample of the file.",
        )


def _stated(answer: Answer) -> str:
    """An error's text, or an answer that is not one number, may hold the rows."""
    if answer.raised:
        return f"raises {answer.raised.type}"
    return "not one number" if answers.number(answer) is None else value(answers.stored(answer))


def _asked(data: Predictions, by_name: bool) -> set[str]:
    """Of a whole library, only the formulas that follow from totals."""
    flat = (f for f in fitting(data) if not (f.parameters or f.domain.output.wide))
    # A library's plain accuracy may be for two classes only.
    quick = (f for f in flat if by_name or f.resampled or not _is_a_usual_pair(f))
    return {f.id for f in quick if data.tables[f.domain]}


def _is_a_usual_pair(formula: Formula) -> bool:
    return formula.domain in DOMAINS.values()


def _symptom(answer: Answer, reference: float) -> object:
    """Whether it raises, whether there is a value and, if not, whether it gives a stand-in."""
    undefined = math.isnan(reference)
    return bool(answer.raised), undefined, undefined and answers.number(answer) in (-1, 0, 0.5, 1)


class Comparison:
    def __init__(self, implementation: Implementation, data: Predictions) -> None:
        oracle = oracle_for(implementation)
        self.formula: Formula = oracle.formula
        self.data, self.precision = data, oracle.conventions.precision
        self.calls = MetricCalls(self.formula, implementation, _PATIENCE)
        self.caller = self.calls.caller

    def claim(self, source: str) -> Claim:
        case = self._case()
        answer = self.calls.ask(case)
        claim = Claim(
            formula=self.formula.id,
            source=source,
            stated=_stated(answer),
            reference=self.data.value(self.formula),
            verdict="right",
        )
        if self._fits(answer, claim.reference, self.data):
            return claim
        if self._is_from_float32(answer, self.data):
            return claims.noted(claim, "right", claims.IN_FLOAT32)
        found = self._explanations(answer, self.data)
        symptom, way = _symptom(answer, claim.reference), found[0].way if found else None
        # Only for those can enew make up values in place of the user's own.
        small = self._shrunk(case, symptom, way) if _is_a_usual_pair(self.formula) else None
        shown = {"counterexample": small, "note": "" if small else _PRIVATE}
        return claims.explained(claim, found).model_copy(update=shown)

    def _case(self) -> Case:
        """A library that cuts scores itself is given them, where the file has no labels."""
        gives_scores = self.caller.cuts_scores and self.data.thresholded
        rows = self.data.scores if gives_scores else self.data.table(self.formula)
        table = self.data.table(self.formula)
        assert rows
        assert table
        further = table.others
        return Case(
            tuple(rows.truth.tolist()),
            tuple(rows.output.tolist()),
            None if rows.weight is None else tuple(rows.weight.tolist()),
            classes=max(len(self.data.classes), 2),
            threshold=self.data.threshold if gives_scores else None,
            others=tuple((name, tuple(column.tolist())) for name, column in further.items()),
        )

    def _predictions(self, case: Case) -> Predictions:
        weight = None if case.weights is None else np.array(case.weights, float)
        table = FloatTable(np.array(case.truth), np.array(case.output), weight, case.classes)
        # The case takes the place of the table that it came from.
        source = self.data.scores if case.threshold is not None else self.data.table(self.formula)
        fields: dict[str, Any] = {
            name: table for name, held in vars(self.data).items() if held is source
        }
        data = Predictions(**fields, classes=self.data.classes[: case.classes])
        return data.cut_at(self.data.threshold) if data.scores else data

    def _allowed(self, expected: float, data: Predictions) -> Tolerance:
        if not math.isfinite(data.value(self.formula)):
            return Tolerance(0.0, 0.0)
        return allowed(self.formula, data, expected, self.precision)

    def _fits(self, answer: Answer, expected: float, data: Predictions) -> bool:
        if (got := answers.number(answer)) is None:
            return bool(answer.raised) and math.isnan(expected)
        return claims.near(got, expected, float(self._allowed(expected, data).passes))

    def _is_from_float32(self, answer: Answer, data: Predictions) -> bool:
        got = answers.number(answer)
        if got is None or not is_right_in_float32(self.formula, data, got, 0.0):
            return False
        if self.precision == "float32":
            return True
        found = claims.explanations(self.formula, data, lambda one: self._fits(answer, one, data))
        return not claims.names_a_variant(found)

    def _explanations(self, answer: Answer, data: Predictions) -> list[Alternative]:
        if (got := answers.number(answer)) is None:
            return []
        found = claims.explanations(self.formula, data, lambda one: self._fits(answer, one, data))
        right = data.value(self.formula)
        if found or not claims.near(got, right, float(self._allowed(right, data).fails)):
            return found
        way = "the difference is within what float32 may lose over this many rows"
        return [Alternative(formula=self.formula.id, way=way, value=got)]

    def _shrunk(self, case: Case, symptom: object, way: str | None) -> Counterexample | None:
        """None where the difference shows only on the user's own values."""

        def differs(smaller: Case) -> bool:
            """In the same way: a tiny input offers many other differences to slide into."""
            data = self._predictions(smaller)
            answer, expected = self.calls.ask(smaller), data.value(self.formula)
            if self._fits(answer, expected, data) or _symptom(answer, expected) != symptom:
                return False
            if self._is_from_float32(answer, data):
                return False
            return way is None or way in (one.way for one in self._explanations(answer, data))

        rng = np.random.default_rng(0)
        while case.rows > _FEW_ROWS:
            orders = (np.sort(rng.permutation(case.rows)[::2]) for _ in range(_CUTS))
            half = next(filter(differs, (case.take(order.tolist()) for order in orders)), None)
            if not half:
                break
            case = half
        case = shrink(case, self.formula, differs)
        if case.rows > _FEW_ROWS:
            return None
        if not is_plain(case):
            substitute = next(filter(differs, made_up(case)), None)
            if not substitute:
                return None
            case = shrink(substitute, self.formula, differs)
        expected = self._predictions(case).value(self.formula)
        return Counterexample(
            inputs=self.caller.stored(case),
            shown=evidence.show(self.caller, case),
            got=answers.stored(self.calls.ask(case)),
            expected=expected,
            exact=number(expected, 16),
        )
