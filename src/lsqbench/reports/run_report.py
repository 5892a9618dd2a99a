"""The report of one or more runs: for the terminal, and as a page."""

from pathlib import Path

from lsqbench.analysis.ranking import rankings, rows_of
from lsqbench.reports import answer, growth, provenance
from lsqbench.reports.document import Block, Text, section
from lsqbench.reports.formats.page import write_page
from lsqbench.reports.labels import Labels
from lsqbench.reports.plots import accuracy, curves
from lsqbench.reports.plots.style import Looks
from lsqbench.reports.plots.winners import winner_map
from lsqbench.results.run import Run
from lsqbench.study.findings import is_study, study_findings, study_tables
from lsqbench.study.plot import largest_cells


def overview(runs: list[Run], width: int) -> list[Block]:
    rows = rows_of(runs)
    cases, labels = rankings(rows), Labels.of(rows)
    study = is_study(runs) and cases
    return [
        *answer.disturbance(cases),
        *(Text(gap) for run in runs for gap in run.gaps),
        *(study_findings(runs[0], cases) + study_tables(runs[0], cases) if study else []),
        *section("Fastest", [*answer.lead(cases), *answer.winners(cases, labels, most=40)]),
        *section("Time and digits", answer.details(cases, labels, most=24, per_table=max(2, (width - 14) // 16))),
        *section("Certified digits", answer.certified(cases, labels)),
        *section("Not ok", answer.troubles(rows, labels, most=40, named=1)),
    ]


def write_run_report(runs: list[Run], folder: Path) -> Path:
    rows = rows_of(runs)
    cases, labels, looks = rankings(rows), Labels.of(rows), Looks(rows)
    remarks = dict.fromkeys(text for run in runs for text in (*run.gaps, *run.description.get("remarks", [])))
    fastest = [*answer.lead(cases), *map(Text, remarks), winner_map(cases, looks, labels)]
    fastest += answer.winners(cases, labels, most=100)
    if is_study(runs) and cases:
        headline = largest_cells(cases, looks)
        blocks = [*study_findings(runs[0], cases), *filter(None, [headline]), *study_tables(runs[0], cases)]
        blocks += section("Fastest", fastest)
    else:
        blocks = [block for block in fastest if block]
    digits = [
        accuracy.digits_by_condition(rows, looks, labels),
        accuracy.time_by_digits(cases, looks, labels),
    ]
    blocks[:0] = answer.disturbance(cases)
    blocks += [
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
