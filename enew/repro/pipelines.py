"""Writes a pipeline's failure as a script that holds the law, and none of the user's rows."""

import pprint
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from enew.properties.procedures.broken import Broken
from enew.properties.procedures.pipelines.planning import law_behind
from enew.properties.procedures.pipelines.probing import NotTried, Undecided
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, StudyData
from enew.repro.copied_source import CopiedSource
from enew.repro.procedures import Direct
from enew.worker.calling import row_context


def run_law(run: Callable[..., None], subject: Any, inputs: dict[str, Any], **bound: Any) -> None:
    # The cure for a leak may be to take groups or time.
    inputs["takes"] = row_context(subject) or inputs.get("takes", [])
    try:
        run(Direct(subject, {}), **bound, **inputs)
    except Broken as fault:
        print(fault)
        raise SystemExit(1) from None
    except (Undecided, NotTried) as reason:
        print(reason)
        raise SystemExit(2) from None
    print("The fault is gone.")


_READING = """
import sys

try:
    from enew.tables.study import study_data

    file = sys.argv[1] if sys.argv[1:] else {file!r}
    if not file:
        raise ValueError("save the DataFrame as Parquet, and name that file after this script")
    given = study_data(file, {truth!r}, {group!r}, {time!r}).study
except (ImportError, ValueError) as error:
    print("This script needs enew to read your data:", error)
    raise SystemExit(2)
"""


@cache
def _source_of(*functions: Any) -> str:
    source = CopiedSource()
    source.add_all(functions)
    return source.text


def script(check: str, counterexample: Counterexample, data: StudyData | None) -> str:
    """It needs only Python 3.7 and NumPy, unless enew has to read the user's file for it."""
    law = law_behind(CheckId.of(check).law, counterexample.inputs)
    source = _source_of(law.func, *law.keywords.values(), run_law)
    bound = "".join(f", {name}={value.__name__}" for name, value in law.keywords.items())
    reading = _READING.format_map(dict(data)) if data else "\ngiven = None\n"
    inputs = pprint.pformat(counterexample.inputs, compact=True, sort_dicts=False)
    call = f"run_law({law.func.__name__}, subject, inputs, given=given{bound})"
    # Inside a function, the law's names cannot replace any that the subject relies on.
    body = textwrap.indent(f"{source}\n{reading}inputs = {inputs}\n{call}\n", "    ")
    return f"def main():\n{body}\n\nmain()\n"
