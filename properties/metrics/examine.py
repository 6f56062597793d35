"""Runs the laws of one formula on one family, and gives a result for each."""

from dataclasses import dataclass, replace

from enew.properties.engine.calls import TooSlow
from enew.properties.engine.draws import Draw, digits_of
from enew.properties.engine.plan import stream
from enew.properties.metrics import evidence
from enew.properties.metrics.case import Case
from enew.properties.metrics.diagnosis import diagnose
from enew.properties.metrics.families import corpus
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.metrics.laws.law import MetricLaw, Test
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.metrics.shrink import shrink
from enew.properties.records.run import Result, Settings


@dataclass
class Tally:
    law: MetricLaw
    id: str
    cases: int = 0
    searched: int = 0
    worst: float = 0.0
    broken: tuple[Case, Judgement] | None = None

    def add(self, oracle: Oracle, case: Case, searched: bool) -> None:
        judgement = self.law.test(oracle, case)
        if judgement is None:
            return
        self.cases += not searched
        self.searched += searched
        self.worst = max(self.worst, judgement.share)
        if not judgement.holds and (
            self.broken is None or judgement.severity > self.broken[1].severity
        ):
            self.broken = case, judgement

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
    stopped = ""
    form = family.id.removeprefix("as-") if "representation" in family.tags else None
    d = Draw(digits_of(stream(settings.seed, f"parameters/{family.id}")))
    single = oracle.conventions.precision == "float32"
    for case, thorough, searched in corpus.items(
        family, oracle.column, single, settings.seed, settings.effort
    ):
        parameters = tuple((name, d.choice(values)) for name, values in oracle.formula.parameters)
        case = oracle.prepare(replace(case, form=form, parameters=parameters))
        try:
            for tally in tallies:
                if not tally.settled and (thorough or not tally.law.costly):
                    tally.add(oracle, case, searched)
        except TooSlow as reason:
            stopped = str(reason)
            break
        if any(tally.broken and _ended_worker(oracle, tally.broken[1]) for tally in tallies):
            stopped = "a call ended the worker"
            break
    return [_result(oracle, tally, stopped) for tally in tallies]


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
    result = Result(id=tally.id, verdict="pass", cases=tally.cases, searched=tally.searched)
    if tally.broken:
        shown = _shrunk(oracle, tally.law.test, *tally.broken)
        # The cause lies in the one answer that is wrong, whichever law came upon it.
        own = oracle.judge(shown.case) if shown.fault != "mutation" else None
        if own and not own.holds:
            cause, diagnosis = diagnose(oracle, _shrunk(oracle, Oracle.judge, shown.case, own))
        elif shown.fault == "mutation":
            cause, diagnosis = diagnose(oracle, shown)
        else:
            cause, diagnosis = tally.law.id, ""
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
    elif not tally.cases + tally.searched:
        update = {"verdict": "skip", "summary": "no case at this effort met the law's conditions"}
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
    noted = judgement.note and judgement.fault != "mutation"
    return _SUMMARIES[judgement.fault] + (f": {judgement.note}" if noted else "")
