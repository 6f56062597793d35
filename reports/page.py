"""The conformance report as one HTML file."""

from collections.abc import Sequence

from enew.properties.records.run import Run
from enew.reports import compare, explanation, outline
from enew.reports.conclusion import conclude, tally, total
from enew.reports.gauge import gauge
from enew.reports.templating import fill
from enew.reports.typeset import typeset
from enew.reports.views import SEVERITY, views

_HELPERS = {
    "conclude": conclude,
    "expected": explanation.expected,
    "expected_label": explanation.expected_label,
    "gauge": gauge,
    "grids": outline.grids,
    "said": explanation.said,
    "severity": SEVERITY,
    "tally": tally,
    "typeset": typeset,
}


def page(runs: Sequence[Run]) -> str:
    parts = views(runs)
    several = len(parts) > 1
    return fill(
        "report.html",
        runs=runs,
        views=parts,
        several=several,
        conclusion=conclude(runs),
        counts=total(runs),
        sections=outline.outline(parts),
        stops=outline.tour(parts),
        convention_differences=compare.convention_differences(parts),
        value_differences=list(compare.value_differences(parts)) if several else [],
        laws={name: text for run in runs for name, text in run.laws.items()},
        families={name: text for run in runs for name, text in run.families.items()},
        **_HELPERS,
    )
