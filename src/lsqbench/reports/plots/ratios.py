"""A gate's ratios with their intervals."""

from lsqbench.analysis.verdicts import Comparison, Verdict
from lsqbench.reports.document import Picture
from lsqbench.reports.plots.style import log_axis, sheet, short

_MOST_ROWS = 40
_LOOKS = {
    Verdict.REGRESSED: ("#D55E00", "X"), Verdict.INCONCLUSIVE: ("#E69F00", "D"),
    Verdict.UNCHANGED: ("#555555", "o"), Verdict.IMPROVED: ("#0072B2", "s"),
    Verdict.SLOWER: ("#CC79A7", "^"), Verdict.INCOMPARABLE: ("#999999", "v"),
}  # fmt: skip


def ratios(comparisons: list[Comparison], shown: tuple[str, ...]) -> Picture | None:
    timed = [(each, each.timing) for each in comparisons if each.timing][:_MOST_ROWS]
    if not timed:
        return None
    with sheet([""], height=0.7 + 0.3 * len(timed)) as figure:
        (axes,) = figure.axes
        for y, (each, timing) in enumerate(timed):
            colour, marker = _LOOKS[each.verdict]
            axes.plot([timing.low, min(timing.high, 1e9)], [y, y], color=colour)
            axes.plot(timing.ratio, y, color=colour, marker=marker)
            axes.plot([1 + each.tolerance] * 2, [y - 0.5, y + 0.5], color="#999", linestyle="--", linewidth=1)
            figure.legend[each.verdict] = {"color": colour, "marker": marker}
        figure.legend["tolerance"] = {"color": "#999", "linestyle": "--"}
        axes.axvline(1, color="#222", linewidth=0.8)
        limit = 1 + max(each.tolerance for each, _ in timed)
        low = min(1 / limit, *(max(timing.low, timing.ratio / limit**2) for _, timing in timed)) / limit**0.2
        high = max(limit, *(min(timing.high, timing.ratio * limit**2) for _, timing in timed)) * limit**0.2
        axes.set(xscale="log", xlim=(low, high), ylim=(len(timed) - 0.5, -0.5))
        step = (high / low) ** (1 / 6)
        ticks = [round(step**power, 3 if step < 1.01 else 2 if step < 1.3 else 1) for power in range(-7, 8)]
        log_axis(axes.xaxis, "new time / base time", lambda v: f"{v:g}", [t for t in ticks if low < t < high])
        names = [
            f"{short(each.solver)}, {short(each.label(shown), 36)}"
            if each.case.samples or shown
            else short(each.solver, 56)
            for each, _ in timed
        ]
        axes.set_yticks(range(len(timed)), names)
        return figure.picture("ratios", "New time over base time, the worst first. Right of 1 is slower.")
