"""How a law says that it is broken, and how it reads a subject's answer.

Laws are copied into standalone reproduction scripts, so they and all that they call keep to
Python 3.7 and NumPy. Their annotations are stripped on the way.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = Mapping[str, Any]
"""One input of a family, as plain data."""


UNEXPLAINED = "No known mistake gives these answers."
MATCHES = "The answers match this mistake: "


class Broken(Exception):
    """``cause`` is a name that all failures of one kind share."""

    tolerance: float | None = None
    diagnosis = ""
    warns = False
    limit = ""

    def __init__(self, cause: str, summary: str, got: Any, expected: Any) -> None:
        super().__init__(summary)
        self.cause, self.got, self.expected = cause, got, expected

    def explained(self, diagnosis: str = "", tolerance: float | None = None) -> "Broken":
        self.diagnosis, self.tolerance = diagnosis, tolerance
        return self

    def as_limit(self, side: str) -> "Broken":
        """``expected`` is a bound, and ``side`` is "at least" or "at most"."""
        self.limit = f"{side} {self.expected:.3g}"
        return self

    def as_warning(self) -> "Broken":
        """The answer can mislead, but contradicts no formula."""
        self.warns = True
        return self

    @property
    def is_exception(self) -> bool:
        """The subject raised, and neither hung nor crashed."""
        fatal = ("raises-Timeout", "raises-MemoryError", "raises-Crash")
        return self.cause.startswith(("refuses", "raises-")) and self.cause not in fatal


def behaves_like(mistakes: Mapping[str, Any]) -> str:
    """Names the first mistake whose test, the value beside it, came out true."""
    fitting = [mistake for mistake, fits in mistakes.items() if fits]
    return f"{MATCHES}{fitting[0]}." if fitting else UNEXPLAINED


class Tested(Protocol):
    """The function under test. An exception in it arrives as Broken."""

    blocks: dict[Any, Array]
    """Samples already drawn, which the laws of one family share."""

    def __call__(self, *arguments: Any) -> Any: ...

    def each(self, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The answers to many calls, none of them remembered."""

    def changes(self, *arguments: Any) -> bool:
        """The call alters one of its arguments."""

    def reused(self, arguments: tuple[Any, ...], earlier: tuple[Any, ...]) -> Any:
        """What a splitter object does after it has split ``earlier``, or None for a function.

        That is its "answer", and the numbers of splits that it has "declared" and "given".
        """


def refused_or(ask: Callable[..., Any], *arguments: Any) -> Any:
    """The answer, or None if the subject raises an exception."""
    try:
        return ask(*arguments)
    except Broken as broken:
        if broken.is_exception:
            return None
        raise


def malformed(answer: Any, wanted: str) -> Broken:
    return Broken("malformed-answer", f"The answer is not {wanted}.", repr(answer)[:200], wanted)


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
        raise Broken("not-finite", f"It gives {value}.", value, "a finite number")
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
        raise Broken("index-out-of-range", summary, stray, f"0 to {n - 1}")
    return values
