"""Inputs of any kinds and shapes. Each is drawn, described and simplified by its own kind.

The inputs of one kind share a draw of that kind's flat type, so that a history is on the scale of
the targets, and an ensemble is near its observation.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, cycle, islice, product

import numpy as np

from enew.estimators.spec.domain import ROWS, Domain, Input
from enew.estimators.spec.table import as_tuples
from enew.properties.engine.draws import digits_of
from enew.properties.metrics.case import Case, Values, flat, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span

Sizes = dict[str, int]
"""The length of each axis."""
FromFamily = Callable[[CaseDraw], Case | None]
"""Gives a family's case of one type, or None if the family has none of that type."""

_MOST_DRAWN = 400
"""The values in one flat draw. A larger input takes them in a random order, many times each."""
_INNER_SIZES = (2, 3, 4, 5, 6)
_LARGE, _LARGE_AND_WIDE = (5_000, 150_000, 10**6), (5_000, 70_000)
_LONG_AXIS = 50
_TABLES_OF_A_SHAPE = 30
_FEW_CELLS = 24
_ONLY_OUTPUTS = ("score", "probability")
"""The truth of their flat types is of another kind."""
_OF_ANY_SINGLE_ROW = ("one-class", "one-group", "single-members")
_REALS = ("real", "positive", "amount")


