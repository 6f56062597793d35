"""Subjects declared in TOML: Python snippets, made into functions and streaming classes."""

import ast
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from string import Template
from textwrap import indent
from typing import Any

from packaging.specifiers import SpecifierSet
from pydantic import ValidationError

from enew.properties import catalogue
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.records.base import Record
from enew.properties.records.errors import UsageError, first_problem
from enew.properties.records.subject import DeclaredDomain, Precision

_OPTIONS = ("threshold", "num_classes", "output_weight")


class Snippets(Record):
    """One or more implementations. ``$name`` and ``$average`` are filled in for each."""

    formula: str = ""
    name: str = ""
    formulas: dict[str, str] = {}
    """Several formulas that are called alike, each with the library's name for it."""
    averages: tuple[str, ...] = ()
    label: str = ""
    call: str = ""
    new: str = ""
    update: str = ""
    compute: str = ""
    reset: str = ""
    merge: str = ""
    zero_division: str | int | None = None
    """The library's default, where the snippets pass this option on."""
    since: str = ""
    until: str = ""
    """The first release that has it, and the first that no longer does."""
    precision: Precision | None = None
    conventions: dict[str, str | int] = {}
    accepts: tuple[str, ...] = ()
    tolerance: float | None = None
    scale: float = 1
    max_rows: int | None = None
    domain: DeclaredDomain = ()
    may_refuse: bool = False
    parameters: dict[str, float | int] = {}
    excludes: dict[str, str] = {}

    def renamed(self, id_of: Callable[[str], str]) -> "Snippets":
        named = self.formulas or {self.formula: self.name}
        formulas = named if self.averages else {id_of(key): name for key, name in named.items()}
        return self.model_copy(update={"formulas": formulas})

    def each(self) -> Iterator["Snippets"]:
        for formula, name in (self.formulas or {self.formula: self.name}).items():
            for average in self.averages or [""]:
                code = {
                    part: Template(getattr(self, part)).safe_substitute(name=name, average=average)
                    for part in ("call", "new", "update", "compute")
                }
                id = catalogue.formula_id(f"{formula}:{average}" if average else formula)
                yield self.model_copy(update={**code, "formula": id, "name": name})


class Known(Record):
    """Findings that have been confirmed in some releases."""

    findings: tuple[str, ...]
    releases: str
    reason: str
    documented: bool = False
    """The library says that it behaves so, which makes a failure a warning."""

    def covers(self, version: str) -> bool:
        return bool(version) and SpecifierSet(self.releases).contains(version, prereleases=True)


class Adapter(Record):
    distribution: str
    """What to give to pip install."""
    name: str = ""
    """What reports and baselines call the subject. By default, the file's name."""
    library: str = ""
    """The module whose ``__version__`` counts. By default, the file's name."""
    setup: str = ""
    metrics: str = ""
    """Python that lists the library's metrics, or maps each to its several names."""
    stream: dict[str, str] = {}
    """The update, compute, reset and merge of the implementations that have ``new``."""
    excludes: dict[str, str] = {}
    implementation: tuple[Snippets, ...]
    known: tuple[Known, ...] = ()

    def each(self) -> Iterator[Snippets]:
        for snippets in self.implementation:
            shared = self.stream if snippets.new else {}
            given = snippets.model_dump(exclude_unset=True)
            excludes = self.excludes | snippets.excludes
            yield from Snippets.model_validate({**shared, **given, "excludes": excludes}).each()

    def calls(self, name: str) -> bool:
        """Some snippet uses this name, whether it is written as_a_function or AsAClass."""
        return name.replace("_", "").lower() in self._words

    @cached_property
    def _words(self) -> set[str]:
        code = " ".join(f"{s.name} {s.call} {s.new}" for s in self.each())
        return set(re.findall(r"[\w-]+", code.replace("_", "").lower()))

    @property
    def preamble(self) -> str:
        return f"import numpy as np\n{self.setup.strip()}\n"


def read(path: Path, id_of: Callable[[str], str] = str) -> Adapter:
    """``id_of`` gives the id for a name that may be that of a user's formula."""
    try:
        adapter = Adapter.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        named = tuple(snippets.renamed(id_of) for snippets in adapter.implementation)
        adapter = adapter.model_copy(update={"implementation": named})
        for snippets in adapter.each():
            ast.parse(adapter.preamble + source(snippets, "subject"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, SyntaxError) as error:
        raise UsageError(f"cannot read the subject {path}: {error}") from error
    except ValidationError as error:
        raise UsageError(f"cannot read the subject {path}: {first_problem(error)}") from error
    return adapter.model_copy(update={"library": adapter.library or path.stem})


def declarations(snippets: Snippets) -> dict[str, Any]:
    kept = {"formula", "label", "precision", "conventions", "accepts", "excludes"}
    kept |= {"tolerance", "scale", "max_rows", "domain", "may_refuse", "parameters"}
    return snippets.model_dump(include=kept) | {"call": snippets.name, "adapted": True}


def source(snippets: Snippets, name: str) -> str:
    """Python that defines ``name`` with the formula's signature and the options it uses."""
    code = "\n".join((snippets.call, snippets.new, snippets.update, snippets.compute))
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    signature = [n for n in catalogue.signature(snippets.formula) if n not in snippets.parameters]
    if "threshold" in used and signature[1] == "y_pred" and "threshold" not in signature:
        signature[1] = "y_score"
    if is_pipeline(snippets.formula):
        signature[2:2] = [name for name in ("groups", "time") if name in used]
    options = [option for option in _OPTIONS if option in used and option not in signature]
    if "zero_division" in used:
        options.append(f"zero_division={snippets.zero_division!r}")
    weights = ["sample_weight=None"] if "sample_weight" in used else []
    if snippets.call:
        return _function(name, [*signature, *options, *weights], f"return {snippets.call.strip()}")
    columns = catalogue.columns().get(snippets.formula, 2)
    return _class(
        name, snippets, [*signature[:columns], *weights], [*signature[columns:], *options]
    )


def _function(name: str, parameters: list[str], *body: str) -> str:
    return f"def {name}({', '.join(parameters)}):\n" + indent("\n".join(body), "    ") + "\n"


def _class(name: str, snippets: Snippets, columns: list[str], options: list[str]) -> str:
    kept = [
        option
        for option in options
        if re.search(rf"\b{option}\b", snippets.update) and "=" not in option
    ]
    state = ", ".join(["metric", *kept])
    recall = f"{state} = {', '.join(f'self.{part}' for part in ['metric', *kept])}"
    stored = [f"self.metric = {snippets.new.strip()}", *(f"self.{o} = {o}" for o in kept)]
    methods = [
        _function("__init__", ["self", *options], *stored),
        _function("update", ["self", *columns], recall, snippets.update.strip()),
        _function("compute", ["self"], "metric = self.metric", f"return {snippets.compute}"),
    ]
    if snippets.reset:
        methods.append(_function("reset", ["self"], "metric = self.metric", snippets.reset))
    if snippets.merge:
        both = "metric, other = self.metric, other.metric"
        methods.append(_function("merge", ["self", "other"], both, snippets.merge))
    return f"class {name}:\n" + indent("\n".join(methods), "    ")
