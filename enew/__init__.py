"""enew: can this number be trusted?

Names load on first use, so that the command line and the pytest plugin start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from enew.properties.results import Run
    from enew.properties.subject import Subject
    from enew.pytest_form import conformance
    from enew.runner import check

__all__ = ["Run", "Subject", "check", "conformance"]

_HOMES = {
    "Run": "enew.properties.results",
    "Subject": "enew.properties.subject",
    "check": "enew.runner",
    "conformance": "enew.pytest_form",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'enew' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
