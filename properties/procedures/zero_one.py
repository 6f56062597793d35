"""Tools that decompose 0–1 loss, recomputed from the fits that they made.

A tool gets a classifier, a stack of training sets and a test set. It returns the mean loss, the
bias and the variance. A test row's main prediction is the one that most fits give.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, NotApplicable, law
from enew.properties.procedures.answers import Inputs, finite, parts
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.recorded_fits import NO_RECORD, answer_alone, read_fits

SETS, ROWS = 21, 8
NAMES = ("loss", "bias", "variance")
_TRAINING_SETS = ("X_sets", "y_sets")


Forms = dict[str | Mistake, list[float]]
"""The three terms under each accepted form of the variance, and under each mistake."""


def call_on(
    learner: str, classes: int, n_test: int, seed: int, sets: int = SETS, n_train: int = ROWS
) -> tuple[Any, ...]:
    """A label is its place on a line 3 times in 4, and otherwise random. Inputs are distinct."""
    rng = np.random.RandomState(seed)
    x = rng.permutation(sets * n_train + n_test) / (sets * n_train + n_test)
    y = np.where(rng.random_sample(len(x)) < 0.75, x * classes, rng.randint(classes, size=len(x)))
    train, y = slice(n_test, None), y.astype(int)
    y[: n_test // 3] = (y[: n_test // 3] + 1) % classes  # so that some main predictions are wrong
    x_sets, y_sets = x[train].reshape(sets, n_train, 1), y[train].reshape(sets, n_train)
    return learner, x_sets, y_sets, x[:n_test, None], y[:n_test], seed


def terms(answer: Any) -> list[float]:
    return [finite(term) for term in parts(answer_alone(answer), NAMES)]


def forms(predictions: Array, y: Array) -> Forms:
    """Loss = bias + net variance. There are none where a row has two main predictions."""
    votes = np.array([(predictions == label).sum(axis=0) for label in range(predictions.max() + 1)])
    if ((votes == votes.max(axis=0)).sum(axis=0) > 1).any():
        return {}
    main = votes.argmax(axis=0)
    loss, bias, differs = np.mean(predictions != y), np.mean(main != y), predictions != main
    rounded = np.round(predictions.mean(axis=0))
    return {
        "unsigned": [loss, bias, differs.mean()],
        "net": [loss, bias, np.mean(differs * np.where(main == y, 1.0, -1.0 * (predictions == y)))],
        Mistake(
            "as-two-classes",
            "all variance on a wrong main prediction is subtracted, which holds only for two"
            " classes",
        ): [
            loss,
            bias,
            np.mean(differs * np.where(main == y, 1, -1)),
        ],
        Mistake("mean-of-codes", "the main prediction is the rounded mean of the class codes"): [
            loss,
            np.mean(rounded != y),
            np.mean(predictions != rounded),
        ],
        Mistake("variance-of-codes", "the variance is that of the class codes"): [
            loss,
            bias,
            predictions.var(axis=0).mean(),
        ],
        Mistake("loss-as-sum", "the loss is reported as bias plus variance"): [
            bias + differs.mean(),
            bias,
            differs.mean(),
        ],
    }


def recorded(f: Tested, call: tuple[Any, ...]) -> tuple[list[float], Forms | None]:
    answer = f(*call)
    fits = read_fits(answer, call[1].ravel(), call[2].ravel(), _TRAINING_SETS)
    return terms(answer), forms(np.array([guess for _, guess in fits]), call[4]) if fits else None


@kept_with_its_argument
def fitting(f: Tested) -> list[Mistake]:
    """The mistakes that give the subject's answers for two classes and for three."""
    found = [recorded(f, call_on("nearest-label", 2 + seed % 2, 6, seed)) for seed in range(1, 17)]
    judged = [(got, values) for got, values in found if values]
    names = [name for name in judged[0][1] if isinstance(name, Mistake)] if judged else []
    return [n for n in names if all(np.allclose(got, each[n], 0, 1e-6) for got, each in judged)]