class Declared(ColumnType):
    probed_tables = 4 * _TABLES_OF_A_SHAPE
    distinct_rows = 24
    has_inner_sums = True
    different_rows = Span("{} different rows", 41, 101, 1025)

    def __init__(
        self, domain: Domain, flat_types: Mapping[str, ColumnType], pair: ColumnType | None
    ) -> None:
        """``pair`` is the type of the truth and the output, if they are a usual pair."""
        self.domain, self.pair = domain, pair
        self.name = " ".join(map(str, domain.inputs))
        self.by_kind: dict[str, list[Input]] = {}
        for each in domain.inputs:
            self.by_kind.setdefault(each.kind, []).append(each)
        self.types = {kind: flat_types[kind] for kind in self.by_kind}
        self.can_be_cut = bool(pair and pair.can_be_cut)
        axes = dict.fromkeys(axis for each in domain.inputs for axis in each.axes)
        self._axes = [axis for axis in axes if not axis.isdigit()]
        paired = domain.by_row[:2] if pair else ()
        shares_a_kind = {e.kind for e in paired} & {
            e.kind for e in domain.inputs if e not in paired
        }
        self._paired = paired if domain.output.wide or not shares_a_kind else ()
        """The inputs that the pair's own type draws."""
        first = domain.inputs[0]
        is_two_columns = [(e.kind, e.axes) for e in domain.inputs] == [(first.kind, (ROWS,))] * 2
        is_drawn_whole = is_two_columns and first.kind not in _ONLY_OUTPUTS
        self._as_one_draw = self.types[first.kind] if is_drawn_whole else None
        """The type whose cases are just these inputs, as texts' are."""
        of_the_pair = {axis for each in paired for axis in each.axes}
        self.free_axes = [axis for axis in self._axes if axis not in (ROWS, *of_the_pair)]
        # The classes, columns or groups of one of its types.
        self._of_width = next(
            (each for each in (pair, *self.types.values()) if each and each.widths), None
        )
        self.widths = self._of_width.widths if self._of_width else None
        of_its_kinds = min((each.large_sizes for each in self.types.values()), key=max)
        is_wide = any(each.wide for each in domain.by_row)
        self.large_sizes = min(of_its_kinds, _LARGE_AND_WIDE if is_wide else _LARGE, key=max)

    # Drawing

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.drawn(d, {ROWS: n} if n else {})

    def drawn(self, d: CaseDraw, sizes: Sizes, from_family: FromFamily = lambda d: None) -> Case:
        """The axes that ``sizes`` lacks get everyday lengths."""
        if self._as_one_draw and ROWS not in sizes:
            # So that a family's own number of rows stays, which its design may need.
            of_the_kind = replace(d, type=self._as_one_draw)
            return from_family(of_the_kind) or of_the_kind.ordinary()
        if not (self.pair and self._paired):
            return self._filled(d, Case((), ()), (), sizes, from_family)
        of_the_pair = replace(d, type=self.pair)
        case = from_family(of_the_pair) or of_the_pair.ordinary(sizes.get(ROWS))
        return self._filled(d, case, self._paired, sizes, from_family)

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        if self.pair and self._of_width is self.pair:
            return self.completed(d, self.pair.of_width(replace(d, type=self.pair), width, room))
        return self.drawn(replace(d, width=width), {ROWS: 2 * room + 8})

    def completed(self, d: CaseDraw, case: Case) -> Case:
        """A case of the pair's type, with everyday values for the other inputs."""
        return self._filled(d, case, self.domain.by_row[:2], {}, lambda d: None)

    def _filled(
        self, d: CaseDraw, case: Case, given: Sequence[Input], sizes: Sizes, from_family: FromFamily
    ) -> Case:
        inputs = {
            each.name: values
            for each, values in zip(given, (case.truth, case.output), strict=False)
        }
        sizes = self._everyday_sizes(d) | sizes | self._sizes_of(inputs)
        for kind, every in self.by_kind.items():
            if wanted := [each for each in every if each not in given]:
                shapes = [self._shape(each, sizes) for each in wanted]
                largest = max(map(math.prod, shapes))
                drawn = self._flat(d, kind, largest * math.ceil(len(wanted) / 2), from_family)
                for place, (each, shape) in enumerate(zip(wanted, shapes, strict=True)):
                    column = drawn.output if place % 2 or kind in _ONLY_OUTPUTS else drawn.truth
                    start = largest * (place // 2) + (place % 2 if kind in _ONLY_OUTPUTS else 0)
                    column = column[start:] + column[:start]
                    # A narrower input takes the value that belongs to the first of each row.
                    step = largest // math.prod(shape) if each.by_row else 1
                    inputs[each.name] = _shaped(column[::step], shape)
                case = replace(case, classes=max(case.classes, drawn.classes))
        return case.with_inputs(self.domain, inputs)

    def _flat(self, d: CaseDraw, kind: str, count: int, from_family: FromFamily) -> Case:
        size = min(count, max(_MOST_DRAWN, d.width or 0))
        of_the_kind = replace(d, type=self.types[kind], least_rows=size, most_rows=size)
        drawn = from_family(of_the_kind) or of_the_kind.ordinary()
        # Some families choose their own size.
        further = d.integers(0, len(drawn.truth) - 1, max(0, count - len(drawn.truth)))
        return drawn.take([*range(len(drawn.truth)), *further])

    def _everyday_sizes(self, d: CaseDraw) -> Sizes:
        """Inner axes differ in length, so that to confuse two of them shows."""
        inner = {axis for each in self.domain.inputs if each.wide for axis in each.axes} - {ROWS}
        turn = d.integer(0, len(_INNER_SIZES) - 1)
        lengths = cycle(_INNER_SIZES[turn:] + _INNER_SIZES[:turn])
        few = replace(d, most_rows=min(d.most_rows, 8)) if inner else d
        sizes = {axis: next(lengths) if axis in inner else d.size(5) for axis in self._axes}
        return sizes | {ROWS: few.size()}

    def tables(self) -> Iterator[Case]:
        """Small ones over each kind's grid of values. Where there are too many, a sample."""
        rng = np.random.default_rng(0)
        if self.pair and self._paired:
            d = CaseDraw(digits_of(rng), self, most_rows=5)
            yield from (self.completed(d, case) for case in self.pair.tables())
            return
        for rows, others in ((1, 1), (1, 2), (2, 2), (3, 3), (2, 1), (3, 2)):
            sizes = dict.fromkeys(self._axes, others) | {ROWS: rows}
            sample = (self._from_the_grids(rng, sizes) for _ in range(_TABLES_OF_A_SHAPE))
            yield from dict.fromkeys(sample)

    def _from_the_grids(self, rng: np.random.Generator, sizes: Sizes) -> Case:
        values = []
        for each in self.domain.inputs:
            grid, shape = self.types[each.kind].outputs, self._shape(each, sizes)
            places = rng.integers(len(grid), size=math.prod(shape))
            values.append(_shaped(tuple(grid[place] for place in places), shape))
        return self.case(*values)

    def case(self, *inputs: Values) -> Case:
        named = dict(zip((each.name for each in self.domain.inputs), inputs, strict=True))
        case = Case((), ()).with_inputs(self.domain, named)
        if self.pair:
            return replace(case, classes=self.pair.case(case.truth, case.output).classes)
        classes = [
            value for each in self.by_kind.get("class", ()) for value in flat(named[each.name])
        ]
        return replace(case, classes=max([1, *classes]) + 1)

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        def whole(top: int, each: Input, values: Values) -> Values:
            if each.kind == "box":  # whose corners are halves
                return mapped(lambda corner: 2 * corner, values)
            least = int(each.kind == "positive")
            return (
                mapped(lambda _: float(d.integer(least, top)), values)
                if each.kind in _REALS
                else values
            )

        for top, case in product((9, max(largest // 16, 1), largest), list(everyday)):
            yield self.changed(case, partial(whole, top))

    # Changing

    def changed(self, case: Case, change: Callable[[Input, Values], Values]) -> Case:
        inputs = case.inputs(self.domain)
        changed = {each.name: change(each, inputs[each.name]) for each in self.domain.inputs}
        return case.with_inputs(self.domain, changed)

    def fitted(self, case: Case) -> Case:
        def fit(each: Input, values: Values) -> Values:
            return self.types[each.kind].fitted(Case(values, values)).output

        case = self.changed(self.pair.fitted(case) if self.pair else case, fit)
        if not self.domain.made_valid:
            return case
        given = case.inputs(self.domain) | dict(case.parameters)
        given |= self.domain.made_valid(given)
        parameters = tuple((name, given[name]) for name, _ in case.parameters)
        return replace(case, parameters=parameters).with_inputs(self.domain, given)

    def with_values(self, case: Case, change: Callable[[float], float]) -> Case:
        """An input without rows changes too, if it is of the truth's kind."""
        first = self.domain.inputs[0]

        def moved(each: Input, values: Values) -> Values:
            is_further_column = each in self.domain.by_row[2:]
            return (
                mapped(change, values)
                if each.kind == first.kind and not is_further_column
                else values
            )

        return self.changed(case, moved)

    def perfect(self, case: Case) -> Case:
        truth, output = self.domain.truth, self.domain.output
        if self.pair:
            return self.pair.perfect(case)
        if (
            not output.name
            or truth.kind != output.kind
            or output.axes[: len(truth.axes)] != truth.axes
        ):
            return case
        spread = np.broadcast_to(np.transpose(case.truth), np.shape(case.output)[::-1])
        return replace(case, output=as_tuples(spread.T))

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        if "group" in self.by_kind:
            return case, self.changed(case, _with_groups_renamed)
        if self.pair:
            return self.pair.relabelled(case)
        axis = self.domain.output.axes[-1]
        length = self.length_of(axis, case)
        return case, self._keeping(case, axis, [*range(1, length), 0])

    def decoy(self, case: Case) -> str:
        first = self.domain.inputs[0]
        if self.domain.made_valid and first.wide:  # other values might not be valid
            return "{0}[..., ::-1].copy()"
        kind = first.kind
        return "{0}[::-1]" if kind in _ONLY_OUTPUTS else (self.pair or self.types[kind]).decoy(case)

    def declared_classes(self, case: Case, told: bool) -> int:
        return self.pair.declared_classes(case, told) if self.pair else case.classes

    # Describing and simplifying

    def width_of(self, case: Case) -> int:
        if not self._of_width or self._of_width is self.pair:
            return self.pair.width_of(case) if self.pair else case.classes
        each = next(e for e in self.domain.inputs if self.types[e.kind] is self._of_width)
        cells = _cells(each, case.inputs(self.domain)[each.name])
        return self._of_width.width_of(Case(cells, cells, classes=case.classes))

    def is_extreme(self, case: Case) -> bool:
        return self.pair is not None and self.pair.is_extreme(case)

    def length_of(self, axis: str, case: Case) -> int:
        return self._sizes_of(case.inputs(self.domain))[axis]

    def hazards(self, case: Case) -> dict[str, bool]:
        inputs = case.inputs(self.domain)
        parts = [self.pair.hazards(case)] if self.pair else []
        for each in self.domain.inputs:
            if not (self.pair and each in self.domain.by_row[:2]):
                parts.append(self._hazards_of(each, inputs[each.name], case.classes))
        lengths = [self._sizes_of(inputs)[axis] for axis in self.free_axes]
        parts.append(
            {"short-axis": 1 in lengths, "long-axis": max(lengths, default=0) > _LONG_AXIS}
        )
        found = {name for part in parts for name, is_there in part.items() if is_there}
        return dict.fromkeys(found - set(_OF_ANY_SINGLE_ROW if case.rows == 1 else ()), True)

    def _hazards_of(self, each: Input, values: Values, classes: int) -> dict[str, bool]:
        cells = _cells(each, values)
        truth = (0, 1) if each.kind in _ONLY_OUTPUTS else cells
        found = self.types[each.kind].hazards(Case(truth, cells, classes=classes))
        if each.wide or not each.by_row:
            parts = [_cells(each, (row,)) for row in values] if each.by_row else [cells]
            found["constant-part"] = any(len(set(part)) == 1 for part in parts)
            found["one-class"] = False  # which would be the same hazard under another name
        elif each.kind in _REALS:
            found["equal-values"] = len(set(cells)) < len(cells)
        return found

    def plainer(self, case: Case) -> Iterator[Case]:
        sizes = self._sizes_of(case.inputs(self.domain))
        for axis in self.free_axes:
            places = range(sizes[axis])
            halves = [places[: len(places) // 2], places[len(places) // 2 :]]
            for gone in [*halves, *([place] for place in places[:_FEW_CELLS])]:
                if 0 < len(gone) < len(places):
                    yield self._keeping(case, axis, [at for at in places if at not in gone])
        if self.pair and self._paired:
            # The pair's type does not know which other inputs share its width.
            yield from filter(self._is_consistent, self.pair.plainer(case))
        for kind, every in self.by_kind.items():
            yield from self._plainer_values(case, kind, [e for e in every if e not in self._paired])
        for each in self.by_kind.get("group", ()):  # whose names mean nothing in another input
            yield from self._plainer_values(case, "group", [each])

    def _plainer_values(self, case: Case, kind: str, every: list[Input]) -> Iterator[Case]:
        """The inputs of one kind together, so that they keep their order and their ties."""
        inputs, flat_type = case.inputs(self.domain), self.types[kind]
        sizes = self._sizes_of(inputs)
        cells = tuple(cell for each in every for cell in _cells(each, inputs[each.name]))
        if not cells:
            return
        truth = cells
        if kind in _ONLY_OUTPUTS:  # their type expects labels beside them
            truth = tuple(islice(cycle((0, 1)), len(cells)))
        candidates = list(flat_type.plainer(Case(truth, cells, classes=case.classes)))
        for place in range(len(cells) if len(cells) <= _FEW_CELLS else 0):
            for plain in flat_type.plain_values or flat_type.outputs[:2]:
                one_plainer = (*cells[:place], plain, *cells[place + 1 :])
                candidates.append(Case(truth, one_plainer, classes=case.classes))
        for candidate in (each for each in candidates if len(each.output) == len(cells)):
            left = iter(candidate.output)
            shapes = {each.name: self._shape(each, sizes) for each in every}
            changed = {n: _shaped(tuple(islice(left, math.prod(s))), s) for n, s in shapes.items()}
            yield replace(case, classes=candidate.classes).with_inputs(
                self.domain, inputs | changed
            )

    # Axes

    def _sizes_of(self, inputs: Mapping[str, Values]) -> Sizes:
        known = (each for each in self.domain.inputs if each.name in inputs)
        return {axis: size for each in known for axis, size in _lengths(each, inputs[each.name])}

    def _is_consistent(self, case: Case) -> bool:
        inputs = case.inputs(self.domain)
        lengths = {
            pair for each in self.domain.inputs for pair in _lengths(each, inputs[each.name])
        }
        return len(lengths) == len(dict(lengths))

    def _shape(self, each: Input, sizes: Sizes) -> tuple[int, ...]:
        return tuple(int(axis) if axis.isdigit() else sizes[axis] for axis in each.axes)

    def _keeping(self, case: Case, axis: str, places: list[int]) -> Case:
        """With only these places along one axis, in this order."""

        def kept(axes: tuple[str, ...], values: Values) -> Values:
            if axis not in axes:
                return values
            chosen = [values[place] for place in places] if axes[0] == axis else values
            return tuple(kept(axes[1:], part) for part in chosen)

        return self.changed(case, lambda each, values: kept(each.axes, values))


def _with_groups_renamed(each: Input, values: Values) -> Values:
    """In reverse order, and otherwise in each input."""
    return mapped(lambda name: len(each.name) - name, values) if each.kind == "group" else values


def _lengths(each: Input, values: Values) -> Iterator[tuple[str, int]]:
    for axis in each.axes:
        yield axis, len(values)
        values = values[0]


def _cells(each: Input, values: Values) -> Values:
    """One for each place along its axes. A box is one cell."""
    for _ in each.axes[1:]:
        values = tuple(chain(*values))
    return values


def _shaped(cells: Values, shape: tuple[int, ...]) -> Values:
    if len(shape) == 1:
        return cells[: shape[0]]
    size = math.prod(shape[1:])
    return tuple(
        _shaped(cells[row * size : (row + 1) * size], shape[1:]) for row in range(shape[0])
    )
