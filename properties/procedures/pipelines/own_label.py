"""The law that a prediction does not depend on the labels of its own test fold.

A probe gives one test fold other labels, and sees whether that fold's predictions move. An honest
pipeline can move too, if its folds share a random generator or follow the labels. So the law goes
in three steps: ``screen`` looks for any move, ``pursued`` for one that only a leak explains, and
``rule_out_misreading`` makes sure that enew has understood what the pipeline returned.
"""

import numpy as np

from enew.properties.engine.law import Evidence, NotHeld, Undecided, law
from enew.properties.procedures.pipelines.future import look_ahead
from enew.properties.procedures.pipelines.label_causes import why_labels_leak
from enew.properties.procedures.pipelines.label_probes import (
    STYLES,
    LabelProbe,
    LabelProbes,
    ways_to_relabel,
)
from enew.properties.procedures.pipelines.probing import (
    Leak,
    ProbedPipeline,
    largest_move,
    moved_prediction,
)
from enew.properties.procedures.pipelines.relabelling import shuffled_within
from enew.properties.procedures.pipelines.study import FEW_VALUES, Study, has_gaps, with_more_gaps

MOST_WASTED = 8
"""Probes on which the pipeline raised or made other folds, before enew gives up."""
DISTINCT_OUTCOMES = 11
"""A shared generator repeats itself before it has given so many different predictions."""
_PROBES_OF_A_FOLD = 3
"""A choice among few models may survive one shuffle."""
_LEAST_PROBES, _MOST_PROBES = 12, 30
_PROBES_ON_MADE_DATA, _PROBES_ON_OWN_DATA = 3, 5
"""On any study but the last, which is the most sensitive."""
_PLAIN_WITHIN = 3
"""A leak that shows in so few probes shows in nearly any, so its cause can be tested."""
_NOISE_STUDIES = 8
_PURSUING_PROBES = 20
_FORECAST_PROBES = 20
_PROBES_OF_ORDER = 12
_LEAST_CORRELATION = 0.4
"""Between predictions before and after a reordering, if they follow their rows."""


@law()
def own_label(pipeline: ProbedPipeline) -> Evidence:
    """A prediction does not depend on the labels of its own test fold.

    Other labels in a test fold leave that fold's predictions as they were.
    """
    pipeline.require_comparable()
    studies = with_noise_labels(pipeline)
    ways = ways_to_relabel(studies[0], pipeline.case["takes"])
    searches = []
    for place, study in enumerate(studies):
        probes = LabelProbes(pipeline, study, ways, pipeline.rng(10 + place))
        searches.append(probes)
        wanted = probes_wanted(probes, is_last=study is studies[-1])
        screen(probes, wanted)
        if probes.evidence() is not None:
            is_plain = study is studies[0] or len(probes.done) <= _PLAIN_WITHIN
            raise label_leak(probes, probes.evidence(), is_plain)
        if probes.moved():
            break
    if probes.moved():
        raise pursued(probes)
    done = [probe for each in searches for probe in each.done]
    if len(searches[-1].done) < wanted:
        raise Undecided(
            "Whenever enew changed the labels of a test fold, the function raised or made other"
            " folds, so its predictions could not be compared. Make the folds, and the choice of"
            " rows to keep, depend only on y, groups and the seed."
        )
    if not any(probe.all_moves.any() and probe.way.changes_only_labels for probe in done):
        pipeline.require_learning(studies[-1])
    origins = ", and ".join(study.origin for study in studies)
    summary = f"No prediction moved in {len(done)} changes to its test fold's labels, on {origins}."
    return Evidence(summary=summary)


def probes_wanted(probes: LabelProbes, is_last: bool) -> int:
    if not is_last:
        return _PROBES_ON_MADE_DATA if probes.pipeline.given is None else _PROBES_ON_OWN_DATA
    usual = np.clip(_PROBES_OF_A_FOLD * probes.base.folds, _LEAST_PROBES, _MOST_PROBES)
    return int(usual * probes.pipeline.case["scale"])


