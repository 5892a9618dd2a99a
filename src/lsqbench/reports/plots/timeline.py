"""Time and digits over a range of commits."""

from collections.abc import Iterator
from typing import Any

from matplotlib.ticker import MaxNLocator

from lsqbench.analysis.steps import Findings, Key, Kind, Link
from lsqbench.analysis.timeline import levels
from lsqbench.records.grouping import grouped
from lsqbench.reports.document import Picture
from lsqbench.reports.palette import BLUE, GREEN, INK, PAPER, RED
from lsqbench.reports.plots.style import Sheet, log_axis, sheet
from lsqbench.reports.plots.svg import Dot
from lsqbench.results.history import History

_MOST_TIMELINES = 40
_TIME, _DIGITS, _WORSE, _BETTER = INK, GREEN, RED, BLUE
_CAPTION = (
    "Time over that of the first commit, fitted to all the paired ratios. Dots are the commits that were measured, "
    "and the band is their interval."
)


def timelines(history: History, findings: Findings, titles: dict[Key, str]) -> Iterator[Picture]:
    """One panel for each solver and case; those with steps come first."""
    links, steps = (grouped(each, lambda link: link.key) for each in (history.links, findings.steps))
    ordered = sorted(findings.overall, key=lambda overall: overall.key not in steps)
    for number, overall in enumerate(shown := ordered[:_MOST_TIMELINES], 1):
        with sheet([titles[overall.key]], height=2.8) as figure:
            (axes,) = figure.axes
            _time(figure, history, overall, links[overall.key])
            figure.legend |= _digits(axes, history, links[overall.key])
            figure.legend |= _steps(axes, history, steps.get(overall.key, []))
            axes.set_xlim(-0.01 * len(history.commits), 1.01 * (len(history.commits) - 1))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.set_xlabel(f"commits after {history.commits[0].short}")
            left_out = len(ordered) - len(shown) if overall is shown[-1] else 0
            more = f" {left_out:,} more timelines are left out." * bool(left_out)
            yield figure.picture(f"timeline-{number}", _CAPTION + more)


def _time(figure: Sheet, history: History, overall: Link, links: list[Link]) -> None:
    (axes,), places = figure.axes, history.places
    first = min((link.before for link in links if link.timing), key=places.__getitem__, default=overall.before)
    found = sorted(
        (places[commit], level.ratio, level.low, level.high) for commit, level in levels(links, first).items()
    )
    x, ratios, lows, highs = zip(*found, strict=True)
    axes.fill_between(x, lows, highs, color=_TIME, alpha=0.12, linewidth=0)
    axes.plot(x, ratios, color=_TIME, linewidth=1.2)
    tips = [
        f"{history.commits[at].short} {history.commits[at].subject}\n{r:.3f} ({a:.3f} – {b:.3f})"
        for at, r, a, b in found
    ]
    figure.dots(overall.solver, list(map(Dot, x, ratios, tips)), _TIME, size=3)
    room = (1 + overall.tolerance) ** 0.8
    low, high = max(min(lows), min(ratios) / 2) / room, min(max(highs), 2 * max(ratios)) * room
    high *= (max(ratios) / min(ratios)) ** 0.4  # the labels go at the top
    axes.set(yscale="log", ylim=(low, high))
    log_axis(axes.yaxis, "time / first", lambda value: f"{value:g}")


def _digits(axes: Any, history: History, links: list[Link]) -> dict[str, Any]:
    places = history.places
    ends = (end for link in links for end in zip((link.before, link.after), link.digits, strict=True))
    found = sorted({places[commit]: digits for commit, digits in ends if digits is not None}.items())
    if not found or max(digits for _, digits in found) - min(digits for _, digits in found) < 1:
        return {}
    right, look = axes.twinx(), {"color": _DIGITS, "linestyle": "--", "linewidth": 1.2}
    right.plot(*zip(*found, strict=True), **look)
    right.set(ylim=(0, 21), yticks=[0, 5, 10, 15])
    right.set_ylabel("digits", color=_DIGITS)
    right.grid(False)
    return {"digits": look}


def _steps(axes: Any, history: History, steps: list[Link]) -> dict[str, Any]:
    places, legend = history.places, {}
    for number, step in enumerate(steps):
        is_worse, start, end = step.changes[0].is_worse, places[step.before], places[step.after]
        look = {"color": _WORSE if is_worse else _BETTER, "linestyle": "-" if is_worse else ":", "linewidth": 1}
        legend[f"a step for the {'worse' if is_worse else 'better'}"] = look
        axes.axvline(end, **look)
        axes.axvspan(start + 1, end, color=look["color"], alpha=0.1, linewidth=0)
        is_late = end > 0.7 * len(places)
        what = (
            f"×{step.timing.ratio:.2f}" if each.kind is Kind.TIME and step.timing else each.kind
            for each in step.changes
        )
        label = f"{step.after[:7]} {', '.join(what)}"
        axes.annotate(
            label, (end, 1), (-3 if is_late else 3, -2 - 11 * (number % 3)), xycoords=("data", "axes fraction"),
            textcoords="offset points", ha="right" if is_late else "left", va="top", fontsize=8, color=look["color"],
            bbox={"facecolor": PAPER, "linewidth": 0, "pad": 0.5}, zorder=5,
        )  # fmt: skip
    return legend
