"""Which checks and findings the globs of --only select."""

import re
from collections.abc import Sequence
from fnmatch import translate
from functools import lru_cache

from enew.estimators.spec.formula import aliases
from enew.properties.records.check_id import CheckId


def selects(only: Sequence[str], check: str) -> bool:
    """A glob selects the ids that it matches, and those that continue it after a slash."""
    if not only:
        return True
    pattern = _pattern(tuple(only))
    return bool(pattern.match(check) or pattern.match(check.partition("@")[0]))


@lru_cache
def _pattern(only: tuple[str, ...]) -> re.Pattern[str]:
    """A formula may go by another name: recall/* means tpr/*."""
    ids, names = aliases(), (CheckId.of(glob).topic for glob in only)
    globs = (ids.get(n, n) + glob.removeprefix(n) for n, glob in zip(names, only, strict=True))
    return re.compile("|".join(translate(full) for glob in globs for full in (glob, f"{glob}/*")))
