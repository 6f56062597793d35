"""Permutation tests of a difference in means, against the count of all rearrangements.

A value such as 0.7 means 7/10. Most samples are short, since a subject may try every rearrangement.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.axes import Axis
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.procedures.answers import Inputs, finite
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.inference import p_values
from enew.properties.procedures.inference.forms import Arguments, require_same
from enew.properties.procedures.procedure import (
    AnyFamily,
    Climb,
    Context,
    Family,
    Probe,
    Procedure,
    Search,
)
from enew.properties.procedures.repeatability import (
    inputs_unchanged,
    require_that_resamples_matter,
    same_seed,
    seeded_cases,
)

Values = Sequence[float]
Rearranged = Callable[[list[int], list[int]], tuple[Counter[int], int]]
"""How many rearrangements give each whole multiple of the difference in means, and the one seen."""
MANY = 1999
LEFT_OUT = Mistake("observed-left-out", "the observed arrangement is not counted among the others")
MISTAKES = {
    "strictly beyond": Mistake(
        "strictly-beyond", "rearrangements that tie with the observed difference are not counted"
    ),
    "smaller tail": Mistake("one-tail", "one tail only"),
    "upper tail": Mistake("upper-tail", "a one-sided test of a being greater"),
    "lower tail": Mistake("lower-tail", "a one-sided test of a being less"),
}
"""By the share that each gives."""
_PROBED_SIZES = {True: 8, False: 5}
"""Of each sample, if paired and if not. On more values, a subject that counts these may sample."""
FLOATS = Mistake(
    "float-ties", "ties with the observed difference are lost to floating-point rounding"
)


def sign_flips(a: list[int], b: list[int]) -> tuple[Counter[int], int]:
    ways = Counter({0: 1})
    for first, second in zip(a, b, strict=True):
        before, ways = ways, Counter()
        for total, count in before.items():
            ways[total + first - second] += count
            ways[total - first + second] += count
    return ways, sum(a) - sum(b)


def deals(a: list[int], b: list[int]) -> tuple[Counter[int], int]:
    pooled = [*a, *b]
    # For each number of values that the first sample has been dealt, the ways to each sum.
    ways = [Counter({0: 1}), *(Counter[int]() for _ in a)]
    for value, dealt in itertools.product(pooled, reversed(range(len(a)))):
        for total, count in ways[dealt].items():
            ways[dealt + 1][total + value] += count

    def difference(total: int) -> int:
        return len(pooled) * total - len(a) * sum(pooled)

    return Counter({difference(total): count for total, count in ways[-1].items()}), difference(
        sum(a)
    )


def shares(a: Values, b: Values, rearranged: Rearranged, exact: Any = str) -> dict[str, float]:
    """Each form's share of the rearrangements. ``exact=float`` takes values as they are stored."""
    values = [Fraction(exact(value)) for value in (*a, *b)]
    unit = math.lcm(*(value.denominator for value in values))
    whole = [int(value * unit) for value in values]
    ways, seen = rearranged(whole[: len(a)], whole[len(a) :])

    def share(counts: Callable[[int], bool]) -> float:
        return sum(ways[each] for each in filter(counts, ways)) / ways.total()

    upper, lower = share(lambda each: each >= seen), share(lambda each: each <= seen)
    return {
        "absolute": share(lambda each: abs(each) >= abs(seen)),
        "smaller tail": min(upper, lower, 0.5),
        "strictly beyond": share(lambda each: abs(each) > abs(seen)),
        "upper tail": upper,
        "lower tail": lower,
    }


def could_be(p: float, share: float, follows: str, draws: int = MANY) -> bool:
    """``p`` is the share, or an estimate of it from so many draws.

    By Chernoff's bound, an honest estimate is turned down less than once in 10¹³ times.
    """
    if follows != "sampled" or math.isnan(p):
        return abs(p - share) < 1e-6
    near = min(max(share, p - 2 / draws), p + 2 / draws)  # allows for (1 + hits)/(1 + B)
    pairs = ((near, share), (1 - near, 1 - share))
    if not 0 <= near <= 1 or any(seen > 0 and not due for seen, due in pairs):
        return False
    return draws * sum(seen * math.log(seen / due) for seen, due in pairs if seen > 0) < 32


