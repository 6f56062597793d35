"""The loop that judges every subject: each law on each case of a family, and then the results.

It keeps the rules that hold for all: a size that is out of reach is no failure, a hang is met only
once, a failure is shrunk before it is explained, and an accepted finding excuses itself alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, NamedTuple

from enew.properties.engine import behaviour, gates
from enew.properties.engine.axes import Axis, Climbed, Place, places
from enew.properties.engine.behaviour import Excuses
from enew.properties.engine.calls import PastItsLimit, TooSlow
from enew.properties.engine.draws import Digits
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.examiner import AnyCase, Examiner, Searched, Trial
from enew.properties.engine.law import (
    Broken,
    CannotRun,
    Evidence,
    Law,
    NotApplicable,
    NotHeld,
    Undecided,
)
from enew.properties.engine.plan import stream
from enew.properties.engine.search import recording, replaying, search, simplest_digits
from enew.properties.records.accepted import PinnedFault
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Result, Verdict

Checks = Mapping[str, Law]
"""Each check's id, with its law."""
_DRAWS_AT_A_PLACE = 3


class _WorkerEnded(TooSlow):
    """It would be too dear to go on."""

    cause = ""


@dataclass
class Tally(Generic[AnyCase]):
    """What came of one law on the cases of one family."""

    check: str
    law: Law
    trials: list[Trial[AnyCase]] = field(default_factory=list)
    """Without those to which the law does not apply."""
    passed_over: Trial[AnyCase] | None = None
    """The first of those that says why."""
    stopped: TooSlow | None = None
    """Why the family ended early or, in a climb, the first axis that did."""
    is_searched: bool = False

    def add(self, trial: Trial[AnyCase]) -> None:
        if not isinstance(trial.problem, NotApplicable):
            self.trials.append(trial)
        elif trial.problem.summary and not self.passed_over:
            self.passed_over = trial

    def having(self, kind: type[NotHeld]) -> list[Trial[AnyCase]]:
        return [trial for trial in self.trials if isinstance(trial.problem, kind)]


def examine(examiner: Examiner[AnyCase], checks: Checks) -> list[Result]:
    """One result for each check."""
    try:
        examiner.require_ready()
        tallies = _tallies(examiner, checks)
    except (CannotRun, NotApplicable) as reason:
        verdict: Verdict = "error" if isinstance(reason, CannotRun) else "skip"
        return [Result(id=check, verdict=verdict, summary=reason.summary) for check in checks]
    if any(tally.having(Broken) for tally in tallies) and examiner.accepted():
        return _beside_accepted(examiner, checks, tallies)
    return [_result(examiner, tally, tally.having(Broken)) for tally in tallies]


def attempt(examiner: Examiner[AnyCase], law: Law, case: AnyCase) -> Trial[AnyCase]:
    """Raises only TooSlow."""
    try:
        return Trial(case, examiner.apply(law, case) or Evidence())
    except PastItsLimit as reason:
        return Trial(case, Evidence(), NotApplicable(str(reason)))
    except NotHeld as problem:
        # Its frames may hold a million rows.
        return Trial(case, problem.evidence, problem.with_traceback(None))


def _tallies(examiner: Examiner[AnyCase], checks: Checks) -> list[Tally[AnyCase]]:
    cases = examiner.cases()
    tallies: list[Tally[AnyCase]] = [
        Tally(check, law, is_searched=isinstance(cases, Searched)) for check, law in checks.items()
    ]

    def judge(
        case: AnyCase, digits: Sequence[Sequence[int]] = (), place: Place | None = None
    ) -> float:
        """Gives how near the case came to breaking a law."""
        trials = []
        for tally in tallies:
            trials.append(attempt(examiner, tally.law, case))
            trials[-1].digits, trials[-1].place = digits, place
            tally.add(trials[-1])
        if any(isinstance(trial.problem, Broken) and trial.problem.is_fatal for trial in trials):
            raise _WorkerEnded("a call ended the worker")
        return max(trial.evidence.closeness or 0.0 for trial in trials)

    closeness: dict[str, float] = {}

    def judge_drawn(digits: Digits) -> float:
        noting, noted = recording(digits)
        case = examiner.drawn(noting)
        if repr(case) not in closeness:
            closeness[repr(case)] = judge(case, noted)
        return closeness[repr(case)]

    def judge_at(axis: Axis, size: float) -> bool:
        """A case on which no law can say anything, such as a score on a bin's edge, is replaced."""
        judged = sum(len(tally.trials) for tally in tallies)
        for place in (Place(axis, size, size, -draw) for draw in range(_DRAWS_AT_A_PLACE)):
            if (case := _case_at(examiner, place)) is None:
                return False
            judge(case, place=place)
            if sum(len(tally.trials) for tally in tallies) > judged:
                return True
        return False

    def climb(axis: Axis, sizes: Sequence[float]) -> None:
        """A size that is out of reach ends only its own axis."""
        progress = ""
        try:
            for size in sizes:
                if judge_at(axis, size):
                    progress = f"; it was right up to {axis.at(size)}"
        except _WorkerEnded:
            raise
        except TooSlow as reason:
            for tally in tallies:
                tally.stopped = tally.stopped or type(reason)(f"{reason}{progress}")

    try:
        if isinstance(cases, Searched):
            search(judge_drawn, cases.examples, cases.seed)
        elif isinstance(cases, Climbed):
            for axis in cases.axes:
                climb(axis, places(axis, cases.constants, EFFORTS[examiner.settings.effort]))
        else:
            for case in cases:
                judge(case)
    except TooSlow as reason:
        for tally in tallies:
            tally.stopped = reason
    return tallies


