"""A dot plot: a labelled row for each thing, along a logarithmic axis."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lsqbench.reports.palette import INK, MUTED, SOFT
from lsqbench.reports.plots.style import LINE, WIDTH, Sheet, log_axis, panel, reach, width_of, wrapped
from lsqbench.reports.plots.svg import Dot

MOST_ROWS = 40
_PAD = 0.1  # in inches


@dataclass(frozen=True)
class Row:
    label: str
    solver: str  # its family
    colour: str
    note: str  # after its last dot
    dots: list[Dot] = field(default_factory=list)  # their y is of no account
    small_dots: list[Dot] = field(default_factory=list)

    @property
    def ends(self) -> list[float]:
        return [end for dot in (*self.dots, *self.small_dots) for end in reach(dot.x, dot.interval)]


@contextmanager
def dot_plot(
    title: str, rows: list[Row], axis_label: str, spell: Callable[[float], str], covers: tuple[float, ...] = ()
) -> Iterator[Sheet]:
    """Some row must have a dot. The axis also `covers` those values."""
    labels = [wrapped(row.label, 26) for row in rows]
    pitch, left = 0.1 + LINE * max(label.count("\n") + 1 for label in labels), max(map(width_of, labels)) + 2.5 * _PAD
    with panel(title, pitch * len(rows), left, right=0.1) as figure:
        (axes,) = figure.axes
        low, high = _limits(rows, covers, WIDTH - left - 0.1)
        axes.set(xscale="log", xlim=(low, high), ylim=(len(rows) - 0.5, -0.5), yticks=[])
        axes.spines["left"].set_visible(False)
        log_axis(axes.xaxis, axis_label, spell)
        for y, (row, label) in enumerate(zip(rows, labels, strict=True)):
            _draw(figure, row, y, label, low)
        yield figure


def _limits(rows: list[Row], covers: tuple[float, ...], width: float) -> tuple[float, float]:
    """With room for each row's note."""
    least = min([*covers, *(end for row in rows for end in row.ends)])
    needs = [(max(row.ends) / least, width_of(row.note) + 2 * _PAD) for row in rows if row.ends]
    needs += [(each / least, 2 * _PAD) for each in (*covers, 1.2 * least)]
    span = max(ratio ** (width / max(width - room - _PAD, width / 3)) for ratio, room in needs)
    low = least / span ** (_PAD / width)
    return low, low * span


def _draw(figure: Sheet, row: Row, y: int, label: str, low: float) -> None:
    (axes,), is_muted = figure.axes, row.colour == MUTED
    dots, small_dots = ([replace(each, y=y) for each in own] for own in (row.dots, row.small_dots))
    if len(dots) + len(small_dots) > 1:
        figure.line(row.solver, [min(row.ends), max(row.ends)], [y, y], color=row.colour, alpha=0.35, linewidth=1)
    figure.intervals(row.solver, dots, row.colour, along="x")
    figure.dots(row.solver, small_dots, row.colour, size=4, alpha=0.6, markeredgewidth=0)
    figure.dots(row.solver, dots, row.colour, size=7.5 if len(dots) == 1 else 5.5, markeredgewidth=1.3)
    step = (axes.get_xlim()[1] / low) ** 0.027
    name = axes.text(low / step, y, label, ha="right", va="center", color=SOFT if is_muted else row.colour)
    note = axes.text(
        max(row.ends, default=low) * step, y, row.note, va="center", size=9.5, color=SOFT if is_muted else INK
    )
    figure.mark(row.solver, name, note)
