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
    parameters: dict[str, float] = {}
    leads: bool = False
    """It is one of the few that matter most for the task."""
    value: float
    interval: tuple[float, float] | None = None
    interval_method: str = ""
    no_interval: str = ""
    """Why there is none."""
    trivial: float | None
    """What a predictor scores that always says the same. None where there is no such predictor,
    or where its score would give away one row's truth."""
    mean_of_folds: float | None = None
    sd_of_folds: float | None = None
    by_fold: list[float] = []
    """In the order of the audit's ``folds``."""


class Fold(Record):
    name: str
    rows: int


class Alternative(Record):
    """The number that a tool prints when it computes a formula in another way."""

    formula: str
    way: str
    value: float
    fits: int | None = None
    """As the explanation of a claim: how many of the claims about its model it reproduces."""
    thresholds: tuple[float, float] | None = None
    """If the way is another threshold: any from the first up to, but without, the second."""


class ClassValues(Record):
    """One class against the rest."""

    name: str
    rows: int
    values: dict[str, float]
    intervals: dict[str, tuple[float, float]] = {}
    interval_methods: dict[str, str] = {}
    no_interval: dict[str, str] = {}
    """For each value that has none, why."""


class AuditedModel(Record):
    name: str
    columns: dict[str, str]
    values: dict[str, float]
    measures: list[Measure]
    by_class: list[ClassValues] = []


class PairedDifference(Record):
    """The second model's value less the first's, on the same rows."""

    formula: str
    first: str
    second: str
    difference: float
    interval: tuple[float, float] | None = None
    interval_method: str = ""
    no_interval: str = ""
    """Why there is none."""
    test: str = ""
    p_value: float | None = None
    better: str | None = None
    """The model that is better, if the test and the interval both show one to be."""
    higher: str | None = None
    """Likewise the one with the higher value. Of plain numbers, nothing says which is better."""


class Hazard(Record):
    id: str
    model: str = ""
    """Empty if the file has one model."""
    title: str
    description: str
    moves: list[Alternative]
    """For each formula that it moves, the readings furthest below and above the reference."""


class Claim(Record):
    """A number that somebody states, or that a library returns."""

    formula: str
    model: str = ""
    """Empty if the file has one model."""
    source: str = ""
    """The library and its call. Empty for --claim."""
    stated: str
    reference: float
    verdict: Literal["right", "explained", "unexplained", "unconfirmed"]
    note: str = ""
    """Why it is unconfirmed, or what else there is to know about the verdict."""
    explanations: list[Alternative] = []
    counterexample: Counterexample | None = None


class Audit(Record):
    format_version: Literal[1, 2] = 2
    values: dict[str, float]
    """Of the first model, as are ``columns`` and ``measures``."""
    file: str
    rows: int
    task: str
    columns: dict[str, str]
    """For each option, the column that it named."""
    classes: list[str] = []
    positive: str | None = None
    threshold: float | None = None
    """If the predicted labels come from the scores."""
    queries: int | None = None
    items: int | None = None
    """In a file of results with no truth."""
    groups: int | None = None
    folds: list[Fold] = []
    """Empty also where a fold is so small that its values would give away its rows."""
    notes: list[str] = []
    """How the file was read, and what was left out."""
    trivial: str
    """What the trivial predictor says."""
    method: str
    """How the intervals were found."""
    cautions: list[str] = []
    """Where the intervals and tests say less than they seem to."""
    measures: list[Measure]
    models: list[AuditedModel] = []
    comparisons: list[PairedDifference] = []
    """Each later model against the first."""
    hazards: list[Hazard] = []
    claims: list[Claim] = []
    figures: list[Figure] = []
    enew: str

    @property
    def exit_code(self) -> int:
        return int(any(claim.verdict != "right" for claim in self.claims))
