"""Bias–variance tools, on problems whose terms are known in closed form.

A tool gets a learner, R independent training sets, and test inputs with their noisy targets y and
noise-free values f. It returns the mean squared error, bias² and variance.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.engine.script import quoted
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs, NoAnswer, finite, parts
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure
from enew.properties.procedures.replicates import averages, drawn, experiment, near, seeds
from enew.properties.procedures.resamplers.precision import statistic_error
from enew.properties.procedures.single_calls import as_for_fewer_rows, require_median

TERMS = ("error", "bias", "variance")
LABELS = ("the error", "bias²", "the variance")
SETS, ROWS = 20, 10
_FEW_SETS, _FEW_ROWS = 4, 6
"""Enough for a learner whose predictions never vary."""
_STEADY_SETS = 50
"""From so many, one call's variance is within some 20% of its mean."""
_VARIANCE_BAND = 0.6, 1.3
"""For its median over its mean. From only five fits, with the divisor 5, that is 0.67."""
ROOTED = Mistake("rooted-bias", "the square root of bias² is reported")


def terms(answer: Any) -> list[float]:
    return [finite(term) for term in parts(answer, TERMS)]


def on_a_line(
    learner: str, slope: float, x: Array, noise: Array, sets: int = _FEW_SETS, n: int = _FEW_ROWS
) -> tuple[Any, ...]:
    """The arguments for f(x) = slope·x, with noise on the test targets alone."""
    x_sets = np.arange(1.0, sets * n + 1).reshape(sets, n, 1)
    return learner, x_sets, slope * x_sets[:, :, 0], x[:, None], slope * x + noise, slope * x, 1


def noise_in_bias(f: Tested) -> tuple[str, Any]:
    bias = terms(f(*on_a_line("first-feature", 1, np.arange(4.0), np.array([1, -1, -1, 1]))))[1]
    return "included" if bias > 0.5 else "excluded", bias


def training_sets(f: Tested) -> tuple[str, Any]:
    """Sets that are each constant make the mean vary only if the tool uses more than one."""
    x_test, zeros = np.arange(200.0)[:, None] + 0.25, np.zeros(200)
    constants = np.repeat(np.arange(4.0), 6).reshape(4, 6)
    fresh = terms(f("mean", constants[:, :, None], constants, x_test, zeros, zeros, 1))[2] > 0.1
    rng = np.random.RandomState(0)
    x_sets, y_sets = rng.uniform(0, 200, (200, 200, 1)), rng.choice([-1.0, 1.0], (200, 200))
    witness = terms(f("nearest-neighbour", x_sets, y_sets, x_test, zeros, zeros, 1))
    return "fresh" if fresh else "bootstrap", [round(term, 3) for term in witness[1:]]


def require_terms(f: Tested, arguments: Sequence[Any], miss: Array, noise_in_bias: str) -> None:
    """For a learner whose predictions never vary, and lie ``miss`` above f."""
    y_test, f_test = np.ravel(arguments[4]), arguments[5]
    error = float(np.mean((f_test + miss - y_test) ** 2))
    expected = [error, error if noise_in_bias == "included" else float(np.mean(miss**2)), 0.0]
    got = terms(f(*arguments))
    # Single precision is allowed, since the faults that matter here are gross.
    summed = len(miss) * len(arguments[1]) // _FEW_SETS
    tolerance = statistic_error(max(1.0, float(np.max(f_test**2)), error), summed, "float32")
    wrong = [LABELS[i] for i in range(3) if abs(got[i] - expected[i]) > tolerance]
    if wrong:
        summary = (
            f"Error, bias² and variance are {np.round(got, 4).tolist()}. Wrong: {', '.join(wrong)}."
        )
        if_cut = np.mean((np.trunc(f_test + miss) - y_test) ** 2)
        cut = abs(got[0] - if_cut) <= tolerance < abs(got[0] - error)
        rooted = wrong == [LABELS[1]] and abs(got[1] ** 2 - expected[1]) <= tolerance
        mistakes = {
            Mistake("cut-to-integers", "predictions are cut to integers"): cut,
            ROOTED: rooted,
        }
        broken = Broken("wrong-terms", summary, got, expected)
        raise broken.within(tolerance).asserting("ask()").suspecting(lambda: mistakes)


@law()
def perfect_learner(f: Tested, x_test: Sequence[float], slope: float) -> None:
    """Least squares on a noise-free line has no error, no bias and no variance."""
    x = np.array(x_test)
    require_terms(f, on_a_line("least-squares", slope, x, 0 * x), 0 * x, "excluded")


@law()
def fixed_learner(f: Tested, **case: Any) -> None:
    """A learner that ignores its training set has no variance, and a bias that can be read off."""
    x, slope = np.array(case["x_test"]), case["slope"]
    sizes = {name: case[name] for name in ("sets", "n") if name in case}
    arguments = on_a_line("first-feature", slope, x, np.array(case["noise"]), **sizes)
    require_terms(f, arguments, x - slope * x, case["noise_in_bias"])


