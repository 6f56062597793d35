"""Leaves no earlier report standing when a run cannot start, or breaks off without results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from enew.properties.records.errors import UsageError
from enew.properties.records.run import INTERRUPTED, Run, Settings, SubjectInfo


@contextmanager
def reporting_errors(
    names: Sequence[str], command: str, out: Path | None, junit: Path | None = None
) -> Iterator[None]:
    """An exception goes on its way, after it has been written in place of the report."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        write_error(_described(error), names, command, out, junit)
        raise


def write_error(
    why: str, names: Sequence[str], command: str, out: Path | None, junit: Path | None = None
) -> None:
    from enew.reports import files
    from enew.run.runner import environment

    run = Run(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=0,
        command=command,
        environment=environment(),
        settings=Settings(),
        partial=True,
        stopped_by=why,
        subjects=[SubjectInfo(name=", ".join(names))],
        results=[],
    )
    # The first error is the one to show, and it may be that these files cannot be written.
    with suppress(UsageError):
        if junit:
            files.write_junit([run], junit)
    with suppress(UsageError):
        if out:
            files.save(run, out)


def _described(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, UsageError | OSError):
        return str(error)
    # The text of an exception that nobody foresaw may quote the user's data.
    return f"enew raised {type(error).__name__}. The terminal has its traceback"
