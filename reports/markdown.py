"""A summary for a pull request.

A subject's text appears only in code spans and blocks. Backslashes would not do: GitHub still
turns an escaped @name into a mention and an escaped address into a link.
"""

import re
from collections.abc import Iterator, Sequence

from enew.properties.records.run import Run
from enew.reports import explanation
from enew.reports.changes import HEADINGS, Change, changes
from enew.reports.conclusion import conclude
from enew.reports.views import SEVERITY, SubjectView, views
from enew.reports.words import count, plain, shorten

SIGNS = {"pass": "✅", "fail": "❌", "warn": "⚠️", "inconclusive": "❔", "error": "🛑"}
SECTION_LIMIT = 10_000
"""Characters for each of the six lists. GitHub refuses a comment of more than 65,536."""


def markdown(runs: Sequence[Run]) -> str:
    conclusion = conclude(runs)
    parts = views(runs)
    changed = changes(parts)
    current = changed.later if changed else parts
    blocks = [
        f"## {SIGNS[conclusion.tone]} enew: {conclusion.headline}",
        conclusion.detail,
        *(_fenced([shorten(plain(run.stopped_by), 2000)]) for run in runs if run.could_not_start),
        "\n".join(_table(parts)),
        *_section("What changed", list(map(_change, changed.listed)) if changed else []),
        *_section("New findings", list(_new(current))),
        *_section("Not decided", list(_undecided(current))),
        *_section("Fixed", _brief(current, "fixed")),
        *_section("Known findings", _brief(current, "known")),
        *_section("Not tested", _not_tested(current)),
        *(_provenance(run) for run in runs),
    ]
    return "\n\n".join(blocks) + "\n"


def _table(parts: list[SubjectView]) -> Iterator[str]:
    yield f"| Subject | Conclusion | {' | '.join(SEVERITY)} | inputs |"
    yield "|---|---|" + "--:|" * (len(SEVERITY) + 1)
    for view in parts:
        counts = view.run.counts
        cells = [_code(view.title).replace("|", "∣"), conclude([view.run]).headline]
        cells += [f"{counts[verdict]:,}" for verdict in SEVERITY]
        yield f"| {' | '.join(cells)} | {f'{view.inputs:,}' if view.inputs else '–'} |"


def _change(change: Change) -> str:
    return f"- {HEADINGS[change.kind]}: {_code(change.name)} — {_code(change.text)}"


def _new(parts: list[SubjectView]) -> Iterator[str]:
    found = [(view, finding) for view in parts for finding in view.with_status("new", "changed")]
    for view, finding in sorted(found, key=lambda pair: pair[1].verdict):
        yield _fenced(explanation.of_finding(view, finding, "repro/"))


def _undecided(parts: list[SubjectView]) -> Iterator[str]:
    for view in parts:
        for verdict in ("error", "inconclusive"):
            for first, *others in view.with_verdict(verdict).values():
                more = (
                    [f"  The same holds for {count(len(others), 'more check')}."] if others else []
                )
                yield _fenced(explanation.of_result(first, view.who(first.id)) + more)


def _brief(parts: list[SubjectView], status: str) -> list[str]:
    return [
        f"- {finding.verdict}: {_code(view.title)} {_code(finding.check)}"
        + (f" — {_code(finding.reason)}" if finding.reason else "")
        for view in parts
        for finding in view.with_status(status)
    ]


def _not_tested(parts: list[SubjectView]) -> list[str]:
    """A reason for a skip may quote the subject."""
    return [
        f"- {_code(view.title)}: {_code(sentence)}" if len(parts) > 1 else f"- {_code(sentence)}"
        for view in parts
        for sentence in view.not_tested
    ]


def _section(title: str, items: list[str]) -> Iterator[str]:
    if not items:
        return
    yield f"### {title} ({len(items)})"
    used = 0
    for shown, item in enumerate(items):
        used += len(item)
        if used > SECTION_LIMIT:
            yield f"And {len(items) - shown:,} more in the HTML report."
            return
        yield item


def _provenance(run: Run) -> str:
    command = f"{_code(run.command)} · " if run.command else ""
    settings = f"seed {run.settings.seed} · effort {run.settings.effort}"
    return f"{command}{settings} · enew {_code(run.environment.enew)}"


def _code(text: str) -> str:
    text = shorten(plain(text), 300)
    ticks = _longer_than_any(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    fence = _longer_than_any(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _longer_than_any(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
