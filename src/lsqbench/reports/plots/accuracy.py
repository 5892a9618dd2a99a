"""Digits against the condition number, and time against digits."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels
from lsqbench.reports.plots.curves import INACCURATE
from lsqbench.reports.plots.style import MOST_PANELS, Look, Looks, log_axis, sheet

_QR: Look = {"color": "#999", "linestyle": "--", "linewidth": 1}
_NORMAL: Look = {"color": "#999", "linestyle": ":", "linewidth": 1.4}
_FRONT: Look = {"color": "#bbb", "linewidth": 2}
_MOST_POINTS, _MOST_MARKERS = 3000, 200


def digits_by_condition(rows: list[Result], looks: Looks, labels: Labels) -> Picture | None:
    scored = [r for r in rows if r.has_answer and r.digits is not None and _condition(r) < np.inf]
    scored = [
        r
        for r in scored
        if (r.rank or 0) >= min(r.case.samples, r.case.features) and r.case.problem != "rank-deficient"
    ]
    # Cases that differ in nothing but `cond` make curves; without those, every case is a point.
    curves = grouped((r for r in scored if r.case.cond), lambda row: replace(row.case, cond=1))
    panels = {_title(case, labels): each for case, each in curves.items() if len({r.case.cond for r in each}) > 1}
    connected = bool(panels)
    panels = panels or {
        dtype: each
        for dtype, each in grouped(scored, lambda row: row.case.dtype).items()
        if max(map(_condition, each)) > 100 * min(map(_condition, each))
    }
    if not (shown := spread_over(list(panels), MOST_PANELS)):
        return None
    with sheet(shown, sharey=True) as figure:
        for axes, title in zip(figure.axes, shown, strict=True):
            members = spread_over(sorted(panels[title], key=_condition), _MOST_POINTS)
            _theory(axes, members)
            for (solver, source), own in grouped(members, lambda row: (row.name, row.source)).items():
                look: Look = looks.line(solver, source) | looks.point(solver) | ({} if connected else {"linestyle": ""})
                axes.plot([*map(_condition, own)], [*map(_digits, own)], **look)
            axes.set(ylabel="correct digits", ylim=(-0.5, 16), yticks=range(0, 16, 3))
            log_axis(axes.xaxis, "condition number, columns scaled", lambda value: f"{value:g}")
            figure.legend |= looks.legend(members)
        figure.legend |= {"QR: eps·cond": _QR, "normal: eps·cond²": _NORMAL}
        caption = (
            "Digits against the condition number. The grey lines are what theory gives QR and the normal equations "
            "where the residual is small; a large one moves QR towards the lower line. A failed solver has no point."
        )
        return figure.picture("digits-by-condition", caption, len(panels) - len(shown))


def _condition(row: Result) -> float:
    return np.inf if row.condition is None else row.condition


def _digits(row: Result) -> float:
    return row.digits or 0.0


def _title(case: Case, labels: Labels) -> str:
    return case.label((*labels.shown, "residual")).replace(", cond 1", "", 1)


def _theory(axes: Axes, rows: list[Result]) -> None:
    conditions = np.geomspace(1, max(10, _condition(rows[-1])), 50)
    for power, look in ((1, _QR), (2, _NORMAL)):
        axes.plot(conditions, -np.log10(np.finfo(rows[0].case.dtype).eps * conditions**power), **look)


def pareto_front(rows: list[Result]) -> list[Result]:
    """The `ok` rows that no other beats in both time and digits."""
    front: list[Result] = []
    for row in sorted((r for r in rows if r.status == Status.OK), key=lambda r: (r.seconds, -_digits(r))):
        if not front or _digits(row) > _digits(front[-1]):
            front.append(row)
    return front


def time_by_digits(rankings: list[Ranking], looks: Looks, labels: Labels) -> Picture | None:
    scored = {s: rows for s in rankings if (rows := [r for r in s.results if r.time and r.digits is not None])}
    kinds = grouped((each for each in scored if not each.untimed), lambda each: (each.case.kind, each.source))
    largest = [max(members, key=lambda each: each.case.samples * each.case.features) for members in kinds.values()]
    if not (shown := spread_over(largest, MOST_PANELS)):
        return None
    with sheet([labels.ranking(each) for each in shown]) as figure:
        for axes, ranking in zip(figure.axes, shown, strict=True):
            rows, front = scored[ranking], pareto_front(scored[ranking])
            axes.step([*map(_digits, front)], [row.seconds for row in front], where="pre", **_FRONT)
            if rows[0].min_digits is not None:
                axes.axvline(rows[0].min_digits, **_QR)
            for curve in grouped(
                (r for r in rows if r.solver in looks.points), lambda r: looks.family(r.name)
            ).values():
                curve.sort(key=lambda row: looks.points[row.solver].value)
                axes.plot([*map(_digits, curve)], [row.seconds for row in curve], color=looks.colour(curve[0].name))
            for row in rows[:_MOST_MARKERS]:
                look = looks.point(row.name, row.is_accurate())
                axes.vlines(_digits(row), *row.interval, colors=look["color"], alpha=0.45, lw=1)
                axes.plot(_digits(row), row.seconds, **look)
            seconds = [row.seconds for row in rows]
            axes.set(xlabel="correct digits", xlim=(-0.7, 15.9), xticks=range(0, 16, 3))
            axes.set(yscale="log", ylim=(min(seconds) / 1.8, max(seconds) * 1.8))
            log_axis(axes.yaxis, "time of one call", units.duration)
            figure.legend |= looks.legend(rows, with_sources=False)
        poor = any(not row.is_accurate() for ranking in shown for row in scored[ranking])
        figure.legend |= {"Pareto front": _FRONT, "digits needed": _QR} | (INACCURATE if poor else {})
        caption = "Time against digits, on the largest case of each kind. Lower right is better."
        caption += " A coloured line follows one swept parameter." * bool(looks.points)
        return figure.picture("time-by-digits", caption, len(largest) - len(shown))
