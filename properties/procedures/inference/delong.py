"""DeLong's variance of ROC-AUC, its interval and its test, from the whole matrix of wins."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Law, law
from enew.properties.engine.script import quoted
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.inference import p_values
from enew.properties.procedures.inference.forms import (
    STANDARD,
    Arguments,
    ClosedForms,
    FormValues,
    also_cut,
    of_confidence,
    read_interval,
    require_same,
)
from enew.properties.procedures.inference.tails import normal_tails, z_for
from enew.properties.procedures.procedure import AnyFamily, Context, Family, Procedure
from enew.properties.procedures.replicates import experiment

Labels = Sequence[int]
Scores = Sequence[float]
BY_MEDIANS, ABOVE_HALF = ", turned by the medians", ", turned to exceed 0.5"
SHIFT = 0.9538725524089398
"""The distance between two unit normals whose AUC is 0.75."""
COVERAGE = "the coverage of a 95% interval"


def wins(y_true: Labels, y_score: Scores, turn: str = "", tie: int = 1) -> Array:
    """Positives × negatives, in halves: 2 for a win and 1 for a tie."""
    y, score = np.array(y_true), np.array(y_score)
    positives, negatives = score[y == 1], score[y == 0]
    halves = 2 * (positives[:, None] > negatives) + tie * (positives[:, None] == negatives)
    is_turned = {
        "": False,
        BY_MEDIANS: np.median(negatives) > np.median(positives),
        ABOVE_HALF: halves.sum() < halves.size,
    }
    return np.asarray(2 - halves if is_turned[turn] else halves)


def spreads(halves: Array, ddof: int = 1) -> list[Fraction]:
    """s² of the row means and of the column means."""
    found = []
    for axis in (1, 0):
        sums, length = halves.sum(axis=axis).tolist(), 2 * halves.shape[axis]
        squares = sum(total**2 for total in sums) - Fraction(sum(sums) ** 2, len(sums))
        found.append(squares / (len(sums) - ddof) / length**2)
    return found


def variance_of(halves: Array, ddof: int = 1) -> float:
    """s²(row means)/m + s²(column means)/n."""
    of_rows, of_columns = spreads(halves, ddof)
    return float(of_rows / halves.shape[0] + of_columns / halves.shape[1])


def mistaken(matrix: Any) -> dict[Mistake, tuple[float, float]]:
    """The mean and variance under each mistake. ``matrix(tie=...)`` gives the halves."""
    halves = matrix()
    (of_rows, of_columns), (m, n), mean = spreads(halves), halves.shape, halves.mean() / 2
    return {
        Mistake("divisor", "the two variances have the divisors m and n, not m − 1 and n − 1"): (
            mean,
            variance_of(halves, 0),
        ),
        Mistake("counts-swapped", "the numbers of positives and negatives are swapped"): (
            mean,
            float(of_rows / n + of_columns / m),
        ),
        Mistake("ties-as-0", "a tie counts as 0, not ½"): (
            matrix(tie=0).mean() / 2,
            variance_of(matrix(tie=0)),
        ),
        Mistake("ties-as-1", "a tie counts as 1, not ½"): (
            matrix(tie=2).mean() / 2,
            variance_of(matrix(tie=2)),
        ),
    }


def variance_forms(y_true: Labels, y_score: Scores) -> FormValues:
    matrix = partial(wins, y_true, y_score)
    return {
        STANDARD: variance_of(matrix()),
        Mistake("standard-error", "the standard error, not the variance"): math.sqrt(
            variance_of(matrix())
        ),
        **{name: variance for name, (_, variance) in mistaken(matrix).items()},
    }


def interval_forms(y_true: Labels, y_score: Scores, confidence: float) -> FormValues:
    z, matrix = np.array([-1, 1]) * z_for(confidence), partial(wins, y_true, y_score)
    auc, variance = matrix().mean() / 2, variance_of(matrix())
    forms: dict[str | Mistake, Array] = {}
    error = math.sqrt(variance) or math.nan
    for turn in ("", BY_MEDIANS, ABOVE_HALF):
        mean = matrix(turn).mean() / 2
        odds = (
            np.exp(z * error / (mean * (1 - mean))) * mean / (1 - mean) if variance else z * error
        )
        forms[f"clipped{turn}"] = np.clip(mean + z * error, 0, 1)
        forms[f"unclipped{turn}"] = mean + z * error
        forms[f"logit{turn}"] = odds / (1 + odds)
    wrong = {name: mean + z * math.sqrt(each) for name, (mean, each) in mistaken(matrix).items()}
    wrong[Mistake("variance", "the variance in place of the standard error")] = auc + z * variance
    wrong[Mistake("alpha-each-tail", "α is left in each tail, not α/2")] = (
        auc + np.sign(z) * z_for(2 * confidence - 1) * error
    )
    wrong[Mistake("fixed-z", "z is always 1.96, whatever the confidence")] = (
        auc + np.sign(z) * 1.96 * error
    )
    return {**forms, **also_cut(wrong)}


def p_of(difference: float, variance: float) -> float:
    return normal_tails(difference / math.sqrt(variance)) if variance else math.nan


def paired_forms(y_true: Labels, score_a: Scores, score_b: Scores) -> FormValues:
    def matrix(turn: str = "", tie: int = 1) -> Array:
        return np.asarray(wins(y_true, score_a, turn, tie) - wins(y_true, score_b, turn, tie))

    turns = ("", BY_MEDIANS, ABOVE_HALF)
    forms = {f"paired{t}": p_of(matrix(t).mean() / 2, variance_of(matrix(t))) for t in turns}
    apart = variance_of(wins(y_true, score_a)) + variance_of(wins(y_true, score_b))
    return {
        **forms,
        Mistake("one-tail", "one tail only"): forms["paired"] / 2,
        Mistake("no-covariance", "the covariance of the two AUCs is left out"): p_of(
            matrix().mean() / 2, apart
        ),
        **{name: p_of(*moments) for name, moments in mistaken(matrix).items()},
    }


@law()
def rank_only(f: Tested, arguments: Arguments) -> None:
    """A strictly increasing map of the scores changes nothing."""
    maps: dict[str, Callable[[Array], Array]] = {
        "Cubing the scores": lambda score: score**3,
        "Multiplying the scores by 2^-40": lambda score: score * 2.0**-40,
        "Mapping each score s to 100·s − 30": lambda score: 100 * score - 30,
    }
    for change, apply in maps.items():
        mapped = [apply(np.array(each)) if np.ndim(each) else each for each in arguments[1:]]
        require_same(f, arguments, [arguments[0], *mapped], change, "not-rank-based")


def binormal(rng: np.random.RandomState) -> tuple[Any, ...]:
    """50 + 50 rows, and two scores with an AUC of 0.75 each and the correlation 0.7."""
    y, (shared, own) = np.arange(100) % 2, rng.standard_normal((2, 100))
    return y, SHIFT * y + shared, SHIFT * y + 0.7 * shared + 0.51**0.5 * own


def sample_intervals(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    calls = [(*binormal(rng)[:2], 0.95) for _ in range(case["block"])]
    return np.array([read_interval(answer) for answer in f.each(calls)])


def coverage(found: Array, case: Inputs) -> dict[str, Array]:
    """A 95% interval covers the true AUC about 95 times in 100."""
    return {COVERAGE: (found[:, 0] <= 0.75) & (found[:, 1] >= 0.75)}


def coverage_targets(case: Inputs) -> list[Target]:
    """A right interval covers about 0.94 here. The formula has been checked exactly."""
    return [Target(COVERAGE, (0.86, 2), bounds=(0, 1), centre=0.95)]


def coverage_spelled(case: Inputs) -> list[str]:
    steps = [*quoted(binormal), "low, high = ask(*binormal(rng)[:2])", "low <= 0.75 <= high"]
    return ["\n".join(steps)]


def _rows(rng: np.random.Generator, m: int, n: int, levels: int, lift: float) -> Arguments:
    """Labels and two scores. ``levels`` is about how many values a score takes."""
    y = rng.permutation(np.repeat([1, 0], [m, n]))
    scores = np.round((rng.random((2, m + n)) + lift * y - min(lift, 0)) * levels / 2)
    return [y.tolist(), *(scores / 2 ** math.ceil(math.log2(levels))).tolist()]


def _sized(levels: int, context: Context) -> Iterator[Arguments]:
    """Classes have odd sizes, so that their medians are scores and follow any increasing map."""
    sizes = np.sort(2 * context.rng.integers(1, 9, (context.cases, 2)) + 1, axis=0).tolist()
    for (m, n), lift in zip(sizes, itertools.cycle((0.3, 0.6, -0.3))):
        yield _rows(context.rng, *((m, n) if lift > 0 else (n, m)), levels, lift)


def _large(context: Context) -> Iterator[Arguments]:
    return (_rows(context.rng, m, n, 512, 0.3) for m, n in ((301, 400), (5, 3000)))


def _any_input(d: Draw) -> Arguments:
    y = d.every_label(2, d.integer(2, 24))
    most = d.choice([2, 9, 63])
    return [[0, 1, *y], *([each / 64 for each in d.integers(0, most, len(y) + 2)] for _ in "ab")]


def _axes(arrange: Any) -> list[Axis]:
    def sized(context: Context, m: int, n: int) -> Arguments:
        arguments: Arguments = arrange(*_rows(context.rng, m, n, 2**20, 0.3))
        return arguments

    axes = [
        Axis(
            "{} rows",
            lambda context, n, _: sized(context, n // 2, n - n // 2),
            ladder(16, 1001),
            5001,
        ),
        Axis(
            "{} positive rows",
            lambda context, m, _: sized(context, m, 21),
            ladder(2, 3001),
            100_001,
        ),
        Axis(
            "{} negative rows",
            lambda context, n, _: sized(context, 21, n),
            ladder(2, 3001),
            100_001,
        ),
    ]
    if arrange is _with_confidence:
        axes.append(of_confidence(lambda context, level: [*sized(context, 21, 31)[:2], level]))
    return axes


def _families(known: ClosedForms, arrange: Any, *laws: Law) -> list[AnyFamily]:
    """``arrange`` makes a call's arguments from labels and two scores."""

    def on(inputs: Any) -> Any:
        return lambda context: (arrange(*each) for each in inputs(context))

    def defined(inputs: Any) -> Any:
        """Zero variance may raise, so laws that compare two calls are spared it."""
        return lambda context: (
            each
            for each in on(inputs)(context)
            if not np.isnan(list(known.forms(*each).values())[:3]).any()
        )

    laws = (known.definition, rank_only, *laws)
    return [
        known.family("small", defined(lambda s: [*_WITNESSES, *_sized(1024, s)]), *laws),
        known.family("tied-values", defined(partial(_sized, 6)), *laws),
        known.family("large", on(_large)),
        known.search(lambda d: arrange(*_any_input(d))),
        known.climb(*_axes(arrange)),
        p_values.unsorted(known.witnesses[0]),
    ]


