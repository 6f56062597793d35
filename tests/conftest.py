import compileall
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings
from project import project  # noqa: F401

from enew.estimators.spec.formula import FORMULAS
from enew.worker import declarations

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["pytester"]


@pytest.fixture
def forget_formulas():
    """Those that a test declares would otherwise stay in the catalogue."""
    before = set(FORMULAS)
    yield
    declarations.DECLARED.clear()
    for id in FORMULAS.keys() - before:
        del FORMULAS[id]


def pytest_sessionstart():
    """Hundreds of tests start enew in a process that is told to write no bytecode."""
    for folder in ("enew", "estimators", "properties", "reports"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of a test marked one_in(n), all cases but every nth are slow."""
    seen = Counter()
    for item in items:
        if marker := item.get_closest_marker("one_in"):
            seen[item.function] += 1
            if seen[item.function] % marker.args[0]:
                item.add_marker(pytest.mark.slow)
