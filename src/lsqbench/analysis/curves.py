"""Time against digits, as one parameter of a solver is swept."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from lsqbench.records.errors import InputError
from lsqbench.records.grouping import grouped
from lsqbench.records.names import SolverName
from lsqbench.records.result import Result

MILESTONES = (2, 6, 12)  # digits
LONG_CURVE = 5  # so many points are too many to list one by one


@dataclass(frozen=True)
class Point:
    curve: str  # the solver's name, with … for the swept value
    value: float


def points_of(solvers: Iterable[str], least: int = 2) -> dict[str, Point]:
    """The solvers that lie on a curve: along the number that takes the most values, with the rest the same."""
    names = {}
    for solver in set(solvers):
        with suppress(InputError):  # another tool's name, which only looks like one with parameters
            if _numbers(name := SolverName.of(solver)):
                names[solver] = name
    points = {}
    for own in grouped(names.items(), lambda item: item[1].base).values():
        values = Counter(key for key, _ in {item for _, name in own for item in _numbers(name).items()})
        key = max(sorted(values), key=values.__getitem__)
        for solver, name in own:
            if key in _numbers(name):
                points[solver] = Point(str(name.with_value(key, "…")), _numbers(name)[key])
    lengths = Counter(point.curve for point in points.values())
    return {solver: point for solver, point in points.items() if lengths[point.curve] >= least}


def _numbers(name: SolverName) -> dict[str, float]:
    return {key: value for key, value in name.values().items() if type(value) in (int, float)}


def time_to_reach(digits: float, results: list[Result]) -> Result | None:
    """The quickest of one solver's results that has so many digits. None too if that one has no clean time."""
    enough = [each for each in results if each.is_accurate(digits)]
    return min(enough, key=lambda each: each.seconds) if enough and all(each.time for each in enough) else None
