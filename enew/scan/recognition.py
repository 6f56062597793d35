"""Recognises the functions of a source by their answers."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from enew.properties.records.errors import UsageError
from enew.reports.words import sentence
from enew.scan.candidates import Candidate
from enew.scan.interview import Interview
from enew.scan.invocation import (
    ARRAYS,
    FRAMES,
    LISTS,
    ONE_AT_A_TIME,
    SERIES,
    TENSORS,
    XARRAY,
    Container,
    takes_a_frame,
)
from enew.scan.matching import kinds
from enew.scan.outcome import Reason, Recognition
from enew.subjects.connection import start
from enew.subjects.source import Source
from enew.worker.names import has_word

_DECLARED_AS = {XARRAY: "xarray", SERIES: "series"}
"""The word in an annotation. Such a function may take arrays too, but only by accident."""


def recognise_all(
    source: Source,
    workers: ExitStack,
    plain: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[dict[str, Any], list[Recognition]]:
    """What the worker says of the source, and what each of its candidates computes."""
    assert source.target
    survey, send = start(source, {"op": "hello", "target": source.target | {"scan": True}}, workers)
    candidates = [Candidate.described(**each) for each in survey.get("candidates", ())]
    found = []
    for done, candidate in enumerate(candidates):
        progress(done, len(candidates))
        containers = [ARRAYS] if plain else _containers(candidate, survey)
        offered = dict.fromkeys(containers, tuple(kinds()))
        found += Interview(candidate, send, offered, plain).recognitions()
    return survey, found


def _containers(candidate: Candidate, survey: dict[str, Any]) -> list[Container]:
    """Those that the package may be written for, the likeliest first."""
    containers = [ARRAYS]
    containers += [TENSORS] if "torch" in survey["imported"] else []
    containers += [XARRAY] if "xarray" in survey["imported"] else []
    containers += [LISTS, SERIES] if "pandas" in survey["installed"] else [LISTS]
    declared = " ".join(slot.annotation for slot in candidate.row_slots[:2]).lower()
    if not re.search(r"numpy|ndarray|\barraylike", declared):
        named = [each for each, word in _DECLARED_AS.items() if word in declared]
        containers.sort(key=lambda each: each not in named)
    frames = [FRAMES[name] for name in survey["installed"]] if takes_a_frame(candidate) else []
    if takes_a_frame(candidate) and not has_word(candidate.row_slots[0].name, ("data",)):
        return frames
    return [*frames, *containers, *ONE_AT_A_TIME]


def recognised(source: Source) -> Source:
    """A lone function that was given no formula, with the one that its answers show."""
    if not source.target or source.adapters or source.formula or source.target.get("formula"):
        return source
    with ExitStack() as workers:
        survey, found = recognise_all(source, workers, plain=True)
    if survey.get("is_subject"):
        return source
    if not found or not found[0].forms:
        why = "it does not take a truth and a prediction"
        if found and found[0].reason is not Reason.NO_METRIC:
            why = found[0].remark or "its answers are those of no formula that enew knows"
        raise UsageError(
            f"cannot tell what {source.name} computes: {why}. Say which formula it implements"
            " with --as FORMULA; see 'enew list'"
        )
    form = found[0].forms[0]
    declared = form.declared | {"swapped": form.swapped}
    target = source.target | {"formula": form.formula, "recognised": declared}
    name = found[0].candidate.name or "it"
    understood = f"By its answers, enew took {name} to be {form.description}."
    if found[0].remark:
        understood = f"enew took {name} to be {form.description}. {sentence(found[0].remark)}"
    note = f"{understood} If it is meant to be another formula, name that with --as."
    return replace(source, target=target, notes=(note,))