@law()
def column_targets(f: Tested, **case: Any) -> None:
    """Test targets of shape (n, 1) give the same terms as flat ones, or an exception."""
    x = np.array(case["x_test"])
    flat = on_a_line("first-feature", case["slope"], x, np.array(case["noise"]))
    expected = terms(f(*flat))
    try:
        got = terms(f(*flat[:4], flat[4][:, None], *flat[5:]))
    except Broken:
        return
    if not np.allclose(got, expected, rtol=1e-5, atol=1e-9):
        term = int(np.argmax(np.abs(np.subtract(got, expected))))
        summary = (
            f"With test targets in a column, {LABELS[term]} is {got[term]:.4g},"
            f" not {expected[term]:.4g}."
        )
        all_pairs = np.mean((x - flat[4][:, None]) ** 2)
        broadcast = np.isclose(got, all_pairs) | np.isclose(got, len(x) * all_pairs)
        mistakes = {
            Mistake("broadcast", "the column is broadcast against the predictions"): broadcast.any()
        }
        broken = Broken("column-misread", summary, got, expected).suspecting(lambda: mistakes)
        broken.asserting("ask(y_test=y_test[:, None])", "np.allclose(got, ask())", may_raise=True)
        raise broken.explained("The same targets as a flat array get other terms.").as_warning()


def simulate(
    rng: np.random.RandomState, learner: str, n: int, sets: int = SETS
) -> tuple[Array, ...]:
    """Each test input comes twice, with noise +σ and −σ, so that the noise adds exactly σ²."""
    if learner == "mean":  # f(x) = x = ±2, σ = 2
        x_sets, x_test = rng.choice([-2.0, 2.0], (sets, n, 1)), np.array([-2.0, -2.0, 2.0, 2.0])
        y_sets, f_test, sigma = x_sets[:, :, 0] + rng.normal(0, 2, (sets, n)), x_test, 2
    else:  # f(x) = 0, σ = 1
        x_sets, x_test = rng.uniform(size=(sets, n, 1)), np.repeat(rng.uniform(size=10), 2)
        y_sets, f_test, sigma = rng.normal(size=(sets, n)), 0 * x_test, 1
    return x_sets, y_sets, x_test[:, None], f_test + sigma * np.resize([1, -1], len(x_test)), f_test


def true_terms(learner: str, n: int, training_sets: str) -> tuple[float, float, float]:
    """Bias², variance and noise. Resampling one set turns part of the variance into bias²."""
    if learner == "mean":
        bias, variance, noise = 4.0, 8 / n, 4.0
        # The resampled mean centres on ȳ, which misses by Var(y)/n, and varies by (n − 1)/n of it.
        moved, left = variance, variance * (n - 1) / n
    else:
        bias, variance, noise = 0.0, 1.0, 1.0
        # The j-th nearest row is the nearest in a resample with chance pⱼ, so the average
        # prediction is Σpⱼyⱼ.
        chances = -np.diff((1 - np.arange(n + 1) / n) ** n)
        moved = float(np.sum(chances**2))
        left = variance - moved
    return (bias, variance, noise) if training_sets == "fresh" else (bias + moved, left, noise)


