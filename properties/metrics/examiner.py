"""Puts the cases of one family to one implementation of a metric."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import Self

import numpy as np

from enew.estimators.spec.exact import Undefined
from enew.properties.engine.axes import Axis, Climbed, Place
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.draws import Digits, digits_of, in_bulk
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.examiner import Examiner, Excuse, Explanation, Searched, Trial
from enew.properties.engine.law import Evidence, Law, NotApplicable
from enew.properties.engine.plan import stream
from enew.properties.metrics import answers, convention_check, evidence
from enew.properties.metrics.case import Case, parameter_settings
from enew.properties.metrics.circumstances import wrong_on_everyday_input
from enew.properties.metrics.columns import CaseDraw
from enew.properties.metrics.diagnosis import Cause, diagnose, why_a_law_is_broken
from enew.properties.metrics.families import corpus
from enew.properties.metrics.families.corpus import Item
from enew.properties.metrics.families.family import MetricFamily, families_for
from enew.properties.metrics.hints import hazards
from enew.properties.metrics.impact import impact_of, in_brief
from enew.properties.metrics.judgement import Judgement
from enew.properties.metrics.laws.values import definition
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.shrink import shrink
from enew.properties.metrics.skips import why_not_judged
from enew.properties.metrics.wrong_answers import RightAnswer, WrongAnswer
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.run import Impact, PinnedAnswer, Settings

_THOROUGH_EVERY = 6
"""One in so many of a search's cases also meets the costly laws."""
_SEARCHED_ROWS = 10
_A_FEW_MORE_ROWS = 8
_LONGEST_PINNED = 260
"""The values in a pinned input. A baseline holds dozens of them, and people read its diffs."""


