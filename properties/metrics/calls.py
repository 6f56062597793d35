"""Turns a case into the arguments that one implementation takes."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from enew.estimators.formulas.averaging import Average
from enew.estimators.spec.domain import Input
from enew.estimators.spec.formula import Formula
from enew.properties.engine.calls import CachedCalls
from enew.properties.metrics import answers
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import KINDS, ColumnType, type_of
from enew.properties.metrics.columns.layouts import BY_POSITION, Layout
from enew.properties.metrics.families.representations import FORMS, INTEGER_TYPES, WEIGHTS, series
from enew.properties.metrics.feeds import Move, feed_of
from enew.properties.records.base import as_data
from enew.properties.records.subject import Answer, Arguments, Capabilities, Implementation, Step

Arrays = dict[str, NDArray[Any]]


@lru_cache(maxsize=128)
def _shuffled(counts: tuple[int, ...]) -> NDArray[Any]:
    distinct = np.arange(len(counts), dtype=np.min_scalar_type(len(counts)))
    # The legacy generator gives the same order in every NumPy, so scripts can repeat it.
    return np.repeat(distinct, counts)[np.random.RandomState(0).permutation(sum(counts))]


def row_order(case: Case) -> NDArray[Any]:
    """Which of the case's distinct rows each row of the subject's input is."""
    return _shuffled(case.counts).astype(np.intp) if case.counts else np.arange(len(case.truth))


@dataclass(frozen=True)
class Caller:
    formula: Formula
    capabilities: Capabilities

    @cached_property
    def column(self) -> ColumnType:
        return type_of(self.formula.domain)

    @cached_property
    def cuts_scores(self) -> bool:
        """It is a label metric that takes scores and a threshold."""
        takes_one = "threshold" in self.capabilities.takes
        return self.column.can_be_cut and takes_one and "threshold" not in self.formula.signature

    @cached_property
    def output_name(self) -> str:
        return "y_score" if self.cuts_scores else self.formula.domain.output.name

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The values of the parameters that the subject is not given."""
        optional = (each for each in self.formula.parameters if each.optional)
        unnamed = {p.name: p.values[0] for p in optional if p.name not in self.capabilities.takes}
        return unnamed | self.capabilities.parameters

    @cached_property
    def inputs(self) -> list[Input]:
        """As the subject gets them."""
        domain = self.formula.domain
        if "thresholding" in self.formula.traits:
            return [domain.output]
        scores = Input(self.output_name, "score")
        return [
            scores if self.cuts_scores and each == domain.output else each for each in domain.inputs
        ]

    @cached_property
    def by_row(self) -> list[str]:
        return [each.name for each in (*self.inputs, WEIGHTS) if each.by_row]

    def layout_of(self, name: str) -> Layout:
        return BY_POSITION if name == WEIGHTS.name else self.column.layout

    def table(self, case: Case) -> Arrays:
        """The case's distinct rows, in the base domain's types."""
        values = case.inputs(self.formula.domain) | {self.output_name: case.output}
        arrays = {e.name: KINDS[e.kind].array(e, values[e.name]) for e in self.inputs}
        if self.cuts_scores and case.threshold is None:
            arrays[self.output_name] = 0.25 + arrays[self.output_name] / 2
        if case.weights is not None:
            arrays[WEIGHTS.name] = np.array(case.weights, np.float64)
        return arrays

    def converted(self, case: Case) -> list[str]:
        """The names of the arrays that the case's representation changes."""
        given = [*self.inputs, *([WEIGHTS] if case.weights else [])]
        form = FORMS.get(case.form or "")
        return [each.name for each in given if form and form.converts(each, self.formula.domain)]

    def represented(self, arrays: Arrays, case: Case) -> dict[str, Any]:
        given: dict[str, Any] = dict(arrays)
        form = FORMS.get(case.form or "")
        for name in self.converted(case) if arrays and form else ():
            given[name] = FORMS[str(case.form)].convert(arrays[name])
        for name, array in given.items():
            if name in self.texts:
                given[name] = array.tolist()
            elif (case.series or (form and form.in_series)) and getattr(array, "ndim", 0) == 1:
                given[name] = series(array)
        return given

    @cached_property
    def texts(self) -> list[str]:
        """The inputs that go as lists, since that is how libraries take texts."""
        return [each.name for each in self.inputs if each.kind == "text"]

    def stored(self, case: Case) -> dict[str, JsonValue]:
        """The case as a record holds it."""
        return case.as_data(self.formula.domain, self.output_name)

    def fits_its_form(self, case: Case) -> bool:
        """Shrinking may bring in a value that an integer type would change."""
        if case.form not in (*INTEGER_TYPES, "uint8-scores"):
            return True
        table = self.table(case)
        converted = self.represented(table, replace(case, series=None))
        return all(np.array_equal(a, table[name]) for name, a in converted.items())

    def options(self, case: Case) -> dict[str, Any]:
        options: dict[str, Any] = {
            name: as_data(value) for name, value in case.parameters if name not in self.defaults
        }
        if self.cuts_scores or "thresholding" in self.formula.traits:
            options["threshold"] = 0.5 if case.threshold is None else case.threshold
        if "num_classes" in self.capabilities.takes and "num_classes" not in self.formula.signature:
            options["num_classes"] = self.column.declared_classes(case, told=True)
        average = self.formula.id.partition(":")[2]
        if "average" in self.capabilities.takes and average in get_args(Average):
            options["average"] = average
        if case.zero_division is not None:
            options["zero_division"] = case.zero_division
        return options

    def arguments(self, case: Case) -> dict[str, Any]:
        arrays = self.represented(self._expanded(case), case)
        weights = {"sample_weight": arrays.pop("sample_weight")} if case.weights else {}
        return arrays | self.options(case) | weights

    def steps(self, case: Case) -> list[Step]:
        arrays = self.table(case) if case.feed == "long" else self._expanded(case)
        moves = [*feed_of(case).moves(case), Move("compute")]
        return [
            Step(
                move.method,
                move.on,
                self.represented(self._batch(arrays, move, case), case),
                other=move.other,
                times=move.times,
                overwrites=move.overwrites,
            )
            for move in moves
        ]

    def decoys(self, case: Case) -> dict[str, str]:
        """For the inputs that differ in rows which must leave no trace: Python that makes them."""
        first, *others = self.formula.domain.inputs
        # Such rows also bring a new group, unless a declared domain may rule that out.
        groups = [e.name for e in others if e.kind == "group" and not self.capabilities.domain]
        return {first.name: self.column.decoy(case)} | dict.fromkeys(groups, "{0} + 1")

    def _expanded(self, case: Case) -> Arrays:
        table = self.table(case)
        if not case.counts:
            return table
        order = row_order(case)
        by_row = (name for name in table if name in self.by_row)
        return table | {name: self.layout_of(name).take(table[name], order) for name in by_row}

    def _batch(self, arrays: Arrays, move: Move, case: Case) -> Arrays:
        """An input without rows goes whole with each batch."""
        by_row = {name: column for name, column in arrays.items() if name in self.by_row}
        if move.repeat:
            row, copies = move.repeat
            return arrays | {name: np.full(copies, column[row]) for name, column in by_row.items()}
        if move.rows is None:
            return {}
        batch = arrays | {n: self.layout_of(n).cut(a, move.rows) for n, a in by_row.items()}
        for name, code in self.decoys(case).items() if move.decoy else ():
            batch[name] = eval(code.format(name), dict(batch))  # as in scripts
        return batch


