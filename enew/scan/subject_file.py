"""Writes what a scan found as a TOML subject."""

import tomlkit

from enew.reports.words import plain
from enew.scan.outcome import Recognition


def _comment(text: str) -> str:
    return f"# {' '.join(plain(text).split())}"


def _stem(name: str) -> str:
    """The same for f1_score and F1. Functions of other names may be meant to differ."""
    return name.replace("_", "").lower().removesuffix("score")


def subject_file(module: str, folder: str, found: list[Recognition]) -> str:
    """``folder`` holds the module, where Python would not find it unaided."""
    matches = [match for each in found for match in each.matches]
    imports = {module, *(match.call.candidate.path.rpartition(".")[0] for match in matches)}
    imports |= {"torch" for match in matches if match.call.container == "tensors"}
    setup = [f"import sys; sys.path.insert(0, {folder!r})"] if folder else []
    setup += [f"import {name}" for name in sorted(imports)]
    package = module.partition(".")[0]
    document = tomlkit.document()
    document.update(name=module, distribution=package, library=package)
    document["setup"] = tomlkit.string("\n".join(["", *setup, ""]), multiline=True)
    document["metrics"] = repr(list(dict.fromkeys(each.candidate.name for each in found)))
    blocks = [
        "# Written by enew scan. Correct it, commit it, and run: enew check subject.toml\n"
        + tomlkit.dumps(document)
    ]
    names = [each.candidate.name for each in found]
    first_names: dict[str, str] = {}
    for each in found:
        candidate = each.candidate
        label = candidate.name if names.count(candidate.name) == 1 else candidate.path
        for match in each.matches:
            entry = {"formula": match.reading.formula.id, "name": candidate.name, "label": label}
            entry |= match.call.snippets()
            excludes = {}
            if match.call.container != "arrays":
                excludes["representation/*"] = f"it takes {match.call.container}"
            first = first_names.setdefault(match.reading.formula.id, candidate.name)
            if _stem(first) != _stem(candidate.name):
                excludes["forms-agree/*"] = "its name differs from that of the formula's first form"
            entry |= {"excludes": excludes} if excludes else {}  # type: ignore[dict-item]
            lines = [_comment(f"{candidate.name}: {each.remark}.")] if each.remark else []
            lines.append("[[implementation]]")
            for key, value in (entry | match.declarations()).items():
                inline = tomlkit.inline_table()
                inline.update(value if isinstance(value, dict) else {})
                lines.append(f"{key} = {(inline or tomlkit.item(value)).as_string()}")
            blocks.append("\n".join(lines) + "\n")
    left = [
        _comment(f"  {each.candidate.path}: {each.remark}") for each in found if not each.matches
    ]
    return "\n".join([*blocks, *(["# Not recognised:", *left, ""] if left else [])])
