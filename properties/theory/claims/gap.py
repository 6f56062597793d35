"""The generalisation gap, and how it and the two errors move with complexity."""

import math
from fractions import Fraction
from itertools import product
from typing import Any

from enew import estimators as est
from enew.properties.montecarlo.decision import Target, equal, positive
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.drawing import replicates_of
from enew.properties.theory.examples.knn import SLOW, knn_curve
from enew.properties.theory.examples.methods import beats_on_both
from enew.properties.theory.examples.ridge import e_new_given_data
from enew.properties.theory.learners import MINORITY, FirstInputs, OneFeature
from enew.properties.theory.registry import GAP, enumerated, exact, monte_carlo
from enew.properties.theory.scenarios import (
    BETA,
    CUBIC,
    FAIR_LABELS,
    FIXED_CUBIC,
    OLS,
    OMIT_BETA,
    data_sets,
    enumerated_errors,
    linear,
    simulated_errors,
    small_integers,
    smoother,
)

GAP.definition(
    "gap",
    "The generalisation gap",
    "The amount by which a method's error on new data exceeds its training error, on average.",
    r"\text{gap}=\bar E_{\text{new}}-\bar E_{\text{train}}",
    "4.10, 4.11",
)


@monte_carlo("gap/linear-smoother")
def gap_of_a_smoother(c: Check) -> None:
    """For ridge at fixed inputs, the error on new noise less E_train has mean 2σ²tr(S)/n."""
    oracle = oracles.ridge_smoother(0.1).errors
    draw = simulated_errors(smoother(0.1), FIXED_CUBIC, 10)
    c.simulate(draw, equal("gap", oracle.gap, scale=oracle.new))


GAP.theorem(
    "gap-nonnegative",
    "Training error is optimistic",
    "If the learner exactly minimises the same error over a fixed class, Ē_train ≤ Ē_new. "
    "For other learners that is only a tendency. Either way it is about averages: on one data set, "
    "E_train may exceed E_new.",
    r"\bar E_{\text{train}}\le\bar E_{\text{new}}",
    "4.9",
)


@enumerated("gap-nonnegative/exact-minimisers")
def minimisers_are_optimistic(c: Check) -> None:
    """On random finite populations exact minimisers have gap ≥ 0, and a fixed predictor has 0."""
    for _ in c.repeat(12):
        population, n = c.rng.integers(-3, 4, (3, 2)).tolist(), int(c.rng.integers(1, 4))
        for learner in est.Mean(), est.LeastSquares(), est.RegressionTree(1):
            gap = enumerated_errors(c, learner, population, n).gap.value
            c.at_most(0, gap, population=population, n=n, learner=learner)
        fixed = enumerated_errors(c, OneFeature(0), population, n)
        c.equal(fixed.gap.value, 0, population=population, n=n)


@enumerated("gap-nonnegative/counterexample")
def a_minority_vote_is_pessimistic(c: Check) -> None:
    """A minority vote on one fair label minimises nothing, and has Ē_train = 1 above Ē_new = ½."""
    found = enumerated_errors(c, MINORITY, FAIR_LABELS, 1, error=est.misclassification)
    c.equal([found.e_train.value, found.e_new.value, found.gap.value], [1, 0.5, -0.5])
    c.witness(found.e_train.value, ">", Fraction(1, 2), "Ē_train, against Ē_new", n=1)


@monte_carlo("gap-nonnegative/least-squares")
def least_squares_is_optimistic(c: Check) -> None:
    """Least squares with n = 20 and p = 3 has a positive gap."""
    c.simulate(simulated_errors(OLS, linear(BETA), 20, n_test=20), positive("gap"))


GAP.theorem(
    "train-falls-with-complexity",
    "Training error falls with complexity",
    "On every data set, E_train cannot rise along nested classes that are minimised exactly, nor "
    "for ridge as its penalty falls. For k-NN as k falls, it can.",
    r"\mathcal F\subseteq\mathcal G\implies E_{\text{train}}(\mathcal G)\le "
    r"E_{\text{train}}(\mathcal F)",
)


@exact("train-falls-with-complexity/nested-classes")
def nested_classes_fit_better(c: Check) -> None:
    """A higher degree, a lighter penalty or a deeper tree never raises E_train."""
    families: list[list[est.Learner]] = [
        [est.LeastSquares(degree) for degree in range(5)],
        [est.Ridge(alpha, degree=2) for alpha in (100, 10, 1, 0.1, 0)],
        [est.RegressionTree(depth) for depth in (0, 1, 2, 3, None)],
    ]
    for _ in c.repeat(15):
        y = small_integers(c)
        x = c.rng.integers(-4, 5, len(y)) / 2
        for family in families:
            errors = [est.e_train(learner, x, y) for learner in family]
            c.at_most(errors[1:], errors[:-1], x=x, y=y, learners=family)


