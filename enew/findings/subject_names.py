"""The name under which a baseline holds a subject.

One function is pkg/metrics.py:auc on the command line and pkg.metrics:auc in pytest, while
old/metrics.py:auc and new/metrics.py:auc are two.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path

from enew.properties.records.run import SubjectInfo


def name_in(names: Collection[str], subject: SubjectInfo, folder: Path) -> str:
    """The one of ``names`` that means this subject, or a new one. Paths start from ``folder``."""
    place, colon, attribute = subject.name.rpartition(":")
    file = Path(subject.file) if colon and os.path.isfile(subject.file) else None
    own = f"{Path(os.path.relpath(file, folder)).as_posix()}:{attribute}" if file else subject.name
    if own in names or not colon:
        return own

    def means_it(name: str) -> bool:
        other, _, named = name.rpartition(":")
        if named not in (attribute, attribute.partition("#")[0]):  # as format 1 names a lambda
            return False
        if file and other.endswith(".py") and (folder / other).is_file():
            return file.samefile(folder / other)
        ours, theirs = _parts(str(file.resolve()) if file else place), _parts(other)
        if file and os.path.isabs(other):  # the same project, checked out elsewhere
            ours = _parts(own.rpartition(":")[0])
        return all(a == b for a, b in zip(reversed(ours), reversed(theirs), strict=False))

    alike = [name for name in names if means_it(name)]
    return subject.name if subject.name in alike else alike[0] if len(alike) == 1 else own


def _parts(place: str) -> list[str]:
    return [
        part
        for part in re.split(r"[./\\]", place.removesuffix(".py"))
        if part not in ("", "__init__")
    ]
