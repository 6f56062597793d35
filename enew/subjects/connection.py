"""A loaded subject: its implementations, whether they run here or in a worker."""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from enew.estimators.spec.formula import FORMULAS, aliases
from enew.properties import catalogue
from enew.properties.metrics.families.representations import REPRESENTATIONS
from enew.properties.records.errors import UsageError, first_problem, unknown
from enew.properties.records.run import SubjectInfo
from enew.properties.records.subject import Answer, Arguments, Capabilities, Raised, Step
from enew.subjects.channel import Channel
from enew.subjects.protocol import Greeting, Reply
from enew.subjects.sources import Source
from enew.worker.declarations import Subject
from enew.worker.host import Host
from enew.worker.wire import PROTOCOL

Send = Callable[[dict[str, Any], float], dict[str, Any]]

_METRIC_SECONDS = 10.0
_PROCEDURE_SECONDS = 30.0
_SECONDS_PER_CALL = 1.0
_SECONDS_PER_VALUE = 1e-5


class Remote:
    """An ``Implementation`` behind the worker protocol."""

    def __init__(
        self, capabilities: Capabilities, send: Send, features: Sequence[str], native: bool
    ) -> None:
        self.capabilities = capabilities.model_copy(
            update={"formula": catalogue.formula_id(capabilities.formula)}
        )
        self.native = native
        self._address = {"formula": capabilities.formula, "label": capabilities.label}
        self._send, self._batches = send, "calls" in features
        self._patience = (
            _METRIC_SECONDS if self.capabilities.formula in FORMULAS else _PROCEDURE_SECONDS
        )
        self._quickest: float | None = None

    def call(self, arguments: Arguments, *, timeout: float | None = None) -> Answer:
        request = {"op": "call", "arguments": dict(arguments)}
        return self._answer(request, timeout or self._timeout(_values(arguments)))

    def call_each(self, calls: Sequence[Arguments]) -> list[Answer]:
        if not self._batches:
            return [self.call(arguments) for arguments in calls]
        request = {**self._address, "op": "calls", "calls": [dict(call) for call in calls]}
        reply = self._send(request, self._patience + _SECONDS_PER_CALL * len(calls))
        return [_answer(each, 0) for each in reply.get("replies") or [reply] * len(calls)]

    def stream(self, options: Arguments, steps: Sequence[Step]) -> Answer:
        request = {"op": "stream", "options": dict(options), "steps": list(map(vars, steps))}
        values = sum(step.times * (1000 + _values(step.arguments or {})) for step in steps)
        return self._answer(request, self._timeout(values))

    def _timeout(self, values: int) -> float:
        return self._patience + _SECONDS_PER_VALUE * values

    def _answer(self, request: dict[str, Any], timeout: float) -> Answer:
        started = time.perf_counter()
        reply = self._send(self._address | request, timeout)
        seconds = time.perf_counter() - started
        answer = _answer(reply, seconds)
        if (
            answer.raised
            and answer.raised.type == "Timeout"
            and self.capabilities.formula in FORMULAS
        ):
            # It is known to hang, so the next hang need not cost as much.
            self._patience = min(self._patience, 2 + 200 * (self._quickest or 0))
        elif not answer.raised:
            self._quickest = min(self._quickest or seconds, seconds)
        return answer


def _values(arguments: Arguments) -> int:
    return sum(len(value) for value in arguments.values() if hasattr(value, "__len__"))


def _answer(data: dict[str, Any], seconds: float) -> Answer:
    reply = Reply.model_validate(data)
    raised = Raised(**vars(reply.error)) if reply.error else None
    return Answer(reply.value, raised, tuple(reply.mutated), reply.seconds or seconds)


@dataclass(frozen=True)
class Connection:
    info: SubjectInfo
    implementations: dict[str, Remote]
    """By ``Offer.key``."""
    close: Callable[[], None]


def connect(source: Source) -> Connection:
    signatures = {name: catalogue.signatures()[id] for name, id in aliases().items()}
    hello: dict[str, Any] = {"op": "hello", "protocol": PROTOCOL}
    target = _reference() if source.is_reference else source.target
    if target:
        hello |= {"target": target, "signatures": signatures | catalogue.signatures()}
    if not source.command:
        host = Host()
        return _connection(source, host.handle(hello), lambda r, _: host.handle(r), lambda: None)
    channel = Channel(list(source.command), hello, source.folder, source.key)
    try:
        return _connection(source, channel.greet(), channel.send, channel.close)
    except BaseException:
        channel.close()
        raise