@exact("train-falls-with-complexity/not-for-knn")
def fewer_neighbours_can_fit_worse(c: Check) -> None:
    """On three points, 2-NN has E_train = 1/4 and the simpler 3-NN has 2/9."""
    x, y = [0, 1, 3], [0, 1, 0]
    two, three = (est.e_train(est.NearestNeighbours(k), x, y) for k in (2, 3))
    c.equal([two, three], [Fraction(1, 4), Fraction(2, 9)], x=x, y=y)
    c.witness(two, ">", Fraction(2, 9), "E_train at k = 2, against k = 3", x=x, y=y)


GAP.tendency(
    "gap-grows-with-complexity",
    "The gap grows with complexity",
    "A more flexible method tends to have a larger gap.",
    r"\text{gap}=\sigma^2\left(\frac pn+\frac{p}{n-p-1}\right)",
)


def _noise_curve(rng: Rng, sets: int) -> dict[Any, est.ExpectedErrors]:
    how = est.Simulation(sets, 20, seed=rng)
    return est.complexity_curve(FirstInputs, (1, 3, 5), linear([0.0] * 5), 20, how).points


@monte_carlo("gap-grows-with-complexity/least-squares")
def gap_grows_with_inputs(c: Check) -> None:
    """For least squares on 20 rows, the gap at p = 1, 3, 5 rises as its closed form says."""
    oracle = {p: oracles.ols(20, p) for p in (1, 3, 5)}

    def draw(rng: Rng, sets: int) -> Draws:
        return {f"gap, p = {p}": e.gap.replicates for p, e in _noise_curve(rng, sets).items()}

    targets = (equal(f"gap, p = {p}", e.gap, scale=e.new, margin=0.03) for p, e in oracle.items())
    gaps = [moments.mean for moments in c.simulate(draw, *targets).moments.values()]
    c.below(gaps[:-1], gaps[1:])


@monte_carlo("gap-grows-with-complexity/knn", seconds=0.7)
def gap_grows_as_k_falls(c: Check) -> None:
    """In the k-NN example the gap is larger at k = 2 than at k = 20 or 70."""

    def draw(rng: Rng, sets: int) -> Draws:
        at = knn_curve(rng, sets, n_test=50).points
        return {f"gap at k = 2 − at {k}": (at[2].gap - at[k].gap).replicates for k in (20, 70)}

    c.simulate(draw, *(positive(f"gap at k = 2 − at {k}") for k in (20, 70)), looks=SLOW)


@monte_carlo("gap-grows-with-complexity/counterexample")
def a_closer_fit_can_have_a_smaller_gap(c: Check) -> None:
    """Heavily penalised quadratics fit more closely than lines do, yet have the smaller gap."""
    beats_on_both(c, {"degree 2 against degree 1": (est.Ridge(1000, 2), est.Ridge(10, 1))})


GAP.tendency(
    "u-shape",
    "The U-shaped error curve",
    "Ē_new tends to be least at a middling complexity. Before it lies underfitting, and beyond it "
    "overfitting.",
    r"\bar E_{\text{new}}=\bar E_{\text{train}}+\text{gap}",
)


@monte_carlo("u-shape/ridge")
def ridge_has_a_best_penalty(c: Check) -> None:
    """In the ridge example, α = 3.7 beats both α = 0.1 and α = 100."""

    def draw(rng: Rng, sets: int) -> Draws:
        data = data_sets(CUBIC, rng, sets, 10)
        at = {alpha: e_new_given_data(est.Ridge(alpha, 4), *data) for alpha in (0.1, 3.7, 100)}
        return {"overfit − balanced": at[0.1] - at[3.7], "underfit − balanced": at[100] - at[3.7]}

    c.simulate(draw, positive("overfit − balanced"), positive("underfit − balanced"))


@monte_carlo("u-shape/knn", seconds=1)
def knn_has_a_best_k(c: Check) -> None:
    """In the k-NN example, k = 20 beats both k = 2 and k = 70."""

    def draw(rng: Rng, sets: int) -> Draws:
        at = {k: point.e_new.replicates for k, point in knn_curve(rng, sets).points.items()}
        return {"overfit − balanced": at[2] - at[20], "underfit − balanced": at[70] - at[20]}

    c.simulate(draw, positive("overfit − balanced"), positive("underfit − balanced"), looks=SLOW)


@monte_carlo("u-shape/counterexample")
def on_noise_the_curve_only_rises(c: Check) -> None:
    """On pure noise, the Ē_new of least squares only rises with the number of inputs."""

    def draw(rng: Rng, sets: int) -> Draws:
        at = {p: point.e_new.replicates for p, point in _noise_curve(rng, sets).items()}
        rises = {"E_new at p = 3 − at 1": at[3] - at[1], "E_new at p = 5 − at 3": at[5] - at[3]}
        return rises | {"one": at[1], "three": at[3]}

    found = c.simulate(draw, positive("E_new at p = 3 − at 1"), positive("E_new at p = 5 − at 3"))
    one, three = found.moments["one"].mean, found.moments["three"].mean
    c.witness(three, ">", one, "Ē_new at p = 3, against p = 1", n=20)


GAP.tendency(
    "diagnose-underfit",
    "Diagnosing underfitting",
    "A small gap with a high error suggests a more flexible model.",
    r"E_{\text{train}}\approx E_{\text{hold-out}}\gg 0",
)


