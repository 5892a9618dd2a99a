"""Measuring a plan on this machine: rounds of fresh processes, with the solvers in random order."""

import random
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, Protocol

import pandas as pd
from threadpoolctl import ThreadpoolController

from lsqbench.bench.engine.sampling import take_samples
from lsqbench.bench.engine.turn import Turn
from lsqbench.bench.host import machine
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault, Site
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.case import Case
from lsqbench.records.measurement import ANSWERED, Measurement, Status
from lsqbench.records.units import known, size
from lsqbench.solvers.registry import BACKENDS

Progress = Callable[[float, str], None]  # the share that is done, and what is running


def no_progress(share: float, activity: str) -> None:
    pass


class Sink(Protocol):
    def add(self, measurements: list[Measurement]) -> None: ...
    def add_pools(self, pools: list[dict[str, Any]]) -> None: ...
    def add_samples(self, taken: int, disturbed: int) -> None: ...


@dataclass
class Record:
    """What is known so far of one solver on one case."""

    seconds: dict[int, float] = field(default_factory=dict)  # by round
    disturbed: list[float] = field(default_factory=list)  # a rough time from each round that had no clean one
    loops: int = 1
    closed: bool = False
    skipped: bool = False

    @property
    def call_seconds(self) -> float:
        """Roughly; 0 before the first round."""
        return median(self.seconds.values() or self.disturbed or [0.0])

    def rounds_left(self, sweep: Sweep) -> int:
        """One disturbed round is made good, where there is a round to spare."""
        spent = len(self.seconds) + len(self.disturbed[1:])
        return 0 if self.closed else max(0, sweep.rounds_for(self.call_seconds) - spent)


History = defaultdict[tuple[str, Case], Record]
Screen = Callable[[str, Case, History], str]  # a reason to skip, or nothing


def history_of(measurements: pd.DataFrame) -> History:
    """A skip is not final: the memory or the package may be there now. Nor is a disturbed round."""
    history: History = defaultdict(Record)
    for row in measurements.to_dict("records"):
        record = history[row["solver"], Case.of(row)]
        if row["status"] in ANSWERED:
            if known(row["seconds"]):
                record.seconds[row["round"]] = row["seconds"]
        elif row["status"] == Status.SKIPPED:
            record.skipped = True
        else:
            record.closed = True
    return history


def obstacle(solver: str, case: Case, memory: float) -> str:
    """Why this machine cannot run the solver on the case, or nothing."""
    if solver in BACKENDS and BACKENDS[solver].missing:
        return BACKENDS[solver].missing
    if case.threads > machine.cores():
        return f"{case.threads} threads, but the machine has {machine.cores()} cores"
    needed = max(estimates.preparing_bytes(case), estimates.solver_bytes(solver, case))
    return f"needs about {size(needed)} of memory; the limit is {size(memory)}" if needed > memory else ""


def blank_measurement(plan: Plan, solver: str, case: Case, round_: int) -> Measurement:
    software = machine.software(machine.versions())
    return Measurement(solver, case, machine.machine(), software, round_, min_digits=plan.sweep.digits_needed(case))


@dataclass
class Runner:
    plan: Plan
    sink: Sink
    history: History = field(default_factory=lambda: defaultdict(Record))
    progress: Progress = no_progress
    screen: Screen | None = None
    site: Site | None = None

    def run(self) -> None:
        sweep, order = self.plan.sweep, random.Random()
        self._memory = sweep.max_memory or machine.usable_memory()
        self._pools = ThreadpoolController()
        self._left = {(s, case): self._work_left(s, case) for case in self.plan.cases for s in sweep.solvers}
        self._done, self._total_left = 0.0, sum(self._left.values())
        thread_counts = sorted({case.threads for case in self.plan.cases})
        with Workspace() as workspace:
            for round_ in range(sweep.rounds):
                for threads in order.sample(thread_counts, len(thread_counts)):
                    with Workers(workspace, self.site or Site(files=sweep.files), threads, sweep.timeout) as workers:
                        for case in self.plan.cases:
                            if case.threads == threads:
                                self._run_case(workers, case, round_, order.sample(sweep.solvers, len(sweep.solvers)))

    def _run_case(self, workers: Workers, case: Case, round_: int, solvers: list[str]) -> None:
        due = [solver for solver in solvers if self._is_due(solver, case, round_)]
        due = [solver for solver in due if not self._skips(solver, case, round_)]
        if not due:
            return
        self._report(f"preparing {case.label()}")
        problem = self.plan.problem(case)
        files = workers.workspace.save(problem)
        memory = self._memory - estimates.held_bytes(case)
        for solver in due:
            self._report(f"round {round_ + 1}: {solver} on {case.label()}")
            blank = blank_measurement(self.plan, solver, case, round_)
            with self._pools.limit(limits=1):  # scoring must leave no thread spinning
                self._save(self._take_turn(Turn(workers, problem, files, blank, memory)))
        workers.clear()
        for file in files:
            file.unlink()

    def _take_turn(self, turn: Turn) -> list[Measurement]:
        solver, record = turn.blank.solver, self.history[turn.blank.solver, turn.blank.case]
        try:
            long_call = turn.warm_up(memory=not (record.seconds or record.disturbed))
            samples = take_samples(turn.time_loops, self.plan.sweep.sample_length, record.loops, long_call)
            pools = turn.workers.rest(solver)
        except Fault as fault:
            with suppress(Fault):
                turn.workers.rest(solver)
            return [turn.failure(fault)]
        clean = [sample for sample in samples if sample.is_clean]
        self.sink.add_pools(pools)
        self.sink.add_samples(len(samples), len(samples) - len(clean))
        record.loops = samples[0].loops
        if not clean:
            record.disturbed.append(min(sample.seconds for sample in samples))
        return turn.measurements(samples)

    def _is_due(self, solver: str, case: Case, round_: int) -> bool:
        record = self.history[solver, case]
        return round_ not in record.seconds and record.rounds_left(self.plan.sweep) > 0

    def _skips(self, solver: str, case: Case, round_: int) -> bool:
        reason = obstacle(solver, case, self._memory)
        if not reason and self.screen and not self.history[solver, case].seconds:
            reason = self.screen(solver, case, self.history)
        if reason:
            blank = blank_measurement(self.plan, solver, case, round_)
            self._save([replace(blank, status=Status.SKIPPED, note=reason)])
        return bool(reason)

    def _save(self, measurements: list[Measurement]) -> None:
        first = measurements[0]
        key = first.solver, first.case
        record = self.history[key]
        if not (first.status is Status.SKIPPED and record.skipped):
            self.sink.add(measurements)
        if first.status not in ANSWERED:
            record.closed = True
        elif first.seconds is None:
            self._done += estimates.turn_seconds(self.plan, record.disturbed[-1])
        else:
            record.seconds[first.round] = median(each.seconds or 0.0 for each in measurements)
            self._done += estimates.turn_seconds(self.plan, record.seconds[first.round])
        before, self._left[key] = self._left[key], self._work_left(*key)
        self._total_left += self._left[key] - before

    def _work_left(self, solver: str, case: Case) -> float:
        record = self.history[solver, case]
        if record.seconds or record.disturbed or record.closed:
            call, rounds = record.call_seconds, record.rounds_left(self.plan.sweep)
        else:
            call = estimates.call_seconds(solver, case)
            rounds = self.plan.sweep.rounds_for(call)
        return rounds * estimates.turn_seconds(self.plan, call)

    def _report(self, activity: str) -> None:
        self.progress(self._done / max(self._done + self._total_left, 1e-9), activity)
