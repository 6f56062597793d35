"""An SVG badge. It holds counts and fixed words, never a subject's text."""

from collections.abc import Sequence

from enew.properties.records.run import Run
from enew.reports.conclusion import conclude

COLOURS = {
    "pass": "#1a7f4b",
    "fail": "#c62f3a",
    "warn": "#946200",
    "inconclusive": "#2563c9",
    "error": "#8b3fc4",
}


def badge(runs: Sequence[Run]) -> str:
    conclusion = conclude(runs)
    text = conclusion.badge
    length = round(6.2 * len(text))
    width = 42 + length + 14
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" \
aria-label="enew: {text}">
<title>enew: {text}</title>
<rect width="{width}" height="20" rx="3" fill="{COLOURS[conclusion.tone]}"/>
<path d="M3 0h39v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#3c4450"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="6" y="14" textLength="30">enew</text>
<text x="49" y="14" textLength="{length}">{text}</text>
</g>
</svg>
"""
