"""The families for texts, tokens, boxes, marks, counts and groups."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from enew.estimators.spec.domain import ROWS, Domain
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns import BOX, COUNT, GROUP, REAL, TEXT
from enew.properties.metrics.columns.base import CaseDraw
from enew.properties.metrics.columns.reals import LOG_PROBABILITY
from enew.properties.metrics.columns.texts import WORDS
from enew.properties.metrics.families.family import family

_NOT_ASCII = ("é", "naïve", "straße", "κόσμος", "世界", "привет", "łódź", "déjà")


def _in_some_rows(d: CaseDraw, case: Case, change: Callable[[Any], Any]) -> Case:
    """In the truth, in the output or in both, and in the first row at least."""
    chosen = (True, *d.choices((False, True), len(case.truth) - 1))
    columns = d.choice([("output",), ("truth",), ("truth", "output")])
    changed: dict[str, Any] = {
        name: tuple(change(v) if c else v for v, c in zip(getattr(case, name), chosen, strict=True))
        for name in columns
    }
    return replace(case, **changed)


def _of_words(d: CaseDraw, words: Sequence[str], length: int) -> Case:
    references = [d.choices(words, d.integer(length // 2, length)) for _ in range(d.size())]
    return TEXT.of_words((each, TEXT.edited(d, each, d.choices(words, 4))) for each in references)


@family(TEXT)
def empty_texts(d: CaseDraw) -> Case:
    """Some references or predictions have no word."""
    return _in_some_rows(d, d.ordinary(), lambda text: "")


@family(TEXT)
def repeated_words(d: CaseDraw) -> Case:
    """Texts made of two or three different words."""
    return _of_words(d, WORDS[1 : d.integer(3, 4)], 8)


@family(TEXT, tags=("narrow",))
def words_within_words(d: CaseDraw) -> Case:
    """Words that are parts of each other, and that spell the same when their spaces are lost."""
    count, words = d.size(), ("o", "x", "ox", "xo", "oxo")
    return TEXT.of_words((d.choices(words, 6), d.choices(words, 6)) for _ in range(count))


@family(TEXT)
def unequal_texts(d: CaseDraw) -> Case:
    """Some references or predictions have one or two words, and the other has many more."""
    length = d.integer(1, 2)
    return _in_some_rows(d, d.ordinary(), lambda text: " ".join(text.split()[:length]))


@family(TEXT, tags=("narrow",))
def not_ascii(d: CaseDraw) -> Case:
    """Words with accents, and in other scripts."""
    return _of_words(d, _NOT_ASCII, 6)


@family(TEXT, tags=("narrow",))
def long_texts(d: CaseDraw) -> Case:
    """One text has up to 300 words, which is more than a byte can count."""
    case = d.ordinary()
    long = _of_words(replace(d, least_rows=0, most_rows=3), WORDS, 4).take([0])
    times = d.choice([20, 300]) // len(long.truth[0].split()) + 1
    first, second = (" ".join([column[0]] * times) for column in (long.truth, long.output))
    return Case((first, *case.truth[1:]), (second, *case.output[1:]))


@family(LOG_PROBABILITY)
def unlikely_tokens(d: CaseDraw) -> Case:
    """One token is so unlikely that a clip would show, or that its probability rounds to 0."""
    case, least = d.ordinary(), d.choice([-20.0, -40.0, -120.0, -800.0])
    return Case((least, *case.truth[1:]), (least, *case.output[1:]))


@family(LOG_PROBABILITY, tags=("narrow",))
def certain_tokens(d: CaseDraw) -> Case:
    """Some tokens have the log-probability 0, which is also a usual padding."""
    return _in_some_rows(d, d.ordinary(), lambda value: 0.0)


@family(BOX)
def boxes_apart(d: CaseDraw) -> Case:
    """Boxes that only touch, or lie apart along one axis or both."""
    case = d.ordinary()

    def moved(box: Values) -> Values:
        x0, y0, x1, y1 = box
        across, down = (d.choice([0, 1, 1, 2]) * side for side in (x1 - x0, y1 - y0))
        return x0 + across, y0 + down, x1 + across, y1 + down

    return replace(case, output=tuple(map(moved, case.truth)))


@family(BOX, tags=("narrow",))
def tiny_boxes(d: CaseDraw) -> Case:
    """Coordinates that are shares of an image or smaller, so that an ε or a pixel's width shows."""
    scale = 2.0 ** -d.integer(7, 20)
    return d.ordinary().with_values(lambda value: value * scale)