def is_right(p: float, found: dict[str, float], follows: Sequence[str], draws: int) -> bool:
    by_side = {
        "absolute": could_be(p, found["absolute"], follows[0], draws),
        "doubled": could_be(p / 2, found["smaller tail"], follows[0], draws) and p <= 1 + 1e-9,
    }
    return by_side.get(follows[1], any(by_side.values()))


def p_value(f: Tested, a: Values, b: Values, n_resamples: int = MANY, seed: int = 1) -> float:
    return finite(f(np.array(a, dtype=float), np.array(b, dtype=float), n_resamples, seed))


@law()
def definition(
    f: Tested,
    a: Values,
    b: Values,
    follows: Sequence[str],
    n_resamples: int = MANY,
    *,
    rearranged: Rearranged,
) -> None:
    """It is the share of all rearrangements that are as extreme, or an estimate of that share."""
    found = shares(a, b, rearranged)
    if found["upper tail"] == found["lower tail"] == 1:
        raise NotApplicable("Some samples, because all their rearrangements are alike.")
    p = p_value(f, a, b, n_resamples)
    if is_right(p, found, follows, n_resamples):
        return
    right = 2 * found["smaller tail"] if follows[1] == "doubled" else found["absolute"]
    summary = f"The p-value is {p:.6g}, where counting all rearrangements gives {right:.6g}."
    # In whole numbers, and at an everyday size, the same data leave no room for rounding.
    unit = min(Fraction(str(abs(x))) for x in (*a, *b) if x)
    scale = 1000 if unit > 1e-4 else 10 ** (3 - math.floor(math.log10(unit)))
    whole = [[float(Fraction(str(x)) * scale) for x in sample] for sample in (a, b)]
    broken = Broken("wrong-p-value", summary, p, right).asserting("ask()")
    if follows[0] == "sampled":
        broken.within(abs(p - right) / 2)
    if not is_right(p_value(f, whole[0], whole[1], n_resamples), found, follows, n_resamples):
        broken.matching(
            {MISTAKES[form]: could_be(p, found[form], follows[0], n_resamples) for form in MISTAKES}
        )
        raise broken.suspecting(why_wrong, f, follows[0], rearranged)
    broken.explained(f"The same data times {scale:g} get the right answer.")
    if p > right or unit <= 1e-4:
        broken.cause = "not-equivariant"
        raise broken
    broken.cause = "ties-lost"
    if is_right(p, shares(a, b, rearranged, float), follows, n_resamples):
        broken.advice += " It is exact for the binary values that stand in for these decimals."
        raise broken.as_warning()
    raise broken.suspecting(lambda: {FLOATS: True})


@kept_with_its_argument
def why_wrong(f: Tested, follows: str, rearranged: Rearranged) -> Suspects:
    fits = dict.fromkeys(MISTAKES.values(), True)
    for a, b in (([3, 2, 2, 1], [1, 1, 3, 0]), ([0, 1, 1], [2, 1, 2]), ([4, 0, 3], [1, 2, 1])):
        found, p = shares(a, b, rearranged), p_value(f, a, b)
        for form, mistake in MISTAKES.items():
            fits[mistake] &= could_be(p, found[form], follows)
    return fits


@law()
def swap(f: Tested, a: Values, b: Values, follows: Sequence[str]) -> None:
    """A two-sided p-value stays the same when the two models change places."""
    if follows[0] == "sampled":
        raise NotApplicable("Swapping the two models, because the function's p-values are random.")
    first, second = [float(x) for x in a], [float(x) for x in b]
    require_same(
        f,
        [first, second, MANY, 1],
        [second, first, MANY, 1],
        "Swapping the models",
        "not-two-sided",
    )


@law()
def never_zero(
    f: Tested, a: Values, b: Values, n_resamples: int, *, rearranged: Rearranged
) -> None:
    """From B random rearrangements, p is at least 1/(B + 1): the observed one always counts."""
    exact = shares(a, b, rearranged)["absolute"]
    for seed in range(1, 9):
        p = p_value(f, a, b, n_resamples, seed)
        if p < 1 / (n_resamples + 1) - 1e-9 and abs(p - exact) > 1e-9:
            summary = f"With {n_resamples} resamples and seed {seed}, p is {p:.6g}."
            broken = Broken("wrong-p-value", summary, p, f"at least 1/{n_resamples + 1}")
            broken.asserting(
                f"ask(seed={seed})", f"got >= 1 / {n_resamples + 1} or np.isclose(got, {exact})"
            )
            raise broken.suspecting(partial(dict, {LEFT_OUT: p == 0}))


