"""The bias–variance decomposition of squared error, by the three-fit design."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators import plotting
from enew.estimators.data import Data, Floats, batches, whole
from enew.estimators.fitting import ErrorFunction, Fitted, Learner, fit, predict, set_batches
from enew.estimators.formulas import squared_error
from enew.estimators.learners.linear import LinearModel
from enew.estimators.scoring import error_or_default, settled
from enew.estimators.simulation.errors import DEFAULT, Estimate, Estimates, Simulation
from enew.estimators.simulation.problems import Problem, as_table, draw, evaluate, new_rows
from enew.estimators.spec.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Decomposition(Estimates):
    bias_squared: Estimate
    """Unbiased, and so sometimes negative."""
    variance: Estimate
    noise: Estimate
    e_new: Estimate
    """From a separate fit, so that the sum of the other three is a real check on it."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The three terms and Ē_new as bars, each with two standard errors."""
        table, names = self.to_frame(), ("bias²", "variance", "noise", "error")
        terms, reach = dict(zip(names, table["value"], strict=True)), 2 * table["standard_error"]
        return plotting.bars(ax, terms, reach, ylabel="squared error (± 2 standard errors)")


def bias_variance(
    learner: Learner,
    problem: Problem,
    n: int,
    simulation: Simulation = DEFAULT,
    *,
    at: ArrayLike | None = None,
) -> Decomposition:
    """Ē_new = bias² + variance + σ², each term with its standard error.

    A replicate fits three independent training sets, and averages (ŷ₁−f₀)(ŷ₂−f₀), ½(ŷ₁−ŷ₂)² and
    (ŷ₃−y)² over new rows. Unlike the squared distance from an average of fits, the first of these
    is not inflated by the variance. Given inputs ``at``, the averages are over those, and the
    problem's ``noise`` is added exactly.

    >>> from enew.estimators import Mean, Regression, normal_inputs
    >>> slope = Regression(normal_inputs(), lambda x: x[:, 0], noise=1)
    >>> result = bias_variance(Mean(), slope, 4, Simulation(replicates=10_000))
    >>> result.to_frame()["value"].round(1).to_dict()
    {'bias_squared': 1.0, 'variance': 0.5, 'noise': 1.0, 'e_new': 2.5}
    """
    if simulation.error not in (None, squared_error):
        raise ValueError("the bias–variance decomposition holds only for squared_error")
    for needed in ("truth",) if at is None else ("truth", "noise"):
        if not hasattr(problem, needed):
            raise TypeError(f"bias_variance needs a problem that has `{needed}`")
    rng = np.random.default_rng(simulation.seed)
    error = error_or_default(simulation.error, [learner])
    rows = new_rows(problem, simulation.n_test) if at is None else 0
    terms = np.empty((4, simulation.replicates))
    for part in set_batches([learner], simulation.replicates, 3 * whole("n", n, 1) + rows):
        sets = part.stop - part.start
        fits = [fit(learner, draw(problem, rng, sets, n), rng) for _ in range(3)]
        if at is None:
            test = draw(problem, rng, sets, rows)
            if error is not squared_error:
                _refuse_class_codes(error, test.y, predict(fits[0], test.x))
            terms[:, part] = _on_new_rows(fits, problem, test)
        else:
            terms[:, part] = _at_inputs(fits, problem, as_table(at))
    return Decomposition(*map(Estimate, terms))


def _refuse_class_codes(error: ErrorFunction, y: Array, predictions: Array) -> None:
    """On labels 0 and 1, the squared error that is decomposed is the error rate."""
    if settled(error, y, predictions) is not squared_error and not np.isin(y, (0, 1)).all():
        raise ValueError(
            "a classifier's error rate has this decomposition only for the labels 0 and 1. For "
            "other classes, use bias_variance_from_data or zero_one_decomposition."
        )


def _on_new_rows(fits: list[Fitted], problem: Any, test: Data) -> Floats:
    truth = evaluate(problem.truth, test.x.reshape(test.y.size, -1)).reshape(test.y.shape)
    first, second, third = (predict(model, test.x) - truth for model in fits)
    noise = test.y - truth
    return _sums(first, second, noise, third - noise) / test.rows


def _at_inputs(fits: list[Fitted], problem: Any, x: Floats) -> Floats:
    if not len(x):
        raise ValueError("at must hold at least one input")
    truth = evaluate(problem.truth, x)
    # Rows are taken a part at a time, except where their number costs no memory.
    linear = isinstance(fits[0], LinearModel)
    parts = [slice(None)] if linear else batches(len(x), 1024)
    sums = np.zeros(())
    for part in parts:
        first, second, third = (_residuals(model, x[part], truth[part]) for model in fits)
        sums = sums + _sums(first, second, np.zeros_like(third), third)
    terms: Floats = sums / len(x)
    terms[2:] += problem.noise**2
    return terms


def _residuals(model: Fitted, x: Floats, truth: Floats) -> Floats:
    if isinstance(model, LinearModel):
        return model.short_residuals(x[None], truth)
    residuals: Floats = predict(model, x[None]) - truth
    return residuals


def _sums(first: Floats, second: Floats, noise: Floats, error: Floats) -> Floats:
    """The four terms, summed over rows."""
    apart = first - second
    pairs = [(first, second), (apart, apart / 2), (noise, noise), (error, error)]
    return np.array([np.einsum("sr,sr->s", *pair) for pair in pairs])
