"""A law about the means of outcomes, weighed by the decision rule or by betting."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.calls import Budget, OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.law import Broken, Evidence, Law, Suspects, Undecided, claim_of
from enew.properties.engine.script import block, literal
from enew.properties.montecarlo import betting
from enew.properties.montecarlo.decision import STANDARD, Looks, Outcome, Target, combine, decide
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.replicates import Observe, Sample, consecutive_seeds, draw
from enew.properties.records.run import Interval, Settings

_FEWEST_IN_A_SCRIPT = 200


@dataclass(frozen=True, eq=False)
class Experiment:
    sample: Sample
    observe: Observe
    targets: Callable[[Inputs], Sequence[Target]]
    """On the outcomes' own scale, each with the true value as its centre."""
    spelled: Callable[[Inputs], Sequence[str]]
    """For each target, Python that gives one outcome from ``ask``, a ``seed`` and an ``rng``."""
    cause: str
    per_outcome: int = 1
    """Replicates that go into one outcome. Their seeds are consecutive."""
    by_betting: bool = False
    suspects: Callable[[Tested, Inputs], Suspects] | None = None
    warns: bool = False

    def __call__(self, f: Tested, **case: Any) -> Evidence:
        if "outcome" in case:
            return _repeated(f, self, case)
        return _weighed(f, self, case)


def statistical(id: str, *declared: Any, claim: str = "", **more: Any) -> Law:
    """The law of an Experiment with these fields. By default ``observe`` states its claim."""
    experiment = Experiment(*declared, **more)
    return Law(id, claim or claim_of(experiment.observe), experiment, "Monte Carlo")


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


def _weighed(f: Tested, experiment: Experiment, case: Inputs) -> Evidence:
    seconds = f.settings.budget or EFFORTS[f.settings.effort].budget_seconds
    outcomes = _Outcomes(f, experiment, case, seconds)
    if f.has_failed:  # make do with the replicates that other laws have drawn
        outcomes.most = len(f.blocks) * case["block"] // experiment.per_outcome
    targets = experiment.targets(case)
    weigh = _bet if experiment.by_betting else _look
    try:
        intervals = weigh(outcomes, targets, f.settings)
    except OutOfTime:
        summary = f"Undecided when the budget of {seconds:g} s ran out. Raise it with --budget."
        raise Undecided(summary).having(Evidence(cases=outcomes.replicates)) from None
    except Broken as broken:
        # One answer is at fault, so no mean is to be held against a limit.
        any_mean = {"truth": _truth(targets[0]), "accept": [-1e300, 1e300]}
        broken.inputs = {"outcome": targets[0].label, **any_mean, "replicates": outcomes.reached}
        raise broken.having(Evidence(cases=outcomes.replicates)) from None
    return _concluded(f, experiment, case, intervals, outcomes.replicates)


def _repeated(f: Tested, experiment: Experiment, case: Inputs) -> Evidence:
    """Draw a stored failure's replicates again, and see whether the mean is still far off."""
    replicates = draw(f, experiment.sample, case, 0, case["replicates"])
    mean = float(np.mean(experiment.observe(replicates, case)[case["outcome"]]))
    if not case["accept"][0] <= mean <= case["accept"][1]:
        summary = f"{case['outcome']}: {mean:.4g} on average, where {case['truth']:.4g} is right."
        raise Broken(experiment.cause, summary, mean, case["truth"])
    return Evidence()


def _look(outcomes: _Outcomes, targets: Sequence[Target], settings: Settings) -> list[Interval]:
    looks = Looks(
        largest=max(STANDARD.first, min(outcomes.most, EFFORTS[settings.effort].largest_look))
    )
    if stuck := _stuck(outcomes.peek(looks.first), targets, settings.seed):
        outcomes.take(looks.first)
        return stuck
    # The laws of a family share their replicates, so the rule's own stream goes unused.
    decision = decide("", lambda _, n: outcomes.take(n), targets, seed=settings.seed, looks=looks)
    return decision.intervals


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


def _concluded(
    f: Tested, experiment: Experiment, case: Inputs, intervals: list[Interval], replicates: int
) -> Evidence:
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
    seen = Evidence(summary=summary, cases=replicates, intervals=[shown])
    if verdict == "pass":
        return seen
    if verdict == "inconclusive":
        raise Undecided(summary).having(seen)
    # A replay finds the fault while the mean is nearer to this one than to the region.
    low, high = worst.region
    accept = [min(low, (low + worst.mean) / 2), max(high, (high + worst.mean) / 2)]
    broken = Broken(experiment.cause, summary, round(worst.mean, 4), truth).within((high - low) / 2)
    drawn = worst.replicates * experiment.per_outcome
    broken.inputs = {"outcome": worst.label, "truth": truth, "accept": accept, "replicates": drawn}
    outcome = experiment.spelled(case)[list(truths).index(worst.label)]
    broken.asserting(
        _mean_of(outcome, worst, experiment.per_outcome, case),
        f"{literal(accept[0])} <= got <= {literal(accept[1])}",
    )
    if experiment.suspects:
        broken.suspecting(experiment.suspects, f, case)
    if worst.label in one_sided:
        broken.as_limit("at least")
    broken.warns = experiment.warns
    raise broken.having(seen)


def _mean_of(outcome: str, failed: Interval, per_outcome: int, case: Inputs) -> str:
    """A script draws other replicates, so it takes twice as many as have shown the fault."""
    *steps, last = outcome.splitlines()
    function = block("def outcome(seed)", [f"# For {failed.label}", *steps, f"return {last}"])
    seeds = f"rng.randint(2**30, size={max(2 * failed.replicates, _FEWEST_IN_A_SCRIPT)})"
    if per_outcome > 1:  # whether neighbours are related may depend on the very seeds
        blocks = range(failed.replicates * per_outcome // case["block"])
        rngs = (np.random.RandomState([case["stream"], number]) for number in blocks)
        firsts = [consecutive_seeds(rng, case).start for rng in rngs]
        seeds = f"np.add.outer({firsts}, range(0, {case['block']}, {per_outcome})).ravel()"
    mean = f"np.mean([outcome(int(seed)) for seed in {seeds}])"
    return "\n".join(["rng = np.random.RandomState(0)", *function, mean])


def _as_shown(interval: Interval, target: Target) -> Interval:
    """An edge of the region that no outcome can reach is no edge."""
    least, most = target.bounds or ((0, 1) if target.binary else (-np.inf, np.inf))
    low, high = interval.region
    region = low if low >= least else -np.inf, high if high <= most else np.inf
    return interval.model_copy(update={"region": region, "expected": target.expected})