class MetricCalls(CachedCalls[Case]):
    def __init__(self, formula: Formula, implementation: Implementation, patience: float) -> None:
        super().__init__(implementation, patience)
        self.caller = Caller(formula, implementation.capabilities)
        self.only_series = False
        """It takes pandas Series, and no arrays."""

    def ask(self, case: Case) -> Answer:
        return super().ask(replace(case, series=True) if self.only_series else case)

    def ask_again(self, case: Case) -> Answer:
        """A new call, in place of the answer that is remembered."""
        return self._call(replace(case, series=True) if self.only_series else case)

    def send(self, case: Case, timeout: float | None) -> Answer:
        if self.caller.capabilities.methods:
            return self.streamed(self.caller.options(case), self.caller.steps(case), timeout)
        return self.called(self.caller.arguments(case), timeout)

    def called(self, arguments: Arguments, timeout: float | None = None) -> Answer:
        return self._unscaled(self.implementation.call(arguments, timeout=timeout))

    def streamed(
        self, options: Arguments, steps: list[Step], timeout: float | None = None
    ) -> Answer:
        answer = self.implementation.stream(options, steps, timeout=timeout)
        return answer if answer.raised else self._unscaled(replace(answer, value=answer.value[-1]))

    def _unscaled(self, answer: Answer) -> Answer:
        scale = self.caller.capabilities.scale
        values = None if scale == 1 or answer.raised else answers.floats(answer.value)
        return answer if values is None else replace(answer, value=(values / scale).tolist())

    def rows(self, case: Case) -> int:
        return case.rows

    def resized(self, case: Case, rows: int) -> Case:
        return replace(case.with_rows(rows), feed=None if case.feed == "long" else case.feed)
