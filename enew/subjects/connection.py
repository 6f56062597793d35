"""A loaded subject: its implementations, whether they run here or in a worker."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pydantic import ValidationError

from enew.estimators.spec.formula import FORMULAS, aliases
from enew.properties import catalogue
from enew.properties.engine.calls import SMALL
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.families.representations import REPRESENTATIONS
from enew.properties.metrics.users.formula import UserFormula, built_in, formula_from
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.records.conditions import SIZES
from enew.properties.records.errors import UsageError, first_problem, unknown
from enew.properties.records.run import SubjectInfo
from enew.properties.records.subject import Capabilities
from enew.subjects import limits
from enew.subjects.caveats import not_tested
from enew.subjects.channel import Channel
from enew.subjects.protocol import PythonGreeting
from enew.subjects.remote import Remote, Send, values_in
from enew.subjects.source import Source, registered_formula
from enew.subjects.tracer import Tracer
from enew.worker.declarations import Subject
from enew.worker.host import Host
from enew.worker.wire import PROTOCOL


@dataclass(frozen=True)
class Connection:
    info: SubjectInfo
    implementations: dict[str, Remote]
    """By ``Capabilities.key``."""
    tracers: dict[str, Tracer]
    """For those that are Python in the user's own files."""
    formulas: list[UserFormula]
    close: Callable[[], None]


class FormulaCode(NamedTuple):
    formula: UserFormula
    code: dict[str, Remote]


def connect(source: Source) -> Connection:
    with ExitStack() as workers:
        own = {
            each.name: connect_formula(replace(each, key=source.key), workers)
            for each in source.own
        }
        greeting, send = _greet(source, workers)
        for id in dict.fromkeys(offer.formula for offer in greeting.implementations):
            if id in greeting.own_formulas and source.target:
                own[id] = connect_formula(
                    replace(source, target=source.target | {"own": id}), workers
                )
            elif id not in own and not catalogue.is_built_in(id):
                if not (registered := registered_formula(id)):
                    raise unknown("formula", id, [*catalogue.signatures().keys() - {id}])
                own[id] = connect_formula(registered, workers)
        remotes, tracers = _remotes(source, greeting, send, own)
        named = greeting.name if source.spec == source.name and ":" in source.spec else ""
        covered = {
            metric: any(map(source.adapters[0].calls, names))
            for metric, names in sorted(greeting.metrics.items())
        }
        info = SubjectInfo(
            name=named or source.name,
            version=greeting.version,
            spec=source.spec,
            runtime=greeting.runtime,
            file=greeting.file and os.path.relpath(greeting.file, source.folder),
            calls={
                key: "" if source.is_reference else remote.capabilities.call
                for key, remote in remotes.items()
            },
            names={
                remote.capabilities.formula: name
                for remote in remotes.values()
                if (name := source.asked_as or remote.offered_as) != remote.capabilities.formula
            },
            scanned=source.scanned,
            not_tested=[]
            if source.is_reference
            else [*source.notes, *not_tested(list(remotes.values()), covered, tracers)],
            library_metrics=covered,
        )
        formulas = [each.formula for each in own.values()]
        return Connection(info, remotes, tracers, formulas, workers.pop_all().close)


def connect_formula(source: Source, workers: ExitStack) -> FormulaCode:
    """Load a user's formula, and put it in the registry."""
    greeting, send = _greet(source, workers)
    assert greeting.declaration
    if catalogue.is_a_procedure(greeting.declaration.id):
        raise UsageError(
            f"enew has a procedure called {greeting.declaration.id}. Choose another id"
        )
    formula = formula_from(greeting.declaration)
    formula.declare()
    code = {each.label: Remote(each, send, (), True) for each in greeting.implementations}
    return FormulaCode(formula, code)


def _with_aliases(by_id: Mapping[str, object]) -> dict[str, object]:
    """A subject may name a formula by any of its names."""
    return {**{name: by_id[id] for name, id in aliases().items() if id in by_id}, **by_id}


def _greet(source: Source, workers: ExitStack) -> tuple[PythonGreeting, Send]:
    hello: dict[str, Any] = {"op": "hello", "protocol": PROTOCOL}
    target = _reference() if source.is_reference else source.target
    if target and source.is_a_study:
        scratch = TemporaryDirectory(prefix="enew-study-", ignore_cleanup_errors=True)
        target = target | {"scratch": workers.enter_context(scratch)}
    if target:
        named = target.get("formula")  # by --as, and then the only one
        signatures = {named: catalogue.signature(named)} if named else catalogue.signatures()
        hello |= {
            "target": target,
            "signatures": _with_aliases(signatures),
            "columns": _with_aliases(catalogue.columns()),
        }
    reply, send = start(source, hello, workers)
    return _greeting(source, reply), send


