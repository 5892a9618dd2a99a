"""A gate's ratios with their intervals."""

from lsqbench.analysis.verdicts import Comparison, Timing, Verdict
from lsqbench.records import units
from lsqbench.reports.document import Picture
from lsqbench.reports.gate_report import interval
from lsqbench.reports.palette import GOLD, GREEN, INK, PURPLE, RED, SOFT
from lsqbench.reports.plots.dots import MOST_ROWS, Row, dot_plot
from lsqbench.reports.plots.svg import Dot

_COLOURS = {Verdict.REGRESSED: RED, Verdict.INCONCLUSIVE: GOLD, Verdict.IMPROVED: GREEN, Verdict.SLOWER: PURPLE}


def ratios(comparisons: list[Comparison], shown: tuple[str, ...]) -> Picture | None:
    timed = [(each, each.timing) for each in comparisons if each.timing][:MOST_ROWS]
    if not timed:
        return None
    rows, limit = [_row(each, timing, shown) for each, timing in timed], 1 + max(each.tolerance for each, _ in timed)
    with dot_plot("", rows, "new time / base time", lambda value: f"{value:g}", covers=(limit**-0.5, limit)) as figure:
        (axes,) = figure.axes
        axes.axvline(1, color=INK, linewidth=0.8)
        for y, (each, _) in enumerate(timed):
            axes.plot([1 + each.tolerance] * 2, [y - 0.5, y + 0.5], color=SOFT, linestyle=":", linewidth=1)
        caption = (
            "New time over base time, the worst first. Right of 1 is slower, and the dotted line is the tolerance."
        )
        return figure.picture("ratios", caption)


def _row(each: Comparison, timing: Timing, shown: tuple[str, ...]) -> Row:
    label = f"{each.solver}, {each.label(shown)}" if each.case.samples or shown else each.solver
    times = " to ".join(map(units.duration, each.seconds))
    tip = f"{label}\n{times}\nratio {timing.ratio:.3f} ({interval(timing) or 'no interval'})"
    dot = Dot(timing.ratio, 0, tip, (timing.low, timing.high))
    return Row(label, each.solver, _COLOURS.get(each.verdict, SOFT), each.verdict, [dot])
