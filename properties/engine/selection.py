"""Which checks and findings the globs of --only select."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate

from enew.estimators.spec.formula import aliases
from enew.properties.records.check_id import CheckId


def selector(only: Sequence[str]) -> Callable[[str], bool]:
    """A glob selects the ids that it matches, and those that continue it after a slash."""
    if not only:
        return lambda check: True
    # A formula may go by another name: recall/* means tpr/*.
    ids, names = aliases(), (CheckId.of(glob).topic for glob in only)
    globs = {ids.get(n, n) + glob.removeprefix(n) for n, glob in zip(names, only, strict=True)}
    # Plain ids are looked up, since there may be thousands.
    wild = [re.compile(translate(glob)).match for glob in globs if set(glob) & set("*?[")]

    def selects(check: str) -> bool:
        starts = (check[: end.start()] for end in re.finditer("/", check))
        names = {check, check.partition("@")[0], *starts}
        return not globs.isdisjoint(names) or any(match(name) for match in wild for name in names)

    return selects
