"""How a file of predictions is to be read, beyond which columns are wanted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from enew.properties.records.errors import UsageError
from enew.tables.options import FileOptions

TASKS = ("binary", "multi-class", "regression", "ranking", "clustering", "survival", "text")


@dataclass(frozen=True)
class ReadOptions(FileOptions):
    task: str | None = None
    threshold: float | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)
    wants_quantities: bool = False
    """A claim is about a regression formula, so whole numbers are quantities too."""


def task_named(name: str | None) -> str | None:
    """
    >>> task_named("Multiclass"), task_named(None)
    ('multi-class', None)
    """
    if name is None:
        return None
    spelled = {task.replace("-", ""): task for task in TASKS}
    if task := spelled.get(name.lower().replace("-", "").replace("_", "")):
        return task
    raise UsageError(f"--task {name!r} must be one of {', '.join(TASKS)}.")
