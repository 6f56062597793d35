"""A function, method or result that may be a metric, and what its names suggest."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from typing import Any

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.users.formula import built_in
from enew.worker.names import names_the_output, names_the_truth

_FILLER = re.compile(
    r"^(get|compute|calculate|calc|binary|multiclass|multilabel|overall)"
    r"|(score|metric|corr|correlation|coef|coeff|coefficient|macro|micro)+$"
)
_SIMILAR = 0.93
"""Names that agree so far differ only in spelling."""
_SHORTEST_NAME = 3
"""Two letters stand for too many things to accuse anybody: ME is the mean or the maximum error."""


def _squeezed(name: str) -> str:
    letters = re.sub(r"\(.*|[^a-z0-9]", "", name.lower().replace("'s", ""))
    return _FILLER.sub("", letters) or letters


def stem(formula: Formula) -> str:
    """What all its averages are called."""
    return re.sub(r"(-ov[ro])?:.*", "", formula.id)


@cache
def _names() -> dict[str, str]:
    plain = [formula for formula in built_in().values() if ":" not in formula.id]
    # A title such as "Precision (positive predictive value)" holds further names.
    return {
        _squeezed(name): f.id
        for f in plain[::-1]
        for name in (*re.split("[(),]", f.title), *f.aliases, f.id)
        if name
    }


def formula_named(name: str) -> str:
    """The id of the formula that a name suggests, if any."""
    own, names = _squeezed(name), _names()
    misspelt = [known for known in names if abs(len(known) - len(own)) < 2]
    return names.get([*get_close_matches(own, misspelt, 1, _SIMILAR), ""][0], "")


@dataclass(frozen=True)
class Slot:
    """An argument of a candidate."""

    name: str
    call: int
    """0 for a function or a constructor, and 1 for a method."""
    by_position: bool
    required: bool
    is_unset: bool
    """Its default is None."""
    text: str
    """Its default, if that is a text."""
    annotation: str
    choices: tuple[str, ...]
    """Python for the values that it seems to take besides its default."""


@dataclass(frozen=True, eq=False)
class Candidate:
    path: str
    """Python that names the function or the class."""
    names: list[str]
    """Its own first, then its aliases."""
    slots: list[Slot]
    rows_call: int = 0
    """Which call takes the rows."""
    method: str = ""
    stream: dict[str, str] = field(default_factory=dict)
    """For a streaming class: its own names for update, compute, reset and merge."""
    member: str = ""
    """Python that takes a named part of the result, such as ``.recall`` or ``['f1']``."""

    @classmethod
    def described(cls, slots: list[dict[str, Any]], **rest: Any) -> "Candidate":
        """From what the worker says of it."""
        made = [replace(Slot(**each), choices=tuple(each["choices"])) for each in slots]
        return cls(slots=made, **rest)

    def with_member(self, member: str) -> "Candidate":
        return replace(self, member=member, names=[member.strip(".[]'\"")])

    @property
    def place(self) -> str:
        """Its full name, which no other candidate has."""
        method = f".{self.method}" if self.method not in ("", "split", "__call__") else ""
        return f"{self.path}{method}{self.member}"

    @property
    def name(self) -> str:
        """Without its modules."""
        if self.path == "subject":
            return self.names[0]
        return self.place.removeprefix(self.path.rpartition(".")[0] + ".")

    @cached_property
    def named_like(self) -> str:
        """The id of the formula that its longest name suggests or, failing that, a shorter one."""
        # An abbreviation is ambiguous, so it counts only where there is no name in full.
        longest = max(self.names, key=len)
        names = [name for name in self.names if name == longest or not name.isupper()]
        named = next(filter(None, map(formula_named, sorted(names, key=len, reverse=True))), "")
        return "" if named and self._is_from_another_field(built_in()[named]) else named

    def _is_from_another_field(self, formula: Formula) -> bool:
        """A precision of clusterings, or a cross-entropy of a regression, is another quantity."""
        home = self.place.lower().rpartition(".")[0].partition(".")[2]
        kinds = {each.kind for each in formula.domain.inputs}
        if "cluster" in home:
            return "group" not in kinds
        return "regression" in home and bool(kinds & {"label", "class"})

    @property
    def is_vaguely_named(self) -> bool:
        return all(name.isalpha() and len(name) < _SHORTEST_NAME for name in self.names)

    @property
    def takes_predictions(self) -> bool:
        """By the names of its arguments."""
        names = [slot.name for slot in self.row_slots]
        return any(map(names_the_truth, names)) and any(map(names_the_output, names))

    @property
    def seems_a_metric(self) -> bool:
        return self.takes_predictions or bool(self.named_like)

    @property
    def row_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.call == self.rows_call]

    def slot(self, names: tuple[str, ...]) -> Slot | None:
        """The first that has one of these names."""
        return next((slot for name in names for slot in self.slots if slot.name == name), None)
