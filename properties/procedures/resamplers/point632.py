"""The laws and families of the .632 and .632+ estimates of error."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.engine.tolerance import ROUNDED_WEIGHT
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs, number, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import (
    AnyFamily,
    Climb,
    Context,
    Family,
    Probe,
    Procedure,
    Search,
)
from enew.properties.procedures.recorded_fits import NO_RECORD, answer_alone
from enew.properties.procedures.repeatability import SAME_ANSWERS, require_unchanged
from enew.properties.procedures.replicates import experiment, near, seeds
from enew.properties.procedures.resamplers.point632_terms import (
    ALL_ROWS,
    CAPS,
    EACH_ON_ALL,
    EACH_ON_OWN,
    POOLINGS,
    RESAMPLES,
    TRAINING_ERRORS,
    Choices,
    Terms,
    call_on,
    mistakes_of,
    recorded,
)

UNKNOWN, UNRECORDED = "unknown", "not recorded"
ESTIMATE = "the estimate of the error"
_SPELLED = {
    "by row": "np.mean((wrong & out).sum(0)[out.any(0)] / out.sum(0)[out.any(0)])",
    "by resample": "np.mean((wrong & out).sum(1)[~whole] / out.sum(1)[~whole])",
    "by prediction": "wrong[out].mean()",
    ALL_ROWS: "wrong[whole][:1].mean()",
    EACH_ON_ALL: "wrong[~whole].mean()",
    EACH_ON_OWN: "(wrong * drawn)[~whole].mean()",
}
_FITS_ALL_ROWS = "ask()\nmax(len(np.unique(fit.X_)) for fit in fits)", "got == len(y)"


def agrees(got: float, value: float) -> bool:
    return bool(abs(got - value) < ROUNDED_WEIGHT)


def witnessed(f: Tested) -> list[tuple[float, Terms]]:
    """Alternating labels put E above γ. Labels in runs put it between e and γ."""
    labelings = ([0, 1] * 10, [0, 0, 0, 1, 1] * 5, [0] * 9 + [1, 0, 0, 1, 1, 0] + [1] * 8)
    calls = itertools.product(("nearest-label", "nearest-class-mean"), labelings)
    found = [recorded(f, learner, y, seed) for seed, (learner, y) in enumerate(calls, start=1)]
    return [(got, terms) for got, terms in found if terms]


def identify(f: Tested, plus: bool, part: int) -> tuple[str, Any]:
    """One part of the convention that gives most of the subject's answers."""
    found = witnessed(f)
    if not found:
        return UNRECORDED, None

    def agreements(follows: Choices) -> int:
        return sum(agrees(got, terms.estimate(plus, follows)) for got, terms in found)

    every = itertools.starmap(Choices, itertools.product(POOLINGS, TRAINING_ERRORS, CAPS))
    best = max(every, key=agreements)
    choice = best[part] if agreements(best) == len(found) else UNKNOWN
    return choice, round(found[0][0], 4)


def why_wrong(f: Tested, plus: bool, wrong: tuple[float, Terms]) -> Suspects:
    """A mistake must give the wrong answer too, since it may be harmless on the witnesses."""
    found, fits = [wrong, *witnessed(f)], {}
    for pooling in POOLINGS:
        each = [(got, mistakes_of(terms, pooling, plus)) for got, terms in found]
        for name in each[0][1]:
            if all(agrees(got, values[name]) for got, values in each):
                fits[name] = True
    return fits