def _case_at(examiner: Examiner[AnyCase], place: Place) -> AnyCase | None:
    rng = stream(examiner.settings.seed, f"{place.axis.words}/{place.size}/{place.draw}")
    return examiner.at(place, rng)


def _beside_accepted(
    examiner: Examiner[AnyCase], checks: Checks, tallies: list[Tally[AnyCase]]
) -> list[Result]:
    """A check that fails only as an accepted fault explains goes to that finding. Any other
    failure is shown in its place, however many accepted ones came first."""
    accepted, family = examiner.accepted(), CheckId.of(tallies[0].check).family

    @cache
    def is_right_on(seed: int, effort: str) -> bool:
        # A failure that a tested mistake explains says nothing of how far another fault reaches.
        with_mistakes = [entry for entry in accepted if entry.behaviour and entry.behaviour.mistake]
        explained = Excuses(with_mistakes, family, lambda pinned: False)
        then = examiner.under(examiner.settings.model_copy(update={"seed": seed, "effort": effort}))
        tried = _tallies(then.overlooking(explained), checks)
        return not any(_unexcused(tally, explained) for tally in tried)

    def was_luck(pinned: PinnedFault) -> bool:
        return is_right_on(pinned.seed, pinned.effort)

    excuses = Excuses(accepted, family, was_luck)
    lenient = examiner.overlooking(excuses)
    again = tallies if lenient is examiner else _tallies(lenient, checks)
    results = []
    for strict, tally in zip(tallies, again, strict=True):
        if others := _unexcused(tally, excuses):
            results.append(_result(lenient, tally, others))
            continue
        result = _result(examiner, strict, strict.having(Broken))
        ids = [id for trial in strict.having(Broken) for id in excuses.all_for(trial.broken)]
        namesakes = [id for id in ids if CheckId.of(id).law == result.cause]
        results.append(result.model_copy(update={"finding": next(iter(namesakes or ids), None)}))
    return results


def _unexcused(tally: Tally[AnyCase], excuses: Excuses) -> list[Trial[AnyCase]]:
    return [trial for trial in tally.having(Broken) if not excuses(trial.broken)]


def _result(
    examiner: Examiner[AnyCase], tally: Tally[AnyCase], failures: list[Trial[AnyCase]]
) -> Result:
    """``failures`` are those of the tally that count."""
    if failures:
        return _failure(examiner, tally, failures)
    unsettled: list[tuple[type[NotHeld], Verdict]] = [
        (CannotRun, "error"),
        (Undecided, "inconclusive"),
    ]
    for kind, verdict in unsettled:
        for trial in tally.having(kind):
            return _counted(examiner, tally, verdict, str(trial.problem), trial.evidence)
    if tally.stopped:
        skipped = _counted(examiner, tally, "skip", str(tally.stopped), Evidence())
        return skipped.model_copy(update={"cause": tally.stopped.cause})
    if tally.trials:
        closest = max(tally.trials, key=lambda trial: trial.evidence.closeness or 0.0).evidence
        return _counted(examiner, tally, "pass", closest.summary, closest)
    if first := tally.passed_over:
        return _counted(examiner, tally, "skip", str(first.problem), first.evidence)
    return _counted(examiner, tally, "skip", examiner.why_nothing_applied(tally.law), Evidence())


def _counted(
    examiner: Examiner[AnyCase],
    tally: Tally[AnyCase],
    verdict: Verdict,
    summary: str,
    seen: Evidence,
) -> Result:
    cases = len(tally.trials) if seen.cases is None else seen.cases
    has_an_error = verdict == "pass" and seen.closeness is not None
    return Result(
        id=tally.check,
        verdict=verdict,
        summary=summary,
        method=examiner.method or tally.law.method,
        cases=0 if tally.is_searched else cases,
        searched=cases if tally.is_searched else 0,
        worst_error=float(f"{seen.closeness:.2g}") if has_an_error else None,
        counterexample=seen.counterexample,
        intervals=seen.intervals,
        conventions=seen.conventions,
        figures=seen.figures,
    )


