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

from enew.audit.mean_result import AUDITED, MEAN
from enew.audit.predictions import Predictions, value_on
from enew.audit.selection import shown
from enew.estimators.spec.domain import CLASS_SCORES
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.mistakes import SQUASHES, Mistake, instead
from enew.properties.records.audit import Alternative

Found = Iterator[tuple[str, str, float]]
Alternatives = Callable[[Predictions, list[Formula]], Found]
_NEGATED = "the sign is reversed, as scorers such as neg_mean_squared_error do"
_USUAL = {"k": (20, 50, 100), "n_bins": (20,)}
_EMPTY = "a query with nothing relevant"
ROUNDED_INPUTS = "the inputs are rounded to float32"


def alternatives(
    data: Predictions, formulas: list[Formula], *sources: Alternatives
) -> list[Alternative]:
    """With no sources given, all of them, the likeliest first."""
    with np.errstate(all="ignore"):
        return [
            Alternative(formula=id, way=description, value=value)
            for source in sources or (*OF_THE_FILE, *OF_THE_TOOL)
            for id, description, value in _also_filled(data, source(data, formulas))
        ]


def _also_filled(data: Predictions, found: Found) -> Found:
    """A tool that differs in another way may also count queries with nothing relevant."""
    for id, description, value in found:
        yield id, description, value
        if data.queries and not description.startswith(_EMPTY):
            for way, filled in _filled(data, id, value):
                yield id, f"{description}, and {way}", filled


def _filled(data: Predictions, id: str, value: float) -> Iterator[tuple[str, float]]:
    share = float(np.average(data.has_relevant, weights=data.first.weight))
    for fill in (0, 1) if share < 1 and id != "dcg" else ():
        yield f"{_EMPTY} counts as {fill}", value * share + fill * (1 - share)


def empty_queries(data: Predictions, formulas: list[Formula]) -> Found:
    for formula in formulas if data.queries else ():
        yield from ((formula.id, *way) for way in _filled(data, formula.id, data.value(formula)))


def declared(*globs: str) -> Alternatives:
    """The mistakes with these ids, and the variants with these NAME=CHOICE."""

    def source(data: Predictions, formulas: list[Formula]) -> Found:
        for formula in formulas:
            table, seen = data.table(formula), set()
            assert table
            # Accuracy takes many classes too, where a mistake about two has no meaning.
            unfit = () if data.tables.get(formula.domain) else formula.domain.mistakes
            for mistake in (*_variants(formula), *formula.every_mistake):
                wanted = any(fnmatchcase(mistake.id, glob) for glob in globs)
                if wanted and mistake not in unfit and _can_be_tried(mistake, data):
                    # The fast bodies refuse what a mistake has moved out of their range.
                    with suppress(Undecidable, ValueError):
                        value = mistake.compute(partial(_fast, formula), table)
                        # Of the variants that give one number, the simplest is enough.
                        if "=" not in mistake.id or value not in seen:
                            seen.add(value)
                            yield formula.id, _in_words(mistake, formula, data), _as_float(value)

    return source


def _can_be_tried(mistake: Mistake, data: Predictions) -> bool:
    if mistake.id.startswith("weights-"):
        return data.first.weight is not None
    in_order = data.file_row is None or mistake.id != "order-of-arrival"
    return in_order and "undefined-query=" not in mistake.id


def _in_words(mistake: Mistake, formula: Formula, data: Predictions) -> str:
    if mistake.id == "negated" and formula.perfect == 0:
        return _NEGATED
    return mistake.description.replace("class, 0,", f"class, {''.join(data.class_names[:1])},")


def _variants(formula: Formula) -> Iterator[Mistake]:
    clauses = {convention.name: convention.choices for convention in formula.conventions}
    for variant in sorted(formula.variants, key=lambda each: len(formula.departures(each))):
        if choices := formula.departures(variant).items():
            id = ",".join(f"{name}={choice}" for name, choice in choices)
            description = " and ".join(clauses[name][choice] for name, choice in choices)
            yield instead(id, description, variant.definition)


