"""The HTML report."""

from collections.abc import Sequence
from html import escape

from enew.properties.results import Run
from enew.reports.markdown import markdown


def page(runs: Sequence[Run]) -> str:
    return f"<!doctype html><meta charset=utf-8><pre>{escape(markdown(runs))}</pre>"
