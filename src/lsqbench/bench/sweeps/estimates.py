"""Time and memory before anything is measured. They choose what to skip; they never enter a result."""

import time
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lsqbench.bench.host import machine
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import LONG_CALL_SECONDS, SAMPLES
from lsqbench.problems.families import ONE_HOT_ENTRIES
from lsqbench.records.case import Case
from lsqbench.records.units import size
from lsqbench.solvers.solver import Solver, solver_named

_WORKER_START_SECONDS = 1.5
_TURN_OVERHEAD_SECONDS = 0.01
_GENERATING_READS, _SPARSE_READS = 60, 200
_BYTES_FOR_A_PROBLEM = 2000  # of a batch: its records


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


def _is_born_sparse(case: Case) -> bool:
    return case.problem == "one-hot" or case.density is not None


def _entries(case: Case) -> float:
    """Of X that are not zero."""
    in_a_row = ONE_HOT_ENTRIES if case.problem == "one-hot" else 1 + case.features * (case.density or 1)
    return float(case.samples * min(in_a_row, case.features + 1) + case.features * bool(case.ridge))


def _dense_bytes(case: Case, itemsize: int | None = None) -> float:
    rows, columns = _shape(case)
    return float(rows) * (columns + case.targets) * (itemsize or np.dtype(case.dtype).itemsize)


def _sparse_bytes(case: Case, itemsize: int | None = None) -> float:
    itemsize = itemsize or np.dtype(case.dtype).itemsize
    return _entries(case) * (itemsize + 4) + _shape(case)[0] * (4 + case.targets * itemsize)


def input_bytes(case: Case) -> float:
    return _sparse_bytes(case) if case.layout == "csr" else _dense_bytes(case) * case.batch


def held_bytes(case: Case) -> float:
    """What the scoring side keeps while solvers run: the user's rows, and the solver's where they differ."""
    own, layout = (_sparse_bytes(case, 8), "csr") if _is_born_sparse(case) else (_dense_bytes(case, 8), "C")
    plain = (case.dtype, case.layout, case.batch) == ("float64", layout, 1) and not (case.ridge or case.weighted)
    each = own + 24.0 * case.samples * case.targets + _BYTES_FOR_A_PROBLEM * (case.batch > 1)
    return each * case.batch + (0 if plain else input_bytes(case))


def preparing_bytes(case: Case) -> float:
    """The peak while the problem is generated and its reference solved."""
    rows, columns = _shape(case)
    if _is_born_sparse(case):
        return held_bytes(case) + 4 * _sparse_bytes(case, 8) + _sparse_workspace(case)
    copies = 0.3 if case.problem == "regression" and rows > 1.2 * columns else 3
    return held_bytes(case) + 8.0 * (copies * rows * columns + 2 * min(rows, columns) ** 2)


def _sparse_workspace(case: Case) -> float:
    """A Gram matrix where that is cheap, and otherwise a few vectors."""
    columns = case.features + 1
    return 24.0 * min(columns, 2000) ** 2 + 200.0 * columns * case.targets


def solver_bytes(solver: Solver, case: Case) -> float:
    """All that is in memory while the solver runs."""
    cost, (rows, columns) = solver.facts.cost, _shape(case)
    given = held_bytes(case) + input_bytes(case)
    if case.layout == "csr" and solver.facts.takes_sparse:
        return given + min(cost.copies, 2) * input_bytes(case) + bool(cost.squares) * _sparse_workspace(case)
    side = columns if cost.forms_gram else min(rows, columns)
    squares = cost.squares * side**2 * np.dtype(case.dtype).itemsize
    return given + (cost.copies + (case.layout == "csr")) * _dense_bytes(case) + squares


def obstacle(solver: Solver, case: Case, memory: float) -> str:
    """Why this machine cannot run the solver on the case, or nothing."""
    if case.threads > machine.cores():
        return f"{case.threads} threads, but the machine has {machine.cores()} cores"
    needed = max(preparing_bytes(case), solver_bytes(solver, case))
    why = " with a dense copy of X" * (case.layout == "csr" and not solver.facts.takes_sparse)
    return f"needs about {size(needed)} of memory{why}; the limit is {size(memory)}" if needed > memory else ""


def call_seconds(solver: Solver, case: Case, speed: Speed = TYPICAL) -> float:
    cost, (rows, columns) = solver.facts.cost, _shape(case)
    if case.layout == "csr" and solver.facts.takes_sparse:
        return 1e-3 + _SPARSE_READS * input_bytes(case) * case.targets / speed.bytes_per_second
    side = float(min(rows, columns))
    flops = (cost.gram_flops * rows * columns * side + cost.cubic_flops * side**3) * np.dtype(case.dtype).itemsize / 8
    reading = cost.reads * _dense_bytes(case) / speed.bytes_per_second
    return (3e-5 + (reading + flops / speed.flops) / case.threads**0.7) * case.batch


def turn_seconds(plan: Plan, call: float) -> float:
    if call > LONG_CALL_SECONDS:
        return min(call, plan.sweep.timeout)
    return _TURN_OVERHEAD_SECONDS + call + (SAMPLES + 1) * max(call, plan.sweep.sample_length)


def case_seconds(plan: Plan, case: Case, speed: Speed = TYPICAL, solvers: list[Solver] | None = None) -> float:
    """The rounds that every solver gets, in every environment, with the generating and the reference."""
    calls = [call_seconds(solver, case, speed) for solver in (plan.sweep.solvers if solvers is None else solvers)]
    rounds = [1 if call > plan.sweep.timeout else plan.sweep.rounds_for(call) for call in calls]
    generating = _GENERATING_READS * input_bytes(case) / speed.bytes_per_second * max(rounds, default=0)
    reference = solver_named("auto" if _is_born_sparse(case) else "cholesky")
    timing = sum(count * turn_seconds(plan, call) for count, call in zip(rounds, calls, strict=True))
    return generating + 2 * call_seconds(reference, case, speed) * bool(calls) + timing * max(1, len(plan.sweep.env))


def start_seconds(plan: Plan) -> float:
    return _WORKER_START_SECONDS * (1 + plan.sweep.rounds_for(0) * len({case.threads for case in plan.cases}))
