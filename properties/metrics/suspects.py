"""The mistakes that may explain a wrong answer, each as the answers that it would give."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import floor
from typing import Any, NamedTuple

import numpy as np

from enew.estimators.spec import derived
from enew.estimators.spec.exact import Exact, Undecidable, Undefined
from enew.estimators.spec.mistakes import Mistake, on_input, on_value
from enew.estimators.spec.table import Table, kept_with_its_argument
from enew.properties.engine.axes import MOST_CONSTANTS, sizes_in
from enew.properties.metrics import answers, fitted_ratio, probes
from enew.properties.metrics.calls import row_order
from enew.properties.metrics.case import Case, mapped
from enew.properties.metrics.feeds import feed_of
from enew.properties.metrics.oracle import Oracle

_CHUNKS = sorted(
    {*(2**k for k in range(3, 19)), *(m * 10**k for k in range(1, 6) for m in (1, 2, 5))}
)


GENERAL_MISTAKES = {
    **derived.KINDS,
    fitted_ratio.KIND: "it is a ratio of other cells of the confusion matrix",
    "rounded-value": "the value is rounded",
    "cut-value": "the value is cut after some decimals",
    "multiplied": "the value is multiplied by a constant",
    "added": "a constant is added to the value",
    "cut-inputs": "the inputs are cut to whole numbers",
    "rounded-inputs": "the inputs are rounded",
    "batches-combined": "the batches' values are combined, in place of their rows",
    "batches-left-out": "some batches are left out",
    "rows-left-out": "some rows are left out",
}
"""The kinds that any formula has."""


class Suspect(NamedTuple):
    mistake: Mistake
    predict: Callable[[Case], Exact | None]
    telling: tuple[Case, ...] = ()
    """Inputs that set it apart from mistakes very like it."""


@kept_with_its_argument
def suspects(oracle: Oracle) -> list[Suspect]:
    """The likeliest first."""
    return [*_of_the_table(oracle), *_of_batches(oracle), *_of_rows(oracle)]


def _constants(oracle: Oracle) -> tuple[float, ...]:
    return oracle.capabilities.constants[:MOST_CONSTANTS]


def _sizes(oracle: Oracle) -> list[int]:
    return [each for each in sizes_in(oracle.capabilities.constants) if each > 1]


def _of_the_table(oracle: Oracle) -> Iterator[Suspect]:
    formula, variant = oracle.formula, oracle.conventions.variant
    for mistake in formula.every_mistake:
        right = formula if mistake in formula.mistakes else variant
        predict = partial(oracle.evaluate, partial(mistake.compute, right.definition))
        yield Suspect(mistake, predict, _telling(oracle, mistake))
    of_any_formula = derived.derived(formula, _constants(oracle))
    for mistake in (
        *of_any_formula,
        *_of_the_value(oracle),
        *_of_the_inputs(oracle),
        *fitted_ratio.fitted_ratio(oracle),
    ):
        predict = partial(oracle.evaluate, partial(mistake.compute, oracle.conventions.borne_out))
        yield Suspect(mistake, predict, _telling(oracle, mistake))


def _telling(oracle: Oracle, mistake: Mistake) -> tuple[Case, ...]:
    """Ranks show how close scores may be before they tie only if they are about that close."""
    start, width = {"near-ties": (0.0, 5e-8), "relative-near-ties": (0.5, 2e-5)}.get(
        mistake.id, (0.0, 0.0)
    )
    kind, _, places = mistake.id.partition("=")
    if kind == "rounded-inputs" and places.isdigit():
        width = 10.0 ** (1 - int(places)) / 2
    if not width or "rank-based" not in oracle.formula.traits:
        return ()
    return tuple(
        replace(case, output=mapped(lambda score: start + score * width, case.output))
        for case in probes.ordinary(oracle.formula)
    )


@kept_with_its_argument
def predicted(oracle: Oracle, suspect: Suspect, case: Case) -> Exact | None:
    """The checks that one fault breaks mostly shrink to one case, so it is worked out once."""
    return suspect.predict(case)


def fits(oracle: Oracle, suspect: Suspect, case: Case) -> bool | None:
    """It gives the subject's answer. None where either has no value."""
    value = predicted(oracle, suspect, case)
    if value is None or isinstance(value, Undefined) or oracle.ask(case).raised:
        return None
    judgement = oracle.against(case, value) if oracle.is_defined(case) else None
    return None if judgement is None else judgement.holds


def _of_the_value(oracle: Oracle) -> Iterator[Mistake]:
    for places in range(13):
        for verb, whole in (("rounded", round), ("cut", floor)):
            words = f"the value is {verb} to {places} decimals"
            if verb == "rounded" and places > 1:
                words += f". If that is meant, declare a tolerance of 1e-{places}"
            yield on_value(f"{verb}-value={places}", words, partial(_to_places, places, whole))
    for case in map(oracle.prepare, probes.ordinary(oracle.formula)):
        got, exact = answers.number(oracle.ask(case)), oracle.exact(case)
        if got and np.isfinite(got) and isinstance(exact, Fraction) and exact:
            factor, term = (Fraction(f"{x:.4g}") for x in (got / exact, got - exact))
            times_it, plus = f"{float(factor):g}", f"{float(term):g}"
            words = f"the value is multiplied by {times_it}"
            yield on_value(f"multiplied={times_it}", words, factor.__mul__)
            yield on_value(f"added={plus}", f"{plus} is added to the value", term.__add__)
            return


