"""Who checks the checker? Plants cosmic-ray's mutants, and counts those that are caught.

    python benchmarks/mutation.py estimators --sample 300    judged by tests/ and `enew check`
    python benchmarks/mutation.py rule                       judged by tests/

It needs `pip install cosmic-ray coverage`. Each place in the code gets one mutant, drawn at random:
otherwise the dozen swaps of every arithmetic operator, which mostly crash, would flatter the score.
A survivor counts as a miss unless mutation.toml lists it as equivalent.
Those listed there are not run again, since survivors take most of the time.
"""

import argparse
import ast
import hashlib
import importlib
import json
import os
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

ROOT = Path(__file__).resolve().parents[1]
_DECISION = [f"tests/decision/test_{name}.py" for name in ("intervals", "rule", "calibration")]
RULE = {
    "properties/montecarlo/decision.py": _DECISION,
    "properties/montecarlo/confidence.py": _DECISION,
    "properties/montecarlo/betting.py": ["tests/decision/test_betting.py"],
    "properties/engine/tolerance.py": ["tests/core/test_tolerance.py"],
}
WORKED = ("tests/formulas/test_mistakes.py", "tests/formulas/test_variants.py")
SIGNATURES = "tests/released/test_signatures.py"
OF_ESTIMATORS = [
    "tests/formulas",
    SIGNATURES,
    "enew/estimators",
    "tests/estimators",
    "tests/audit/test_values.py",
    "tests/core/test_conventions.py",
    "tests/procedures/test_mathematics.py",
]
"""The tests that run estimators/ in their own process, where the mutant is."""
IMPORT = ""
"""The name under which lines are traced while no test or unit runs."""
PRELOADED = (
    "hypothesis",
    "mpmath",
    "pandas",
    "pydantic",
    "pytest",
    "scipy.stats",
    "statsmodels.api",
)


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    operator: str
    occurrence: int

    def source(self) -> str:
        if not self.operator:
            return (ROOT / self.file).read_text()
        operator = plugins.get_operator(self.operator)()
        return str(mutate_code((ROOT / self.file).read_text(), operator, self.occurrence))

    def name(self) -> str:
        """The file and the changed line, which stay the same when code moves."""
        before, after = (ROOT / self.file).read_text().splitlines(), self.source().splitlines()
        _, new = next(pair for pair in zip(before, after, strict=False) if pair[0] != pair[1])
        old = " ".join(line.strip() for line in before[self.line - 1 : self.line + 1])
        return f"{self.file}: " + (
            new.strip() if len(before) == len(after) else f"no {old.strip()}"
        )


