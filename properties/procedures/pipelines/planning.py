"""The checks of a pipeline, and the law behind each of their stored failures."""

from collections.abc import Callable
from functools import partial
from typing import Any

from enew.properties.engine.plan import Unit
from enew.properties.procedures.broken import Inputs
from enew.properties.procedures.pipelines import estimates, out_of_fold, reported, signal
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.declarations import OUT_OF_FOLD, context_of
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Settings
from enew.properties.records.subject import Implementation


def plan(implementation: Implementation, settings: Settings) -> list[Unit]:
    capabilities = implementation.capabilities
    for name in context_of(capabilities):
        if name not in out_of_fold.context_given(capabilities, settings):
            option = name.removesuffix("s")
            raise UsageError(f"the function takes {name}: name that column with --{option}")
    has_score = capabilities.formula != OUT_OF_FOLD.id
    scores = estimates.plan(implementation, settings) if has_score else []
    return scores + out_of_fold.plan(implementation, settings)


def law_behind(name: str, inputs: Inputs) -> "partial[Any]":
    """The function of (subject, given, **inputs) that raises Broken while the fault is there."""
    if name == signal.LAW:
        return partial(signal.follows_signal)
    if name != estimates.LAW:
        return partial(out_of_fold.holds_again, law=out_of_fold.LAWS[name])
    if "call" in inputs:
        return partial(reported.gives_a_score)
    if "calls" not in inputs:
        return partial(reported.better_when_easy)
    is_below = reported.gain_of(inputs["accept"], inputs) < reported.gain_of(
        inputs["truth"], inputs
    )
    return partial(reported.not_far_below_chance if is_below else reported.no_better_than_chance)


def run_again(
    law: Callable[..., None], implementation: Implementation, inputs: Inputs, settings: Settings
) -> None:
    """On the data that the failure was found on. Without the user's, there is nothing to repeat."""
    f = PipelineCalls(implementation, settings)
    was_simulated = "features" in inputs
    case = {**inputs, "takes": context_of(implementation.capabilities)}
    if was_simulated:
        law(f, **case)
    elif f.given is not None:
        law(f, given=f.given, **case)
