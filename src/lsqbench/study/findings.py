"""What the study's measurements say of the lesson. Every sentence is derived from them."""

from dataclasses import dataclass
from itertools import pairwise

from lsqbench.analysis.gaps import gap
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result, Standing
from lsqbench.reports.document import Block, Bullets, Heading, Table, Text, joined
from lsqbench.reports.run_report import Report
from lsqbench.results.run import Run
from lsqbench.study.plot import largest_cells
from lsqbench.study.published import PUBLISHED, read_lesson

_MATCHING_GROWTH = 2.0  # growth factors within this of each other count as the same
Shape = tuple[int, int]


@dataclass(frozen=True)
class AsWritten:
    generate: float
    solve: float
    r2: float

    @property
    def total(self) -> float:
        return self.generate + self.solve


def is_study(runs: list[Run]) -> bool:
    return len(runs) == 1 and "study" in runs[0].description.sweep and bool(runs[0].records)


def _as_written(run: Run) -> dict[Shape, AsWritten]:
    """The median of each cell's rounds."""
    medians = read_lesson(run.folder).groupby(["samples", "features"]).median()
    return {shape: AsWritten(**values) for shape, values in medians.to_dict("index").items()}


def _shape(ranking: Ranking) -> Shape:
    return ranking.case.samples, ranking.case.features


def _name(shape: Shape) -> str:
    return f"{shape[0]:,} × {shape[1]:,}"


def _timed(ranking: Ranking, solver: str) -> Result | None:
    row = ranking.named(solver)
    return row if row and row.time else None


def study_findings(run: Run, cells: list[Ranking]) -> list[Block]:
    lesson, largest = _as_written(run), max((c for c in cells if _shape(c) in PUBLISHED), key=_shape)
    blocks: list[Block] = [
        Text(
            "A widely copied lesson times inv(X.T @ X) @ X.T @ y, with the making of the data inside its timer, "
            "and concludes that beyond about 10,000 features one should move to SGD."
        )
    ]
    auto, inverse = _timed(largest, "auto"), _timed(largest, "inverse")
    if auto and inverse and auto.is_accurate() and gap(inverse, auto).is_slower:
        times = f"{units.duration(auto.seconds)} against {units.duration(inverse.seconds)}"
        ratio = units.times(inverse.seconds / auto.seconds)
        blocks.append(Text(f"At {_name(_shape(largest))}, auto is {ratio} as fast as that line: {times}.", True))
    findings = [*_growth(lesson, cells), _wrong_cells(cells)]
    if lesson:
        shares = [cell.generate / cell.total for cell in lesson.values()]
        findings.append(f"Making the data takes {min(shares):.0%} to {max(shares):.0%} of the lesson's time.")
    if note := run.description.lesson_note:
        findings.append(f"The lesson as written is not fully timed: {note}")
    return [*blocks, Bullets(findings + [_advice(largest, digits) for digits in (2, 6)])]


def _growth(lesson: dict[Shape, AsWritten], cells: list[Ranking]) -> list[str]:
    solves = {_shape(cell): row.seconds for cell in cells if (row := _timed(cell, "inverse"))}
    ours = {shape: cell.total for shape, cell in lesson.items()} or solves
    most = max((samples for samples, _ in ours), default=0)
    steps = [(a, b) for a, b in pairwise(sorted(ours)) if a[0] == b[0]]
    if not steps:
        return []
    worst = max(max(r, 1 / r) for r in (ours[b] / ours[a] / (PUBLISHED[b] / PUBLISHED[a]) for a, b in steps))
    verdict = "matches" if worst <= _MATCHING_GROWTH else "does not match"
    shown = [
        f"{units.times(ours[b] / ours[a])} from {a[1]:,} to {b[1]:,} features "
        f"(published: {units.times(PUBLISHED[b] / PUBLISHED[a])})"
        for a, b in steps
        if a[0] == most
    ]
    what = "the lesson's time" if lesson else "the solve alone"
    return [
        f"The growth {verdict} the published one: the factors for ten times the features differ by at most "
        f"{units.times(worst)} (up to {_MATCHING_GROWTH:g}× counts as a match)."
        + f" At {most:,} samples {what} grows {joined(shown)}."
        * bool(shown)
    ]


