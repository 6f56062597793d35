"""The families that climb an axis: each size, parameter and value of a formula's input in turn."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import Any

from enew.estimators.spec.domain import (
    AMOUNTS,
    POSITIVE_TARGETS,
    ROWS,
    TARGETS,
    Domain,
    Input,
    Parameter,
)
from enew.estimators.spec.formula import Formula
from enew.properties.engine.axes import Axis, ladder
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns import KINDS, QUERIES, REAL, CaseDraw, Declared, type_of
from enew.properties.metrics.columns.base import Span
from enew.properties.metrics.columns.queries import Queries
from enew.properties.metrics.columns.wide import Columns
from enew.properties.metrics.families.family import FAMILIES, MetricFamily, family
from enew.properties.metrics.hints import hazards
from enew.properties.records.subject import Capabilities

_EVERYDAY_ROWS = 40
_AWKWARD_SIZES = (64, 100, 101, 128, 129, 256, 257, 513, 1000, 1001, 1024, 1025, 2049)
"""At and beside the sizes of chunks and of small integer types."""
_FEW_SIZES = (*ladder(1, 33), *_AWKWARD_SIZES)
_MOST_ROWS = 5 * 10**6 + 1
_MOST_WIDE_ROWS = 10**6 + 1
_MANY_BATCHES = 1025
_LONGEST_AXIS = 1100
_MOST_CELLS = 6000
_SMALLEST_VALUE = 2.0**-30
"""Beside everyday values. Anything smaller is lost in their rounding."""
_BETWEEN_VALUES = (0.017, 0.37, 0.983)
"""Shares of the way from one listed value to the next. No table holds such a parameter, and those
beside a listed value may be taken for it."""
_ROWS_AROUND_A_VALUE = 12


def _axis(span: Span, case: Any, **facts: Any) -> Axis:
    return Axis(span.words, case, ladder(int(span.least), int(span.top)), span.most, **facts)


def _rows_of(case: Case) -> int:
    return case.rows


def _different(d: CaseDraw, rows: int, room: int) -> Case:
    return d.ordinary(max(rows, 5)).take(list(range(rows)))


def _of_rows(d: CaseDraw, rows: int, room: int) -> Case:
    """Many rows repeat a few different ones, which keeps the exact value cheap."""
    if room <= _EVERYDAY_ROWS:
        return _different(d, rows, room)
    case = d.ordinary(min(room // 3, d.type.distinct_rows))
    return replace(case, counts=tuple(d.integers(1, 3, len(case.truth)))).with_rows(rows)


def _of_width(d: CaseDraw, width: int, room: int) -> Case:
    return d.type.of_width(d, width, room)


def _at_the_far_end(formula: Formula, d: CaseDraw, width: int, room: int) -> Case | None:
    """A parameter such as k has its greatest value, so that it reaches that end."""
    case = d.type.at_the_far_end(d.type.of_width(d, width, room))
    greatest = tuple((each.name, max(each.values)) for each in formula.parameters)
    return case and replace(case, parameters=greatest)


def _of_batches(d: CaseDraw, rows: int, room: int) -> Case:
    """A median or a maximum would hardly notice the loss of a repeated row."""
    span = d.type.different_rows
    return (_different if span and room <= min(span.most, _MANY_BATCHES + 1) else _of_rows)(
        d, rows, room
    )


def _with_tied_items(d: CaseDraw, items: int, room: int) -> Case:
    return QUERIES.lifted(replace(d, width=items), FAMILIES["tied-scores"].case, 2)


def _along(axes: list[str], d: CaseDraw, length: int, room: int) -> Case | None:
    """Those axes have this length, and the others are short."""
    column = d.type
    assert isinstance(column, Declared)
    sizes = dict.fromkeys([ROWS, *column.free_axes], 3) | dict.fromkeys(axes, length)
    cells = (math.prod(sizes.get(axis, 1) for axis in each.axes) for each in column.domain.inputs)
    return column.drawn(d, sizes) if max(cells) <= _MOST_CELLS else None


@family(kind="climbed", tags=("large",), suits=lambda domain: True)
def every_size(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    """From the least to a few thousand: rows, classes, columns, items and any other axis."""
    column = type_of(formula.domain)
    is_over_rows = formula.domain.by_row and "per-row" not in formula.traits
    if "per-row" in formula.traits:
        yield Axis("{} rows", _different, ladder(1, 301), _FEW_SIZES[-1], size_of=_rows_of)
    if is_over_rows:
        yield Axis("{} rows", _of_rows, _FEW_SIZES, size_of=_rows_of)
    if is_over_rows and (span := column.different_rows):
        rungs = [int(span.top)] if span.top < 1000 else [301, int(span.top)]
        yield Axis(
            span.words, _different, rungs, span.most, span.least, lambda case: len(case.truth)
        )
    if column.widths:
        yield _axis(column.widths, _of_width, size_of=column.width_of)
    if column.widths and isinstance(column, Columns | Queries):
        words = f"{column.widths.words} (the last one decisive)"
        yield _axis(
            column.widths._replace(words=words, least=2, top=101), partial(_at_the_far_end, formula)
        )
    if column is QUERIES:
        yield Axis("{} tied items in a query", _with_tied_items, (20, 300, 2100))
    for axis in column.free_axes if isinstance(column, Declared) else ():
        assert isinstance(column, Declared)
        span = Span(f"a length of {{}} along {axis}", 1, _LONGEST_AXIS, _MOST_CELLS)
        yield _axis(span, partial(_along, [axis]), size_of=partial(column.length_of, axis))


@family(kind="climbed", tags=("large",))
def many_rows(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    """Up to 10⁶ rows, where products of counts overflow and float sums drift."""
    is_wide = any(each.wide or each.kind == "text" for each in formula.domain.inputs)
    most = _MOST_WIDE_ROWS if is_wide else _MOST_ROWS
    rungs = (*_FEW_SIZES, *type_of(formula.domain).large_sizes)
    yield Axis("{} rows", _of_rows, rungs, most, size_of=_rows_of, above=_FEW_SIZES[-1])


FAMILIES["hard-and-long"] = MetricFamily(
    "hard-and-long",
    "A few inputs of every other family, repeated to more rows than the sizes in its code.",
    (),
    tags=("large", "lengthened"),
)


@family(kind="climbed", tags=("large", "streams"))
def many_updates(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    """Up to a thousand batches of one row each."""
    yield Axis("{} batches", _of_batches, (2, 3, 11, 64, _MANY_BATCHES), 10_001, size_of=_rows_of)


def _with_parameter(each: Parameter, d: CaseDraw, value: float, room: float) -> Case | None:
    """A whole number, such as k, counts along some axis. That axis is made longer than it."""
    case: Case | None = d.ordinary()
    length = int(room) + 3
    if isinstance(value, int) and isinstance(d.type, Declared) and d.type.free_axes:
        case = _along(d.type.free_axes, d, length, length)
    elif isinstance(value, int) and d.type.widths:
        case = d.type.of_width(d, length, length) if length <= d.type.widths.most else None
    elif isinstance(value, int):
        case = d.ordinary(min(max(2 * length, _EVERYDAY_ROWS), _LONGEST_AXIS))
    elif case and d.type is REAL and room > 1:  # a threshold on errors needs errors of its size
        case = case.with_values(lambda target: target * 2 ** round(math.log2(room)))
    return case and replace(case, parameters=((each.name, value),))


def _parameter_of(name: str, case: Case) -> float:
    return float(dict(case.parameters)[name])


@family(kind="climbed", tags=("large",), suits=lambda domain: True)
def every_parameter(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    """Each parameter from its least value to its greatest, on input large enough to feel it."""
    for each in formula.parameters:
        is_given = each.name not in capabilities.parameters and not each.optional
        if not (is_given and each.ends):
            continue
        least, most = each.ends
        rungs: list[float]
        if all(isinstance(value, int) for value in each.every_value):
            rungs = [*ladder(int(least), int(most))] if least < most else []
        else:
            listed = sorted(filter(each.admits, each.every_value))
            steps = product(pairwise(listed), _BETWEEN_VALUES)
            rungs = [float(f"{low + share * (high - low):.4g}") for (low, high), share in steps]
        if rungs:
            case, size_of = partial(_with_parameter, each), partial(_parameter_of, each.name)
            yield Axis(f"{each.name} = {{}}", case, rungs, most, least, size_of, is_a_size=False)


def _summing_to_1(row: Values, value: float) -> Values:
    """The places that hold ``value`` keep it, and the others share the rest."""
    rest, others = 1 - value * row.count(value), sum(score for score in row if score != value)
    return tuple(score if score == value else score * rest / others for score in row)


def _with_value(
    domain: Domain, changed: list[Input], d: CaseDraw, value: Any, room: Any
) -> Case | None:
    if 0 < abs(value) < _SMALLEST_VALUE and changed[0].kind != "probability":
        return None
    case = d.ordinary(_ROWS_AROUND_A_VALUE)
    inputs = case.inputs(domain)
    for each in changed:
        inputs[each.name] = KINDS[each.kind].with_value(inputs[each.name], value)
        is_a_distribution = each.wide and each is domain.output and domain.truth.kind == "class"
        if is_a_distribution and each.kind != "class" and 0 <= value <= 1:
            rows = zip(case.output, inputs[each.name], strict=True)
            inputs[each.name] = tuple(
                _summing_to_1((new[0], *old[1:]), new[0]) for old, new in rows
            )
    if changed[0].kind == "class":
        case = replace(case, classes=max(case.classes, value + 1))
    return case.with_inputs(domain, inputs)


def _with_error(d: CaseDraw, error: float, room: float) -> Case | None:
    """The truth is in eighths, so that the difference is exact where it can be."""
    if error < _SMALLEST_VALUE:
        return None
    case = d.ordinary(_ROWS_AROUND_A_VALUE)
    truth = math.ceil(case.truth[0] * 8) / 8
    return replace(case, truth=(truth, *case.truth[1:]), output=(truth + error, *case.output[1:]))


def _with_weight(d: CaseDraw, weight: float, room: float) -> Case:
    case = d.type.for_weights(d, d.ordinary(_ROWS_AROUND_A_VALUE))
    lighter = d.choices((weight, weight / 2, weight / 4), len(case.truth) - 1)
    return replace(case, weights=(weight, *lighter))


def _if_plain(case: Any, d: CaseDraw, value: float, room: float) -> Case | None:
    drawn: Case | None = case(d, value, room)
    is_plain = drawn and not set(hazards(drawn, d.type)) - {"weights", "ties"}
    return drawn if is_plain else None


def _value_axes(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    domain = formula.domain
    for kind in dict.fromkeys(each.kind for each in domain.inputs):
        inputs, span = [each for each in domain.inputs if each.kind == kind], KINDS[kind].values
        if not span or (kind == "class" and domain.output.wide and domain.pair):
            continue  # there the labels are the columns, which every-size climbs
        # A label or a text means the same in each input, so it changes in all of them.
        is_shared = kind in ("class", "count", "text", "box")
        for changed in [inputs] if is_shared else [[each] for each in inputs]:
            words = span.words if is_shared else f"{span.words} in {changed[0].name}"
            case = partial(_with_value, domain, changed)
            yield Axis(words, case, [span.top], span.most, span.least, is_a_size=False)
    if domain.pair in (TARGETS, POSITIVE_TARGETS, AMOUNTS):
        yield Axis("an error of {}", _with_error, [10.0], 1e9, 0.0, is_a_size=False)
    if "sample_weight" in capabilities.takes and FAMILIES["whole-weights"].meets(
        formula, capabilities
    ):
        yield Axis(
            "a greatest weight of {}", _with_weight, [1000.0], 2.0**24, 2.0**-24, is_a_size=False
        )


@family(kind="climbed", tags=("large",), suits=lambda domain: True)
def every_value(formula: Formula, capabilities: Capabilities) -> Iterator[Axis]:
    """Each number in the subject's code, and its neighbours, as a value, a label and a weight."""
    due = [each for each in FAMILIES.values() if each.draw and each.meets(formula, capabilities)]
    # Where its documentation rules out some hard input, a constant must not bring that back.
    excludes_some = any(capabilities.why_excluded("definition", each.id) for each in due)
    for axis in _value_axes(formula, capabilities):
        yield replace(axis, case=partial(_if_plain, axis.case)) if excludes_some else axis
