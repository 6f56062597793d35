"""``conformance``: a subject's checks as pytest items."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from glob import escape
from pathlib import Path

import pytest

from enew.findings import baseline as baselines
from enew.properties.records.run import Effort, Result, Run
from enew.pytest_plugin import OUTCOME
from enew.reports import terminal
from enew.run import runner, tasks
from enew.subjects.sources import source_of
from enew.worker.declarations import DeclaredFormula


def conformance(
    subject: object,
    formula: str | DeclaredFormula | None = None,
    *,
    only: str | Sequence[str] = (),
    effort: Effort = "standard",
    seed: int = 0,
    python: str | None = None,
    baseline: str | os.PathLike[str] | None = None,
    strict: bool = False,
    rows: int | None = None,
    features: int | None = None,
    budget: float | None = None,
) -> Callable[..., None]:
    """A test with one item for each check. Assign it to a name that starts with ``test_``.

    The arguments are those of ``enew.check``, and pytest's --enew options override them.
    Accepted findings are xfail.
    """
    source = source_of(subject, formula, python)
    only = (only,) if isinstance(only, str) else tuple(only)
    settings = runner.settings_of(
        only=only, effort=effort, seed=seed, rows=rows, features=features, budget=budget
    )
    planned = tasks.plan(source, settings).work
    units = {
        check: tuple(other for other in work.checks if runner.selects(only, other))
        for work in planned
        for check in work.checks
        if runner.selects(only, check)
    }
    if not units:
        raise runner.nothing_selected(only, [check for work in planned for check in work.checks])

    @cache
    def run_unit(checks: tuple[str, ...], config: pytest.Config) -> Run:
        asked = {name: config.getoption(f"enew_{name}", None) for name in ("effort", "seed")}
        given = {name: value for name, value in asked.items() if value is not None}
        chosen = runner.settings_of(**dict(settings) | given | {"only": tuple(map(escape, checks))})
        options = runner.Options(
            baseline=_baseline(
                os.fspath(config.getoption("enew_baseline", None) or baseline or ""),
                config.rootpath,
            ),
            strict=strict or config.getoption("enew_strict", False),
        )
        run = runner.run([source], chosen, options)
        if run.partial:
            raise KeyboardInterrupt
        return run.model_copy(update={"settings": chosen.model_copy(update={"only": only})})

    reported: set[tuple[str, ...]] = set()

    @pytest.mark.parametrize("check", units)
    def test(check: str, request: pytest.FixtureRequest) -> None:
        run = run_unit(units[check], request.config)
        outcome = request.node.stash[OUTCOME] = {}
        if request.config.getoption("enew_report", None) and units[check] not in reported:
            reported.add(units[check])
            outcome["run"] = run.model_dump_json()
        _conclude(run, next(result for result in run.results if result.id == check), outcome)

    return test


@cache
def _baseline(path: str, root: Path) -> baselines.Baseline:
    default = root / baselines.DEFAULT_NAME
    return (
        baselines.read(Path(path or default)) if path or default.exists() else baselines.Baseline()
    )


def _conclude(run: Run, result: Result, outcome: dict[str, str]) -> None:
    if result.verdict in ("error", "inconclusive"):
        pytest.fail(terminal.explain(run, result), pytrace=False)
    for finding in run.findings:
        fixed = finding.status == "fixed" and finding.check == result.id
        if not fixed and finding.id != result.finding:
            continue
        note = terminal.plain(f"{finding.subject} {finding.id}: {finding.summary}")
        if run.fails_the_run(finding):
            change = f"\n  {terminal.plain(finding.reason)}" if finding.status == "changed" else ""
            pytest.fail(note if fixed else terminal.explain(run, result) + change, pytrace=False)
        if finding.status == "known":
            pytest.xfail(terminal.plain(finding.reason))
        outcome["warning"] = f"{'fixed' if fixed else 'warn'}: {note}"
    if result.verdict == "skip":
        pytest.skip(terminal.plain(result.summary))
