"""The study's headline figure."""

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.measurement import Status
from lsqbench.reports.document import Picture
from lsqbench.reports.plots.style import Looks, log_axis, sheet


def largest_cells(rankings: list[Ranking], looks: Looks) -> Picture | None:
    most = max(each.case.features for each in rankings)
    cells = [each for each in rankings if each.case.features == most and any(row.time for row in each.results)]
    if not cells:
        return None
    titles = [f"{each.case.samples:,} samples × {most:,} features" for each in cells]
    seconds = [row.seconds for each in cells for row in each.results if row.time]
    with sheet(titles, height=3.7, sharex=True) as figure:
        for axes, ranking in zip(figure.axes, cells, strict=True):
            rows = sorted(ranking.results, key=lambda row: row.seconds if row.time else float("inf"))
            for y, row in enumerate(rows):
                if not row.time:
                    axes.text(min(seconds), y, "disturbed" if row.has_answer else row.status, va="center", color="#777")
                    continue
                look = looks.point(row.name, row.is_accurate())
                axes.hlines(y, *row.interval, colors=look["color"], alpha=0.45)
                axes.plot(row.seconds, y, **look)
                accuracy = f"{units.digits(row.digits)} digits" if row.status == Status.OK else "wrong"
                label = f"{units.duration(row.seconds)}, {accuracy}"
                axes.annotate(label, (row.seconds, y), (9, 3), textcoords="offset points", fontsize=8.5)
            axes.set_yticks(range(len(rows)), [row.name for row in rows])
            axes.set(xscale="log", xlim=(min(seconds) / 1.6, max(seconds) * 12), ylim=(len(rows) - 0.5, -0.8))
            log_axis(axes.xaxis, "solve time", units.duration)
        caption = "Solve time and accuracy in the largest cells. Hollow markers have too few digits, or are wrong."
        return figure.picture("study", caption)
