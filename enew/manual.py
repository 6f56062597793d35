"""The catalogue as text, for 'enew list' and 'enew explain'."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from enew import subjects
from enew.estimators.spec.formula import FORMULAS, Formula, aliases
from enew.properties import catalogue
from enew.properties.metrics import causes
from enew.properties.metrics.families.family import FAMILIES
from enew.properties.metrics.laws.scope import laws_on
from enew.properties.metrics.users.formula import NAMED_LAWS, UserFormula, laws_of
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError, unknown
from enew.properties.records.run import Topic
from enew.properties.records.subject import Capabilities
from enew.properties.theory.registry import CLAIMS
from enew.reports import files
from enew.reports.explanation import of_fault
from enew.reports.faults import SharedFault
from enew.reports.plain_math import as_text
from enew.reports.views import views
from enew.reports.words import BOOK
from enew.subjects.sources import REFERENCE, own_formula

_WIDTH = 100


def _row(name: str, text: str, indent: int = 30) -> str:
    start = (f"  {name}  " if name else "").ljust(indent)
    return _filled(text or " ", start, " " * indent)


def _signature(id: str) -> str:
    return f"f({', '.join(catalogue.signature(id))})"


def listing() -> str:
    names = [REFERENCE, *subjects.built_in(), *subjects.registered()]
    lines = ["Subjects", _row("", ", ".join(names), 2), "", "Formulas, for --as"]
    topics = catalogue.topics()
    forms: dict[str, list[str]] = {}
    for id in filter(catalogue.signatures().__contains__, topics):
        forms.setdefault(id.partition(":")[0], []).append(id)
    for stem, ids in forms.items():
        id, *others = sorted(ids, key=stem.__ne__)
        also = [
            *(FORMULAS[id].aliases if id in FORMULAS else ()),
            *(o[len(stem) :] for o in others),
        ]
        lines.append(_row(id, _signature(id) + (f"; also {', '.join(also)}" if also else "")))
    lines += [_row(id, f"from {place}") for id, place in subjects.formulas().items()]
    lines += ["", "Claims, checked on the reference"]
    lines += [
        _row(id, f"{topic.title} ({topic.kind})")
        for id, topic in topics.items()
        if id not in catalogue.signatures()
    ]
    for title, described in (("Laws", catalogue.laws()), ("Input families", catalogue.families())):
        lines += ["", title, *(_row(id, text) for id, text in sorted(described.items()))]
    return "\n".join(lines)


def explanation(id: str, run: Path | None = None) -> str:
    """Explain each part of FORMULA/LAW/FAMILY, a name that is any one of those, or a finding.

    ``run`` is a saved run, which may hold the finding with its evidence.
    """
    found = list(_in_the_run(id, run)) if run else []
    try:
        return "\n\n".join([*_from_the_catalogue(id), *found])
    except UsageError:
        if not found:
            raise
        return "\n\n".join(found)


def _in_the_run(id: str, run: Path) -> Iterator[str]:
    for view in views([files.load(run)]):
        if finding := view.findings.get(id):
            scripts = f"{(run if run.is_dir() else run.parent) / 'repro'}{os.sep}"
            yield "\n".join(
                [f"As found in {run}:", *of_fault(view, SharedFault([finding]), scripts)]
            )


def _from_the_catalogue(id: str) -> Iterator[str]:
    if own := own_formula(id if ".py:" in id else CheckId.of(id).topic):
        id = own.name if ".py:" in id else str(CheckId.of(id)._replace(topic=own.name))
    topics = catalogue.topics()
    first, *rest = filter(None, CheckId.of(id)[:3]) if CheckId.of(id).topic else [id]
    first = aliases().get(first, first)
    # A finding's id has no average, so its formula may exist only with one.
    forms = [each for each in topics if each.partition(":")[0] == first] if len(rest) == 1 else []
    topic = topics.get(first) or next(map(topics.get, forms), None)
    kinds = (("Law", catalogue.laws()), ("Family", catalogue.families()))
    terms = [f"{kind} {first}: {texts[first]}" for kind, texts in kinds if first in texts]
    if not (topic or (terms and not rest)):
        raise unknown("id", first, [*topics, *aliases(), *catalogue.laws(), *catalogue.families()])
    yield from ["\n".join(_topic(topic, whole=not rest))] if topic else terms
    if len(rest) == 1:
        yield _filled(_second_part(first, rest[0], [FORMULAS[f] for f in forms if f in FORMULAS]))
    for part, (kind, texts) in zip(rest if len(rest) > 1 else (), kinds, strict=False):
        if part not in texts:
            raise unknown(kind.lower(), part, texts)
        yield _filled(f"{kind} {part}: {texts[part]}")


def _second_part(topic: str, name: str, formulas: list[Formula]) -> str:
    """Of a claim's check, a law, or a finding."""
    if claim := CLAIMS.get(f"{topic}/{name}"):
        return f"Check {name} ({claim.method}): {claim.claim}"
    if formulas and (cause := causes.described(name, formulas)):
        return f"Finding {name}: {cause}"
    if law := catalogue.laws().get(name):
        return f"Law {name}: {law}"
    raise UsageError(
        f"{name!r} is no law, and no cause that enew can explain without its evidence. "
        "For a finding, name the run that found it with --run."
    )


def _filled(text: str, first: str = "", others: str = "  ") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=others, break_on_hyphens=False
    )


def _topic(topic: Topic, whole: bool) -> Iterator[str]:
    is_wrong = topic.kind == "wrong form"
    kind = "a mistake; the text below says what is right" if is_wrong else topic.kind
    yield f"{topic.id}: {topic.title} ({kind})"
    yield from (
        _row("", text, 2) for text in (topic.statement, as_text(topic.latex or "{}")) if text
    )
    if whole and topic.equation and not is_wrong:
        yield _row("", f"See equation {topic.equation} in {BOOK}.", 2)
    if whole and topic.id in catalogue.signatures():
        yield ""
        yield _row("Signature", _signature(topic.id), 16)
    if whole and topic.id in FORMULAS:
        for name, items in _facts(FORMULAS[topic.id]):
            for place, item in enumerate(filter(None, dict.fromkeys(items))):
                yield _row("" if place else name, item, 16)


def _facts(formula: Formula) -> Iterator[tuple[str, Iterable[str]]]:
    everything = Capabilities(
        formula=formula.id,
        takes=("sample_weight", "threshold", "zero_division"),
        methods=("update", "compute", "reset", "merge"),
    )
    families = [family for family in FAMILIES.values() if family.meets(formula, everything)]
    laws = [
        law
        for law in laws_of(formula).values()
        if any(laws_on(f, [law], formula, everything) for f in families)
    ]
    yield "Inputs", [", ".join(f"{each.name}: {each}" for each in formula.domain.inputs)]
    yield "Also called", [", ".join(formula.aliases)]
    yield (
        "Conventions",
        (
            f"{each.name} = {choice}: {clause}"
            for each in formula.conventions
            for choice, clause in each.choices.items()
        ),
    )
    yield "Mistakes", (mistake.description for mistake in formula.mistakes)
    unnamed = NAMED_LAWS if isinstance(formula, UserFormula) else ()
    yield (
        "Exempt from",
        (f"{law} ({why})" for law, why in formula.exempt.items() if law not in unnamed),
    )
    yield (
        "Tried with",
        (f"{p.name} = {', '.join(map(str, p.every_value))}" for p in formula.parameters),
    )
    yield "Source", [formula.source]
    yield "Laws", [", ".join(law.id for law in laws)]
    yield "Families", [", ".join(family.id for family in families)]