def annotations(text: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    nodes = (
        getattr(n, f, None) for n in ast.walk(ast.parse(text)) for f in ("annotation", "returns")
    )
    return [((n.lineno, n.col_offset), (n.end_lineno, n.end_col_offset)) for n in nodes if n]


def mutants(files: list[str], seed: int) -> list[Mutant]:
    """One for each place, in an order fixed by the seed and by the text at that place."""
    places: dict[Any, list[tuple[bytes, Mutant]]] = {}
    for file in files:
        text = (ROOT / file).read_text()
        nodes, typing, lines = list(ast_nodes(get_ast(text))), annotations(text), text.splitlines()
        for name in plugins.operator_names():
            if plugins.get_operator(name).arguments():
                continue
            operator = plugins.get_operator(name)()
            starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
            for occurrence, start in enumerate(starts):
                if not any(low <= start < high for low, high in typing):
                    place = f"{seed} {file} {lines[start[0] - 1]} {start[1]}"
                    draw = hashlib.sha256(f"{place} {name}".encode()).digest()
                    key = hashlib.sha256(place.encode()).digest(), start
                    places.setdefault(key, []).append(
                        (draw, Mutant(file, start[0], name, occurrence))
                    )
    return [min(places[key], key=lambda drawn: drawn[0])[1] for key in sorted(places)]


def in_a_child(action: Callable[[], bool], seconds: int) -> bool:
    """Whether ``action`` gives True in time. enew is imported there, and never here."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    try:
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
        signal.alarm(20 * seconds)
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        os._exit(0 if action() else 1)
    finally:
        os._exit(1)


def plant(mutant: Mutant, source: str) -> None:
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        here = Path(loader.path).resolve() == ROOT / mutant.file
        return compile(source, loader.path, "exec") if here else original(loader, name)

    SourceFileLoader.get_code = get_code


def units() -> Iterator[tuple[str, Callable[[], bool]]]:
    """Each unit of `enew check`, with a function that runs it and says whether all is well."""
    from enew.properties.records.run import Settings
    from enew.run import tasks
    from enew.subjects import sources

    source, settings = sources.source_of("reference"), Settings()
    for work in tasks.plan(source, settings).work:

        def passes(work: Any = work) -> bool:
            verdicts = {
                result.verdict for result in tasks.run(source, [work], settings, []).results
            }
            return not verdicts & {"fail", "error", "inconclusive"}

        yield work.checks[0], passes


def tests_pass(tests: Iterable[str], *plugins: object) -> bool:
    import pytest

    os.chdir(ROOT)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # To rewrite its asserts, pytest would load a file with doctests itself, without the mutant.
    options = ["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
    return pytest.main([*options, *tests], list(plugins)) == 0


def trace(path: Path) -> bool:
    """Record the seconds of each test and unit, and the lines of estimators/ that it runs."""
    import coverage
    import pytest

    traced: dict[str, Any] = {}
    tracer = coverage.Coverage(data_file=None, include=[f"{ROOT}/estimators/*"], config_file=False)

    @contextmanager
    def tracing(name: str) -> Iterator[None]:
        tracer.switch_context(name)
        started = time.process_time()
        yield
        traced[name] = {"seconds": time.process_time() - started, "lines": {}}
        tracer.switch_context("")

    class EachTest:
        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_protocol(self, item: pytest.Item) -> Any:
            with tracing(item.nodeid):
                return (yield)

    tracer.start()
    assert tests_pass(OF_ESTIMATORS, EachTest())
    for name, passes in list(units()):
        with tracing(name):
            assert passes()
    tracer.stop()
    traced[IMPORT] = {"seconds": 0, "lines": {}}
    data = tracer.get_data()
    for file in data.measured_files():
        for line, names in data.contexts_by_lineno(file).items():
            for name in names:
                lines = traced[name]["lines"]
                lines.setdefault(str(Path(file).resolve().relative_to(ROOT)), []).append(line)
    return bool(path.write_text(json.dumps(traced)))


def reaching(mutant: Mutant, traced: dict[str, Any]) -> list[str]:
    """The tests and units that can see the mutant, the quickest first."""
    tree = ast.parse((ROOT / mutant.file).read_text())
    around = [n for n in ast.walk(tree) if isinstance(n, ast.stmt)]
    around = [n for n in around if n.lineno <= mutant.line <= n.end_lineno]
    statement = max(around, key=lambda n: n.lineno, default=None)

    def running(lines: range) -> set[str]:
        ran = ((name, each["lines"].get(mutant.file, ())) for name, each in traced.items())
        return {name for name, own in ran if any(line in lines for line in own)}

    names = running(range(statement.lineno, statement.end_lineno + 1)) if statement else {IMPORT}
    if IMPORT in names:
        # A default, a constant or a declaration can affect any user of the file.
        names = running(range(10**4)) | {n for n in traced if n.startswith((*WORKED, SIGNATURES))}
    return sorted(names - {IMPORT}, key=lambda name: traced[name]["seconds"])


class Only:
    """A pytest plugin that runs these tests, in this order."""

    def __init__(self, tests: list[str]) -> None:
        self.tests = tests

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[test] for test in self.tests]


def survives(mutant: Mutant, traced: dict[str, Any] | None) -> bool:
    source = mutant.source()
    names = reaching(mutant, traced) if traced else []
    tests = [name for name in names if "::" in name]

    def judge() -> bool:
        plant(mutant, source)
        if traced is None:
            return tests_pass(RULE[mutant.file])
        files = sorted({test.partition("::")[0] for test in tests})
        if tests and not tests_pass(files, Only(tests)):
            return False
        planned = dict(units())
        return all(planned[name]() for name in names if name not in tests)

    return in_a_child(judge, 60 + int(2 * sum(traced[name]["seconds"] for name in names)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["estimators", "rule"])
    parser.add_argument("--sample", type=int, help="only this many mutants")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--journal", type=Path, help="a folder that lets a run be taken up again")
    options = parser.parse_args()
    journal = options.journal or Path(tempfile.mkdtemp())
    journal.mkdir(exist_ok=True)
    for module in PRELOADED:
        importlib.import_module(module)
    traced, files = None, list(RULE)
    if options.part == "estimators":
        files = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("estimators/**/*.py"))
        if not (journal / "trace").exists() and not in_a_child(
            lambda: trace(journal / "trace"), 3600
        ):
            sys.exit("the tests or enew check fail without any mutant")
        traced = json.loads((journal / "trace").read_text())
    # A judge that failed on the unchanged code would seem to catch every mutant.
    controls = files if traced is None else ["estimators/formulas/ties.py"]
    if not all(survives(Mutant(file, 0, "", 0), traced) for file in controls):
        sys.exit("the tests fail without any mutant")
    reasons = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    excused = {name: reason for reason, names in reasons.items() for name in names}
    everything = mutants(files, options.seed)
    outcomes: Counter[str] = Counter()
    for mutant in everything[: options.sample]:
        name = mutant.name()
        noted = journal / hashlib.sha256(f"{name} {mutant.occurrence}".encode()).hexdigest()[:16]
        if name not in excused and not noted.exists():
            noted.write_text("missed" if survives(mutant, traced) else "caught")
        outcome = excused.get(name) or noted.read_text()
        outcomes[outcome] += 1
        if outcome == "missed":
            print(f"line {mutant.line}, {name}", flush=True)
    score = outcomes["caught"] / (outcomes["caught"] + outcomes["missed"])
    print(f"{outcomes.total()} of {len(everything)} mutants: {dict(outcomes)}")
    print(f"Caught {score:.1%} of those that are not equivalent.")
    return int(score < 0.95)


if __name__ == "__main__":
    sys.exit(main())
