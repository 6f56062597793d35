"""enew: can this number be trusted?

Names load on first use, so that the command line and the pytest plugin start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from enew import strategies
    from enew.api import check
    from enew.audit.api import audit_predictions
    from enew.properties.records.audit import Audit
    from enew.properties.records.run import Run
    from enew.pytest_items import conformance
    from enew.strategies import assert_close
    from enew.worker.declarations import Subject, domain, formula

__all__ = [
    "Audit",
    "Run",
    "Subject",
    "assert_close",
    "audit_predictions",
    "check",
    "conformance",
    "domain",
    "formula",
    "strategies",
]

_HOMES = {
    "Audit": "enew.properties.records.audit",
    "Run": "enew.properties.records.run",
    "Subject": "enew.worker.declarations",
    "assert_close": "enew.strategies",
    "audit_predictions": "enew.audit.api",
    "check": "enew.api",
    "conformance": "enew.pytest_items",
    "domain": "enew.worker.declarations",
    "formula": "enew.worker.declarations",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module("enew.strategies")
    if name not in _HOMES:
        raise AttributeError(f"module 'enew' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
