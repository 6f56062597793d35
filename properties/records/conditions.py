"""A declared domain: comparisons such as "y_pred >= 0" that an input has to meet."""

import ast
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

SIZES = ("rows", "classes", "items", "dimensions")
"""What a condition may name beside the arguments: the number of rows, of distinct values in the
truth, of values in one row of the predictions, and of the first input's axes."""

Term = str | float
"""The name of an argument or a size, or a number."""


class Condition(NamedTuple):
    """Every value of ``low`` is at most ``high`` or, if ``strict``, below it."""

    low: Term
    high: Term
    strict: bool

    @property
    def names(self) -> list[str]:
        return [term for term in (self.low, self.high) if isinstance(term, str)]

    def holds(self, values: Mapping[str, Any]) -> bool:
        """It says nothing about an input that lacks the argument, such as one without weights."""
        if any(values.get(name) is None for name in self.names):
            return True
        low, high = (values[t] if isinstance(t, str) else t for t in (self.low, self.high))
        compare = np.less if self.strict else np.less_equal
        return bool(np.all(compare(low, high)))


@cache
def parse(text: str) -> tuple[Condition, ...]:
    """One condition for each comparison in the text.

    >>> parse("0 < y_score <= 1")[0]
    Condition(low=0.0, high='y_score', strict=True)
    """
    problem = ValueError(
        f"{text!r} is not a comparison. Write one with <, <=, > or >=, such as 'y_pred >= 0'"
    )
    try:
        tree = ast.parse(text.strip(), mode="eval").body
        if not isinstance(tree, ast.Compare):
            raise problem
        terms = [_term(node) for node in (tree.left, *tree.comparators)]
    except (SyntaxError, TypeError, ValueError):
        raise problem from None
    conditions = []
    for (left, right), operator in zip(pairwise(terms), tree.ops, strict=True):
        if isinstance(operator, ast.Lt | ast.LtE):
            conditions.append(Condition(left, right, isinstance(operator, ast.Lt)))
        elif isinstance(operator, ast.Gt | ast.GtE):
            conditions.append(Condition(right, left, isinstance(operator, ast.Gt)))
        else:
            raise problem
    if not all(condition.names for condition in conditions):
        raise problem
    return tuple(conditions)


def parse_all(texts: Sequence[str]) -> list[Condition]:
    return [condition for text in texts for condition in parse(text)]


def _term(node: ast.expr) -> Term:
    if isinstance(node, ast.Name):
        return node.id
    return float(ast.literal_eval(node))