def counting(f: Tested, rows: int) -> tuple[str, Any]:
    """On the longest samples that the laws use, since a subject may count only shorter ones."""
    a, b = np.array([[3.0, 1, 4, 1, 5, 0, 2, 6], [2, 3, 1, 0, 2, 2, 1, 3]])[:, :rows]
    found = [finite(p) for p in f.each([(a, b, MANY, seed) for seed in range(1, 9)])]
    # A fixed seed also gives one answer, but that is no count of the 256 flips or 252 deals.
    is_count = any(abs(found[0] * ways - round(found[0] * ways)) < 1e-4 for ways in (256, 252))
    return "exact" if len(set(found)) == 1 and is_count else "sampled", found[0]


def two_sides(f: Tested) -> tuple[str, Any]:
    """For one outlier among 2 + 6 values, the absolute share is 1/4 and the doubled tail 1/2."""
    p = p_value(f, [9, 0], [0] * 6)
    return "doubled" if p > 0.375 else "absolute", p


def paired_null(rng: np.random.RandomState) -> tuple[Any, ...]:
    """Rows differ in difficulty, and the differences are symmetric."""
    a, b = rng.standard_normal(7) + rng.standard_normal((2, 7))
    return a, b, 39, int(rng.randint(2**30))


def unpaired_null(rng: np.random.RandomState) -> tuple[Any, ...]:
    return rng.standard_normal(4), rng.standard_normal(4), 39, int(rng.randint(2**30))


def _case(paired: bool, context: Context, a: Any, b: Any, unit: int = 0) -> Inputs:
    """``a`` and ``b`` are whole numbers of 10 to the power ``unit``."""
    follows = [context.convention("counting"), "" if paired else context.convention("two-sided")]
    a, b = ([float(f"{int(value)}e{unit}") for value in sample] for sample in (a, b))
    return {"a": a, "b": b, "follows": follows}