def _fast(formula: Formula, table: Any) -> Scalar:
    value = value_on(table, formula)
    return Fraction(value) if np.isfinite(value) else Undefined("no finite value")


def _as_float(value: Any) -> float:
    return np.nan if isinstance(value, Undefined) else float(value)


def on_changed_data(data: Predictions, formulas: list[Formula], description: str) -> Found:
    """The formulas on data that a tool has changed in some way."""
    return ((f.id, description, data.value(f)) for f in formulas if data.table(f))


def stand_ins(data: Predictions, formulas: list[Formula]) -> Found:
    """What tools put where a formula is 0/0."""
    for formula in formulas:
        if (table := data.table(formula)) and np.isnan(value_on(table, formula)):
            with suppress(Undecidable):
                # A sample is undefined for the same cause, and quicker to work out exactly.
                exact = formula.definition(table if table.merged else table.take(slice(1000)))
                for answer in exact.answers if isinstance(exact, Undefined) else ():
                    yield formula.id, f"0/0 is reported as {answer}", float(answer)


def mean_of_folds(data: Predictions, formulas: list[Formula]) -> Found:
    for name, values in by_fold(data, formulas).items():
        yield name, "the mean of the folds is taken", float(np.mean(values))
        if AUDITED[name].perfect == 0 and AUDITED[name].domain.output.kind != "label":
            yield name, f"the mean of the folds is taken, and {_NEGATED}", -float(np.mean(values))
        if np.isnan(values).any() and not np.isnan(values).all():
            how = "the mean of the folds is taken, with undefined ones"
            yield name, f"{how} as 0", float(np.nansum(values) / len(values))
            yield name, f"{how} left out", float(np.nanmean(values))


def mean_of_groups(data: Predictions, formulas: list[Formula]) -> Found:
    """A benchmark's score is often the mean over its subjects, whatever their sizes."""
    if data.results and data.group is not None and MEAN in formulas:
        _, result, weight = data.results.arrays()
        sizes = np.bincount(data.group, weight)
        totals = np.bincount(data.group, result if weight is None else result * weight)
        yield MEAN.id, "the mean of the groups' means is taken", float(np.nanmean(totals / sizes))


def by_fold(data: Predictions, formulas: list[Formula]) -> dict[str, list[float]]:
    rows = [[fold.value(formula) for formula in formulas] for fold in data.folds()]
    return {f.id: [row[at] for row in rows] for at, f in enumerate(formulas)} if rows else {}


