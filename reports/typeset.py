"""LaTeX to MathML, which browsers lay out without a script or a font download."""

import html
import re
from functools import cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from enew.reports.words import plain

# latex2mathml passes \text{<script>}, \href and \style through, and a run.json can hold anything.
_TAG = re.compile(
    "m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|table|tr|td"
    "|sub|sup|subsup|under|over|underover)"
)
_ATTRIBUTE = re.compile(
    "accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space"
    "|mathvariant|(min|max)size|movablelimits|scriptlevel|stretchy|width"
)
_BREAKS = set("=+≤≥≠≈⟹")
_OPERATORS = {"ln", "log", "exp", "sin", "cos", "arg", "min", "max"}


@cache
def typeset(latex: str) -> Markup:
    r"""One <math> for each part between \quad's, so that a narrow page can wrap them."""
    nested = r"\begin" in latex or r"\left" in latex
    parts = [latex] if nested else re.split(r"\\q?quad\b", latex)
    if any(part.count("{") != part.count("}") for part in parts):
        parts = [latex]
    try:
        return Markup(" ").join(_math(part) for part in parts if part.strip())
    except Exception:  # latex2mathml's errors share no base class
        return Markup("<code>{}</code>").format(plain(latex))


def _math(latex: str) -> Markup:
    """A <math> cannot wrap, so each relation or term of a sum starts a new one."""
    pieces: list[str] = []
    depth = 0
    for child in terms_of(latex):
        sign = text_of(child) if child.tag == "mo" else ""
        if not pieces or (sign in _BREAKS and not depth and pieces[-1]):
            pieces.append("")
            child.attrib |= {"form": "infix"} if len(pieces) > 1 else {}
        depth += (sign in set("([{⟨")) - (sign in set(")]}⟩"))
        pieces[-1] += _write(child)
    maths = "<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces)
    return Markup(f"<span>{maths}</span>")


def terms_of(latex: str) -> list[Element]:
    root = convert_to_element(latex, display="block")
    return list(root[0] if len(root) == 1 and root[0].tag == "mrow" else root)


def text_of(element: Element) -> str:
    return plain(html.unescape(element.text or ""))


def _write(element: Element) -> str:
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{html.escape(setting)}"'
        for name, setting in element.items()
        if _ATTRIBUTE.fullmatch(name)
    )
    text = html.escape(text_of(element))
    if tag == "mi" and text in _OPERATORS:
        attributes += ' class="word"'  # TeX sets a thin space around these, and MathML none
    if tag == "mo" and text in ("|", "‖") and "lspace" not in attributes:
        attributes += ' lspace="0" rspace="0"'  # else MathML spaces the first bar as a relation
    return f"<{tag}{attributes}>{text}{''.join(map(_write, element))}</{tag}>"
