"""How often the Monte Carlo decision rule errs, measured where errors can be counted.

    python benchmarks/calibration.py [--runs 20000] [PART ...]

The parts are misses, production, binary, power and assumptions. Each prints Markdown tables.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from scipy import special, stats

from enew import estimators as est
from enew.properties.engine.plan import stream
from enew.properties.montecarlo.confidence import (
    Moments,
    clopper_pearson,
    empirical_bernstein,
    skew_corrected_t,
)
from enew.properties.montecarlo.decision import (
    LEVEL,
    STANDARD,
    Decision,
    Looks,
    decide,
    equal,
    judge,
    rate,
)
from enew.properties.theory import oracles
from enew.properties.theory.examples.ridge import e_new_given_data
from enew.properties.theory.scenarios import BETA, CUBIC, OLS, data_sets, linear

Sampler = Callable[[np.random.Generator, int], Any]


def table(title: str, header: list[str], rows: Iterable[list[Any]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def plain_t(moments: Moments, level: float) -> tuple[float, float]:
    """The textbook interval, with no skew term and no guard."""
    half = -special.stdtrit(moments.n - 1, level / 2) * moments.standard_error
    return moments.mean - half, moments.mean + half


def pareto(index: float) -> tuple[Sampler, float]:
    return lambda rng, n: rng.pareto(index, n), 1 / (index - 1)


LAWS: dict[str, tuple[Sampler, float]] = {
    "normal": (lambda rng, n: rng.standard_normal(n), 0),
    "χ²₁": (lambda rng, n: rng.standard_normal(n) ** 2, 1),
    "lognormal": (lambda rng, n: rng.lognormal(size=n), math.exp(0.5)),
    **{f"Pareto {index}": pareto(index) for index in (2.5, 1.5, 1.125)},
    "normal, plus 10⁴ once in 10⁵": (lambda rng, n: rng.normal(1e4 * (rng.random(n) < 1e-5)), 0.1),
}


def misses(runs: int) -> None:
    """A miss: some look excludes the mean. A false pass: it does so on the worse side."""
    sizes = Looks(128, 8192).sizes()
    rules = [(plain_t, 3), (skew_corrected_t, 3), (skew_corrected_t, 0)]
    rows: dict[float, list[list[Any]]] = {0.01: [], 0.001: []}
    for name, (sample, mean) in LAWS.items():
        rng, sides = stream(0, name), np.zeros((runs, len(rows), len(rules), 2), dtype=bool)
        for run in sides:
            values = sample(rng, sizes[-1])
            looks = list(accumulate(Moments.of(values[a:b]) for a, b in pairwise([0, *sizes])))
            for out, budget in zip(run, rows, strict=True):
                for i, (interval, first) in enumerate(rules):
                    level = budget / len(looks[first:])
                    lows, highs = zip(*(interval(m, level) for m in looks[first:]), strict=True)
                    out[i] = max(lows) > mean, min(highs) < mean
        missed, worse = sides.any(axis=3).mean(axis=0), sides.mean(axis=0).max(axis=2)
        for b, part in enumerate(rows.values()):
            part.append([name, missed[b, 0], missed[b, 1], worse[b, 1], missed[b, 2], worse[b, 2]])
    header = ["replicates", "plain t: miss", "miss", "false pass"]
    header += ["from 128: miss", "from 128: false pass"]
    for budget, part in rows.items():
        table(f"Budget {budget}, looks up to 8,192, {runs:,} runs a row", header, part)


def production(runs: int) -> None:
    """A gamma sample's mean is independent of its shape, so the miss can be integrated."""

    def miss(interval: Any, shapes: list[Moments], total: float) -> float:
        low, high = np.transpose([interval(moments, LEVEL) for moments in shapes])
        above = special.gammaincc(total, total / np.maximum(low, 1e-300))
        return float(np.mean(above + special.gammainc(total, total / high)) / LEVEL)

    def row(shape: float, n: int) -> list[Any]:
        rng = stream(0, f"gamma {shape} {n}")
        samples = (rng.gamma(shape, size=n) for _ in range(max(50, runs * 256 // n // 2)))
        shapes = [Moments.of(values / values.mean()) for values in samples]
        return [shape, n, *(miss(rule, shapes, shape * n) for rule in (plain_t, skew_corrected_t))]

    rows = (row(shape, n) for shape in (0.02, 0.5, 1.0, 10.0) for n in (128, 256, 512, 1024, 65536))
    table("Misses at the real level a, over a", ["gamma shape", "N", "plain t", "the rule"], rows)


def binary(runs: int) -> None:
    exact = cache(clopper_pearson)

    def worst(n: int, interval: Callable[[int, int], tuple[float, float]]) -> float:
        low, high = np.transpose([interval(k, n) for k in range(n + 1)])
        rates = np.geomspace(1e-4, 0.5, 300)[:, None]
        chances = stats.binom.pmf(np.arange(n + 1), n, rates)
        return float(np.sum(chances * ((low > rates) | (high < rates)), axis=1).max() / LEVEL)

    def moments(k: int, n: int) -> Moments:
        return Moments(n, k / n, k * (1 - k / n))

    intervals: list[Any] = [
        lambda k, n: exact(k, n, LEVEL),
        lambda k, n: empirical_bernstein(moments(k, n), 1, LEVEL),
        lambda k, n: plain_t(moments(k, n), LEVEL),
    ]
    rows = ([n, *(worst(n, interval) for interval in intervals)] for n in (128, 1024, 8192))
    header = ["N", "Clopper–Pearson", "Bernstein", "plain t"]
    table("0/1 outcomes: the worst miss over all rates, over a, by exact sums", header, rows)

    def counts(chance: float, sizes: list[int], times: int) -> Any:
        steps = np.diff(sizes, prepend=0)
        return (
            stream(0, f"rate {chance}")
            .binomial(steps, chance, (times, len(steps)))
            .cumsum(1)
            .tolist()
        )

    def missed(budget: float) -> float:
        sizes = Looks(largest=8192).sizes()
        ends = np.array(
            [
                list(map(partial(exact, level=budget / 4), run, sizes))
                for run in counts(0.2, sizes, 10 * runs)
            ]
        )
        return float(((ends[..., 0] > 0.2) | (ends[..., 1] < 0.2)).any(axis=1).mean())

    table("Rate 0.2, four looks", ["budget", "miss"], ([b, missed(b)] for b in (0.01, 0.001)))

    def verdict(run: list[int]) -> str:
        looks = (judge(rate("", 0.2), m, LEVEL, 0) for m in map(moments, run, STANDARD.sizes()))
        return next((look.verdict for look in looks if not look.reason), "inconclusive")

    rows = (
        [p, tally(map(verdict, counts(p, STANDARD.sizes(), runs * 3 // 20)))]
        for p in (0.2, 0.21, 0.22)
    )
    table("The claim 0.2 ± 0.01, at the real level", ["true rate", "verdicts"], rows)


def tally(verdicts: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {verdict}" for verdict, count in Counter(verdicts).most_common())


def decisions(
    name: str, sample: Sampler, target: Any, runs: int, looks: Looks = STANDARD
) -> Iterator[Decision]:
    for seed in range(runs):
        yield decide(name, lambda rng, n: {"d": sample(rng, n)}, [target], seed=seed, looks=looks)


def variance(n: int, divisor: int) -> Sampler:
    return lambda rng, sets: rng.chisquare(n - 1, sets) / divisor


def jackknifed(rng: np.random.Generator, sets: int) -> Any:
    return (
        est.jackknife(rng.normal(size=(10, sets)), lambda x: x.mean(1), batched=True).standard_error
        ** 2
    )


def bootstrapped(size: int) -> Sampler:
    """V_B with B = 8, for the mean of ``size`` draws from 0 … 9."""
    return lambda rng, sets: rng.integers(10, size=(sets, 8, size)).mean(axis=2).var(axis=1, ddof=1)


def held_out(leaked: int) -> Sampler:
    def sample(rng: np.random.Generator, sets: int) -> Any:
        x, y = data_sets(linear(BETA), rng, sets, 30)
        rows = np.r_[: 30 - leaked, :leaked]
        return est.holdout_error(OLS, x[:, rows], y[:, rows], np.r_[20:30]).error

    return sample


def guessing(fresh: int) -> Sampler:
    """1-NN on fair labels and ten held-out rows, of which the rest were trained on."""
    return lambda rng, sets: rng.binomial(fresh, 0.5, sets) / 10


def power(runs: int) -> None:
    e_new = oracles.ols(20, 3).new
    cases: dict[str, tuple[Sampler, float, int]] = {
        "right: variance, n = 10": (variance(10, 9), 1, 40),
        "right: jackknife": (jackknifed, 0.1, 40),
        "right: bootstrap": (bootstrapped(10), 0.825, 40),
        "right: hold-out, least squares": (held_out(0), e_new, 40),
        "right: hold-out, 1-NN": (guessing(10), 0.5, 40),
        "right: χ²₁": (LAWS["χ²₁"][0], 1, 40),
        "divisor n, n = 10 (−10%)": (variance(10, 10), 1, 100),
        "divisor n, n = 50 (−2%)": (variance(50, 50), 1, 100),
        "divisor n, n = 100 (−1%, on the margin)": (variance(100, 100), 1, 10),
        "divisor n, n = 200 (−0.5%)": (variance(200, 200), 1, 50),
        "one leaked row of 10, least squares (−2.8%)": (held_out(1), e_new, 20),
        "one leaked row of 10, 1-NN (−10%)": (guessing(9), 0.5, 100),
        "resamples of n − 1 (+11%)": (bootstrapped(9), 0.825, 50),
        "jackknife without (n − 1)/n (+11%)": (lambda *a: jackknifed(*a) * 10 / 9, 0.1, 100),
    }

    def row(name: str, sample: Sampler, oracle: float, times: int) -> list[Any]:
        found = list(decisions(name, sample, equal("d", oracle), max(1, times * runs // 20_000)))
        return [
            name,
            tally(d.verdict for d in found),
            f"{np.median([d.replicates for d in found]):,.0f}",
        ]

    rows = (row(name, *case) for name, case in cases.items())
    table("Power at the real level, with a 1% margin", ["case", "verdicts", "median N"], rows)


def assumptions(runs: int) -> None:
    """The parts of the rule, and of its scenarios, that rest on an argument."""
    times, sample = max(1, runs // 100), variance(10, 9)

    def verdicts(*arguments: Any) -> str:
        return tally(decision.verdict for decision in decisions(*arguments))

    def detected(seed: int) -> str:
        passed = decide(
            "first", lambda *a: {"d": sample(*a)}, [equal("d", 1, margin=0.05)], seed=seed
        )
        effect, looks = passed.intervals[0].detectable_effect or 0, Looks(largest=passed.replicates)
        shifted = {"draw": lambda *a: {"d": sample(*a) + effect}, "seed": seed, "looks": looks}
        return decide("again", targets=[equal("d", 1, margin=0.05)], **shifted).verdict

    def unpenalised(rng: np.random.Generator, sets: int) -> Any:
        return e_new_given_data(est.LeastSquares(4), *data_sets(CUBIC, rng, sets, 10))

    def least_squares(n: int) -> Any:
        def e_new(rng: np.random.Generator, sets: int) -> Any:
            return 1 + rng.chisquare(3, sets) / rng.chisquare(n - 2, sets)

        return e_new, equal("d", oracles.ols(n, 3).new, margin=0.05), times, Looks(largest=16384)

    rng = stream(0, "tail")
    errors = np.sort(np.concatenate([unpenalised(rng, 1024) for _ in range(max(20, runs // 40))]))
    blocks = (Moments.of(unpenalised(rng, 1024)) for _ in range(times))
    plain = [plain_t(moments, LEVEL) for moments in blocks]
    off = equal("d", 0.95 + 6 * 0.004, scale=1, margin=0.05)
    soon = Looks(largest=65536)
    rows = [
        [
            "on the margin, with the oracle 6 standard errors its way",
            verdicts("off", sample, off.simulated(0.004), times, soon),
        ],
        ["the same without widening", verdicts("off", sample, off, times, soon)],
        ["a shift by the reported detectable effect", tally(map(detected, range(times)))],
        [
            "first look at 128, right",
            verdicts("128", sample, equal("d", 1, margin=0.05), times, Looks(128)),
        ],
        [
            "first look at 128, 10% off",
            verdicts("128", sample, equal("d", 1.1, margin=0.05), times, Looks(128)),
        ],
        [
            "unpenalised ridge, N = 1,024",
            verdicts("ridge", unpenalised, equal("d", 2104), times, Looks(largest=1024)),
        ],
        ["the same by plain t", tally("covers" if a < 2104 < b else "misses" for a, b in plain)],
        [
            "its tail index, from the top 100 (9/8 in theory)",
            1 / np.log(errors[-100:] / errors[-101]).mean(),
        ],
        *(
            [f"least squares, n = p + {n - 3}, N ≤ 16,384", verdicts("ols", *least_squares(n))]
            for n in (7, 11)
        ),
    ]
    table("Assumptions", ["case", "outcome"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (misses, production, binary, power, assumptions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000)
    parser.add_argument("parts", nargs="*", choices=[[], *parts])
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options.runs)
