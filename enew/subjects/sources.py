"""What a subject's name refers to, in a form that can be sent to another process."""

import inspect
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from enew import subjects
from enew.properties import catalogue
from enew.properties.records.errors import UsageError, unknown
from enew.subjects import adapters
from enew.subjects.adapters import Adapter
from enew.worker.declarations import Subject

REFERENCE = "reference"


@dataclass(frozen=True)
class Source:
    name: str = field(compare=False)
    spec: str = field(compare=False, default="")
    command: tuple[str, ...] = field(compare=False, default=())
    """What starts its worker. Empty for a subject that runs in this process."""
    target: dict[str, Any] | None = field(compare=False, default=None)
    """What a Python worker is to load. None for the reference and for exec: subjects."""
    formula: str | None = field(compare=False, default=None)
    adapters: tuple[Adapter, ...] = field(compare=False, default=())
    folder: str = field(compare=False, default_factory=os.getcwd)
    key: str = field(default_factory=lambda: uuid4().hex)
    """Sources compare by this alone, so that each run loads the subject afresh."""

    @property
    def is_reference(self) -> bool:
        return self.spec == REFERENCE

    @property
    def is_local(self) -> bool:
        """It is an object of this process, which no other can call."""
        return not self.command and not self.is_reference


def source_of(subject: object, formula: str | None = None, python: str | None = None) -> Source:
    formula = formula and catalogue.formula_id(formula)
    if not isinstance(subject, str):
        if python:
            raise UsageError("another Python cannot be given an object: name it as 'module:name'")
        name = subject.name if isinstance(subject, Subject) else _name_of(subject)
        return Source(name, target={"object": subject, "formula": formula})
    if subject == REFERENCE:
        return Source(REFERENCE, REFERENCE, formula=formula)
    if subject.startswith("exec:"):
        return Source(subject, subject, _words(subject.removeprefix("exec:")), formula=formula)
    worker = _worker(python)
    files = [Path(subject)] if subject.endswith(".toml") else subjects.built_in().get(subject)
    if files:
        declared = tuple(map(adapters.read, files))
        return Source(files[0].stem, subject, worker, _adapted(declared), formula, declared)
    if ":" in subject:
        return Source(subject, subject, worker, _named(subject) | {"formula": formula})
    if subject in (registered := subjects.registered()):
        target = _named(registered[subject]) | {"formula": None}
        return Source(subject, subject, worker, target, formula)
    if subject.endswith(".py"):
        raise UsageError(f"name a function in the file, as in {subject}:FUNCTION --as FORMULA")
    raise unknown("subject", subject, [REFERENCE, *subjects.built_in(), *registered])


def _name_of(target: Any) -> str:
    target = getattr(target, "func", target)
    named = target if hasattr(target, "__qualname__") else type(target)
    return f"{named.__module__}:{named.__qualname__}"


def _words(command: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise UsageError(f"cannot read the command {command!r}: {error}") from error
    if not words:
        raise UsageError("exec: needs a command, as in 'exec:node worker.js'")
    return words


def _worker(python: str | None) -> tuple[str, ...]:
    executable = shutil.which(python) if python else sys.executable
    if not executable:
        raise UsageError(f"--python: there is no program {python!r}")
    return os.path.abspath(executable), os.path.dirname(inspect.getfile(Subject))


def _named(spec: str) -> dict[str, Any]:
    place, _, name = spec.rpartition(":")
    if not place.endswith(".py"):
        return {"module": place, "name": name}
    if not os.path.isfile(place):
        raise UsageError(f"there is no file {place}")
    return {"file": os.path.abspath(place), "name": name}


def _adapted(declared: tuple[Adapter, ...]) -> dict[str, Any]:
    each = [snippets for adapter in declared for snippets in adapter.each()]
    code = [adapter.preamble for adapter in declared]
    code += [adapters.source(snippets, f"_subject_{i}") for i, snippets in enumerate(each)]
    return {
        "source": "\n".join([*code, f"import {declared[0].library}"]),
        "library": declared[0].library,
        "entries": [
            {
                "name": f"_subject_{i}",
                "releases": [s.since, s.until],
                "declared": adapters.declarations(s),
            }
            for i, s in enumerate(each)
        ],
    }
