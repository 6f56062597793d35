"""A way to call a candidate, together with the formula whose values it then gives."""

from dataclasses import dataclass
from typing import Any

from enew.scan.binding import AVERAGES
from enew.scan.candidates import stem
from enew.scan.invocation import ARRAYS, ONE_AT_A_TIME, Invocation
from enew.scan.matching import Reading
from enew.scan.outcome import Form
from enew.worker.names import has_word

_EQUAL_TO_MANY_AVERAGES = ("accuracy", "error-rate")
_HOW = (
    *("method", "strategy", "algorithm", "backend", "engine", "implementation", "solver"),
    *("variant", "fast", "parallel", "vectorized", "numba", "jit"),
)
"""Words for an option that chooses how a value is computed, and not which."""
_MADE_BY_THE_CALL = ("*/as-*series", "*/as-lists", "*/as-columns")


def chooses_how(call: Invocation) -> bool:
    return bool(call.option and has_word(call.option[0].name, _HOW))


@dataclass(frozen=True)
class Match:
    call: Invocation
    reading: Reading
    scale: int
    domain: str = ""
    """A condition on the input, outside which it refuses."""
    is_another_variant: bool = False
    """Its option chooses other conventions than the default has."""

    @property
    def is_as_named(self) -> bool:
        return stem(self.reading.formula) == self.call.candidate.named_like

    @property
    def oddness(self) -> tuple[Any, ...]:
        """Of several that give the same answers, the least odd one is taken."""
        formula, variant, call = self.reading.formula, self.reading.variant, self.call
        in_its_name = (each for each in AVERAGES if each in call.candidate.names[0].lower())
        average = call.average or next(in_its_name, "")
        unusual = self.scale != 1, variant.standing != "accepted", len(formula.departures(variant))
        return (
            not self.is_as_named,
            not formula.id.endswith(average),
            bool(self.reading.fixed),
            call.swapped,
            not call.parameters,
            *unusual,
            stem(formula) not in _EQUAL_TO_MANY_AVERAGES,
        )

    def form(self) -> Form:
        call, container = self.call, self.call.container
        stated = {
            "scale": self.scale if self.scale != 1 else None,
            "parameters": dict(self.reading.fixed),
            "domain": self.domain,
        }
        excluded = _MADE_BY_THE_CALL if container.keeps_types else ["representation/*"]
        option = f"{call.option[0].name}={call.option[1]}" if call.option else ""
        return Form(
            formula=self.reading.formula.id,
            description=str(self),
            snippets=call.snippets(),
            # A doubtful convention is for its author to declare.
            declared={name: value for name, value in stated.items() if value},
            excludes=dict.fromkeys(
                excluded if container is not ARRAYS else (), f"it takes {container.words}"
            ),
            setup=container.setup,
            variation=tuple(filter(None, [option, container.words if container.is_frame else ""])),
            may_differ=self.is_another_variant or (bool(option) and not chooses_how(call)),
            swapped=call.swapped,
        )

    def __str__(self) -> str:
        formula, call = self.reading.formula, self.call
        settings = {**dict(self.reading.fixed), **formula.departures(self.reading.variant)}
        is_plain = call.result == "{}" or call.container.is_frame
        details = [
            *([f"with {call.option[0].name}={call.option[1]}"] if call.option else []),
            *([call.container.words] if call.container.is_frame else []),
            *(f"{name} = {value}" for name, value in settings.items()),
            *([f"times {self.scale}"] if self.scale != 1 else []),
            *(["predictions first"] if call.swapped and call.domain.id else []),
            *([f"minus the {call.negated}"] if call.negated else []),
            *([] if is_plain else [call.result.replace("{}", "result")]),
            *([call.container.words] if call.container in ONE_AT_A_TIME else []),
            *([f"for {self.domain}"] if self.domain else []),
        ]
        return formula.id + (f" ({', '.join(details)})" if details else "")
