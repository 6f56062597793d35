"""Runs the laws of one formula on one family, and gives a result for each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

from enew.properties.engine.calls import TooSlow
from enew.properties.engine.draws import Digits, digits_of, in_bulk
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import stream
from enew.properties.engine.search import search
from enew.properties.metrics import evidence
from enew.properties.metrics.behaviour import Excuses, described
from enew.properties.metrics.case import Case, parameter_settings
from enew.properties.metrics.columns import CaseDraw
from enew.properties.metrics.diagnosis import Cause, diagnose, why_a_law_is_broken
from enew.properties.metrics.families import corpus
from enew.properties.metrics.families.family import MetricFamily, families_for
from enew.properties.metrics.laws.law import MetricLaw, Test
from enew.properties.metrics.laws.values import fails_on_plain_arrays
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.metrics.shrink import shrink
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Result, Settings


class _WorkerEnded(TooSlow):
    """It would be too dear to go on."""

    cause = ""


@dataclass
class Tally:
    law: MetricLaw
    id: str
    judged: list[Judgement] = field(default_factory=list)
    broken: tuple[Case, Judgement] | None = None

    def test(self, oracle: Oracle, case: Case) -> Judgement | None:
        return oracle.excused(self.law.test(oracle, case))

    def add(self, oracle: Oracle, case: Case) -> float:
        """Gives the error as a share of its tolerance, if the law holds."""
        judgement = self.test(oracle, case)
        if judgement is None:
            return 0.0
        self.judged.append(judgement)
        if not judgement.holds and (
            self.broken is None or judgement.severity > self.broken[1].severity
        ):
            self.broken = case, judgement
        return judgement.share


def examine(
    oracle: Oracle, family: MetricFamily, laws: dict[str, MetricLaw], settings: Settings
) -> list[Result]:
    """``laws`` maps each check's id to its law."""
    tallies, stopped = _tallies(oracle, family, laws, settings)
    return [_result(oracle, family, tally, stopped) for tally in tallies]


def beside_accepted(
    oracle: Oracle,
    family: MetricFamily,
    laws: dict[str, MetricLaw],
    settings: Settings,
    accepted: list[AcceptedFinding],
) -> list[Result]:
    """A check that fails only as an accepted fault explains goes to that finding. Any other
    failure is shown in its place, however many accepted ones came first."""
    results = examine(oracle, family, laws, settings)
    if all(result.verdict == "pass" for result in results):
        return results

    # A failure that a tested mistake explains says nothing of how far another fault reaches.
    with_mistakes = [entry for entry in accepted if entry.behaviour and entry.behaviour.mistake]
    unexplained = oracle.excusing(Excuses(oracle, with_mistakes))

    def may_explain(entry: AcceptedFinding) -> bool:
        """A family that was right may fail by the luck of a seed, but not on the same one."""
        assert entry.behaviour
        if entry.behaviour.mistake or family.id not in entry.behaviour.right_on:
            return True
        then = settings.model_copy(update=entry.behaviour.model_dump(include={"seed", "effort"}))
        return not any(tally.broken for tally in _tallies(unexplained, family, laws, then)[0])

    # The finding with a tested mistake knows its own failures best.
    accepted = sorted(
        filter(may_explain, accepted), key=lambda e: not (e.behaviour and e.behaviour.mistake)
    )
    lenient = oracle.excusing(Excuses(oracle, accepted))
    tallies, stopped = _tallies(lenient, family, laws, settings)
    for index, (result, tally) in enumerate(zip(results, tallies, strict=True)):
        excuses = [judgement.accepted for judgement in tally.judged if judgement.accepted]
        if tally.broken:
            results[index] = _result(lenient, family, tally, stopped)
        elif result.verdict in ("fail", "warn") and excuses:
            own = (e.id for e in accepted if CheckId.of(e.id).law == result.cause)
            results[index] = result.model_copy(update={"finding": next(own, excuses[0])})
    return results


def _tallies(
    oracle: Oracle, family: MetricFamily, laws: dict[str, MetricLaw], settings: Settings
) -> tuple[list[Tally], TooSlow | None]:
    tallies = [Tally(law, id) for id, law in laws.items()]
    source = CaseDraw(
        digits_of(stream(settings.seed, f"parameters/{family.id}")),
        oracle.column,
        oracle.conventions.precision == "float32"
        or (
            oracle.conventions.weights_in_float32
            and (family.needs == "sample_weight" or bool(family.searched))
        ),
    )

    # In turn, so that a family of a dozen cases has met every value.
    every = parameter_settings(oracle.formula)
    parameters = cycle(sorted(every, key=lambda _: source.integer(0, 9999)))

    def judge(case: Case, thorough: bool) -> float:
        case = case.but(form=family.form, parameters=case.parameters or next(parameters))
        case = oracle.prepare(case)
        thorough |= "laws-only" in oracle.formula.traits and "large" not in family.tags
        # A costly law may not apply to the few cases that are meant for it.
        due = (t for t in tallies if thorough or not (t.law.costly and t.judged))
        largest = max((tally.add(oracle, case) for tally in due), default=0.0)
        if any(_ended_worker(oracle, tally.judged[-1]) for tally in tallies if tally.judged):
            raise _WorkerEnded("a call ended the worker")
        return largest

    stopped = None
    try:
        if family.searched:
            _search(oracle, family, source, settings, judge)
        else:
            drawn_for = source.type, source.single, settings.seed, settings.effort
            if "mixed" in family.tags:
                items = corpus.mixed(families_for(oracle.formula, oracle.capabilities), *drawn_for)
            else:
                items = iter(corpus.items(family, *drawn_for))
            for item in items:
                judge(*item)
    except TooSlow as reason:
        stopped = reason
    return tallies, stopped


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
        wide = oracle.formula.domain.output.wide
        d = replace(source, digits=in_bulk(digits) if wide else digits, most_rows=10)
        values = tuple((p.name, d.choice(p.every_value)) for p in oracle.formula.parameters)
        case = replace(family.searched(d, oracle.formula, oracle.capabilities), parameters=values)
        if case not in errors:
            errors[case] = judge(case, len(errors) % 6 == 1)
        return errors[case]

    seed = int(stream(settings.seed, f"{oracle.formula.id}/{family.id}").integers(2**32))
    search(trial, EFFORTS[settings.effort].searched, seed)


