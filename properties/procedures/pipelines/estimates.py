"""Judging a pipeline by its score: on labels that are noise, it cannot beat chance."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import Unit
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.findings import failure
from enew.properties.procedures.pipelines import score_causes, signal, verdicts
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.probing import NotTried, Undecided
from enew.properties.procedures.pipelines.reported import UNDEFINED, better_when_easy, gain_on
from enew.properties.procedures.pipelines.scenarios import scenarios
from enew.properties.procedures.pipelines.scores import OPENING, ScenarioScores
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation

LAW = "no-optimism"


def plan(implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit, since the scenarios share a time budget and the first failure ends them all."""
    capabilities = implementation.capabilities
    records = scenarios(capabilities, settings)
    checks = tuple(capabilities.check(LAW, record.scenario) for record in records)
    follows = capabilities.check(signal.LAW, "easy-data")
    return [
        Unit(checks, partial(_judge, implementation, settings, checks), len(checks), 30),
        Unit((follows,), partial(_judge_signal, implementation, settings, follows), seconds=1),
    ]


def _judge_signal(implementation: Implementation, settings: Settings, check: str) -> list[Result]:
    f = PipelineCalls(implementation, settings)
    record = scenarios(implementation.capabilities, settings)[0]
    case = record.case | {"may_grow": settings.rows is None}
    try:
        summary = signal.follows_signal(f, f.given, **case)
        result = Result(id=check, verdict="pass", summary=summary)
    except Broken as broken:
        result = failure(check, broken, case, "features that give the labels away")
        if _reversal(f, record):
            summary = "Not run, because the score runs the wrong way."
            result = Result(id=check, verdict="skip", summary=summary)
    except NotTried as reason:
        result = Result(id=check, verdict="skip", summary=str(reason))
    except Undecided as reason:
        result = Result(id=check, verdict="inconclusive", summary=str(reason))
    except OutOfTime:
        result = Result(id=check, verdict="inconclusive", summary=f"{f.out_of_time}.")
    return [result.model_copy(update={"cases": f.count})]


def _judge(
    implementation: Implementation, settings: Settings, checks: Sequence[str]
) -> list[Result]:
    f = PipelineCalls(implementation, settings)
    records = scenarios(implementation.capabilities, settings)
    why_undecided = "Undecided at this effort"
    try:
        while record := _next_record(records, settings):
            _advance(f, record)
    except OutOfTime:
        why_undecided = f.out_of_time
    # A score that runs the wrong way would pass however much it leaks, so it is the one finding.
    is_reversed = None if any(record.crashed for record in records) else _reversal(f, records[0])
    ended = next((record for record in records if record.has_failed), None)
    ended = records[0] if is_reversed else ended
    results = []
    for check, record in zip(checks, records, strict=True):
        if is_reversed and record is ended:
            result = verdicts.reversed_score(check, record, is_reversed)
        elif ended and record is not ended and (is_reversed or record.verdict != "pass"):
            summary = f"Not run, because the pipeline had already failed in {ended.scenario}."
            result = Result(id=check, verdict="skip", summary=summary)
        elif record.verdict == "fail":
            result = verdicts.optimistic(check, record, score_causes.of_optimism(f, record))
        elif record.is_optional and not record.has_passed_cleanly:
            result = verdicts.not_taken(check, record, why_undecided)
        elif record.crashed or record.is_unusable:
            result = verdicts.scoreless(check, record, score_causes.of_exception(f, record))
        else:
            result = verdicts.bounded(check, record, why_undecided)
        counted = {"method": "Monte Carlo", "cases": sum(record.calls)}
        results.append(f.with_private_text(result.model_copy(update=counted)))
    return results


def _advance(f: PipelineCalls, record: ScenarioScores) -> None:
    null = record.next_null()
    call = record.calls[null]
    try:
        record.add(null, gain_on(f, record.case, null, call, f.given))
    except Broken as broken:
        is_crash = broken.cause not in (*UNDEFINED, "not-finite")
        record.crashed = is_crash and not record.is_optional
        if is_crash or not record.mishap:
            record.mishap = broken, {**record.case, "null": null, "call": call}
        record.add(null, np.nan)
        record.refused = record.is_optional and (is_crash or record.undefined == sum(record.calls))


def _reversal(f: PipelineCalls, record: ScenarioScores) -> Broken | None:
    try:
        with suppress(OutOfTime):
            better_when_easy(f, f.given, **record.case)
    except Broken as broken:
        return broken if broken.cause == "reversed-score" else None
    return None


def _next_record(records: Sequence[ScenarioScores], settings: Settings) -> ScenarioScores | None:
    """After a few calls of each, the scenario that looks worst. A failure ends them all."""
    if any(record.has_failed for record in records):
        return None
    live = [
        record
        for record in records
        if record.verdict == "inconclusive"
        and sum(record.calls) < EFFORTS[settings.effort].longest_bet
        and not (record.is_unusable or record.refused)
    ]
    opening = [record for record in live if sum(record.calls) < 2 * OPENING]
    if opening:
        return min(opening, key=lambda record: (record.is_optional, sum(record.calls)))

    def urgency(record: ScenarioScores) -> tuple[bool, float]:
        """Unless it looks leaky, an optional scenario gets only the time that is left over."""
        gain = record.reported - record.chance
        return not record.is_optional or gain > record.margins[1], gain

    return max(live, key=urgency, default=None)
