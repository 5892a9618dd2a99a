"""Time, memory and speed-up against the size of the problem or the number of threads."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lsqbench.analysis.scaling import MEMORY_RESOLUTION
from lsqbench.records import units
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels
from lsqbench.reports.palette import MUTED
from lsqbench.reports.plots.lines import MOST_LINES, Line, draw_lines, limits, line_plot
from lsqbench.reports.plots.looks import Looks
from lsqbench.reports.plots.style import MOST_PANELS, log_axis, numbered, whole
from lsqbench.reports.plots.svg import Dot

_MOST_SIZES = 16
_OTHER = {"samples": "features", "features": "samples"}


def time_against(axis: str, rows: list[Result], looks: Looks, labels: Labels) -> Iterator[Picture]:
    def dot(row: Result) -> Dot:
        return looks.dot(row, getattr(row.case, axis), row.seconds, labels.case(row.case, row.source), row.interval)

    drawn = [row for row in rows if row.time or row.limit_seconds]
    for name, (title, own) in numbered(f"time-by-{axis}", _largest(drawn, axis, looks, labels)):
        if not (lines := _lines([row for row in own if row.time], axis, looks, dot)):
            continue
        stopped = {row: row.limit_seconds for row in own if row.limit_seconds}
        with line_plot(title, lines) as figure:
            _axes(figure.axes[0], own, axis, limits(lines, (*stopped.values(),)), "time of one call", units.duration)
            draw_lines(figure, lines)
            for row, limit in stopped.items():
                tip = f"{row.name}\n{labels.case(row.case)}\nstopped after {units.duration(limit)}"
                figure.dots(row.base, [Dot(getattr(row.case, axis), limit, tip)], looks.colour(row), 7, marker="^")
            caption = f"Time against {axis}. A hollow dot has too few digits, or is wrong. Leaders have 95% bars."
            yield figure.picture(name, caption + " A triangle is a time-out: the call takes longer." * bool(stopped))


def memory(rows: list[Result], looks: Looks, labels: Labels) -> Iterator[Picture]:
    drawn = [row for row in rows if row.time and row.peak_bytes is not None]
    by_features = _largest(drawn, "features", looks, labels)
    axis = "features" if by_features else "samples"

    def dot(row: Result) -> Dot:
        where = f"{labels.case(row.case, row.source)}: {units.size(row.peak_bytes)}"
        return looks.dot(row, getattr(row.case, axis), max(row.peak_bytes or 0, 1e3), where)

    for name, (title, own) in numbered("memory", by_features or _largest(drawn, axis, looks, labels)):
        if max(row.peak_bytes or 0 for row in own) > MEMORY_RESOLUTION:
            with line_plot(title, lines := _lines(own, axis, looks, dot)) as figure:
                _axes(figure.axes[0], own, axis, limits(lines), "peak memory", units.size)
                draw_lines(figure, lines)
                caption = "Peak memory beyond the input. Differences under 300 kB are within the resolution."
                yield figure.picture(name, caption)


def speed_up(rows: list[Result], looks: Looks, labels: Labels) -> Iterator[Picture]:
    panels = list(_panels([row for row in rows if row.time], "threads", looks).items())[-MOST_PANELS:]
    for name, (case, own) in numbered("threads", panels):
        counts = sorted({row.case.threads for row in own})
        fewest = {(row.name, row.source): row for row in own if row.case.threads == counts[0]}
        dots = {row: _relative(row, base, looks, labels) for row in own if (base := fewest.get((row.name, row.source)))}
        lines, ideal = _lines(list(dots), "threads", looks, dots.__getitem__), [each / counts[0] for each in counts]
        with line_plot(Labels(tuple(set(labels.shown) - {"threads"})).case(case), lines) as figure:
            (axes,) = figure.axes
            axes.plot(counts, ideal, color=MUTED, linestyle="--", linewidth=1)
            axes.set(xlabel="threads", xticks=counts, ylabel="speed-up", ylim=(0, limits(lines, (ideal[-1],))[1]))
            axes.set_xlim(counts[0] - 0.05, counts[-1] + 0.05)
            draw_lines(figure, lines)
            caption = "Speed-up over the fewest threads. The dashed line is ideal. A bar that reaches 1 is no finding."
            yield figure.picture(name, caption)


def _relative(row: Result, base: Result, looks: Looks, labels: Labels) -> Dot:
    ratio = base.seconds / row.seconds
    margins = [np.log(each.interval[1] / each.seconds) for each in (row, base)]
    margin = float(np.exp(np.hypot(*margins)))
    span = (ratio / margin, ratio * margin) if all(margins) and row is not base else None
    return looks.dot(row, row.case.threads, ratio, labels.case(row.case, row.source), span)


def _panels(rows: list[Result], axis: str, looks: Looks) -> dict[Case, list[Result]]:
    """The rows that differ only along the axis, wherever it has at least two values."""
    blank: dict[str, Any] = {axis: 1}
    keys = {case: replace(case, **blank) for case in {row.case for row in rows}}
    panels = grouped(filter(looks.stands_for_its_curve, rows), lambda row: keys[row.case])
    return {case: members for case, members in panels.items() if len({getattr(row.case, axis) for row in members}) > 1}


def _largest(rows: list[Result], axis: str, looks: Looks, labels: Labels) -> list[tuple[str, list[Result]]]:
    """For each kind of case, the title and the rows of its fullest panel; of several, that of the largest problems."""
    panels, other = _panels(rows, axis, looks), _OTHER[axis]
    chosen = [
        max(own, key=lambda case: (len({row.case for row in panels[case]}), getattr(case, other)))
        for own in grouped(panels, lambda case: case.kind).values()
    ]
    return [
        (f"{labels.kind(case)}, {units.count(getattr(case, other), other[:-1])}", panels[case])
        for case in spread_over(chosen, MOST_PANELS)
    ]


def _lines(rows: list[Result], axis: str, looks: Looks, dot: Callable[[Result], Dot]) -> list[Line]:
    sizes = set(spread_over(sorted({getattr(row.case, axis) for row in rows}), _MOST_SIZES))
    rows = sorted((row for row in rows if getattr(row.case, axis) in sizes), key=lambda row: getattr(row.case, axis))
    curves = sorted(grouped(rows, lambda row: (row.name, row.source)).values(), key=lambda own: looks.place(own[0]))
    return [looks.line(own[0], list(map(dot, own))) for own in curves[:MOST_LINES]]


def _axes(
    axes: Any, rows: list[Result], axis: str, span: tuple[float, float], label: str, spell: Callable[[float], str]
) -> None:
    sizes = [getattr(row.case, axis) for row in rows]
    room = (max(sizes) / min(sizes)) ** 0.04
    axes.set(xscale="log", yscale="log", xlim=(min(sizes) / room, max(sizes) * room), ylim=span)
    log_axis(axes.xaxis, axis, whole, sizes)
    log_axis(axes.yaxis, label, spell)
