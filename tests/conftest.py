import compileall
from pathlib import Path

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["pytester"]


def pytest_sessionstart():
    """Hundreds of tests start enew in a process that is told to write no bytecode."""
    for folder in ("enew", "estimators", "properties", "reports"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
