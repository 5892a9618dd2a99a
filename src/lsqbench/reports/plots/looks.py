"""How each contender is drawn: the leaders in colour and the rest muted, with one colour for a whole family."""

import re
from collections import Counter
from itertools import cycle

from lsqbench.analysis.curves import points_of
from lsqbench.analysis.overall import Overall
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result, Standing
from lsqbench.reports.labels import curve_name, interval
from lsqbench.reports.palette import HUES, MUTED
from lsqbench.reports.plots.lines import Line
from lsqbench.reports.plots.svg import Dot

_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
_LEAST_COLOURED = 3


class Looks:
    """A family is a solver with any parameters, in any environment."""

    def __init__(self, rows: list[Result], overall: list[Overall], needs: list[float | None]) -> None:
        self.needs, self.points = needs, points_of(row.solver for row in rows)
        ranked = [tally.sample for each in overall for tally in each.tallies]
        samples = [*ranked, *{(row.name, row.source): row for row in rows}.values()]
        self._order = {name: place for place, name in enumerate(dict.fromkeys(map(self.curve, samples)))}
        self._ranked = {row.name for row in ranked}
        families = list(dict.fromkeys(row.base for row in samples))
        self.colours = dict.fromkeys(families, MUTED) | dict(zip(_leaders(families, overall), HUES, strict=False))
        self.families = {name: row.base for row in samples for name in (row.name, row.solver, self.curve(row))}
        self._dashes = {
            (name, source): dashes
            for own in grouped(samples, lambda row: row.base).values()
            for (name, source), dashes in zip(dict.fromkeys((row.name, row.source) for row in own), cycle(_DASHES))
        }
        brief = {each: re.sub(r"^.*[/\\]|\.py(?=:)|:solve$", "", each) for each in families}
        uses = Counter(brief.values())
        self._brief = {each: own if own and uses[own] == 1 else each for each, own in brief.items()}

    def curve(self, row: Result) -> str:
        return curve_name(row, self.points)

    def place(self, row: Result) -> int:
        return self._order[self.curve(row)]

    def stands_for_its_curve(self, row: Result) -> bool:
        return row.solver not in self.points or row.name in self._ranked or not self._ranked

    def label(self, row: Result, name: str = "") -> str:
        """Without the parts of an address that tell it from no other."""
        return self._brief[row.base] + (name or row.name).removeprefix(row.base)

    def colour(self, row: Result) -> str:
        return self.colours[row.base]

    def line(self, row: Result, dots: list[Dot], name: str = "") -> Line:
        label = self.label(row, name) + f" [{row.source}]" * bool(row.source)
        return Line(label, row.base, self.colour(row), dots, self._dashes[row.name, row.source])

    def dot(self, row: Result, x: float, y: float, where: str, span: tuple[float, float] | None = None) -> Dot:
        time = f"{units.duration(row.seconds)} ({interval(row)})" if row.time else "not timed"
        digits = f"{units.digits(row.digits)} digits" + ", wrong" * (row.status != "ok")
        enough = tuple(level for level, need in enumerate(self.needs) if row.is_accurate(need))
        return Dot(x, y, f"{row.name}\n{where}\n{time}, {digits}", span, 0 not in enough, enough)


def _leaders(families: list[str], overall: list[Overall]) -> list[str]:
    """The best over all cases, then whoever wins some, then the next best. All of them, where there are few."""
    best = [tally.sample.base for each in overall for tally in each.best]
    wins = Counter(c.leaders[0].base for each in overall for c in each.timed if c.outcome is Standing.FASTEST)
    found = list(dict.fromkeys([*best, *(name for name, _ in wins.most_common())]))
    least = len(families) if len(families) <= len(HUES) else _LEAST_COLOURED
    return list(dict.fromkeys([*found, *families]))[: max(len(found), least)]
