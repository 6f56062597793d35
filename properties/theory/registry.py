"""How claims and their checks are declared, and how a check becomes a Result."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from enew.properties.montecarlo.decision import combine
from enew.properties.records.run import Method, Result, Settings, Topic, Verdict
from enew.properties.theory.check import Check, ClaimBroken

Test = Callable[[Check], None]
"""Its docstring says what it shows, and becomes the result's summary."""


@dataclass(frozen=True)
class ClaimCheck:
    id: str
    method: Method
    test: Test
    seconds: float
    expects_refusal: bool = False
    """Its simulation is meant to end undecided, and the test itself judges that."""

    def run(self, settings: Settings) -> Result:
        check = Check(self.id, settings)
        summary = " ".join((inspect.getdoc(self.test) or "").split())
        verdict: Verdict = "pass"
        try:
            self.test(check)
        except ClaimBroken:
            verdict = "fail"
        if verdict == "pass" and not self.expects_refusal:
            verdict = combine(interval.verdict for interval in check.intervals)
        prefix = {"fail": "This does not hold: ", "inconclusive": "Undecided: "}.get(verdict, "")
        return Result(
            id=self.id,
            verdict=verdict,
            summary=prefix + summary,
            method=self.method,
            cases=check.cases,
            worst_error=check.worst_error,
            counterexample=check.counterexample,
            cause=self.id.replace("/", "-") if verdict == "fail" else "",
            intervals=check.intervals,
            figures=check.figures,
        )


TOPICS: dict[str, Topic] = {}
CLAIMS: dict[str, ClaimCheck] = {}


def _declarer(method: Method, cost: float) -> Callable[..., Callable[[Test], Test]]:
    def declare(check_id: str, seconds: float = cost, **options: bool) -> Callable[[Test], Test]:
        def register(test: Test) -> Test:
            if check_id in CLAIMS:
                raise ValueError(f"the check {check_id} is declared twice")
            CLAIMS[check_id] = ClaimCheck(check_id, method, test, seconds, **options)
            return test

        return register

    return declare


exact = _declarer("exact", 0.03)
enumerated = _declarer("enumerated", 0.03)
closed_form = _declarer("closed form", 0.03)
monte_carlo = _declarer("Monte Carlo", 0.3)


@dataclass(frozen=True)
class Section:
    """A heading of the report. Its methods declare the claims that stand under it."""

    title: str

    def _declarer(self, kind: Any) -> Callable[..., None]:
        def declare(
            id: str, title: str, statement: str, latex: str = "", equation: str = ""
        ) -> None:
            texts: dict[str, Any] = {"statement": statement, "latex": latex, "equation": equation}
            TOPICS[id] = Topic(id=id, title=title, kind=kind, section=self.title, **texts)

        return declare

    @property
    def definition(self) -> Callable[..., None]:
        return self._declarer("definition")

    @property
    def theorem(self) -> Callable[..., None]:
        return self._declarer("theorem")

    @property
    def tendency(self) -> Callable[..., None]:
        return self._declarer("tendency")

    @property
    def example(self) -> Callable[..., None]:
        return self._declarer("worked example")

    @property
    def wrong_form(self) -> Callable[..., None]:
        return self._declarer("wrong form")


ERRORS = Section("Errors and their estimates")
GAP = Section("Generalisation gap and complexity")
BIAS_VARIANCE = Section("Bias and variance")
CLASSIFIERS = Section("Binary classifiers")
RESAMPLING = Section("Resampling and model selection")
EXAMPLES = Section("Worked examples")
WRONG_FORMS = Section("Wrong forms")
MACHINERY = Section("Learners and estimators")
SECTIONS = [
    section.title
    for section in (
        ERRORS,
        GAP,
        BIAS_VARIANCE,
        CLASSIFIERS,
        RESAMPLING,
        EXAMPLES,
        WRONG_FORMS,
        MACHINERY,
    )
]
