"""A fitted model: the fit, its residuals, and the ridge penalty's cross-validation curve."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsqbench.reports.document import Picture
from lsqbench.reports.palette import BLUE, RED
from lsqbench.reports.plots.style import log_axis, sheet, short

Array = NDArray[Any]
_MOST_TARGETS = 4
_POINTS: dict[str, Any] = {"s": 12, "color": BLUE, "alpha": 0.55, "linewidths": 0}


def fit_and_residuals(
    targets: tuple[str, ...], actual: Array, fitted: Array, feature: tuple[str, Array] | None, rows: int
) -> Picture:
    """With one `feature`, the points and the fitted line; with more, predicted against actual."""
    names = [short(name, 30) for name in targets[:_MOST_TARGETS]]
    sampled = f" ({len(actual):,} of {rows:,} rows)" * (len(actual) < rows)
    titles = [title + sampled for name in names for title in (f"Fit of {name}", f"Residuals of {name}")]
    with sheet(titles, height=4, columns=2) as figure:
        for index, name in enumerate(names):
            left, right = figure.axes[2 * index : 2 * index + 2]
            y, fit = actual[:, index], fitted[:, index]
            if feature:
                left.scatter(feature[1], y, **_POINTS)
                left.plot(np.sort(feature[1]), fit[feature[1].argsort()], color=RED)
                left.set(xlabel=short(feature[0], 40), ylabel=name)
            else:
                left.scatter(y, fit, **_POINTS)
                left.axline((y[0], y[0]), slope=1, color=RED)
                left.set(xlabel="actual", ylabel="predicted")
            right.scatter(fit, y - fit, **_POINTS)
            right.axhline(0, color=RED)
            right.set(xlabel="predicted", ylabel="actual − predicted")
        return Picture("fit", figure.png(), "", "The fit and its residuals.")


def cross_validation(ridges: Array, mse: Array, standard_error: Array, best: float) -> Picture:
    with sheet(["Choosing the ridge penalty"]) as figure:
        (axes,) = figure.axes
        axes.fill_between(ridges, mse - standard_error, mse + standard_error, color=BLUE, alpha=0.15, lw=0)
        axes.plot(ridges, mse, color=BLUE)
        axes.axvline(best, color=RED, linestyle="--")
        axes.set_ylabel("held-out MSE")
        log_axis(axes.xaxis, "λ", lambda value: f"{value:g}")
        figure.legend["mean ± one standard error"] = {"color": BLUE}
        figure.legend[f"chosen: λ = {best:.3g}"] = {"color": RED, "linestyle": "--"}
        return Picture("ridge", figure.png(), "", "Held-out error against the ridge penalty.")
