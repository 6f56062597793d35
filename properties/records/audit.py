"""What the audit of a file of predictions found: the content of audit.json."""

from typing import Literal

from enew.properties.records.base import Record
from enew.properties.records.figures import Figure
from enew.properties.records.run import Counterexample


class Measure(Record):
    """A reference value, and what to hold it against. NaN is undefined."""

    formula: str
    title: str
    latex: str
    value: float
    interval: tuple[float, float] | None = None
    trivial: float
    """What a predictor scores that always says the same."""
    mean_of_folds: float | None = None


class Alternative(Record):
    """The number that a tool prints when it computes a formula in another way."""

    formula: str
    way: str
    value: float


class Hazard(Record):
    id: str
    title: str
    description: str
    moves: list[Alternative]
    """For each formula that it moves, the readings furthest below and above the reference."""


class Claim(Record):
    """A number that somebody states, or that a library returns."""

    formula: str
    source: str = ""
    """The library and its call. Empty for --claim."""
    stated: str
    reference: float
    verdict: Literal["right", "explained", "unexplained"]
    explanations: list[Alternative] = []
    counterexample: Counterexample | None = None


class Audit(Record):
    format_version: Literal[1] = 1
    values: dict[str, float]
    file: str
    rows: int
    task: str
    columns: dict[str, str]
    """For each option, the column that it named."""
    classes: list[str] = []
    positive: str | None = None
    notes: list[str] = []
    """How the file was read, and what was left out."""
    trivial: str
    """What the trivial predictor says."""
    method: str
    """How the intervals were found."""
    measures: list[Measure]
    hazards: list[Hazard] = []
    claims: list[Claim] = []
    figures: list[Figure] = []
    enew: str

    @property
    def exit_code(self) -> int:
        return int(any(claim.verdict != "right" for claim in self.claims))
