"""A record of what each formula knows beside its value: variants, wrong forms, witnesses, slack.

Checking the reference exercises none of that, yet a slip in it accuses correct code, or renames a
finding that a baseline holds. The record shows a change. It does not show that a value is right.

    python tests/released/formulas.py ID    all that is recorded of one formula, to diff two commits
    python tests/released/formulas.py       write formulas.txt, after a change that was meant
"""

import inspect
import math
import sys
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, cycle, product
from pathlib import Path

import numpy as np

from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import Variant
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import FloatTable
from enew.properties.metrics import probes
from enew.properties.metrics.assumptions import Conventions
from enew.properties.metrics.case import parameter_settings
from enew.properties.metrics.columns import type_of
from enew.properties.metrics.families.representations import FORMS
from enew.properties.metrics.users.formula import built_in
from enew.worker.calling import described

RECORD = Path(__file__).with_name("formulas.txt")
# A few wrong forms calculate in float32, whose last digit depends on the processor.
TOLERANCE = {"mistakes": 1e-4, "files": 1e-4}


def tables(formula, cases):
    values = cycle(parameter_settings(formula))
    conventions = Conventions(formula, Variant({}, None), declares_classes=True)
    fitted = type_of(formula.domain).fitted
    for case, parameters in zip(cases, values, strict=False):
        given = dict(parameters) | dict(case.parameters)
        yield conventions.table(fitted(replace(case, parameters=tuple(given.items()))))


