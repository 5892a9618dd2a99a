"""One cell of the study: a first round tries every setting, and the later ones time those that will be quoted."""

from lsqbench.analysis.summary import result_of
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.schedules.race import Race, Record
from lsqbench.study import teams

LONGEST_POINT = 40.0  # seconds: a curve ends where its next point would take longer


class StudyRace(Race):
    _quoted: frozenset[str] = frozenset()

    def begin(self, round_: int) -> None:
        super().begin(round_)
        results = [result_of(each.measurements) for each in self.records.values() if each.measurements]
        if teams.has_curves(results):
            chosen = (teams.quickest(team, digits, results) for team in teams.TEAMS for digits in teams.DIGITS)
            self._quoted = frozenset(each.solver for each in chosen if each)

    def rounds_for(self, contender: Contender, call_seconds: float) -> int:
        name, usual = contender.solver.name, super().rounds_for(contender, call_seconds)
        if name in self._quoted or (name in ("auto", "inverse") and self.case.samples > self.case.features):
            return max(usual, teams.LEAST_ROUNDS)
        return 1 if contender.solver.curve else usual

    def _curve_ends_after(self, before: list[Record]) -> bool:
        has_arrived = result_of(before[-1].measurements).is_accurate(max(teams.DIGITS))
        return has_arrived or 2 * before[-1].call_seconds > LONGEST_POINT or super()._curve_ends_after(before)
