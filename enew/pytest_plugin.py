"""pytest's options for enew. It imports nothing more until a conformance test runs."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pytest

OUTCOME = pytest.StashKey[dict[str, str]]()
"""What a conformance test leaves for the controlling process: a warning, and its unit's run."""
_NOT_COLLECTED = "pytest could not collect a test file. Its output says why"


@dataclass(eq=False)
class SessionState:
    """What ``conformance`` needs to know of the session in which it is called."""

    config: pytest.Config
    running: bool = False
    """A test or fixture is running, so it is too late to add items."""
    made: list[tuple[Any, str, int]] = field(default_factory=list)
    """Each test that a module's top level made, with its file and line."""
    subjects: dict[tuple[object, ...], list[object]] = field(default_factory=dict)
    """By test file, name and formula, the different objects that go by them."""


SESSIONS: list[SessionState] = []
"""The last is the present one. pytester runs sessions inside a test."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("enew")
    group.addoption("--enew-report", metavar="DIR", help="write enew's report to DIR")
    group.addoption("--enew-baseline", metavar="FILE", help="default: enew-baseline.toml")
    group.addoption(
        "--enew-strict", action="store_true", help="fail on warnings and known findings"
    )
    group.addoption(
        "--enew-effort", choices=("quick", "standard", "deep"), help="how far to search"
    )
    group.addoption("--enew-seed", metavar="N", type=int, help="fixes every input")


def pytest_configure(config: pytest.Config) -> None:
    SESSIONS.append(SessionState(config))
    config.add_cleanup(partial(SESSIONS.remove, SESSIONS[-1]))
    if (out := config.getoption("enew_report")) and not hasattr(config, "workerinput"):
        from enew.properties.records.errors import UsageError
        from enew.reports.files import claim

        try:
            claim(Path(config.invocation_params.dir, out))
        except UsageError as error:
            raise pytest.UsageError(f"--enew-report: {error}") from None
    config.pluginmanager.register(_Collector(SESSIONS[-1]))


def _is_a_check(item: object) -> bool:
    return getattr(getattr(item, "function", None), "is_enew_check", False)


class _Collector:
    def __init__(self, state: SessionState) -> None:
        self._state, self._config = state, state.config
        self._runs: list[str] = []
        self._lines: dict[str, None] = {}
        self._selected: int | None = None
        self._reached: set[str] = set()
        self._verdicts: set[str] = set()
        self._has_errors = False
        self._explained: dict[str, str] = {}
        """Each finding, and the first item that failed with it."""

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(collector, pytest.Module) and report.passed:
            collected = [getattr(item, "function", None) for item in report.result]
            collected += [
                v
                for item in report.result
                if isinstance(item, pytest.Class)
                for v in vars(item.obj).values()
            ]
            for test, file, line in self._state.made:
                if Path(file) == collector.path and not any(
                    test in (f, getattr(f, "__wrapped__", None)) for f in collected
                ):
                    report.outcome, report.result = "failed", []
                    report.longrepr = (
                        f"{collector.path.name}, line {line}: this conformance(...) would check "
                        "nothing. Assign it to a name that starts with test_."
                    )
        return report

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._has_errors |= report.failed

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, Any]:
        self._state.running = True
        try:
            return (yield)
        finally:
            self._state.running = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if _is_a_check(item):
            self._selected = self._selected or sum(map(_is_a_check, item.session.items))
            outcome = item.stash.get(OUTCOME, {}) if call.when == "call" else {}
            # A report's attributes travel through xdist.
            report.enew = {**outcome, "selected": self._selected}
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not (outcome := getattr(report, "enew", {})):
            return
        self._selected = outcome["selected"]
        if report.skipped or "verdict" in outcome:
            self._reached.add(report.nodeid)
        if "verdict" in outcome:
            self._verdicts.add(outcome["verdict"])
        if "finding" in outcome and not hasattr(self._config, "workerinput"):
            first = self._explained.setdefault(outcome["finding"], report.nodeid)
            if first != report.nodeid:
                report.longrepr = f"Same cause as {first}: {outcome['finding']}"
        if "run" in outcome:
            self._runs.append(outcome["run"])
        self._lines |= dict.fromkeys(filter(None, outcome.get("lines", "").splitlines()))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if hasattr(self._config, "workerinput"):
            return
        if self._verdicts == {"skip"} and exitstatus == pytest.ExitCode.OK:
            self._lines["Nothing was checked: every check was skipped."] = None
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._runs:
            from enew.reports import files
            from enew.run.merging import merged

            unreached = (self._selected or 0) - len(self._reached)
            run = merged(self._runs, unreached)
            if self._has_errors:
                run = run.model_copy(update={"partial": True, "stopped_by": _NOT_COLLECTED})
            files.save(run, self._out)
        elif self._config.getoption("enew_report") and not self._config.option.collectonly:
            from enew.run.aborting import write_error

            why = _NOT_COLLECTED if self._has_errors else "pytest ran none of enew's checks"
            write_error(why, ["pytest"], "", self._out)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = sorted(self._lines)
        if self._runs:
            lines.append(f"Report: {self._out / 'index.html'}")
        elif self._config.getoption("enew_report"):
            lines.append("No check ran.")
        if lines:
            terminalreporter.section("enew")
            terminalreporter.line("\n".join(lines))

    @property
    def _out(self) -> Path:
        return Path(self._config.invocation_params.dir, self._config.getoption("enew_report"))
