"""The three results that a student meets first, each with a figure that explains its terms."""

from fractions import Fraction

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import equal
from enew.properties.records.figures import Mark, Panel, TextTable
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.drawing import line, measured
from enew.properties.theory.registry import exact, monte_carlo
from enew.properties.theory.scenarios import BETA, FIXED_CUBIC, OLS, linear, smoother


@monte_carlo("bias-variance/along-the-penalty")
def the_terms_add_up_at_every_penalty(c: Check) -> None:
    """For ridge at six penalties, bias² + variance + σ² equals an Ē_new that is measured apart."""
    alphas = (0.001, 0.01, 0.1, 0.3, 1, 3)

    def draw(rng: Rng, sets: int) -> Draws:
        draws: Draws = {}
        for alpha in alphas:
            setting = smoother(alpha), FIXED_CUBIC, 10, est.Simulation(sets, seed=rng)
            terms, error = est.bias_variance(*setting), est.expected_errors(*setting).e_new
            bias, variance = terms.bias_squared.replicates, terms.variance.replicates
            found = {"bias²": bias, "variance": variance, "Ē_new": error.replicates}
            found["bias² + variance + σ²"] = bias + variance + terms.noise.replicates
            draws |= {f"{name}, α = {alpha}": each for name, each in found.items()}
        return draws

    targets = (
        equal(f"{name}, α = {alpha}", oracles.ridge_smoother(alpha).errors.new, margin=0.03)
        for alpha in alphas
        for name in ("bias² + variance + σ²", "Ē_new")
    )
    found = c.simulate(draw, *targets)

    def keys(name: str) -> list[str]:
        return [f"{name}, α = {alpha}" for alpha in alphas]

    names = "bias²", "variance", "bias² + variance + σ²", "Ē_new"
    series = [measured(name, alphas, found, keys(name), style="line") for name in names[:3]]
    series.append(measured("Ē_new, measured on new data", alphas, found, keys("Ē_new")))
    rows = [
        [f"{alpha:g}", *(f"{each.y[at]:.3f}" for each in series)] for at, alpha in enumerate(alphas)
    ]
    c.show(
        Panel(
            x_label="penalty α (larger is a simpler model)",
            y_label="squared error",
            x_log=True,
            series=series,
            marks=[Mark(axis="y", at=1, label="noise, σ² = 1")],
        ),
        TextTable(header=["penalty", "bias²", "variance", "sum with σ²", "Ē_new"], rows=rows),
        id="central-bias-variance",
        order=1,
        title="The error on new data is bias² plus variance plus noise",
        latex=r"\bar E_{\text{new}}=\text{bias}^2+\text{variance}+\sigma^2",
        terms={
            "Ē_new": "the squared error on new data, averaged over training sets",
            "bias²": "how far the average trained model is from the truth, squared",
            "variance": "how much the trained model moves from one training set to another",
            "σ²": "the noise in the target, which no model can predict",
        },
        caption=f"Ridge regression is fitted to {found.replicates:,} training sets of ten noisy "
        "points. A larger penalty lowers the variance and raises the bias. The sum matches the "
        "error measured on new data, up to the noise of the simulation, which can also take a "
        "bias² of nearly 0 just below it.",
    )