@law()
def definition(
    f: Tested,
    learner: str,
    y: Sequence[int],
    seed: int,
    follows: Sequence[str],
    n_resamples: int = RESAMPLES,
    *,
    plus: bool,
) -> None:
    """It equals the formula, with e, E and γ taken from the fits that it made."""
    got, terms = recorded(f, learner, y, seed, n_resamples)
    if not terms:
        raise NotApplicable(NO_RECORD)
    require_a_share(got)
    # Where a choice could not be told, Efron's stands in.
    offered = zip(follows, (POOLINGS, TRAINING_ERRORS, CAPS))
    known = Choices(*(choice if choice in listed else listed[0] for choice, listed in offered))
    value = terms.estimate(plus, known)
    e, left_out = terms.training[known.training_error], terms.left_out[known.pooling]
    if np.isnan(value):
        summary = "It never fits the learner to all rows, and its answer fits no accepted formula."
        broken = Broken("wrong-estimate", summary, got, "a formula of that fit's error")
        raise broken.asserting(*_FITS_ALL_ROWS)
    if not agrees(got, value):
        summary = (
            f"The estimate is {got:.4f}. Its own fits have e = {e:.4f},"
            f" E = {left_out:.4f} and γ = {terms.chance:.4f}, which give {value:.4f}."
        )
        broken = Broken("wrong-estimate", summary, got, value).within(ROUNDED_WEIGHT)
        raise broken.asserting(*_from_its_fits(plus, known)).suspecting(
            why_wrong, f, plus, (got, terms)
        )
    if known.training_error != ALL_ROWS and learner == "nearest-label" and e > 0:
        summary = (
            f"Its training error is that of {known.training_error}, and not that of the {ALL_ROWS}."
        )
        broken = Broken("training-error-of-resamples", summary, float(e), 0).within(ROUNDED_WEIGHT)
        broken.asserting(*_from_its_fits(plus, known._replace(training_error=ALL_ROWS)))
        raise broken.explained(
            "Its estimates cannot be compared with those of Efron's formula."
        ).as_warning()


def _from_its_fits(plus: bool, follows: Choices) -> tuple[str, str]:
    """The definition as Python, under these conventions."""
    steps = [
        "estimate = ask()",
        "wrong = np.array([fit.predict(X) != y for fit in fits])",
        "drawn = np.array([(fit.X_ == X.T).sum(axis=0) for fit in fits])",
        "whole, out = drawn.all(axis=1), drawn == 0",
        f"e, E = {_SPELLED[follows.training_error]}, {_SPELLED[follows.pooling]}",
    ]
    due = "0.368 * e + 0.632 * E"
    if plus:
        steps += [
            "share = np.mean(wrong[whole][:1] != y if whole.any() else wrong != y)",
            "chance = y.mean() * (1 - share) + (1 - y.mean()) * share",
            "R = (min(E, chance) - e) / (chance - e) if min(E, chance) > e else 0",
        ]
        first = "min(E, chance)" if follows.cap == "capped" else "E"
        correction = "(0.632 / (1 - 0.368 * R) - 0.632) * (min(E, chance) - e)"
        due = f"0.368 * e + 0.632 * {first} + {correction}"
    return "\n".join([*steps, "estimate"]), f"abs(got - ({due})) < tolerance"


def require_a_share(got: float) -> float:
    if not -1e-9 <= got <= 1 + 1e-9:
        summary = f"It estimates a share of errors as {got:.4g}."
        broken = Broken("out-of-range", summary, got, "a number from 0 to 1")
        raise broken.asserting("ask()", "-1e-9 <= got <= 1 + 1e-9")
    return got


@law("error-in-range")
def in_range(f: Tested, learner: str, y: Sequence[int], seed: int) -> None:
    """An estimate of the share of errors lies in [0, 1]."""
    require_a_share(number(answer_alone(f(*call_on(learner, y, seed)))))


@law()
def full_bags(f: Tested, y: Sequence[int], seed: int) -> None:
    """A resample that leaves no row out is drawn again or skipped, or gives an exception."""
    answer = refused_or(f, *call_on("always-0", y, seed))
    if answer is not None and np.isnan(number(answer_alone(answer))):
        summary = f"On {len(y)} rows, where some resamples leave no row out, the estimate is NaN."
        broken = Broken("not-finite", summary, np.nan, "a number").as_warning()
        raise broken.asserting("ask()", "not np.isnan(got)", may_raise=True)


