"""Describes a fault by its failures, and recognises an accepted fault in a later run."""

from collections.abc import Sequence
from dataclasses import replace

from enew.estimators.spec.exact import Undefined
from enew.properties.metrics import answers
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case, flat
from enew.properties.metrics.diagnosis import Cause
from enew.properties.metrics.feeds import feed_of
from enew.properties.metrics.hints import hazards
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.metrics.suspects import fits, suspects
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.run import Behaviour, PinnedAnswer

_LONGEST_PINNED = 130
_ERROR_MARGIN = 100
"""Another seed may bring an input on which the same fault errs this many times as much."""
_NO_BOUND = 0.01


def _features(oracle: Oracle, judgement: Judgement) -> set[str]:
    case = judgement.case
    found = {*hazards(case, oracle.column), f"as-{case.form}", feed_of(case).cause}
    if isinstance(judgement.expected, Undefined):
        found.add(undefined_name(judgement.expected.cause))
    if case.zero_division is not None:
        found.add("zero-division")
    return found | ({"batches"} if case.feed else set())


def described(
    oracle: Oracle, check: str, judged: Sequence[Judgement], diagnosis: Cause
) -> Behaviour:
    failed = [judgement for judgement in judged if not judgement.holds]
    needs = diagnosis.cause.removeprefix("crash-").removeprefix("refusal-")
    mistake = diagnosis.mistake
    explained = mistake and all(fits(oracle, mistake, j.case) is not False for j in failed)
    spread = [j.case for some in (failed, judged) for j in _ends(oracle, some)]
    return Behaviour(
        faults=tuple(sorted({_kind(judgement) for judgement in failed})),
        largest_error=max(judgement.error for judgement in failed),
        mistake=mistake.id if mistake and explained else "",
        needs=needs if all(needs in _features(oracle, j) for j in failed) else "",
        answers=tuple(_pinned(oracle, check, case) for case in dict.fromkeys(spread)),
    )


def _kind(judgement: Judgement) -> str:
    return "value" if judgement.fault == "precision" else judgement.fault


def _ends(oracle: Oracle, judged: Sequence[Judgement]) -> list[Judgement]:
    """The longest and a middling one, of those whose answer another machine would repeat."""
    steady = [
        j
        for j in judged
        if j.fault == "value"
        and not j.requirement
        and not isinstance(j.expected, Undefined)
        and len(flat(j.case.output)) <= _LONGEST_PINNED
        and j.case.feed != "long"
        and "offset" not in hazards(j.case, oracle.column)
    ]
    steady.sort(key=lambda judgement: judgement.case.rows)
    return [steady[-1], steady[len(steady) // 2]] if steady else []


def _pinned(oracle: Oracle, check: str, case: Case) -> PinnedAnswer:
    inputs = replace(case, series=None).as_data(oracle.caller.output_name)
    return PinnedAnswer(check=check, inputs=inputs, got=answers.stored(oracle.ask(case)))


class Excuses:
    """Gives the id of the accepted finding that explains a failure, or an empty string."""

    def __init__(self, oracle: Oracle, accepted: Sequence[AcceptedFinding]) -> None:
        self._oracle, self._accepted = oracle, accepted
        named = {entry.behaviour.mistake for entry in accepted if entry.behaviour} - {""}
        self._mistakes = [s for s in suspects(oracle) if s.id in named] if named else []

    def __call__(self, judgement: Judgement) -> str:
        return next((e.id for e in self._accepted if self._explains(e, judgement)), "")

    def _explains(self, entry: AcceptedFinding, judgement: Judgement) -> bool:
        pinned = entry.behaviour
        if not pinned or (entry.verdict, judgement.verdict) == ("warn", "fail"):
            return False
        mistakes = [each for each in self._mistakes if each.id == pinned.mistake]
        fitting = {fits(self._oracle, mistake, judgement.case) for mistake in mistakes}
        if fitting - {None}:
            return True in fitting
        bound = _ERROR_MARGIN * pinned.largest_error
        return (
            _kind(judgement) in pinned.faults
            and (bound > _NO_BOUND or judgement.error <= bound)
            and pinned.needs in {"", *_features(self._oracle, judgement)}
        )