class MetricExaminer(Examiner[Item]):
    pins_behaviour = True

    def __init__(self, oracle: Oracle, family: MetricFamily, settings: Settings) -> None:
        super().__init__(settings)
        self.oracle, self.family, self.method = oracle, family, oracle.method
        self._has_applied: set[str] = set()
        self._drawn: dict[Case, Item] = {}

    def require_ready(self) -> None:
        convention_check.require_within_reach(self.oracle)
        capabilities, needs = self.oracle.capabilities, self.family.needs
        if needs and needs not in (*capabilities.takes, *self.oracle.formula.signature):
            name = capabilities.keywords["sample_weight"]
            raise NotApplicable(
                f"Weights, because the argument {name} is not a weight for each row."
            )

    @property
    def _is_in_float32(self) -> bool:
        found, family = self.oracle.conventions, self.family
        has_weights = family.needs == "sample_weight" or bool(family.searched)
        return found.precision == "float32" or (found.weights_in_float32 and has_weights)

    def _source(self) -> CaseDraw:
        digits = digits_of(stream(self.settings.seed, f"parameters/{self.family.id}"))
        return CaseDraw(digits, self.oracle.column, self._is_in_float32)

    def cases(self) -> Iterable[Item] | Searched | Climbed:
        self._has_applied = set()
        if self.family.climbed:
            capabilities = self.oracle.capabilities
            axes = self.family.climbed(self.oracle.formula, capabilities)
            return Climbed(list(axes), capabilities.constants)
        if not self.family.searched:
            return self._listed()
        rng = stream(self.settings.seed, f"{self.oracle.formula.id}/{self.family.id}")
        return Searched(EFFORTS[self.settings.effort].searched, int(rng.integers(2**32)))

    def _listed(self) -> Iterator[Item]:
        formula, source = self.oracle.formula, self._source()
        drawn_for = source.type, source.single, self.settings.seed, self.settings.effort
        items: Iterable[Item]
        if {"mixed", "lengthened"} & set(self.family.tags):
            items = corpus.mixed(families_for(formula, self.oracle.capabilities), *drawn_for)
        else:
            items = corpus.items(self.family, *drawn_for)
        # In turn, so that a family of a dozen cases has met every value.
        every = sorted(parameter_settings(formula), key=lambda _: source.integer(0, 9999))
        parameters = cycle(every)
        for case, thorough in items:
            item = self._prepared(
                case.but(parameters=case.parameters or next(parameters)), thorough
            )
            yield from self._lengthened(item.case) if "lengthened" in self.family.tags else [item]

    def _lengthened(self, case: Case) -> Iterator[Item]:
        """A shortcut for long input may be right on all but ties, a single class or the like."""
        rows = corpus.past_its_sizes(self.oracle.capabilities.constants, self.settings.effort)
        short = self.oracle.judge(case) if case.rows < rows else None
        if short and short.holds and not short.accepted:  # or its own family has the failure
            yield self._prepared(case.scaled_to(rows), thorough=False)

    @cached_property
    def _search_source(self) -> CaseDraw:
        return replace(self._source(), most_rows=_SEARCHED_ROWS)

    @cached_property
    def _search_draw(self) -> Callable[[CaseDraw], Case]:
        assert self.family.searched
        return self.family.searched(self.oracle.formula, self.oracle.capabilities)

    def drawn(self, digits: Digits) -> Item:
        formula = self.oracle.formula
        d = replace(self._search_source, digits=in_bulk(digits))
        values = tuple((p.name, d.choice(p.every_value)) for p in formula.parameters)
        case = replace(self._search_draw(d), parameters=values)
        if case not in self._drawn:
            self._drawn[case] = self._prepared(case, len(self._drawn) % _THOROUGH_EVERY == 1)
        return self._drawn[case]

    def at(self, place: Place, rng: np.random.Generator) -> Item | None:
        d = CaseDraw(digits_of(rng), self.oracle.column, self._is_in_float32)
        case: Case | None = place.axis.case(d, place.size, place.room)
        if case is None:
            return None
        everyday = {each.name: d.choice(each.values) for each in self.oracle.formula.parameters}
        case = case.but(parameters=tuple((everyday | dict(case.parameters)).items()))
        # The costly laws meet the top of each axis, the subject's constants, and any gate.
        is_thorough = place.tests_a_gate or place.size not in place.axis.rungs[:-1]
        item = self._prepared(case, is_thorough)
        # Cut to a declared max_rows, it tries that limit, but says nothing about a gate.
        return item if item.case.rows == case.rows or not place.tests_a_gate else None

    def refutes(self, trial: Trial[Item], axis: Axis, is_right_at: Callable[[float], bool]) -> bool:
        if not axis.size_of:
            return False
        case = _judgement(trial).case
        longer = self.oracle.prepare(case.scaled_to(case.rows + _A_FEW_MORE_ROWS))
        if is_right_at(axis.size_of(case)):
            return True
        try:
            again = self.oracle.judge(longer) if is_right_at(axis.size_of(longer)) else None
        except TooSlow:
            return False
        return again is not None and not again.holds

    def _prepared(self, case: Case, thorough: bool) -> Item:
        has_only_laws = "laws-only" in self.oracle.formula.traits
        thorough |= has_only_laws and "large" not in self.family.tags
        return Item(self.oracle.prepare(case.but(form=self.family.form)), thorough)

    def apply(self, law: Law, item: Item) -> Evidence | None:
        # A costly law may not apply to the few cases that are meant for it.
        if law.costly and not item.thorough and law.id in self._has_applied:
            raise NotApplicable
        try:
            held = law.check(self.oracle, item.case)
        except WrongAnswer:
            self._has_applied.add(law.id)
            raise
        self._has_applied.add(law.id)
        return held

    def why_not_applicable(self, law: Law, items: Sequence[Item]) -> str:
        reasons = Counter(why_not_judged(self.oracle, item.case) for item in items)
        return reasons.most_common(1)[0][0] if items else super().why_not_applicable(law, items)

    def impact(self, trial: Trial[Item], shown: Trial[Item]) -> Impact:
        return impact_of(self.oracle, _judgement(trial), _judgement(shown))

    def simplest(self, law: Law, trial: Trial[Item]) -> Trial[Item]:
        wrong = self._shrunk(law, trial.case.case, _judgement(trial))
        return Trial(trial.case, trial.evidence, WrongAnswer(self.oracle, wrong))

    def _shrunk(self, law: Law, case: Case, first: Judgement) -> Judgement:
        wrong = WrongAnswer(self.oracle, first)
        if first.fault == "invalid" or first.case.feed == "long" or wrong.is_fatal:
            return first

        def fails_alike(candidate: Case) -> bool:
            try:
                again = broken_on(self.oracle, law, self.oracle.prepare(candidate))
            except TooSlow:
                return False
            is_alike = again and (again.verdict, again.fault) == (first.verdict, first.fault)
            if not (again and is_alike and again.obvious >= first.obvious):
                return False
            return WrongAnswer(self.oracle, again).is_finite or not wrong.is_finite

        smallest = self.oracle.prepare(shrink(case, self.oracle.formula, fails_alike))
        return broken_on(self.oracle, law, smallest) or first

    def explained(self, law: Law, trial: Trial[Item], others: Sequence[Trial[Item]]) -> Explanation:
        shown = _judgement(trial)
        found = self._cause(law, shown, list(map(_judgement, others)))
        example = evidence.counterexample(self.oracle, shown)
        mistake = found.mistake.id if found.mistake else ""
        brief = in_brief(shown, found.needs) or (found.mistake.description if found.mistake else "")
        summary = trial.broken.summary
        return Explanation(
            found.cause, summary, found.sentence, example, mistake, found.condition, brief
        )

    def _cause(self, law: Law, shown: Judgement, others: list[Judgement]) -> Cause:
        """It lies in the one answer that is wrong, whichever law came upon it."""
        if shown.fault in ("mutation", "invalid"):
            return diagnose(self.oracle, shown, [], [])
        own = self.oracle.judge(shown.case)
        if not own or own.holds:
            return Cause(law.id, why_a_law_is_broken(self.oracle, shown))
        # Shrunk without its law, another type of array could end on an input that is always wrong.
        # So could batches, where the subject has a second fault that everyday input shows.
        if not (shown.case.form or (shown.case.feed and wrong_on_everyday_input(self.oracle))):
            own = self._shrunk(definition, shown.case, own)
        failures = (each for each in others if not (each.holds or each.requirement))
        alike = [each.case for each in failures if each.fault == shown.fault]
        right = [each.case for each in others if each.holds and not each.accepted]
        return diagnose(self.oracle, own, alike, right)

    def pins(self, check: str, law: Law, trials: Sequence[Trial[Item]]) -> list[PinnedAnswer]:
        """The longest and a middling one, of the wrong answers and of all."""
        steady = sorted(filter(self._is_steady, map(_judgement, trials)), key=lambda j: j.case.rows)
        cases = []
        for some in ([each for each in steady if not each.holds], steady):
            cases += [some[-1].case, some[len(some) // 2].case] if some else []
        return [
            PinnedAnswer(
                check=check,
                inputs=self.oracle.caller.stored(replace(case, series=None)),
                got=answers.stored(self.oracle.ask(case)),
            )
            for case in dict.fromkeys(cases)
        ]

    def _is_steady(self, judgement: Judgement) -> bool:
        """It is short, and another machine would repeat its answer."""
        case = judgement.case
        return (
            judgement.fault == "value"
            and not judgement.requirement
            and not isinstance(judgement.expected, Undefined)
            and len(case.cells) <= _LONGEST_PINNED
            and case.feed != "long"
            and "offset" not in hazards(case, self.oracle.column)
        )

    def accepted(self) -> Sequence[AcceptedFinding]:
        return self.oracle.calls.implementation.accepted()

    def under(self, settings: Settings) -> Self:
        return type(self)(self.oracle, self.family, settings)

    def overlooking(self, excuse: Excuse) -> Self:
        strict = self.oracle
        lenient = strict.excusing(lambda judgement: excuse(WrongAnswer(strict, judgement)))
        return type(self)(lenient, self.family, self.settings)


def broken_on(oracle: Oracle, law: Law, case: Case) -> Judgement | None:
    try:
        law.check(oracle, case)
    except WrongAnswer as wrong:
        return wrong.judgement
    except NotApplicable:
        pass
    return None


def _judgement(trial: Trial[Item]) -> Judgement:
    outcome = trial.problem or trial.evidence
    assert isinstance(outcome, WrongAnswer | RightAnswer)
    return outcome.judgement
