"""Confidence intervals for a proportion."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Evidence, law
from enew.properties.engine.script import quoted
from enew.properties.procedures.answers import Inputs, NoAnswer
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.inference.forms import (
    UNKNOWN,
    Arguments,
    ClosedForms,
    FormValues,
    also_cut,
    definition,
    of_confidence,
    read_interval,
    shown,
)
from enew.properties.procedures.inference.tails import beta_below, where_it_reaches, z_for
from enew.properties.procedures.procedure import Context, Family, Procedure

SLACK = 1e-6
"""For rounding and root finding, where two answers are compared."""


def beta_point(level: float, a: float, b: float) -> float:
    return where_it_reaches(lambda p: beta_below(p, a, b), level) if a and b else float(not b)


def beta_ends(tail: float, x: int, n: int, prior: float) -> Array:
    """Clopper–Pearson for the prior 0, and Jeffreys for ½."""
    low = beta_point(tail, x + prior, n - x + 1 - prior)
    return np.array([low, 1 - beta_point(tail, n - x + prior, x + 1 - prior)])


def wald(x: float, n: float, z: float) -> Array:
    """p̂ ± z√(p̂q̂/n)."""
    return np.asarray(x / n + np.array([-z, z]) * math.sqrt(x * (n - x) / n**3))


def wilson(x: float, n: int, z: float) -> Array:
    """[p̂ + z²/2n ± z√(p̂q̂/n + z²/4n²)]/(1 + z²/n)."""
    p = min(max(x / n, 0), 1)
    half = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    return np.asarray((p + z**2 / (2 * n) + np.array([-half, half])) / (1 + z**2 / n))


def forms(x: int, n: int, confidence: float) -> FormValues:
    z, tail, sign = z_for(confidence), (1 - confidence) / 2, np.array([-1, 1])
    jeffreys, one_tail = beta_ends(tail, x, n, 0.5), z_for(2 * confidence - 1)
    unclipped = {
        "Wald": wald(x, n, z),
        "corrected Wald": wald(x, n, z) + sign / (2 * n),
        "Agresti-Coull": wald(x + z**2 / 2, n + z**2, z),
    }
    centre = (x + z**2 / 2) / (n + z**2)
    mistakes = {
        Mistake("wilson-alpha", "Wilson's interval with α in each tail, not α/2"): wilson(
            x, n, one_tail
        ),
        Mistake("wald-alpha", "Wald's interval with α in each tail, not α/2"): wald(x, n, one_tail),
        Mistake(
            "wilson-fixed-z", "Wilson's interval with z = 1.96, whatever the confidence"
        ): wilson(x, n, 1.96),
        Mistake("wald-fixed-z", "Wald's interval with z = 1.96, whatever the confidence"): wald(
            x, n, 1.96
        ),
        Mistake("wilson-term", "Wilson's interval without the term z²/4n²"): centre
        + (wald(x, n, z) - x / n) / (1 + z**2 / n),
        Mistake("wilson-centre", "Wilson's width around p̂, not around its own centre"): wilson(
            x, n, z
        )
        - centre
        + x / n,
        Mistake(
            "agresti-centre", "Agresti–Coull's width around p̂, not around its own centre"
        ): unclipped["Agresti-Coull"] - centre + x / n,
    }
    return {
        "Wilson": wilson(x, n, z),
        "corrected Wilson": np.array([wilson(x - 0.5, n, z)[0], wilson(x + 0.5, n, z)[1]]),
        "Clopper-Pearson": beta_ends(tail, x, n, 0),
        "Jeffreys": jeffreys,
        "adjusted Jeffreys": np.array([jeffreys[0] if x else 0, jeffreys[1] if x < n else 1]),
        **{name: np.clip(ends, 0, 1) for name, ends in unclipped.items()},
        **{f"unclipped {name}": ends for name, ends in unclipped.items()},
        **also_cut(mistakes),
    }


@law("definition")
def known_method(f: Tested, arguments: Arguments, follows: str, **known: Any) -> Evidence | None:
    """It equals the definition. Many other methods are in print, so an unknown one only warns."""
    try:
        return definition.check(f, arguments, follows, **known)
    except Broken as broken:
        if follows != UNKNOWN or isinstance(broken, NoAnswer) or broken.mistake:
            raise
        summary = f"The interval {shown(broken.got)} is that of no known method."
        advice = (
            "The other checks still apply. Declare the method that is meant, to have it enforced."
        )
        unknown = Broken("unknown-method", summary, broken.got, broken.expected)
        unknown.assertion, unknown.tolerance = broken.assertion, broken.tolerance
        raise unknown.explained(advice).as_warning() from None


def every_count(f: Tested, n: int, confidence: float) -> Array:
    ends = np.array([read_interval(a) for a in f.each([(x, n, confidence) for x in range(n + 1)])])
    for x, (low, high) in enumerate(ends.tolist()):
        if not low <= high + SLACK:
            summary = f"The interval for {x} of {n} is {shown([low, high])}."
            broken = Broken("wrong-interval", summary, [low, high], "two numbers in order")
            raise broken.asserting(f"ask({x}, n, {confidence})", f"got[0] <= got[1] + {SLACK}")
    return ends


@law()
def mirrored(f: Tested, n: int, confidence: float) -> None:
    """The interval for n − x successes is 1 minus that for x."""
    ends = every_count(f, n, confidence)
    mirror = 1 - ends[::-1, ::-1]
    for x in np.flatnonzero(np.abs(ends - mirror).max(axis=1) > SLACK)[:1]:
        summary = f"{x} of {n} gets {shown(ends[x])}, but {n - x} gets {shown(ends[n - x])}."
        broken = Broken("not-mirrored", summary, ends[x], mirror[x]).within(SLACK)
        raise broken.asserting(
            f"ask({x})", f"np.allclose(got, 1 - ask({n - x})[::-1], 0, tolerance)"
        )


@law()
def monotone(f: Tested, n: int, confidence: float) -> None:
    """Within [0, 1], neither end falls when there is one more success."""
    ends = np.clip(every_count(f, n, confidence), 0, 1)
    for x in np.flatnonzero(np.diff(ends, axis=0).min(axis=1) < -SLACK)[:1]:
        summary = f"{x} of {n} gets {shown(ends[x])}, but {x + 1} gets {shown(ends[x + 1])}."
        broken = Broken("not-monotone", summary, ends[x + 1], "no end lower than before")
        both = f"np.clip([ask({x}), ask({x + 1})], 0, 1)"
        raise broken.asserting(both, f"all(got[1] >= got[0] - {SLACK})")


@law()
def nested(f: Tested, n: int, confidence: float) -> None:
    """The interval at a lower confidence lies inside, and is not always the same."""
    wide, narrow = every_count(f, n, confidence), every_count(f, n, 0.6)
    outside = ((narrow - wide) * [-1, 1]).max(axis=1) > SLACK
    x = int(np.argmax(outside))
    if outside.any():
        summary = f"For {x} of {n}, the 60% interval reaches outside the {confidence:.0%} one."
    elif n > 2 and np.array_equal(wide, narrow):
        summary = (
            f"For every count of {n}, the 60% interval is the same as the {confidence:.0%} one."
        )
    else:
        return
    broken = Broken("wrong-level", summary, [narrow[x], wide[x]], "nested intervals")
    margins = "np.array([(ask(x) - ask(x, n, 0.6)) * [-1, 1] for x in range(n + 1)])"
    raise broken.asserting(margins, f"got.min() >= -{SLACK} and (got.any() or n <= 2)")


@law()
def exact_coverage(f: Tested, n: int, confidence: float, follows: str) -> None:
    """Summed over all counts, coverage is near its level, and never below for Clopper–Pearson.

    Others promise it only on average, and away from 0 and 1, where Wald's interval fails.
    """
    covered = coverage_at(every_count(f, n, confidence))
    alpha, mean = 1 - confidence, float(covered[199:800].mean())
    steps = "\n".join(
        [*quoted(coverage_at), "covered = coverage_at([ask(x) for x in range(n + 1)])"]
    )
    if follows == "Clopper-Pearson" and covered.min() < confidence:
        got, where = float(covered.min()), f"at p = {(covered.argmin() + 1) / 1000:.3f}"
        assertion = f"{steps}\ncovered.min()", "got >= confidence"
    elif not 0.5 * alpha < 1 - mean < 1.4 * alpha:
        got, where = mean, "on average for p from 0.2 to 0.8"
        assertion = f"{steps}\ncovered[199:800].mean()", "0.5 < (1 - got) / (1 - confidence) < 1.4"
    else:
        return
    summary = f"At n = {n}, a {confidence:.0%} interval covers with chance {got:.3f} {where}."
    raise Broken("wrong-level", summary, got, confidence).asserting(*assertion)


def coverage_at(intervals: ArrayLike) -> Array:
    """The chance of covering p = 0.001, 0.002, … 0.999, from the interval for every count."""
    low, high = np.transpose(intervals)
    n, x = len(low) - 1, np.arange(len(low))
    p = np.linspace(0.001, 0.999, 999)[:, None]
    log_ways = np.append(0, np.cumsum(np.log((n - x[:-1]) / x[1:])))
    chances = np.exp(log_ways + x * np.log(p) + (n - x) * np.log1p(-p))
    return np.asarray((chances * ((low - SLACK <= p) & (p <= high + SLACK))).sum(axis=1))


def _small(context: Context) -> Iterator[Arguments]:
    yield from _KNOWN.witnesses
    yield from ((x, n, 0.95) for n in (1, 2, 3, 7) for x in range(n + 1))


def _large(context: Context) -> Iterator[Arguments]:
    """n² and n³ overflow 32 and 64 bits."""
    return ((x, n, 0.99) for n in (70_003, 3_000_000) for x in (0, 3, n // 3, n - 1))


def _any_input(d: Draw) -> Arguments:
    confidence, n = d.integer(60, 99) / 100, d.integer(1, d.choice([30, 999]))
    return d.integer(0, n), n, confidence


def _of_trials(context: Context, n: int, room: int) -> Arguments:
    return int(context.rng.integers(n // 8, n // 2 + 1)), n, 0.95


_AXES = (
    Axis("{} trials", _of_trials, ladder(1, 100_001), 10**7 + 1),
    Axis("{} successes", lambda _, x, room: (x, 4 * room + 40, 0.95), ladder(0, 1001), 100_001),
    Axis(
        "{} failures",
        lambda _, x, room: (4 * room + 40 - x, 4 * room + 40, 0.95),
        ladder(0, 1001),
        100_001,
    ),
    of_confidence(lambda context, level: (int(context.rng.integers(5, 35)), 40, level)),
)


def _sizes(sizes: tuple[int, ...], context: Context) -> Iterator[Inputs]:
    follows = context.convention("method")
    for n, confidence in itertools.product(sizes, (0.95, 0.9)):
        yield {"n": n, "confidence": confidence, "follows": follows}


_UNDERCOVERS = "which covers far too rarely near 0 and 1"
_METHODS = {
    "Wilson": "It is Wilson's interval.",
    "corrected Wilson": "It is Wilson's interval with a continuity correction.",
    "Clopper-Pearson": "It is the Clopper–Pearson interval.",
    "Jeffreys": "It is Jeffreys's interval, whose lower end is above 0 even with no success.",
    "adjusted Jeffreys": "It is Jeffreys's interval, extended to 0 and 1 at the extreme counts.",
    "Agresti-Coull": "It is the Agresti–Coull interval.",
    "Wald": f"It is Wald's interval, {_UNDERCOVERS}.",
    "corrected Wald": f"It is Wald's interval with a continuity correction, {_UNDERCOVERS}.",
}
_UNCLIPPED = {
    f"unclipped {name}": f"{_METHODS[name]} Its ends can lie outside [0, 1]."
    for name in ("Agresti-Coull", "Wald", "corrected Wald")
}
_KNOWN = ClosedForms(
    "interval",
    forms,
    [(1, 10, 0.95), (0, 2, 0.8), (13, 20, 0.9), (29, 30, 0.99)],
    _METHODS | _UNCLIPPED,
    check=known_method,
)

PROPORTION_INTERVAL = Procedure(
    "proportion-interval",
    "Confidence interval for a proportion",
    "An interval for the chance of a success, such as an accuracy, from x successes in n trials.",
    ("successes", "n", "confidence"),
    ("low", "high"),
    [
        _KNOWN.family("small", _small),
        _KNOWN.family("large", _large),
        _KNOWN.search(_any_input),
        _KNOWN.climb(*_AXES),
        Family(
            "every-outcome",
            partial(_sizes, (1, 4, 20)),
            (mirrored, monotone, nested),
        ),
        Family(
            "hundreds-of-trials",
            partial(_sizes, (200,)),
            (exact_coverage,),
            about="Every count of 200 trials, so that coverage is an exact sum.",
        ),
    ],
    (_KNOWN.probe("1 of 10, at 95%"),),
    latex=r"\frac{\hat p + z^2/2n \pm z\sqrt{\hat p\hat q/n + z^2/4n^2}}{1 + z^2/n}",
    reference=est.proportion_interval,
)
