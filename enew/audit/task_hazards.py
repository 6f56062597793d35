"""The hazards of intervals, clusters, survival times, protected groups and texts.

Each function describes one, and gives nothing where the data is free of it.
"""

import re
from dataclasses import replace

import numpy as np

from enew.audit.alternatives import Found, on_changed_data
from enew.audit.predictions import Predictions
from enew.estimators.formulas.forecast_ranges import INTERVALS
from enew.estimators.formulas.survival import SURVIVAL
from enew.estimators.formulas.word_counts import TEXTS
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.reports.words import count, number

FEW = 30
FAR_BELOW_HALF = 0.4
_STANDARD_ERRORS = 3


def off_its_level(data: Predictions) -> str:
    table, alpha = data.tables.get(INTERVALS), data.settings.get("alpha")
    if not (table and alpha):
        return ""
    units = len(table.truth) if data.group is None else int(data.group.max()) + 1
    coverage = data.value(FORMULAS["interval-coverage"])
    if abs(coverage - (1 - alpha)) <= _STANDARD_ERRORS * (alpha * (1 - alpha) / units) ** 0.5:
        return ""
    return (
        f"With alpha = {alpha:g}, the intervals should hold {1 - alpha:.1%} of the truths, and "
        f"they hold {coverage:.1%}. Alpha is the share that they should miss."
    )


def risks_reversed(data: Predictions) -> str:
    if not data.tables.get(SURVIVAL):
        return ""
    value = data.value(FORMULAS["c-index"])
    if not value < FAR_BELOW_HALF:
        return ""
    return (
        f"The C-index is {number(value, 3)}. --score is a risk, which is higher for an earlier "
        "event. If the column predicts how long a row survives, reverse its sign."
    )


def small_groups(data: Predictions) -> str:
    if data.protected is None:
        return ""
    sizes = np.bincount(data.protected)
    if not (small := int(np.sum(sizes < FEW))):
        return ""
    return (
        f"Of {count(len(sizes), 'protected group')}, {small:,} {'has' if small == 1 else 'have'} "
        f"under {FEW} rows. Chance alone may put such a group at one end of a gap."
    )


def empty_texts(data: Predictions) -> str:
    if not (table := data.tables.get(TEXTS)):
        return ""
    references, predictions = (int(np.sum(c == "")) for c in (table.truth, table.output))
    if not references + predictions:
        return ""
    return (
        f"{count(references, 'reference')} and {count(predictions, 'prediction')} are empty. They "
        "are scored as texts of no words, not left out as missing."
    )


def without_empty_texts(data: Predictions, formulas: list[Formula]) -> Found:
    if table := data.tables.get(TEXTS):
        kept = np.flatnonzero((table.truth != "") & (table.output != ""))
        if 0 < len(kept) < len(table.truth):
            words = "rows with an empty text are left out"
            yield from on_changed_data(data.take(kept), formulas, words)


def case_or_punctuation(data: Predictions) -> str:
    if not data.tables.get(TEXTS):
        return ""
    return "Words are compared as they are written, and many tools first make them plain."


def in_plain_words(data: Predictions, formulas: list[Formula]) -> Found:
    if not (table := data.tables.get(TEXTS)):
        return
    ways = {
        "the texts are put in lower case": str.lower,
        "punctuation is split off as words": lambda s: " ".join(re.findall(r"\w+|[^\w\s]", s)),
        "the texts are put in lower case, and punctuation is removed": lambda s: " ".join(
            re.sub(r"[^\w\s]", "", s.lower()).split()
        ),
    }
    for words, plain in ways.items():
        truth, output = (np.array(list(map(plain, c)), object) for c in (table.truth, table.output))
        if (truth != table.truth).any() or (output != table.output).any():
            changed = replace(data, further=replace(table, truth=truth, output=output))
            yield from on_changed_data(changed, formulas, words)
