"""The two kinds of plot that results draw of themselves, with Matplotlib."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _axes(ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1] if ax is None else ax


def lines(
    ax: "Axes | None",
    x: Sequence[Any],
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    **labels: str,
) -> "Axes":
    """Each series is its values, and the half-width of a band around them."""
    ax = _axes(ax)
    is_numeric = all(isinstance(value, Real) for value in x)
    order = np.argsort(x) if is_numeric else np.arange(len(x))
    places = np.array([value if is_numeric else str(value) for value in x])[order]
    for label, (values, reach) in series.items():
        y, band = np.asarray(values)[order], np.asarray(reach)[order]
        (drawn,) = ax.plot(places, y, marker="o", label=label)
        ax.fill_between(places, y - band, y + band, color=drawn.get_color(), alpha=0.2, linewidth=0)
    if is_numeric and 0 < 100 * places[0] <= places[-1]:
        ax.set_xscale("log")
    ax.set(**labels)
    ax.legend()
    return ax


def bars(
    ax: "Axes | None", terms: Mapping[str, float], reach: ArrayLike | None = None, **labels: str
) -> "Axes":
    """The terms of a decomposition. The last is their total, and has a colour of its own."""
    ax = _axes(ax)
    colours = ["C0"] * (len(terms) - 1) + ["C1"]
    drawn = ax.bar(list(terms), list(terms.values()), yerr=reach, color=colours, capsize=4)
    ax.bar_label(drawn, [f"{value:.3g}" for value in terms.values()], padding=2)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.margins(y=0.1)
    ax.set(**labels)
    return ax
