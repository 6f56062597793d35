"""The catalogue as text, for 'enew list' and 'enew explain'."""

import textwrap
from collections.abc import Iterable, Iterator

from enew import subjects
from enew.estimators.spec.formula import FORMULAS, Formula, aliases
from enew.properties import catalogue
from enew.properties.metrics.families.family import FAMILIES
from enew.properties.metrics.users.formula import NAMED_LAWS, UserFormula, laws_of
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import unknown
from enew.properties.records.run import Topic
from enew.properties.records.subject import Capabilities
from enew.subjects.sources import REFERENCE, own_formula

_WIDTH = 100


def _row(name: str, text: str, indent: int = 30) -> str:
    start = f"  {name}  ".ljust(indent)
    return textwrap.fill(text or " ", _WIDTH, initial_indent=start, subsequent_indent=" " * indent)


def _signature(id: str) -> str:
    return f"f({', '.join(catalogue.signatures()[id])})"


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


def explanation(id: str) -> str:
    """Explain each part of FORMULA/LAW/FAMILY, or a name that is any one of those."""
    if own := own_formula(id if ".py:" in id else CheckId.of(id).topic):
        id = own.name if ".py:" in id else str(CheckId.of(id)._replace(topic=own.name))
    topics = catalogue.topics()
    first, *rest = filter(None, CheckId.of(id)[:3]) if CheckId.of(id).topic else [id]
    topic = topics.get(aliases().get(first, first))
    blocks = ["\n".join(_topic(topic, whole=not rest))] if topic else []
    kinds = (("Law", catalogue.laws()), ("Family", catalogue.families()))
    if not rest:
        blocks += [f"{kind} {first}: {texts[first]}" for kind, texts in kinds if first in texts]
    if not blocks:
        names = [*topics, *aliases(), *catalogue.laws(), *catalogue.families()]
        raise unknown("id", first, names)
    for part, (kind, texts) in zip(rest if len(rest) > 1 else (), kinds, strict=False):
        if part not in texts:
            raise unknown(kind.lower(), part, texts)
        blocks.append(f"{kind} {part}: {texts[part]}")
    return "\n\n".join(blocks)


def _topic(topic: Topic, whole: bool) -> Iterator[str]:
    equation = f", equation {topic.equation}" if topic.equation else ""
    yield f"{topic.id}: {topic.title} ({topic.kind}{equation})"
    yield from (_row("", text, 2) for text in (topic.statement, topic.latex) if text)
    if whole and topic.id in catalogue.signatures():
        yield ""
        yield _row("Signature", _signature(topic.id), 16)
    if whole and topic.id in FORMULAS:
        for name, items in _facts(FORMULAS[topic.id]):
            if listed := "; ".join(dict.fromkeys(items)):
                yield _row(name, listed, 16)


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
        if any(law.meets(formula, everything, f) for f in families)
    ]
    yield "Also called", formula.aliases
    yield (
        "Conventions",
        (f"{each.name}: {' | '.join(each.choices)}" for each in formula.conventions),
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
