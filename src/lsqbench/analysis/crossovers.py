"""Sizes at which one solver overtakes another. Both sides of a crossover must be clear of noise."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from math import log

from lsqbench.analysis.ranking import Ranking
from lsqbench.records.grouping import grouped

_MOST_CONTENDERS = 4


@dataclass(frozen=True)
class Crossover:
    axis: str
    before: Ranking
    after: Ranking
    early: str  # the faster solver at the smaller size
    late: str
    size: float  # interpolated on logarithmic axes


def crossovers(all_rankings: list[Ranking]) -> Iterator[Crossover]:
    """Among solvers that are accurate enough, and that win at least one size on the line."""
    for axis in ("features", "samples"):
        for line in _lines(all_rankings, axis):
            wins = Counter(row.name for ranking in line for row in ranking.leaders)
            contenders = sorted(solver for solver, _ in wins.most_common(_MOST_CONTENDERS))
            for pair in combinations(contenders, 2):
                leads = [(ranking, lead) for ranking in line if (lead := _clear_lead(ranking, *pair))]
                for (before, first), (after, second) in pairwise(leads):
                    if first * second < 0:
                        low, high = getattr(before.case, axis), getattr(after.case, axis)
                        early, late = pair if first > 0 else pair[::-1]
                        size = low * (high / low) ** (first / (first - second))
                        yield Crossover(axis, before, after, early, late, size)


def _lines(all_rankings: list[Ranking], axis: str) -> list[list[Ranking]]:
    zero = {
        "features": lambda case: replace(case, features=0),
        "samples": lambda case: replace(case, samples=0),
    }
    lines = grouped(all_rankings, lambda each: (each.source, zero[axis](each.case)))
    return [sorted(line, key=lambda each: getattr(each.case, axis)) for line in lines.values() if len(line) > 1]


def _clear_lead(ranking: Ranking, one: str, other: str) -> float:
    """The log of how many times faster `one` is; zero where that is not clear, or either is not accurate."""
    rows = {row.name: row for row in ranking.accurate}
    if one not in rows or other not in rows:
        return 0.0
    found = ranking.gap(rows[other], rows[one])
    return log(found.ratio) if found.is_slower or found.is_faster else 0.0
