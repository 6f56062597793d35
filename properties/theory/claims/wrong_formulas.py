"""Misprinted formulas. One test must pass the right form and fail the wrong one."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.theory import oracles
from enew.properties.theory.check import Check
from enew.properties.theory.claims.bootstrap import ideal_bootstrap
from enew.properties.theory.claims.ranking import ordered_pairs
from enew.properties.theory.claims.ratios import harmonic_f, labels_of, tables
from enew.properties.theory.registry import WRONG_FORMS, enumerated
from enew.properties.theory.scenarios import every


def _samples(values: Sequence[int], *sizes: int) -> Iterator[dict[str, Any]]:
    return ({"x": x} for n in sizes for x in product(values, repeat=n))


WRONG_FORMS.wrong_form(
    "X-jk-mean",
    "Jackknife mean with the variance's factor",
    "The factor is 1/n, not (n − 1)/n. The two agree at n = 2, so it takes three rows to tell.",
    r"\bar\theta\ne\frac{n-1}{n}\sum_i\theta_{-i}",
)


@enumerated("X-jk-mean/rejected")
def jackknife_mean(c: Check) -> None:
    """The jackknife mean of a sample mean must be x̄, and the wrong form's is not."""
    c.rejects(
        wrong=lambda x: (len(x) - 1) / len(x) * est.jackknife(x, np.mean).replicates.sum(),
        reference=lambda x: est.jackknife(x, np.mean).mean,
        exact=lambda x: oracles.mean(x),
        cases=_samples((1, 2), 2, 3, 4),
    )


WRONG_FORMS.wrong_form(
    "X-boot-var",
    "Bootstrap variance with the jackknife's factor",
    "The sum runs over the B resamples and is divided by B − 1, or by nⁿ if every resample is "
    "listed. With the factor (n − 1)/n it would grow with B.",
    r"V_B\ne\frac{n-1}{n}\sum_b\left(\theta^*_b-\bar\theta^*\right)^2",
)


@enumerated("X-boot-var/rejected")
def bootstrap_variance(c: Check) -> None:
    """Over all resamples, the variance of the mean must be (n − 1)s²/n²."""

    def squares(x: Any) -> Any:
        found = ideal_bootstrap(c, x, np.mean)
        return found.variance * (len(found.replicates) - 1)

    c.rejects(
        wrong=lambda x: (len(x) - 1) / len(x) * squares(x),
        reference=lambda x: squares(x) / len(x) ** len(x),
        exact=lambda x: oracles.variance(x) / len(x),
        cases=_samples((0, 2), 2, 3),
    )


WRONG_FORMS.wrong_form(
    "X-fbeta",
    "F-beta with the square outside the bracket",
    "The factor is 1 + β², not (1 + β)².",
    r"F_\beta\ne\frac{(1+\beta)^2\,\text{precision}\cdot\text{recall}}"
    r"{\beta^2\,\text{precision}+\text{recall}}",
)


@enumerated("X-fbeta/rejected")
def f_beta(c: Check) -> None:
    """The wrong form gives a perfect classifier the score 2."""
    c.rejects(
        wrong=lambda beta, **t: harmonic_f(**t, beta=beta) * (1 + beta) ** 2 / (1 + beta**2),
        reference=lambda beta, **t: est.f_beta(*labels_of(**t), beta),
        exact=harmonic_f,
        cases=({**t, "beta": beta} for t in tables(c) if t["tp"] for beta in (1, 2)),
    )


WRONG_FORMS.wrong_form(
    "X-4.18",
    "Pointwise decomposition without its cross term",
    "The expansion ends in ε² − 2ε(f̄ − f₀). Ending it in ε is wrong, and so is ε² alone.",
    r"\mathbb{E}_T\left[(\hat y-f_0-\varepsilon)^2\right]\ne"
    r"\text{bias}^2+\text{variance}+\varepsilon",
    "4.18",
)


def _ending_in(c: Check, last_term: Callable[[int], int]) -> None:
    c.rejects(
        wrong=lambda bias, noise: bias**2 + last_term(noise),
        reference=lambda bias, noise: est.mse([noise], [bias]),
        exact=lambda bias, noise: bias**2 + noise**2 - 2 * noise * bias,
        cases=({"bias": b, "noise": e} for b, e in product((0, 1, 2), (0, 1, -1, 2))),
    )


@enumerated("X-4.18/rejected")
def ending_in_epsilon(c: Check) -> None:
    """Ending in ε gives a negative squared error."""
    _ending_in(c, lambda noise: noise)


@enumerated("X-4.18/square-is-not-enough")
def ending_in_epsilon_squared(c: Check) -> None:
    """Ending in ε² still misses the cross term."""
    _ending_in(c, lambda noise: noise**2)