@law()
def definition(
    f: Tested,
    learner: str,
    classes: int,
    n_test: int,
    seed: int,
    follows: str,
    sets: int = SETS,
    n_train: int = ROWS,
) -> None:
    """Loss, bias and variance are those of the fits that it made, none of them on a test row."""
    got, values = recorded(f, call_on(learner, classes, n_test, seed, sets, n_train))
    if not values:
        tied = "The terms of some problems, because a test row has two main predictions."
        raise NotApplicable(NO_RECORD if values is None else tied)
    if np.allclose(got, values[follows], 0, 1e-6):
        return
    wrong = [name for name, a, b in zip(NAMES, got, values[follows]) if abs(a - b) > 1e-6]
    summary = f"Loss, bias and variance are {np.round(got, 4).tolist()}. Wrong: {', '.join(wrong)}."
    broken = Broken("wrong-terms", summary, got, values[follows]).asserting(
        *_from_its_fits(follows)
    )
    raise broken.suspecting(lambda: {m: np.allclose(got, values[m], 0, 1e-6) for m in fitting(f)})


def _from_its_fits(variance: str) -> tuple[str, str]:
    """The definition as Python."""
    sign = (
        "1" if variance == "unsigned" else "np.where(main == y_test, 1, -1 * (guesses == y_test))"
    )
    steps = [
        "terms = ask()",
        "guesses = np.array([fit.predict(X_test) for fit in fits]).astype(int)",
        "main = np.array([np.bincount(column).argmax() for column in guesses.T])",
        f"variance = np.mean((guesses != main) * {sign})",
        "terms",
    ]
    due = "[np.mean(guesses != y_test), np.mean(main != y_test), variance]"
    return "\n".join(steps), f"np.allclose(got, {due}, 0, tolerance)"


@law()
def fixed_learner(f: Tested, classes: int, n_test: int, seed: int) -> None:
    """A learner that always says 0 has no variance, and its loss is all bias."""
    call = call_on("always-0", classes, n_test, seed)
    got, loss = terms(f(*call)), float(np.mean(call[4] != 0))
    if not np.allclose(got, [loss, loss, 0], 0, 1e-6):
        summary = f"For a learner that always says 0, its terms are {np.round(got, 4).tolist()}."
        broken = Broken("wrong-terms", summary, got, [loss, loss, 0]).asserting("ask()")
        raise broken.suspecting(lambda: dict.fromkeys(fitting(f), True))


@law()
def varied_fits(
    f: Tested, classes: int, n_test: int, seed: int, sets: int = SETS, n_train: int = ROWS
) -> None:
    """The learner is fitted to different training sets, each of the size that was given."""
    call = call_on("nearest-label", classes, n_test, seed, sets, n_train)
    used = [
        sorted(rows)
        for rows, _ in read_fits(f(*call), call[1].ravel(), call[2].ravel(), _TRAINING_SETS)
    ]
    if not used:
        raise NotApplicable(NO_RECORD)
    sizes = {len(rows) for rows in used} - {n_train}
    if sizes or all(rows == used[0] for rows in used):
        what = f"{min(sizes)} rows, not {n_train}" if sizes else "the same rows every time"
        summary = f"The learner is trained on {what}."
        broken = Broken("wrong-training-set", summary, what, f"different sets of {n_train} rows")
        different = "ask()\n{tuple(np.sort(fit.X_[:, 0])) for fit in fits}"
        broken.asserting(different, f"len(got) > 1 and set(map(len, got)) == {{{n_train}}}")
        raise broken.explained(
            "The terms are then not those of this learner on such training sets."
        )


def variance(f: Tested) -> tuple[str, Any]:
    """With two classes, only the net variance is the loss less the bias."""
    found = np.array([terms(f(*call_on("nearest-label", 2, 6, seed))) for seed in (2, 4, 6, 8)])
    return "net" if np.allclose(found @ [1, -1, -1], 0, 0, 1e-6) else "unsigned", found[0].tolist()


