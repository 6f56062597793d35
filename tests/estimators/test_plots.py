"""The plots and tables that results make of themselves."""

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from enew import estimators as est

X, Y = np.random.default_rng(0).normal(size=(2, 60))
LINE, FEW = est.Regression(est.normal_inputs(), lambda x: x[:, 0]), est.Simulation(20, 5)


def plotted(result):
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    return ax


def ends(band, x):
    corners = band.get_paths()[0].vertices
    heights = corners[corners[:, 0] == x, 1]
    return pytest.approx([heights.min(), heights.max()])


def curve_over(values):
    return est.complexity_curve(lambda _: est.Mean(), values, LINE, 2, FEW)


def test_a_simulated_curve_has_bands_of_two_standard_errors():
    curve = est.learning_curve(est.Mean(), [8, 2], LINE, FEW)
    ax = plotted(curve)
    for name, line, band in zip(("e_train", "e_new"), ax.lines, ax.collections, strict=True):
        points = {n: getattr(curve.points[n], name) for n in (2, 8)}
        assert line.get_xydata().tolist() == [[n, point.value] for n, point in points.items()]
        for n, point in points.items():
            assert ends(band, n) == point.value + np.array([-2, 2]) * point.standard_error


def test_a_measured_curve_has_bands_of_one_standard_deviation():
    curve = est.learning_curve_from_data(est.Mean(), X, Y)
    ax, table = plotted(curve), curve.to_frame()
    assert table.index.tolist() == [5, 12, 24, 36, 48]
    for name, line, band in zip(("train", "test"), ax.lines, ax.collections, strict=True):
        mean, sd = np.mean(getattr(curve, name), 1), np.std(getattr(curve, name), 1)
        assert line.get_ydata() == pytest.approx(mean)
        assert pytest.approx(np.array([mean, sd])) == table[[name, f"{name}_sd"]].to_numpy().T
        assert ends(band, 5) == [mean[0] - sd[0], mean[0] + sd[0]]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([100, 1, 50], "log"),
        ([1e-6, 1e-3], "log"),
        ([1, 2, 99.5], "linear"),
        ([0, 1, 1000], "linear"),
        ([-1, 1000], "linear"),
        (["small", None], "linear"),
    ],
)
def test_an_axis_is_logarithmic_from_two_decades_on(values, scale):
    assert plotted(curve_over(values)).get_xscale() == scale


def test_values_that_are_not_numbers_keep_their_order():
    assert plotted(curve_over([3, None, 1])).lines[0].get_xdata().tolist() == ["3", "None", "1"]


def test_the_bars_of_a_decomposition_add_up_to_the_last():
    for result in (
        est.bias_variance_from_data(est.Mean(), X, Y, n_resamples=3),
        est.zero_one_decomposition([[0, 0], [0, 1], [1, 1]], [1, 1]),
    ):
        *terms, total = plotted(result).patches
        heights = sum(bar.get_height() for bar in terms), total.get_height()
        assert heights == pytest.approx([result.error] * 2)
        assert {bar.get_facecolor() for bar in terms} == {terms[0].get_facecolor()}
        assert total.get_facecolor() != terms[0].get_facecolor()


def test_simulated_terms_have_whiskers_of_two_standard_errors():
    simulated = est.bias_variance(est.Mean(), LINE, 4, FEW)
    ax, table = plotted(simulated), simulated.to_frame()
    assert [bar.get_height() for bar in ax.patches] == table["value"].tolist()
    lengths = np.ptp(ax.collections[0].get_segments(), axis=1)[:, 1]
    assert lengths == pytest.approx(4 * table["standard_error"].to_numpy())
    assert list(ax.lines[-1].get_ydata()) == [0, 0]


def test_a_plot_without_axes_makes_its_own():
    ax = curve_over([1, 2]).plot()
    pyplot.close(ax.figure)
    assert len(ax.lines) == 2


def test_the_table_of_a_stack_has_its_mean_for_each_fold():
    result = est.kfold_error(est.Mean(), X.reshape(2, 30, 1), Y.reshape(2, 30), 4)
    table = result.to_frame()
    assert table["rows"].tolist() == [8, 8, 7, 7]
    assert table["error"].tolist() == pytest.approx(sum(result.fold_errors) / 2)
