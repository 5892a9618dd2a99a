"""One cell of the study: a first round tries every setting, and the later ones time those that will be quoted."""

from collections.abc import Iterable, Iterator

from lsqbench.analysis.summary import result_of
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.schedules.race import Race, Record
from lsqbench.records.result import Result
from lsqbench.study import teams

_BRIEF_CALL = 1.0  # seconds: further rounds of it cost little, and narrow the intervals much


class StudyRace(Race):
    _quoted: frozenset[str] = frozenset()

    def begin(self, round_: int) -> None:
        super().begin(round_)
        results = [result_of(each.measurements) for each in self.records.values() if each.measurements]
        if teams.has_curves(results):
            quick = [each for each in _picks(teams.TEAMS.values(), results) if each.seconds < teams.LONG_CALL]
            self._quoted = frozenset(each.solver for each in (*quick, *_picks([teams.SGD, teams.OTHERS], results)))

    def rounds_for(self, contender: Contender, call_seconds: float) -> int:
        name, usual = contender.solver.name, super().rounds_for(contender, call_seconds)
        if name in self._quoted or (name in ("auto", "inverse") and self.case.samples > self.case.features):
            return max(usual, self.sweep.most_rounds if call_seconds < _BRIEF_CALL else teams.LEAST_ROUNDS)
        return 1 if contender.solver.curve else usual

    def _curve_ends_after(self, before: list[Record]) -> bool:
        last, seconds = result_of(before[-1].measurements), before[-1].call_seconds
        everyone = (each for record in self.records.values() for each in record.measurements)
        is_behind = any(each.base == last.base and (each.digits or 0) > (last.digits or 0) for each in everyone)
        is_too_long = 2 * seconds > teams.LONGEST_POINT or (seconds > teams.LONG_CALL and is_behind)
        return last.is_accurate(max(teams.DIGITS)) or is_too_long or super()._curve_ends_after(before)


def _picks(sides: Iterable[teams.Team], results: list[Result]) -> Iterator[Result]:
    return filter(None, (teams.quickest(side, digits, results) for side in sides for digits in teams.DIGITS))
