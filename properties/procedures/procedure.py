"""The declaration of a procedure: its conventions, families, laws and experiments."""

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

    It may return how near it came to that, from 0 to 1. A search climbs this number.
    """

    name: str
    check: Callable[..., float | None]
    method: Method = "exact"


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


@dataclass(frozen=True)
class Family:
    name: str
    cases: Callable[[Context], Iterable[Inputs]]
    """Simplest first. A family for experiments has a single case."""
    laws: Sequence[Law | Experiment]
    seconds: float = 0.1


@dataclass(frozen=True)
class Search:
    """A family whose cases Hypothesis chooses, for exact laws only."""

    draw: Callable[[Context, Draw], Inputs]
    laws: Sequence[Law]
    seconds: float = 0.6
    name = "search"


@dataclass(frozen=True)
class Procedure:
    id: str
    title: str
    statement: str
    signature: tuple[str, ...]
    families: Sequence[Family | Search] = ()
    probes: Sequence[Probe] = field(default=())
    latex: str = ""


def near(label: str, truth: float, margin: float, *, reach: tuple[float, float] = (0, 0)) -> Target:
    """The mean is ``truth`` ± ``margin``, plus the ``reach`` of accepted variants on each side."""
    return Target(label, (truth - reach[0] - margin, truth + reach[1] + margin), centre=truth)


def experiment(context: Context, block: int, **inputs: Any) -> list[Inputs]:
    """The single case of a Monte Carlo family."""
    return [{"margin": context.margin, **inputs, "block": block, "stream": context.seed()}]
