"""The numbers that tools print in place of the right one.

A formula's own mistakes and variants come from its declaration. Only those about files are here.
Each source takes the data and the formulas in question, and yields a formula's id, a description
and a value.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew.audit.predictions import THRESHOLD, Predictions, cut
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.mistakes import SQUASHES, Mistake, instead
from enew.properties.records.audit import Alternative

Found = Iterator[tuple[str, str, float]]
Alternatives = Callable[[Predictions, list[Formula]], Found]


def alternatives(
    data: Predictions, formulas: list[Formula], *sources: Alternatives
) -> list[Alternative]:
    """With no sources given, all of them, the likeliest first."""
    with np.errstate(all="ignore"):
        return [
            Alternative(formula=id, way=description, value=value)
            for source in sources or _ALL
            for id, description, value in source(data, formulas)
        ]


def declared(*globs: str) -> Alternatives:
    """The mistakes with these ids, and the variants with these NAME=CHOICE."""

    def source(data: Predictions, formulas: list[Formula]) -> Found:
        for formula in formulas:
            table, seen = data.table(formula), set()
            assert table
            # Accuracy takes many classes too, where a mistake about two has no meaning.
            unfit = () if data.tables.get(formula.domain) else formula.domain.mistakes
            for mistake in (*_variants(formula), *formula.every_mistake):
                if mistake not in unfit and any(fnmatchcase(mistake.id, glob) for glob in globs):
                    with suppress(Undecidable):
                        value = mistake.compute(partial(_fast, formula), table)
                        # Of the variants that give one number, the simplest is enough.
                        if "=" not in mistake.id or value not in seen:
                            seen.add(value)
                            yield formula.id, _naming_classes(mistake, data), _as_float(value)

    return source


def _naming_classes(mistake: Mistake, data: Predictions) -> str:
    return mistake.description.replace("class, 0,", f"class, {''.join(data.classes[:1])},")


def _variants(formula: Formula) -> Iterator[Mistake]:
    clauses = {convention.name: convention.choices for convention in formula.conventions}
    for variant in sorted(formula.variants, key=lambda each: len(formula.departures(each))):
        if choices := formula.departures(variant).items():
            id = ",".join(f"{name}={choice}" for name, choice in choices)
            description = " and ".join(clauses[name][choice] for name, choice in choices)
            yield instead(id, description, variant.definition)


def _fast(formula: Formula, table: Any) -> Scalar:
    value = formula.value(table)
    return Fraction(value) if np.isfinite(value) else Undefined("no finite value")


def _as_float(value: Any) -> float:
    return np.nan if isinstance(value, Undefined) else float(value)


def _on(data: Predictions, formulas: list[Formula], description: str) -> Found:
    """The formulas on data that a tool has changed in some way."""
    return ((f.id, description, data.value(f)) for f in formulas if data.table(f))


def stand_ins(data: Predictions, formulas: list[Formula]) -> Found:
    """What tools put where a formula is 0/0."""
    for formula in formulas:
        if (table := data.table(formula)) and np.isnan(formula.value(table)):
            with suppress(Undecidable):
                # A sample is undefined for the same cause, and quicker to work out exactly.
                exact = formula.definition(table if table.merged else table.take(slice(1000)))
                for answer in exact.answers if isinstance(exact, Undefined) else ():
                    yield formula.id, f"0/0 is reported as {answer}", float(answer)


def mean_of_folds(data: Predictions, formulas: list[Formula]) -> Found:
    for name, values in by_fold(data, formulas).items():
        yield name, "the mean of the folds is taken", float(np.mean(values))
        if np.isnan(values).any() and not np.isnan(values).all():
            how = "the mean of the folds is taken, with undefined ones"
            yield name, f"{how} as 0", float(np.nansum(values) / len(values))
            yield name, f"{how} left out", float(np.nanmean(values))


def by_fold(data: Predictions, formulas: list[Formula]) -> dict[str, list[float]]:
    rows = [[fold.value(formula) for formula in formulas] for fold in data.folds()]
    return {f.id: [row[at] for row in rows] for at, f in enumerate(formulas)} if rows else {}


def at_threshold(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and data.thresholded:
        labels = data.scores.changed(output=(data.scores.output >= THRESHOLD).astype(np.intp))
        description = f"a score of exactly {THRESHOLD} is positive"
        yield from _on(Predictions(labels, classes=data.classes), formulas, description)


def squashed_scores(data: Predictions, formulas: list[Formula]) -> Found:
    """This moves the labels too, where they come from the scores."""
    for description, squash in SQUASHES.items():
        if data.scores:
            yield from _on(data.with_scores(squash(data.scores.output)), formulas, description)


def other_column(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and data.labels:
        hard = data.scores.changed(output=data.labels.output.astype(float))
        yield from _on(Predictions(scores=hard), formulas, "predicted labels are used as scores")
        if not data.thresholded:
            labels = Predictions(cut(data.scores), classes=data.classes)
            yield from _on(labels, formulas, f"labels come from the scores, cut at {THRESHOLD}")


def in_float32(data: Predictions, formulas: list[Formula]) -> Found:
    description = "the inputs are rounded to float32"
    if data.scores and np.abs(data.scores.output).max() < 1e38:
        yield from _on(
            data.with_scores(data.scores.output.astype("f").astype(float)), formulas, description
        )
    if data.targets:
        y, p = data.targets.truth.astype("f"), data.targets.output.astype("f")
        if np.isfinite(y).all() and np.isfinite(p).all():
            yield from _on(
                Predictions(targets=data.targets.changed(truth=y, output=p)), formulas, description
            )


def balanced(data: Predictions, formulas: list[Formula]) -> Found:
    if data.labels:
        truth, _, weight = data.labels.arrays()
        totals = np.bincount(truth, weight)
        even = (1 if weight is None else weight) / np.where(totals > 0, totals, 1)[truth]
        reweighed = replace(data, targets=None).each(lambda table: table.changed(weight=even))
        yield from _on(reweighed, formulas, "the classes are weighted equally")


_ALL: tuple[Alternatives, ...] = (
    *(stand_ins, mean_of_folds, at_threshold, other_column),
    *(declared("*"), squashed_scores, in_float32, balanced),
)
