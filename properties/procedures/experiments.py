"""Running an Experiment under the decision rule, or by betting."""

import sys
from collections.abc import Mapping, Sequence

import numpy as np

from enew.properties.engine.calls import Budget, OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.montecarlo import betting
from enew.properties.montecarlo.decision import STANDARD, Looks, Outcome, Target, combine, decide
from enew.properties.procedures.broken import UNEXPLAINED, Array, Broken, Inputs, Tested
from enew.properties.procedures.findings import failure
from enew.properties.procedures.procedure import Experiment
from enew.properties.procedures.replicates import draw
from enew.properties.records.run import Interval, Result, Settings


class _Outcomes:
    """The next outcomes of one experiment."""

    def __init__(self, f: Tested, experiment: Experiment, case: Inputs, seconds: float) -> None:
        self.f, self.experiment, self.case = f, experiment, case
        self.budget = Budget(seconds)
        self.replicates = self.reached = 0
        self.most = sys.maxsize
        """A limit on the outcomes, beyond the effort's own."""

    def peek(self, count: int) -> Mapping[str, Array]:
        start, sample = self.replicates, self.experiment.sample
        stop = start + count * self.experiment.per_outcome
        for first in range(start, stop, self.case["block"]):
            self.budget.left()
            self.reached = first + self.case["block"]
            draw(self.f, sample, self.case, first, self.reached)
        return self.experiment.observe(draw(self.f, sample, self.case, start, stop), self.case)

    def take(self, count: int) -> Mapping[str, Array]:
        outcomes = self.peek(count)
        self.replicates += count * self.experiment.per_outcome
        return outcomes


def run_experiment(
    f: Tested,
    check: str,
    experiment: Experiment,
    case: Inputs,
    settings: Settings,
    *,
    reuse_only: bool,
) -> Result:
    """A ``reuse_only`` run makes do with the replicates that other laws have drawn."""
    seconds = settings.budget or EFFORTS[settings.effort].budget_seconds
    outcomes = _Outcomes(f, experiment, case, seconds)
    if reuse_only:
        outcomes.most = len(f.blocks) * case["block"] // experiment.per_outcome
    targets = experiment.targets(case)
    weigh = _bet if experiment.by_betting else _look
    try:
        intervals = weigh(outcomes, targets, settings)
    except OutOfTime:
        summary = f"Undecided when the budget of {seconds:g} s ran out. Raise it with --budget."
        result = Result(id=check, verdict="inconclusive", summary=summary)
    except Broken as broken:
        first = {
            "outcome": targets[0].label,
            "truth": _truth(targets[0]),
            "accept": [-1e300, 1e300],
        }
        result = failure(check, broken, {**case, **first, "replicates": outcomes.reached})
    else:
        result = _result(f, check, experiment, case, intervals)
    return result.model_copy(update={"method": "Monte Carlo", "cases": outcomes.replicates})


def _look(outcomes: _Outcomes, targets: Sequence[Target], settings: Settings) -> list[Interval]:
    looks = Looks(
        largest=max(STANDARD.first, min(outcomes.most, EFFORTS[settings.effort].largest_look))
    )
    if stuck := _stuck(outcomes.peek(looks.first), targets, settings.seed):
        outcomes.take(looks.first)
        return stuck
    # The laws of a family share their replicates, so the rule's own stream goes unused.
    name = outcomes.experiment.name
    return decide(
        name, lambda _, n: outcomes.take(n), targets, seed=settings.seed, looks=looks
    ).intervals


def _stuck(first: Mapping[str, Array], targets: Sequence[Target], seed: int) -> list[Interval]:
    """Continuous outcomes that are one wrong value every time, which no right subject gives.

    The rule's tail guard would leave them inconclusive for want of a spread.
    """
    return [
        Interval(
            label=target.label,
            verdict="fail",
            replicates=len(values),
            mean=values[0],
            low=values[0],
            high=values[0],
            region=target.region,
            method="no variation",
            level=0.0,
            seed=seed,
            guarantee="exact",
        )
        for target in targets
        if not (target.binary or target.bounds)
        and np.ptp(values := first[target.label]) == 0
        and not target.region[0] < values[0] < target.region[1]
    ]


