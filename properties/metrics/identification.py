"""Finds the precision and the conventions that best explain an implementation's answers."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product, takewhile

import numpy as np

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.formula import Convention, Formula, Rows, Variant
from enew.estimators.spec.mistakes import Definition
from enew.properties.metrics import answers, probes
from enew.properties.metrics.assumptions import Conventions, undefined_name
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.judgement import SLIGHT, Judgement
from enew.properties.metrics.oracle import Oracle, completed
from enew.properties.records.subject import Precision


def interface_conventions(calls: MetricCalls) -> dict[str, tuple[str, ...]]:
    names = ["at-threshold", "outside-0-1"] if calls.caller.cuts_scores else []
    names += ["layout"] if calls.caller.formula.shape == "curve" else []
    return {name: probes.INTERFACE[name] for name in names}


def _groups_of_probes(
    calls: MetricCalls, which: Callable[[Formula, bool], list[list[Case]]] = probes.telling
) -> list[list[Case]]:
    formula, capabilities = calls.caller.formula, calls.caller.capabilities
    weights = "sample_weight" in capabilities.takes and "per-row" not in formula.traits
    interface = [
        probes.INTERFACE_WITNESSES[name]
        for name in interface_conventions(calls)
        if name != "layout"
    ]
    measured = [probes.witness(formula, v.witness) for v in variants(calls) if v.witness]
    return [probes.ordinary(formula), interface, measured, *which(formula, weights)]


def _surviving(calls: MetricCalls, groups: list[list[Case]]) -> list[Case]:
    def survives(case: Case) -> bool:
        return not calls.ask(completed(calls.caller, case)).fatal

    # Each hang costs seconds, so a group of probes is left at its first.
    return list(dict.fromkeys(case for group in groups for case in takewhile(survives, group)))


def probe_cases(calls: MetricCalls) -> list[Case]:
    return _surviving(calls, _groups_of_probes(calls))


def deciding_cases(calls: MetricCalls) -> list[Case]:
    """The probes that show the precision, and a witness for each convention."""
    return _surviving(calls, _groups_of_probes(calls, probes.deciding))


def identify(calls: MetricCalls, kind: type[Oracle] = Oracle) -> Oracle:
    """The oracle under the conventions with the fewest misses. Declared conventions win a draw.

    Most implementations fit a definition exactly, and a few probes say which. All the others are
    asked only if none fits, or several do.
    """
    calls.only_series = _takes_only_series(calls)
    _drop_other_weights(calls)
    deciding = deciding_cases(calls)
    best, fewest = _best_fit(calls, kind, deciding)
    cases = list(dict.fromkeys([*deciding, *_without_a_value(best)]))
    # To be named as a variant that is not accepted is a finding, so all probes must bear it out.
    is_accepted = best.conventions.variant.standing == "accepted"
    if fewest or not is_accepted or _misses(best, cases, 1) is None or _has_a_rival(best, cases):
        cases = probe_cases(calls)
        best, fewest = _best_fit(calls, kind, cases)
    conventions = replace(
        _with_curve_scale(best, best.conventions),
        undefined=_stand_ins(best, cases),
        declared_precision=calls.caller.capabilities.precision,
        weights_in_float32=_keeps_weights_in_float32(best),
        unguessed=_unguessed(best, cases) if fewest else None,
    )
    return kind(calls, conventions)


def _best_fit(calls: MetricCalls, kind: type[Oracle], cases: list[Case]) -> tuple[Oracle, float]:
    """With its number of misses."""
    best: Oracle | None = None
    fewest = math.inf
    for conventions in _candidates(calls):
        oracle = kind(calls, conventions)
        oracle.is_on_trial = True
        # A variant that needs an excuse must fit exactly, or it would hide the real fault.
        lenient = conventions.variant.standing == "accepted" or _declared(conventions, calls)
        # So must one that goes against a declaration. The first candidate is the nearest to it.
        lenient &= best is None or _disagreements(conventions, calls) == 0
        misses = _misses(oracle, cases, fewest if lenient else min(fewest, 1))
        if misses is not None and _plausible_precision(oracle):
            best, fewest = oracle, misses
            if not misses:
                break
    assert best
    return best, fewest


def _has_a_rival(best: Oracle, cases: list[Case]) -> bool:
    """Whether another variant fits these probes too."""
    found = best.conventions
    others = (each for each in variants(best.calls) if each.choices != found.variant.choices)
    for variant in others:
        rival = type(best)(best.calls, replace(found, variant=variant))
        rival.is_on_trial = True
        # The probes that tell variants apart come last.
        if _misses(rival, cases[::-1], 1) is not None:
            return True
    return False


def _without_a_value(oracle: Oracle) -> list[Case]:
    """The probes that show what it answers where its definition has no value."""

    def has_no_value(case: Case) -> bool:
        return isinstance(oracle.exact(oracle.prepare(case)), Undefined)

    groups = _groups_of_probes(oracle.calls)
    return _surviving(oracle.calls, [list(filter(has_no_value, group)) for group in groups])


def _unguessed(oracle: Oracle, cases: list[Case]) -> Definition | None:
    """A wrong function fits no variant, and the one with the fewest misses may win by luck."""
    formula, every = oracle.formula, variants(oracle.calls)
    found = current = oracle.conventions.variant
    for name in sorted(formula.departures(found).keys() - oracle.capabilities.conventions.keys()):
        others = {k: v for k, v in formula.departures(current).items() if k != name}
        plainer = next((each for each in every if formula.departures(each) == others), None)
        if plainer and not _is_borne_out(oracle, current, plainer, cases):
            current = plainer
    return None if current is found else current.definition


def _is_borne_out(oracle: Oracle, variant: Variant, plainer: Variant, cases: list[Case]) -> bool:
    """Where the two differ, most of the answers are those of ``variant``."""
    fitting = []
    for case in map(oracle.prepare, cases):
        value, other = (oracle.evaluate(each.definition, case) for each in (variant, plainer))
        if value != other and not isinstance(value, Undefined):
            judgement = oracle.against(case, value)
            if judgement:
                # An error that does not show in the first digits is a fault of its own.
                fitting.append(judgement.holds or judgement.error < SLIGHT)
    return 2 * sum(fitting) >= len(fitting)


def _everyday(calls: MetricCalls) -> list[Case]:
    return [completed(calls.caller, case) for case in probes.ordinary(calls.caller.formula)]


def _takes_only_series(calls: MetricCalls) -> bool:
    capabilities = calls.caller.capabilities
    if not calls.implementation.native or capabilities.why_excluded("representation", "as-series"):
        return False
    on_arrays = (calls.ask(case) for case in _everyday(calls))
    in_series = (calls.ask(replace(case, series=True)) for case in _everyday(calls))
    return all(a.raised and not a.fatal for a in on_arrays) and not all(a.raised for a in in_series)


def _drop_other_weights(calls: MetricCalls) -> None:
    """An argument called weights may hold one for each class, or the name of a scheme."""
    capabilities = calls.caller.capabilities
    if capabilities.keywords.get("sample_weight", "sample_weight") == "sample_weight":
        return

    def answer(case: Case, heavy: range) -> object:
        weights = tuple(2.0 + row if row in heavy else 1.0 for row in range(case.rows))
        return answers.stored(calls.ask(replace(case, weights=weights)))

    def matter(rows: Callable[[Case], range]) -> bool:
        return any(answer(case, rows(case)) != answer(case, range(0)) for case in cases)

    cases = [case for case in _everyday(calls) if case.rows > case.classes]
    raises = all(str(answer(case, range(0))).startswith("raises") for case in cases)
    by_class = matter(lambda case: range(case.classes))
    if raises or (by_class and not matter(lambda case: range(case.classes, case.rows))):
        takes = tuple(name for name in capabilities.takes if name != "sample_weight")
        calls.caller = replace(
            calls.caller, capabilities=capabilities.model_copy(update={"takes": takes})
        )


def _keeps_weights_in_float32(oracle: Oracle) -> bool:
    """Weights such as 0.3 give errors that float32's rounding explains, and whole ones none."""
    capabilities, found = oracle.capabilities, oracle.conventions
    if (
        capabilities.precision
        or found.precision == "float32"
        or "sample_weight" not in capabilities.takes
    ):
        return False

    def all_hold(oracle: Oracle, family: str) -> bool:
        cases = map(oracle.prepare, probes.drawn(oracle.formula, family, 6))
        return all(judgement.holds for judgement in map(oracle.judge, cases) if judgement)

    narrowed = type(oracle)(oracle.calls, replace(found, weights_in_float32=True))
    # An ε beside the weights would show on whole ones too.
    if all_hold(oracle, "fractional-weights") or not all_hold(oracle, "whole-weights"):
        return False
    return all_hold(narrowed, "fractional-weights")


