"""Finds the precision and the conventions that best explain an implementation's answers."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product, takewhile

import numpy as np

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.formula import Formula, Rows, Variant
from enew.properties.metrics import answers, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.dialogue import Dialogue
from enew.properties.metrics.oracle import Oracle, with_beta
from enew.properties.metrics.reading import Reading, undefined_name
from enew.properties.records.subject import Precision


def habits_of(dialogue: Dialogue) -> dict[str, tuple[str, ...]]:
    names = ["at-threshold", "outside-0-1"] * dialogue.caller.cuts_scores
    names += ["layout"] * (dialogue.caller.formula.shape == "curve")
    return {name: probes.HABITS[name] for name in names}


def probe_cases(dialogue: Dialogue) -> list[Case]:
    formula, capabilities = dialogue.caller.formula, dialogue.caller.capabilities
    weights = "sample_weight" in capabilities.takes and "per-row" not in formula.traits
    habits = [probes.HABIT_WITNESSES[name] for name in habits_of(dialogue) if name != "layout"]

    def survives(case: Case) -> bool:
        raised = dialogue.ask(with_beta(formula, case)).raised
        return not (raised and raised.fatal)

    # Each hang costs seconds, so a group of probes is left at its first.
    groups = [probes.ordinary(formula), habits, *probes.telling(formula, weights)]
    return list(dict.fromkeys(case for group in groups for case in takewhile(survives, group)))


def identify(dialogue: Dialogue) -> Oracle:
    """The trial under the reading with the fewest misses. Declared conventions win a draw."""
    cases = probe_cases(dialogue)
    best: Oracle | None = None
    fewest = math.inf
    for reading in _readings(dialogue):
        trial = Oracle(dialogue, reading)
        # A variant that needs an excuse must fit exactly, or it would hide the real fault.
        lenient = reading.variant.standing == "accepted" or _declared(reading, dialogue)
        misses = _misses(trial, cases, fewest if lenient else min(fewest, 1))
        if misses is not None and _plausible_precision(trial):
            best, fewest = trial, misses
            if not misses:
                break
    assert best
    reading = replace(best.reading, undefined=_stand_ins(best, cases))
    return Oracle(dialogue, _with_curve_scale(best, reading))


def variants(dialogue: Dialogue) -> list[Variant]:
    formula = dialogue.caller.formula

    def ask(rows: Rows) -> float | None:
        value = answers.number(dialogue.ask(probes.witness(rows)))
        return value if value is not None and math.isfinite(value) else None

    measured = formula.measured_variants(ask) if formula.measured_variants else ()
    return [Variant(formula.choices, formula.definition), *formula.variants, *measured]


def _readings(dialogue: Dialogue) -> Iterator[Reading]:
    formula, capabilities = dialogue.caller.formula, dialogue.caller.capabilities
    habits = habits_of(dialogue)
    precisions: list[Precision] = ["float64", "float32"]
    readings = [
        Reading(
            formula,
            variant,
            precision,
            dict(zip(habits, chosen, strict=True)),
            declares_classes="num_classes" in capabilities.takes,
        )
        for precision in precisions[capabilities.precision == "float32" :]
        for variant in variants(dialogue)
        for chosen in product(*habits.values())
    ]

    def disagreements(reading: Reading) -> int:
        return sum(reading.choices.get(k, v) != v for k, v in capabilities.conventions.items())

    yield from sorted(readings, key=disagreements)


def _declared(reading: Reading, dialogue: Dialogue) -> bool:
    return reading.variant.choices.items() <= dialogue.caller.capabilities.conventions.items()


def _misses(trial: Oracle, cases: list[Case], limit: float) -> int | None:
    """None once the misses reach ``limit``."""
    misses = 0
    for case in map(trial.prepare, cases):
        judgement = trial.judge(case)
        misses += judgement is not None and not judgement.holds
        if misses >= limit:
            return None
    return misses


def _plausible_precision(trial: Oracle) -> bool:
    """Small errors are put down to float32 only if they look like its rounding.

    That gives float32 numbers, or errors of both signs. An ε in a denominator gives errors of one
    sign, and round() gives short decimals.
    """
    if trial.reading.precision == "float64" or trial.capabilities.precision == "float32":
        return True
    signs, representable, decimal = set(), True, True
    for case in map(trial.prepare, probes.ordinary(trial.formula)):
        exact, got = trial.exact(case), answers.number(trial.ask(case))
        if not isinstance(exact, Fraction) or got is None or not exact or not abs(got) < 1e38:
            continue
        error = (got - float(exact)) / abs(float(exact))
        signs.add(0 if abs(error) < 1e-14 else np.sign(error) * _direction(trial.formula, exact))
        representable &= got == float(np.float32(got))
        decimal &= got == round(got, 13)
    return representable or not (decimal or signs in ({1}, {-1}))


def _direction(formula: Formula, exact: Fraction) -> int:
    """An ε in a denominator pulls a correlation towards 0 from both sides."""
    return -1 if formula.bounds == (-1, 1) and exact < 0 else 1


def _stand_ins(trial: Oracle, cases: list[Case]) -> dict[str, str]:
    """For each cause, the commonest answer among those that are conventions."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in map(trial.prepare, cases if trial.formula.shape == "scalar" else []):
        exact = trial.exact(case)
        if isinstance(exact, Undefined) and exact.otherwise is None:
            got = trial.stand_in(case)
            declared = trial.capabilities.conventions.get(undefined_name(exact.cause))
            if got in ("NaN", "raises", declared, *exact.answers):
                seen[exact.cause][got] += 1
    return {cause: counts.most_common(1)[0][0] for cause, counts in sorted(seen.items())}


def _with_curve_scale(trial: Oracle, reading: Reading) -> Reading:
    """A curve's thresholds show whether logits were put through a sigmoid."""
    if trial.formula.shape != "curve":
        return reading
    case = replace(probes.HABIT_WITNESSES["outside-0-1"], threshold=None)
    _, cuts = trial.read_curve(trial.ask(case), trial.exact(case)) or (None, None)  # type: ignore[arg-type]
    if cuts is None:
        return reading
    squashed = bool(np.all((cuts >= 0) | np.isinf(cuts)))
    scale = probes.HABITS["outside-0-1"][squashed]
    return replace(reading, habits={**reading.habits, "outside-0-1": scale})
