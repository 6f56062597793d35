"""Recognises the functions of a source by their answers."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from enew.properties.records.errors import UsageError
from enew.reports.words import sentence
from enew.scan.candidates import Candidate
from enew.scan.interview import Interview
from enew.scan.outcome import Recognition
from enew.subjects.connection import start
from enew.subjects.source import Source


def recognise_all(
    source: Source, workers: ExitStack, plain: bool = False
) -> tuple[dict[str, Any], list[Recognition]]:
    """What the worker says of the source, and what each of its candidates computes."""
    assert source.target
    survey, send = start(source, {"op": "hello", "target": source.target | {"scan": True}}, workers)
    containers = ["arrays", *(["tensors"] if survey.get("has_torch") else []), "lists", "rows"]
    candidates = (Candidate(**each) for each in survey.get("candidates", ()))
    return survey, [
        Interview(each, send, containers[:1] if plain else containers, plain).recognition()
        for each in candidates
    ]


def recognised(source: Source) -> Source:
    """A lone function that was given no formula, with the one that its answers show."""
    if not source.target or source.adapters or source.formula or source.target.get("formula"):
        return source
    with ExitStack() as workers:
        survey, found = recognise_all(source, workers, plain=True)
    if survey.get("is_subject"):
        return source
    if not found or not found[0].matches:
        why = found[0].remark if found else "it does not take a truth and a prediction"
        raise UsageError(
            f"cannot tell what {source.name} computes: {why}. Say which formula it implements"
            " with --as FORMULA; see 'enew list'"
        )
    match = found[0].matches[0]
    declared = match.declarations() | {"swapped": match.call.swapped}
    target = source.target | {"formula": match.reading.formula.id, "recognised": declared}
    name = found[0].candidate.name or "it"
    understood = f"By its answers, enew took {name} to be {match}."
    if found[0].remark:
        understood = f"enew took {name} to be {match}. {sentence(found[0].remark)}"
    note = f"{understood} If it is meant to be another formula, name that with --as."
    return replace(source, target=target, notes=(note,))
