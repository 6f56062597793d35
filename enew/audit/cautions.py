"""Where an audit's intervals are missing, or are known to cover less than they say."""

import math
from collections.abc import Sequence

from enew.audit.predictions import Predictions
from enew.properties.records.audit import Measure, PairedDifference
from enew.reports.audit_views import name
from enew.reports.words import listed

_ENOUGH_UNITS = 2000
_SKEWED = ("mse", "rmse", "mae", "mape")


def cautions(
    data: Predictions,
    units: int,
    measures: Sequence[Measure],
    comparisons: Sequence[PairedDifference],
) -> list[str]:
    """The coverages are those of benchmarks/audit_coverage.py."""
    found = []
    leading = [m for m in measures if m.leads and math.isfinite(m.value)]
    if without := [name(m.formula) for m in leading if m.interval is None]:
        found.append(
            f"There is no interval for {listed(without)}: the bootstrap gives none that can be "
            "trusted, or would take too long."
        )
    skewed = [m.formula for m in leading if m.interval and m.formula in _SKEWED]
    if skewed and units < _ENOUGH_UNITS:
        found.append(
            f"With {units:,} {'rows' if data.group is None else 'groups'}, the intervals of "
            f"{listed(skewed)} may be too narrow. At 200 rows or 50 groups, that of the MSE covers "
            "93% of the time with normal errors, and 88% to 91% if large errors are common."
        )
    if (tests := sum(one.p_value is not None for one in comparisons)) > 1:
        found.append(
            f"The p-values are not adjusted for making {tests} comparisons. They are "
            "about these fitted models, not about the methods that trained them."
        )
    return found
