"""Writes the catalogue's reference pages and the JSON Schemas:  python docs/generate.py"""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from enew.estimators.spec.formula import FORMULAS
from enew.findings.baseline import Baseline
from enew.properties import catalogue
from enew.properties.procedures.catalogue import SECTIONS
from enew.properties.procedures.procedure import Procedure
from enew.properties.records.audit import Audit
from enew.properties.records.run import Run, Topic
from enew.reports.words import BOOK
from enew.subjects import protocol
from enew.worker.declarations import USUAL_INPUTS

FORMATS: dict[str, Any] = {
    "run": Run,
    "audit": Audit,
    "baseline": Baseline,
    "protocol": protocol.Message,
}
ANSWERS = {
    "splits": "pairs (train, test)",
    "split": "(train, test)",
    "rows": "the indices of rows",
    "number": "a number",
}


class WithSpelledFloats(GenerateJsonSchema):
    def float_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [{"type": "number"}, {"enum": ["NaN", "Infinity", "-Infinity"]}]}

    def model_schema(self, schema: Any) -> dict[str, Any]:
        """pydantic could add the fields' docstrings, but would read the source at every start."""
        generated = super().model_schema(schema)
        for name, text in field_docstrings(schema["cls"]).items():
            if name in generated["properties"]:
                generated["properties"][name].setdefault("description", text)
        return generated


def field_docstrings(model: type) -> dict[str, str]:
    found = {}
    for each in (base for base in reversed(model.__mro__) if base.__module__.startswith("enew")):
        body = ast.parse(inspect.getsource(each)).body[0].body  # type: ignore[attr-defined]
        for field, after in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[ast.unparse(field.target)] = inspect.cleandoc(ast.literal_eval(after.value))
    return found


def schema(format: Any) -> dict[str, Any]:
    generated = TypeAdapter(format).json_schema(schema_generator=WithSpelledFloats)
    return {"$schema": WithSpelledFloats.schema_dialect, **generated}


def cell(text: str) -> str:
    return text.replace("|", r"\|").replace("*", r"\*")


def code(names: Iterable[str], separator: str = ", ") -> str:
    return separator.join(f"`{name}`" for name in names)


def table(title: str, columns: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    header = list(columns)
    yield f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}"
    yield from (f"| {' | '.join(map(cell, row))} |" for row in rows)


def opening(title: str, *paragraphs: str) -> str:
    return "\n\n".join([f"# {title}", "<!-- Written by docs/generate.py. -->", *paragraphs])


def call(id: str) -> str:
    return f"`f({', '.join(catalogue.signature(id))})`"


def described(topic: Topic) -> str:
    equation = f" Equation {topic.equation}." if topic.equation else ""
    return f"{topic.title}. {topic.statement}".strip() + equation


def formula_row(topics: list[Topic]) -> list[str]:
    """The first of several forms that are made alike stands for them all."""
    topic, *alike = topics
    formula = FORMULAS[topic.id]
    names = code((topic.id, *topic.aliases))
    names += f". Likewise {code(other.id for other in alike)}" if alike else ""
    kinds = [str(each) for each in formula.domain.inputs if each.name in formula.signature]
    called = f"{call(topic.id)} on {code(kinds if len(set(kinds)) > 1 else kinds[:1])}"
    if optional := [each.name for each in formula.parameters if each.optional]:
        called += f". It may also take {code(optional)}"
    conventions = (
        f" `{each.name}`: {' / '.join(each.choices)}."
        for each in formula.conventions
        if len(each.choices) > 1
    )
    return [names, called, described(topic) + "".join(conventions)]