def _of_the_inputs(oracle: Oracle) -> Iterator[Mistake]:
    def changing(change: Callable[[Any], Any]) -> Callable[[Table], Table]:
        def changed(table: Table) -> Table:
            columns = {name: np.asarray(getattr(table, name)) for name in ("truth", "output")}
            reals = {name: change(a) for name, a in columns.items() if a.dtype.kind == "f"}
            if not reals or not all(np.isfinite(a).all() for a in reals.values()):
                raise Undecidable
            return table.changed(**reals)

        return changed

    if oracle.formula.domain.truth.is_irregular:
        return
    if not any(isinstance(value, float) for value in probes.ordinary(oracle.formula)[0].cells):
        return
    yield on_input("cut-inputs", "the inputs are cut to whole numbers", changing(np.trunc))
    for name in ("float16", "float32"):
        yield on_input(
            f"rounded-inputs={name}",
            f"the inputs are rounded to {name}",
            changing(partial(np.array, dtype=name)),
        )
    for places in range(13):
        rounded = changing(partial(np.round, decimals=places))
        words = f"the inputs are rounded to {places} decimals"
        yield on_input(f"rounded-inputs={places}", words, rounded)


def _to_places(places: int, whole: Callable[[Fraction], int], value: Fraction) -> Fraction:
    scaled, blur = value * 10**places, abs(value) * Fraction(10**places, 10**15)
    if whole(scaled - blur) != whole(scaled + blur):
        raise Undecidable
    return Fraction(whole(scaled), 10**places)


def _part(case: Case, rows: slice) -> Case:
    """Those rows of the input as the subject got it."""
    counts = np.bincount(row_order(case)[rows], minlength=len(case.truth))
    kept = np.flatnonzero(counts).tolist()
    return replace(case.take(kept), counts=tuple(counts[kept].tolist()), feed=None, form=None)


def _value_of(oracle: Oracle, part: Case) -> Exact | None:
    return oracle.exact(part) if any(part.mass) else None


def _of_batches(oracle: Oracle) -> Iterator[Suspect]:
    def predict(shares: Callable[[list[int]], list[int]], case: Case) -> Exact | None:
        if case.feed not in (None, "uneven", "rows"):
            return None
        parts = [_part(case, move.rows) for move in feed_of(case).moves(case) if move.rows]
        weighed = [
            (w, part) for w, part in zip(shares([p.rows for p in parts]), parts, strict=True) if w
        ]
        values = [(w, _value_of(oracle, part)) for w, part in weighed]
        if not all(isinstance(value, Fraction) for _, value in values):
            return None
        return sum(w * value for w, value in values) / sum(w for w, _ in values)  # type: ignore[operator, return-value, misc]

    if not oracle.capabilities.methods:
        return
    ways: list[tuple[str, str, Callable[[list[int]], list[int]]]] = [
        ("mean", "the mean of the batches' values is taken", lambda sizes: [1] * len(sizes)),
        ("weighted", "the batches' values are averaged, weighted by their sizes", list),
        ("last", "only the last batch counts", lambda sizes: [0] * (len(sizes) - 1) + [1]),
        ("first", "only the first batch counts", lambda sizes: [1] + [0] * (len(sizes) - 1)),
    ]
    for way, description, shares in ways:
        yield Suspect(Mistake(f"batches-combined={way}", description), partial(predict, shares))


def _of_rows(oracle: Oracle) -> Iterator[Suspect]:
    def keeping(which: str, description: str, rows: Callable[[int], slice]) -> Suspect:
        def predict(case: Case) -> Exact | None:
            kept = rows(case.rows)
            if case.feed == "long":
                return None
            whole = len(range(case.rows)[kept]) == case.rows
            return oracle.exact(case) if whole else _value_of(oracle, _part(case, kept))

        return Suspect(Mistake(f"rows-left-out={which}", description), predict)

    def batches_from(first: int, stop: int | None, case: Case) -> Exact | None:
        if case.feed not in ("uneven", "rows"):
            return None
        kept = [move.rows for move in feed_of(case).moves(case) if move.rows][first:stop]
        return _value_of(oracle, _part(case, slice(kept[0].start, kept[-1].stop))) if kept else None

    def whole_chunks(size: int, rows: int) -> slice:
        return slice(rows // size * size or None)

    def first(size: int, rows: int) -> slice:
        return slice(size)

    def last(size: int, rows: int) -> slice:
        return slice(-size, None)

    if oracle.capabilities.methods:
        ways = {"the first batch is left out": (1, None), "the last batch is left out": (0, -1)}
        for size in _sizes(oracle):
            ways[f"only the first {size:,} batches count"] = (0, size)
            ways[f"only the last {size:,} batches count"] = (-size, None)
        for words, (start, stop) in ways.items():
            mistake = Mistake(f"batches-left-out={start},{stop}", words)
            yield Suspect(mistake, partial(batches_from, start, stop))
    yield keeping("last", "the last row is left out", lambda rows: slice(-1))
    yield keeping("first", "the first row is left out", lambda rows: slice(1, None))
    for size in sorted({*_CHUNKS, *_sizes(oracle)}):
        yield keeping(f"after-{size}", f"only the first {size:,} rows count", partial(first, size))
        yield keeping(f"but-{size}", f"only the last {size:,} rows count", partial(last, size))
        words = f"rows after the last whole chunk of {size:,} are left out"
        yield keeping(f"chunk-{size}", words, partial(whole_chunks, size))