def _wrong_cells(cells: list[Ranking]) -> str:
    found = []
    for cell in cells:
        row = cell.named("inverse")
        if row and row.status in (Status.WRONG, Status.FAILED):
            quiet = f"it returns, with no error, a fit with R² {row.r2:.3g}" if row.r2 is not None else row.note
            found.append(
                f"at {_name(_shape(cell))}, where X has rank {row.rank:,.0f} of {cell.case.features + 1:,} columns: "
                + (quiet if row.status == Status.WRONG else f"it fails ({row.note})")
            )
    return (
        f"inverse is wrong {'; and '.join(found)}."
        if found
        else "inverse is right in every cell where it was measured."
    )


def _advice(cell: Ranking, digits: int) -> str:
    ranked, sgd = Ranking(cell.source, cell.case, cell.results, digits), cell.named("sgd")
    opening = f"For {digits} digits at {_name(_shape(cell))}, the advice to move to SGD"
    names = [f"{row.name} ({units.duration(row.seconds)})" for row in ranked.leaders]
    among: dict[Standing | None, str] = {Standing.TIED: "a tie of ", Standing.UNDECIDED: "undecided between "}
    fastest = among.get(ranked.outcome, "") + (joined(names) or "none")
    if sgd is None or sgd.status == Status.SKIPPED or ranked.untimed:
        return f"{opening} was not tested."
    if not sgd.is_accurate(digits):
        outcome = f"reaches {units.digits(sgd.digits)} digits" if sgd.has_answer else f"ends as {sgd.status}"
        return f"{opening} does not hold: sgd {outcome}. The fastest that is accurate enough: {fastest}."
    inverse, against = _timed(cell, "inverse"), ""
    if inverse:
        word = (
            "beats"
            if gap(inverse, sgd).is_slower
            else "loses to"
            if gap(sgd, inverse).is_slower
            else "is within noise of"
        )
        against = f", and {word} inverse ({units.duration(inverse.seconds)})"
    took = f"takes {units.duration(sgd.seconds)} to stop, at {units.digits(sgd.digits)} digits"
    if sgd in ranked.leaders:
        verdict = {Standing.FASTEST: "holds", Standing.TIED: "is as good as any"}.get(ranked.standings[sgd], "may hold")
    else:
        verdict = "holds only against the lesson's own line" if "beats" in against else "is not borne out"
    return f"{opening} {verdict}: sgd {took}{against}. The fastest: {fastest}."


def study_tables(run: Run, cells: list[Ranking]) -> list[Block]:
    lesson, rows = _as_written(run), []
    for cell in cells:
        ours, inverse, auto = lesson.get(_shape(cell)), _timed(cell, "inverse"), _timed(cell, "auto")
        seconds = [PUBLISHED[_shape(cell)], *((ours.total, ours.generate) if ours else (None, None))]
        seconds += [row.seconds if row else None for row in (inverse, auto)]
        r2 = f"{ours.r2:.4g}" if ours else units.MISSING
        rows.append([_name(_shape(cell)), *map(units.duration, seconds), r2])
    header = [
        "samples × features",
        "published",
        "as written",
        "of which making data",
        "inverse alone",
        "auto alone",
    ]
    return [Heading("The lesson, side by side"), Table([*header, "R² as written"], rows, range(1, 7))]


def opening(report: Report) -> list[Block]:
    (run,), cells = report.runs, report.cases
    return [*study_findings(run, cells), *filter(None, [largest_cells(cells, report.looks)]), *study_tables(run, cells)]
