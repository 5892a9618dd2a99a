"""Each line's time before and after a slowdown."""

from matplotlib.ticker import FuncFormatter

from lsqbench.records import units
from lsqbench.records.profile import Profile
from lsqbench.records.text import one_line
from lsqbench.reports.document import Picture
from lsqbench.reports.palette import MUTED, RED, SOFT
from lsqbench.reports.plots.style import sheet, short, trimmed

_BEFORE, _GREW, _AFTER = MUTED, RED, SOFT
_LONGEST_CODE = 36


def line_times(profile: Profile, name: str = "profile") -> Picture | None:
    if not (lines := profile.lines):
        return None
    with sheet([""], height=0.5 + 0.42 * len(lines)) as figure:
        (axes,) = figure.axes
        for y, each in enumerate(lines):
            axes.barh(
                [y - 0.2, y + 0.2], [each.before, each.after], 0.38, color=[_BEFORE, _GREW if each.is_clear else _AFTER]
            )
        labels = [
            f"{short(each.place.file, 30)}{f':{each.place.line}' if each.place.line else ', removed'}\n"
            + one_line(each.place.text)[:_LONGEST_CODE] + "…" * (len(each.place.text) > _LONGEST_CODE)
            for each in lines
        ]  # fmt: skip
        axes.set_yticks(range(len(lines)), labels, fontsize=8)
        axes.set(ylim=(len(lines) - 0.5, -0.5), xlabel="time in one call")
        axes.locator_params(axis="x", nbins=3)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: trimmed(units.duration(value)) if value else "0"))
        axes.grid(axis="y", visible=False)
        for label, colour in (("before", _BEFORE), ("after", _AFTER), ("after, and clearly more", _GREW)):
            figure.legend[label] = {"color": colour, "linewidth": 6}
        return figure.picture(name, "Each line's time, before and after. The lines that grew most come first.")