def _before_and_after_the_advice(c: Check, problem: est.Problem, gain: Target) -> tuple[Any, Any]:
    """The measured (Ē_train, Ē_new) of least squares on 100 rows, with one input and with five."""

    def draw(rng: Rng, sets: int) -> Draws:
        how = est.Simulation(sets, 20, seed=rng)
        curve = est.complexity_curve(FirstInputs, (1, 5), problem, 100, how)
        change = curve.points[1].e_new - curve.points[5].e_new
        return replicates_of(curve, "p") | {gain.label: change.replicates}

    found = c.simulate(draw, gain).moments
    simple, flexible = (
        (found[f"E_train, p = {p}"].mean, found[f"E_new, p = {p}"].mean) for p in (1, 5)
    )
    return simple, flexible


_GAIN = "E_new with one input − with five"


@monte_carlo("diagnose-underfit/omitted-inputs")
def underfitting_is_cured_by_more_inputs(c: Check) -> None:
    """A fit to one of three useful inputs is diagnosed as underfitting, and more inputs cure it."""
    gain = oracles.omitting(100, 1, OMIT_BETA).new - oracles.omitting(100, 5, OMIT_BETA).new
    errors = _before_and_after_the_advice(c, linear(OMIT_BETA), equal(_GAIN, gain, margin=0.15))
    fits = [est.diagnose(train, new, target=1.2).fit for train, new in errors]
    c.same(fits, ["underfitting", "balanced"], errors=errors)


@monte_carlo("diagnose-underfit/counterexample")
def noise_looks_like_underfitting(c: Check) -> None:
    """Noise shows the very same symptom, and there more inputs do harm."""
    noisy = linear([1.0, 0, 0, 0, 0], noise=1.5**0.5)
    simple, flexible = _before_and_after_the_advice(c, noisy, Target(_GAIN, (-math.inf, 0)))
    c.same(est.diagnose(simple[0], simple[1], target=1.2).fit, "underfitting", errors=simple)
    words = "Ē_new after the advice, against before"
    c.witness(flexible[1], ">", simple[1], words, n=100, noise=1.5)


@exact("diagnose-underfit/rule")
def the_diagnosis_names_the_larger_term(c: Check) -> None:
    """The diagnosis names the cure that would bring E_new nearer to the target: closing the gap,
    or lowering the training error to the target with the gap unchanged."""
    advice = {"underfitting": "more flexible", "overfitting": "less flexible", "balanced": "meets"}
    for train, new, target in product(c.sizes(0, 5, deep=16), repeat=3):
        after_the_cure = {"underfitting": target + (new - train), "overfitting": train}
        fit = min(after_the_cure, key=after_the_cure.__getitem__) if new > target else "balanced"
        found = est.diagnose(train, new, target)
        got = found.fit, found.gap, advice[fit] in found.advice
        c.same(got, (fit, new - train, True), e_train=train, e_new=new, target=target)


GAP.tendency(
    "diagnose-overfit",
    "Diagnosing overfitting",
    "A training error near zero, with a larger hold-out error, suggests a less flexible model.",
    r"E_{\text{train}}\approx 0\ll E_{\text{hold-out}}",
)


@monte_carlo("diagnose-overfit/knn", seconds=0.7)
def overfitting_is_cured_by_more_neighbours(c: Check) -> None:
    """In the k-NN example, k = 2 is diagnosed as overfitting, and k = 20 does better."""

    def draw(rng: Rng, sets: int) -> Draws:
        curve = knn_curve(rng, sets, n_test=50)
        gain = curve.points[2].e_new - curve.points[20].e_new
        return replicates_of(curve, "k") | {"E_new at k = 2 − at 20": gain.replicates}

    found = c.simulate(draw, positive("E_new at k = 2 − at 20"), looks=SLOW).moments
    errors = found["E_train, k = 2"].mean, found["E_new, k = 2"].mean
    c.same(est.diagnose(*errors, target=0.2).fit, "overfitting", errors=errors)


@monte_carlo("diagnose-overfit/counterexample")
def without_noise_memorising_is_best(c: Check) -> None:
    """Without noise, 1-NN has E_train = 0 and looks overfitted, yet 9-NN does worse."""
    step = est.Classification(est.uniform_inputs(0, 1), lambda x: x > 0.5)

    def draw(rng: Rng, sets: int) -> Draws:
        how = est.Simulation(sets, 40, est.vote_error, rng)
        curve = est.complexity_curve(est.NearestNeighbours, (1, 9), step, 20, how)
        loss = curve.points[9].e_new - curve.points[1].e_new
        return replicates_of(curve, "k") | {"E_new at k = 9 − at 1": loss.replicates}

    found = c.simulate(draw, positive("E_new at k = 9 − at 1")).moments
    train, one = found["E_train, k = 1"].mean, found["E_new, k = 1"].mean
    c.same((train, est.diagnose(train, one, target=0).fit), (0, "overfitting"))
    c.witness(found["E_new, k = 9"].mean, ">", one, "Ē_new of 9-NN, against 1-NN", n=20)
