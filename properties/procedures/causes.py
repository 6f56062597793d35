"""Names the cause of a procedure's failure, from all the failures of its check."""

import math
from collections.abc import Sequence

from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.law import LEAST_MATCHES, MATCHES_WHERE_WRONG, Broken

_MOST_OTHERS = 8
_SAME_FACTOR = 1e-4


def diagnosis(shown: Broken, failures: Sequence[Broken]) -> str:
    """A law tests its suspects on inputs of its own, which a fault behind a gate gets right."""
    alike = [each for each in failures if each.cause == shown.cause][:_MOST_OTHERS]
    if shown.mistake or len({repr(each.got) for each in alike}) < LEAST_MATCHES:
        return shown.diagnosis
    shared = (
        mistake for mistake in shown.matches if all(mistake in each.matches for each in alike)
    )
    if mistake := next(shared, None) or _constant_factor([shown, *alike]):
        return f"{shown.advice} {MATCHES_WHERE_WRONG}{mistake.description}.".strip()
    return shown.diagnosis


def _constant_factor(failures: Sequence[Broken]) -> Mistake | None:
    factors = []
    for each in failures:
        if not (isinstance(each.got, float) and isinstance(each.expected, float) and each.expected):
            return None
        factors.append(each.got / each.expected)
    # Beside 1, any small error would look like a factor.
    spread = _SAME_FACTOR * min(abs(factors[0]), abs(factors[0] - 1))
    if not all(math.isclose(each, factors[0], rel_tol=0, abs_tol=spread) for each in factors):
        return None
    return Mistake("multiplied", f"the value is multiplied by {factors[0]:.4g}")