def _how_telling(trial: Trial[AnyCase]) -> tuple[bool, ...]:
    return trial.broken.verdict == "fail", trial.broken.is_obvious, trial.broken.is_finite


class _Shown(NamedTuple, Generic[AnyCase]):
    """The failure that stands for all of its check."""

    trial: Trial[AnyCase]
    others: Sequence[Trial[AnyCase]]
    """Those from which its cause is to be told: the failures first, and then those that held."""
    gate: str = ""


def _at_a_gate(
    examiner: Examiner[AnyCase], tally: Tally[AnyCase], failures: list[Trial[AnyCase]]
) -> _Shown[AnyCase] | None:
    """A gate on one axis may fail cases of the others too, so each is tried in turn."""
    failing = [trial for trial in failures if trial.broken.verdict == "fail"]
    if any(trial.broken.is_fatal for trial in failing):
        return None
    held = [trial for trial in tally.trials if not trial.problem]
    fresh: list[Trial[AnyCase]] = []

    def is_wrong(place: Place) -> bool | None:
        if (case := _case_at(examiner, place)) is None:
            return None
        trial = attempt(examiner, tally.law, case)
        if not trial.problem:
            held.append(trial)
        if not isinstance(trial.problem, Broken) or trial.problem.warns:
            return None if trial.problem else False
        if trial.problem.is_fatal:
            raise _WorkerEnded
        trial.place = place
        fresh.append(trial)
        return True

    axes = {trial.place.axis.words: trial.place.axis for trial in failing if trial.place}
    for axis in axes.values():
        fresh.clear()
        on_it = [(t.place.size, t) for t in (*held, *failing) if t.place and t.place.axis is axis]
        climbed = {size: bool(trial.problem) for size, trial in on_it}
        try:
            gate = gates.find(axis, climbed, is_wrong, is_sharp=tally.law.method == "exact")
        except TooSlow:
            continue
        if not gate:
            continue
        at_it = [trial for trial in fresh if trial.place and trial.place.size == gate.wrong]
        plain = _shrunk(examiner, tally.law, max(at_it, key=_how_telling))
        if not examiner.refutes(plain, axis, gate.is_right_at):
            climbing = [trial for _, trial in reversed(on_it) if trial.problem]
            return _Shown(plain, [*at_it, *climbing, *reversed(held)], gate.sentence)
    return None


def _failure(
    examiner: Examiner[AnyCase], tally: Tally[AnyCase], failures: list[Trial[AnyCase]]
) -> Result:
    held = [trial for trial in tally.trials if not trial.problem]
    chosen = _at_a_gate(examiner, tally, failures)
    if not chosen:
        worst = max(failures, key=_how_telling)
        plainest = worst if worst.broken.is_fatal else _shrunk(examiner, tally.law, worst)
        chosen = _Shown(plainest, [*failures, *reversed(held)])
    plain, shown = chosen.trial, examiner.explained(tally.law, chosen.trial, chosen.others)
    described = None
    if examiner.pins_behaviour:
        answers = examiner.pins(tally.check, tally.law, [*failures, *held])
        described = behaviour.described([trial.broken for trial in failures], shown, answers)
    result = _counted(examiner, tally, plain.broken.verdict, shown.summary, plain.evidence)
    diagnosis = f"{chosen.gate or shown.condition} {shown.diagnosis}".strip()
    found = {
        "cause": shown.cause,
        "diagnosis": diagnosis,
        "gate": chosen.gate,
        "behaviour": described,
    }
    return result.model_copy(update=found | {"counterexample": shown.counterexample})


def _shrunk(examiner: Examiner[AnyCase], law: Law, trial: Trial[AnyCase]) -> Trial[AnyCase]:
    """By its values where the examiner can, and otherwise by the choices that drew it."""
    plainer = examiner.simplest(law, trial)
    if plainer is not trial or not trial.digits:
        return plainer
    first = trial.broken

    def fails_alike(digits: Sequence[Sequence[int]]) -> bool:
        nonlocal plainer
        try:
            again = attempt(examiner, law, examiner.drawn(replaying(digits)))
        except TooSlow:
            return False
        broken = again.problem
        if isinstance(broken, Broken) and (broken.cause, broken.warns) == (
            first.cause,
            first.warns,
        ):
            plainer = again
        return plainer is again

    simplest_digits(trial.digits, fails_alike)
    return plainer
