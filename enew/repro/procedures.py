"""Writes a procedure's failure as a script that holds the law itself."""

import pprint
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from enew.properties.procedures.broken import Broken
from enew.properties.procedures.procedure import Procedure
from enew.properties.procedures.stored import law_behind
from enew.properties.records.run import Counterexample
from enew.repro.copied_source import CopiedSource
from enew.worker import procedures as adapters


class Direct:
    """The function under test, as laws expect it."""

    def __init__(self, function: Callable[..., Any], named: dict[str, Any]) -> None:
        self.function, self.named = function, named
        self.blocks: dict[Any, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        return self.run([np.copy(a) if isinstance(a, np.ndarray) else a for a in arguments])

    def each(self, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [self(*arguments) for arguments in calls]

    def changes(self, *arguments: Any) -> bool:
        before = [np.copy(argument) for argument in arguments]
        self.run(arguments)
        return not all(np.array_equal(old, arguments[i]) for i, old in enumerate(before))

    def reused(self, arguments: Sequence[Any], earlier: Sequence[Any]) -> Any:
        return self.run(arguments, earlier=earlier)

    def run(self, arguments: Sequence[Any], **options: Any) -> Any:
        try:
            answer = self.function(
                *[self.named[a]() if isinstance(a, str) else a for a in arguments], **options
            )
            return list(answer) if hasattr(answer, "__next__") else answer
        except Exception as error:
            cause = "refuses" if isinstance(error, ValueError) else f"raises-{type(error).__name__}"
            raise Broken(cause, f"It raises {error!r}.", repr(error), "an answer") from error


_MAIN = """
inputs = {inputs}
try:
    {law}(Direct({subject}, {{{named}}}), {bound}**inputs)
except Broken as fault:
    print(fault)
    print("got:  ", fault.got)
    print("right:", fault.expected)
    raise SystemExit(1)
print("The fault is gone.")
"""


def script(procedure: Procedure, check: str, counterexample: Counterexample) -> str:
    """A program for Python 3.7 and NumPy that exits with 1 while ``subject`` has the fault."""
    law = law_behind(procedure, check, counterexample.inputs)
    source = CopiedSource()
    source.add_all([Broken, law.func, Direct])
    subject = "subject"
    bound = "".join(f"{name}={source.expression(value)}, " for name, value in law.keywords.items())
    if wrap := adapters.adapter_for(procedure.id, list(procedure.signature)):
        subject = f"{source.expression(wrap)}(subject, {list(procedure.signature)})"
    named = {}
    mentioned = source.text + repr(counterexample.inputs)
    for argument, table in (("statistic", adapters.STATISTICS), ("learner", adapters.LEARNERS)):
        for name, value in table.items():
            if argument in procedure.signature and repr(name) in mentioned:
                named[name] = source.name_of(value, call=argument == "statistic")
    main = _MAIN.format(
        inputs=textwrap.indent(
            pprint.pformat(counterexample.inputs, compact=True, sort_dicts=False), " " * 9
        ).lstrip(),
        law=law.func.__name__,
        subject=subject,
        named=", ".join(f"{name!r}: {text}" for name, text in named.items()),
        bound=bound,
    )
    # Inside a function, the law's names cannot replace any that the subject relies on.
    body = textwrap.indent(source.text + "\n" + main, "    ")
    return f"def main():\n{body}\n\nmain()\n"
