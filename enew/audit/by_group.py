"""The rates of each protected group, from which the fairness formulas take their gaps."""

import numpy as np

from enew.audit.predictions import Predictions
from enew.audit.privacy import LEAST_ROWS
from enew.audit.resampling import Units
from enew.audit.shares import Shares
from enew.estimators.formulas.inputs import Flags, mean
from enew.properties.records.figures import Figure, TextTable
from enew.reports.audit_views import digits, ends
from enew.reports.words import count

_MOST_GROUPS = 20


def by_group(data: Predictions, units: Units) -> Figure:
    """Of the largest groups. A rate among a few rows would give away what is said of each."""
    assert data.labels
    assert data.protected is not None
    truth, predicted, weight = data.labels.arrays()
    shares, sizes = Shares(data, units), np.bincount(data.protected)

    def rate(among: Flags) -> str:
        if np.count_nonzero(among) < LEAST_ROWS:
            return "–"
        value = mean(predicted[among], None if weight is None else weight[among])
        return f"{digits(value)} ({ends(shares.of_rows(predicted == 1, among).ends)})"

    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
    rows = []
    for group in largest[sizes[largest] >= LEAST_ROWS]:
        own = data.protected == group
        rates = map(rate, (own, own & (truth == 1), own & (truth == 0)))
        rows.append([data.protected_names[group], f"{sizes[group]:,}", *rates])
    caption = f"95% intervals are in brackets. A rate among under {LEAST_ROWS} rows is not shown."
    if hidden := len(sizes) - len(rows):
        caption += f" The table leaves out {count(hidden, 'smaller group')}, but the gaps do not."
    header = ["group", "rows", "predicted positive", "true positive rate", "false positive rate"]
    table = TextTable(header=header, rows=rows)
    return Figure(id="groups", title="Protected groups", caption=caption, tables=[table])
