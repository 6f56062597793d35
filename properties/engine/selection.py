"""Which checks and findings the globs of --only select."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

from enew.estimators.spec.formula import aliases
from enew.properties.records.check_id import CheckId


def selects(only: Sequence[str], check: str) -> bool:
    """A glob selects the ids that it matches, and those that continue it after a slash."""
    plain = CheckId.of(check).unlabelled
    globs = (full for glob in map(_with_id, only) for full in (glob, f"{glob}/*"))
    return not only or any(fnmatchcase(check, g) or fnmatchcase(plain, g) for g in globs)


@cache
def _with_id(glob: str) -> str:
    """recall/* means tpr/*."""
    name = CheckId.of(glob).topic
    return aliases().get(name, name) + glob.removeprefix(name)