def formulas() -> Iterator[str]:
    yield opening(
        "Formulas",
        "These are the metrics that `--as` can name. `enew explain ID` shows one in full, with its "
        "equation, source, known mistakes and checks. After a definition come its "
        "[conventions](verdicts.md#conventions), with enew's own choice first.",
        "After each signature come the kinds of its inputs, in order, or one kind for them all. "
        "`real[n, members]` is an array of real numbers of that shape, where n counts the rows. "
        "The [kinds of input](../own-metrics.md#inputs) are those of your own formulas, and "
        "[Checking a function](../checking.md#how-the-function-is-called) has the layouts of "
        f"curves, masks and detections. Equations are numbered as in {BOOK}.",
    )
    sections: dict[str, dict[object, list[Topic]]] = {}
    for id, topic in catalogue.topics().items():
        if id in FORMULAS:
            form = id.partition(":")[2]
            rows = sections.setdefault(topic.section, {})
            key = (form, topic.latex, call(id), FORMULAS[id].domain.inputs) if form else id
            rows.setdefault(key, []).append(topic)
    for section, rows in sections.items():
        yield from table(
            section, ("`--as`", "Called as", "Definition"), map(formula_row, rows.values())
        )
    usual = (
        (f"`{name}`", code(f"{argument}: {kind}" for argument, kind in inputs.items()))
        for name, inputs in USUAL_INPUTS.items()
    )
    yield from table("Short names for inputs", ("`inputs` in `enew.formula`", "Stands for"), usual)


def procedure_entry(procedure: Procedure) -> Iterator[str]:
    yield f"\n### {procedure.id}\n\n{procedure.title}. {cell(procedure.statement)}"
    if not procedure.signature:
        return
    gives = procedure.gives
    answer = ANSWERS[gives] if isinstance(gives, str) else f"({', '.join(gives)})"
    yield f"\n- Called as {call(procedure.id)}, and returns {answer}."
    for probe in procedure.probes:
        yield f"- Convention `{probe.name}`: {code(probe.choices, ' / ')}."
    if laws := dict.fromkeys(law.id for family in procedure.families for law in family.laws):
        yield f"- Laws: {code(laws)}."


def procedures() -> Iterator[str]:
    yield opening(
        "Procedures",
        "A procedure is code around a metric: a splitter, a resampler, a test or a whole pipeline. "
        "Name one with `--as`. [Checking a procedure](checking-procedures.md) has examples and "
        "explains the conventions, and [Laws](laws.md#laws) says what each law asks. Pipelines are "
        "covered in [Checking a study](../studies.md) and [Wrapped pipelines](pipelines.md).",
    )
    for section, members in SECTIONS.items():
        yield f"\n## {section}"
        for procedure in members:
            yield from procedure_entry(procedure)


def claims() -> Iterator[str]:
    yield opening(
        "Claims",
        "A claim is a statement of the theory, which `enew check reference` verifies on enew's own "
        "estimators. `--only ID` checks one, and `enew explain ID` shows its equation. A tendency "
        "holds in its named scenario, and is shown with a counterexample. A wrong form is a false "
        "version of a claim, which enew refutes.",
        f"Equations are numbered as in {BOOK}. The wrong forms are not the book's.",
    )
    sections: dict[str, list[list[str]]] = {}
    for id, topic in catalogue.topics().items():
        if id not in FORMULAS and topic.kind != "procedure":
            row = [code((id, *topic.aliases)), topic.kind, described(topic)]
            sections.setdefault(topic.section, []).append(row)
    for section, rows in sections.items():
        yield from table(section, ("Id", "Kind", "Statement"), rows)


def laws() -> Iterator[str]:
    yield opening(
        "Laws and input families",
        "A check's id is `FORMULA/LAW/FAMILY`. The law is what must be true, and the family is the "
        "sort of input on which enew tries it.",
    )
    for title, texts in (("Laws", catalogue.laws()), ("Input families", catalogue.families())):
        rows = ((f"`{id}`", text) for id, text in sorted(texts.items()))
        yield from table(title, ("Id", "Meaning"), rows)


def pages() -> dict[str, str]:
    """The text of each page under reference/ that comes from the catalogue, by its file name."""
    return {
        f"{page.__name__}.md": "\n".join(page()) + "\n"
        for page in (formulas, procedures, claims, laws)
    }


if __name__ == "__main__":
    docs = Path(__file__).parent
    for name, text in pages().items():
        (docs / "reference" / name).write_text(text, encoding="utf-8")
    for name, format in FORMATS.items():
        (docs / "schemas" / f"{name}.json").write_text(json.dumps(schema(format), indent=1) + "\n")
