"""The checks of a study. Those of a wrapped pipeline keep their names and claims here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.examiner import Examiner, Explanation, Trial, measured
from enew.properties.engine.law import Evidence, Law, NotApplicable, Undecided
from enew.properties.engine.loop import examine
from enew.properties.engine.plan import Unit
from enew.properties.engine.trials import attempt
from enew.properties.procedures.pipelines import IN_BRIEF, out_of_fold
from enew.properties.procedures.procedure import Procedure
from enew.properties.procedures.studies import copies, fitted_steps, groups_and_time, label_leaks
from enew.properties.procedures.studies.choices import no_choice_on_test
from enew.properties.procedures.studies.faults import StudyFault
from enew.properties.procedures.studies.listing import recomputed, require_a_score, runs_to_its_end
from enew.properties.procedures.studies.metric_calls import auc_from_scores, truth_first
from enew.properties.procedures.studies.runs import StudyRuns
from enew.properties.procedures.studies.scored_rows import held_out, real_test_rows
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Impact, Result, Settings
from enew.properties.records.subject import Implementation

STUDY = Procedure(
    "study",
    "Script or notebook",
    "A whole study, run unchanged. Each of its scores is computed rightly, on real rows that had no"
    " part in the features, the training or the choice of the model.",
    (),
    "number",
)
_FAMILY = "as-it-stands"
FAMILIES = {_FAMILY: "The study's own data, and changes to them."}

_SHARED = {law.id: law for law in out_of_fold.LAWS}
LAWS = (
    runs_to_its_end,
    recomputed,
    truth_first,
    auc_from_scores,
    held_out,
    real_test_rows,
    replace(_SHARED["no-shared-rows"], check=copies.no_shared_rows),
    replace(_SHARED["whole-groups"], check=groups_and_time.whole_groups),
    replace(_SHARED["no-future"], check=groups_and_time.no_future),
    replace(_SHARED["own-label"], check=label_leaks.own_label),
    no_choice_on_test,
    replace(_SHARED["other-test-rows"], check=fitted_steps.other_test_rows),
)
_OF_SCORES_ALONE = (runs_to_its_end, recomputed)
_NEEDS = {"whole-groups": "groups", "no-future": "time"}
_RUNS: WeakKeyDictionary[Implementation, dict[tuple[object, ...], StudyRuns]] = WeakKeyDictionary()


class StudyExaminer(Examiner[None]):
    def __init__(self, implementation: Implementation, settings: Settings) -> None:
        super().__init__(settings)
        key = (settings.seed, settings.effort, settings.budget)
        known = _RUNS.setdefault(implementation, {})
        if key not in known:
            known.clear()
            known[key] = StudyRuns(implementation, settings)
        self.study = known[key]

    def cases(self) -> list[None]:
        return [None]

    def apply(self, law: Law, case: None) -> Evidence:
        try:
            require_a_score(self.study)
            if law not in _OF_SCORES_ALONE and not self.study.has_a_followed_model:
                raise NotApplicable(
                    "Leaks, because enew could not follow any model that is scored."
                )
            return law.check(self.study) or Evidence()
        except OutOfTime:
            budget = f"{self.study.budget:g} s"
            raise Undecided(f"The budget of {budget} ran out. Raise it with --budget.") from None

    def impact(self, trial: Trial[None], shown: Trial[None]) -> Impact:
        """A fault whose effect on the score was measured comes before one whose effect was not."""
        reported, right = trial.broken.got, trial.broken.expected
        if isinstance(reported, float) and isinstance(right, float):
            return measured("ordinary", right, reported)
        return Impact(reach="ordinary", harm=0.0)

    def explained(self, law: Law, trial: Trial[None], others: Sequence[Trial[None]]) -> Explanation:
        broken = trial.broken
        example, brief = _counterexample(trial), IN_BRIEF.get(broken.cause, "")
        return Explanation(broken.cause, broken.summary, broken.advice, example, brief=brief)


def _counterexample(trial: Trial[None]) -> Counterexample:
    broken = trial.broken
    assert isinstance(broken, StudyFault)
    return Counterexample.model_validate(
        {
            "inputs": {},
            "shown": broken.shown,
            "got": "a fault" if broken.got is None else broken.got,
            "expected": broken.expected,
            "places": broken.places,
        }
    )


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    """One for each law, so that a run shows its progress and an interrupt loses little."""
    capabilities = implementation.capabilities

    def run(check: str, law: Law) -> list[Result]:
        examiner = StudyExaminer(implementation, settings)
        results = examine(examiner, {check: law})
        said = examiner.study.exception_text
        return [
            r.model_copy(update={"private_text": said}) if r.verdict == "error" else r
            for r in results
        ]

    wanted = (law for law in LAWS if law.id not in _NEEDS or _NEEDS[law.id] in capabilities.takes)
    checks = {capabilities.check(law.id, _FAMILY): law for law in wanted}
    return [Unit((check,), partial(run, check, law)) for check, law in checks.items()]


def replay(
    implementation: Implementation, check: CheckId, stored: Counterexample, settings: Settings
) -> Counterexample | None:
    """An accepted fault is known by the text of its lines, which may move and get other data."""
    law = {each.id: each for each in LAWS}[check.law]
    trial = attempt(StudyExaminer(implementation, settings), law, None)
    if not isinstance(trial.problem, StudyFault):
        return stored if trial.problem else None  # only a pass shows that it is fixed
    accepted = [place.text for place in stored.places]
    for place in trial.problem.places:
        if place.text not in accepted:
            return stored.model_copy(update={"got": f"joined by a fault at {place.where}"})
        accepted.remove(place.text)
    return stored