def _bet(outcomes: _Outcomes, targets: Sequence[Target], settings: Settings) -> list[Interval]:
    level = betting.SLOT / (2 * len(targets))
    seen = {target.label: np.empty(0) for target in targets}
    verdicts: list[Outcome] = ["inconclusive"]
    block = outcomes.case["block"]
    most = max(block, min(outcomes.most, EFFORTS[settings.effort].longest_bet))
    while combine(verdicts) == "inconclusive" and outcomes.replicates < most:
        new = outcomes.take(block * (1 + outcomes.replicates // (32 * block)))
        seen = {label: np.append(values, new[label]) for label, values in seen.items()}
        verdicts = [_bet_verdict(seen[target.label], target, level) for target in targets]
    return [_bet_interval(seen[target.label], target, level, settings.seed) for target in targets]


def _range(target: Target) -> tuple[float, float]:
    if target.bounds is None:
        raise ValueError(f"{target.label}: betting needs outcomes of known range")
    return target.bounds[0], target.bounds[1] - target.bounds[0]


def _bet_verdict(values: Array, target: Target, level: float) -> Outcome:
    start, span = _range(target)
    x = (values - start) / span
    low, high = ((edge - start) / span for edge in target.region)
    if betting.exceeds(x, high, level) or betting.falls_short(x, low, level):
        return "fail"
    inside = betting.exceeds(x, low, level) and betting.falls_short(x, high, level)
    return "pass" if inside else "inconclusive"


def _bet_interval(values: Array, target: Target, level: float, seed: int) -> Interval:
    start, span = _range(target)
    low, high = (start + span * end for end in betting.bounds((values - start) / span, level))
    verdict = _bet_verdict(values, target, level)
    return Interval(
        label=target.label,
        verdict=verdict,
        reason="budget" if verdict == "inconclusive" else "",
        replicates=len(values),
        mean=values.mean(),
        low=low,
        high=high,
        region=target.region,
        method=betting.METHOD,
        level=2 * level,
        seed=seed,
        guarantee="exact",
    )


def _truth(target: Target) -> float:
    """A target without a centre has only a least value."""
    return target.region[0] if target.centre is None else target.centre


def _diagnosis(f: Tested, experiment: Experiment, case: Inputs) -> str:
    try:
        return experiment.explain(f, case) if experiment.explain else UNEXPLAINED
    except Broken:
        return UNEXPLAINED


def _result(
    f: Tested, check: str, experiment: Experiment, case: Inputs, intervals: list[Interval]
) -> Result:
    verdict = combine(interval.verdict for interval in intervals)
    targets = experiment.targets(case)
    truths = {target.label: _truth(target) for target in targets}
    one_sided = {target.label for target in targets if target.centre is None}
    worst = max(
        (interval for interval in intervals if interval.verdict == verdict),
        key=lambda interval: abs(interval.mean - truths[interval.label]),
    )
    truth = truths[worst.label]
    right = f"at least {truth:g}" if worst.label in one_sided else f"{truth:.3f}"
    summary = (
        f"{worst.label[0].upper()}{worst.label[1:]} is {worst.mean:.3f}"
        f" (interval {worst.low:.3f} to {worst.high:.3f}), and should be {right}."
    )
    if len(truths) > 1:
        summary += f" Of the {len(truths)} such numbers that were measured, it is the furthest off."
    shown = _as_shown(worst, next(target for target in targets if target.label == worst.label))
    if verdict != "fail":
        return Result(id=check, verdict=verdict, summary=summary, intervals=[shown])
    # A replay finds the fault while the mean is nearer to this one than to the region.
    low, high = worst.region
    accept = [min(low, (low + worst.mean) / 2), max(high, (high + worst.mean) / 2)]
    replicates = worst.replicates * experiment.per_outcome
    inputs = {"outcome": worst.label, "truth": truth, "accept": accept, "replicates": replicates}
    broken = Broken(experiment.cause, summary, round(worst.mean, 4), truth).explained(
        _diagnosis(f, experiment, case), (high - low) / 2
    )
    if worst.label in one_sided:
        broken.as_limit("at least")
    return failure(check, broken, {**case, **inputs}).model_copy(update={"intervals": [shown]})


def _as_shown(interval: Interval, target: Target) -> Interval:
    """An edge of the region that no outcome can reach is no edge."""
    least, most = target.bounds or ((0, 1) if target.binary else (-np.inf, np.inf))
    low, high = interval.region
    region = low if low >= least else -np.inf, high if high <= most else np.inf
    return interval.model_copy(update={"region": region, "expected": target.expected})
