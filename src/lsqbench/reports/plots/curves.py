"""Time, memory and speed-up against the size of the problem or the number of threads."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lsqbench.records import units
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result, Time
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels
from lsqbench.reports.plots.style import MOST_PANELS, Looks, Sheet, log_axis, sheet, whole

INACCURATE = {"too few digits, or wrong": {"color": "#444", "marker": "o", "markerfacecolor": "white", "linestyle": ""}}
_TIMED_OUT = {"timed out: longer than this": {"color": "#444", "marker": 10, "markersize": 9, "linestyle": ""}}
_MOST_CURVES = 60


def time_against(axis: str, rows: list[Result], looks: Looks, labels: Labels) -> Picture | None:
    drawn = [row for row in rows if row.time or row.limit_seconds]
    if not (panels := _panels(drawn, axis)):
        return None
    shown = spread_over(list(panels), MOST_PANELS)
    with sheet([_title(case, axis, labels) for case in shown], height=3.8, sharey=True) as figure:
        for axes, case in zip(figure.axes, shown, strict=True):
            _curves(figure, axes, panels[case], axis, looks, lambda row: row.seconds)
            _intervals(figure, axes, panels[case], axis, looks)
        _finish(figure, [panels[case] for case in shown], axis, "time of one call", units.duration)
        caption = f"Time against {axis}. Bars are 95% intervals; a point without one was measured once."
        return figure.picture(f"time-by-{axis}", caption, len(panels) - len(shown))


def memory(rows: list[Result], looks: Looks, labels: Labels) -> Picture | None:
    drawn = [row for row in rows if row.time and row.peak_bytes is not None]
    axis = "features" if _panels(drawn, "features") else "samples"
    if not (panels := _panels(drawn, axis)):
        return None
    shown = spread_over(list(panels), MOST_PANELS)
    with sheet([_title(case, axis, labels) for case in shown], sharey=True) as figure:
        for axes, case in zip(figure.axes, shown, strict=True):
            _curves(figure, axes, panels[case], axis, looks, lambda row: max(row.peak_bytes or 0, 1e3))
        _finish(figure, [panels[case] for case in shown], axis, "peak memory", units.size)
        caption = "Peak memory beyond the input. Differences under 300 kB are within the resolution."
        return figure.picture("memory", caption, len(panels) - len(shown))


def speed_up(rows: list[Result], looks: Looks, labels: Labels) -> Picture | None:
    panels = _panels([row for row in rows if row.time], "threads")
    shown = list(panels)[-MOST_PANELS:]
    if not shown:
        return None
    titles = [Labels(tuple(set(labels.shown) - {"threads"})).case(case) for case in shown]
    with sheet(titles, sharey=True) as figure:
        for axes, case in zip(figure.axes, shown, strict=True):
            counts = sorted({row.case.threads for row in panels[case]})
            fewest = {(r.name, r.source): r for r in panels[case] if r.case.threads == counts[0]}
            ratios = [_relative(r, base) for r in panels[case] if (base := fewest.get((r.name, r.source)))]
            axes.plot(counts, np.divide(counts, counts[0]), color="#bbb", linestyle="--")
            _curves(figure, axes, ratios, "threads", looks, lambda row: row.seconds)
            _intervals(figure, axes, ratios, "threads", looks)
            axes.set(xlabel="threads", xticks=counts, ylabel="speed-up", ylim=(0, 1.3 * counts[-1] / counts[0]))
        figure.legend["ideal"] = {"color": "#bbb", "linestyle": "--"}
        caption = "Speed-up over the fewest threads. A bar that reaches 1 is no finding."
        return figure.picture("threads", caption, len(panels) - len(shown))


def _relative(row: Result, base: Result) -> Result:
    ratio = base.seconds / row.seconds
    margins = [np.log(each.interval[1] / each.seconds) for each in (row, base)]
    margin = 1.0 if row is base else float(np.exp(np.hypot(*margins)))
    return replace(row, time=Time(ratio, {}, interval=(ratio / margin, ratio * margin) if all(margins) else None))


def _panels(rows: list[Result], axis: str) -> dict[Case, list[Result]]:
    """The rows that differ only along the axis, wherever it has at least two values."""
    blank: dict[str, Any] = {axis: 1}
    keys = {case: replace(case, **blank) for case in {row.case for row in rows}}
    panels = grouped(rows, lambda row: keys[row.case])
    return {case: members for case, members in panels.items() if len({getattr(row.case, axis) for row in members}) > 1}


def _title(case: Case, axis: str, labels: Labels) -> str:
    fixed = units.count(case.samples, "sample") if axis == "features" else units.count(case.features, "feature")
    return f"{labels.kind(case)}, {fixed}"


def _curves(
    figure: Sheet, axes: Axes, rows: list[Result], axis: str, looks: Looks, value: Callable[[Result], float]
) -> None:
    curves = list(grouped((row for row in rows if row.time), lambda row: (row.name, row.source)).items())
    for (solver, source), members in curves[:_MOST_CURVES]:
        members.sort(key=lambda row: getattr(row.case, axis))
        x, y = np.array([(getattr(row.case, axis), value(row)) for row in members]).T
        poor = np.array([not row.is_accurate() for row in members])
        axes.plot(x, y, **looks.line(solver, source))
        for chosen, filled in ((~poor, True), (poor, False)):
            axes.plot(x[chosen], y[chosen], linestyle="", zorder=3, **looks.point(solver, filled))
    figure.legend = looks.legend(rows) | figure.legend
    if any(row.time and not row.is_accurate() for row in rows):
        figure.legend |= INACCURATE


def _intervals(figure: Sheet, axes: Axes, rows: list[Result], axis: str, looks: Looks) -> None:
    bars = [row for row in rows if row.time and row.time.interval]
    x, (low, high) = [getattr(row.case, axis) for row in bars], ([row.interval[end] for row in bars] for end in (0, 1))
    drawn = axes.vlines(x, low, high, colors=[looks.colour(row.name) for row in bars], alpha=0.45, linewidth=1)
    drawn.set_in_layout(False)
    for row in rows:
        if row.limit_seconds:
            axes.plot(getattr(row.case, axis), row.limit_seconds, color=looks.colour(row.name), marker=10, markersize=9)
            figure.legend |= _TIMED_OUT


def _finish(figure: Sheet, panels: list[list[Result]], axis: str, label: str, spell: Callable[[float], str]) -> None:
    # One wide interval must not flatten every curve, so the points alone set the range.
    values = np.concatenate([line.get_ydata() for axes in figure.axes for line in axes.lines])
    figure.axes[0].set(yscale="log", ylim=(values.min() / 1.8, values.max() * 1.8))
    for axes, rows in zip(figure.axes, panels, strict=True):
        log_axis(axes.xaxis, axis, whole, [getattr(row.case, axis) for row in rows])
        log_axis(axes.yaxis, label if axes.get_subplotspec().is_first_col() else "", spell)  # type: ignore[union-attr]
