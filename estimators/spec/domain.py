"""What a formula is given: its inputs, each of a kind and a shape, and its parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast, get_args

from enew.estimators.spec.mistakes import (
    BY_ARRIVAL,
    CONFIDENCE,
    OTHER_CLASS,
    OTHER_CLASS_SCORES,
    SQUASHED,
    SWAPPED,
    TRUTH_BY_ARRIVAL,
    Mistake,
)

Kind = Literal[
    "label",  # 0 or 1
    "class",  # 0 to K − 1
    "grade",  # a whole relevance of 0 or more
    "score",  # any real number, of which mostly the order matters
    "probability",
    "real",
    "positive",
    "amount",  # a real number that is seldom below 0, and always above −1
    "count",  # a whole number of 0 or more
    "group",  # a whole number that is only a name
    "text",  # lower-case words with single spaces
    "box",  # x0, y0, x1, y1
    "log-probability",  # at most 0
]
Irregular = Literal[
    "mask",  # a whole mask of 0 and 1, in two dimensions or three
    "objects",  # for each image, any number of: class, x0, y0, x1, y1
    "detections",  # likewise, each with a score
]
"""The kinds whose shape varies in more than its lengths. Users cannot declare them."""
Arguments = dict[str, Any]
"""Each input as nested tuples, and each parameter, by name."""
ROWS = "n"
"""The axis that counts the rows. Rows can be weighted, repeated and fed in batches."""


class Input(NamedTuple):
    name: str
    kind: Kind | Irregular
    axes: tuple[str, ...] = (ROWS,)
    """Equal names mean equal sizes. Digits are a fixed size."""

    @classmethod
    def parse(cls, name: str, declared: str) -> "Input":
        """
        >>> Input.parse("ensemble", "real[n, members]")
        Input(name='ensemble', kind='real', axes=('n', 'members'))
        """
        kind, _, axes = declared.replace(" ", "").removesuffix("]").partition("[")
        return cls(name, cast(Kind, kind), tuple(axes.split(",")))

    @property
    def by_row(self) -> bool:
        return self.axes[0] == ROWS

    @property
    def wide(self) -> bool:
        """Each row holds several values."""
        return len(self.axes) > 1

    @property
    def is_irregular(self) -> bool:
        return self.kind in get_args(Irregular)

    def __str__(self) -> str:
        return f"{self.kind}[{', '.join(self.axes)}]"


ABSENT = Input("", "label")
"""Stands for the truth or the output of a formula with fewer than two inputs by row."""


@dataclass(frozen=True, eq=False)
class Domain:
    id: str
    section: str
    """The heading under which its formulas are listed."""
    inputs: tuple[Input, ...]
    mistakes: tuple[Mistake, ...] = ()
    """Those that can befall any formula on these inputs."""
    made_valid: Callable[[Arguments], Arguments] | None = None
    """Where the inputs depend on each other, as a lower end does on an upper one: gives new values
    for those that are at fault, and leaves valid ones as they are."""

    @classmethod
    def of(cls, section: str, id: str = "", /, *mistakes: Mistake, **inputs: str) -> "Domain":
        """Each input is declared as in ``y_train="real[m]"``."""
        return cls(id, section, tuple(Input.parse(*each) for each in inputs.items()), mistakes)

    def keeping_valid(self, made_valid: Callable[[Arguments], Arguments]) -> "Domain":
        return replace(self, made_valid=made_valid)

    @cached_property
    def by_row(self) -> tuple[Input, ...]:
        return tuple(each for each in self.inputs if each.by_row)

    @property
    def truth(self) -> Input:
        """The first input by row."""
        return (*self.by_row, ABSENT)[0]

    @property
    def output(self) -> Input:
        """The second input by row."""
        return (*self.by_row, ABSENT, ABSENT)[1]

    @cached_property
    def pair(self) -> "Domain | None":
        """The usual domain whose truth and output are of the kinds and shapes of these."""

        def form(domain: Domain) -> object:
            truth, output = domain.truth, domain.output
            is_fixed = any(axis.isdigit() for axis in output.axes)
            return (
                truth.kind,
                output.kind,
                len(output.axes),
                truth.axes == output.axes,
                truth.wide,
                is_fixed,
            )

        alike = (usual for usual in DOMAINS.values() if form(usual) == form(self))
        return next(alike, None) if len(self.by_row) > 1 else None


@dataclass(frozen=True)
class Parameter:
    name: str
    values: tuple[Any, ...]
    """The ones to try, the plainest first."""
    extremes: tuple[Any, ...] = ()
    """Tried too, but not on the probes, since a library may refuse them."""
    optional: bool = False
    """An implementation that does not name it is held to the first value."""
    span: tuple[float, float] | None = None
    """Any number between these ends is valid, and enew tries some. By default, they are the least
    and the greatest value."""

    @property
    def every_value(self) -> tuple[Any, ...]:
        return self.values + self.extremes

    @property
    def ends(self) -> tuple[float, float] | None:
        """Of the valid numbers. None unless it is a number."""
        if not set(map(type, self.every_value)) <= {int, float}:
            return None
        return self.span or (min(self.every_value), max(self.every_value))

    def admits(self, value: float) -> bool:
        return self.ends is not None and self.ends[0] <= value <= self.ends[1]

    def rank(self, value: Any) -> int:
        every = self.every_value
        return every.index(value) if value in every else len(every)


_OF_SCORES = (OTHER_CLASS, OTHER_CLASS_SCORES, *SQUASHED, CONFIDENCE, TRUTH_BY_ARRIVAL)
_OF_LABELS = (SWAPPED, OTHER_CLASS, *BY_ARRIVAL)
_MANY_SCORES, _MANY_LABELS = "Scores for many classes", "Several labels a row"


def _alike(section: str, id: str, declared: str, *mistakes: Mistake) -> Domain:
    """The truth and the prediction are of one kind and shape."""
    return Domain.of(section, id, *mistakes or [SWAPPED], y_true=declared, y_pred=declared)


def _scored(section: str, id: str, truth: str, scores: str, *mistakes: Mistake) -> Domain:
    return Domain.of(section, id, *mistakes, y_true=truth, y_score=scores)


LABELS = _alike("Binary classifiers", "labels", "label[n]", *_OF_LABELS)
CLASS_LABELS = _alike("Many classes", "classes", "class[n]", SWAPPED, *BY_ARRIVAL)
SCORES = _scored("Scores and curves", "scores", "label[n]", "score[n]", *_OF_SCORES)
PROBABILITIES = _scored("Probabilities", "probabilities", "label[n]", "probability[n]", *_OF_SCORES)
TARGETS = _alike("Regression", "targets", "real[n]")
POSITIVE_TARGETS = _alike("Regression", "positive-targets", "positive[n]")
AMOUNTS = _alike("Regression", "amounts", "amount[n]")
CLASS_SCORES = _scored(_MANY_SCORES, "class-scores", "class[n]", "score[n, classes]")
CLASS_PROBABILITIES = _scored(
    _MANY_SCORES, "class-probabilities", "class[n]", "probability[n, classes]"
)
GRADES = _scored("Ranking", "queries", "grade[n, items]", "score[n, items]")
LABEL_COLUMNS = _alike(_MANY_LABELS, "label-columns", "label[n, columns]")
SCORE_COLUMNS = _scored(_MANY_LABELS, "score-columns", "label[n, columns]", "score[n, columns]")
TARGET_COLUMNS = _alike("Regression", "target-columns", "real[n, columns]")
AMOUNT_COLUMNS = _alike("Regression", "amount-columns", "amount[n, columns]")
DOMAINS = {
    domain.id: domain
    for domain in (
        *(LABELS, CLASS_LABELS, SCORES, PROBABILITIES, CLASS_SCORES, CLASS_PROBABILITIES),
        *(LABEL_COLUMNS, SCORE_COLUMNS, TARGETS, POSITIVE_TARGETS, AMOUNTS),
        *(TARGET_COLUMNS, AMOUNT_COLUMNS, GRADES),
    )
}
