"""A sweep on this machine: rounds of fresh processes, for as long as any case's race goes on."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from lsqbench.bench.engine.engine import Engine, Round
from lsqbench.bench.engine.sampling import UntilClean
from lsqbench.bench.engine.turn import Task
from lsqbench.bench.environments.environment import Contender, Environment
from lsqbench.bench.schedules.progress import Progress, Sink, no_progress
from lsqbench.bench.schedules.race import Race
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.records.case import Case
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Measurement, Status, Trial

Screen = Callable[[Contender, Case, Mapping[Case, Race]], str]  # a reason to skip, or nothing

# A machine's speed can change within milliseconds, so a close race takes many short samples in turn.
_SAMPLES_WHILE_UNDECIDED, _SHORTER_WHILE_UNDECIDED = 21, 4
_BRIEF_LOOK, _CLOSE_LOOK = 5, 25  # in lengths of a sample: slow calls get no more once they add up to this
_MOST_LOOPS_AT_FIRST = 100  # the work between calls may take far longer than they do


def races_of(plan: Plan, environments: Sequence[Environment], saved: Sequence[Measurement]) -> dict[Case, Race]:
    contenders = [Contender(solver, each) for solver in plan.sweep.solvers for each in environments]
    by_case = grouped(saved, lambda each: each.case)
    return {case: Race(plan.sweep, case, contenders, by_case.get(case, [])) for case in plan.cases}


@dataclass
class Rounds:
    engine: Engine
    races: dict[Case, Race]
    sink: Sink
    progress: Progress = no_progress
    screen: Screen | None = None
    _seconds_done: float = 0.0

    def run(self) -> None:
        self._seconds_left = {case: self._estimate(race) for case, race in self.races.items()}
        self._total_left = sum(self._seconds_left.values())
        for number in range(most := self.engine.plan.sweep.most_rounds):
            for race in self.races.values():
                race.begin(number)
            by_threads = grouped((r for r in self.races.values() if r.due(number)), lambda race: race.case.threads)
            for threads in random.Random().sample(list(by_threads), len(by_threads)):
                contenders = dict.fromkeys(each for race in by_threads[threads] for each in race.due(number))
                self._report(f"round {number + 1}: starting")
                with self.engine.round(number, threads, contenders, more=number + 1 < most) as round_:
                    for race in by_threads[threads]:
                        self._run(race, round_)

    def _run(self, race: Race, round_: Round) -> None:
        while due := race.due(round_.number):
            self._report(f"round {round_.number + 1}: {race.case.label()}")
            reasons = {each: self._reason_to_skip(each, race) for each in due}
            trials = {each: round_.skipped(each, race.case, reason) for each, reason in reasons.items() if reason}
            trials |= round_.measure(race.case, {each: self._task(each, race) for each in due if each not in trials})
            for contender, trial in trials.items():
                self._save(race, contender, trial)
            before, self._seconds_left[race.case] = self._seconds_left[race.case], self._estimate(race)
            self._total_left += self._seconds_left[race.case] - before

    def _reason_to_skip(self, contender: Contender, race: Race) -> str:
        is_new = not race.records[contender].measurements
        return self.screen(contender, race.case, self.races) if self.screen and is_new else ""

    def _task(self, contender: Contender, race: Race) -> Task:
        record, length = race.records[contender], race.sweep.sample_length
        if race.is_close(contender):
            pace = UntilClean(length / _SHORTER_WHILE_UNDECIDED, _SAMPLES_WHILE_UNDECIDED, enough=_CLOSE_LOOK * length)
        else:
            pace = UntilClean(length, enough=_BRIEF_LOOK * length)
        loops = ceil(pace.length / record.call_seconds) if record.call_seconds else 1
        return Task(pace, memory=not record.measurements, loops=min(loops, _MOST_LOOPS_AT_FIRST))

    def _save(self, race: Race, contender: Contender, trial: Trial) -> None:
        if not (trial.measurements[0].status is Status.SKIPPED and race.records[contender].was_skipped):
            self.sink(trial)
        race.add(contender, trial)
        self._seconds_done += estimates.turn_seconds(self.engine.plan, race.records[contender].call_seconds)

    def _estimate(self, race: Race) -> float:
        """Of the rounds that are sure to come."""
        seconds, has_begun = 0.0, any(record.tried for record in race.records.values())
        for contender, record in race.records.items():
            if record.closed or (has_begun and not (record.tried or record.measurements)):  # past its curve's end
                continue
            call = record.call_seconds or estimates.call_seconds(contender.solver, race.case)
            if self.screen and call > race.sweep.timeout:
                continue
            rounds = max(race.rounds_for(contender, call) - record.rounds, contender in race.undecided)
            is_guess = contender.solver.curve and not record.tried  # most points are cheap, or never reached
            seconds += call if is_guess else rounds * estimates.turn_seconds(self.engine.plan, call)
        return seconds

    def _report(self, activity: str) -> None:
        self.progress(self._seconds_done / max(self._seconds_done + self._total_left, 1e-9), activity)
