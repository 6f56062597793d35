"""enew: can this number be trusted?

Names load on first use, so that the command line and the pytest plugin start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from enew.api import check
    from enew.properties.records.run import Run
    from enew.pytest_items import conformance
    from enew.worker.declarations import Subject

__all__ = ["Run", "Subject", "check", "conformance"]

_HOMES = {
    "Run": "enew.properties.records.run",
    "Subject": "enew.worker.declarations",
    "check": "enew.api",
    "conformance": "enew.pytest_items",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'enew' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
