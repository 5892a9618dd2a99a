"""The map of the winner over samples and features."""

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Standing
from lsqbench.reports.document import Picture, spread_over
from lsqbench.reports.labels import Labels
from lsqbench.reports.plots.style import MOST_PANELS, Looks, sheet, short, whole

_MOST_CELLS_A_SIDE = 8


def winner_map(rankings: list[Ranking], looks: Looks, labels: Labels) -> Picture | None:
    panels = grouped(rankings, lambda each: (each.case.kind, each.source))
    panels = {key: members for key, members in panels.items() if len(members) > 1}
    shown = spread_over(list(panels), MOST_PANELS)
    if not shown:
        return None
    sizes = [[len({getattr(s.case, axis) for s in panels[key]}) for axis in ("samples", "features")] for key in shown]
    tall, wide = (min(_MOST_CELLS_A_SIDE, max(side)) for side in zip(*sizes, strict=True))
    with sheet([labels.kind(*key) for key in shown], height=0.9 + 0.85 * tall, widest=2 if wide < 5 else 1) as figure:
        for axes, key in zip(figure.axes, shown, strict=True):
            _draw(axes, panels[key], looks)
        caption = "The fastest solver that is accurate enough. Grey cells have no single winner."
        thinned = " The grid is thinned to fit." * (max(map(max, sizes)) > _MOST_CELLS_A_SIDE)
        return figure.picture("winners", caption + thinned, len(panels) - len(shown))


def _draw(axes: Axes, rankings: list[Ranking], looks: Looks) -> None:
    samples, features = (
        spread_over(sorted({getattr(each.case, axis) for each in rankings}), _MOST_CELLS_A_SIDE)
        for axis in ("samples", "features")
    )
    for ranking in rankings:
        if ranking.case.samples not in samples or ranking.case.features not in features:
            continue
        x, y = features.index(ranking.case.features), samples.index(ranking.case.samples)
        names = [short(row.name, max(12, min(30, 84 // len(features)))) for row in ranking.leaders]
        if len(names) == 1:
            solver = ranking.leaders[0].name
            fill, lines = (
                to_rgba(looks.colour(solver), 0.25),
                ["", *names, units.duration(ranking.leaders[0].seconds)],
            )
            axes.plot(x, y + 0.26, **looks.point(solver))
        elif names:
            fill, lines = (
                to_rgba("#e3e3e3"),
                [
                    "tie:" if ranking.outcome is Standing.TIED else "undecided:",
                    *(names if len(names) < 4 else [*names[:2], f"+{len(names) - 2} more"]),
                ],
            )
        else:
            fill, lines = (
                to_rgba("#f8f8f8"),
                ["not timed", "cleanly"] if ranking.untimed else ["none accurate", "enough"],
            )
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white", linewidth=3))
        axes.text(x, y, "\n".join(lines), ha="center", va="center", fontsize=9 if len(features) < 5 else 8)
    axes.set_xticks(range(len(features)), map(whole, features))
    axes.set_yticks(range(len(samples)), map(whole, samples))
    axes.set(xlim=(-0.5, len(features) - 0.5), ylim=(-0.5, len(samples) - 0.5), xlabel="features", ylabel="samples")
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
