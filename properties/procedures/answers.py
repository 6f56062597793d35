"""Reads a procedure's answer, in any of the forms that are accepted."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from enew.properties.engine.law import Broken
from enew.properties.records.subject import Raised

T = TypeVar("T")
Split = tuple[list[int], list[int]]
Inputs = Mapping[str, Any]
"""One input of a family, as plain data."""


class NoAnswer(Broken):
    """The latest call raised, or gave something that cannot be read."""

    raised: Raised | None = None

    @property
    def is_exception(self) -> bool:
        """The subject raised, and neither hung nor crashed."""
        return self.raised is not None and not self.raised.fatal

    @property
    def diagnosis(self) -> str:
        return self.advice


def no_answer(raised: Raised, summary: str) -> NoAnswer:
    cause = "refuses" if raised.refusal else f"raises-{raised.type}"
    broken = NoAnswer(cause, summary, f"raises {raised.type}", "an answer")
    broken.raised, broken.is_fatal = raised, raised.fatal
    return broken.asserting("ask()", "True")


def refused_or(ask: Callable[..., T], *arguments: object) -> T | None:
    """The answer, or None if the subject raises an exception."""
    try:
        return ask(*arguments)
    except NoAnswer as broken:
        if broken.is_exception:
            return None
        raise


def malformed(answer: Any, wanted: str) -> NoAnswer:
    summary = f"The answer is not {wanted}."
    return NoAnswer("malformed-answer", summary, repr(answer)[:200], wanted).asserting(
        "ask()", "True"
    )


def parts(answer: Any, names: Sequence[str]) -> list[Any]:
    """The named parts of a tuple, or of a record whose fields hold those names or that order."""
    fields = vars(answer) if hasattr(answer, "__dataclass_fields__") else answer
    if isinstance(fields, dict):
        keys = [[key for key in fields if name in key] for name in names]
        if all(len(found) == 1 for found in keys):
            return [fields[found[0]] for found in keys]
        fields = fields.values()
    values = list(fields) if np.iterable(fields) else []
    if len(values) != len(names):
        raise malformed(answer, "(" + ", ".join(names) + ")")
    return values


def number(answer: Any) -> float:
    """One number, which may be NaN."""
    values = np.ravel(np.array(answer, dtype=object))
    if len(values) != 1 or not hasattr(values[0], "__float__"):
        raise malformed(answer, "a number")
    return float(values[0])


def finite(answer: Any) -> float:
    value = number(answer)
    if not np.isfinite(value):
        broken = NoAnswer("not-finite", f"It gives {value}.", value, "a finite number")
        raise broken.asserting("ask()", "np.all(np.isfinite(got))")
    return value


def indices_from(answer: Any, n: int) -> list[int]:
    values = answer.tolist() if hasattr(answer, "tolist") else answer
    values = list(values) if np.iterable(values) else [None]
    kinds = set(map(type, values))
    if kinds <= {bool, np.bool_} and len(values) == n:
        return [row for row in range(n) if values[row]]
    if not all(kind is int or issubclass(kind, np.integer) for kind in kinds):
        raise malformed(answer, "an array of integer indices or a Boolean mask")
    return list(map(int, values))


def rows(answer: Any, n: int) -> list[int]:
    """Row numbers, from indices or from a Boolean mask."""
    if isinstance(answer, np.ndarray) and answer.ndim == 1 and answer.dtype.kind in "iu":
        values: list[int] = answer.tolist()
    else:
        values = indices_from(answer, n)
    if values and not 0 <= min(values) <= max(values) < n:
        stray = min(values) if min(values) < 0 else max(values)
        summary = f"It names row {stray} of {n}."
        broken = NoAnswer("index-out-of-range", summary, stray, f"0 to {n - 1}")
        named = "np.hstack([np.hstack(part) if np.iterable(part) else part for part in ask()])"
        raise broken.asserting(named, f"0 <= got.min() and got.max() < {n}")
    return values


def read_split(answer: Any, n: int) -> Split:
    train, test = parts(answer, ("train", "test"))
    return rows(train, n), rows(test, n)


def read_folds(answer: Any, n: int) -> list[Split]:
    if isinstance(answer, (str, dict)) or not np.iterable(answer):
        raise malformed(answer, "a sequence of (train, test) pairs")
    return [read_split(pair, n) for pair in answer]


def read_as(form: str | tuple[str, ...], answer: object, n: int) -> object:
    """``form`` is what a procedure gives, and ``n`` the number of rows."""
    if form == "splits":
        return read_folds(answer, n)
    if form == "split":
        return [read_split(answer, n)]
    if form == "rows":
        return rows(answer, n)
    return number(answer) if form == "number" else [number(part) for part in parts(answer, form)]
