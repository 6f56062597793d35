"""Showing a stored failure again: now, or from a standalone script that holds the law itself."""

import pprint
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew.properties.procedures import pipelines
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.conventions import convention_holds
from enew.properties.procedures.draws import mean_is_right
from enew.properties.procedures.null_data import gives_a_score, no_better_than_chance
from enew.properties.procedures.procedure import Law, Procedure
from enew.properties.procedures.source import Source
from enew.properties.results import Counterexample


def law_behind(procedure: Procedure, check: str, inputs: dict[str, Any]) -> "partial[None]":
    """The function of (subject, **inputs) that raises Broken while the fault is there."""
    _, name, family = check.partition("@")[0].split("/")
    if name == pipelines.LAW:
        is_single_call = "call" in inputs
        return partial(gives_a_score if is_single_call else no_better_than_chance)
    if name == "convention":
        probe = next(probe for probe in procedure.probes if probe.name == inputs["convention"])
        return partial(convention_holds, identify=probe.identify)
    laws = {(law.name, each.name): law for each in procedure.families for law in each.laws}
    law = laws[name, family]
    if isinstance(law, Law):
        return partial(law.check)
    return partial(mean_is_right, sample=law.sample, observe=law.observe)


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

    def run(self, arguments: Sequence[Any]) -> Any:
        try:
            answer = self.function(
                *[self.named[a]() if isinstance(a, str) else a for a in arguments]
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


def standalone(procedure: Procedure, check: str, counterexample: Counterexample) -> str:
    # The adapters have to live beside the worker. They import nothing from enew.
    from enew.worker import procedures as adapters

    law = law_behind(procedure, check, counterexample.inputs)
    source = Source()
    source.add_all([Broken, law.func, *law.keywords.values(), Direct])
    subject = "subject"
    adapter = adapters.ADAPTERS.get(procedure.id)
    if adapter:
        method, wrap = adapter
        source.add_all([wrap])
        subject = f"{wrap.__name__}(subject) if hasattr(subject, {method!r}) else subject"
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
        bound="".join(f"{name}={value.__name__}, " for name, value in law.keywords.items()),
    )
    # Inside a function, the law's names cannot replace any that the subject relies on.
    body = textwrap.indent(source.text + "\n" + main, "    ")
    return f"def main():\n{body}\n\nmain()\n"
