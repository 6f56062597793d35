"""Mistakes that people make in a formula, each written once for checks and for audits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.exact import Exact, Undecidable
from enew.estimators.spec.table import Table

Definition = Callable[[Table], Exact]


def _not_of_a_formula(right: Definition, table: Table) -> Exact:
    raise Undecidable


@dataclass(frozen=True)
class Mistake:
    id: str
    """KIND or KIND=DETAIL. Baselines store it, and its kind names the finding."""
    description: str
    compute: Callable[[Definition, Table], Exact] = _not_of_a_formula
    """Gets the right formula: its exact body in a check, and its fast one in an audit. A mistake
    in a procedure has none, and is tested by the law that suspects it."""
    advice: str = ""
    """Sentences on what was seen and what to change, where the description would not do."""

    @property
    def kind(self) -> str:
        return self.id.partition("=")[0]


def instead(id: str, description: str, other: Definition) -> Mistake:
    """Another formula is computed."""
    return Mistake(id, description, lambda _, table: other(table))


def on_input(id: str, description: str, change: Callable[[Table], Table]) -> Mistake:
    """The right formula is given other rows."""
    return Mistake(id, description, lambda right, table: right(change(table)))


def on_output(id: str, description: str, change: Callable[[Any], Any]) -> Mistake:
    """The right formula is given other predictions or scores. ``change`` takes an array."""
    return on_input(id, description, lambda t: t.changed(output=change(np.asarray(t.output))))


def on_value(id: str, description: str, change: Callable[[Fraction], Fraction]) -> Mistake:
    """The right value is changed afterwards."""

    def compute(right: Definition, table: Table) -> Exact:
        value = right(table)
        return change(value) if isinstance(value, Fraction) else value

    return Mistake(id, description, compute)


def times(id: str, description: str, factor: Callable[[Table], Any]) -> Mistake:
    """The right value is multiplied by something that depends on the rows."""

    def compute(right: Definition, table: Table) -> Exact:
        value = right(table)
        return value * factor(table) if isinstance(value, Fraction) else value

    return Mistake(id, description, compute)


def on_parameter(id: str, description: str, name: str, change: Callable[[Any], Any]) -> Mistake:
    """The right formula is given another value of a parameter."""
    return on_input(
        id,
        description,
        lambda t: replace(t, parameters={**t.parameters, name: change(t.parameters[name])}),
    )


def _flipped(*names: str) -> Callable[[Table], Table]:
    def flip(table: Table) -> Table:
        flipped = table.changed(**{name: 1 - np.asarray(getattr(table, name)) for name in names})
        # 1 − s rounds tiny scores to ties, which would blame this mistake for another.
        if table.exact and len(np.unique(flipped.output)) < len(np.unique(table.output)):
            raise Undecidable
        return flipped

    return flip


def _sigmoid(dtype: type) -> Callable[[Any], Any]:
    return lambda scores: (1 / (1 + np.exp((-scores).astype(dtype)))).astype(float)


SWAPPED = on_input(
    "swapped-arguments",
    "truth and prediction are swapped",
    lambda table: replace(table, truth=table.output, output=table.truth),
)
OTHER_CLASS = on_input(
    "other-class", "the other class, 0, is taken as positive", _flipped("truth", "output")
)
OTHER_CLASS_SCORES = on_input(
    "other-class",
    "the other class, 0, is taken as positive but the scores are not reversed",
    _flipped("truth"),
)


def _reweighted(id: str, description: str, change: Callable[[Any], Any]) -> Mistake:
    def reweigh(table: Table) -> Table:
        weight = table.weights()
        if weight is None or table.counts or not np.any(changed := change(weight)):
            raise Undecidable
        return table.changed(weight=changed)

    return on_input(id, description, reweigh)


def _by_arrival(*columns: Any) -> Array:
    """The columns, with the classes numbered in the order in which they first occur in them."""
    _, first, codes = np.unique(np.concatenate(columns), return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes].reshape(len(columns), -1)


def _renumbered(description: str, change: Callable[[Table], dict[str, Any]]) -> Mistake:
    def renumber(table: Table) -> Table:
        if table.counts:  # the table does not know the order of the rows
            raise Undecidable
        return table.changed(**change(table))

    return on_input("order-of-arrival", description, renumber)


ANY_FORMULA = [
    on_input(
        "weights-ignored",
        "the weights are ignored",
        lambda table: table.changed(weight=np.ones(len(table.truth), int)),
    ),
    on_value("complement", "1 minus the value is given", lambda value: 1 - value),
    on_value("negated", "the sign is reversed", lambda value: -value),
    on_value("percent", "the value is given as a percentage", lambda value: 100 * value),
    on_value("absolute", "the sign is dropped", abs),
    on_value("floored", "negative values become 0", lambda value: max(value, Fraction(0))),
    times(
        "weights-not-normalised",
        "the weighted sum is divided by the number of rows",
        lambda table: Fraction(table.total, sum(table.counts or ()) or len(table.truth)),
    ),
    _reweighted("weights-squared", "the weights are squared", lambda w: w * w),
    _reweighted("weights-truncated", "the weights are cut to whole numbers", lambda w: w // 1),
]
_ARRIVAL = "classes are numbered in their order of arrival"
TRUTH_BY_ARRIVAL = _renumbered(_ARRIVAL, lambda t: {"truth": _by_arrival(t.truth)[0]})
BY_ARRIVAL = (
    _renumbered(
        _ARRIVAL,
        lambda t: dict(zip(("truth", "output"), _by_arrival(t.truth, t.output), strict=True)),
    ),
    _renumbered(
        f"{_ARRIVAL}, in each column on its own",
        lambda t: {"truth": _by_arrival(t.truth)[0], "output": _by_arrival(t.output)[0]},
    ),
)
LONE_CLASS = on_input(
    "lone-class",
    "a lone class is taken as negative",
    lambda t: t if np.ptp(t.truth) else t.changed(truth=np.zeros_like(t.truth)),
)
CONFIDENCE = on_output(
    "confidence",
    "the winning class's confidence is used as the score",
    lambda s: np.maximum(s, 1 - s),
)
SQUASHES: dict[str, Callable[[Any], Any]] = {
    "scores are clipped to [0, 1]": lambda scores: np.clip(scores, 0, 1),
    "a sigmoid is applied to the scores": _sigmoid(np.float64),
    "a sigmoid is applied to the scores in float32": _sigmoid(np.float32),
}
SQUASHED = tuple(on_output("squashed", words, change) for words, change in SQUASHES.items())
