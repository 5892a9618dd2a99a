"""The live gate: pairs of fresh processes, until every case has a verdict or the budget is spent."""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from threadpoolctl import threadpool_limits

from lsqbench.bench import estimates, machine
from lsqbench.bench.gate.duel import alternate, log_ratios
from lsqbench.bench.gate.sides import Side, started
from lsqbench.bench.gate.survey import Survey
from lsqbench.bench.plan import Plan
from lsqbench.bench.runner import Progress, Sink, blank_measurement, no_progress, obstacle
from lsqbench.bench.timing.crew import Crew
from lsqbench.bench.timing.process import Fault
from lsqbench.bench.timing.turn import Turn
from lsqbench.bench.timing.workshop import Workshop
from lsqbench.results.ranking import grouped, is_timed, rows_of
from lsqbench.results.rows import Case, Measurement, Status
from lsqbench.results.run import Run, as_table
from lsqbench.results.units import count
from lsqbench.results.verdicts import FIRST_LOOK, Comparison, Outcome, SequentialTest, Verdict, compare_rows

DEFAULT_TOLERANCE = 0.1
DEFAULT_SWEEP = {
    "name": "gate",
    "solvers": ("cholesky", "qr", "svd"),
    "grid": [{"samples": (2000,), "features": (20, 100)}],
}
_LEAST_PAIRS = 3  # measured whatever the budget


@dataclass
class Gate:
    plan: Plan
    workshop: Workshop
    sides: tuple[Side, Side]
    survey: Survey
    budget: float
    progress: Progress = no_progress
    sinks: tuple[Sink, ...] = ()  # one for each side
    slowed: str | None = None  # for the self-check: the solver whose new side is slowed by its tolerance
    _open: dict[tuple[str, Case], SequentialTest] = field(default_factory=dict)
    _measured: tuple[list[Measurement], list[Measurement]] = field(default_factory=lambda: ([], []))
    _order: Random = field(default_factory=Random)

    def run(self) -> Outcome:
        sweep, start = self.plan.sweep, time.monotonic()
        self._memory = sweep.max_memory or machine.usable_memory()
        keys = [(solver, case) for case in self.plan.cases for solver in sweep.solvers]
        first_look = max(_LEAST_PAIRS, sweep.repeats or FIRST_LOOK)
        tests = {k: SequentialTest(sweep.tolerance_for(*k, DEFAULT_TOLERANCE), len(keys), first_look) for k in keys}
        self._open = dict(tests)
        pair, last = 0, 0.0
        while self._open and (pair < _LEAST_PAIRS or time.monotonic() + last < start + self.budget):
            began = time.monotonic()
            self.progress(min(1, (began - start) / self.budget), f"pair {pair + 1}, {len(self._open)} undecided")
            for threads in sorted({case.threads for _, case in self._open}):
                self._run_pair(pair, threads)
            pair, last = pair + 1, time.monotonic() - began
        effort = f"Measured in {count(pair, 'pair')} of processes, {time.monotonic() - start:.0f} s."
        return Outcome(self._comparisons(tests), (*self.survey.remarks, effort))

    def _run_pair(self, pair: int, threads: int) -> None:
        by_case = grouped((key for key in self._open if key[1].threads == threads), lambda key: key[1])
        needed = list(dict.fromkeys(solver for keys in by_case.values() for solver, _ in keys))
        with started(self.workshop, self.sides, needed, threads, self.plan.sweep.timeout) as crews:
            core = machine.quietest_core() if threads == 1 else None
            for case, keys in by_case.items():
                solvers = [solver for solver, _ in keys if not self._skips(solver, case)]
                if solvers:
                    self._run_case(crews, case, self._order.sample(solvers, len(solvers)), pair, core)

    def _skips(self, solver: str, case: Case) -> bool:
        if reason := obstacle(solver, case, self._memory - estimates.input_bytes(case)):
            for index in (0, 1):
                self._save(index, [replace(self._blank(index, solver, case, 0), status=Status.SKIPPED, note=reason)])
            del self._open[solver, case]
        return bool(reason)

    def _run_case(self, crews: list[Crew], case: Case, solvers: list[str], pair: int, core: int | None) -> None:
        problem = self.plan.problem(case)
        files, memory = self.workshop.save(problem), self._memory - estimates.held_bytes(case)
        with threadpool_limits(1):
            for solver in solvers:
                test = self._open[solver, case]
                turns = {
                    index: Turn(crew, problem, files, self._blank(index, solver, case, pair), memory)
                    for index, crew in enumerate(crews)
                }
                turns[1].slowdown = test.tolerance * (solver == self.slowed)
                samples = self._duel(turns, pair, core)
                if len(samples) == 2:
                    test.add(*log_ratios(*samples))
                if len(samples) < 2 or not test.is_open:
                    del self._open[solver, case]
        for crew in crews:
            crew.clear()
        for file in files:
            file.unlink()

    def _duel(self, turns: dict[int, Turn], pair: int, core: int | None) -> list[list[float]]:
        """The samples of the sides that finish. Where one fails, the other is still measured."""
        solver, current = turns[0].blank.solver, 0

        def timed(index: int, loops: int) -> float:
            nonlocal current
            current = index
            seconds = turns[index].time_loops(loops)
            if core is None:  # or its threads would spin through the other side's turn
                turns[index].crew.pause(solver)
            return seconds

        while turns:
            try:
                for current in self._order.sample(list(turns), len(turns)):
                    if fault := self.survey.absent.get((current, solver)):
                        raise Fault(Status.SKIPPED, fault.note)
                    turns[current].warm_up(memory=pair == 0)
                    if core is None:
                        turns[current].crew.pause(solver)
                    else:  # cores differ in speed from moment to moment, so both sides use the same one
                        turns[current].crew.pin(solver, core)
                loops, samples = alternate([partial(timed, index) for index in turns], self._order)
                for current, turn in turns.items():
                    pools = turn.crew.rest(solver)
                    for sink in self.sinks[current : current + 1]:
                        sink.add_pools(pools)
            except Fault as fault:
                self._save(current, [turns.pop(current).failure(fault)])
                continue
            for (index, turn), own in zip(turns.items(), samples, strict=True):
                self._save(index, [turn.measurement(loops, seconds) for seconds in own])
            return samples
        return []

    def _blank(self, index: int, solver: str, case: Case, pair: int) -> Measurement:
        return replace(blank_measurement(self.plan, solver, case, pair), software=self.survey.software[index])

    def _save(self, index: int, measurements: list[Measurement]) -> None:
        self._measured[index].extend(measurements)
        if self.sinks:
            self.sinks[index].add(measurements)

    def _comparisons(self, tests: dict[tuple[str, Case], SequentialTest]) -> list[Comparison]:
        base, new = (
            {(row["solver"], row["case"]): row for row in rows_of([Run("", as_table(measured))])}
            for measured in self._measured
        )
        comparisons = []
        for key, test in tests.items():
            timing = test.result() if is_timed(base[key]) and is_timed(new[key]) else None
            comparison = compare_rows(base[key], new[key], test.tolerance, timing)
            if comparison.verdict is Verdict.INCONCLUSIVE:
                comparison = replace(comparison, reason="too noisy to tell; raise --budget or --tolerance")
            comparisons.append(comparison)
        return comparisons