def _ended_worker(oracle: Oracle, judgement: Judgement) -> bool:
    return judgement.fault in ("crash", "invalid") and oracle.ask(judgement.case).fatal


def _shrunk(oracle: Oracle, test: Test, case: Case, judgement: Judgement) -> Judgement:
    if (
        judgement.fault == "invalid"
        or judgement.case.feed == "long"
        or _ended_worker(oracle, judgement)
    ):
        return judgement

    def fails(candidate: Case) -> bool:
        try:
            again = test(oracle, oracle.prepare(candidate))
        except TooSlow:
            return False
        alike = again and (again.verdict, again.fault) == (judgement.verdict, judgement.fault)
        return bool(again and alike and again.obvious >= judgement.obvious)

    return test(oracle, oracle.prepare(shrink(case, oracle.formula, fails))) or judgement


def _result(oracle: Oracle, family: MetricFamily, tally: Tally, stopped: TooSlow | None) -> Result:
    counted = {"searched" if family.searched else "cases": len(tally.judged)}
    result = Result(id=tally.id, verdict="pass", method=oracle.method)
    update: dict[str, Any]
    if tally.broken:
        update = _failure(oracle, tally, *tally.broken)
    elif stopped:
        most_rows = max((judgement.case.rows for judgement in tally.judged), default=0)
        done = f"; it was right up to {most_rows:,} rows" if most_rows else ""
        update = {"verdict": "skip", "summary": f"{stopped}{done}", "cause": stopped.cause}
    elif not tally.judged:
        update = {"verdict": "skip", "summary": _why_skipped(oracle, tally.law)}
    else:
        worst = max(judgement.share for judgement in tally.judged)
        update = {"worst_error": float(f"{worst:.2g}")}
    return result.model_copy(update=update | counted)


def _why_skipped(oracle: Oracle, law: MetricLaw) -> str:
    if law.id == "inputs-unchanged" and not oracle.calls.implementation.native:
        return "the worker does not report whether a call changes its arguments"
    if law.id == "representation" and fails_on_plain_arrays(oracle):
        return "other types of input were not tried: the function is already wrong on plain arrays"
    return oracle.why_nothing_was_judged()


def _failure(oracle: Oracle, tally: Tally, case: Case, judgement: Judgement) -> dict[str, Any]:
    shown = _shrunk(oracle, tally.test, case, judgement)
    alike = (j for j in tally.judged if not j.holds and j.fault == shown.fault)
    others = [j.case for j in alike if not j.requirement]
    # The cause lies in the one answer that is wrong, whichever law came upon it.
    if shown.fault in ("mutation", "invalid"):
        diagnosis = diagnose(oracle, shown, [])
    elif (own := oracle.judge(shown.case)) and not own.holds:
        # Shrunk without its law, another type of array could end on an input that is always wrong.
        if not shown.case.form:
            own = _shrunk(oracle, Oracle.judge, shown.case, own)
        diagnosis = diagnose(oracle, own, others)
    else:
        diagnosis = Cause(tally.law.id, why_a_law_is_broken(oracle, shown))
    return {
        "verdict": shown.verdict,
        "summary": _summary(shown),
        "counterexample": evidence.counterexample(oracle, shown),
        "cause": diagnosis.cause,
        "diagnosis": diagnosis.sentence,
        "behaviour": described(oracle, tally.id, tally.judged, diagnosis),
    }


_SUMMARIES = {
    "value": "a wrong value",
    "invalid": "Invalid input gets a plausible number, with no error or warning.",
    "precision": "The answer has lost digits, as happens in float32.",
    "crash": "The call raised an error, crashed or did not end.",
    "refusal": "The call was refused, though the formula has a value for this input.",
    "undefined": "Where the formula has no value, the answer is not the usual stand-in.",
    "mutation": "The call changes its arguments.",
}


def _summary(judgement: Judgement) -> str:
    if judgement.requirement:
        return judgement.note
    noted = judgement.note if judgement.fault != "mutation" else ""
    if judgement.fault == "value":
        return noted or _SUMMARIES["value"]
    return f"{_SUMMARIES[judgement.fault]} {noted[:1].upper()}{noted[1:]}".strip()
