"""Other ways in which tools reach a number: conventions, mix-ups and wrong forms.

Each is a function of the data and of the formulas in question. It yields a formula's id, a
description and a value, for those formulas and perhaps for others.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from enew.audit import score_ways
from enew.audit.batched import RATIOS
from enew.audit.predictions import Found, Predictions, Rows, changed
from enew.estimators.formulas.cells import class_cells
from enew.estimators.formulas.inputs import mean
from enew.estimators.spec.exact import Table, Undecidable, Undefined
from enew.estimators.spec.formula import FORMULAS, Definition, Formula
from enew.properties.records.audit import Alternative

Way = Callable[[Predictions, list[Formula]], Found]

_EXACT_WORK = 200_000
"""Classes times cells, up to which an exact definition takes less than a second."""
_BY_NUMPY = {"classes", "undefined-class"}
_SAME_RATIO = {"accuracy": "tpr", "error-rate": "fnr", "balanced-accuracy": "tpr"}


def alternatives(data: Predictions, formulas: list[Formula], *ways: Way) -> list[Alternative]:
    """With no ways given, all of them, the likeliest first."""
    wanted = {formula.id for formula in formulas}
    with np.errstate(all="ignore"):
        return [
            Alternative(formula=name, way=description, value=value)
            for way in ways or _ALL
            for name, description, value in way(data, formulas)
            if name in wanted
        ]


def absent_classes(data: Predictions, formulas: list[Formula]) -> Found:
    """What tools put where a ratio is 0/0, for the whole formula or for one class."""
    for formula in formulas:
        if np.isnan(data.value(formula)) and ":" not in formula.id:
            for stand_in in (0, 0.5, 1) if formula.id == "roc-auc" else (0, 1):
                yield formula.id, f"0/0 is reported as {stand_in}", stand_in
        name, _, average = formula.id.partition(":")
        if average in ("macro", "weighted") or formula.id == "balanced-accuracy:multiclass":
            yield from ((formula.id, *pair) for pair in _filled(data, name, average))


def balanced(data: Predictions, formulas: list[Formula]) -> Found:
    if data.labels:
        truth, _, weight = data.labels
        totals = np.bincount(truth, weight)
        even = (1 if weight is None else weight) / np.where(totals > 0, totals, 1)[truth]
        reweighed = replace(data, targets=None).each(lambda rows: rows._replace(weight=even))
        yield from changed(reweighed, formulas, "the classes are weighted equally")


def in_float32(data: Predictions, formulas: list[Formula]) -> Found:
    way = "the inputs are rounded to float32"
    if data.scores and np.abs(data.scores.output).max() < 1e38:
        yield from changed(
            data.with_scores(data.scores.output.astype("f").astype(float)), formulas, way
        )
    if data.targets:
        y, p = data.targets.truth.astype("f"), data.targets.output.astype("f")
        if np.isfinite(y).all() and np.isfinite(p).all():
            rounded = Predictions(targets=Rows(y, p, data.targets.weight))
            yield from changed(rounded, formulas, way)
            w = np.ones_like(y) if data.targets.weight is None else data.targets.weight.astype("f")
            spread = (w * y * y).sum() - (w * y).sum() * ((w * y).sum() / w.sum())
            way = "the variance is found in one pass, in float32"
            yield "r2", way, float(1 - (w * (p - y) ** 2).sum() / spread)


def mean_of_folds(data: Predictions, formulas: list[Formula]) -> Found:
    for name, values in by_fold(data, formulas).items():
        yield name, "the mean of the folds is taken", float(np.mean(values))
        if np.isnan(values).any() and not np.isnan(values).all():
            way = "the mean of the folds is taken, with undefined ones"
            yield name, f"{way} as 0", float(np.nansum(values) / len(values))
            yield name, f"{way} left out", float(np.nanmean(values))


def by_fold(data: Predictions, formulas: list[Formula]) -> dict[str, list[float]]:
    rows = [[fold.value(formula) for formula in formulas] for fold in data.folds()]
    return {f.id: [row[at] for row in rows] for at, f in enumerate(formulas)} if rows else {}


def mixups(data: Predictions, formulas: list[Formula]) -> Found:
    if data.first.weight is not None:
        unweighted = data.each(lambda rows: rows._replace(weight=None))
        yield from changed(unweighted, formulas, "the weights are ignored")
    if data.labels and data.binary:
        way = f"the other class, {data.classes[0]}, is taken as positive"
        labels = Rows(1 - data.labels.truth, 1 - data.labels.output, data.labels.weight)
        scores = data.scores and data.scores._replace(truth=labels.truth)
        yield from changed(Predictions(labels, scores, classes=data.classes), formulas, way)
        if scores:
            opposite = 1 - scores.output if data.are_probabilities else -scores.output
            both = Predictions(scores=scores._replace(output=opposite))
            yield from changed(both, formulas, f"{way}, with the scores reversed")
    swapped = replace(data, scores=None).each(lambda r: Rows(r.output, r.truth, r.weight))
    yield from changed(swapped, formulas, "truth and prediction change places")


def other_averages(data: Predictions, formulas: list[Formula]) -> Found:
    for formula in formulas:
        name = formula.id.partition(":")[0]
        if data.binary and name != formula.id:
            yield formula.id, "only the positive class is scored", data.value(FORMULAS[name])
        for average in ("macro", "micro", "weighted"):
            other = FORMULAS.get(f"{name}:{average}")
            if other and other is not formula:
                yield formula.id, f"the {average} average is taken", data.value(other)
                if average != "micro" and np.isnan(data.value(other)):
                    for way, value in _filled(data, name, average):
                        yield formula.id, f"the {average} average is taken and {way}", value


def declared_forms(data: Predictions, formulas: list[Formula]) -> Found:
    """The variants and wrong forms of a label formula, exactly, from its confusion matrix."""
    if not (table := exact_table(data)):
        return
    for formula in (f for f in formulas if f.inputs in ("labels", "classes")):
        forms: list[tuple[str, Definition]] = [
            (f"it is a wrong form ({form.description})", form.definition)
            for form in formula.wrong_forms
            if not form.id.endswith("-average")
        ]
        for variant in formula.variants:
            unusual = {k: v for k, v in variant.choices.items() if v != formula.choices.get(k)}
            if not unusual.keys() & _BY_NUMPY:
                way = ", ".join(f"{name}: {choice}" for name, choice in unusual.items())
                forms.append((f"it is another variant ({way})", variant.definition))
        for way, definition in forms:
            try:
                value = definition(table)
            except Undecidable:
                continue
            if isinstance(value, Fraction | Undefined):
                yield formula.id, way, float(value) if isinstance(value, Fraction) else np.nan


def regression_forms(data: Predictions, formulas: list[Formula]) -> Found:
    if not data.targets:
        return
    y, p, weight = data.targets
    n = np.float64(len(y) if weight is None else weight.sum())
    mse, bias = np.float64(mean((p - y) ** 2, weight)), mean(p - y, weight)
    dy, dp = y - mean(y, weight), p - mean(p, weight)
    variance = np.float64(mean(dy**2, weight))
    yield "mse", "the square root is taken", mse**0.5
    yield "mse", "errors are summed, not averaged", mse * n
    yield "mse", "the mean is halved", mse / 2
    yield "mse", "the divisor is n − 1", mse * n / (n - 1)
    yield "rmse", "the square root is not taken", mse
    yield "rmse", "the root is taken row by row", mean(np.abs(p - y), weight)
    yield "rmse", "the divisor is n − 1", (mse * n / (n - 1)) ** 0.5
    yield "mae", "errors cancel", abs(bias)
    yield "mae", "the median is taken, not the mean", float(np.median(np.abs(p - y)))
    yield (
        "r2",
        "the squared correlation is taken",
        (mean(dy * dp, weight) / np.sqrt(variance) / np.sqrt(mean(dp**2, weight))) ** 2,
    )
    yield "r2", "a bias goes unpunished", 1 - mean((dp - dy) ** 2, weight) / variance


def exact_table(data: Predictions) -> Table | None:
    if not data.cells or len(data.classes) * len(data.cells.truth) > _EXACT_WORK:
        return None
    truth, output, weight = (np.asarray(column).tolist() for column in data.cells)
    exact = (int(w) if w.is_integer() else Fraction(w) for w in weight)
    return Table(tuple(truth), tuple(output), tuple(exact), len(data.classes))


def _filled(data: Predictions, name: str, average: str) -> list[tuple[str, float]]:
    assert data.cells
    cells = class_cells(*data.cells)
    each, support = RATIOS[_SAME_RATIO.get(name, name)](cells), cells.tp + cells.fn
    share = support if average == "weighted" else np.ones_like(each)
    choices = [
        ("a class with no value counts as 0", np.nan_to_num(each, nan=0), share),
        ("a class with no value counts as 1", np.nan_to_num(each, nan=1), share),
        ("a class with no value is left out", np.nan_to_num(each), share * ~np.isnan(each)),
        ("only the true classes are averaged", np.nan_to_num(each), share * (support > 0)),
    ]
    return [(way, float(values @ shares / shares.sum())) for way, values, shares in choices]


_ALL: tuple[Way, ...] = (
    absent_classes,
    mean_of_folds,
    mixups,
    other_averages,
    score_ways.at_threshold,
    score_ways.areas,
    score_ways.ties,
    score_ways.ties_by_row,
    score_ways.clips,
    score_ways.score_mixups,
    score_ways.out_of_range,
    declared_forms,
    regression_forms,
    in_float32,
    balanced,
)