def sample_terms(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    learner = case["learner"]
    calls = [(learner, *simulate(rng, learner, case["n"]), seed) for seed in seeds(rng, case)]
    return np.array([terms(answer) for answer in f.each(calls)])


def each_term(found: Array, case: Inputs) -> dict[str, Array]:
    """Each term has its true value on average. Their sum could not show a wrong split."""
    return {label: found[:, column] for column, label in enumerate(LABELS)}


def term_targets(term: int, case: Inputs) -> list[Target]:
    """A plug-in estimate from R fits moves 1/R of the variance into bias², which is accepted."""
    bias, variance, noise = true_terms(case["learner"], case["n"], case["training_sets"])
    in_bias = noise if case["noise_in_bias"] == "included" else 0.0
    truth = (bias + variance + noise, bias + in_bias, variance)[term]
    reach = ((0.0, 0.0), (0.0, variance / SETS), (variance / SETS, 0.0))[term]
    return [near(LABELS[term], truth, case["margin"] * max(1.0, truth), reach=reach)]


def term_spelled(term: int, case: Inputs) -> list[str]:
    return [f"{_simulated(case['learner'], case['n'], SETS)}[{term}]"]


def _simulated(learner: str, n: int, sets: int) -> str:
    """Python for the tool's answer to one draw of the problem."""
    problem = f"simulate(rng, {learner!r}, {n}, {sets})"
    return "\n".join([*quoted(simulate), f"ask(Learner(), *{problem}, seed)"])


def why_wrong_terms(f: Tested, case: Inputs) -> Suspects:
    _, bias, variance = drawn(f).T
    right = [term_targets(term, case)[0].centre or 0.0 for term in range(3)]
    return {
        ROOTED: right[1] > 1 and averages(bias**2, right[1]),
        Mistake(
            "single-fit", "the predictions never vary, as with a single fit"
        ): not variance.any(),
    }


@law("variance-term", method="Monte Carlo")
def variance_at_any_size(
    f: Tested, seed: int = 0, sets: int = 0, n: int = 0, training_sets: str = ""
) -> None:
    """On average, the variance has its closed-form value."""
    if not sets:
        raise NotApplicable  # this case is about the test rows
    due = true_terms("mean", n, training_sets)[1]

    def ratio(seed: int) -> float:
        problem = simulate(np.random.RandomState(seed), "mean", n, sets)
        return terms(f.afresh("mean", *problem, seed))[2] / due

    spelled = f"{_simulated('mean', n, sets)}[2] / {due}"
    label = "the variance over its true value"
    try:
        require_median(ratio, seed, spelled, _VARIANCE_BAND, label, "wrong-terms")
    except Broken as broken:
        if isinstance(broken.got, float) and not isinstance(broken, NoAnswer):
            broken.matching(as_for_fewer_rows(f, n, broken.got))
            # A script lists the latest call's inputs. This one draws its own, so a few will do.
            f.latest = on_a_line("mean", 1, np.zeros(1), np.zeros(1))
        raise


def _lines(context: Context) -> Iterator[Inputs]:
    convention = {"noise_in_bias": context.convention("noise-in-bias")}
    yield {"x_test": [0.5, 1.5, 2.5], "slope": 1.5, "noise": [1.0, -2.0, 0.5], **convention}
    for _ in range(context.cases):
        x, noise = context.rng.normal(size=(2, context.rng.integers(2, 9))).round(2).tolist()
        yield {"x_test": x, "slope": round(context.rng.normal(), 2), "noise": noise, **convention}


def _of_test_rows(context: Context, rows: int, room: int) -> Inputs:
    """Rising, so that no part of the test set stands for the whole."""
    x, noise = context.rng.normal(size=(2, rows)).round(2).tolist()
    included = context.convention("noise-in-bias")
    return {"x_test": sorted(x), "slope": -1.5, "noise": noise, "noise_in_bias": included}


def _of_training(name: str, context: Context, size: int, room: int) -> Inputs:
    usual = {"sets": _STEADY_SETS, "n": ROWS, "training_sets": context.convention("training-sets")}
    return {**_of_test_rows(context, 3, room), **usual, "seed": context.seed(), name: size}


def _problem(learner: str, n: int, context: Context) -> list[Inputs]:
    conventions = {name.replace("-", "_"): context.convention(name) for name in _PROBED}
    return experiment(context, 128, learner=learner, n=n, **conventions)


_AXES = (
    Axis("{} test rows", _of_test_rows, ladder(1, 3001), 40_001),
    Axis("{} training sets", partial(_of_training, "sets"), ladder(SETS, 301), 5001),
    Axis("{} rows in each training set", partial(_of_training, "n"), ladder(ROWS, 3001), 20_001),
)
_PROBED = ("noise-in-bias", "training-sets")
_NOISE = {
    "excluded": "Its bias² leaves out the noise: {0:.3f} where the truth is 0 and σ² = 1.",
    "included": "Its bias² includes the noise: {0:.3f} where the truth is 0 and σ² = 1.",
}
_SIZES = "1-NN on noise gets bias² {0[0]:.3f} and variance {0[1]:.3f}, where the truth is 0 and 1."
_SETS = {
    "fresh": f"It trains on independent sets: {_SIZES}",
    "bootstrap": f"It trains on bootstrap samples of one set: {_SIZES}",
}
_TERM_LAWS = tuple(
    statistical(
        f"{name}-term",
        sample_terms,
        each_term,
        partial(term_targets, term),
        partial(term_spelled, term),
        "wrong-terms",
        suspects=why_wrong_terms,
        claim=f"On average, {LABELS[term]} has its closed-form value.",
    )
    for term, name in enumerate(TERMS)
)

DECOMPOSITION = Procedure(
    "decomposition",
    "Bias–variance decomposition tool",
    "The expected squared error of a learner, its bias² and its variance, from refitting it.",
    ("learner", "X_sets", "y_sets", "X_test", "y_test", "f_test", "seed"),
    TERMS,
    [
        Family(
            "lines",
            _lines,
            (
                perfect_learner,
                fixed_learner,
                column_targets,
            ),
            about="Targets on a straight line, with and without noise.",
        ),
        Climb(_AXES, (fixed_learner, variance_at_any_size)),
        Family(
            "underfit",
            partial(_problem, "mean", ROWS),
            _TERM_LAWS,
            3,
            "The mean as a predictor of a slope: bias² 4, variance 0.8, noise 4.",
        ),
        Family(
            "overfit",
            partial(_problem, "nearest-neighbour", 20),
            _TERM_LAWS,
            3,
            "The nearest neighbour on pure noise: bias² 0, variance 1, noise 1.",
        ),
    ],
    (
        Probe("noise-in-bias", _NOISE, noise_in_bias, "bias² of a perfect predictor, σ² = 1"),
        Probe("training-sets", _SETS, training_sets, "bias² and variance of 1-NN on noise, σ² = 1"),
    ),
    latex=r"\bar E_\mathrm{new} = \mathrm{bias}^2 + \mathrm{variance} + \sigma^2",
)
