"""A run as the terminal shows it: in colour there, as plain lines in a log."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from enew.properties.records.run import Result, Run, Verdict
from enew.reports import explanation
from enew.reports.conclusion import conclude
from enew.reports.views import SubjectView, views
from enew.reports.words import count, duration, listed, plain, shorten

__all__ = ["as_text", "explain", "plain", "show"]

Line = tuple[str, str]
"""Text and its style."""

STYLES: dict[Verdict, str] = {
    "pass": "bold green",
    "fail": "bold red",
    "warn": "bold yellow",
    "inconclusive": "bold blue",
    "error": "bold magenta",
    "skip": "dim",
}
BLANK: Line = ("", "")
_WIDTH = 98


def show(run: Run, out: Path | None) -> None:
    """Print what the run found, ending with what matters most. ``out`` holds its report."""
    write(_lines(run, out))


def as_text(run: Run) -> str:
    return "\n".join(plain(text) for text, _ in _lines(run, None))


def explain(run: Run | None, result: Result) -> str:
    """One result with its evidence, as plain text."""
    who, finding = result.subject, None
    for view in views([run]) if run else []:
        if view.subject.name == result.subject:
            who = f"{view.title} {view.subject.calls.get(result.parts.implementation, '')}"
            finding = view.finding_of(result)
    return "\n".join(explanation.of_result(result, who, finding))


def write(lines: Iterable[Line]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for text, style in lines:
        printable = plain(text).encode(console.encoding, "backslashreplace")
        console.print(Text(printable.decode(console.encoding), style))


def _lines(run: Run, out: Path | None) -> Iterator[Line]:
    parts = views([run])
    for view in parts:
        yield from _conventions(view)
        yield from _accepted(view)
        yield from _not_tested(view)
    for view in parts:
        yield from _undecided(view)
        for finding in reversed(view.with_status("new", "changed")):
            scripts = f"{out / 'repro'}{os.sep}" if out else None
            yield from _styled(explanation.of_finding(view, finding, scripts), finding.verdict)
    if len(parts) > 1:
        for view in parts:
            own = conclude([view.run])
            yield f"{view.title}: {own.headline}", STYLES[own.tone].removeprefix("bold ")
    conclusion = conclude([run])
    who = f"{parts[0].title}: " if len(parts) == 1 else ""
    yield f"{who}{conclusion.headline} ({duration(run.seconds)})", STYLES[conclusion.tone]
    yield conclusion.detail, ""
    if run.settings.data:
        yield f"Data: {run.settings.data.described}", ""
    if out:
        yield f"Report: {out / 'index.html'}", ""


def _styled(block: list[str], verdict: Verdict) -> Iterator[Line]:
    yield block[0], STYLES[verdict]
    yield from ((line, "") for line in block[1:])
    yield BLANK


def _conventions(view: SubjectView) -> Iterator[Line]:
    """Several to a line. Formulas are named only where the subject's own differ."""
    entries = []
    undefined: dict[str, list[str]] = {}
    for name, choices in view.choices.items():
        users = {choice: [key for key, _ in made] for choice, made in choices.items()}
        if name.startswith("if-"):
            for choice, keys in users.items():
                undefined.setdefault(choice, []).extend(keys)
        else:
            entries.append(_choice(name, users))
    if undefined:
        entries.append(_choice("where undefined", undefined))
    lines: list[str] = []
    for entry in entries:
        if lines and len(lines[-1]) + len(entry) < _WIDTH:
            lines[-1] += f"; {entry}"
        else:
            lines.append(f"  {entry}")
    if lines:
        yield from [
            (f"Conventions of {view.title}", "bold"),
            *((line, "") for line in lines),
            BLANK,
        ]


def _choice(name: str, users: dict[str, list[str]]) -> str:
    usual, *others = sorted(users, key=lambda choice: -len(users[choice]))
    exceptions = "; ".join(f"{choice} in {listed(users[choice], 2)}" for choice in others)
    return f"{name}: {usual}" + (f" (but {exceptions})" if others else "")


def _accepted(view: SubjectView) -> Iterator[Line]:
    for status in ("known", "fixed"):
        if findings := view.with_status(status):
            yield f"{status.capitalize()} in {view.title}", "bold"
            for finding in findings:
                note = shorten(finding.reason or finding.diagnosis or finding.summary, 200)
                yield f"  {finding.verdict}  {finding.check}  {note}", ""
            yield BLANK


def _not_tested(view: SubjectView) -> Iterator[Line]:
    if view.not_tested:
        yield f"Not tested in {view.title}", "bold"
        yield from ((f"  {shorten(sentence, 300)}", "") for sentence in view.not_tested)
        yield BLANK


def _undecided(view: SubjectView) -> Iterator[Line]:
    for verdict in ("error", "inconclusive"):
        for first, *others in view.with_verdict(verdict).values():
            block = explanation.of_result(first, view.title)
            if others:
                names = listed((result.id for result in others), 3)
                block.append(f"  Likewise {count(len(others), 'more check')}: {names}")
            yield from _styled(block, verdict)
