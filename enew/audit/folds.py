"""What a report calls the folds, and their order."""

import re
from typing import NamedTuple

import numpy as np

from enew.estimators.formulas.inputs import Indices
from enew.tables.labels import encode
from enew.tables.text_column import TextColumn

_NUMBERED = re.compile(r"(?:fold|split|resample|cv)?[ _.-]?(\d{1,4})(?:\.0)?", re.IGNORECASE)


class NamedFolds(NamedTuple):
    codes: Indices
    """Each row's position in ``names``."""
    names: list[str]


def folds_of(column: TextColumn, mark: str) -> NamedFolds:
    """Folds that are simply numbered keep their numbers. Any other label may be a person's id."""
    coded = encode(column, mark)
    matches = [_NUMBERED.fullmatch(label) for label in coded.spelled]
    numbers = [int(match[1]) for match in matches if match]
    count = len(matches)
    if sorted(numbers) in (list(range(count)), list(range(1, count + 1))):
        codes = (np.array(numbers) - min(numbers))[coded.codes]
        return NamedFolds(codes, [f"fold {number}" for number in sorted(numbers)])
    first_rows = np.full(count, column.rows.max())
    np.minimum.at(first_rows, coded.codes, column.rows)
    return NamedFolds(coded.codes, [f"fold of row {row}" for row in first_rows])
