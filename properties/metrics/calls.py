"""Turns a case into the arguments that one implementation takes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from enew.estimators.formulas.averaging import Average
from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.representations import REPRESENTATIONS
from enew.properties.metrics.feeds import FEEDS, Move
from enew.properties.records.subject import Capabilities, Step

Arrays = dict[str, NDArray[Any]]


@lru_cache(maxsize=8)
def _shuffle(rows: int) -> NDArray[Any]:
    # The legacy generator gives the same order in every NumPy, so scripts can repeat it.
    return np.random.RandomState(0).permutation(rows)


@dataclass(frozen=True)
class Caller:
    formula: Formula
    capabilities: Capabilities

    @property
    def cuts_scores(self) -> bool:
        """It is a label metric that takes scores and a threshold."""
        return self.formula.inputs == "labels" and "threshold" in self.capabilities.takes

    @property
    def output_name(self) -> str:
        return "y_score" if self.cuts_scores or "y_score" in self.formula.signature else "y_pred"

    def table(self, case: Case) -> Arrays:
        """The case's distinct rows, in the base domain's types."""
        output = np.array(case.output, np.float64)
        if self.cuts_scores and case.threshold is None:
            output = 0.25 + output / 2
        elif self.formula.inputs != "targets" and self.output_name == "y_pred":
            output = output.astype(np.int64)
        truth = np.array(case.truth, np.float64 if self.formula.inputs == "targets" else np.int64)
        arrays = {"y_true": truth, self.output_name: output}
        if case.weights is not None:
            arrays["sample_weight"] = np.array(case.weights, np.float64)
        if self.formula.parameter == "threshold":
            del arrays["y_true"]
        return arrays

    def options(self, case: Case) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if self.formula.parameter == "beta":
            options["beta"] = case.beta
        if self.cuts_scores or self.formula.parameter == "threshold":
            options["threshold"] = 0.5 if case.threshold is None else case.threshold
        if "num_classes" in self.capabilities.takes:
            options["num_classes"] = case.classes
        average = self.formula.id.partition(":")[2]
        if "average" in self.capabilities.takes and average in get_args(Average):
            options["average"] = average
        if case.zero_division is not None:
            options["zero_division"] = case.zero_division
        return options

    def arguments(self, case: Case) -> dict[str, Any]:
        arrays = _represented(self._expanded(case), case)
        weights = {"sample_weight": arrays.pop("sample_weight")} if case.weights else {}
        return arrays | self.options(case) | weights

    def steps(self, case: Case) -> list[Step]:
        arrays = self.table(case) if case.feed == "long" else self._expanded(case)
        moves = [*FEEDS[case.feed].moves(case), Move("compute")]
        return [
            Step(
                move.method,
                move.on,
                _represented(self._batch(arrays, move, case), case),
                other=1 if move.method == "merge" else None,
                times=move.times,
            )
            for move in moves
        ]

    def _expanded(self, case: Case) -> Arrays:
        table = self.table(case)
        if case.counts is None:
            return table
        order = np.repeat(np.arange(len(case.counts)), case.counts)[_shuffle(case.rows)]
        return {name: column[order] for name, column in table.items()}

    def _batch(self, arrays: Arrays, move: Move, case: Case) -> Arrays:
        if move.repeat:
            row, copies = move.repeat
            return {name: np.full(copies, column[row]) for name, column in arrays.items()}
        if move.rows is None:
            return {}
        batch = {name: column[move.rows] for name, column in arrays.items()}
        if move.decoy:
            other = batch["y_true"] + 1
            batch["y_true"] = other if self.formula.inputs == "targets" else other % case.classes
        return batch


def _represented(arrays: Arrays, case: Case) -> dict[str, Any]:
    if case.form is None:
        return dict(arrays)
    form = REPRESENTATIONS[case.form]
    return {name: form.convert(a) if name in form.columns else a for name, a in arrays.items()}
