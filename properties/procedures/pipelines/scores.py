"""The evidence on a pipeline in one scenario, and the rule that weighs it.

It fails when both nulls reject "mean ≤ chance + 0.01", and passes when either rejects
"mean ≥ chance + 0.05", whichever comes first. All of it is in gains, as reported.py has them.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.law import Broken
from enew.properties.montecarlo import betting
from enew.properties.montecarlo.decision import Outcome
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines.null_data import NULLS
from enew.properties.procedures.pipelines.reported import WORST_ERROR, score_of
from enew.properties.records.run import Interval, Settings

FAR_BELOW = 0.1
LEVEL = betting.SLOT / 2
OPENING = 6
"""Calls under each null before the more promising one is preferred."""


@dataclass
class ScenarioScores:
    scenario: str
    case: dict[str, Any]
    chance: float
    settings: Settings
    is_optional: bool = False
    scores: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))
    too_high: set[int] = field(default_factory=set)
    verdict: Outcome = "inconclusive"
    mishap: tuple[Broken, Inputs] | None = None
    """A call that gave no score, and what it takes to repeat it."""
    crashed: bool = False
    refused: bool = False
    """The scenario is optional, and the pipeline cannot take its data."""
    _defined: list[int] = field(default_factory=lambda: [0, 0])
    _totals: list[float] = field(default_factory=lambda: [0.0, 0.0])

    @property
    def margins(self) -> tuple[float, float]:
        """As shares of the way from chance to perfection, they are alike for AUC and MSE."""
        fail, passes = EFFORTS[self.settings.effort].leak_margins
        scale = 2 / WORST_ERROR if self.case["score"] in ("mse", "r2") else 1
        return fail * scale, passes * scale

    def score(self, gain: float) -> float:
        return score_of(gain, self.case)

    @property
    def has_passed_cleanly(self) -> bool:
        return self.verdict == "pass" and self.undefined <= max(2, sum(self.calls) / 50)

    @property
    def guess(self) -> float:
        """The least that a rule which ignores the features gets on average."""
        if self.case["score"] != "accuracy":
            return 0.5
        return float(min(self.case.get("shares") or [1 - self.chance]))

    @property
    def is_far_below_chance(self) -> bool:
        """Under both nulls, since a split that couples its two sides lowers only one."""
        if self.case["score"] in ("mse", "r2") or self.is_optional or min(self._defined) < 2:
            return False
        errors = [np.nanstd(s) / np.sqrt(self._defined[k]) for k, s in enumerate(self.scores)]
        highs = sorted(self.mean(null) + 4 * error for null, error in enumerate(errors))
        return bool(max(highs[0], self.mean(0), self.mean(1)) < self.guess - FAR_BELOW)

    @property
    def has_failed(self) -> bool:
        return self.verdict == "fail" or self.crashed

    @property
    def is_unusable(self) -> bool:
        """Undefined scores count against both verdicts, so this many rule out either."""
        return self.verdict == "inconclusive" and self.undefined >= max(12, sum(self.calls) / 12)

    @property
    def calls(self) -> list[int]:
        return [len(scores) for scores in self.scores]

    @property
    def undefined(self) -> int:
        return sum(self.calls) - sum(self._defined)

    def mean(self, null: int) -> float:
        """Of the scores that are defined."""
        return self._totals[null] / self._defined[null] if self._defined[null] else self.chance

    @property
    def reported(self) -> float:
        """The mean under the null that flatters the pipeline less."""
        return min(self.mean(0), self.mean(1))

    def next_null(self) -> int:
        """The one with the lower mean is quicker to acquit, and is what a conviction waits for.

        Choosing by past scores is safe, since each null's own scores stay independent.
        """
        if min(self.calls) < max(OPENING, sum(self.calls) // 10) and not self.too_high:
            return int(np.argmin(self.calls))
        return min({0, 1} - self.too_high, key=self.mean)

    def add(self, null: int, score: float) -> None:
        self.scores[null].append(score)
        if not np.isnan(score):
            self._defined[null] += 1
            self._totals[null] += score
        if self.calls[null] % (1 + self.calls[null] // 256):
            return  # a long run is weighed less often, since each look reads all of it
        scores = np.array(self.scores[null])
        if betting.exceeds(scores, self.chance + self.margins[0], LEVEL):
            self.too_high.add(null)
        if len(self.too_high) == len(NULLS):
            self.verdict = "fail"
        elif betting.falls_short(scores, self.chance + self.margins[1], LEVEL):
            self.verdict = "pass"

    def intervals(self) -> list[Interval]:
        """One for each null that was used, the one that settles the matter first."""
        found = [self._interval(null) for null in range(len(NULLS)) if self.scores[null]]
        found.sort(key=lambda i: i.mean if self.verdict == "fail" else i.high)
        return list(map(self._in_scores, found))

    def _in_scores(self, gains: Interval) -> Interval:
        low, high = sorted(map(self.score, (gains.low, gains.high)))
        region = tuple(sorted(map(self.score, gains.region)))
        is_cut_off = self.case["score"] in ("mse", "r2")
        scores = {"mean": self.score(gains.mean), "low": low, "high": high, "region": region}
        return gains.model_copy(
            update=scores | {"guarantee": "approximate" if is_cut_off else "exact"}
        )

    def _interval(self, null: int) -> Interval:
        low, high = betting.bounds(np.array(self.scores[null]), LEVEL)
        limit = self.chance + self.margins[0 if self.verdict == "fail" else 1]
        verdict: Outcome = "fail" if low > limit else "pass" if high < limit else "inconclusive"
        return Interval(
            label=f"reported score, {NULLS[null]}",
            verdict=verdict,
            reason="budget" if verdict == self.verdict == "inconclusive" else "",
            replicates=self.calls[null],
            mean=self.mean(null),
            low=low,
            high=high,
            region=(-np.inf, limit),
            method=betting.METHOD,
            level=2 * LEVEL,
            seed=self.settings.seed,
            guarantee="exact",
        )
