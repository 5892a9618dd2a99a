"""Who does best over all the cases of one source: first by how many it gets right, then by its typical slowdown."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from statistics import geometric_mean

from lsqbench.analysis.curves import LONG_CURVE, points_of
from lsqbench.analysis.gaps import least_over_cases
from lsqbench.analysis.ranking import Ranking
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result


@dataclass(eq=False)
class Tally:
    """One contender over the cases."""

    sample: Result  # any of its results
    accurate: dict[Ranking, Result] = field(default_factory=dict)
    missed: dict[Ranking, Result] = field(default_factory=dict)  # it ran, and was not accurate enough

    @property
    def name(self) -> str:
        return self.sample.name

    @cached_property
    def slowdowns(self) -> dict[Ranking, float]:
        """Its time over the best, on each case that was timed cleanly."""
        return {
            case: 1.0 if own is case.leaders[0] else max(1.0, case.gap(own, case.leaders[0]).ratio)
            for case, own in self.accurate.items()
            if case.leaders
        }

    @cached_property
    def typical(self) -> float:
        return geometric_mean(self.slowdowns.values()) if self.slowdowns else float("inf")

    @property
    def worst(self) -> float:
        return max(self.slowdowns.values())

    @property
    def leads(self) -> int:
        """The cases on which no other is clearly faster."""
        return sum(own in case.leaders for case, own in self.accurate.items())

    def clearly_over(self, other: "Tally") -> float | None:
        """Its typical time over the other's, on the cases that both get right; None unless that is clearly above 1."""
        shared = [case for case in self.slowdowns if case in other.slowdowns]
        gaps = [case.gap(self.accurate[case], other.accurate[case]) for case in shared]
        is_clear = gaps and least_over_cases(gaps) > 1
        return geometric_mean(each.ratio for each in gaps) if is_clear else None


@dataclass(frozen=True, eq=False)
class Overall:
    source: str
    cases: list[Ranking]

    @cached_property
    def solvable(self) -> list[Ranking]:
        return [each for each in self.cases if each.leaders or each.untimed]

    @cached_property
    def timed(self) -> list[Ranking]:
        return [each for each in self.cases if each.leaders]

    @cached_property
    def everyone(self) -> list[Tally]:
        """The best first."""
        found: dict[str, Tally] = {}
        for case in self.cases:
            for result in (each for each in case.results if each.status is not Status.SKIPPED):
                tally = found.get(result.name) or found.setdefault(result.name, Tally(result))
                (tally.accurate if result.is_accurate(case.min_digits) else tally.missed)[case] = result
        return sorted(found.values(), key=_merit)

    @cached_property
    def tallies(self) -> list[Tally]:
        """Of a long curve, only the best point, and any others among the best of all."""
        points = points_of((each.sample.solver for each in self.everyone), LONG_CURVE)

        def curve(tally: Tally) -> tuple[str, str]:
            point = points.get(tally.sample.solver)
            return point.curve if point else tally.sample.solver, tally.sample.environment

        firsts = (own[0] for own in grouped(self.everyone, curve).values())
        return list(dict.fromkeys([*self.best, *firsts]))

    @cached_property
    def best(self) -> list[Tally]:
        """The first, and any that gets the same cases right and is not clearly slower. None if most are untimed."""
        if 2 * len(self.timed) <= len(self.solvable):
            return []
        most = [
            each for each in self.everyone if len(each.accurate) == len(self.everyone[0].accurate) and each.slowdowns
        ]
        # Their typical slowdowns may be over different cases, so each must also stand up on those that they share.
        unbeaten = (one for one in most if not any(one.clearly_over(other) for other in most if other is not one))
        if not (first := next(chain(unbeaten, most), None)):
            return []
        same = (each for each in most if each is not first and each.accurate.keys() == first.accurate.keys())
        return [first, *(each for each in same if not each.clearly_over(first))]


def _merit(tally: Tally) -> tuple[float, ...]:
    least_digits = min((each.digits or 0 for each in tally.missed.values()), default=0)
    return -len(tally.accurate), tally.typical, -len(tally.missed), -least_digits


def overall_of(rankings: list[Ranking]) -> list[Overall]:
    return [Overall(source, own) for source, own in grouped(rankings, lambda each: each.source).items()]
