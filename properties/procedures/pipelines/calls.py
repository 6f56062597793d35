"""A pipeline as a plain function, within a time budget, whose errors quote no cell of the data."""

import re
from typing import Any

from enew.properties.engine.calls import Budget
from enew.properties.engine.effort import EFFORTS
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.caller import ProcedureCalls
from enew.properties.procedures.pipelines.declarations import context_of
from enew.properties.procedures.pipelines.study import Study
from enew.properties.records.run import Settings
from enew.properties.records.subject import Implementation

_MEASURED = re.compile(r"\d{4}-\d\d-\d\d[\d:.T +]*\d|\d*\.\d+(e[-+]?\d+)?|\b\d+\.(?=[ ,\]])")
_LISTS = re.compile(r"\[[^\[\]]*\d[^\[\]]*(\]|$)")


class PipelineCalls:
    def __init__(self, implementation: Implementation, settings: Settings) -> None:
        signature = ("X", "y", *context_of(implementation.capabilities), "seed")
        self._calls = ProcedureCalls(implementation, signature, settings)
        self.budget = Budget(settings.budget or EFFORTS[settings.effort].budget_seconds)
        self.given: Study | None = settings.data.study if settings.data else None
        self.count = 0

    def __call__(self, *arguments: Any) -> Any:
        """Raises Broken if the pipeline raises, and OutOfTime once the budget is spent."""
        self.budget.left()
        self.count += 1
        try:
            return self._calls.within(self.budget, arguments)
        except Broken as broken:
            message = f"The function {str(broken).removeprefix('It ')}"
            broken.args = (_masked(message, self.given) if self.given else message,)
            raise

    @property
    def what_it_gets(self) -> str:
        if self.given is not None:
            return (
                "X is a DataFrame without the truth, group and time columns. y, groups and time"
                " are NumPy arrays."
            )
        return "X and y are simulated NumPy arrays. To run on your own columns, use --data."

    @property
    def out_of_time(self) -> str:
        return f"The budget of {self.budget.seconds:g} s ran out (raise it with --budget)"


def _masked(message: str, study: Study) -> str:
    """An exception may quote cells. Short numbers stay, since they are usually sizes."""
    message = _MEASURED.sub("…", _LISTS.sub("[…]", message))
    columns = [study.X[name].unique() for name in study.X]
    columns += [column for column in (study.y, study.groups, study.time) if column is not None]
    texts = {str(cell).removesuffix(".0") for column in columns for cell in column}
    quoted = [text for text in texts if text and text in message]
    for text in sorted(quoted, key=len, reverse=True):
        if len(text) > 2:
            message = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "…", message)
        else:
            message = message.replace(repr(text), "'…'")
    return message