def _random(paired: bool, most: int, units: Sequence[int], context: Context) -> list[Inputs]:
    cases = []
    for unit in list(units) * max(2, 2 * context.cases // len(units)):
        m, n = context.rng.integers(2, 9 if paired else 6, 2)
        a, b = (context.rng.integers(0, most + 1, size) for size in (m, m if paired else n))
        cases.append(_case(paired, context, a, b, unit))
    return sorted(cases, key=lambda case: len(case["a"]) + len(case["b"]))


def _any_case(paired: bool, context: Context, d: Draw) -> Inputs:
    m, most = d.integer(2, 8 if paired else 5), d.choice([1, 9, 99])
    a, b = d.integers(0, most, m), d.integers(0, most, m if paired else d.integer(2, 5))
    return _case(paired, context, a, b)


@law()
def resamples_matter(
    f: Tested, a: Values, b: Values, seed: int, n_resamples: int = 0, *, rearranged: Rearranged
) -> None:
    """Under one seed, more resamples give another answer."""
    if not n_resamples:
        raise NotApplicable  # this case is about the length of the samples
    p = p_value(f, a, b, n_resamples, seed)
    if is_right(p, shares(a, b, rearranged), ("exact", ""), n_resamples):
        # Such a call may take seconds, and other seeds would only repeat it.
        raise NotApplicable("More resamples, because the function counts every rearrangement.")
    require_that_resamples_matter(f, ([*map(float, a)], [*map(float, b)]), n_resamples, seed)


def _of_size(paired: bool, context: Context, size: int, room: int) -> Inputs:
    """The means are under one standard error apart, where p is far from its half and from 1."""
    a, b = context.rng.integers(0, 10, (2, size))
    gap = round(context.rng.choice([-1, 1]) * context.rng.uniform(2, 3.5) * size**0.5)
    while (missing := gap - int(a.sum() - b.sum())) != 0:
        a[context.rng.integers(size)] += np.sign(missing)
    case = _case(paired, context, a, b)
    counting, sides = case["follows"]
    is_few = size <= _PROBED_SIZES[paired]
    return {**case, "follows": [counting if is_few else "sampled", sides], "seed": 1}


def _of_resamples(paired: bool, context: Context, count: int, room: int) -> Inputs:
    """There are more rearrangements than resamples, and not too many to count."""
    return {**_of_size(paired, context, 17 if paired else 10, 0), "n_resamples": count}


def _axes(paired: bool) -> list[Axis]:
    # Short steps, so that a subject which counts all rearrangements is not left to hang.
    sizes = (2, 5, *range(9, 28, 2), 33, 101) if paired else (2, *range(5, 16), 21, 60)
    words, most = ("{} pairs", 1001) if paired else ("{} values in each sample", 110)
    return [
        Axis(words, partial(_of_size, paired), sizes, most, may_explode=True),
        Axis(
            "{} resamples",
            partial(_of_resamples, paired),
            (99, 1001, 10_001),
            50_001,
            may_explode=True,
        ),
    ]


def _far_apart(paired: bool) -> Iterator[Inputs]:
    size = 9 if paired else 5
    yield {"a": [10 + row for row in range(size)], "b": [0] * size, "n_resamples": 19}


def _families(paired: bool) -> list[AnyFamily]:
    rearranged = sign_flips if paired else deals
    defined = definition.given(rearranged=rearranged)
    scores: Arguments = ([0.5, 0.25, 1.0, 0.0, 0.75], [0.25, 0.5, 0.25, 0.125, 0.5], 19)
    return [
        Family("small", partial(_random, paired, 20, (0,)), (defined, swap), 0.3),
        Family("tied-values", partial(_random, paired, 1, (0,)), (defined,), 0.3),
        Family(
            "tenths",
            partial(_random, paired, 9, (-1,)),
            (defined,),
            0.3,
            "Scores in tenths, whose equal sums differ in floating point.",
        ),
        Family("rescaled", partial(_random, paired, 99, (-9, -15, 9)), (defined,), 0.3),
        Search(partial(_any_case, paired), (defined,), 0.3),
        Climb(_axes(paired), (defined, resamples_matter.given(rearranged=rearranged))),
        Family(
            "far-apart",
            lambda _: _far_apart(paired),
            (never_zero.given(rearranged=rearranged),),
            about="One model that is always better, and few resamples.",
        ),
        p_values.identical([[each, each, MANY, 1] for each in (scores[0], [0.5] * 4)]),
        Family("seeds", lambda s: seeded_cases(s, *scores), (same_seed, inputs_unchanged)),
        p_values.under_the_null(paired_null if paired else unpaired_null),
    ]


def _counting(rows: int) -> Probe:
    choices = {
        "sampled": "It draws rearrangements at random, even where they are few.",
        "exact": "It counts all rearrangements where they are few.",
    }
    witness = f"two samples of {rows} small whole numbers, with 1,999 resamples"
    return Probe("counting", choices, partial(counting, rows=rows), witness)


_SIDES = {
    "absolute": "It counts rearrangements by the absolute difference.",
    "doubled": "It doubles the smaller tail.",
}
_SIGNATURE = ("a", "b", "n_resamples", "seed")

PAIRED_PERMUTATION = Procedure(
    "paired-permutation",
    "Paired permutation test",
    "The share of the 2ⁿ sign flips of d = a − b whose |Σd| is at least the observed one. From B"
    " random flips it is (1 + hits)/(1 + B), or twice the smaller tail.",
    _SIGNATURE,
    "number",
    _families(paired=True),
    (_counting(_PROBED_SIZES[True]),),
    reference=est.paired_permutation,
)
UNPAIRED_PERMUTATION = Procedure(
    "unpaired-permutation",
    "Two-sample permutation test",
    "The share of the ways to deal all values into two such samples whose means are at least as far"
    " apart as the observed ones.",
    _SIGNATURE,
    "number",
    _families(paired=False),
    (
        _counting(_PROBED_SIZES[False]),
        Probe("two-sided", _SIDES, two_sides, "(9, 0) against six zeros"),
    ),
    reference=est.unpaired_permutation,
)
