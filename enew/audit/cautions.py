"""Where an audit's intervals are missing, or are known to cover less than they say."""

import math
from collections.abc import Sequence

from enew.audit.predictions import Predictions
from enew.properties.records.audit import Measure, PairedDifference


def cautions(
    data: Predictions,
    units: int,
    measures: Sequence[Measure],
    comparisons: Sequence[PairedDifference],
) -> list[str]:
    found = []
    if any(m.leads and m.interval is None and math.isfinite(m.value) for m in measures):
        found.append(
            "A value has no interval where the bootstrap gives none that can be trusted, as for "
            "ece, max-error and a perfect score, or where it would take too long."
        )
    if len(comparisons) > 1:
        found.append(
            f"The p-values are not adjusted for making {len(comparisons)} comparisons. They are "
            "about these fitted models, not about the methods that trained them."
        )
    return found
