"""pytest's options for enew. It imports nothing more until a conformance test runs."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

OUTCOME = pytest.StashKey[dict[str, str]]()
"""What a conformance test leaves for the controlling process: a warning, and its unit's run."""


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
    config.pluginmanager.register(_Collector(config))


class _Collector:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._runs: list[str] = []
        self._warnings: dict[str, None] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if call.when == "call" and OUTCOME in item.stash:
            report.enew = item.stash[OUTCOME]  # a report's attributes travel through xdist
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome = getattr(report, "enew", {})
        if "run" in outcome:
            self._runs.append(outcome["run"])
        if "warning" in outcome:
            self._warnings[outcome["warning"]] = None

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if self._runs and not hasattr(self._config, "workerinput"):
            from enew.reports import files
            from enew.run.merging import merged

            run = merged(self._runs, partial=exitstatus == pytest.ExitCode.INTERRUPTED)
            files.save(run, self._out)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = sorted(self._warnings)
        lines += [f"Report: {self._out / 'index.html'}"] if self._runs else []
        if lines:
            terminalreporter.section("enew")
            terminalreporter.line("\n".join(lines))

    @property
    def _out(self) -> Path:
        return Path(self._config.invocation_params.dir, self._config.getoption("enew_report"))