@monte_carlo("holdout-unbiased/one-model")
def holdout_scores_scatter_around_e_new(c: Check) -> None:
    """For one least-squares fit, the error on 15 fresh rows averages to σ² + ‖β̂ − β‖²."""
    problem, n_v = linear(BETA), 15
    x, y = problem.sample(c.rng, 10)
    e_new = 1 + float(np.sum((np.linalg.lstsq(x, y, rcond=None)[0] - BETA) ** 2))

    def held_out(rng: Rng, sets: int) -> est.HoldOut:
        new_x, new_y = problem.sample(rng, sets * n_v)
        rows = np.concatenate([np.tile(x, (sets, 1, 1)), new_x.reshape(sets, n_v, -1)], axis=1)
        targets = np.hstack([np.tile(y, (sets, 1)), new_y.reshape(sets, n_v)])
        return est.holdout_error(OLS, rows, targets, len(y) + np.arange(n_v))

    def draw(rng: Rng, sets: int) -> Draws:
        return {"E_hold-out": held_out(rng, sets).error}

    found = c.simulate(draw, equal("E_hold-out", e_new, margin=0.02))
    mean, some = found.moments["E_hold-out"], held_out(c.rng, 150)
    counted = np.arange(1, len(some.error) + 1)
    values = {
        "E_new of this model, exactly": e_new,
        f"mean of {mean.n:,} hold-out errors": mean.mean,
        "standard deviation of one of them": mean.standard_error * mean.n**0.5,
        "E_train of this model": float(some.e_train[0]),
    }
    series = [
        line("one hold-out error", counted, some.error, style="points"),
        line("the mean so far", counted, some.error.cumsum() / counted),
        line("E_new", counted[[0, -1]], [e_new] * 2, style="dashed", colour=7),
    ]
    c.show(
        Panel(x_label="hold-out set", y_label="squared error", series=series),
        TextTable(header=["quantity", "value"], rows=[[k, f"{v:.3f}"] for k, v in values.items()]),
        id="central-holdout",
        order=2,
        title="The hold-out error is unbiased",
        latex=r"\mathbb{E}[E_{\text{hold-out}}\mid T]=E_{\text{new}}(T)",
        terms={
            "E_hold-out": "the mean error on rows that played no part in training or in any choice",
            "E_new(T)": "the true error on new data of the model trained on the training set T",
            "𝔼[… | T]": "the average over all possible hold-out sets, with that model kept fixed",
        },
        caption=f"One model is fitted to ten rows, and scored on fresh sets of {n_v} rows from the "
        "same source. A single score can be far too high or too low, but their mean settles on "
        "E_new.",
    )


@exact("f1/along-the-threshold")
def both_forms_of_f1_agree_at_every_threshold(c: Check) -> None:
    """On 200 scored rows, F1 equals the harmonic mean of precision and recall at each threshold."""
    y = (np.arange(200) < 60).astype(int)
    scores = (c.rng.beta(2 + 2 * y, 4 - 2 * y) * 0.98 + 0.01).round(3)
    scores[0] = 1  # so that every threshold has a true positive
    cuts, rows = np.arange(1, 18) / 20, []
    for cut in cuts:
        predicted = scores > cut
        tp, alarms = int(y[predicted].sum()), int(predicted.sum())
        precision, recall = Fraction(tp, alarms), Fraction(tp, 60)
        harmonic = 2 / (1 / precision + 1 / recall)
        f1 = est.f1(y, est.threshold(scores, cut))
        c.equal([f1, f1], [harmonic, Fraction(2 * tp, alarms + 60)], threshold=cut)
        rows.append((tp, alarms, float(precision), float(recall), float(harmonic), f1))
    names = "precision", "recall", "their harmonic mean"
    series = [line(name, cuts, [row[at] for row in rows]) for at, name in enumerate(names, 2)]
    series.append(line("2TP/(P* + P)", cuts, [row[5] for row in rows], style="points"))
    c.show(
        Panel(x_label="threshold on the score", y_label="value", series=series),
        TextTable(
            header=["TP", "P*", "precision", "recall", "harmonic mean", "2TP/(P* + P)"],
            rows=[[*map(str, row[:2]), *(f"{v:.3f}" for v in row[2:])] for row in rows[1::4]],
        ),
        id="central-f1",
        order=3,
        title="F1 is the harmonic mean of precision and recall",
        latex=r"F_1=\frac{2\,\mathrm{TP}}{P^*+P}="
        r"\frac{2\cdot\text{precision}\cdot\text{recall}}{\text{precision}+\text{recall}}",
        terms={
            "TP": "the true positives: rows that are positive, and predicted to be",
            "P*": "the rows predicted positive, so that precision is TP/P*",
            "P": "the rows that are positive, so that recall is TP/P",
        },
        caption="Of 200 rows, P = 60 are positive. A higher threshold trades recall for precision, "
        "and F1 stays near the lower of the two. With TP = 0 the harmonic mean has no value, but "
        "the counts still give 0, unless P* + P is 0 too.",
    )
