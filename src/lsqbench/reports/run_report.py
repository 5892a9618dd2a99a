"""The report of one or more runs: for the terminal, and as a page."""

from pathlib import Path

from lsqbench.analysis.ranking import rankings
from lsqbench.reports import answer, growth, provenance
from lsqbench.reports.document import Block, Picture, Text, section
from lsqbench.reports.environments import environment_ratios
from lsqbench.reports.formats.page import write_page
from lsqbench.reports.labels import Labels
from lsqbench.reports.milestones import milestones
from lsqbench.reports.plots import accuracy, curves
from lsqbench.reports.plots.style import Looks
from lsqbench.reports.plots.winners import winner_map
from lsqbench.results.run import Run, results_of


class Report:
    def __init__(self, runs: list[Run]) -> None:
        self.runs, self.results = runs, results_of(runs)
        self.cases, self.labels, self.looks = rankings(self.results), Labels.of(self.results), Looks(self.results)
        self.opening: list[Block] = []  # for a kind of run with more to say

    def overview(self, width: int) -> list[Block]:
        cases, labels = self.cases, self.labels
        return [
            *answer.disturbance(cases),
            *(Text(gap) for run in self.runs for gap in run.gaps),
            *(block for block in self.opening if not isinstance(block, Picture)),
            *section("Fastest", [*answer.lead(cases), *answer.winners(cases, labels, most=40)]),
            *section("Ratios between environments", environment_ratios(cases, labels, most=40)),
            *section("Time to reach", milestones(cases, labels, most=40)),
            *section("Time and digits", answer.details(cases, labels, most=24, per_table=max(2, (width - 14) // 16))),
            *section("Certified digits", answer.certified(cases, labels)),
            *section("Not ok", answer.troubles(self.results, labels, most=40, named=1)),
        ]

    def write(self, folder: Path) -> Path:
        runs, rows, cases, labels, looks = self.runs, self.results, self.cases, self.labels, self.looks
        remarks = dict.fromkeys(text for run in runs for text in (*run.gaps, *run.description.remarks))
        fastest = [*answer.lead(cases), *map(Text, remarks), winner_map(cases, looks, labels)]
        fastest += answer.winners(cases, labels, most=100)
        digits = [accuracy.digits_by_condition(rows, looks, labels), accuracy.time_by_digits(cases, looks, labels)]
        blocks = [
            *answer.disturbance(cases),
            *(self.opening + section("Fastest", fastest) if self.opening else filter(None, fastest)),
            *section("Ratios between environments", environment_ratios(cases, labels, most=200)),
            *section("Time to reach", milestones(cases, labels, most=200)),
            *section("Scaling", [curves.time_against(axis, rows, looks, labels) for axis in ("features", "samples")]),
            *section("Crossovers", growth.overtaking(cases, labels)),
            *section("Accuracy", [*digits, *answer.certified(cases, labels)]),
            *section("Memory", [curves.memory(rows, looks, labels)]),
            *section("Threads", [curves.speed_up(rows, looks, labels)]),
            *section("Time and digits", answer.details(cases, labels, most=48, per_table=8)),
            *section("Growth", growth.models(rows, labels)),
            *section("Not ok", answer.troubles(rows, labels, most=200, named=12)),
            *section("Environment", provenance.environment(runs)),
            *section("Repeat", provenance.commands(runs)),
        ]
        return write_page(folder, f"lsqbench: {', '.join(run.name for run in runs)}", blocks)
