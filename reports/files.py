"""Reading run.json, and writing the files of a report."""

import json
import uuid
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from enew.properties.records.base import as_data
from enew.properties.records.errors import UsageError, first_problem
from enew.properties.records.run import FORMAT_VERSION, Run
from enew.reports.badge import badge
from enew.reports.junit import junit
from enew.reports.markdown import markdown
from enew.reports.page import page
from enew.reports.templating import as_lines
from enew.reports.views import views
from enew.reports.words import plain, shorten

_MARKS = {
    "index.html": " · enew</title>",
    "summary.md": " enew: ",
    "badge.svg": 'aria-label="enew: ',
    "run.json": '"format_version"',
    "audit.json": '"format_version"',
}
"""What every file of that name holds, if enew wrote it."""
_OF_A_REPORT = ("index.html", "summary.md", "badge.svg")


def load(path: Path) -> Run:
    """The run saved at ``path``, which is a run.json or the folder that holds one."""
    if path.is_dir():
        path = path / "run.json"
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not valid JSON ({error})") from error
    version = data.get("format_version") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise _damaged(path, "it has no format_version")
    if version > FORMAT_VERSION:
        raise UsageError(
            f"{path} has format version {version}, newer than the version {FORMAT_VERSION} "
            "that this enew reads. Upgrade enew."
        )
    try:
        return Run.model_validate(data)
    except ValidationError as error:
        raise _damaged(path, first_problem(error)) from error


def claim(out: Path, names: Sequence[str] = (*_OF_A_REPORT, "run.json")) -> None:
    """Make the folder, and refuse to replace a file in it that enew did not write."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {out}: {error.strerror}.") from error
    for name in names:
        text = _text_of(out / name)
        if text and _MARKS[name] not in (text.partition("\n")[0] if name.endswith(".md") else text):
            raise UsageError(
                f"{out / name} was not written by enew, and the report would replace it. "
                "Choose another folder for the report, or move that file."
            )


def _text_of(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""


def save(run: Run, out: Path) -> None:
    """Write run.json, first so that it outlives any later trouble, and then the report."""
    claim(out)
    data = {"format_version": run.format_version, **run.model_dump(exclude_defaults=True)}
    data["results"] = [{"subject": "", **result} for result in data["results"]]
    write_json(out / "run.json", data)
    render([run], out)


def render(runs: Sequence[Run], out: Path) -> None:
    """Write index.html, summary.md, badge.svg and a script for each finding under repro/."""
    claim(out, _OF_A_REPORT)
    earlier_page = _text_of(out / "index.html")
    for script in (out / "repro").glob("*.py"):
        if f">{as_lines(_text_of(script))}</pre>" in earlier_page:  # so nobody has edited it
            script.unlink()
    for view in views(runs):
        for finding, name in view.scripts.items():
            write_atomically(out / "repro" / name, view.findings[finding].script)
    write_atomically(out / "summary.md", markdown(runs))
    write_atomically(out / "badge.svg", badge(runs))
    write_atomically(out / "index.html", page(runs))


def write_junit(runs: Sequence[Run], path: Path) -> None:
    write_atomically(path, junit(runs))


def write_json(path: Path, data: object) -> None:
    text = json.dumps(as_data(data), ensure_ascii=False, separators=(",", ":"))
    write_atomically(path, text + "\n")


def write_atomically(path: Path, text: str) -> None:
    """Replace ``path`` in one step, so that a reader finds the old text or the new."""
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode(errors="backslashreplace"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from error


def _damaged(path: Path, cause: str) -> UsageError:
    return UsageError(
        f"{path} is damaged, or is not a run.json: {shorten(plain(cause), 200)}. "
        "'enew check' writes a new one."
    )
