"""The live gate: pairs of fresh processes, until every case has a verdict or the budget is spent."""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from statistics import median

from threadpoolctl import threadpool_limits

from lsqbench.analysis.evidence import Evidence
from lsqbench.analysis.ranking import grouped
from lsqbench.analysis.sequential import FIRST_LOOK, SequentialTest
from lsqbench.analysis.verdicts import (
    Comparison,
    Outcome,
    Verdict,
    compare,
    memory_rose,
    with_useless_additions_failing,
)
from lsqbench.bench.engine.sampling import Sample
from lsqbench.bench.engine.turn import Turn
from lsqbench.bench.gate.duel import TURN_SECONDS, alternate, log_ratios
from lsqbench.bench.gate.imports import Survey
from lsqbench.bench.gate.trees import Side, started
from lsqbench.bench.host import machine
from lsqbench.bench.schedules.rounds import Progress, Sink, blank_measurement, no_progress, obstacle
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.case import Case
from lsqbench.records.measurement import Measurement, Status
from lsqbench.records.units import count

DEFAULT_TOLERANCE = 0.1
DEFAULT_SWEEP = {
    "name": "gate",
    "solvers": ("cholesky", "qr", "svd"),
    "grid": [{"samples": (2000,), "features": (20, 100)}],
}
_LEAST_PAIRS = 3  # measured whatever the budget
_PAIRS_TO_PROVE_A_FAILURE = 6

Key = tuple[str, Case]


@dataclass
class _Contest:
    """One solver on one case: each side's measurements, and the test on their times."""

    test: SequentialTest
    measured: tuple[list[Measurement], list[Measurement]] = field(default_factory=lambda: ([], []))
    base_seconds: list[float] = field(default_factory=list)  # of the paired turns, disturbed or not
    pairs: int = 0

    def comparison(self) -> Comparison:
        base, new = (Evidence.of([each.flat() for each in side]) for side in self.measured)
        base = replace(base, seconds=median(self.base_seconds)) if self.base_seconds else base
        comparison = compare(base, new, self.test.tolerance, self.test.result())
        if comparison.verdict is Verdict.INCONCLUSIVE:
            return replace(
                comparison, reason=f"{comparison.reason or 'too noisy to tell'}; raise --budget or --tolerance"
            )
        return comparison

    def is_settled(self) -> bool:
        base, new = ({each.status for each in side} for side in self.measured)
        if Status.OK not in base:  # there is no time to compare with; only make sure that this was no accident
            return self.pairs >= _LEAST_PAIRS or bool(base & {Status.SKIPPED, Status.TIMEOUT})
        if not self.test.is_open:
            return self.comparison().verdict is not Verdict.INCONCLUSIVE
        enough = _LEAST_PAIRS - 1 if Status.TIMEOUT in new else _PAIRS_TO_PROVE_A_FAILURE
        return new != {Status.OK} and self.pairs >= enough and self.comparison().verdict is Verdict.REGRESSED

    @property
    def doubts_memory(self) -> bool:
        """It is measured in the first pair, and again for as long as it seems to have risen."""
        base, new = ([each.peak_bytes for each in side if each.peak_bytes is not None] for side in self.measured)
        return not (base and new) or memory_rose(max(base), min(new))


