"""Mistakes that follow from any definition, so that no formula has to list them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from enew.estimators.spec import derived_means
from enew.estimators.spec.domain import Domain, Input, Parameter
from enew.estimators.spec.exact import Undecidable, sqrt
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.mistakes import (
    SWAPPED,
    Mistake,
    instead,
    on_input,
    on_parameter,
    on_value,
    times,
)
from enew.estimators.spec.table import Table, as_tuples

KINDS = {
    "another-formula": "another formula is computed",
    "swapped-arguments": "two arguments are swapped",
    "sum": "the sum is taken, not the mean",
    "mean": "the value is divided by the number of rows",
    "divisor": "a sum is divided by another number than that of its terms",
    "root": "the square root of the value is given",
    "no-root": "the square of the value is given",
    "class-left-out": "the rows of one class are left out",
    "columns-left-out": "some columns are left out",
    "columns-reversed": "the columns are read in reverse order",
    "value-left-out": "the rows that hold one value are left out",
    "clipped-inputs": "an input is clipped",
    "clipped-weights": "the weights are clipped",
    "parameter": "another value of a parameter is used",
    **derived_means.KINDS,
}
_WIDER_KINDS = {"positive": ("amount", "real"), "amount": ("real",), "probability": ("score",)}
"""A formula on any of those takes input of this kind too."""
_QUANTITIES = ("real", "positive", "amount", "score", "probability", "grade", "count")


def derived(formula: Formula, constants: Sequence[float]) -> Iterator[Mistake]:
    """The likeliest first. ``constants`` are the numbers in the code that is under suspicion."""
    yield from _neighbours(formula)
    yield from _swaps(formula.domain)
    yield from _divisors(formula.domain)
    yield from derived_means.of_means(formula)
    for each in formula.parameters:
        if not isinstance(each.values[0], tuple):  # which has to be as long as a row
            yield from _of_a_parameter(each, constants)
    yield from _parts_left_out(formula.domain, constants)
    yield from _of_constants(formula.domain, constants)


def _neighbours(own: Formula) -> Iterator[Mistake]:
    def takes(mine: Input, theirs: Input) -> bool:
        is_wide_enough = theirs.kind in (mine.kind, *_WIDER_KINDS.get(mine.kind, ()))
        return is_wide_enough and mine.axes == theirs.axes

    for other in FORMULAS.values():
        inputs = own.domain.inputs, other.domain.inputs
        is_usual = own.domain.pair and len(inputs[0]) == len(inputs[1]) == 2
        fits = other.domain is own.domain or (is_usual and all(map(takes, *inputs)))
        is_given = {each.name for each in other.parameters} <= {
            each.name for each in own.parameters
        }
        is_another = other.id != own.id and "users" not in other.traits
        if is_another and fits and is_given and other.shape == own.shape == "scalar":
            words = f"{KINDS['another-formula']}: {other.id}"
            yield instead(f"another-formula={other.id}", words, other.definition)


def _read(domain: Domain, table: Table, each: Input) -> Any:
    return {domain.truth.name: table.truth, domain.output.name: table.output, **table.others}[
        each.name
    ]


def _written(domain: Domain, table: Table, each: Input, values: Any) -> Table:
    if each.name in table.others:
        return replace(table, others={**table.others, each.name: as_tuples(values)})
    return table.changed(**{"truth" if each == domain.truth else "output": values})


def _swaps(domain: Domain) -> Iterator[Mistake]:
    def swap(first: Input, second: Input, table: Table) -> Table:
        half = _written(domain, table, first, _read(domain, table, second))
        return _written(domain, half, second, _read(domain, table, first))

    for first, second in combinations(domain.inputs, 2) if SWAPPED not in domain.mistakes else ():
        if (first.kind, first.axes) == (second.kind, second.axes):
            words = f"{first.name} and {second.name} are swapped"
            yield on_input(
                f"swapped-arguments={first.name},{second.name}", words, partial(swap, first, second)
            )


def _root(value: Fraction) -> Fraction:
    if value < 0:
        raise Undecidable
    return sqrt(value)


def _divisors(domain: Domain) -> Iterator[Mistake]:
    def ratio(above: int, below: int, table: Table) -> Fraction:
        """(n + above) / (n + below)."""
        if table.total + min(above, below) <= 0:
            raise Undecidable
        return Fraction(table.total + above) / (table.total + below)

    def root_of_ratio(above: int, below: int, table: Table) -> Fraction:
        return sqrt(ratio(above, below, table))

    yield times("sum", KINDS["sum"], lambda table: table.total)
    yield times("mean", KINDS["mean"], lambda table: 1 / Fraction(table.total))
    for above, below, words in (
        (0, -1, "n − 1, not n"),
        (0, 1, "n + 1, not n"),
        (-1, 0, "n, not n − 1"),
    ):
        id, words = f"divisor={above},{below}", f"the sum is divided by {words}"
        yield times(id, words, partial(ratio, above, below))
        yield times(f"{id},root", f"under the root, {words}", partial(root_of_ratio, above, below))
    if len(domain.output.axes) == 2:
        axis = domain.output.axes[1]
        yield times("sum=width", f"the value is multiplied by the number of {axis}", _width)
        words = f"the value is divided by the number of {axis}"
        yield times("mean=width", words, lambda table: Fraction(1, _width(table)))
    yield on_value("root", KINDS["root"], _root)
    yield on_value("no-root", KINDS["no-root"], lambda value: value**2)


def _width(table: Table) -> int:
    return len(table.output[0])


def _of_a_parameter(each: Parameter, constants: Sequence[float]) -> Iterator[Mistake]:
    name, is_whole = each.name, all(type(value) is int for value in each.every_value)

    def using(id: object, words: str, change: Callable[[Any], Any]) -> Mistake:
        def changed(value: Any) -> Any:
            new = change(value)
            if not (new in each.every_value or each.admits(new)):
                raise Undecidable
            return new

        return on_parameter(f"parameter={name},{id}", words, name, changed)

    numbers = [int(c) if is_whole else c for c in constants if not is_whole or c == int(c)]
    values = list(dict.fromkeys([*each.values, *filter(each.admits, numbers)]))
    for value in values:
        yield using(value, f"{name} is ignored, and taken as {value}", partial(_always, value))
    if not each.ends:
        return
    for value in values:
        yield using(f"most-{value}", f"{name} is never more than {value}", partial(min, value))
        yield using(f"least-{value}", f"{name} is never less than {value}", partial(max, value))
    changes: dict[str, Callable[[Any], Any]] = {
        f"{name} + 1": lambda value: value + 1,
        f"{name} − 1": lambda value: value - 1,
    }
    if not is_whole:
        changes |= {
            f"1 − {name}": lambda value: 1 - value,
            f"1/{name}": lambda value: value and 1 / value,
            f"{name}²": lambda value: value**2,
            f"√{name}": lambda value: abs(value) ** 0.5,
            f"{name}/2": lambda value: value / 2,
            f"2·{name}": lambda value: 2 * value,
            f"the whole part of {name}": lambda value: float(int(value)),
            f"{name} rounded to 1 decimal": lambda value: round(value, 1),
            f"{name} rounded to 2 decimals": lambda value: round(value, 2),
        }
    for place, (words, change) in enumerate(changes.items()):
        yield using(f"change-{place}", f"{words} is used in place of {name}", change)


def _always(value: Any, given: Any) -> Any:
    return value


def _without_rows(domain: Domain, is_gone: Callable[[Table], Any], table: Table) -> Table:
    kept = np.flatnonzero(~np.asarray(is_gone(table))).tolist()
    if not any(table.weight[row] for row in kept):
        raise Undecidable

    def pick(values: Any) -> Any:
        return values and tuple(values[row] for row in kept)

    others = {each.name: pick(table.others[each.name]) for each in domain.by_row[2:]}
    columns = {name: pick(getattr(table, name)) for name in ("truth", "output", "weight", "counts")}
    return replace(table, others={**table.others, **others}, **columns)


def _with_columns(domain: Domain, places: slice, only: Input | None, table: Table) -> Table:
    for each in [only] if only else domain.inputs:
        if each.axes == domain.output.axes:
            rows = tuple(row[places] for row in _read(domain, table, each))
            if not rows[0]:
                raise Undecidable
            table = _written(domain, table, each, rows)
    # A parameter with a value for each column goes with them.
    cut = {k: v[places] for k, v in table.parameters.items() if isinstance(v, tuple) and not only}
    return replace(table, parameters={**table.parameters, **cut})


def _parts_left_out(domain: Domain, constants: Sequence[float]) -> Iterator[Mistake]:
    if domain.truth.kind in ("class", "label") and not domain.truth.wide and domain.by_row:
        ways: dict[str, tuple[str, Callable[[Table], Any]]] = {
            "first": ("class 0", lambda table: np.equal(table.truth, 0)),
            "last": ("the last class", lambda table: np.equal(table.truth, table.classes - 1)),
        }
        for way, (which, is_gone) in ways.items():
            words = f"the rows whose truth is {which} are left out"
            yield on_input(f"class-left-out={way}", words, partial(_without_rows, domain, is_gone))
    if len(domain.output.axes) != 2:
        return
    axis, reverse = domain.output.axes[1], slice(None, None, -1)
    words = f"the {axis} of {domain.output.name} are read in reverse order"
    yield on_input(
        "columns-reversed", words, partial(_with_columns, domain, reverse, domain.output)
    )
    if domain.truth.kind == "class":  # whose labels name the columns
        return
    kept = {
        f"the first of the {axis} is left out": slice(1, None),
        f"the last of the {axis} is left out": slice(-1),
        f"only the first of the {axis} counts": slice(1),
        f"only the last of the {axis} counts": slice(-1, None),
    }
    for count in (int(each) for each in constants if each == int(each) > 1):
        kept[f"only the first {count:,} {axis} count"] = slice(count)
    for words, places in kept.items():
        id = f"columns-left-out={places.start},{places.stop}"
        yield on_input(id, words, partial(_with_columns, domain, places, None))


def _of_constants(domain: Domain, constants: Sequence[float]) -> Iterator[Mistake]:
    def holds(each: Input, value: float, table: Table) -> Any:
        return np.equal(_read(domain, table, each), value)

    def clipped(inputs: Sequence[Input], low: float, high: float, table: Table) -> Table:
        for each in inputs:
            values = np.asarray(_read(domain, table, each))
            cut = np.clip(values, low, high).astype(values.dtype)
            is_valid = each.kind in ("real", "score") or (
                cut.min() > 0 or values.min() <= cut.min()
            )
            if not is_valid or (each.kind == "probability" and cut.max() > 1):
                raise Undecidable
            table = _written(domain, table, each, cut)
        return table

    def with_light_weights(most: float, table: Table) -> Table:
        counts = table.counts or (1,) * len(table.weight)
        limited = (min(w, n * Fraction(most)) for w, n in zip(table.weight, counts, strict=True))
        return replace(table, weight=tuple(limited))

    flat = [
        each
        for each in domain.by_row
        if not (each.wide or each.is_irregular) and each.kind not in ("text", "box", "label")
    ]
    quantities = [each for each in domain.inputs if each.kind in _QUANTITIES]
    clippable = [[each] for each in quantities] + ([quantities] if len(quantities) > 1 else [])
    # The commonest constants are not collected, since every family tries them.
    for value in dict.fromkeys([*constants, 0.0, -1.0]):
        for each in flat:
            words = f"the rows in which {each.name} is {value:g} are left out"
            leave_out = partial(_without_rows, domain, partial(holds, each, value))
            yield on_input(f"value-left-out={each.name},{value:g}", words, leave_out)
        ranges = {f"at most {value:g}": (-np.inf, value), f"at least {value:g}": (value, np.inf)}
        ranges |= {f"±{value:g}": (-value, value)} if value > 0 else {}
        for inputs in clippable:
            names = " and ".join(each.name for each in inputs)
            for bound, ends in ranges.items():
                words = f"{names} {'are' if inputs[1:] else 'is'} clipped to {bound}"
                id = f"clipped-inputs={names.replace(' and ', ',')},{ends[0]:g},{ends[1]:g}"
                yield on_input(id, words, partial(clipped, inputs, *ends))
        if value > 0:
            words = f"the weights are clipped to at most {value:g}"
            yield on_input(f"clipped-weights={value:g}", words, partial(with_light_weights, value))
