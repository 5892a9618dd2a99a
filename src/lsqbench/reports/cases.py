"""Every solver's figures on one case, and the digits on NIST's certified problems."""

from math import inf

from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.reports.document import Block, Table, Text, capped, without_empty_columns
from lsqbench.reports.labels import Labels, interval
from lsqbench.reports.winners import rate


def case_table(ranking: Ranking, most: int, with_r2: bool = False) -> list[Block]:
    """From the fastest of those that are accurate enough, to those with no answer."""

    def cells(row: Result) -> list[str]:
        if not row.has_answer:
            return [row.name, row.status, *[""] * 7]
        return [
            row.name,
            _standing(row, ranking),
            units.duration(row.seconds if row.time else None),
            interval(row) if row.time else "disturbed",
            rate(row) * (ranking.case.batch > 1),
            units.duration(row.prepare_seconds) * (row.prepare_seconds is not None),
            units.digits(row.digits),
            f"{row.r2:.8g}" if with_r2 and row.r2 is not None else "",
            units.size(row.peak_bytes),
        ]

    def order(row: Result) -> tuple[bool, bool, float]:
        return not row.is_accurate(ranking.min_digits), not row.has_answer, row.seconds if row.time else inf

    header = ["solver", "standing", "time", "95% interval", "solves a second", "to prepare", "digits", "R²", "memory"]
    table = Table(header, list(map(cells, sorted(ranking.results, key=order))), range(2, len(header)))
    return capped(without_empty_columns(table), most)


def _standing(row: Result, ranking: Ranking) -> str:
    if row.status is Status.OK:
        return ranking.standings.get(row, "unscored" if row.digits is None else "too few digits")
    return row.status


def certified(rankings: list[Ranking], labels: Labels) -> list[Block]:
    chosen = [each for each in rankings if any(row.certified_digits is not None for row in each.results)][:30]
    lines = []
    for solver in dict.fromkeys(row.name for ranking in chosen for row in ranking.results):
        rows = [each.named(solver) for each in chosen]
        values = [row.certified_digits if row and row.certified_digits is not None else None for row in rows]
        mean = sum(value or 0 for value in values) / len(values)
        lines.append([solver, *(units.MISSING if each is None else f"{each:.1f}" for each in [*values, mean])])
    unique = len({each.case.problem for each in chosen}) == len(chosen)
    names = [each.case.problem.removesuffix(".dat") if unique else labels.ranking(each) for each in chosen]
    note = Text("Digits of the worst coefficient against NIST's certified values. No answer (–) counts as 0.")
    return [Table(["solver", *names, "mean"], lines, range(1, len(chosen) + 2)), note] if chosen else []
