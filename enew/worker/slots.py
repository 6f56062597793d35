"""Describes the arguments of a function for the scan, with the values that its options take."""

from __future__ import annotations

import dis
import inspect
import re
from typing import Any, Iterator

from .calling import named_parameters

_MOST_CHOICES = 8
_QUOTED_WORD = re.compile(r"""["'`]([\w-]{1,30})["'`]""")


def slots_of(function: Any, call: int, skipped: int = 0) -> list[dict[str, Any]]:
    """``call`` is 0 for a function or a constructor, and 1 for a method, whose self is skipped."""
    try:
        parameters = named_parameters(function)[skipped:]
    except TypeError:
        return []
    return [
        {
            "name": each.name,
            "call": call,
            "by_position": each.kind != each.KEYWORD_ONLY,
            "required": each.default is each.empty,
            "is_unset": each.default is None,
            "text": each.default if isinstance(each.default, str) else "",
            "annotation": _annotation(each),
            "choices": _choices(function, each, [p.name for p in parameters]),
        }
        for each in parameters
    ]


def _annotation(parameter: inspect.Parameter) -> str:
    annotation = parameter.annotation
    return "" if annotation is parameter.empty else str(annotation)[:500]


def _choices(function: Any, option: inspect.Parameter, names: list[str]) -> list[str]:
    """Python for each value but the default. Some may be wrong guesses, which it will refuse."""
    if isinstance(option.default, bool):
        return [repr(not option.default)]
    if not isinstance(option.default, str):
        return []
    _, is_literal, listed = _annotation(option).partition("Literal[")
    if is_literal:
        words = _QUOTED_WORD.findall(listed)
    else:
        words = [*_compared_with(function, option.name), *_documented(function, option.name, names)]
    others = (word for word in dict.fromkeys(words) if word not in (option.default, *names))
    return [repr(word) for word in others][:_MOST_CHOICES]


def _compared_with(function: Any, name: str) -> Iterator[str]:
    """The texts that follow the name in its code, as in ``name == "a"`` or ``name in ("a",)``."""
    own = function.__init__ if inspect.isclass(function) else function
    code = getattr(inspect.unwrap(own), "__code__", None)
    steps = list(dis.get_instructions(code)) if code else []
    for step, following in zip(steps, steps[1:]):
        if step.argval == name and following.opname == "LOAD_CONST":
            value = following.argval
            values = sorted(value, key=str) if isinstance(value, (tuple, frozenset)) else [value]
            yield from (v for v in values if isinstance(v, str) and _QUOTED_WORD.match(repr(v)))


def _documented(function: Any, name: str, names: list[str]) -> list[str]:
    """The quoted words in the argument's entry of the docstring."""
    heading = r"^\s*(?::param\s+)?(?:{})\s*[:(]"
    entry = re.search(
        rf"{heading.format(name)}(.*?)(?={heading.format('|'.join(names))}|\n\n\S|\Z)",
        inspect.getdoc(function) or "",
        re.MULTILINE | re.DOTALL,
    )
    return _QUOTED_WORD.findall(entry[1]) if entry else []
