"""The declaration of a procedure: its conventions, families, laws and experiments."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enew.properties.engine.draws import Draw
from enew.properties.engine.effort import EFFORTS
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.broken import Inputs, Tested
from enew.properties.procedures.replicates import Observe, Sample
from enew.properties.records.run import Effort, Method


@dataclass(frozen=True)
class Probe:
    """Tells which of several accepted definitions the subject follows."""

    name: str
    choices: Mapping[str, str]
    """Each with a sentence, which may quote the answer as {0}. The first is the default."""
    identify: Callable[[Tested], tuple[str, Any]]
    """Gives the choice and the subject's answer on the witness."""
    witness: str


@dataclass(frozen=True)
class Context:
    """What a family may draw on."""

    rng: np.random.Generator
    effort: Effort
    convention: Callable[[str], str]

    @property
    def cases(self) -> int:
        """Random inputs that a family adds to its boundary cases."""
        return int(16 * EFFORTS[self.effort].scale)

    @property
    def margin(self) -> float:
        return EFFORTS[self.effort].margin

    def seed(self) -> int:
        return int(self.rng.integers(2**31 - 1))


class NotApplicable(Exception):
    """A family's laws say nothing about a subject with these conventions."""


@dataclass(frozen=True)
class Law:
    """``check(f, ...)`` takes the entries of a case that it names, and raises Broken.

    It may return how near it came to that, from 0 to 1, which a search climbs. Or it may return a
    sentence on why the case says nothing, and that case is then not counted as a pass.
    """

    name: str
    check: Callable[..., float | str | None]
    method: Method = "exact"

    @property
    def claim(self) -> str:
        return _first_paragraph(self.check)


@dataclass(frozen=True)
class Experiment:
    """A claim about the means of outcomes, for the decision rule."""

    name: str
    sample: Sample
    observe: Observe
    targets: Callable[[Inputs], Sequence[Target]]
    """On the outcomes' own scale, each with the true value as its centre."""
    cause: str
    per_outcome: int = 1
    """Replicates that go into one outcome."""
    by_betting: bool = False
    explain: Callable[[Tested, Inputs], str] | None = None
    """After a failure, names the known mistake that reproduces the subject's answers."""
    about: str = ""
    """The claim, where the docstring of ``observe`` is not it."""

    @property
    def claim(self) -> str:
        return self.about or _first_paragraph(self.observe)


def _first_paragraph(function: Callable[..., Any]) -> str:
    text = inspect.getdoc(getattr(function, "func", function)) or ""
    return " ".join(text.partition("\n\n")[0].split())


@dataclass(frozen=True)
class Family:
    name: str
    cases: Callable[[Context], Iterable[Inputs]]
    """Simplest first. A family for experiments has a single case."""
    laws: Sequence[Law | Experiment]
    seconds: float = 0.1
    about: str = ""
    """A sentence on its inputs. Families that share a name need it only once."""

    @property
    def is_impossible(self) -> bool:
        """Its cases have no right answer, so the most that a law can ask is a refusal."""
        return self.name == "impossible"


@dataclass(frozen=True)
class Search:
    """A family whose cases Hypothesis chooses, for exact laws only."""

    draw: Callable[[Context, Draw], Inputs]
    laws: Sequence[Law]
    seconds: float = 0.6
    name = "search"
    about = "Inputs that Hypothesis chooses, steering towards the largest error."


@dataclass(frozen=True)
class Procedure:
    id: str
    title: str
    statement: str
    signature: tuple[str, ...]
    families: Sequence[Family | Search] = ()
    probes: Sequence[Probe] = field(default=())
    latex: str = ""
    reference: Callable[..., Any] | None = None
    """enew's own implementation. It is one more subject, and no law calls it."""


def near(label: str, truth: float, margin: float, *, reach: tuple[float, float] = (0, 0)) -> Target:
    """The mean is ``truth`` ± ``margin``, plus the ``reach`` of accepted variants on each side."""
    return Target(label, (truth - reach[0] - margin, truth + reach[1] + margin), centre=truth)


def experiment(context: Context, block: int, **inputs: Any) -> list[Inputs]:
    """The single case of a Monte Carlo family."""
    return [{"margin": context.margin, **inputs, "block": block, "stream": context.seed()}]
