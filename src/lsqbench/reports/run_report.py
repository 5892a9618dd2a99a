"""The report of one or more runs: for the terminal, and as a page."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from pathlib import Path

from lsqbench.analysis.overall import Overall, overall_of
from lsqbench.analysis.ranking import Ranking, rankings
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result
from lsqbench.reports import growth, provenance
from lsqbench.reports.cases import case_table, certified
from lsqbench.reports.decision import decision, disturbance
from lsqbench.reports.document import (
    Banner,
    Block,
    ByDigits,
    Choice,
    Controls,
    Notes,
    Text,
    beside,
    fold,
    section,
    spread_over,
)
from lsqbench.reports.environments import environment_ratios
from lsqbench.reports.formats.page import write_page
from lsqbench.reports.labels import Labels
from lsqbench.reports.milestones import milestones
from lsqbench.reports.plots import accuracy, curves, standings
from lsqbench.reports.plots.looks import Looks
from lsqbench.reports.plots.style import numbered
from lsqbench.reports.ranking_table import RANKING_NOTE, ranking_table
from lsqbench.reports.troubles import troubles
from lsqbench.reports.winners import winners, wins
from lsqbench.results.run import Run, results_of

_NEEDS = (2, 4, 6, 9, 12, 14)  # the digits that a reader may ask for
_MOST_SOURCES = 6
_MOST_CASES, _MOST_CASE_ROWS = 40, 600  # that the page shows in detail
_FEW_SOLVERS = 6  # of more, the terminal leaves the details to the page


class Report:
    def __init__(self, runs: list[Run], covers: Callable[[Result], bool] = lambda _: True) -> None:
        self.runs, self.results = runs, list(filter(covers, results_of(runs)))
        self.cases, self.labels = rankings(self.results), Labels.of(self.results)
        own_needs = {row.min_digits for row in self.results} - {None}
        is_scored = any(row.digits is not None for row in self.results)
        self._needs: list[float | None] = [None, *(each for each in _NEEDS if is_scored and {each} != own_needs)]
        self._own_needs = sorted(each for each in own_needs if each is not None)
        self._levels: dict[int, list[Ranking]] = {0: self.cases}
        self._overalls: dict[int, list[Overall]] = {}

    def overview(self) -> list[Block]:
        """For the terminal. The quick sweep's fits one screen."""
        cases, labels, names = self.cases, self.labels, {row.name for row in self.results}
        is_brief = len(cases) > 1 and len(names) > _FEW_SOLVERS
        working = {row.name for row in self.results if row.status == "ok"} if is_brief else set()
        blocks = [*self.cautions(), *self._decision(0)]
        if len(cases) == 1:
            blocks += [Text(""), *case_table(cases[0], most=200, with_r2=True)]
        elif cases:
            blocks += [Text(""), *winners(cases, labels, most=24, with_remarks=not is_brief)]
            blocks += [] if is_brief else section("Over all cases", self._ranking(0, with_plots=False))
        return [
            *blocks,
            *section("Ratios between environments", environment_ratios(cases, labels, most=40)),
            *section("Time to reach", milestones(cases, labels, most=24)),
            *section("Certified digits", certified(cases, labels)),
            *section("Not ok", troubles(self.results, labels, most=40, named=1, apart_from=working)),
        ]

    def write(self, folder: Path) -> Path:
        return write_page(folder, f"lsqbench: {', '.join(run.name for run in self.runs)}", self.page())

    def page(self) -> list[Block]:
        return [*self.cautions(), *self._by_digits(self._decision), *self.body()]

    def body(self) -> list[Block]:
        runs, rows, cases, labels, looks = self.runs, self.results, self.cases, self.labels, self.looks
        remarks = dict.fromkeys(text for run in runs for text in run.description.remarks)
        scaling = [each for axis in ("features", "samples") for each in curves.time_against(axis, rows, looks, labels)]
        digits = [*accuracy.time_by_digits(cases, looks, labels), *accuracy.digits_by_condition(rows, looks, labels)]
        return [
            *[Notes("About this run", list(remarks))] * bool(remarks),
            self._controls(),
            *section("Ranking", self._ranking_at_each_level() if cases[1:] else []),
            *section("Each case" if cases[1:] else "Time and digits", self._each_case()),
            *section("Environments", self._by_digits(lambda i: environment_ratios(self._at(i), labels, most=100))),
            *section("Time to reach", milestones(cases, labels, most=200)),
            *section("Scaling", [*beside(scaling), *self._by_digits(lambda i: growth.overtaking(self._at(i), labels))]),
            *section("Accuracy", [*beside(digits), *certified(cases, labels)]),
            *section("Memory", beside(curves.memory(rows, looks, labels))),
            *section("Threads", beside(curves.speed_up(rows, looks, labels))),
            *fold("Not ok", troubles(rows, labels, most=200, named=12)),
            *fold("Growth", growth.models(rows, labels)),
            *fold("Machine and libraries", provenance.environment(runs)),
            *fold("Repeat this run", provenance.commands(runs)),
        ]

    @cached_property
    def looks(self) -> Looks:
        return Looks(self.results, self._overall(0), self._needs)

    def _at(self, level: int) -> list[Ranking]:
        if level not in self._levels:
            self._levels[level] = [each.at(self._needs[level]) for each in self.cases]
        return self._levels[level]

    def _overall(self, level: int) -> list[Overall]:
        if level not in self._overalls:
            self._overalls[level] = overall_of(self._at(level))
        return self._overalls[level][:_MOST_SOURCES]

    def _by_digits(self, make: Callable[[int], list[Block]], same: Callable[[int], Hashable] = int) -> list[Block]:
        """Levels that have the `same` are made once, and so are kept once if they turn out alike."""
        made = [(own, make(own[0])) for own in grouped(range(len(self._needs)), same).values()]
        alike = grouped(made, lambda each: repr(each[1])).values()
        variants = {tuple(level for levels, _ in own for level in levels): own[0][1] for own in alike}
        return [ByDigits(variants)] if len(variants) > 1 else made[0][1]

    def cautions(self) -> list[Block]:
        return [*disturbance(self.cases), *(Banner(gap, tone="unsure") for run in self.runs for gap in run.gaps)]

    def _decision(self, level: int) -> list[Block]:
        blocks = [block for each in self._overall(level) for block in decision(each, self.labels)]
        if (rest := len(self._overalls[level]) - _MOST_SOURCES) > 0:
            blocks.append(Text(f"{rest:,} more runs or machines get no decision here; report them by themselves."))
        return blocks or [Banner("Nothing was measured.", tone="bad")]

    def _controls(self) -> Controls:
        own = " or ".join(f"{each:g}" for each in self._own_needs)
        order = sorted(enumerate(self._needs), key=lambda item: item[1] or max(self._own_needs, default=0))
        options = [(level, f"{need:g}" if need else f"{own}, as run") for level, need in order]
        return Controls(options, self.looks.colours, self.looks.families)

    def _ranking_at_each_level(self) -> list[Block]:
        def accurate(level: int) -> Hashable:
            return tuple(row.is_accurate(self._needs[level]) for row in self.results)

        found = self._by_digits(lambda level: self._ranking(level, with_plots=True), accurate)
        return found and [RANKING_NOTE, *found]

    def _ranking(self, level: int, with_plots: bool) -> list[Block]:
        blocks: list[Block] = []
        for name, each in numbered("ranking", self._overall(level)):
            if not each.cases[1:] or not (shown := ranking_table(each, self.labels, most=60)):
                continue
            plot = standings.slowdowns(each, self.looks, self.labels, name * (level == 0)) if with_plots else None
            blocks += [Text(each.source, strong=True)] * bool(each.source) + beside([shown[0], plot]) + shown[1:]
        return blocks

    def _each_case(self) -> list[Block]:
        def table(level: int) -> list[Block]:
            lines = [Text(f"{each.source}: " * bool(each.source) + wins(each.cases)) for each in self._overall(level)]
            return [*lines, *winners(self._at(level), self.labels, most=_MOST_CASES)]

        if not self.cases[1:]:
            return [block for _, own in self._details([*range(len(self.cases))], 0) for block in own]
        most = min(_MOST_CASES, max(4, _MOST_CASE_ROWS * len(self.cases) // len(self.results)))
        shown = spread_over(range(len(self.cases)), most)
        largest = max(shown, key=lambda index: self.cases[index].case.samples * self.cases[index].case.features)
        label = "In detail" + f" ({most} of {len(self.cases):,})" * (most < len(self.cases))
        return [*self._by_digits(table), Choice(label, list(self._details(shown, largest)), shown.index(largest))]

    def _details(self, indexes: list[int], in_file: int) -> Iterator[tuple[str, list[Block]]]:
        for index in indexes:
            title = self.labels.ranking(self.cases[index]) if self.cases[1:] else self.cases[index].case.label()
            plot = standings.case_times(self.cases[index], self.looks, title, "times" * (index == in_file))
            tables = self._by_digits(lambda i: case_table(self._at(i)[index], 200, len(indexes) == 1))  # noqa: B023
            yield title, beside([plot, *tables])