def variants(calls: MetricCalls) -> list[Variant]:
    formula = calls.caller.formula

    def ask(convention: Convention, rows: Rows) -> float | None:
        case = completed(calls.caller, probes.witness(formula, rows, **convention.parameters))
        value = answers.number(calls.ask(case))
        return value if value is not None and math.isfinite(value) else None

    measured = [v for c in formula.conventions if c.measure for v in c.measure(partial(ask, c))]
    return [Variant(formula.choices, formula.definition), *formula.variants, *measured]


def _candidates(calls: MetricCalls) -> Iterator[Conventions]:
    formula, capabilities = calls.caller.formula, calls.caller.capabilities
    interface = interface_conventions(calls)
    precisions: list[Precision] = ["float64", "float32"]
    candidates = [
        Conventions(
            formula,
            variant,
            precision,
            dict(zip(interface, chosen, strict=True)),
            declares_classes="num_classes" in capabilities.takes,
        )
        for precision in precisions[capabilities.precision == "float32" :]
        for variant in variants(calls)
        for chosen in product(*interface.values())
    ]

    # A variant with room for error could otherwise stand in for an exact one in float32.
    yield from sorted(
        candidates, key=lambda c: (_disagreements(c, calls), c.variant.slack is not None)
    )


def _disagreements(conventions: Conventions, calls: MetricCalls) -> int:
    declared = calls.caller.capabilities.conventions
    return sum(conventions.choices.get(name, choice) != choice for name, choice in declared.items())


