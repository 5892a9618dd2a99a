"""How long each solver takes to reach a few round numbers of digits, where some are swept."""

from lsqbench.analysis.curves import MILESTONES, Point, points_of, time_to_reach
from lsqbench.analysis.ranking import Ranking
from lsqbench.records import units
from lsqbench.records.grouping import grouped
from lsqbench.records.result import Result
from lsqbench.reports.document import Block, Table, Text, capped
from lsqbench.reports.labels import Labels, family


def milestones(rankings: list[Ranking], labels: Labels, most: int) -> list[Block]:
    points = points_of(result.solver for ranking in rankings for result in ranking.results)
    if not points:
        return []
    several = len(rankings) > 1
    rows = [
        [*[labels.ranking(ranking)] * several, name, *(_cell(digits, own, points) for digits in MILESTONES)]
        for ranking in rankings
        for name, own in grouped(ranking.results, lambda each: family(each, points)).items()
    ]
    header = [*["case"] * several, "solver", *(f"{digits} digits" for digits in MILESTONES)]
    note = (
        "The quickest measured point with so many digits, and its value of the swept parameter; – where there is none."
    )
    return [*capped(Table(header, rows, range(several + 1, len(header))), most), Text(note)]


def _cell(digits: int, results: list[Result], points: dict[str, Point]) -> str:
    if (first := time_to_reach(digits, results)) is None:
        return "disturbed" if any(each.is_accurate(digits) for each in results) else units.MISSING
    return units.duration(first.seconds) + (f" ({points[first.solver].value:g})" if first.solver in points else "")
