"""Laws of every two-sided test of two models."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.law import Broken, Law, law
from enew.properties.engine.script import quoted
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs, number, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.inference.forms import Arguments, answer_to, require_same
from enew.properties.procedures.procedure import Family
from enew.properties.procedures.repeatability import inputs_unchanged
from enew.properties.procedures.replicates import experiment

SIZE = "the chance of p ≤ 0.05 for equally good models"
Change = Callable[..., Arguments]
Null = Callable[[np.random.RandomState], tuple[Any, ...]]
"""Draws the arguments of one call, for two equally good models."""


@law()
def identical_models(f: Tested, arguments: Arguments) -> None:
    """Two identical models get p = 1, NaN or an exception, and never a small p."""
    p = refused_or(answer_to, f, arguments)
    if p is not None and p < 1 - 1e-6:
        broken = Broken("identical-models", f"Two identical models get p = {p:.6g}.", p, "1 or NaN")
        broken.asserting("ask()", "not got < 1 - 1e-6", may_raise=True)
        raise broken.explained("The models never differ, so there is no evidence that they do.")


@law("p-in-range")
def in_range(f: Tested, arguments: Arguments) -> None:
    """A p-value lies in [0, 1]. Where the formula divides by zero, NaN or an exception will do."""
    p = refused_or(answer_to, f, arguments)
    if p is not None and (p < 0 or p > 1 + 1e-12):
        broken = Broken("wrong-p-value", f"It gives p = {p:.6g}.", p, "a number from 0 to 1")
        raise broken.asserting("ask()", "not (got < 0 or got > 1 + 1e-12)", may_raise=True)


@law()
def swap(f: Tested, arguments: Arguments, *, swapped: Change) -> None:
    """A two-sided p-value stays the same when the two models change places."""
    require_same(f, arguments, swapped(*arguments), "Swapping the models", "not-two-sided")


def last_two_swapped(y_true: Any, a: Any, b: Any) -> Arguments:
    return y_true, b, a


def sample_p(f: Tested, rng: np.random.RandomState, case: Inputs, *, null: Null) -> Array:
    return np.array([number(p) for p in f.each([null(rng) for _ in range(case["block"])])])


def rejections(p: Array, case: Inputs) -> dict[str, Array]:
    """For equally good models, p ≤ 0.05 comes no more often than about 1 time in 20."""
    return {SIZE: p <= 0.05 + 1e-12}


def size_targets(case: Inputs) -> list[Target]:
    """The formula has been checked exactly, so this only confirms it, with a wide margin."""
    return [Target(SIZE, (-1, 0.12), bounds=(0, 1), centre=0.05)]


def under_the_null(null: Null) -> Family:
    size = statistical(
        "size",
        partial(sample_p, null=null),
        rejections,
        size_targets,
        lambda case: ["\n".join([*quoted(null), f"ask(*{null.__name__}(rng)) <= 0.05 + 1e-12"])],
        "rejects-too-often",
        by_betting=True,
    )
    about = "Two equally good models, drawn afresh for each call."
    return Family("no-difference", lambda context: experiment(context, 128), (size,), 1, about)


def listed(name: str, inputs: Sequence[Arguments], *laws: Law, about: str = "") -> Family:
    return Family(name, lambda _: [{"arguments": list(each)} for each in inputs], laws, about=about)


def identical(inputs: Sequence[Arguments]) -> Family:
    about = "Two models whose predictions or scores are the same."
    return listed("same-model", inputs, identical_models, about=about)


def without_variance(inputs: Sequence[Arguments]) -> Family:
    about = "Two models that differ by the same amount everywhere."
    return listed("no-variance", inputs, in_range, about=about)


def unsorted(arguments: Arguments) -> Family:
    return listed("unsorted", [arguments], inputs_unchanged)