@family(BOX, tags=("narrow",))
def boxes_past_the_edge(d: CaseDraw) -> Case:
    """Coordinates below 0, as those of a box that reaches out of its image are."""
    shift = d.choice([25.0, 100.0])
    return d.ordinary().with_values(lambda value: value - shift)


@family(BOX, tags=("narrow",))
def empty_boxes(d: CaseDraw) -> Case:
    """Some boxes have no width."""
    return _in_some_rows(d, d.ordinary(), lambda box: (box[0], box[1], box[0], box[3]))


def _has_one_column_of_reals(domain: Domain) -> bool:
    return [each.axes for each in domain.inputs if each.kind == "real"] == [(ROWS,)]


@family(REAL, tags=("narrow",), suits=_has_one_column_of_reals)
def marks_from_0_to_1(d: CaseDraw) -> Case:
    """Marks that are right or wrong, and often some with partial credit between them."""
    levels = d.choice([(0.0, 1.0, 0.5, 0.25), (0.0, 1.0, 0.1, 0.9), (0.0, 1.0)])
    marks = (0.0, 1.0, *d.choices(levels[::-1], d.size() - 2))
    return Case(marks, marks[::-1])


@family(COUNT)
def zero_counts(d: CaseDraw) -> Case:
    """Some counts are 0."""
    return _in_some_rows(d, d.ordinary(), lambda count: 0)


@family(COUNT, tags=("narrow",))
def large_counts(d: CaseDraw) -> Case:
    """Counts of up to 30,000, whose factorials and products overflow."""
    factor = d.choice([10, 100, 1000])
    return d.ordinary().with_values(lambda count: count * factor)


@family(GROUP)
def extreme_groups(d: CaseDraw) -> Case:
    """All rows are in one group, or each is in its own."""
    case = d.ordinary()
    ways = [(0,) * len(case.truth), tuple(range(len(case.truth)))]
    return Case(d.choice(ways), d.choice([case.output, *ways]))


@family(GROUP)
def group_names(d: CaseDraw) -> Case:
    """Groups whose names are negative, far apart, or too large for float32 to tell apart."""
    first, step = d.choice([(-1, 1), (1, 1), (7, -3), (1000, 100), (2**24, 1)])
    return d.ordinary().with_values(lambda name: first + step * name)


@family(GROUP, tags=("narrow",))
def crossed_groups(d: CaseDraw) -> Case:
    """Two groupings that are exactly independent, or of which one divides the other's groups."""
    cells = list(product(range(d.integer(2, 3)), range(d.integer(2, 3)))) * d.integer(1, 2)
    coarse, other = zip(*cells, strict=True)
    fine = tuple(3 * first + second for first, second in cells)
    truth, output = d.choice([(coarse, other), (coarse, other), (coarse, fine), (fine, coarse)])
    return Case(truth, output)


def _is_two_groupings(domain: Domain) -> bool:
    return [(each.kind, each.by_row) for each in domain.inputs] == [("group", True)] * 2


@family(kind="listed", tags=("large",), suits=_is_two_groupings)
def one_large_group(d: CaseDraw) -> Iterator[Case]:
    """A few rows beside one group of up to 10⁶."""
    for rows in (1000, 30_000, 10**6):
        yield Case((0, 1), (0, 1), counts=(rows, 1))
        yield Case((0, 0, 1, 1, 2), (0, 1, 1, 0, 1), counts=(rows, 2, 3, 1, 1))
