"""Columns of text as numbers, with decimal points or decimal commas but never a guess."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enew.audit.sheet import TextColumn
from enew.estimators.formulas.inputs import Flags, Floats

LARGEST = 1e100
"""Beyond it, a sum of squares could overflow."""
_SPACES = " \u00a0\u202f\u2009'’"
_GROUPING = {".": f"[,{_SPACES}]", ",": f"[.{_SPACES}]"}


def is_number(cells: Any, mark: str) -> Flags:
    """Which cells are numbers, if ``mark`` is the decimal mark."""
    whole = rf"(\d+|[1-9]\d{{0,2}}({_GROUPING[mark]}\d{{3}})+)"
    pattern = rf"^[-+−]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+−]?\d+|[{_SPACES}]?%)?$"
    return np.asarray(pc.match_substring_regex(cells, pattern))


def has_decimals(cells: Any) -> Flags:
    """Which cells are meant as numbers, even if dressed as $1.50 or (1.50)."""
    return np.asarray(pc.match_substring_regex(cells, r"^[^\pL\d]*[\d,]+[.,]\d+[^\pL\d]*$"))


def decimal_mark(columns: list[TextColumn], delimiter: str | None) -> str:
    """The mark under which more cells are numbers. A file has only one."""
    usual, other = ",." if delimiter == ";" else ".,"
    if not any(_holds(column, other).any() for column in columns):
        return usual
    fits = {m: sum(int(is_number(column.cells, m).sum()) for column in columns) for m in ".,"}
    if fits[usual] != fits[other]:
        return max(fits, key=fits.__getitem__)
    for column in columns:
        column.refuse(
            _holds(column, other) & is_number(column.cells, ".") & is_number(column.cells, ","),
            f"may have a decimal {other!r} or a thousands separator. Save the file with commas "
            "between columns, decimal points and no thousands separators.",
        )
    return usual


def numbers(column: TextColumn, mark: str) -> Floats:
    problem = f"is not a number with the decimal mark {mark!r}. Correct it, or delete the row."
    column.refuse(~is_number(column.cells, mark), problem)
    values = parse(column.cells, mark)
    column.refuse(np.abs(values) > LARGEST, f"is beyond ±{LARGEST:g}. Rescale the column.")
    return values


def parse(cells: Any, mark: str) -> Floats:
    """``cells`` are known to be numbers."""
    cells = pc.replace_substring_regex(cells, _GROUPING[mark], "")
    for written, meant in ((",", "."), ("−", "-"), ("%", "e-2")):
        cells = pc.replace_substring(cells, written, meant)
    return np.asarray(cells.cast(pa.float64()))


def _holds(column: TextColumn, character: str) -> Flags:
    return np.asarray(pc.match_substring(column.cells, character))
