"""A program that calls the estimators by position, or leaves a default alone, keeps its results.

python tests/released/test_signatures.py    write signatures.txt, to take in what was added
"""

import inspect
import re
from pathlib import Path

from enew import estimators

RECORD = Path(__file__).with_name("signatures.txt")


def signatures():
    for name in sorted(estimators.__all__):
        public = getattr(estimators, name)
        methods = inspect.getmembers(public, inspect.isfunction) if inspect.isclass(public) else []
        callables = {name: public} | {f"{name}.{n}": f for n, f in methods if n[0] != "_"}
        for path, function in callables.items():
            if inspect.isfunction(function) or "__init__" in getattr(function, "__dict__", ()):
                parameters = inspect.signature(function).parameters.values()
                yield path, [written(*each) for each in enumerate(parameters)]


def written(place, parameter):
    default = re.sub(" at 0x[0-9a-f]+", "", repr(parameter.default))
    start = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{place}:"
    end = "" if parameter.default is parameter.empty else f"={default}"
    return f"{start}{parameter.name}{end}".replace(" ", "")


def test_no_parameter_has_moved_or_changed_its_default():
    now = dict(signatures())
    recorded = (line.split() for line in RECORD.read_text().splitlines())
    lost = [(path, each) for path, *kept in recorded for each in kept if each not in now[path]]
    assert lost == []


if __name__ == "__main__":
    RECORD.write_text("".join(f"{' '.join([path, *each])}\n" for path, each in signatures()))