def with_noise_labels(pipeline: ProbedPipeline) -> list[Study]:
    """On real labels the best model or features may win whatever one fold holds. Not on noise."""
    studies = pipeline.studies()
    noise = pipeline.given and noise_study(pipeline, pipeline.given, pipeline.rng(1))
    return [*studies, noise] if noise else studies


def noise_study(pipeline: ProbedPipeline, study: Study, rng: np.random.RandomState) -> Study | None:
    """With shuffled labels, and more gaps, since a few filled ones seldom change a prediction."""
    noise = study.but(y=rng.permutation(study.y), origin=f"{study.origin} with its labels shuffled")
    if has_gaps(study.X):
        sparse = noise.but(X=with_more_gaps(study.X, rng), origin=f"{noise.origin} and more gaps")
        found = pipeline.attempt(sparse)
        if found and np.sum(found.fold >= 0) == np.sum(pipeline.predictions(study).fold >= 0):
            return sparse
    return noise if pipeline.attempt(noise) else None


def screen(probes: LabelProbes, wanted: int) -> None:
    """Each fold in turn, until one moves."""
    folds = [0, *(1 + probes.rng.permutation(probes.base.folds - 1)).tolist()]
    for step in range(4 * wanted):
        if probes.moved() or len(probes.done) >= wanted or probes.wasted > MOST_WASTED:
            return
        rounds, place = divmod(step, len(folds))
        probes.probe(folds[place], STYLES[(rounds + place) % len(STYLES)])
        if step == 0 and not probes.moved():
            probes.change_the_mix()


def pursued(probes: LabelProbes) -> NotHeld:
    """A fold has moved in a way that does not yet show a leak. Look for one that does."""
    pipeline, moving = probes.pipeline, probes.moved()[0].way.fold
    source = probes.study if pipeline.given is None else pipeline.given
    # A choice that the first fold cannot sway on these labels may be closer on others.
    for turn in range(_NOISE_STUDIES if probes.moved()[0].way.changes_only_labels else 0):
        study = noise_study(pipeline, source, probes.rng)
        if study is None:
            break
        others = LabelProbes(pipeline, study, probes.ways, probes.rng)
        for style in STYLES[:2]:
            others.probe(0, style)
            if others.evidence() is not None:
                return label_leak(others, others.evidence())
        if turn == 1 and moving > 0 and carries_a_model(others):
            return label_leak(others, others.moved()[0])
    for step in range(int(_PURSUING_PROBES * pipeline.case["scale"])):
        if probes.evidence() is not None or probes.wasted > MOST_WASTED:
            break
        if step % 3 == 2:  # the first fold has no earlier one to inherit from
            probes.probe(0)
        else:
            probes.probe(moving, "random")
    found = probes.evidence()
    return unexplained_move(probes) if found is None else label_leak(probes, found)


def carries_a_model(probes: LabelProbes) -> bool:
    """Every relabelling gives the second fold other predictions.

    If the first fold handed on only a random generator, they would soon recur, since they would
    depend on nothing but how many numbers it had drawn. A slight change makes that likelier still,
    but only a continuous prediction is sure to show one.
    """
    is_continuous = len(np.unique(probes.base.values)) > FEW_VALUES
    seen, repeats = [probes.base], 0
    # Predicted classes can also recur by chance, so they are allowed to twice.
    while len(seen) <= DISTINCT_OUTCOMES and repeats <= (0 if is_continuous else 2):
        probe = probes.probe(1, "slight" if is_continuous else "random")
        if probe is None or not probe.way.changes_only_labels:
            return False
        after = probe.pair[1].reordered(np.argsort(probe.way.order))
        is_new = all(other.moves_to(after)[probes.base.fold == 1].any() for other in seen)
        if probe.has_moved and is_new:
            seen.append(after)
        else:
            repeats += 1
    return len(seen) > DISTINCT_OUTCOMES


