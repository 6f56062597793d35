"""The families whose hazard lies within a row of several values."""

import math
from dataclasses import replace

from enew.properties.metrics.case import Case, Values, mapped
from enew.properties.metrics.columns import (
    CLASS_PROBABILITIES,
    CLASS_SCORES,
    LABEL_SCORES,
    LABEL_SETS,
    QUERIES,
    CaseDraw,
)
from enew.properties.metrics.families.family import family


def _in_shares(d: CaseDraw, levels: Values) -> Case:
    """Each row divides 1 in proportion to a few whole numbers."""
    case = d.ordinary()
    rows = (d.choices(levels, len(row)) for row in case.output)
    shares = (tuple(n / sum(row) if any(row) else 1 / len(row) for n in row) for row in rows)
    return replace(case, output=tuple(shares))


@family(CLASS_SCORES, CLASS_PROBABILITIES, LABEL_SCORES, QUERIES)
def ties_within_rows(d: CaseDraw) -> Case:
    """A row's scores have two or three distinct values, so that ties cross the k-th place."""
    return _in_shares(d, d.choice([(1, 2), (1, 2, 4)]))


@family(CLASS_SCORES, LABEL_SCORES, QUERIES, tags=("narrow",))
def negative_logits(d: CaseDraw) -> Case:
    """Every score is below 0, as the logarithms of probabilities are."""
    case = d.ordinary()
    return replace(case, output=mapped(lambda score: round(math.log(score), 5), case.output))


@family(CLASS_PROBABILITIES)
def certain_rows(d: CaseDraw) -> Case:
    """Rows that rule classes out, or are sure of one, rightly or wrongly."""
    case = _in_shares(d, (0, 0, 1))
    sure = d.type.perfect(case).output
    kept = d.choice([(0, 1), (0, 1, 1, 1), (1,)])
    rows = (pair[d.choice(kept)] for pair in zip(case.output, sure, strict=True))
    return replace(case, output=tuple(rows))


@family(CLASS_SCORES, CLASS_PROBABILITIES, tags=("narrow",))
def rows_near_1(d: CaseDraw) -> Case:
    """Rows that sum to 1 ± ε, as those of a softmax in float32 do."""
    case = d.ordinary()
    factors = (1 + d.choice([-1, 1]) * 2.0 ** -d.integer(21, 26) for _ in case.truth)
    rows = (mapped(f.__mul__, row) for f, row in zip(factors, case.output, strict=True))
    return replace(case, output=tuple(rows))


@family(LABEL_SETS, LABEL_SCORES, QUERIES)
def empty_and_full_rows(d: CaseDraw) -> Case:
    """Runs of rows with no label or with every label, and queries with nothing relevant."""
    case, label = d.ordinary(d.integer(2, 12)), d.choice([0, 0, 1])
    start = d.integer(0, len(case.truth) - 1)
    run = range(start, d.integer(start + 1, len(case.truth)))

    def filled(rows: Values) -> Values:
        return tuple((label,) * len(row) if at in run else row for at, row in enumerate(rows))

    both = d.type is LABEL_SETS and d.integer(0, 1)
    return replace(
        case, truth=filled(case.truth), output=filled(case.output) if both else case.output
    )
