"""What a whole plan should cost on this machine, for a dry run and for the study's opening line."""

from dataclasses import dataclass

from lsqbench.bench.host import machine
from lsqbench.bench.sweeps import estimates
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.records.case import Case

_INTERPRETERS_BYTES = 4e8


@dataclass(frozen=True)
class CaseForecast:
    case: Case
    seconds: float
    peak_bytes: float
    skipped: list[str]


@dataclass(frozen=True)
class Forecast:
    cases: list[CaseForecast]
    seconds: float
    peak_bytes: float


def forecast(plan: Plan, speed: estimates.Speed | None = None, skip_slow: bool = False) -> Forecast:
    speed, sweep = speed or estimates.Speed.measure(), plan.sweep
    memory, cases = sweep.max_memory or machine.usable_memory(), []
    for case in plan.cases:
        slow = [s for s in sweep.solvers if skip_slow and estimates.call_seconds(s, case, speed) > sweep.timeout]
        absent = [solver for solver in sweep.solvers if solver.facts.missing and not sweep.env]
        skipped = [s for s in sweep.solvers if s in slow + absent or estimates.obstacle(s, case, memory)]
        running = [solver for solver in sweep.solvers if solver not in skipped]
        peak = max([estimates.preparing_bytes(case), *(estimates.solver_bytes(s, case) for s in running)])
        seconds = estimates.case_seconds(plan, case, speed, running)
        cases.append(CaseForecast(case, seconds, peak + _INTERPRETERS_BYTES, [each.name for each in skipped]))
    peak = max((each.peak_bytes for each in cases if each.seconds), default=0.0)
    return Forecast(cases, estimates.start_seconds(plan) + sum(each.seconds for each in cases), peak)