def at_threshold(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and data.thresholded:
        labels = data.cut_at(np.nextafter(data.threshold, -np.inf)).only("labels")
        yield from on_changed_data(
            labels, formulas, f"a score of exactly {data.threshold:g} is positive"
        )


def squashed_scores(data: Predictions, formulas: list[Formula]) -> Found:
    """This moves the labels too, where they come from the scores."""
    for description, squash in SQUASHES.items():
        if data.scores:
            yield from on_changed_data(
                data.with_scores(squash(data.scores.output)), formulas, description
            )


def other_column(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and data.labels:
        hard = data.with_scores(data.labels.output.astype(float)).only("scores")
        yield from on_changed_data(hard, formulas, "predicted labels are used as scores")
        if not data.thresholded:
            labels = data.cut_at(data.threshold).only("labels")
            yield from on_changed_data(
                labels, formulas, f"labels come from the scores, cut at {data.threshold}"
            )
    if data.class_scores and data.labels:
        winners = data.labels.changed(output=data.class_scores.output.argmax(1))
        labels = replace(data, labels=winners).only("labels")
        yield from on_changed_data(
            labels, formulas, "the class with the highest score is predicted"
        )


def confidence(data: Predictions, formulas: list[Formula]) -> Found:
    """The file's own mistake, which a tool that had the real scores did not share."""
    if data.scores and data.labels and data.are_probabilities and not data.thresholded:
        score = data.scores.output
        meant = data.with_scores(np.where(data.labels.output, score, 1 - score)).only("scores")
        yield from on_changed_data(
            meant, formulas, "the score is read as the predicted class's confidence"
        )


def other_class_scores(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores:
        score = 1 - data.scores.output if data.are_probabilities else -data.scores.output
        description = f"the score is read as that of the other class, {data.classes[0]}"
        yield from on_changed_data(data.with_scores(score), formulas, description)


def other_parameters(data: Predictions, formulas: list[Formula]) -> Found:
    for formula in formulas:
        for parameter in formula.parameters:
            for value in dict.fromkeys([*parameter.values, *_USUAL.get(parameter.name, ())]):
                if value != data.settings[parameter.name]:
                    other = replace(data, parameters={**data.parameters, parameter.name: value})
                    yield from on_changed_data(other, [formula], f"{parameter.name} is {value:g}")


def over_classes(data: Predictions, formulas: list[Formula]) -> Found:
    """The other averages of an area, and a stand-in for a class that has none."""
    for formula in (f for f in formulas if f.domain is CLASS_SCORES and not f.parameters):
        stem = formula.id.partition(":")[0].removesuffix("-ovr").removesuffix("-ovo")
        for other in shown(data):
            if other is not formula and other.id.startswith(stem):
                yield formula.id, f"{other.id} is computed", data.value(other)
        if formula.id in (f"{stem}:macro", f"{stem}-ovr:macro"):
            each = [one.value(FORMULAS[stem]) for one in data.against_the_rest()]
            if np.isnan(each).any() and not np.isnan(each).all():
                yield formula.id, "a class with no value counts as 0", np.nansum(each) / len(each)
                yield formula.id, "a class with no value is left out", float(np.nanmean(each))


def exponential_gain(data: Predictions, formulas: list[Formula]) -> Found:
    """The commonest variant, for tables that are too large for its exact definition."""
    if data.queries and 1 < data.queries.truth.max() < 1000:
        gains = replace(data, queries=data.queries.changed(truth=2.0**data.queries.truth - 1))
        graded = [formula for formula in formulas if formula.id in ("dcg", "ndcg")]
        yield from on_changed_data(gains, graded, "the gain is 2^grade - 1")


def in_float32(data: Predictions, formulas: list[Formula]) -> Found:
    if data.scores and np.abs(data.scores.output).max() < 1e38:
        rounded = data.with_scores(data.scores.output.astype("f").astype(float))
        yield from on_changed_data(rounded, formulas, ROUNDED_INPUTS)
    for name in ("class_scores", "queries", "results"):
        if table := getattr(data, name):
            tables = {name: table.changed(output=table.output.astype("f").astype(float))}
            yield from on_changed_data(replace(data, **tables).only(name), formulas, ROUNDED_INPUTS)
    if data.targets:
        y, p = data.targets.truth.astype("f"), data.targets.output.astype("f")
        if np.isfinite(y).all() and np.isfinite(p).all():
            rounded = replace(data, targets=data.targets.changed(truth=y, output=p))
            yield from on_changed_data(rounded.only("targets"), formulas, ROUNDED_INPUTS)


def balanced(data: Predictions, formulas: list[Formula]) -> Found:
    if data.classes:
        truth, _, weight = data.first.arrays()
        totals = np.bincount(truth, weight)
        even = (1 if weight is None else weight) / np.where(totals > 0, totals, 1)[truth]
        reweighed = replace(data, targets=None).each(lambda table: table.changed(weight=even))
        yield from on_changed_data(reweighed, formulas, "the classes are weighted equally")


OF_THE_FILE: tuple[Alternatives, ...] = (
    *(stand_ins, empty_queries, mean_of_folds, mean_of_groups),
    *(at_threshold, other_column, confidence),
)
OF_THE_TOOL: tuple[Alternatives, ...] = (
    *(over_classes, exponential_gain, declared("*"), other_parameters),
    *(squashed_scores, in_float32, balanced),
)
