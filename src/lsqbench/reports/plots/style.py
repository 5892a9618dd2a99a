"""What all figures share: a colour and a marker for each solver, panels, axes and legends."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, cycle
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from lsqbench.analysis.curves import points_of
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import family

Look = dict[str, Any]  # keyword arguments for a line or a marker

MOST_PANELS = 6
# Colours from Okabe and Ito's and Paul Tol's palettes. No two solvers share a marker, so colour is never needed.
_BUILT_IN: dict[str, tuple[str, Any]] = {
    "auto": ("#D55E00", "*"), "cholesky": ("#0072B2", "o"), "qr": ("#009E73", "s"), "svd": ("#CC79A7", "D"),
    "closed-form": ("#E69F00", "P"), "cg": ("#56B4E9", "v"), "sgd": ("#999933", "X"), "inverse": ("#882255", "^"),
    "pinv": ("#332288", "<"), "pinv-normal": ("#44AA99", ">"), "numpy": ("#000000", "p"), "scipy": ("#777777", "h"),
    "sklearn": ("#AA4499", "d"), "statsmodels": ("#8C510A", (4, 1, 0)), "numpy-normal": ("#A50F15", "H"),
}  # fmt: skip
_SPARE_COLOURS = ("#EE3377", "#117733", "#6699CC", "#997700", "#663333", "#EE7733", "#225555")
_SPARE_MARKERS: tuple[Any, ...] = ((6, 1, 0), (5, 1, 180), (8, 1, 0), (4, 1, 45), (7, 1, 0), "8")
_LINES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 4)))
_SETTINGS = {
    "text.parse_math": False, "font.size": 9, "axes.titlesize": 9.5, "axes.grid": True, "grid.color": "#e6e6e6",
    "axes.axisbelow": True, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False,
}  # fmt: skip


class Looks:
    """A solver keeps its colour in every environment and with any parameters. A curve has one marker."""

    def __init__(self, rows: list[Result]) -> None:
        self.points = points_of(row.solver for row in rows)
        self._families = {row.name: family(row, self.points) for row in rows}
        bases = {self._families[row.name]: row.solver.partition("[")[0] for row in rows}
        spare_colours, spare_markers = cycle(_SPARE_COLOURS), cycle(_SPARE_MARKERS)
        self._looks: dict[str, tuple[str, Any]] = {}
        for base, own in sorted(grouped(bases, bases.__getitem__).items()):
            colour, marker = _BUILT_IN.get(base) or (next(spare_colours), next(spare_markers))
            markers = chain([marker], cycle(each for each in "os^Dv<>P" if each != marker))
            self._looks |= {name: (colour, each) for name, each in zip(own, markers, strict=False)}
        self._sources = dict(zip(dict.fromkeys(row.source for row in rows), cycle(_LINES), strict=False))

    def family(self, solver: str) -> str:
        return self._families[solver]

    def colour(self, solver: str) -> str:
        return self._looks[self.family(solver)][0]

    def point(self, solver: str, filled: bool = True) -> Look:
        colour, marker = self._looks[self.family(solver)]
        size = 10 if marker == "*" or isinstance(marker, tuple) else 8 if marker in ("P", "X") else 6
        return {
            "color": colour,
            "marker": marker,
            "markersize": size,
            "markerfacecolor": colour if filled else "white",
        }

    def line(self, solver: str, source: str) -> Look:
        return {"color": self.colour(solver), "linestyle": self._sources[source], "linewidth": 1.2}

    def legend(self, rows: Iterable[Result], with_sources: bool = True) -> dict[str, Look]:
        seen = sorted({(row.name, row.source) for row in rows})
        sources = {source for _, source in seen if with_sources}
        entries = {self.family(name): self.point(name) | {"linestyle": ""} for name, _ in seen}
        lines = {name: {"color": "#444", "linestyle": line} for name, line in self._sources.items() if name in sources}
        return entries | (lines if len(self._sources) > 1 else {})


@dataclass
class Sheet:
    """A figure of panels. Fill `axes`, add to `legend`, then take the picture."""

    figure: Figure
    axes: list[Axes]
    legend: dict[str, Look] = field(default_factory=dict)

    def picture(self, name: str, caption: str, left_out: int = 0) -> Picture:
        if self.legend:
            entries = list(self.legend.items())[:40]
            labels = [f" {short(label, 60)}" for label, _ in entries]  # a leading underscore would hide it
            width, height = self.figure.get_size_inches()
            columns = max(1, min(len(labels), int(width / (0.65 + 0.068 * max(map(len, labels))))))
            self.figure.set_size_inches(width, height + 0.21 * -(-len(labels) // columns))
            handles = [Line2D([], [], **look) for _, look in entries]
            self.figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1)
        png = io.BytesIO()
        self.figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
        more = f" {left_out:,} more panels are left out; summary.csv has their figures." * bool(left_out)
        return Picture(f"{name}.png", png.getvalue(), caption + more)


@contextmanager
def sheet(titles: Sequence[str], height: float = 3.5, widest: int = 3, **shared: Any) -> Iterator[Sheet]:
    columns = min(2 if len(titles) == 4 else len(titles), widest)
    rows, width = -(-len(titles) // columns), (7.5, 10, 11)[columns - 1]
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # such as a glyph that the font lacks
        figure = Figure((width, height * rows + 0.4 * (columns == 1)), layout="constrained")
        axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
        for unused in axes[len(titles) :]:
            unused.remove()
        for panel, title in zip(axes, titles, strict=False):
            panel.set_title(textwrap.fill(short(title, 150), int(11.5 * width / columns)))
        yield Sheet(figure, axes[: len(titles)])


def short(text: str, most: int = 24) -> str:
    return text if len(text) <= most else f"…{text[1 - most :]}"


def log_axis(axis: Any, label: str, spell: Callable[[float], str], ticks: Iterable[float] = ()) -> None:
    """Call after drawing. Ticks fall on the given values, or on round ones."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")
    axis.set_label_text(label)
    low, high = axis.get_view_interval()
    if values := sorted(set(ticks)):
        apart = [values[-1]]
        for value in reversed(values):
            if apart[-1] / value > (high / low) ** 0.14:
                apart.append(value)
        axis.set_ticks(spread_over(apart, 7))
    else:
        steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 5 else (1, 1.5, 2, 3, 4, 5, 7)
        axis.set_major_locator(LogLocator(subs=steps, numticks=8 if len(steps) == 1 and axis.axis_name == "x" else 12))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: trimmed(spell(value))))


def whole(value: float) -> str:
    return f"{value:,.0f}"


def trimmed(label: str) -> str:
    number, space, unit = label.partition(" ")
    return (number.rstrip("0").rstrip(".") if "." in number and space else number) + space + unit
