"""A library's own answers on the audited data, with each difference shrunk to a few rows."""

import math
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from enew.audit import claims
from enew.audit.predictions import THRESHOLD, Predictions, Rows, cut
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.metrics import answers, evidence, trial_of
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.shrink import shrink
from enew.properties.metrics.tolerance import UNIT_ROUNDOFF
from enew.properties.records.audit import Alternative, Claim
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Counterexample
from enew.properties.records.subject import Answer, Implementation
from enew.reports.words import listed, number, value
from enew.subjects.connection import connect
from enew.subjects.sources import Source

MAX_ROWS = 1_000_000
_FEW_ROWS = 64
_CUTS = 8
"""Random halves to try before a size is taken as the least that shows the difference."""


def ask_subject(source: Source, data: Predictions, notes: list[str]) -> list[Claim]:
    if len(data.first.truth) > MAX_ROWS:
        raise UsageError(f"--against is limited to {MAX_ROWS:,} rows. Audit a sample of the file.")
    found: list[Claim] = []
    left_out: dict[str, list[str]] = {"takes no weights": [], "ran out of time or memory": []}
    with closing(connect(source)) as connection:
        name = f"{connection.info.name} {connection.info.version}".strip()
        for key, implementation in connection.implementations.items():
            capabilities = implementation.capabilities
            if capabilities.formula not in _asked(data):
                continue
            if data.first.weight is not None and "sample_weight" not in capabilities.takes:
                left_out["takes no weights"].append(key)
            elif claim := Comparison.of(implementation, data).claim(
                f"{name} {capabilities.call}".strip()
            ):
                found.append(claim)
            else:
                left_out["ran out of time or memory"].append(key)
    reasons = [f"{name} {why} for {listed(keys)}." for why, keys in left_out.items() if keys]
    if not found:
        raise UsageError(
            " ".join([f"--against: {name} has no answer for these columns.", *reasons])
        )
    notes += reasons
    return found


def _asked(data: Predictions) -> set[str]:
    """A library's plain accuracy may be for two classes only."""
    return {f.id for f in data.formulas() if data.binary or f.inputs != "labels"}


def _symptom(answer: Answer, reference: float) -> object:
    """Whether it raises, whether there is a value and, if not, whether it gives a stand-in."""
    undefined = math.isnan(reference)
    return bool(answer.raised), undefined, undefined and answers.number(answer) in (-1, 0, 0.5, 1)


@dataclass(frozen=True)
class Comparison:
    implementation: Implementation
    formula: Formula
    data: Predictions
    single: bool
    """It computes in float32."""

    @classmethod
    def of(cls, implementation: Implementation, data: Predictions) -> "Comparison":
        single = trial_of(implementation).reading.precision == "float32"
        return cls(implementation, FORMULAS[implementation.capabilities.formula], data, single)

    @property
    def caller(self) -> Caller:
        return Caller(self.formula, self.implementation.capabilities)

    def claim(self, source: str) -> Claim | None:
        case = self._case()
        answer = self._ask(case)
        if answer.raised and answer.raised.type in ("Timeout", "MemoryError"):
            return None
        claim = Claim(
            formula=self.formula.id,
            source=source,
            stated=value(answers.stored(answer)),
            reference=self.data.value(self.formula),
            verdict="right",
        )
        if self._fits(answer, claim.reference, self.data):
            return claim
        found = self._explanations(answer, self.data)
        small = self._shrunk(
            case, _symptom(answer, claim.reference), found[0].way if found else None
        )
        return claims.explained(claim, found).model_copy(update={"counterexample": small})

    def _case(self) -> Case:
        """A library that cuts scores itself is given them, where the file has no labels."""
        gives_scores = self.caller.cuts_scores and self.data.thresholded
        rows = self.data.scores if gives_scores else self.data.rows(self.formula)
        assert rows
        return Case(
            tuple(rows.truth.tolist()),
            tuple(rows.output.tolist()),
            None if rows.weight is None else tuple(rows.weight.tolist()),
            classes=max(len(self.data.classes), 2),
            threshold=THRESHOLD if gives_scores else None,
        )

    def _predictions(self, case: Case) -> Predictions:
        weight = None if case.weights is None else np.array(case.weights, float)
        rows = Rows(np.array(case.truth), np.array(case.output), weight)
        classes = self.data.classes[: case.classes]
        if self.formula.inputs == "targets":
            return Predictions(targets=rows)
        if self.formula.inputs in ("labels", "classes") and case.threshold is None:
            return Predictions(rows, classes=classes)
        return Predictions(cut(rows), rows, classes=classes, thresholded=True)

    def _ask(self, case: Case) -> Answer:
        if not self.implementation.capabilities.methods:
            return self.implementation.call(self.caller.arguments(case))
        answer = self.implementation.stream(self.caller.options(case), self.caller.steps(case))
        return answer if answer.raised else replace(answer, value=answer.value[-1])

    def _fits(self, answer: Answer, expected: float, data: Predictions) -> bool:
        got, rows = answers.number(answer), len(data.first.truth)
        if got is None:
            return bool(answer.raised) and math.isnan(expected)
        # The worst case for float32, n units, would excuse an error of 6% at a million rows.
        terms = math.isqrt(rows) if self.single else rows
        unit = UNIT_ROUNDOFF["float32" if self.single else "float64"]
        allowed = claims.rounding(self.formula, expected, terms, unit)
        if self.formula.id == "r2" and data.targets and not self.single:
            truth = data.targets.truth
            allowed *= 1 + (abs(truth.mean()) / truth.std() if np.ptp(truth) else 0)
        return claims.near(got, expected, allowed)

    def _explanations(self, answer: Answer, data: Predictions) -> list[Alternative]:
        if answer.raised:
            return []
        return claims.explanations(self.formula, data, lambda one: self._fits(answer, one, data))

    def _shrunk(self, case: Case, symptom: object, way: str | None) -> Counterexample:
        def differs(smaller: Case) -> bool:
            """In the same way: a tiny input offers many other differences to slide into."""
            data = self._predictions(smaller)
            answer, expected = self._ask(smaller), data.value(self.formula)
            if self._fits(answer, expected, data) or _symptom(answer, expected) != symptom:
                return False
            return way is None or way in (one.way for one in self._explanations(answer, data))

        rng = np.random.default_rng(0)
        while case.rows > _FEW_ROWS:
            orders = (np.sort(rng.permutation(case.rows)[::2]) for _ in range(_CUTS))
            half = next(filter(differs, (case.take(order.tolist()) for order in orders)), None)
            if not half:
                break
            case = half
        case = shrink(case, self.formula.inputs, differs)
        expected = self._predictions(case).value(self.formula)
        return Counterexample(
            inputs=case.as_data(self.caller.output_name) if case.rows <= _FEW_ROWS else {},
            shown=evidence.show(self.caller, case),
            got=answers.stored(self._ask(case)),
            expected=expected,
            exact=number(expected, 16),
        )
