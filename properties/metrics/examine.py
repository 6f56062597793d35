"""Runs the laws of one formula on one family, and gives a result for each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from enew.properties.engine.calls import TooSlow
from enew.properties.engine.draws import Digits, digits_of
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import stream
from enew.properties.engine.search import search
from enew.properties.metrics import evidence
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import CaseDraw
from enew.properties.metrics.diagnosis import diagnose, why_a_law_is_broken
from enew.properties.metrics.families import corpus
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.metrics.laws.law import MetricLaw, Test
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.metrics.shrink import shrink
from enew.properties.records.run import Result, Settings

_SEARCHED = 60


@dataclass
class Tally:
    law: MetricLaw
    id: str
    cases: int = 0
    worst: float = 0.0
    broken: tuple[Case, Judgement] | None = None

    def add(self, oracle: Oracle, case: Case) -> float:
        """Gives the error as a share of its tolerance, if the law holds."""
        judgement = self.law.test(oracle, case)
        if judgement is None:
            return 0.0
        self.cases += 1
        self.worst = max(self.worst, judgement.share)
        if not judgement.holds and (
            self.broken is None or judgement.severity > self.broken[1].severity
        ):
            self.broken = case, judgement
        return judgement.share

    @property
    def settled(self) -> bool:
        return (
            self.broken is not None and self.broken[1].verdict == "fail" and self.broken[1].obvious
        )


def examine(
    oracle: Oracle, family: MetricFamily, laws: dict[str, MetricLaw], settings: Settings
) -> list[Result]:
    """``laws`` maps each check's id to its law."""
    tallies = [Tally(law, id) for id, law in laws.items()]
    form = family.id.removeprefix("as-") if "representation" in family.tags else None
    source = CaseDraw(
        digits_of(stream(settings.seed, f"parameters/{family.id}")),
        oracle.column,
        oracle.conventions.precision == "float32",
    )

    def judge(case: Case, thorough: bool) -> float:
        values = tuple((name, source.choice(each)) for name, each in oracle.formula.parameters)
        case = oracle.prepare(replace(case, form=form, parameters=case.parameters or values))
        thorough |= "laws-only" in oracle.formula.traits and "large" not in family.tags
        unsettled = (t for t in tallies if not t.settled and (thorough or not t.law.costly))
        largest = max((tally.add(oracle, case) for tally in unsettled), default=0.0)
        if any(tally.broken and _ended_worker(oracle, tally.broken[1]) for tally in tallies):
            raise TooSlow("a call ended the worker")
        return largest

    stopped = ""
    try:
        if family.searched:
            _search(oracle, family, source, settings, judge)
        else:
            for item in corpus.items(
                family, source.type, source.single, settings.seed, settings.effort
            ):
                judge(*item)
    except TooSlow as reason:
        stopped = str(reason)
    counted = "searched" if family.searched else "cases"
    return [_result(oracle, t, stopped).model_copy(update={counted: t.cases}) for t in tallies]


def _search(
    oracle: Oracle,
    family: MetricFamily,
    source: CaseDraw,
    settings: Settings,
    judge: Callable[[Case, bool], float],
) -> None:
    errors: dict[Case, float] = {}

    def trial(digits: Digits) -> float:
        assert family.searched
        d = replace(source, digits=digits, most_rows=10)
        values = tuple((name, d.choice(each)) for name, each in oracle.formula.parameters)
        case = replace(family.searched(d, oracle.formula, oracle.capabilities), parameters=values)
        if case not in errors:
            errors[case] = judge(case, len(errors) % 6 == 1)
        return errors[case]

    seed = int(stream(settings.seed, f"{oracle.formula.id}/{family.id}").integers(2**32))
    search(trial, math.ceil(_SEARCHED * EFFORTS[settings.effort].scale), seed)


def _ended_worker(oracle: Oracle, judgement: Judgement) -> bool:
    return judgement.fault == "crash" and oracle.ask(judgement.case).fatal


def _shrunk(oracle: Oracle, test: Test, case: Case, judgement: Judgement) -> Judgement:
    if judgement.case.feed == "long" or _ended_worker(oracle, judgement):
        return judgement

    def fails(candidate: Case) -> bool:
        try:
            again = test(oracle, oracle.prepare(candidate))
        except TooSlow:
            return False
        alike = again and (again.verdict, again.fault) == (judgement.verdict, judgement.fault)
        return bool(again and alike and again.obvious >= judgement.obvious)

    return test(oracle, oracle.prepare(shrink(case, oracle.formula, fails))) or judgement


def _result(oracle: Oracle, tally: Tally, stopped: str) -> Result:
    result = Result(id=tally.id, verdict="pass", method=oracle.method)
    if tally.broken:
        shown = _shrunk(oracle, tally.law.test, *tally.broken)
        # The cause lies in the one answer that is wrong, whichever law came upon it.
        own = oracle.judge(shown.case) if shown.fault != "mutation" else None
        if own and not own.holds:
            cause, diagnosis = diagnose(oracle, _shrunk(oracle, Oracle.judge, shown.case, own))
        elif shown.fault == "mutation":
            cause, diagnosis = diagnose(oracle, shown)
        else:
            cause, diagnosis = tally.law.id, why_a_law_is_broken(oracle, shown)
        update = {
            "verdict": shown.verdict,
            "summary": _summary(shown),
            "counterexample": evidence.counterexample(oracle, shown),
            "cause": cause,
            "diagnosis": diagnosis,
        }
    elif stopped:
        done = f"; right on the {tally.cases} smaller cases" if tally.cases else ""
        update = {"verdict": "skip", "summary": stopped + done}
    elif not tally.cases:
        update = {"verdict": "skip", "summary": oracle.why_nothing_was_judged()}
    else:
        update = {"worst_error": float(f"{tally.worst:.2g}")}
    return result.model_copy(update=update)


_SUMMARIES = {
    "value": "a wrong value",
    "precision": "a limit of float32",
    "crash": "a crash",
    "refusal": "it refuses input on which the formula is defined",
    "undefined": "an unexpected stand-in for an undefined value",
    "mutation": "it changes its arguments",
}


def _summary(judgement: Judgement) -> str:
    if judgement.requirement:
        return judgement.note
    noted = judgement.note and judgement.fault != "mutation"
    return _SUMMARIES[judgement.fault] + (f": {judgement.note}" if noted else "")
