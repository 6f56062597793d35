"""Sentences on what a subject's signatures and declarations keep a run from trying."""

from collections.abc import Callable, Collection, Iterator

from enew.estimators.spec.formula import FORMULAS
from enew.properties.engine.axes import MOST_CONSTANTS
from enew.properties.metrics.users.formula import UserFormula
from enew.properties.records.subject import Capabilities
from enew.reports.words import listed
from enew.subjects.remote import Remote
from enew.subjects.studies import STUDY
from enew.worker.names import WEIGHTS

_MOST_NAMED = 3


def _settings(parameters: dict[str, float]) -> str:
    return listed([f"{name} = {value}" for name, value in parameters.items()])


def not_tested(
    remotes: list[Remote], covered: dict[str, bool], traced: Collection[str]
) -> list[str]:
    """``covered`` says of each of the library's metrics whether the subject calls it, and
    ``traced`` lists the implementations whose lines are followed."""
    if remotes[0].capabilities.formula == STUDY:
        return _of_a_study(remotes[0].capabilities)
    metrics = [remote.capabilities for remote in remotes if remote.capabilities.formula in FORMULAS]

    def each(sentence: Callable[[Capabilities], object]) -> Iterator[str]:
        """Names the metrics that a sentence is about, unless that is all of them."""
        for text in dict.fromkeys(filter(None, map(sentence, metrics))):
            keys = [metric.key for metric in metrics if sentence(metric) == text]
            yield f"{text}." if len(keys) == len(metrics) else f"{text} ({listed(keys)})."

    where = (
        "the function or its reference has"
        if any(r.users_code for r in remotes)
        else "the function has"
    )
    no_weights = f"Weights, because {where} no argument {WEIGHTS[0]}"
    notes = [
        *each(lambda c: "sample_weight" not in c.takes and no_weights),
        *each(lambda c: c.max_rows and f"More than the declared {c.max_rows:,} rows"),
        *each(
            lambda c: (
                c.tolerance and f"Errors within the declared tolerance of {c.tolerance:g} pass"
            )
        ),
        *each(lambda c: c.domain and f"Only input with {' and '.join(c.domain)} was judged"),
        *each(lambda c: c.parameters and f"Only {_settings(c.parameters)} was tried"),
        *each(
            lambda c: (
                c.swapped
                and "It was given the predictions first, as its arguments' names or its answers say"
            )
        ),
    ]
    formulas = (FORMULAS[id] for id in dict.fromkeys(metric.formula for metric in metrics))
    notes += [formula.caveat for formula in formulas if isinstance(formula, UserFormula)]
    if metrics and not remotes[0].native:
        notes.append(
            "Other types and shapes of input, and invalid input, are not sent to a program."
        )
    notes += _of_its_code([remote.capabilities for remote in remotes], traced)
    if unchecked := [name for name, is_called in covered.items() if not is_called]:
        count = f"{len(unchecked)} of the library's {len(covered)} metrics"
        notes.append(f"enew has no check for {count}: {', '.join(unchecked)}.")
    return notes


def _of_a_study(capabilities: Capabilities) -> list[str]:
    unnamed = {
        "groups": "Rows that belong together, as a patient's do. Name their column with --group.",
        "time": "Time order, and features that look ahead. Name its column with --time.",
    }
    sentences = [text for name, text in unnamed.items() if name not in capabilities.takes]
    return [
        *sentences,
        "How the study's files were made, and columns that are recorded after the outcome.",
    ]


def _of_its_code(offers: list[Capabilities], traced: Collection[str]) -> Iterator[str]:
    def naming(keys: list[str]) -> str:
        return "" if len(keys) == len(offers) else f" ({listed(keys, _MOST_NAMED)})"

    if untraced := [each.key for each in offers if each.key not in traced]:
        why = "the code is compiled, installed or not Python"
        yield f"Which lines the checks reached, because {why}{naming(untraced)}."
    if rich := [each.key for each in offers if len(each.constants) > MOST_CONSTANTS]:
        yield f"Only {MOST_CONSTANTS} of the numbers in its code were tried{naming(rich)}."