def outcome(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except Undecidable:
        return "undecidable"
    except Exception as error:
        return type(error).__name__


def on_some(definitions, inputs, budget=1500):
    """Where there are many definitions, they take turns with the inputs."""
    each = max(8, budget // max(1, len(definitions)))
    stride = math.ceil(len(inputs) / each)
    for number, definition in enumerate(definitions):
        yield [outcome(definition, table) for table in inputs[number % stride :: stride]]


def declared(thing):
    """Plain fields, at any depth."""
    if is_dataclass(thing):
        return {f.name: declared(getattr(thing, f.name)) for f in fields(thing)}
    if isinstance(thing, Mapping):
        return declared(list(thing.items()))
    if isinstance(thing, tuple | list):
        return [declared(item) for item in thing]
    if isinstance(thing, frozenset):
        return sorted(thing)
    return "code" if callable(thing) else repr(thing)


def variants(listed, inputs, budget):
    yield from on_some([each.definition for each in listed], inputs, budget)
    for slack in filter(None, (each.slack for each in listed[:8])):
        # Most slacks are tiny, and it is their size that matters.
        values = (outcome(slack, table) for table in inputs[::5])
        yield [value * 2**60 if isinstance(value, Fraction) else value for value in values]


def measured(formula, inputs):
    """What each measurement asks of some right and wrong functions, and makes of the answers."""
    changes = [float, lambda v: float(np.float32(v)), lambda v: v * (1 - 1e-7), lambda v: v + 1e-3]
    subjects = [(formula.definition, change) for change in changes]
    subjects += [(formula.definition, lambda _, v=v: v) for v in (None, 0.0, 1.0, 8.0, 1e7)]
    subjects += [
        (each.definition, float) for each in formula.variants[:: 1 + len(formula.variants) // 4]
    ]
    # Some measurements ask twice: about each side, or about a target of 0 and then of 1.
    for first in ((None, 8.0), (8.0, None), (1e7, 1.0), (1e3, 100.0)):
        subjects += [(formula.definition, lambda _, turns=cycle(first): next(turns))]  # noqa: B008
    for convention in (each for each in formula.conventions if each.measure):
        for definition, change in subjects:
            asked = []
            found = convention.measure(
                partial(answer, formula, convention, definition, change, asked)
            )
            yield asked, declared(found[:12]), len(found), list(variants(found[:12], inputs, 200))


def answer(formula, convention, definition, change, asked, rows):
    asked.append(rows)
    (table,) = tables(formula, [probes.witness(formula, rows, **convention.parameters)])
    value = outcome(definition, table)
    return change(float(value) if isinstance(value, Fraction) else 17.0)


def arrays(table):
    weight = None if set(table.weight) == {1} else np.array(table.weight, float)
    return np.array(table.truth), np.array(table.output), weight


def refusals(formula, table):
    """The fast body on input of other types, on invalid input and with odd parameters."""
    truth, output, _ = arrays(table)
    usual = {p.name: p.values[0] for p in formula.parameters}
    output_name = formula.domain.output.name
    columns = {"y_true": truth, output_name: output, "sample_weight": np.ones(len(truth))}

    def said(columns, **parameters):
        given = {
            name: columns[name] for name in ("y_true", output_name) if name in formula.signature
        }
        if "per-row" not in formula.traits and "thresholding" not in formula.traits:
            parameters["sample_weight"] = columns["sample_weight"]
        threshold = [0.5] if "thresholding" in formula.traits else []
        try:
            return formula.fast(*given.values(), *threshold, **usual | parameters)
        except ValueError as error:
            # NumPy's own words differ between its releases.
            return str(error) if described(error)["refusal"] else "ValueError"

    for form in (each for each in FORMS.values() if not each.in_series):
        changed = {n: outcome(form.convert, a) for n, a in columns.items() if n in form.columns}
        yield outcome(said, columns | changed)
    for name, odd in product(columns, (-1, -0.5, 0, 0.5, 1, 1.5, 2, np.inf)):
        column = columns[name].astype(float)
        column.flat[1] = odd
        yield outcome(said, columns | {name: column})
    for name, odd in product(usual, (-1, -0.5, 0, 0.5, 1, 1.5, 2)):
        yield outcome(said, columns, **{name: odd})
    parameters = inspect.signature(formula.fast).parameters.values()
    yield [(p.name, p.kind.name, repr(p.default)) for p in parameters]


def files(formula, inputs):
    """What an audit uses: the same knowledge on arrays, and the bodies for intervals."""
    fast = lambda table: Fraction(formula.value(table))  # noqa: E731
    for table in inputs:
        parameters = {p.name: table.parameters[p.name] for p in formula.parameters}
        file = FloatTable(*arrays(table), table.classes, parameters)
        yield [outcome(each.definition, file) for each in formula.variants[:12]]
        yield [outcome(each.compute, fast, file) for each in formula.every_mistake]
        rows = np.arange(len(table.truth))
        times = np.array([1 + rows % 2, rows % 3, rows == 0], float)
        yield formula.resampled and outcome(formula.resampled, Resamples(file, rows, times))
        yield formula.share and outcome(formula.share, file.truth, file.output)


def knowledge(formula):
    """By facet, a nest of numbers and text."""
    everyday = probes.ordinary(formula)
    witnesses, *telling, tiny = probes.telling(formula, weights=True)
    hard = probes.of_every_family(formula)
    narrow = [replace(c, form="uint8") for c in everyday[:2]]
    cases = [*witnesses, *everyday[:4], *narrow, *hard[::2], *tiny[::3], everyday[0].scaled_to(99)]
    inputs = list(tables(formula, cases))
    mild = list(tables(formula, [*everyday[:3], *(group[0] for group in telling if group)]))
    general = [each for each in formula.every_mistake if each not in formula.mistakes]
    own, general = (
        [partial(each.compute, formula.definition) for each in listed]
        for listed in (formula.mistakes, general)
    )
    laws = list(filter(None, (formula.definition, formula.identity, formula.constant)))
    return {
        "declaration": lambda: [declared(formula), [c.meaning("7") for c in formula.conventions]],
        "values": lambda: on_some(laws, inputs),
        "variants": lambda: variants(formula.variants, inputs, 600),
        "measured": lambda: measured(formula, inputs),
        "mistakes": lambda: chain(on_some(own, inputs, 300), on_some(general, inputs, 0)),
        "conditioning": lambda: (
            formula.conditioning and outcome(formula.conditioning, table, 1 / 64)
            for table in inputs
        ),
        "working": lambda: (outcome(formula.working, table) for table in inputs),
        "refusals": lambda: refusals(formula, mild[0]),
        "files": lambda: files(formula, mild),
    }


def leaves(nest):
    if isinstance(nest, dict):
        nest = nest.items()
    elif is_dataclass(nest):
        nest = [getattr(nest, f.name) for f in fields(nest)]
    if isinstance(nest, str) or not np.iterable(nest):
        is_number = isinstance(nest, Fraction | int | float | np.number | np.bool_)
        finite = is_number and abs(nest) < 1e300
        yield float(nest) if finite else "nan" if nest != nest else str(nest)[:2000]
    else:
        yield "["
        for item in nest:
            yield from leaves(item)


def digest(nest):
    """A checksum of the text, and a sum of the numbers in which each place has its own weight."""
    with np.errstate(all="ignore"):
        listed = list(leaves(nest()))
    text = "|".join(leaf if isinstance(leaf, str) else "#" for leaf in listed)
    numbers = np.arcsinh([leaf for leaf in listed if not isinstance(leaf, str)])
    weights = 1 + np.arange(len(numbers)) * math.sqrt(2) % 1
    return f"{zlib.crc32(text.encode()):08x}", float(weights @ numbers)


def digests(formula):
    return {facet: digest(nest) for facet, nest in knowledge(formula).items()}


def recorded():
    rows = (line.split() for line in RECORD.read_text().splitlines())
    return {id: [(c[:8], float(c[9:])) for c in cells] for id, *cells in rows}


def main(ids):
    for id in ids:
        for facet, nest in knowledge(built_in()[id]).items():
            with np.errstate(all="ignore"):
                print(f"{facet}:", *leaves(nest()), sep="\n  ")
    if not ids:
        lines = (
            " ".join([id, *(f"{text}:{number:.8f}" for text, number in digests(formula).values())])
            for id, formula in built_in().items()
        )
        RECORD.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main(sys.argv[1:])
