"""How claims and their checks are declared, and how a check becomes a Result."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, partialmethod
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

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.test) or "").split())

    def run(self, settings: Settings) -> Result:
        check = Check(self.id, settings)
        verdict: Verdict = "pass"
        try:
            # Claims try degenerate data on purpose, of which the estimators warn their users.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                self.test(check)
        except ClaimBroken:
            verdict = "fail"
        if verdict == "pass" and not self.expects_refusal:
            verdict = combine(interval.verdict for interval in check.intervals)
        prefix = {"fail": "This does not hold: ", "inconclusive": "Undecided: "}.get(verdict, "")
        return Result(
            id=self.id,
            verdict=verdict,
            summary=prefix + self.summary,
            method=self.method,
            cases=check.cases,
            worst_error=check.worst_error,
            counterexample=check.counterexample,
            cause=self.id.replace("/", "-") if verdict == "fail" else "",
            intervals=check.intervals,
            figures=check.figures,
        )


SECTIONS: list[str] = []
"""The headings, in reading order: the order in which they are made below."""
TOPICS: dict[str, Topic] = {}
CLAIMS: dict[str, ClaimCheck] = {}


def _declare(
    method: Method, check_id: str, seconds: float = 0.03, expects_refusal: bool = False
) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        if check_id in CLAIMS:
            raise ValueError(f"the check {check_id} is declared twice")
        CLAIMS[check_id] = ClaimCheck(check_id, method, test, seconds, expects_refusal)
        return test

    return register


exact = partial(_declare, "exact")
enumerated = partial(_declare, "enumerated")
closed_form = partial(_declare, "closed form")
monte_carlo = partial(_declare, "Monte Carlo", seconds=0.3)


class Section:
    """A heading of the report. Its methods declare the claims that stand under it."""

    def __init__(self, title: str) -> None:
        self.title = title
        SECTIONS.append(title)

    def _add_topic(
        self, kind: Any, id: str, title: str, statement: str, latex: str = "", equation: str = ""
    ) -> None:
        texts: dict[str, Any] = {"statement": statement, "latex": latex, "equation": equation}
        TOPICS[id] = Topic(id=id, title=title, kind=kind, section=self.title, **texts)

    definition = partialmethod(_add_topic, "definition")
    theorem = partialmethod(_add_topic, "theorem")
    tendency = partialmethod(_add_topic, "tendency")
    example = partialmethod(_add_topic, "worked example")
    wrong_form = partialmethod(_add_topic, "wrong form")


ERRORS = Section("Errors and their estimates")
GAP = Section("Generalisation gap and complexity")
BIAS_VARIANCE = Section("Bias and variance")
CLASSIFIERS = Section("Binary classifiers")
RESAMPLING = Section("Resampling and model selection")
EXAMPLES = Section("Worked examples")
WRONG_FORMS = Section("Wrong forms")
MACHINERY = Section("Learners and estimators")
