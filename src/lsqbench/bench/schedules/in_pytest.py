"""The solvers and cases of a sweep, as parameters for pytest-benchmark."""

import io
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from lsqbench.bench.engine.disturbance import Condition, Monitor
from lsqbench.bench.schedules.rounds import blank_measurement
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.bench.workers.program.calls import Calls, as_array
from lsqbench.bench.workers.program.inputs import Inputs
from lsqbench.bench.workers.program.waiting import waiting
from lsqbench.records.case import Case, varying
from lsqbench.records.measurement import Status
from lsqbench.results.pytest_benchmark import IS_DISTURBED, extra_info
from lsqbench.solvers.contract import Function, NotApplicable
from lsqbench.solvers.front import function_named
from lsqbench.solvers.registry import BACKENDS

_SECONDS, _LEAST_CALLS, _MOST_CALLS = 0.5, 5, 20_000


@dataclass(frozen=True, repr=False)
class Benchmark:
    solver: str
    case: Case
    plan: Plan
    label: str

    def __repr__(self) -> str:
        return self.label

    def run(self, benchmark: Any, solve: Function | None = None) -> None:
        """Time the solver, or `solve` in its place, store its accuracy, and assert that it is enough."""
        import pytest

        if solve is None and self.solver in BACKENDS and BACKENDS[self.solver].missing:
            pytest.skip(BACKENDS[self.solver].missing)
        function = solve or function_named(self.plan.sweep.located(self.solver))
        problem = self.plan.problem(self.case)
        calls = Calls(function, Inputs(problem.X.copy(), problem.y.copy()))
        benchmark.group = self.case.label(("problem", *varying(self.plan.cases)))
        with threadpool_limits(self.case.threads):
            try:
                _warm_up(calls, probe=solve is not None or self.solver not in BACKENDS)
            except NotApplicable as reason:
                pytest.skip(str(reason))
            _, condition = Monitor(self.case.threads).watch(lambda: _time(benchmark, function, calls))
        score = problem.worst(calls.new_answers())
        originals = {"X": problem.X, "y": problem.y}
        if calls.inputs.changed(lambda name, _: io.BytesIO(originals[name].tobytes()).read):
            score = replace(score, status=Status.WRONG, note="it changed its input")
        name = self.solver if solve is None else getattr(solve, "__name__", self.solver)
        row = replace(blank_measurement(self.plan, name, self.case, 0), **vars(score))
        benchmark.extra_info.update(extra_info(row.flat()), **{IS_DISTURBED: condition is not Condition.CLEAN})
        assert score.status is Status.OK, score.note
        needed = self.plan.sweep.digits_needed(self.case)
        assert (score.digits or 0) >= needed, f"{score.digits} digits, but {needed:g} are needed"


def _warm_up(calls: Calls, probe: bool) -> None:
    calls.call()  # compiling stays outside the timer
    if probe:
        calls.probe()


def _time(benchmark: Any, solve: Function, calls: Calls) -> dict[str, Any]:
    """Each of pytest-benchmark's rounds is one cold call. Its answer is put by when the next is set up."""
    results: list[Any] = []

    def set_up() -> None:
        while results:
            calls.keep(results.pop())
        calls.prepare()

    def call() -> None:
        results.append(as_array(solve(*calls.inputs.arguments)))

    set_up()
    rounds = int(min(max(_SECONDS / calls.call(), _LEAST_CALLS), _MOST_CALLS))
    usage: dict[str, Any] = {"used": 0.0}
    with waiting(usage):
        benchmark.pedantic(call, setup=set_up, rounds=rounds)
    set_up()
    return usage


def benchmarks(sweep: str | PathLike[str] | None = None, **options: Any) -> list[Benchmark]:
    """One for each solver and case of a sweep file or options. No problem is generated until it runs."""
    plan = Plan.of(make_sweep(Path(sweep) if sweep else None, options), default_threads=1)
    shown = ("problem", *varying(plan.cases))

    def label(solver: str, case: Case) -> str:
        return f"{solver}-{case.label(shown).replace(' × ', 'x').replace(',', '').replace(' ', '-')}"

    return [Benchmark(s, case, plan, label(s, case)) for case in plan.cases for s in plan.sweep.solvers]