WRONG_FORMS.wrong_form(
    "X-confusion",
    "Confusion matrix with mislabelled cells",
    "The cell that is both predicted and truly positive is TP, not FN. The row totals are N* and "
    "P*, not N and P.",
    r"\mathrm{FN}\ne\sum_i\mathbb{1}\{\hat y_i=1,\ y_i=1\}",
)


@enumerated("X-confusion/rejected")
def hits_named_misses(c: Check) -> None:
    """With hits counted as misses, one correct positive has recall 0."""
    c.rejects(
        wrong=lambda tn, fn, fp, tp: est.tpr(*labels_of(tn, fn + tp, fp, tp=0)),
        reference=lambda **t: est.tpr(*labels_of(**t)),
        exact=lambda tn, fn, fp, tp: Fraction(tp, tp + fn),
        cases=(t for t in tables(c) if t["tp"] + t["fn"]),
    )


@enumerated("X-confusion/row-totals")
def rows_named_as_columns(c: Check) -> None:
    """With the row total taken as P, one false positive makes P = 1."""
    c.rejects(
        wrong=lambda **t: est.confusion_matrix(*labels_of(**t))[1].sum(),
        reference=lambda **t: est.confusion_matrix(*labels_of(**t))[:, 1].sum(),
        exact=lambda tn, fn, fp, tp: tp + fn,
        cases=tables(c),
    )


WRONG_FORMS.wrong_form(
    "X-roc-axis",
    "ROC with the same rate on both axes",
    "The true positive rate is TP/P. With FP/N in its place, every curve is the diagonal.",
    r"\mathrm{TPR}\ne\mathrm{FP}/N",
)


@enumerated("X-roc-axis/rejected")
def roc_axis(c: Check) -> None:
    """The wrong axis gives a perfect classifier the area ½."""

    def area(axis: str, y: Array, scores: Array) -> Any:
        curve = est.roc(y, scores)
        height = getattr(curve, axis)
        return np.diff(curve.fpr) @ (height[1:] + height[:-1]) / 2

    labelings = (y for n in (2, 3, 4) for y in every(c, (0, 1), n) if np.ptp(y))
    c.rejects(
        wrong=partial(area, "fpr"),
        reference=partial(area, "tpr"),
        exact=ordered_pairs,
        cases=({"y": y, "scores": np.arange(len(y))} for y in labelings),
    )


WRONG_FORMS.wrong_form(
    "X-kfold-share",
    "A negative share of the data",
    "Each fold's model is trained on (k − 1)/k of the rows, not (1 − k)/k.",
    r"n_{\text{train}}/n\ne\frac{1-k}{k}",
)


@enumerated("X-kfold-share/rejected")
def kfold_share(c: Check) -> None:
    """The wrong share is −½ at k = 2."""
    c.rejects(
        wrong=lambda k: Fraction(1 - k, k),
        reference=lambda k: len(est.kfold(range(60), k, seed=0)[0].train) / 60,
        exact=lambda k: Fraction(k - 1, k),
        cases=({"k": k} for k in range(2, 7)),
    )


WRONG_FORMS.wrong_form(
    "X-4.1b",
    "Squared error inside an indicator",
    "The squared error has no indicator. Read as “is not zero”, one would make every miss cost 1.",
    r"E(\hat y,y)\ne\mathbb{1}\{(\hat y-y)^2\}",
    "4.1b",
)


@enumerated("X-4.1b/rejected")
def indicator_of_the_square(c: Check) -> None:
    """A miss by 2 must cost 4."""
    c.rejects(
        wrong=lambda y_true, y_pred: int(y_pred != y_true),
        reference=lambda y_true, y_pred: est.squared_error([y_true], [y_pred])[0],
        exact=lambda y_true, y_pred: (y_pred - y_true) ** 2,
        cases=({"y_true": y, "y_pred": p} for y, p in product(range(4), repeat=2)),
    )


WRONG_FORMS.wrong_form(
    "X-srm",
    "A penalty that counts the fit twice",
    "The penalty is the model's complexity K(Θ). The joint complexity K(Θ, D) already holds the "
    "fit, so adding it to the loss counts that twice.",
    r"\text{score}\ne\text{loss}+K(\Theta,D)",
)


@enumerated("X-srm/rejected")
def joint_complexity(c: Check) -> None:
    """Counting the fit twice picks the more complex of two models when the simpler is better."""
    pairs = sorted(product(range(6), repeat=2), key=sum)
    c.rejects(
        wrong=lambda losses, complexities: est.srm(losses, np.add(losses, complexities)),
        reference=est.srm,
        exact=lambda losses, complexities: int(complexities[1] < losses[0]),
        cases=({"losses": [a, 0], "complexities": [0, b]} for a, b in pairs if a != b),
    )
