"""Digits against the condition number, and time against digits."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from lsqbench.analysis.ranking import Ranking, Row, grouped, has_answer, is_accurate, is_timed, kind_of
from lsqbench.records import units
from lsqbench.records.case import Case
from lsqbench.records.measurement import Status
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels
from lsqbench.reports.plots.curves import INACCURATE
from lsqbench.reports.plots.style import MOST_PANELS, Look, Looks, log_axis, sheet

_QR: Look = {"color": "#999", "linestyle": "--", "linewidth": 1}
_NORMAL: Look = {"color": "#999", "linestyle": ":", "linewidth": 1.4}
_FRONT: Look = {"color": "#bbb", "linewidth": 2}
_MOST_POINTS = 3000


def digits_by_condition(rows: list[Row], looks: Looks, labels: Labels) -> Picture | None:
    scored = [r for r in rows if has_answer(r) and units.known(r["digits"]) and r["condition"] < np.inf]
    scored = [r for r in scored if r["rank"] >= min(r["samples"], r["features"]) and r["problem"] != "rank-deficient"]
    # Cases that differ in nothing but `cond` make curves; without those, every case is a point.
    curves = grouped((r for r in scored if r["case"].cond), lambda row: replace(row["case"], cond=1))
    panels = {_title(case, labels): each for case, each in curves.items() if len({r["cond"] for r in each}) > 1}
    connected = bool(panels)
    panels = panels or {
        dtype: each
        for dtype, each in grouped(scored, lambda row: row["dtype"]).items()
        if max(r["condition"] for r in each) > 100 * min(r["condition"] for r in each)
    }
    if not (shown := spread_over(list(panels), MOST_PANELS)):
        return None
    with sheet(shown, sharey=True) as figure:
        for axes, title in zip(figure.axes, shown, strict=True):
            members = spread_over(sorted(panels[title], key=lambda row: row["condition"]), _MOST_POINTS)
            _theory(axes, members)
            for (solver, source), own in grouped(members, lambda row: (row["solver"], row["source"])).items():
                look: Look = looks.line(solver, source) | looks.point(solver) | ({} if connected else {"linestyle": ""})
                axes.plot([row["condition"] for row in own], [row["digits"] for row in own], **look)
            axes.set(ylabel="correct digits", ylim=(-0.5, 16), yticks=range(0, 16, 3))
            log_axis(axes.xaxis, "condition number, columns scaled", lambda value: f"{value:g}")
            figure.legend |= looks.legend(members)
        figure.legend |= {"QR: eps·cond": _QR, "normal: eps·cond²": _NORMAL}
        caption = (
            "Digits against the condition number. The grey lines are what theory gives QR and the normal equations "
            "where the residual is small; a large one moves QR towards the lower line. A failed solver has no point."
        )
        return figure.picture("digits-by-condition", caption, len(panels) - len(shown))


def _title(case: Case, labels: Labels) -> str:
    return case.label((*labels.shown, "residual")).replace(", cond 1", "", 1)


def _theory(axes: Axes, rows: list[Row]) -> None:
    conditions = np.geomspace(1, max(10, rows[-1]["condition"]), 50)
    for power, look in ((1, _QR), (2, _NORMAL)):
        axes.plot(conditions, -np.log10(np.finfo(rows[0]["dtype"]).eps * conditions**power), **look)


def pareto_front(rows: list[Row]) -> list[Row]:
    """The `ok` rows that no other beats in both time and digits."""
    front: list[Row] = []
    for row in sorted((r for r in rows if r["status"] == Status.OK), key=lambda r: (r["seconds"], -r["digits"])):
        if not front or row["digits"] > front[-1]["digits"]:
            front.append(row)
    return front


def time_by_digits(rankings: list[Ranking], looks: Looks, labels: Labels) -> Picture | None:
    scored = {s: rows for s in rankings if (rows := [r for r in s.rows if is_timed(r) and units.known(r["digits"])])}
    kinds = grouped((each for each in scored if not each.untimed), lambda each: (kind_of(each.case), each.source))
    largest = [max(members, key=lambda each: each.case.samples * each.case.features) for members in kinds.values()]
    if not (shown := spread_over(largest, MOST_PANELS)):
        return None
    with sheet([labels.ranking(each) for each in shown]) as figure:
        for axes, ranking in zip(figure.axes, shown, strict=True):
            rows, front = scored[ranking], pareto_front(scored[ranking])
            axes.step([row["digits"] for row in front], [row["seconds"] for row in front], where="pre", **_FRONT)
            if units.known(rows[0]["min_digits"]):
                axes.axvline(rows[0]["min_digits"], **_QR)
            for row in rows[:60]:
                look = looks.point(row["solver"], is_accurate(row))
                axes.vlines(row["digits"], row["seconds_low"], row["seconds_high"], look["color"], alpha=0.45, lw=1)
                axes.plot(row["digits"], row["seconds"], **look)
            seconds = [row["seconds"] for row in rows]
            axes.set(xlabel="correct digits", xlim=(-0.7, 15.9), xticks=range(0, 16, 3))
            axes.set(yscale="log", ylim=(min(seconds) / 1.8, max(seconds) * 1.8))
            log_axis(axes.yaxis, "time of one call", units.duration)
            figure.legend |= looks.legend(row | {"source": ""} for row in rows)
        poor = any(not is_accurate(row) for ranking in shown for row in scored[ranking])
        figure.legend |= {"Pareto front": _FRONT, "digits needed": _QR} | (INACCURATE if poor else {})
        caption = "Time against digits, on the largest case of each kind. Lower right is better."
        return figure.picture("time-by-digits", caption, len(largest) - len(shown))
