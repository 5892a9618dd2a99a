"""Time and memory before anything is measured. They choose what to skip; they never enter a result."""

import time
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lsqbench.bench.host import machine
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import LONG_CALL_SECONDS, SAMPLES
from lsqbench.records.case import Case
from lsqbench.records.units import size
from lsqbench.solvers.solver import Solver, solver_named

_WORKER_START_SECONDS = 1.5
_TURN_OVERHEAD_SECONDS = 0.01
_GENERATING_READS = 60


@dataclass(frozen=True)
class Speed:
    """Per core. The defaults are a typical machine, for estimates that must be the same everywhere."""

    flops: float = 8e10
    bytes_per_second: float = 1.5e10

    @classmethod
    def measure(cls) -> "Speed":
        square, long = np.ones((700, 700)), np.ones(20_000_000)
        timings = []
        with threadpool_limits(1):
            for a in (square, long) * 3:
                start = time.perf_counter()
                a @ a
                timings.append(time.perf_counter() - start)
        return cls(2 * 700**3 / min(timings[::2]), long.nbytes / min(timings[1::2]))


TYPICAL = Speed()


def _shape(case: Case) -> tuple[int, int]:
    return case.samples + (case.features if case.ridge else 0), case.features + 1


def input_bytes(case: Case) -> float:
    rows, columns = _shape(case)
    return float(rows) * (columns + case.targets) * np.dtype(case.dtype).itemsize


def held_bytes(case: Case) -> float:
    """What the scoring side keeps while solvers run: the user's rows, and the solver's where they differ."""
    plain = case.dtype == "float64" and case.layout == "C" and not case.ridge and not case.weighted
    return 8.0 * case.samples * (case.features + 1 + 4 * case.targets) + (0 if plain else input_bytes(case))


def preparing_bytes(case: Case) -> float:
    """The peak while the problem is generated and its reference solved."""
    rows, columns = _shape(case)
    copies = 0.3 if case.problem == "regression" and rows > 1.2 * columns else 3
    return held_bytes(case) + 8.0 * (copies * rows * columns + 2 * min(rows, columns) ** 2)


def solver_bytes(solver: Solver, case: Case) -> float:
    """All that is in memory while the solver runs."""
    cost, (rows, columns) = solver.facts.cost, _shape(case)
    side = columns if cost.forms_gram else min(rows, columns)
    squares = cost.squares * side**2 * np.dtype(case.dtype).itemsize
    return held_bytes(case) + (1 + cost.copies) * input_bytes(case) + squares


def obstacle(solver: Solver, case: Case, memory: float) -> str:
    """Why this machine cannot run the solver on the case, or nothing."""
    if case.threads > machine.cores():
        return f"{case.threads} threads, but the machine has {machine.cores()} cores"
    needed = max(preparing_bytes(case), solver_bytes(solver, case))
    return f"needs about {size(needed)} of memory; the limit is {size(memory)}" if needed > memory else ""


def call_seconds(solver: Solver, case: Case, speed: Speed = TYPICAL) -> float:
    cost, (rows, columns) = solver.facts.cost, _shape(case)
    side = float(min(rows, columns))
    flops = (cost.gram_flops * rows * columns * side + cost.cubic_flops * side**3) * np.dtype(case.dtype).itemsize / 8
    reading = cost.reads * input_bytes(case) / speed.bytes_per_second
    return 3e-5 + (reading + flops / speed.flops) / case.threads**0.7


def turn_seconds(plan: Plan, call: float) -> float:
    if call > LONG_CALL_SECONDS:
        return min(call, plan.sweep.timeout)
    return _TURN_OVERHEAD_SECONDS + call + (SAMPLES + 1) * max(call, plan.sweep.sample_length)


def case_seconds(plan: Plan, case: Case, speed: Speed = TYPICAL, solvers: list[Solver] | None = None) -> float:
    """The rounds that every solver gets, in every environment, with the generating and the reference."""
    calls = [call_seconds(solver, case, speed) for solver in (plan.sweep.solvers if solvers is None else solvers)]
    rounds = [1 if call > plan.sweep.timeout else plan.sweep.rounds_for(call) for call in calls]
    generating = _GENERATING_READS * input_bytes(case) / speed.bytes_per_second * max(rounds, default=0)
    timing = sum(count * turn_seconds(plan, call) for count, call in zip(rounds, calls, strict=True))
    return (
        generating
        + 2 * call_seconds(solver_named("cholesky"), case, speed) * bool(calls)
        + timing * max(1, len(plan.sweep.env))
    )


def start_seconds(plan: Plan) -> float:
    return _WORKER_START_SECONDS * (1 + plan.sweep.rounds_for(0) * len({case.threads for case in plan.cases}))
