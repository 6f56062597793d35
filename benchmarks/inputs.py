"""Which inputs catch a fault that no other input catches?  python benchmarks/inputs.py [SEEDS]

Each wrong metric meets 40 draws of every family, which is more than a run makes, and every law on
each. The search is left out. What is counted is where in its family the earliest catch comes.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, cycle, repeat
from typing import Any, NamedTuple

import numpy as np
import search
import wrong_functions

from enew.estimators.spec.formula import FORMULAS
from enew.properties import catalogue, metrics
from enew.properties.engine.calls import TooSlow
from enew.properties.metrics.case import parameter_settings
from enew.properties.metrics.examiner import broken_on
from enew.properties.metrics.families import corpus
from enew.properties.metrics.families.family import FAMILIES, MetricFamily
from enew.properties.metrics.laws import LAWS
from enew.properties.metrics.laws.scope import laws_on
from enew.properties.metrics.oracle import Oracle
from enew.subjects.connection import connect
from enew.subjects.sources import source_of

DRAWS = 40


class Catch(NamedTuple):
    family: str
    law: str
    draws: int
    """The fewest draws of a family that hold the input. 0 for one that every run tries."""


def faults() -> list[tuple[str, Callable[..., Any]]]:
    named = [row[:2] for row in wrong_functions.LISTED]
    every = ((catalogue.formula_id(id), f) for id, f in (*search.SINGLE, *named))
    ends_the_process = wrong_functions.r2_that_aborts_on_3_rows
    return [(id, f) for id, f in every if id in FORMULAS and f is not ends_the_process]


def places(family: MetricFamily) -> Iterator[int]:
    """``Catch.draws`` for each item of a corpus: its draws, its extreme draws, and the rest."""
    draws = int(DRAWS * family.share)
    places = chain(range(draws), range(1, draws, 2))
    drawn = (int(place / family.share) + 1 for place in places)
    return chain(() if family.listed else drawn, repeat(0))


def catches(oracle: Oracle, seed: int) -> Iterator[tuple[str, Catch]]:
    """Each input on which a law is broken, with the verdict."""
    formula, single = oracle.formula, oracle.conventions.precision == "float32"
    values = parameter_settings(formula)
    for family in (each for each in FAMILIES.values() if each.draw or each.listed):
        laws = laws_on(family, LAWS.values(), formula, oracle.capabilities)
        items = corpus.items(family, oracle.column, single, seed, "standard") if laws else []
        for (case, _), needs, parameters in zip(items, places(family), cycle(values)):
            case = replace(case, form=family.form, parameters=case.parameters or parameters)
            for law in laws:
                try:
                    found = broken_on(oracle, law, oracle.prepare(case))
                except TooSlow:
                    continue
                if found:
                    yield found.verdict, Catch(family.id, law.id, needs)


def worst_catches(id: str, fault: Callable[..., Any], seeds: int) -> Iterator[list[Catch]]:
    connection = connect(source_of(fault, id))
    oracle = metrics.oracle_for(next(iter(connection.implementations.values())))
    oracle.column.draws = DRAWS, DRAWS
    for seed in range(seeds):
        with np.errstate(all="ignore"):
            found = list(catches(oracle, seed))
        worst = "fail" if any(verdict == "fail" for verdict, _ in found) else "warn"
        yield [catch for verdict, catch in found if verdict == worst]
    connection.close()
    metrics.forget()


def main(seeds: int) -> None:
    needed: Counter[int] = Counter()
    only: dict[str, dict[str, set[str]]] = {"family": {}, "law": {}}
    for number, (id, fault) in enumerate(faults()):
        name = f"{number} {getattr(fault, '__name__', id)}"
        for found in filter(None, worst_catches(id, fault, seeds)):
            first = min(found, key=lambda catch: catch.draws)
            needed[first.draws] += 1
            if first.draws > 4:
                print(f"  {name} needs {first}", file=sys.stderr)
            for part, faults_of in only.items():
                if len(names := {getattr(catch, part) for catch in found}) == 1:
                    faults_of.setdefault(names.pop(), set()).add(name)
    print(f"{needed.total()} runs of {len(faults())} faults had a catch.\n")
    print("| draws of each family | runs that would lose their catch |\n|--:|--:|")
    for draws in (0, 1, 2, 4, 8, 12, 16, 24):
        print(f"| {draws} | {sum(runs for least, runs in needed.items() if least > draws)} |")
    for part, faults_of in only.items():
        counts = ", ".join(f"{name} {len(names)}" for name, names in sorted(faults_of.items()))
        print(f"\nFaults that a single {part} catches, on some seed: {counts}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