def _declared(conventions: Conventions, calls: MetricCalls) -> bool:
    return conventions.variant.choices.items() <= calls.caller.capabilities.conventions.items()


def _misses(oracle: Oracle, cases: list[Case], limit: float) -> int | None:
    """None once the misses reach ``limit``.

    If its only fault is one and the same unusual answer wherever there is no value, that is one
    miss. Otherwise a variant that has a value there would win by luck, and then be accused.
    """
    missed: list[Judgement] = []
    usually_answered: set[str] = set()
    for case in map(oracle.prepare, cases):
        judgement = oracle.judge(case)
        if judgement is not None and not judgement.holds:
            missed.append(judgement)
        elif judgement is not None and isinstance(judgement.expected, Undefined):
            usually_answered.add(judgement.expected.cause)
        if _counted(oracle, missed, usually_answered) >= limit:
            return None
    return _counted(oracle, missed, usually_answered)


def _counted(oracle: Oracle, missed: list[Judgement], usually_answered: set[str]) -> int:
    """``usually_answered`` holds the causes of an undefined value that also got a usual answer."""
    stand_ins = set()
    for each in missed:
        is_a_stand_in = each.fault == "undefined" and each.verdict == "warn"
        cause = each.expected.cause if isinstance(each.expected, Undefined) else ""
        if not is_a_stand_in or cause in usually_answered:
            return len(missed)
        stand_ins.add(oracle.stand_in(each.case))
    return 1 if len(stand_ins) == 1 else len(missed)


def _plausible_precision(oracle: Oracle) -> bool:
    """Small errors are put down to float32 only if they look like its rounding.

    That gives float32 numbers, or errors of both signs. An ε in a denominator gives errors of one
    sign, and round() gives short decimals.
    """
    if oracle.conventions.precision == "float64" or oracle.capabilities.precision == "float32":
        return True
    signs, representable, decimal = set(), True, True
    for case in map(oracle.prepare, probes.ordinary(oracle.formula)):
        exact, got = oracle.exact(case), answers.number(oracle.ask(case))
        if not isinstance(exact, Fraction) or got is None or not exact or not abs(got) < 1e38:
            continue
        error = (got - float(exact)) / abs(float(exact))
        signs.add(0 if abs(error) < 1e-14 else np.sign(error) * _direction(oracle.formula, exact))
        representable &= got == float(np.float32(got))
        decimal &= got == round(got, 13)
    return representable or not (decimal or signs in ({1}, {-1}))


def _direction(formula: Formula, exact: Fraction) -> int:
    """An ε in a denominator pulls a correlation towards 0 from both sides."""
    return -1 if formula.bounds == (-1, 1) and exact < 0 else 1


def _stand_ins(oracle: Oracle, cases: list[Case]) -> dict[str, str]:
    """For each cause, the commonest answer among those that are conventions."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in map(oracle.prepare, cases if oracle.formula.shape == "scalar" else []):
        exact = oracle.exact(case)
        if isinstance(exact, Undefined) and exact.otherwise is None:
            got = oracle.stand_in(case)
            declared = oracle.capabilities.conventions.get(undefined_name(exact.cause))
            if got in ("NaN", "raises", declared, *exact.answers):
                seen[exact.cause][got] += 1
    return {cause: counts.most_common(1)[0][0] for cause, counts in sorted(seen.items())}


def _with_curve_scale(oracle: Oracle, conventions: Conventions) -> Conventions:
    """A curve's thresholds show whether logits were put through a sigmoid."""
    if oracle.formula.shape != "curve":
        return conventions
    case = replace(probes.INTERFACE_WITNESSES["outside-0-1"], threshold=None)
    _, cuts = oracle.read_curve(oracle.ask(case), oracle.exact(case)) or (None, None)  # type: ignore[arg-type]
    if cuts is None:
        return conventions
    squashed = bool(np.all((cuts >= 0) | np.isinf(cuts)))
    scale = probes.INTERFACE["outside-0-1"][squashed]
    return replace(conventions, interface={**conventions.interface, "outside-0-1": scale})