def described_move(probe: LabelProbe, cause: str, claim: str) -> Leak:
    own = np.flatnonzero(probe.relabelled & (probe.moves > 0))
    row = largest_move(probe.moves, own if len(own) else np.flatnonzero(probe.moves))
    count, size = probe.relabelled.sum(), probe.way.in_fold.sum()
    change = f"the labels of {count} of the {size} rows in its test fold"
    if len(own):
        change = "its label" if count == 1 else f"{change}, its own among them"
    leak = moved_prediction(cause, claim, change, row, (probe.way.study, probe.changed), probe.pair)
    leak.source = None if probe.way.changes_only_labels else probe.source
    return leak


def label_leak(probes: LabelProbes, probe: LabelProbe, is_plain: bool = False) -> NotHeld:
    probes.pipeline.confirm(probe.way.study, probe.changed)
    rule_out_misreading(probes)
    claim = "This pipeline leaks: the labels of test rows reach their predictions."
    probes.pipeline.leaks_labels = True
    leak = described_move(probe, "uses-test-labels", claim)
    return leak.suspecting(why_labels_leak, probes, probe, is_plain)


def unexplained_move(probes: LabelProbes) -> NotHeld:
    direct = [probe for probe in probes.moved() if probe.way.changes_only_labels]
    probe = (direct or probes.moved())[0]
    probes.pipeline.confirm(probe.way.study, probe.changed)
    rule_out_misreading(probes)
    if probe.way.in_fold.all():
        return Undecided(
            "Every row is in one fold, which leaves none to train on. Return the number of the"
            " test fold in which each row was predicted."
        )
    if not direct:
        return Undecided(
            "The folds move when labels change, and predictions move when the rows of a fold are"
            " shuffled. A leak does that, and so does an honest step that depends on the order of"
            " the rows. Check the pipeline again with folds that are not stratified."
        )
    claim = "Later folds depend on their own labels, though enew found no sign that they gain."
    return (
        described_move(probe, "carries-state", claim)
        .as_warning()
        .explained(
            "The first fold never moved. If the folds share a random generator, that is harmless."
            " If they share a model, it is a leak. Build both anew in each fold."
        )
    )


def rule_out_misreading(probes: LabelProbes) -> None:
    """Folds that are runs of rows admit two innocent readings, and both are tested."""
    pipeline, study, base = probes.pipeline, probes.study, probes.base
    if (np.diff(base.fold) < 0).any():
        return
    if base.fold[0] < 0:
        in_row_order = study.but(time=np.arange(len(study.y)))
        if look_ahead(pipeline, in_row_order, _FORECAST_PROBES, ("labels",)) is None:
            raise Undecided(
                "Predictions use the labels of earlier rows in their test fold, and enew saw none"
                " use its own or a later one. That is right for a forecast. If this is one, give"
                " the function a time argument or name the column with --time."
            )
    if follow_their_rows(probes):
        return
    for step in range(_PROBES_OF_ORDER):
        probes.probe(step % base.folds, "random")
        if probes.moves_towards_labels():
            return
    raise Undecided(
        "The predictions do not seem to be in the order of X: when enew reordered the rows, they"
        " did not follow. Store each fold's predictions with prediction[test] = ..., and do not"
        " join the folds end to end."
    )


def follow_their_rows(probes: LabelProbes) -> bool:
    """Whether whole rows that trade places within their fold take their predictions along."""
    base = probes.base
    order = shuffled_within(base.fold, probes.rng)
    after = probes.pipeline.in_same_folds(probes.study.reordered(order), base)
    if after is None:  # the folds are worked out from the rows, and are not mere positions
        return True
    tested = base.fold >= 0
    fold = base.fold[tested]
    pair = [np.nan_to_num(each.values[tested, -1]) for each in (base.reordered(order), after)]
    # Each fold's mean is taken off, since it would follow the fold whatever the order.
    old, new = (p - (np.bincount(fold, p) / np.bincount(fold))[fold] for p in pair)
    return bool(old @ new >= _LEAST_CORRELATION * np.sqrt((old @ old) * (new @ new)))
