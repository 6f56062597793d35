"""Writes a failure as Python that needs no enew: the input, the call and the assertion.

The text runs on Python 3.7, after lines that import NumPy as np and bind the name ``subject``.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

CLOSE = "np.shape(got) == np.shape(right) and np.allclose(got, right, 0, tolerance, equal_nan=True)"
USUAL_TOLERANCE = 1e-6
_SHORT = 24
"""A longer array is written by its runs, if that is shorter."""

_HELPERS = {
    "parts": """
def parts(answer, *names):
    fields = vars(answer) if hasattr(answer, "__dataclass_fields__") else answer
    fields = fields._asdict() if hasattr(fields, "_asdict") else fields
    if not isinstance(fields, dict):
        return list(fields)
    named = [fields[key] for name in names for key in fields if name in key]
    return named if 0 < len(named) == len(names) else list(fields.values())
""",
    "indices": """
def indices(answer):
    given = np.asarray(list(answer))
    return np.flatnonzero(given).tolist() if given.dtype == bool else [i.__index__() for i in given]
""",
}
"""They read an answer in any of the forms that enew accepts. A script holds those that it calls."""


class Assertion(NamedTuple):
    """A law as Python. It may use ``ask(...)``, the inputs by name, ``right`` and ``tolerance``."""

    got: str
    """Statements, if any, and last the expression that is judged."""
    holds: str = ""
    """A condition on ``got``. By default, it is close to ``right``."""
    may_raise: bool = False
    """An exception is a right answer too."""


def written(
    setup: Iterable[str],
    assertion: Assertion,
    right: object,
    described: str = "",
    tolerance: float | None = None,
) -> str:
    """``setup`` gives the input and defines ``ask``. ``described`` is the right value in words."""
    *steps, last = assertion.got.splitlines()
    asking = [*steps, f"got = {last}"]
    if assertion.may_raise:
        refusal = ['print("It raises", repr(error))', "raise SystemExit(0)"]
        asking = [*block("try", asking), *block("except Exception as error", refusal)]
    holds = assertion.holds or CLOSE
    used = "\n".join([*asking, holds])
    values = {"right": right, "tolerance": USUAL_TOLERANCE if tolerance is None else tolerance}
    body = [
        *setup,
        "",
        *assigned({name: value for name, value in values.items() if _mentions(used, name)}),
        f'print("right:", {described or str(right)!r})',
        *asking,
        'print("got:  ", got)',
        f"raise SystemExit(0 if {holds} else 1)",
    ]
    helpers = [text.strip() for name, text in _HELPERS.items() if f"{name}(" in "\n".join(body)]
    # Inside a function, these names cannot replace any that the subject relies on.
    return "\n".join([*block("def main()", [*helpers, *body]), "", "main()", ""])


def _mentions(code: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", code) is not None


def block(head: str, body: Iterable[str]) -> list[str]:
    return [f"{head}:", *(textwrap.indent(lines, "    ") for lines in body)]


def assigned(values: Mapping[str, object]) -> list[str]:
    return [f"{name} = {literal(value)}" for name, value in values.items()]


def literal(value: object) -> str:
    """
    >>> literal([1.5, float("nan")]), literal(np.repeat([0, 1], [30, 2]))
    ("[1.5, float('nan')]", 'np.repeat([0, 1], [30, 2])')
    """
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return repr(value)


def _array(values: np.ndarray) -> str:
    if not values.size and values.ndim > 1:
        return f"np.zeros({values.shape})"
    whole = f"np.array({literal(values.tolist())})"
    if values.ndim != 1 or len(values) <= _SHORT:
        return whole
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    lengths = np.diff(starts, append=len(values))
    forms = [whole, f"np.repeat({literal(values[starts].tolist())}, {lengths.tolist()})"]
    if values.dtype.kind == "i" and np.array_equal(values, np.arange(len(values)) % 2):
        forms.append(f"np.arange({len(values)}) % 2")
    return min(forms, key=len)


def quoted(function: Callable[..., object]) -> list[str]:
    """The source of a short function that uses only NumPy and constants, which go in as values."""
    scope = vars(inspect.getmodule(function))

    class Standalone(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            is_constant = node.id.isupper() and node.id in scope
            return ast.parse(repr(scope[node.id]), mode="eval").body if is_constant else node

        def visit_arg(self, node: ast.arg) -> ast.AST:
            return ast.arg(node.arg)

    definition = ast.parse(inspect.getsource(function)).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.returns = None
    if ast.get_docstring(definition):
        del definition.body[0]
    return ast.unparse(Standalone().visit(definition)).splitlines()
