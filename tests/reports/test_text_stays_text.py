"""Every free text of a run is replaced by markup, and must come out as text everywhere."""

import io
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from sample_runs import clean, everything, failing

from enew.properties.records.run import Run
from enew.reports import files, terminal
from enew.reports.typeset import typeset

MARKUP = (
    "\"'></title></pre></svg><blink onclick=x>]]>&amp; {{7*7}} [red]x[/red] $\\nothing$ | @team "
    "``` `[a](b)` \x1b[2J\x00\u202e\ud800\n# heading\n```\n<blink>"
)
FIXED = {"verdict", "status", "kind", "method", "guarantee", "effort", "style", "axis", "regions"}


def marked(data):
    if isinstance(data, dict):
        return {key: item if key in FIXED else marked(item) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [marked(item) for item in data]
    return data + MARKUP if isinstance(data, str) else data


@pytest.fixture(scope="module")
def runs():
    originals = [everything(), failing("known", name="b"), clean(name="c", zero_division="NaN")]
    return [Run.model_validate(marked(run.model_dump())) for run in originals]


@pytest.fixture(scope="module")
def out(runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    files.save(runs[0], folder)
    files.render(runs, folder)
    files.write_junit(runs, folder / "junit.xml")
    return folder


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.text += data


def test_in_json(runs, out):
    assert files.load(out) == runs[0]


def test_in_html(out):
    parsed = Parsed((out / "index.html").read_text("utf-8"))
    assert not {"blink", "onclick"} & parsed.names
    assert "<blink onclick=x>]]>&amp; {{7*7}}" in parsed.text
    assert not set("\x1b\x00\u202e") & set(parsed.text)


def test_in_xml(out):
    assert "<blink onclick=x>]]>" in ElementTree.parse(out / "junit.xml").findtext(".//failure")
    assert ElementTree.parse(out / "badge.svg").getroot().tag.endswith("svg")


def test_in_markdown(out):
    tokens = MarkdownIt().enable("table").parse((out / "summary.md").read_text("utf-8"))
    tokens += [child for token in tokens for child in token.children or []]
    holders = {token.type for token in tokens if "blink" in token.content or "@" in token.content}
    assert holders == {"inline", "code_inline", "fence"}
    assert not {"link_open", "html_inline", "html_block"} & {token.type for token in tokens}


def test_in_a_terminal_of_any_encoding(runs, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    terminal.show(runs[0], None)
    printed = sys.stdout.buffer.getvalue().decode()
    assert "[red]x[/red]" in printed
    assert "\\x1b[2J" in printed
    assert "\x1b[2J" not in printed + terminal.explain(runs[0], runs[0].results[0])


@pytest.mark.parametrize(
    "latex", [r"\text{<blink>}", r"\href{page.html}{x}", r"\color{red}x", r"\frac{<blink>", "x^^"]
)
def test_in_a_formula(latex):
    assert not {"blink", "href", "mathcolor"} & Parsed(typeset(latex)).names
