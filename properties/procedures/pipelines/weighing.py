"""Shares a pipeline's time among the scenarios in which its score is held against chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.law import Broken
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.probing import ProbedPipeline
from enew.properties.procedures.pipelines.reported import UNDEFINED, gain_on, reversal
from enew.properties.procedures.pipelines.scenarios import scenarios
from enew.properties.procedures.pipelines.scores import OPENING, ScenarioScores
from enew.properties.records.run import Settings


@dataclass(frozen=True)
class Weighing:
    records: dict[str, ScenarioScores]
    """By scenario."""
    why_undecided: str
    reversal: Broken | None
    """Set if the score runs the wrong way, which is then the one finding."""

    @property
    def ended_by(self) -> ScenarioScores | None:
        """The first failure ends them all."""
        failed = (each for each in self.records.values() if each.has_failed or self.reversal)
        return next(failed, None)


@kept_with_its_argument
def weighed(f: PipelineCalls) -> Weighing:
    records = scenarios(f.implementation.capabilities, f.settings)
    why_undecided = "Undecided at this effort"
    try:
        while record := _next_record(records, f.settings):
            _advance(f, record)
    except OutOfTime:
        why_undecided = f.out_of_time
    has_crashed = any(record.crashed for record in records)
    reversed_score = None if has_crashed else reversal(ProbedPipeline(f, f.given, records[0].case))
    return Weighing({record.scenario: record for record in records}, why_undecided, reversed_score)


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
