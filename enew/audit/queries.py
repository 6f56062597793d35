"""Rows of graded items as a table with one row for each query."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enew.estimators.formulas.inputs import Floats
from enew.properties.records.errors import UsageError
from enew.tables.labels import identities
from enew.tables.text_column import TextColumn

MAX_CELLS = 20_000_000


class QueryRows:
    def __init__(self, column: TextColumn) -> None:
        self._query = identities(column)
        sizes = np.bincount(self._query)
        self._shape = len(sizes), int(sizes.max())
        if len(sizes) * sizes.max() > MAX_CELLS:
            raise UsageError(
                f"{len(sizes):,} queries times the {sizes.max():,} items of the longest are beyond "
                f"the limit of {MAX_CELLS:,}. Use a sample of the queries."
            )
        order, starts = np.argsort(self._query, kind="stable"), sizes.cumsum() - sizes
        self._first = order[starts]
        self._place = np.empty_like(order)
        self._place[order] = np.arange(len(order)) - starts.repeat(sizes)

    def spread(self, values: Floats, padding: float) -> Floats:
        """Short queries are padded with items that are irrelevant, and ranked last."""
        matrix = np.full(self._shape, padding)
        matrix[self._query, self._place] = values
        return matrix

    def shared(
        self, values: Mapping[str, Any], columns: Mapping[str, TextColumn]
    ) -> dict[str, Any]:
        """For each of these columns, the one value that all rows of a query have in it."""
        for key, column in values.items():
            columns[key].refuse(
                column != column[self._first][self._query],
                f"differs from the first row of its query. --{key} belongs to a whole query.",
            )
        return {key: column[self._first] for key, column in values.items()}
