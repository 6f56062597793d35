"""One formula as a subject offers it. Laws call it without knowing where it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Protocol

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, PositiveInt

from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.base import Record
from enew.properties.records.check_id import CheckId
from enew.properties.records.conditions import Condition, parse_all

Arguments = Mapping[str, Any]
"""Arguments by name, in the order of the formula's signature."""

Precision = Literal["float64", "float32"]


def _not_zero(scale: float) -> float:
    if not scale:
        raise ValueError("it cannot be 0")
    return scale


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


def _readable(domain: tuple[str, ...]) -> tuple[str, ...]:
    parse_all(domain)
    return domain


DeclaredDomain = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_readable)]


class Capabilities(Record):
    """What a subject says about one of its callables."""

    formula: str
    label: str = ""
    """Tells apart several implementations of one formula."""
    call: str = ""
    """The library's name for it."""
    takes: tuple[str, ...] = ()
    """The optional arguments it names, such as sample_weight, threshold or zero_division."""
    methods: tuple[str, ...] = ()
    """For a streaming metric, which of update, compute, reset and merge it has."""
    precision: Precision | None = None
    conventions: dict[str, Annotated[str, BeforeValidator(str)]] = {}
    accepts: tuple[str, ...] = ()
    """Other representations that it promises to read. Misreading one is then a fail."""
    excludes: dict[str, str] = {}
    """Globs over LAW/FAMILY that its documentation rules out, each with the reason."""
    max_rows: PositiveInt | None = None
    """It is given no more rows than this."""
    domain: DeclaredDomain = ()
    """Comparisons, such as "y_pred >= 0". It is judged only on inputs that meet them all."""
    may_refuse: bool = False
    """Its domain is not known in full, so to refuse an input on purpose is only a warning."""
    tolerance: Annotated[float, Field(ge=0, lt=1)] | None = None
    """A further error that is allowed, as a share of the value or of 1, whichever is larger."""
    scale: Annotated[FiniteFloat, AfterValidator(_not_zero)] = 1
    """Its answers are this many times the formula's value: 100 for a percentage."""
    parameters: dict[str, float | int] = {}
    """Parameters that it has built in, such as the beta of an F2 score. It is not given them."""
    constants: tuple[FiniteFloat, ...] = ()
    """Numbers in its code, the likeliest to matter first. They are tried as sizes and values."""

    swapped: bool = False
    """It takes the predictions first, by its arguments' names or by its answers."""
    keywords: dict[str, str] = {}
    """Its own names for the arguments that must go by name."""
    needs_weights: bool = False
    """Its weights have no default, so without any it gets ones."""
    adapted: bool = False
    """It goes through an adapter, which takes the blame if every call ends the worker."""
    is_reference: bool = False
    """It is enew's own, which shares its author with the definition that judges it."""

    @property
    def key(self) -> str:
        return self.check("", "")

    @property
    def conditions(self) -> list[Condition]:
        return parse_all(self.domain)

    def check(self, law: str, family: str) -> str:
        """The id of one of its checks."""
        return str(CheckId(self.formula, law, family, self.label))

    def why_excluded(self, law: str, family: str) -> str | None:
        globs = self.excludes.items()
        return next((why for glob, why in globs if fnmatchcase(f"{law}/{family}", glob)), None)


@dataclass(frozen=True)
class Raised:
    """An exception, or the end of the worker: "Crash", "Timeout" or "MemoryError"."""

    type: str
    message: str = ""
    refusal: bool = False
    """It is a ValueError, by which a library turns input away on purpose."""
    where: str = ""
    """The file, number and text of the line that raised it."""

    @property
    def fatal(self) -> bool:
        return self.type == "Crash" or self.exhausted

    @property
    def exhausted(self) -> bool:
        return self.type in ("Timeout", "MemoryError")

    def __str__(self) -> str:
        return f"raises {self.type}: {self.message}".removesuffix(": ")


@dataclass(frozen=True)
class Answer:
    """What one call gave: numbers, arrays, lists and dicts of them, or an exception."""

    value: Any = None
    raised: Raised | None = None
    mutated: tuple[str, ...] | None = None
    """The arguments that the call changed. None where the worker does not say."""
    seconds: float = 0.0
    """Processor time."""
    warned: bool = False

    @property
    def fatal(self) -> bool:
        return self.raised is not None and self.raised.fatal


@dataclass(frozen=True)
class Step:
    """One method call on one of a streaming metric's instances, which are made on first use."""

    method: Literal["update", "compute", "reset", "merge"]
    on: int = 0
    arguments: Arguments | None = None
    other: int | None = None
    times: int = 1
    overwrites: bool = False
    """After an update, the caller writes other rows into the same arrays. For Python only."""


class Implementation(Protocol):
    @property
    def capabilities(self) -> Capabilities: ...

    @property
    def native(self) -> bool:
        """It is Python, so it can be given lists, other dtypes and other shapes."""

    @property
    def users_code(self) -> Mapping[str, "Implementation"]:
        """For a user's formula: its "reference", and each of its own laws by id."""

    @property
    def first_form(self) -> "Implementation | None":
        """Where the subject offers this formula in several forms: the first, unless it is this."""

    def accepted(self) -> Sequence[AcceptedFinding]:
        """Its findings in the baseline that are still there. To find that out takes calls."""

    def spelled(self) -> Mapping[str, Sequence[str]]:
        """How a script calls a procedure: the body of ``ask`` and, for a splitter object that has
        been called, of ``make``, ``use`` and ``count``. Empty where it is not Python."""

    def call(self, arguments: Arguments, *, timeout: float | None = None) -> Answer: ...

    def call_each(self, calls: Sequence[Arguments]) -> list[Answer]:
        """Many small calls in one round trip."""

    def stream(
        self, options: Arguments, steps: Sequence[Step], *, timeout: float | None = None
    ) -> Answer:
        """Build instances with ``options`` and run the steps. The value lists each compute().

        A compute() that raises gives None, unless it is the last step.
        """