@dataclass
class Gate:
    plan: Plan
    workspace: Workspace
    sides: tuple[Side, Side]
    survey: Survey
    budget: float
    progress: Progress = no_progress
    sinks: tuple[Sink, ...] = ()  # one for each side
    slowed: str | None = None  # for the self-check: the solver whose new side is slowed by its tolerance
    _open: dict[Key, _Contest] = field(default_factory=dict)
    _order: Random = field(default_factory=Random)

    def run(self) -> Outcome:
        sweep, start = self.plan.sweep, time.monotonic()
        self._memory = sweep.max_memory or machine.usable_memory()
        keys = [(solver, case) for case in self.plan.cases for solver in sweep.solvers]
        first_look = max(_LEAST_PAIRS, sweep.repeats or FIRST_LOOK)
        tolerances = {key: sweep.tolerance_for(*key, DEFAULT_TOLERANCE) for key in keys}
        contests = {key: _Contest(SequentialTest(tolerances[key], len(keys), first_look)) for key in keys}
        self._open = dict(contests)
        pair, last = 0, 0.0
        while self._open and (pair < _LEAST_PAIRS or time.monotonic() + last < start + self.budget):
            began = time.monotonic()
            self.progress(min(1, (began - start) / self.budget), f"pair {pair + 1}, {len(self._open)} undecided")
            for threads in sorted({case.threads for _, case in self._open}):
                self._run_pair(pair, threads)
            pair, last = pair + 1, time.monotonic() - began
        effort = f"Measured in {count(pair, 'pair')} of processes, {time.monotonic() - start:.0f} s."
        comparisons = [self._surveyed(contest.comparison()) for contest in contests.values()]
        return Outcome(with_useless_additions_failing(comparisons), (*self.survey.remarks, effort))

    def _run_pair(self, pair: int, threads: int) -> None:
        by_case = grouped((key for key in self._open if key[1].threads == threads), lambda key: key[1])
        needed = list(dict.fromkeys(solver for keys in by_case.values() for solver, _ in keys))
        with started(self.workspace, self.sides, needed, threads, self.plan.sweep.timeout) as groups:
            core = machine.quietest_core() if threads == 1 else None
            for case, keys in by_case.items():
                solvers = [solver for solver, _ in keys if not self._skips(solver, case)]
                if solvers:
                    self._run_case(groups, case, self._order.sample(solvers, len(solvers)), pair, core)

    def _skips(self, solver: str, case: Case) -> bool:
        if reason := obstacle(solver, case, self._memory - estimates.input_bytes(case)):
            for index in (0, 1):
                self._save(index, [replace(self._blank(index, solver, case, 0), status=Status.SKIPPED, note=reason)])
            del self._open[solver, case]
        return bool(reason)

    def _run_case(self, groups: list[Workers], case: Case, solvers: list[str], pair: int, core: int | None) -> None:
        problem = self.plan.problem(case)
        files, memory = self.workspace.save(problem), self._memory - estimates.held_bytes(case)
        with threadpool_limits(1):
            for solver in solvers:
                contest = self._open[solver, case]
                turns = {
                    index: Turn(workers, problem, files, self._blank(index, solver, case, pair), memory)
                    for index, workers in enumerate(groups)
                }
                turns[1].slowdown = contest.test.tolerance * (solver == self.slowed)
                if paired := self._duel(turns, contest.doubts_memory, core):
                    contest.test.add(*log_ratios(paired))
                contest.base_seconds += [base.seconds for base, _ in paired]
                contest.pairs += 1
                if contest.is_settled() or self._has_nothing_to_gain(solver, contest, paired):
                    del self._open[solver, case]
        for workers in groups:
            workers.clear()
        for file in files:
            file.unlink()

    def _has_nothing_to_gain(self, solver: str, contest: _Contest, paired: list[list[Sample]]) -> bool:
        patience, call = self.plan.sweep.patience, max((each.seconds for turn in paired for each in turn), default=0)
        out_of_patience = patience is not None and contest.pairs >= _LEAST_PAIRS and contest.pairs * call > patience
        return out_of_patience or solver in self.survey.same_code

    def _duel(self, turns: dict[int, Turn], memory: bool, core: int | None) -> list[list[Sample]]:
        """The turns that both sides finished. Where one fails, the other is still measured."""
        solver, current = turns[0].blank.solver, 0
        samples: dict[int, list[Sample]] = {index: [] for index in turns}
        paired: list[list[Sample]] = []

        def timed(index: int, loops: int) -> Sample:
            nonlocal current
            current = index
            sample = turns[index].time_loops(loops)
            if core is None:  # or its threads would spin through the other side's turn
                turns[index].workers.pause(solver)
            return sample

        while turns:
            try:
                for current in self._order.sample(list(turns), len(turns)):
                    if fault := self.survey.loaded[current].faults.get(solver):
                        raise fault
                    turns[current].warm_up(memory)
                    if core is None:
                        turns[current].workers.pause(solver)
                    else:  # cores differ in speed from moment to moment, so both sides use the same one
                        turns[current].workers.pin(solver, core)
                timers = [partial(timed, index) for index in turns]
                for turn in alternate(timers, self._order, self.plan.sweep.sample_seconds or TURN_SECONDS):
                    paired += [turn] * (len(turn) == 2)
                    for index, sample in zip(turns, turn, strict=True):
                        samples[index].append(sample)
                for current in list(turns):
                    pools = turns[current].workers.rest(solver)
                    for sink in self.sinks[current : current + 1]:
                        sink.add_pools(pools)
                    self._save(current, turns.pop(current).measurements(samples[current]))
            except Fault as fault:
                failed = turns.pop(current)
                self._save(current, [*failed.measurements(samples[current]), failed.failure(fault)])
        return paired

    def _blank(self, index: int, solver: str, case: Case, pair: int) -> Measurement:
        loaded = self.survey.loaded[index]
        return replace(
            blank_measurement(self.plan, solver, case, pair), machine=loaded.machine, software=loaded.software
        )

    def _save(self, index: int, measurements: list[Measurement]) -> None:
        self._open[measurements[0].solver, measurements[0].case].measured[index].extend(measurements)
        if self.sinks:
            self.sinks[index].add(measurements)

    def _surveyed(self, comparison: Comparison) -> Comparison:
        """Whatever was measured, the verdict cannot be better than what the two sides had loaded."""
        unfair = self.survey.unfair.get(comparison.solver)
        reason = unfair or self.survey.same_code.get(comparison.solver)
        if not reason or (unfair and comparison.verdict is Verdict.REGRESSED):
            return comparison
        return replace(comparison, verdict=Verdict.INCOMPARABLE, reason=reason, timing=None, blocks_pass=bool(unfair))
