"""The families of inputs on which metrics go wrong."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns import (
    AMOUNT,
    CLASS,
    LABEL,
    PROBABILITY,
    REAL,
    SCORE,
    CaseDraw,
)
from enew.properties.metrics.families.family import FAMILIES, MetricFamily, family


@family(kind="listed")
def exhaustive(d: CaseDraw) -> Iterator[Case]:
    """Every table of up to two to four rows over a small grid of values, or a sample of them."""
    return d.type.tables()


@family(tags=("everyday",))
def ordinary(d: CaseDraw) -> Case:
    """Everyday input: every class present, no ties, moderate values."""
    return d.type.everyday(d)


@family(tags=("narrow",))
def perfect_predictions(d: CaseDraw) -> Case:
    """Every prediction is right."""
    return d.type.perfect(d.ordinary())


@family(tags=("narrow",), suits=lambda domain: bool(domain.by_row))
def sorted_rows(d: CaseDraw) -> Case:
    """The rows are in the order of their truth or of their prediction, rising or falling."""
    case = d.ordinary()
    keys = d.choice([case.output, case.truth])
    rows = sorted(range(len(keys)), key=keys.__getitem__, reverse=d.choice([False, True]))
    return case.take(rows)


FAMILIES["mixed"] = MetricFamily(
    "mixed", "A few inputs of every other family.", (), tags=("mixed",)
)


def _with_scores(d: CaseDraw, levels: Values) -> Case:
    n = d.size(2)
    return Case(d.every_label(2, n), d.choices(levels, n))


@family(SCORE, tags=("everyday",))
def tied_scores(d: CaseDraw) -> Case:
    """Scores with only a few distinct values."""
    return _with_scores(d, tuple(k / 16 for k in d.distinct(d.integer(2, 4), 15)))


@family(SCORE, tags=("narrow",))
def all_tied(d: CaseDraw) -> Case:
    """One score for every row."""
    return _with_scores(d, (d.integer(0, 10) / 10,))


@family(SCORE)
def tied_at_the_top(d: CaseDraw) -> Case:
    """Several rows share the highest score, and the others differ."""
    case = d.ordinary()
    top = sorted(case.output)[-d.integer(2, min(4, len(case.output)))]
    return replace(case, output=tuple(min(score, top) for score in case.output))


@family(SCORE)
def tiny_gaps(d: CaseDraw) -> Case:
    """Distinct scores that lie very close together, near 0, ½ or 1."""
    n = d.size(2)
    gap = 2.0 ** -d.integer(14, 23 if d.single else 52)
    start, step = d.choice([(0.5, gap), (1.0, -gap), (0.0, gap), (0.0, gap * 2.0**-40)])
    return Case(d.every_label(2, n), tuple(start + k * step for k in d.distinct(n, 2 * n)))


def _logits(d: CaseDraw, centre: float, spread: float) -> Case:
    case = d.ordinary()
    return replace(case, output=tuple(round(centre + spread * (2 * s - 1), 5) for s in case.output))


@family(SCORE)
def large_logits(d: CaseDraw) -> Case:
    """Scores far outside [0, 1], where a sigmoid saturates."""
    centre, spread = d.choice([(25, 10), (-25, 10), (60, 20), (-150, 40), (900, 100), (0, 1e6)])
    return _logits(d, centre, spread)


@family(SCORE)
def straddling_logits(d: CaseDraw) -> Case:
    """Scores on both sides of 0 or of 1, so that some look like probabilities."""
    return _logits(d, *d.choice([(0, 1), (1, 1), (0.5, 1), (0, 5)]))


@family(SCORE, PROBABILITY, tags=("broad",))
def exact_0_and_1(d: CaseDraw) -> Case:
    """Scores of exactly 0 and 1, on the right side and on the wrong one."""
    if d.integer(0, 1):
        return _with_scores(d, (0.0, 1.0, 0.0, 1.0, 0.25, 0.625))
    return SCORE.certain_and_right(d)


@family(PROBABILITY, tags=("broad",))
def extreme_probabilities(d: CaseDraw) -> Case:
    """Probabilities very near 0 and 1."""
    small = [2.0**-k for k in d.integers(8, 22 if d.single else 48, 3)]
    return _with_scores(d, (*small, *(1 - p for p in small), 0.5))


@family(LABEL, needs="threshold")
def thresholds(d: CaseDraw) -> Case:
    """Scores to be cut at a threshold that is seldom ½."""
    case = replace(d, type=SCORE).ordinary()
    return replace(case, threshold=d.integer(1, 19) / 20 + 0.00005)


@family(LABEL, needs="threshold")
def tied_at_the_threshold(d: CaseDraw) -> Case:
    """Scores equal to the threshold, or just beside it."""
    cut = d.choice([0.5, 0.25, 0.75, 0.3, 0.7])
    gap = 2.0 ** -d.integer(10, 22 if d.single else 50)
    return replace(_with_scores(d, (cut, cut, cut - gap, cut + gap, 0.0, 1.0)), threshold=cut)


@family(LABEL, needs="threshold")
def thresholded_logits(d: CaseDraw) -> Case:
    """Scores outside [0, 1], to be cut at a threshold inside it."""
    case = _logits(replace(d, type=SCORE), *d.choice([(0.5, 1), (0, 5), (0, 40)]))
    return replace(case, threshold=d.choice([0.5, 0.25, 0.75]))


@family(LABEL, CLASS, SCORE, PROBABILITY)
def one_class(d: CaseDraw) -> Case:
    """The truth holds a single class, or does but for one row."""
    case = d.ordinary()
    truth = (d.integer(0, case.classes - 1),) * len(case.truth)
    case = d.type.with_truth(d, case, truth)
    return replace(case, truth=_but_for_one(d, truth, case.classes))


@family(LABEL, CLASS, tags=("broad",))
def constant_predictions(d: CaseDraw) -> Case:
    """One label is predicted for every row, or all but one, and one class often dominates."""
    case = d.ordinary(d.integer(3, 6))
    common = d.integer(0, case.classes - 1)
    counts = tuple(d.choice([1, 30, 300]) if y == common else 1 for y in case.truth)
    output = (d.choice([common, d.integer(0, case.classes - 1)]),) * len(counts)
    return replace(case, output=_but_for_one(d, output, case.classes), counts=counts)


def _but_for_one(d: CaseDraw, labels: Values, classes: int) -> Values:
    return labels if d.integer(0, 2) else ((labels[0] + 1) % classes, *labels[1:])


def _renamed(labels: Values, old: float, new: float) -> Values:
    return tuple(new if label == old else label for label in labels)


@family(CLASS)
def absent_class(d: CaseDraw) -> Case:
    """A declared class occurs in neither column."""
    case = d.ordinary()
    gone, spare = d.integer(0, case.classes), case.classes
    truth, output = _renamed(case.truth, gone, spare), _renamed(case.output, gone, spare)
    return Case(truth, output, classes=spare + 1)


@family(CLASS)
def predicted_only_class(d: CaseDraw) -> Case:
    """A class is predicted, but is never the truth."""
    case = d.ordinary()
    gone = d.integer(0, case.classes - 1)
    return replace(case, truth=_renamed(case.truth, gone, (gone + 1) % case.classes))


@family(CLASS)
def never_predicted_class(d: CaseDraw) -> Case:
    """A class is the truth of some rows, but is never predicted."""
    case = predicted_only_class(d)
    return Case(case.output, case.truth, classes=case.classes)


@family(CLASS)
def many_classes(d: CaseDraw) -> Case:
    """Over 16 classes, so that the square of their number exceeds a byte."""
    return CLASS.many(d)


def _weighted(d: CaseDraw, levels: Values) -> Case:
    case = d.type.for_weights(d, d.ordinary(min(d.size(), 24)))
    return replace(case, weights=d.choices(levels, len(case.truth)))


@family(needs="sample_weight", tags=("everyday",))
def whole_weights(d: CaseDraw) -> Case:
    """Weights of 1 to 5, which mean the same as repeated rows."""
    return _weighted(d, (1.0, 2.0, 3.0, 4.0, 5.0))


@family(needs="sample_weight", tags=("narrow",))
def fractional_weights(d: CaseDraw) -> Case:
    """Weights that are not whole, and often sum to less than 1."""
    unit = d.choice([0.1, 0.125, 0.003])
    return _weighted(d, tuple(round(k * unit, 3) for k in (1, 2, 3, 7, 13)))


@family(needs="sample_weight", tags=("narrow",))
def normalised_weights(d: CaseDraw) -> Case:
    """Weights that sum to 1, or did so before they were rounded."""
    case = _weighted(d, (1.0, 2.0, 3.0, 5.0))
    assert case.weights is not None
    total, decimals = sum(case.weights), d.choice([3, 5, 16])
    return replace(case, weights=tuple(round(weight / total, decimals) for weight in case.weights))


@family(REAL, needs="sample_weight", tags=("narrow",))
def equal_weights(d: CaseDraw) -> Case:
    """One weight for every row, whose running sum may round."""
    case = d.ordinary(2 * d.integer(1, 20))
    return replace(case, weights=(d.choice([0.1, 1.0, 0.3, 0.7]),) * case.rows)


@family(needs="sample_weight", tags=("narrow",))
def zero_weights(d: CaseDraw) -> Case:
    """Some rows have weight 0."""
    case = _weighted(d, (0.0, 0.0, 1.0, 2.0, 0.5))
    assert case.weights is not None
    return case if any(case.weights) else replace(case, weights=(*case.weights[1:], 1.0))


def _scaled_weights(d: CaseDraw, sign: int) -> Case:
    # A product of four sums of weights, as in a correlation, must stay in the type's range.
    scale = 2.0 ** (sign * d.integer(12, 24 if d.single else 99))
    return _weighted(d, tuple(k * scale for k in (1, 2, 3)))


@family(needs="sample_weight", tags=("narrow",))
def tiny_weights(d: CaseDraw) -> Case:
    """All weights are very small, so that an ε in a denominator shows."""
    return _scaled_weights(d, -1)


@family(needs="sample_weight", tags=("narrow",))
def huge_weights(d: CaseDraw) -> Case:
    """All weights are very large."""
    return _scaled_weights(d, 1)


def _mapped(case: Case, scale: float = 1.0, offset: float = 0.0) -> Case:
    return case.with_values(lambda value: value * scale + offset)


def _power(d: CaseDraw) -> int:
    return d.choice([d.integer(6, 16), d.integer(16, 40 if d.single else 99)])


@family(REAL)
def small_scale(d: CaseDraw) -> Case:
    """Very small targets."""
    return _mapped(REAL.dyadic(d), scale=2.0 ** -_power(d))


@family(REAL)
def large_scale(d: CaseDraw) -> Case:
    """Very large targets."""
    return _mapped(REAL.dyadic(d), scale=2.0 ** _power(d))


@family(REAL)
def large_offset(d: CaseDraw) -> Case:
    """Targets that vary little around a large value, such as timestamps."""
    offset = d.choice([1, -1]) * 10.0 ** d.integer(2, 5 if d.single else 11)
    return _mapped(REAL.dyadic(d) if d.integer(0, 1) else d.ordinary(), offset=offset)


@family(REAL)
def outliers(d: CaseDraw) -> Case:
    """One error that dwarfs the others, or predictions that are almost exact."""
    case = REAL.dyadic(d)
    if d.integer(0, 1):
        return replace(case, output=(case.output[0] + 10.0 ** d.integer(3, 9), *case.output[1:]))
    shrink = 2.0 ** -d.integer(8, 14 if d.single else 40)
    rows = zip(case.truth, case.output, strict=True)
    return replace(case, output=tuple(y + (p - y) * shrink for y, p in rows))


@family(REAL)
def inexact_constants(d: CaseDraw) -> Case:
    """A target that binary cannot represent, in every row or all but one."""
    case = d.ordinary(d.size(2))
    truth = (d.integer(1, 99) / d.choice([10, 100, 3, 7]),) * len(case.truth)
    output = d.choice([case.output, case.output[:1] * len(truth), truth])
    return Case(truth if d.integer(0, 3) else (truth[0] + 1, *truth[1:]), output)


@family(REAL, tags=("narrow",))
def constant_column(d: CaseDraw) -> Case:
    """One prediction for every row, or one target, or all but one."""
    case = d.ordinary(d.size(2))
    name = d.choice(["output", "output", "truth"])
    first, *rest = getattr(case, name)
    changed: dict[str, Any] = {name: (d.choice([rest[0], rest[0], first]), *rest[:1] * len(rest))}
    return replace(case, **changed)


def _few_values(d: CaseDraw, levels: Values) -> Case:
    n = d.size()
    return Case(d.choices(levels, n), d.choices(levels, n))


@family(REAL, tags=("narrow",))
def tied_values(d: CaseDraw) -> Case:
    """Targets and predictions with only a few distinct values."""
    return _few_values(d, tuple(k / 2 for k in d.distinct(d.integer(2, 4), 12)))


@family(REAL, AMOUNT, tags=("narrow",))
def near_zero(d: CaseDraw) -> Case:
    """Among everyday values, some that are tiny, 0 or slightly negative."""
    case = d.ordinary()
    tiny = 2.0 ** -d.integer(8, 30)
    levels = d.choice([(tiny, 3 * tiny), (0.0,), (-tiny, tiny, -0.5)])

    def sprinkled(values: Values) -> Values:
        return tuple(d.choice([value, value, d.choice(levels)]) for value in values)

    output = sprinkled(case.output) if d.integer(0, 1) else case.output
    return Case((levels[0], *sprinkled(case.truth[1:])), output)


@family(PROBABILITY, tags=("narrow",))
def bin_edges(d: CaseDraw) -> Case:
    """Probabilities on the edges of bins, and just beside them."""
    edge, gap = d.integer(1, 7) / 8, 2.0 ** -d.integer(8, 16)
    return _with_scores(d, (edge, edge - gap, edge + gap, d.integer(0, 4) / 4, 1.0))


@family(REAL, kind="listed", tags=("large",))
def long_runs_of_ties(d: CaseDraw) -> Iterator[Case]:
    """Two or three values in up to 10⁵ rows, as common as each other or one of them rare."""
    for rows in (5_000, 100_000):
        yield Case((1.0, 2.0, 2.0), (1.0, 2.0, 1.5), counts=(rows, 1, d.integer(1, 3)))
        yield Case((1.0, 1.0, 2.0, 2.0), (1.0, 2.0, 2.0, 3.0), counts=(3, 1, 1, 3)).scaled_to(rows)


@family(LABEL, CLASS, SCORE, PROBABILITY, kind="listed", tags=("large",))
def extreme_imbalance(d: CaseDraw) -> Iterator[Case]:
    """A handful of rows of one class among up to 3·10⁵ of another."""
    for rows, common in ((100, 0), (1000, 1), (10_000, 0), (50_000, 1), (300_000, 0)):
        case = d.type.imbalanced(d, common)
        yield replace(case, counts=(*[1] * (len(case.truth) - 1), rows))


@family(LABEL, REAL, kind="listed", tags=("long", "streams", "large"))
def past_2_to_the_24(d: CaseDraw) -> Iterator[Case]:
    """A count reaches 2²⁴, where float32 stops counting by ones, and single rows follow."""
    for label in (1, 0):
        truth, output = (label, label, 1 - label, 1 - label), (label, 1 - label, label, 1 - label)
        yield Case(truth, output, counts=(2**24 + 300, 2**22, 2**22, 2**20))