def training_sets(f: Tested) -> tuple[str, Any]:
    call = call_on("nearest-label", 2, 6, 2)
    fits = read_fits(f(*call), call[1].ravel(), call[2].ravel(), _TRAINING_SETS)
    used = len({row // ROWS for rows, _ in fits for row in rows.tolist()})
    return ("unknown", "bootstrap", "fresh")[min(used, 2)], used


def _case(context: Context, learner: str, classes: int, n_test: int, seed: int) -> Inputs:
    follows = context.convention("variance")
    return {
        "learner": learner,
        "classes": classes,
        "n_test": n_test,
        "seed": seed,
        "follows": follows,
    }


def _problems(classes: int, context: Context) -> Iterator[Inputs]:
    for learner in ("nearest-label", "nearest-class-mean") * (2 + context.cases // 2):
        yield _case(context, learner, classes, int(context.rng.integers(3, 9)), context.seed())


def _any_case(context: Context, d: Draw) -> Inputs:
    return _case(context, "nearest-label", d.integer(2, 6), d.integer(1, 12), d.integer(0, 99))


def _on_each_set(
    learner: Any, X_sets: Array, y_sets: Array, X_test: Array, y_test: Array, seed: int
) -> Any:
    predictions = [learner.fit(X, y).predict(X_test) for X, y in zip(X_sets, y_sets)]
    found = est.zero_one_decomposition(predictions, y_test)
    return found.error, found.bias, found.net_variance


def _sized(context: Context, classes: int, n_test: int) -> Inputs:
    return _case(context, "nearest-label", classes, n_test, context.seed())


def _of_training(name: str, context: Context, size: int, room: int) -> Inputs:
    return {**_sized(context, 2, 8), name: size}


_AXES = (
    Axis("{} classes", lambda context, classes, _: _sized(context, classes, 3), ladder(2, 33), 301),
    Axis("{} test rows", lambda context, rows, _: _sized(context, 2, rows), ladder(1, 301), 10_001),
    Axis("{} training sets", partial(_of_training, "sets"), ladder(SETS, 301), 5001),
    Axis(
        "{} rows in each training set", partial(_of_training, "n_train"), ladder(ROWS, 1001), 10_001
    ),
)
_LAWS = (
    definition,
    fixed_learner,
    varied_fits,
)
_VARIANCES = {
    "unsigned": "Its variance has no sign, so bias and variance do not add up to the loss.",
    "net": "Its variance is net of what helps, so bias and variance add up to the loss.",
}
_SETS = {
    "fresh": "It trains on independent sets.",
    "bootstrap": "It trains on bootstrap samples of one set.",
    "unknown": "",
}

ZERO_ONE_DECOMPOSITION = Procedure(
    "zero-one-decomposition",
    "0–1 loss decomposition tool",
    "A classifier's mean 0–1 loss, how often its main prediction is wrong (bias), and how often a"
    " fit departs from that prediction (variance).",
    ("learner", "X_sets", "y_sets", "X_test", "y_test", "seed"),
    NAMES,
    [
        Family(
            "two-classes",
            partial(_problems, 2),
            _LAWS,
            about="Two classes on a line, with noisy labels.",
        ),
        Family("many-classes", partial(_problems, 4), _LAWS),
        Search(_any_case, _LAWS[:1], 0.3),
        Climb(_AXES, (definition, varied_fits)),
    ],
    (
        Probe("variance", _VARIANCES, variance, "the three terms of 1-NN on two noisy classes"),
        Probe("training-sets", _SETS, training_sets, "how many of 21 training sets it uses"),
    ),
    latex=r"L = B + V_\mathrm{harmful} - V_\mathrm{helpful}",
    reference=_on_each_set,
)