@law()
def same_seed(f: Tested, learner: str, y: Sequence[int], seed: int) -> None:
    """The same seed gives the same answer."""
    found = [repr(answer_alone(each)) for each in f.each([call_on(learner, y, seed)] * 3)]
    if len(set(found)) > 1:
        summary = f"Calls with seed {seed} give different answers."
        raise Broken("not-reproducible", summary, "different answers", "one answer").asserting(
            *SAME_ANSWERS
        )


@law()
def inputs_unchanged(f: Tested, learner: str, y: Sequence[int], seed: int) -> None:
    """The caller's arrays are left as they were."""
    require_unchanged(f, call_on(learner, y, seed))


def sample_estimates(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    calls = [
        call_on(
            case["learner"],
            (rng.random_sample(case["n"]) < case["positives"]).astype(int).tolist(),
            seed,
            10,
        )
        for seed in seeds(rng, case)
    ]
    return np.array([require_a_share(number(answer_alone(each))) for each in f.each(calls)])


def estimates(found: Array, case: Inputs) -> dict[str, Array]:
    """On random labels, it has its known mean: a constant learner's is that learner's own error."""
    return {ESTIMATE: np.clip(found, 0, 1)}


def estimate_targets(case: Inputs) -> list[Target]:
    return [near(ESTIMATE, case["mean"], case["margin"], reach=case["reach"]).within(0, 1)]


def estimate_spelled(case: Inputs) -> list[str]:
    return [f"ask(y=(rng.random_sample({case['n']}) < {case['positives']}).astype(int), seed=seed)"]


def _case(plus: bool, context: Context, learner: str, y: Any, seed: int) -> Inputs:
    follows = [context.convention(name) for name in ("pooling", "training-error")]
    follows.append(context.convention("cap") if plus else "capped")
    return {"learner": learner, "y": [0, 1, *map(int, y)], "seed": seed, "follows": follows}


def _labelings(plus: bool, context: Context) -> Iterator[Inputs]:
    """From 30 rows on, fewer than one resample in 10¹¹ leaves no row out."""
    learners = itertools.cycle(("nearest-label", "nearest-class-mean", "always-0"))
    for learner, _ in zip(learners, range(2 + context.cases)):
        first, last = context.rng.choice([0.05, 0.5, 0.95], 2).tolist()
        chances = np.linspace(first, last, int(context.rng.integers(28, 40)))
        yield _case(
            plus, context, learner, context.rng.random(len(chances)) < chances, context.seed()
        )


def _no_signal(plus: bool, context: Context) -> Iterator[Inputs]:
    """Here e, E and γ are close together, and R is a ratio of small differences."""
    for _ in range(2 * context.cases):
        yield _case(
            plus, context, "nearest-class-mean", context.rng.permutation(28) % 2, context.seed()
        )


def _any_case(plus: bool, context: Context, d: Draw) -> Inputs:
    learner = d.choice(["nearest-label", "nearest-class-mean"])
    return _case(plus, context, learner, d.integers(0, 1, d.integer(28, 40)), d.integer(0, 99))


def _of_rows(plus: bool, context: Context, n: int, room: int) -> Inputs:
    y = context.rng.random(n - 2) < np.linspace(0.2, 0.8, n - 2)
    return _case(plus, context, "nearest-class-mean", y, context.seed())


def _of_resamples(plus: bool, context: Context, count: int, room: int) -> Inputs:
    return {**_of_rows(plus, context, 40, room), "n_resamples": count}


def _axes(plus: bool) -> list[Axis]:
    return [
        Axis("{} rows", partial(_of_rows, plus), ladder(30, 1001), 5001),
        Axis("{} resamples", partial(_of_resamples, plus), ladder(RESAMPLES, 301), 2001),
    ]


def _coins(plus: bool, context: Context) -> list[Inputs]:
    """e = 0 and E averages ½. For .632+ the mean is simulated: 0.45 capped, and 0.47 uncapped."""
    if context.convention("training-error") not in (ALL_ROWS, UNRECORDED):
        raise NotApplicable(
            "The mean on random labels, because it is known only for Efron's formula."
        )
    mean, reach = (0.45, [0.01, 0.03]) if plus else (0.316, [0, 0])
    known = {"mean": mean, "reach": reach, "margin": 1.5 * context.margin}
    return experiment(context, 16, learner="nearest-label", n=40, positives=0.5, **known)


def _constant(context: Context) -> list[Inputs]:
    known = {"mean": 0.25, "reach": [0, 0], "margin": 1.5 * context.margin}
    return experiment(context, 16, learner="always-0", n=40, positives=0.25, **known)


def _families(plus: bool) -> list[AnyFamily]:
    laws = (definition.given(plus=plus), in_range)
    mean = (
        statistical(
            "known-mean",
            sample_estimates,
            estimates,
            estimate_targets,
            estimate_spelled,
            "wrong-estimate",
            by_betting=True,
        ),
    )
    return [
        Family("small", partial(_labelings, plus), laws, 0.3),
        Family(
            "no-signal", partial(_no_signal, plus), laws, 0.3, "Balanced labels in random order."
        ),
        Search(partial(_any_case, plus), laws[:1]),
        Climb(_axes(plus), laws[:1]),
        Family(
            "tiny",
            lambda _: [{"y": [0, 1, 1], "seed": s} for s in (1, 2)],
            (full_bags,),
        ),
        Family(
            "seeds",
            lambda _: [
                {"learner": "nearest-label", "y": [0, 1, 1] * 10, "seed": s} for s in (1, 0)
            ],
            (same_seed, inputs_unchanged),
        ),
        Family(
            "constant-learner",
            _constant,
            mean,
            0.5,
            "A learner that always says 0, on labels of which a quarter are 1.",
        ),
        Family(
            "coin-labels",
            partial(_coins, plus),
            mean,
            0.5,
            "The nearest neighbour on 40 fair coins.",
        ),
    ]


def _probes(plus: bool) -> list[Probe]:
    sentences = {
        "pooling": {each: f"Out-of-bag errors are averaged {each}." for each in POOLINGS},
        "training-error": {
            ALL_ROWS: "",
            **{each: f"The training error is that of {each}." for each in TRAINING_ERRORS[1:]},
        },
        "cap": {
            "capped": "E is capped at γ.",
            "uncapped": "E is capped at γ only in the correction.",
        },
    }
    witness = "the nearest neighbour on 20 alternating labels"
    return [
        Probe(
            name,
            {**choices, UNKNOWN: "", UNRECORDED: ""},
            partial(identify, plus=plus, part=part),
            witness,
        )
        for part, (name, choices) in enumerate(sentences.items())
        if plus or name != "cap"
    ]


_SIGNATURE = ("learner", "X", "y", "n_resamples", "seed")

POINT632 = Procedure(
    "point632",
    ".632 bootstrap estimate",
    "A blend of the training error e of the fit to all rows and the out-of-bag error E.",
    _SIGNATURE,
    "number",
    _families(plus=False),
    _probes(plus=False),
    latex=r"0.368\,e + 0.632\,E",
    reference=partial(est.point632, error=est.misclassification),
)
POINT632_PLUS = Procedure(
    "point632-plus",
    ".632+ bootstrap estimate",
    "The .632 blend, with more weight on the out-of-bag error as it nears γ, the error of"
    " predictions that are unrelated to the labels.",
    _SIGNATURE,
    "number",
    _families(plus=True),
    _probes(plus=True),
    latex=r"(1-w)\,e + w\,E',\quad E' = \min(E, \gamma),\quad"
    r" w = \frac{0.632}{1 - 0.368\,(E'-e)/(\gamma-e)}",
    reference=partial(est.point632_plus, error=est.misclassification),
)
