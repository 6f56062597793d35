"""McNemar's test, which depends only on the b and c rows that one model alone gets right."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from enew import estimators as est
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, law
from enew.properties.procedures.answers import number, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.inference import p_values
from enew.properties.procedures.inference.forms import (
    UNKNOWN,
    Arguments,
    ClosedForms,
    FormValues,
    allowance,
    answer_to,
    misfit,
    require_same,
)
from enew.properties.procedures.inference.tails import beta_below, normal_tails
from enew.properties.procedures.procedure import Context, Family, Procedure
from enew.properties.procedures.repeatability import as_arrays

WORST_SIZES = {"mid-p": 0.078, "chi-squared": 0.126}
"""At the 5% level. The other forms keep to 0.05."""


def predictions(b: int, c: int, both: int = 2, neither: int = 1, classes: int = 2) -> Arguments:
    """Where both are wrong and there are classes enough, they are wrong in different ways."""
    kinds = [(0, 1)] * b + [(1, 0)] * c + [(0, 0)] * both + [(1, classes - 1)] * neither
    y = [row % classes for row in range(len(kinds))]
    guesses = [[(label + kind[m]) % classes for label, kind in zip(y, kinds)] for m in (0, 1)]
    return [y, *guesses]


def at_most(count: int, n: int) -> float:
    """P[Bin(n, ½) ≤ count]."""
    return beta_below(0.5, n - count, count + 1) if 0 <= count < n else float(count >= n)


def discordant(y: Sequence[int], a: Sequence[int], b: Sequence[int]) -> tuple[int, int]:
    right_a, right_b = np.equal(y, a), np.equal(y, b)
    return int(np.sum(right_a & ~right_b)), int(np.sum(right_b & ~right_a))


def forms(y_true: Sequence[int], pred_a: Sequence[int], pred_b: Sequence[int]) -> FormValues:
    b, c = discordant(y_true, pred_a, pred_b)
    n, fewer = b + c, min(b, c)
    root = math.sqrt(n) or math.nan
    corrected, plain = normal_tails((abs(b - c) - 1) / root), normal_tails((b - c) / root)
    return {
        "exact": min(1, 2 * at_most(fewer, n)) if n else math.nan,
        "mid-p": min(1, at_most(fewer, n) + at_most(fewer - 1, n)) if n else math.nan,
        "chi-squared": plain,
        "corrected": corrected,
        "floored": plain if b == c else corrected,
        Mistake("one-tail", "the smaller tail is not doubled"): at_most(fewer, n),
        Mistake("lower-tail", "a one-sided test of the first model being worse"): at_most(b, n),
        Mistake("upper-tail", "a one-sided test of the first model being better"): at_most(c, n),
        Mistake("uncapped", "twice the smaller tail is not capped at 1"): 2 * at_most(fewer, n),
        Mistake("strictly-beyond", "the observed count is left out of its tail"): min(
            1, 2 * at_most(fewer - 1, n)
        ),
        Mistake(
            "signed-correction", "the continuity correction is applied to b − c, not |b − c|"
        ): normal_tails((b - c - 1) / root),
        Mistake("freedom=2", "χ² has 2 degrees of freedom"): math.exp(-(((b - c) / root) ** 2) / 2),
        Mistake("complement", "the lower tail of χ²"): 1 - plain,
        Mistake("complement=corrected", "the lower tail of the corrected χ²"): 1 - corrected,
    }


@law()
def agreement(f: Tested, arguments: Arguments) -> None:
    """Rows that both models get right, or both wrong, change nothing."""
    more = [[*given, *added] for given, added in zip(arguments, predictions(0, 0, 7, 4))]
    change = "Adding 11 rows on which the models agree"
    require_same(f, arguments, more, change, "counts-agreements")


@law()
def narrow_labels(f: Tested, arguments: Arguments) -> None:
    """Labels stored as unsigned bytes or Booleans give the same answer, or an exception."""
    expected = answer_to(f, arguments)
    for kind in ("uint8", "bool"):
        got = refused_or(answer_to, f, [np.array(labels, dtype=kind) for labels in arguments])
        if got is not None and misfit(got, expected) > 2 and not math.isnan(expected):
            summary = f"With labels stored as {kind}, p is {got:.6g} and not {expected:.6g}."
            broken = Broken("integers-misread", summary, got, expected).within(
                2 * allowance(expected)
            )
            narrow = f"ask(*(labels.astype({kind!r}) for labels in (y_true, pred_a, pred_b)))"
            broken.asserting(narrow, "abs(got - ask()) <= tolerance", may_raise=True)
            raise broken.explained(
                "The same labels as signed integers get another answer."
            ).as_warning()


@law()
def exact_size(f: Tested, n_discordant: int, follows: str) -> None:
    """Summed over the binomial law of b, p ≤ 0.05 is no more common than its form allows."""
    n = n_discordant
    answers = f.each([as_arrays(predictions(b, n - b)) for b in range(n + 1)])
    size = sum(
        at_most(b, n) - at_most(b - 1, n) for b, p in enumerate(answers) if number(p) <= 0.05
    )
    names = list(WORST_SIZES) if follows == UNKNOWN else follows.split(" or ")
    allowed = max(WORST_SIZES.get(name, 0.05) for name in names)
    if size > allowed:
        summary = (
            f"Equally good models that differ on {n} rows get p ≤ 0.05 with chance {size:.3f}."
        )
        steps = [
            f"chances = {[round(at_most(b, n) - at_most(b - 1, n), 9) for b in range(n + 1)]}",
            f"y_true = np.arange({n + 2}) % 2",
            f"wrong = [np.arange({n + 2}) < b for b in range({n + 1})]",
            "p = [ask(y_true, y_true ^ (wrong[-1] & ~each), y_true ^ each) for each in wrong]",
            "np.dot(chances, np.array(p) <= 0.05)",
        ]
        broken = Broken("rejects-too-often", summary, size, f"at most {allowed}")
        raise broken.asserting("\n".join(steps), f"got <= {allowed}")


def _small(context: Context) -> Iterator[Arguments]:
    pairs = sorted(itertools.product(range(7), repeat=2), key=sum)[1:]
    return itertools.chain((predictions(b, c) for b, c in pairs), _KNOWN.witnesses)


def _classes(context: Context) -> Iterator[Arguments]:
    for _ in range(context.cases):
        b, c, both, neither = context.rng.integers(1, 30, 4).tolist()
        yield predictions(b, c, both, neither, int(context.rng.integers(3, 13)))


def _large(context: Context) -> Iterator[Arguments]:
    """Past what 8 bits can count, and past where 2ⁿ overflows a float."""
    return (predictions(b, c, 50, 50) for b, c in ((150, 120), (270, 310), (1100, 1010), (90, 2)))


def _any_input(d: Draw) -> Arguments:
    b, c, both, neither = d.integers(0, d.choice([9, 99]), 4)
    return predictions(b + 1, c, both, neither, d.integer(2, 4))


def _of_discordant_rows(context: Context, n: int, room: int) -> Arguments:
    """The p-value is near 0.1, where the forms differ most."""
    b = max(0, round(n / 2 - context.rng.uniform(0.6, 1) * n**0.5))
    return predictions(*context.rng.permutation([b, n - b]).tolist())


def _sized(context: Context, both: int, classes: int) -> Arguments:
    """The rows that count come last, where a cut would lose them."""
    b, c = context.rng.integers((5, 14), (12, 20)).tolist()
    return [column[::-1] for column in predictions(b, c, both, 1, classes)]


def _of_classes(context: Context, classes: int, room: int) -> Arguments:
    """The rows that count have the highest labels."""
    return [[classes - 1 - label for label in column] for column in _sized(context, room, classes)]


_AXES = (
    Axis("{} rows on which the models differ", _of_discordant_rows, ladder(1, 3001), 20_001),
    Axis(
        "{} rows that both get right",
        lambda context, both, _: _sized(context, both, 2),
        ladder(0, 33_000),
        10**6 + 1,
    ),
    Axis("{} classes", _of_classes, ladder(2, 301), 3001),
)
_SINGLE = {
    "exact": "It is the exact binomial test.",
    "mid-p": "It is the mid-p binomial test, whose size at 5% can reach 0.077.",
    "chi-squared": "It is the χ² test without correction, whose size at 5% can reach 0.125.",
    "corrected": "It is the corrected χ² test, which gives p < 1 where b = c.",
    "floored": "It is the corrected χ² test, with p = 1 where b = c.",
}
_SWITCHING = {
    f"{few} or {many}": f"It switches between the {few} form and the {many} one."
    for few, many in itertools.product(("exact", "mid-p"), ("chi-squared", "corrected", "floored"))
}
_KNOWN = ClosedForms(
    "p-value",
    forms,
    [
        predictions(*pair)
        for pair in ((2, 6), (3, 3), (7, 1), (14, 9), (25, 44), (60, 60), (140, 110))
    ],
    _SINGLE | _SWITCHING,
)
_LAWS = (
    _KNOWN.definition,
    p_values.swap.given(swapped=p_values.last_two_swapped),
    agreement,
)

MCNEMAR = Procedure(
    "mcnemar",
    "McNemar's test",
    "The two-sided p-value of equal accuracy, from the b and c rows that only one of two"
    " classifiers gets right.",
    ("y_true", "pred_a", "pred_b"),
    "number",
    [
        _KNOWN.family("small", _small, *_LAWS, narrow_labels),
        _KNOWN.family("many-classes", _classes, *_LAWS),
        _KNOWN.family("large", _large, _KNOWN.definition, narrow_labels),
        _KNOWN.search(_any_input),
        _KNOWN.climb(*_AXES),
        p_values.identical([predictions(0, 0, *counts) for counts in ((2, 1), (4, 0), (40, 9))]),
        p_values.unsorted(predictions(2, 6)),
        Family(
            "every-outcome",
            lambda s: [
                {"n_discordant": n, "follows": s.convention("method")} for n in range(1, 27)
            ],
            (exact_size,),
            0.3,
            "Every count that n trials can give, so that a chance is an exact sum.",
        ),
    ],
    (_KNOWN.probe("b = 2 and c = 6"),),
    latex=r"p = \min\left(1,\ 2\,P[\mathrm{Bin}(b+c, 1/2) \le \min(b, c)]\right)",
    reference=est.mcnemar,
)
