"""Reads the tasks whose inputs are no usual pair: intervals, clusters, survival, texts, attempts.

Each gives a model one further table, with the domain of the formulas that take it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from enew.estimators.formulas.benchmark_scores import ATTEMPTS
from enew.estimators.formulas.forecast_ranges import INTERVALS
from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.formulas.partitions import CLUSTERINGS
from enew.estimators.formulas.survival import SURVIVAL
from enew.estimators.formulas.word_counts import TEXTS
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.table import FloatTable
from enew.tables.gaps import PAIRS
from enew.tables.labels import identities, key_of
from enew.tables.numerals import numbers
from enew.tables.text_column import TextColumn

TASKS = {INTERVALS: "interval", CLUSTERINGS: "clustering", SURVIVAL: "survival", TEXTS: "text"}
_EVENTS = [*PAIRS[:1], *PAIRS[2:5], ("censored", "event"), ("alive", "dead")]
_IS_AN_EVENT = {word: is_event for pair in _EVENTS for is_event, word in enumerate(pair)}


class Further(NamedTuple):
    domain: Domain
    table: FloatTable


def intervals(
    truth: TextColumn, lower: TextColumn, upper: TextColumn, mark: str, weight: Floats | None
) -> Further:
    values, low, high = (numbers(column, mark) for column in (truth, lower, upper))
    remedy = "Correct it or, if the columns are the other way round, swap --lower and --upper."
    lower.refuse(low > high, f"is above the upper end in column {upper.name!r}. {remedy}")
    return Further(INTERVALS, FloatTable(values, low, weight, 0, others={"upper": high}))


def groups_in(column: TextColumn, mark: str) -> tuple[Indices, list[str]]:
    """A number for each row's label, and the labels. 1 and 1.0 are one label, as are A and a."""
    spellings = column.cells.unique().to_pylist()
    places: dict[str, int] = {}
    names: list[str] = []
    codes = []
    for spelling in spellings:
        codes.append(places.setdefault(key_of(spelling, mark), len(places)))
        names += [spelling] if len(places) > len(names) else []
    return np.array(codes, np.intp)[identities(column)], names


def clusters(truth: TextColumn, prediction: TextColumn, mark: str) -> Further:
    true, found = (groups_in(column, mark)[0] for column in (truth, prediction))
    return Further(CLUSTERINGS, FloatTable(true, found, None, 0))


def survival(time: TextColumn, event: TextColumn, risk: TextColumn, mark: str) -> Further:
    times = numbers(time, mark)
    time.refuse(times < 0, "is a negative time. Correct it, or delete the row.")
    codes, names = groups_in(event, mark)
    happened = np.array([_IS_AN_EVENT.get(key_of(name, mark), -1) for name in names])[codes]
    event.refuse(happened < 0, "is not an event. Write 1 for an event, and 0 for a censored time.")
    risks = {"risk": numbers(risk, mark)}
    return Further(SURVIVAL, FloatTable(times, happened, None, 0, others=risks))


def texts(references: TextColumn, predictions: TextColumn) -> Further:
    first, second = (np.array(c.cells.to_pylist(), object) for c in (references, predictions))
    return Further(TEXTS, FloatTable(first, second, None, 0))


def attempts_in(columns: Mapping[str, TextColumn], key: str, passed: Floats, mark: str) -> Floats:
    """Of each row, whose result under ``key`` counts those that passed."""
    if "attempts" not in columns:
        problem = "is not a mark. For pass@k, give marks, or name a column of --attempts."
        columns[key].refuse((passed != 0) & (passed != 1), problem)
        return np.ones(len(passed))
    attempts = numbers(columns["attempts"], mark)
    columns["attempts"].refuse((attempts < 1) | (attempts % 1 != 0), "is not a number of attempts.")
    is_impossible = (passed < 0) | (passed > attempts) | (passed % 1 != 0)
    columns[key].refuse(is_impossible, "is not a whole number from 0 to the row's attempts.")
    return attempts


def passes(attempts: Floats, passed: Floats, weight: Floats | None) -> Further:
    counts = (np.rint(each).astype(np.int64) for each in (attempts, passed))
    return Further(ATTEMPTS, FloatTable(next(counts), next(counts), weight, 0))