def _one_score(y: Labels, a: Scores, b: Scores) -> Arguments:
    return [y, a]


def _with_confidence(y: Labels, a: Scores, b: Scores) -> Arguments:
    return [y, a, (0.95, 0.9, 0.99, 0.8)[len(y) // 2 % 4]]


def _eighths(*digits: str) -> Arguments:
    return [list(map(int, digits[0])), *([int(digit) / 8 for digit in row] for row in digits[1:])]


_WITNESSES = [
    _eighths("00000111", "01236357", "41352626"),
    _eighths("0000011111", "3567812346", "1203547386"),
    # The medians say that positives score higher, and the AUC that they score lower.
    _eighths("000001111111", "333780114444", "102454576283"),
]
_SCALES = {
    "clipped": "Its ends are clipped to [0, 1].",
    "unclipped": "Its ends can lie outside [0, 1].",
    "logit": "It is computed on the logit scale.",
}
_TURNS = {
    "": "",
    BY_MEDIANS: " A score is negated if the negatives have the higher median.",
    ABOVE_HALF: " A score is negated if its AUC is below 0.5.",
}
_VARIANCE = ClosedForms("variance", variance_forms, [_one_score(*each) for each in _WITNESSES])
_INTERVAL = ClosedForms(
    "interval",
    interval_forms,
    [_with_confidence(*each) for each in _WITNESSES],
    {scale + turn: _SCALES[scale] + _TURNS[turn] for turn in _TURNS for scale in _SCALES},
)
_TEST = ClosedForms(
    "p-value",
    paired_forms,
    _WITNESSES,
    {f"paired{turn}": text.strip() for turn, text in _TURNS.items()},
)
_WITNESS = "5 negatives and 3 positives, with one tie"
_SEPARATED = _eighths("000111", "012567", "333333")

DELONG_VARIANCE = Procedure(
    "delong-variance",
    "DeLong's variance of ROC-AUC",
    "From the matrix of wins of m positives over n negatives, with ½ for a tie: the variance of its"
    " row means over m, plus that of its column means over n.",
    ("y_true", "y_score"),
    "number",
    _families(_VARIANCE, _one_score),
    latex=r"V = \frac{s^2_\mathrm{rows}}{m} + \frac{s^2_\mathrm{columns}}{n}",
    reference=est.delong_variance,
)
AUC_INTERVAL = Procedure(
    "auc-interval",
    "DeLong's interval for ROC-AUC",
    "The AUC, give or take z times the root of DeLong's variance.",
    ("y_true", "y_score", "confidence"),
    ("low", "high"),
    [
        *_families(_INTERVAL, _with_confidence),
        Family(
            "binormal",
            lambda context: experiment(context, 128),
            (
                statistical(
                    "coverage",
                    sample_intervals,
                    coverage,
                    coverage_targets,
                    coverage_spelled,
                    "wrong-level",
                    by_betting=True,
                ),
            ),
            1,
            "50 + 50 normal scores with an AUC of 0.75, drawn afresh for each call.",
        ),
    ],
    (_INTERVAL.probe(_WITNESS),),
    latex=r"\mathrm{AUC} \pm z\sqrt{V}",
    reference=est.auc_interval,
)
DELONG_TEST = Procedure(
    "delong-test",
    "DeLong's test of two ROC-AUCs",
    "The two-sided normal p-value of the difference between two AUCs on the same rows, with the"
    " variance of the difference between their matrices of wins.",
    ("y_true", "score_a", "score_b"),
    "number",
    [
        *_families(
            _TEST,
            lambda *columns: list(columns),
            p_values.swap.given(swapped=p_values.last_two_swapped),
        ),
        p_values.identical([[y, a, a] for y, a, _ in (*_WITNESSES, _SEPARATED)]),
        p_values.without_variance([_SEPARATED]),
        p_values.under_the_null(binormal),
    ],
    (_TEST.probe(_WITNESS),),
    reference=est.delong_test,
)