def start(source: Source, hello: dict[str, Any], workers: ExitStack) -> tuple[dict[str, Any], Send]:
    """The reply to ``hello``, and the way to ask more. ``workers`` ends the process, if any."""
    if source.command:
        channel = Channel(list(source.command), hello, source.folder, source.key)
        workers.callback(channel.close)
        reply, send = channel.greet(), channel.send
    else:
        host = Host()
        reply, send = host.handle(hello), partial(_send_here, host)
    if error := reply.get("error"):
        kind, message = error.get("type", "Error"), error.get("message", "")
        if kind == "ModuleNotFoundError" and source.adapters:
            install = f"{source.command[0]} -m pip install {source.adapters[0].distribution}"
            raise UsageError(f"{source.name} is not installed ({message}). Run: {install}")
        cause = message if kind in ("LoadError", "Crash", "Timeout") else f"{kind}: {message}"
        raise UsageError(f"cannot load {source.name}: {cause}")
    return reply, send


def _send_here(host: Host, request: dict[str, Any], timeout: float) -> dict[str, Any]:
    with limits.memory_limited_here() if values_in(request) > SMALL else nullcontext():
        return limits.within(timeout, partial(host.handle, request))


def _reference() -> dict[str, Any]:
    from importlib.metadata import version

    from enew.properties.procedures.reference import ESTIMATORS

    functions = {id: formula.fast for id, formula in built_in().items()}
    subject = Subject(
        "reference",
        functions | ESTIMATORS,
        version("enew"),
        precision=dict.fromkeys(built_in(), "float64"),
        conventions={id: formula.choices for id, formula in built_in().items()},
        accepts=("lists", "uint8", "int32", "float32", "bool", "uint8-scores", "close-scores"),
    )
    return {"object": subject, "formula": None}


def _remotes(
    source: Source, greeting: PythonGreeting, send: Send, own: dict[str, FormulaCode]
) -> tuple[dict[str, Remote], dict[str, Tracer]]:
    remotes = []
    tracers: dict[str, Tracer] = {}
    own_lines = [] if source.is_reference else greeting.own_lines
    for offer, lines in zip_longest(greeting.implementations, own_lines, fillvalue=None):
        assert offer
        if source.formula not in (None, catalogue.formula_id(offer.formula)):
            continue
        tracer = Tracer(lines or [], send, source.folder)
        code = own[offer.formula].code if offer.formula in own else {}
        remotes.append(_remote(source, offer, tracer.send, greeting, code))
        if lines:
            tracers[remotes[-1].capabilities.key] = tracer
    if not remotes:
        raise UsageError(f"{source.name} does not offer {source.formula or 'any formula'}")
    _validate(source, [remote.capabilities for remote in remotes])
    _link_forms(remotes)
    return {remote.capabilities.key: remote for remote in remotes}, tracers


def _remote(
    source: Source,
    offer: Capabilities,
    send: Send,
    greeting: PythonGreeting,
    code: dict[str, Remote],
) -> Remote:
    """``code`` is that of the user's own formula, if it is one."""
    native = source.is_reference or source.target is not None
    takes = offer.takes
    if "reference" in code and "sample_weight" not in code["reference"].capabilities.takes:
        takes = tuple(name for name in takes if name != "sample_weight")
    update = {"takes": takes, "adapted": offer.adapted or not native, **source.declared}
    update["is_reference"] = source.is_reference
    remote = Remote(offer.model_copy(update=update), send, greeting.features, native)
    remote.users_code = code
    return remote


def _link_forms(remotes: list[Remote]) -> None:
    """Each further form of a formula is held against the first."""
    firsts: dict[str, Remote] = {}
    for remote in remotes:
        remote.first_form = firsts.get(remote.capabilities.formula)
        firsts.setdefault(remote.capabilities.formula, remote)


def _greeting(source: Source, reply: dict[str, Any]) -> PythonGreeting:
    if reply.get("protocol") != PROTOCOL:
        spoken = reply.get("protocol")
        raise UsageError(f"{source.name} speaks protocol {spoken!r}, and enew speaks {PROTOCOL}")
    try:
        return PythonGreeting.model_validate(reply)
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
        formula = FORMULAS.get(capabilities.formula)
        if capabilities.scale != 1 and (not formula or formula.shape == "curve"):
            raise UsageError(f"{capabilities.key} cannot have a scale: it gives no plain numbers")
        names = [each.name for each in formula.parameters] if formula else []
        for name in set(capabilities.parameters) - set(names):
            raise unknown(f"parameter of {capabilities.formula}", name, names)
        _require_known_names(capabilities)
        if capabilities.tolerance and not formula and len(offers) == 1:
            raise UsageError(f"{capabilities.key} takes no tolerance, which is for metrics")
        for form in set(capabilities.accepts) - set(REPRESENTATIONS):
            raise unknown("representation", form, REPRESENTATIONS)


def _require_known_names(capabilities: Capabilities) -> None:
    """A condition on a name that no input has would hold for every input."""
    if capabilities.domain and is_pipeline(capabilities.formula):
        raise UsageError(f"{capabilities.key} takes no domain: give it your own rows with --data")
    known = [*catalogue.signature(capabilities.formula), *capabilities.takes]
    if capabilities.formula in FORMULAS:
        known += [*SIZES, Caller(FORMULAS[capabilities.formula], capabilities).output_name]
    else:
        known = [*(name for name in known if name not in ("statistic", "learner")), "rows"]
    for condition in capabilities.conditions:
        for name in set(condition.names) - set(known):
            raise UsageError(
                f"the domain of {capabilities.key} cannot name {name!r}. It can name: "
                + ", ".join(dict.fromkeys(known))
            )
