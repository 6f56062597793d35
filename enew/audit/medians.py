"""The interval of a median error, for which the jackknife does not work.

Woodruff's (1952) method takes the interval for the share of rows below the median, and reads the
errors off at its two ends.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from enew.audit.jackknife import FoundInterval
from enew.audit.privacy import rounded_outwards
from enew.audit.resampling import Shifts
from enew.audit.shares import Shares
from enew.estimators.spec.table import FloatTable

WOODRUFF = "Woodruff"
MEDIANS: dict[str, Callable[[Any, Any], Any]] = {
    "median-absolute-error": lambda truth, predicted: np.abs(predicted - truth),
    "median-ape": lambda truth, predicted: np.abs((predicted - truth) / truth),
}
"""For each formula, the errors of which it is the median."""


class Median(NamedTuple):
    interval: FoundInterval
    changes: Shifts | None = None
    """Those of the share, in the unit of the errors. They serve to compare two models."""


def median(formula: str, table: FloatTable, shares: Shares) -> Median:
    with np.errstate(all="ignore"):  # a row of weight 0 may have a truth of 0
        errors = MEDIANS[formula](table.truth, table.output)
    order = np.argsort(errors)
    below = np.cumsum(np.ones(len(order)) if table.weight is None else table.weight[order])
    below /= below[-1]
    middle = int(below.searchsorted(0.5))
    lower_half, every_row = np.zeros(len(order), bool), np.ones(len(order), bool)
    lower_half[order[: middle + 1]] = True
    of_share = shares.of_rows(lower_half, every_row)
    if not of_share.ends:
        return Median(of_share)
    # The errors rise in steps, so each end goes half a row further.
    least, most = np.array(of_share.ends) + 0.5 - below[middle] + np.array([-0.5, 0.5]) / len(order)
    first, last = int(below.searchsorted(least)), int(below.searchsorted(most, "right"))
    if least <= 0 or last >= len(order):
        return Median(FoundInterval(lacking="there are too few errors on each side of the median"))
    low, high = float(errors[order[first]]), float(errors[order[last]])
    interval = FoundInterval(rounded_outwards(low, high), WOODRUFF)
    changes = shares.changes(*shares.totals(lower_half, every_row))
    slope = -(high - low) / (most - least)  # more rows below a point mean a lower median
    return Median(
        interval, changes._replace(left_out=slope * changes.left_out, unseen=slope * changes.unseen)
    )
