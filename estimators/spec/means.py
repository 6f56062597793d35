"""A mean over classes, columns, rows or queries, of which some may have no value."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from enew.estimators.spec.exact import Number, Scalar, Undefined
from enew.estimators.spec.table import weighted_sum

FILLS = {
    "undefined": "leaves the mean without one",
    "0": "counts as 0",
    "left out": "is left out",
    "1": "counts as 1",
    "0.5": "counts as 0.5",
    "contagious": "spoils the mean, even at a weight of 0",
}
"""What may become of a part that has no value."""
SPOILING = ("undefined", "contagious")
Terms = list[tuple[Number, Fraction]]
"""The parts' values, each after its share."""
Combine = Callable[[Terms], Fraction]


def weighted_mean(terms: Terms) -> Fraction:
    return weighted_sum(terms) / sum(share for share, _ in terms)


def mean_of_parts(
    values: Iterable[tuple[Number, Scalar]],
    part: str,
    fill: str,
    stand_ins: tuple[str, ...],
    combine: Combine = weighted_mean,
) -> Scalar:
    """Each value comes with its share. ``stand_ins`` are accepted where no part has a value."""
    terms: Terms = []
    doubt = ""
    for share, value in values:
        if not isinstance(value, Undefined):
            terms.append((share, value))
        elif not share and fill != "contagious":
            continue
        elif value.otherwise is not None:
            # An equivalent form gives this part a value, which no convention may replace.
            terms.append((share, value.otherwise))
            doubt = value.cause
        elif fill in SPOILING:
            return Undefined(f"a {part} with no value", answers=())
        elif fill != "left out":
            terms.append((share, Fraction(fill)))
    if not any(share for share, _ in terms):
        return Undefined(f"no {part} with a value", stand_ins)
    mean = combine(terms)
    if doubt and fill in SPOILING:
        return Undefined(doubt, answers=(), otherwise=mean)
    return mean
