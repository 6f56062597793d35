"""Naming the conventions that a subject follows, and holding it to those it declares."""

from collections.abc import Callable
from typing import Any

from enew.properties.engine.calls import PastItsLimit
from enew.properties.engine.conventions import first_breach
from enew.properties.procedures.broken import Broken, Tested
from enew.properties.procedures.findings import failure
from enew.properties.procedures.procedure import Probe, Procedure
from enew.properties.records.base import as_data
from enew.properties.records.run import FoundConvention, Result
from enew.properties.records.subject import Capabilities

_OUT_OF_REACH = "its conventions show only on input outside its declared domain or max_rows"


def convention_holds(
    f: Tested, identify: Callable[[Tested], tuple[str, Any]], convention: str, declared: str
) -> None:
    """Repeat a probe whose answer broke a declared convention."""
    found = identify(f)[0]
    if declared and found != declared:
        summary = f"{convention} is declared as {declared!r}, but it behaves as {found!r}."
        raise Broken(f"convention-{convention}", summary, found, declared)


class ProbedConventions:
    """A subject's choices, probed on first use."""

    def __init__(self, f: Tested, procedure: Procedure, capabilities: Capabilities) -> None:
        self.f, self.capabilities = f, capabilities
        self.probes = {probe.name: probe for probe in procedure.probes}
        self.breach: Broken | None = None
        """A convention that was asked for and does not hold. It explains other failures."""
        self._found: dict[str, tuple[str, Any] | Broken | None] = {}

    def choice(self, name: str) -> str:
        """What laws should expect: the declared choice, or else the one found."""
        if name == "precision" and self.capabilities.precision:
            return self.capabilities.precision
        probe, found = self.probes[name], self._identify(name)
        declared = self.capabilities.conventions.get(name)
        if found is None or isinstance(found, Broken):
            return declared or next(iter(probe.choices))
        self.breach = self.breach or self._breach(probe)
        return declared or found[0]

    def result(self, check: str) -> Result:
        named, sentences, failures = [], [], []
        for name, probe in self.probes.items():
            found, declared = self._identify(name), self.capabilities.conventions.get(name, "")
            if broken := self._breach(probe):
                inputs = {"convention": name, "declared": declared}
                failures.append(failure(check, broken, inputs, shown=probe.witness))
            if found and not isinstance(found, Broken):
                choice, answer = found
                sentences.append(probe.choices[choice].format(answer))
                named.append(
                    FoundConvention(
                        name=name,
                        choice=choice,
                        meaning=sentences[-1].removesuffix("."),
                        declared=declared == choice,
                        witness=probe.witness,
                        answer=as_data(answer),
                    )
                )
        passed = Result(id=check, verdict="pass", summary=" ".join(filter(None, sentences)))
        if not named:
            passed = Result(id=check, verdict="skip", summary=_OUT_OF_REACH)
        result = min(failures, key=lambda found: found.verdict != "fail", default=passed)
        return result.model_copy(update={"conventions": named, "cases": len(self.probes)})

    def _identify(self, name: str) -> tuple[str, Any] | Broken | None:
        """None where the subject has declared that it does not take the probe's input."""
        if name not in self._found:
            try:
                self._found[name] = self.probes[name].identify(self.f)
            except Broken as broken:
                self._found[name] = broken
            except PastItsLimit:
                self._found[name] = None
        return self._found[name]

    def _breach(self, probe: Probe) -> Broken | None:
        found = self._identify(probe.name)
        if found is None or isinstance(found, Broken):
            return found
        declared = self.capabilities.conventions.get(probe.name)
        named = [FoundConvention(name=probe.name, choice=found[0])]
        breach = first_breach({probe.name: declared} if declared else {}, named)
        return breach and Broken(f"convention-{probe.name}", breach.summary, found[0], declared)
