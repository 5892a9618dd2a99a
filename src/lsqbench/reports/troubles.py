"""The rows that are not `ok`, with their causes."""

from collections.abc import Container

from lsqbench.analysis.curves import points_of
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.reports.document import Block, Table, capped
from lsqbench.reports.labels import Labels


def troubles(rows: list[Result], labels: Labels, most: int, named: int, apart_from: Container[str] = ()) -> list[Block]:
    """Every row that is not `ok`, or whose digits could not be counted, with its cause and `named` of its cases."""
    rows = [row for row in _without_early_points(rows) if row.name not in apart_from]
    troubled = [r for r in rows if r.status != Status.OK or (r.note and r.digits is None)]
    lines = []
    for (solver, status, note), same in grouped(troubled, lambda r: (r.name, r.status, r.note)).items():
        where = "; ".join(labels.case(row.case, row.source) for row in same[:named])
        where += f" and {len(same) - named:,} more" * (len(same) > named)
        lines.append([solver, status if status != Status.OK else "unscored", where, note])
    lines.sort(key=lambda line: (line[1] == Status.SKIPPED, line[0]))
    return capped(Table(["solver", "status", "case", "cause"], lines), most)


def _without_early_points(rows: list[Result]) -> list[Result]:
    """A curve starts far from the answer by design. That is no trouble, where it gets there."""
    points = points_of(row.solver for row in rows)

    def curve(row: Result) -> tuple[str, str, Case] | None:
        return (points[row.solver].curve, row.environment, row.case) if row.solver in points else None

    arrived = {curve(row) for row in rows if row.status is Status.OK} - {None}
    return [row for row in rows if not (row.status is Status.WRONG and curve(row) in arrived)]
