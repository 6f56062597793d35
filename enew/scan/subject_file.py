"""Writes what a scan found as a TOML subject."""

import re
from collections import Counter
from typing import Any

import tomlkit

from enew.properties.metrics.users.formula import built_in
from enew.reports.words import plain
from enew.scan.candidates import Candidate
from enew.scan.outcome import Form, Reason, Recognition

_HEADING = "# Written by enew scan. Correct it, commit it, and run: enew check subject.toml\n"


def subject_file(module: str, folder: str, found: list[Recognition]) -> str:
    """``folder`` holds the module, where Python would not find it unaided."""
    blocks = [_HEADING + _preamble(module, folder, found)]
    uses = Counter(each.candidate.names[0] for each in found if each.forms)
    first_of: dict[str, Candidate] = {}
    for each in found:
        candidate = each.candidate
        label = candidate.names[0] if uses[candidate.names[0]] == 1 else candidate.place
        remark = [_comment(f"{candidate.name}: {each.remark}.")] if each.remark else []
        for form in each.forms:
            entry = _entry(candidate, form, label, first_of.setdefault(form.formula, candidate))
            lines = [*remark, "[[implementation]]", *map(_line, entry, entry.values())]
            blocks.append("\n".join(lines) + "\n")
            remark = []
    left = [
        _comment(f"  {each.candidate.place}: {each.remark or each.reason.value.lower()}")
        for each in found
        if not each.forms and each.reason is not Reason.NO_METRIC
    ]
    return "\n".join([*blocks, *(["# Not recognised:", *left, ""] if left else [])])


def _preamble(module: str, folder: str, found: list[Recognition]) -> str:
    modules = {each.candidate.path.rpartition(".")[0] for each in found if each.forms}
    imports = {f"import {name}" for name in (module, *modules)}
    imports |= {form.setup for each in found for form in each.forms if form.setup}
    path = [f"import sys; sys.path.insert(0, {folder!r})"] if folder else []
    package = module.partition(".")[0]
    document = tomlkit.document()
    document.update(name=module, distribution=package, library=package)
    document["setup"] = tomlkit.string("\n".join(["", *path, *sorted(imports), ""]), multiline=True)
    metrics = (each for each in found if each.forms or each.reason is not Reason.NO_METRIC)
    document["metrics"] = repr(list(dict.fromkeys(each.candidate.names[0] for each in metrics)))
    return tomlkit.dumps(document)


def _entry(candidate: Candidate, form: Form, label: str, first: Candidate) -> dict[str, Any]:
    """``first`` has the formula's first form, with which every other is compared."""
    name = candidate.name + (f" ({', '.join(form.variation)})" if form.variation else "")
    words = re.findall(r"[\w.]+", " ".join([label, *form.variation]))
    excludes = dict(form.excludes)
    if _stem(first) != _stem(candidate):
        excludes["forms-agree/*"] = "its name differs from that of the formula's first form"
    elif form.may_differ:
        excludes["forms-agree/*"] = "its option may be meant to change a convention"
    entry = {"formula": form.formula, "name": name, "label": "-".join(words), **form.snippets}
    # A scan cannot read which inputs the documentation rules out.
    stated = {"excludes": excludes, "may_refuse": form.formula in built_in(), **form.declared}
    return entry | {key: value for key, value in stated.items() if value}


def _stem(candidate: Candidate) -> str:
    """The same for f1_score and F1. Functions of other names may be meant to differ."""
    return candidate.names[0].replace("_", "").lower().removesuffix("score")


def _line(key: str, value: Any) -> str:
    inline = tomlkit.inline_table()
    inline.update(value if isinstance(value, dict) else {})
    return f"{key} = {(inline or tomlkit.item(value)).as_string()}"


def _comment(text: str) -> str:
    return f"# {' '.join(plain(text).split())}"