def _reference() -> dict[str, Any]:
    from importlib.metadata import version

    from enew.properties.procedures.reference import ESTIMATORS

    functions = {id: formula.fast for id, formula in FORMULAS.items()}
    subject = Subject(
        "reference",
        functions | ESTIMATORS,
        version("enew"),
        precision=dict.fromkeys(FORMULAS, "float64"),
        conventions={id: formula.choices for id, formula in FORMULAS.items()},
        accepts=("lists", "uint8", "int32", "float32", "bool"),
    )
    return {"object": subject, "formula": None}


def _connection(
    source: Source, reply: dict[str, Any], send: Send, close: Callable[[], None]
) -> Connection:
    greeting = _greeting(source, reply)
    native = source.is_reference or source.target is not None
    offers = greeting.implementations
    if not native:
        offers = [capabilities.model_copy(update={"adapted": True}) for capabilities in offers]
    remotes = [Remote(capabilities, send, greeting.features, native) for capabilities in offers]
    remotes = [
        remote for remote in remotes if source.formula in (None, remote.capabilities.formula)
    ]
    if not remotes:
        raise UsageError(f"{source.name} does not offer {source.formula or 'any formula'}")
    _validate(source, [remote.capabilities for remote in remotes])
    named = greeting.name if source.spec == source.name and ":" in source.spec else ""
    info = SubjectInfo(
        name=named or source.name,
        version=greeting.version,
        spec=source.spec,
        runtime=greeting.runtime,
        calls={remote.capabilities.key: remote.capabilities.call for remote in remotes},
        not_tested=[] if source.is_reference else _not_tested(remotes),
    )
    return Connection(info, {remote.capabilities.key: remote for remote in remotes}, close)


def _greeting(source: Source, reply: dict[str, Any]) -> Greeting:
    if error := reply.get("error"):
        kind, message = error.get("type", "Error"), error.get("message", "")
        if kind == "ModuleNotFoundError" and source.adapters:
            install = f"{source.command[0]} -m pip install {source.adapters[0].distribution}"
            raise UsageError(f"{source.name} is not installed ({message}). Run: {install}")
        cause = message if kind in ("LoadError", "Crash", "Timeout") else f"{kind}: {message}"
        raise UsageError(f"cannot load {source.name}: {cause}")
    if reply.get("protocol") != PROTOCOL:
        spoken = reply.get("protocol")
        raise UsageError(f"{source.name} speaks protocol {spoken!r}, and enew speaks {PROTOCOL}")
    try:
        return Greeting.model_validate(reply)
    except ValidationError as error:
        raise UsageError(f"{source.name} is declared wrongly: {first_problem(error)}") from error


def _validate(source: Source, offers: list[Capabilities]) -> None:
    for key, count in Counter(capabilities.key for capabilities in offers).items():
        if count > 1:
            raise UsageError(f"{source.name} offers {key} twice: give one of them a label")
    for capabilities in offers:
        if not re.fullmatch(r"[\w.-]*", capabilities.label):
            raise UsageError(
                f"the label {capabilities.label!r} may hold only letters, digits, . _ and -"
            )
        for form in set(capabilities.accepts) - set(REPRESENTATIONS):
            raise unknown("representation", form, REPRESENTATIONS)


def _not_tested(remotes: list[Remote]) -> list[str]:
    metrics = [remote.capabilities for remote in remotes if remote.capabilities.formula in FORMULAS]
    unweighted = [
        capabilities.key for capabilities in metrics if "sample_weight" not in capabilities.takes
    ]
    notes = []
    if unweighted:
        which = "its metrics" if len(unweighted) == len(metrics) else ", ".join(unweighted)
        notes.append(f"Weights were not tried on {which}, for want of a sample_weight argument.")
    if metrics and not remotes[0].native:
        notes.append("Other types and shapes of input cannot be sent to a program as JSON.")
    return notes
