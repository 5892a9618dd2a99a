"""The solvers and cases of a sweep, as parameters for pytest-benchmark."""

import io
import time
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from lsqbench.bench.engine.disturbance import Condition, Monitor
from lsqbench.bench.host import machine
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.sweep import make_sweep
from lsqbench.bench.workers.program import libraries
from lsqbench.bench.workers.program.calls import Calls
from lsqbench.bench.workers.program.inputs import Inputs
from lsqbench.bench.workers.program.storage import as_saved
from lsqbench.bench.workers.program.waiting import waiting
from lsqbench.problems.scoring import Score
from lsqbench.records.case import Case, varying
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Measurement, Status
from lsqbench.results.pytest_benchmark import IS_DISTURBED, extra_info
from lsqbench.solvers import loading
from lsqbench.solvers.contract import Function, NotApplicable
from lsqbench.solvers.front import function_of
from lsqbench.solvers.solver import Solver

_SECONDS, _LEAST_CALLS, _MOST_CALLS = 0.5, 5, 20_000
_PROBES = 10


@dataclass(frozen=True, repr=False)
class Benchmark:
    source: Solver
    case: Case
    plan: Plan
    label: str

    def __repr__(self) -> str:
        return self.label

    @property
    def solver(self) -> str:
        return self.source.name

    def run(self, benchmark: Any, solve: Function | None = None) -> None:
        """Time the solver, or `solve` in its place, store its accuracy, and assert that it is enough."""
        import pytest

        if solve is None and self.source.facts.missing:
            pytest.skip(self.source.facts.missing)
        problem = self.plan.problem(self.case)
        function = loading.adapted(
            solve or function_of(self.source), problem.X, bool(solve) or self.source.facts.takes_sparse
        )
        calls = Calls(function, Inputs(problem.X.copy(), problem.y.copy()), loading)
        benchmark.group = self.case.label(("problem", *varying(self.plan.cases)))
        with threadpool_limits(self.case.threads):
            try:
                _warm_up(calls, probe=solve is not None or not self.source.facts.is_trusted)
            except NotApplicable as reason:
                pytest.skip(str(reason))
            _, condition = Monitor(self.case.threads).watch(lambda: _time(benchmark, calls))
        score = problem.worst(calls.new_answers())
        originals = as_saved(problem.X, problem.y)
        if calls.inputs.changed(lambda name: io.BytesIO(originals[name].tobytes()).read):
            score = replace(score, status=Status.WRONG, note="it changed its input")
        row = self._row(self.solver if solve is None else getattr(solve, "__name__", self.solver), score)
        benchmark.extra_info.update(extra_info(row), **{IS_DISTURBED: condition is not Condition.CLEAN})
        assert score.status is Status.OK, score.note
        needed = self.plan.sweep.digits_needed(self.case)
        assert (score.digits or 0) >= needed, f"{score.digits} digits, but {needed:g} are needed"

    def _row(self, name: str, score: Score) -> Measurement:
        where = str(machine.environment()["machine"]), machine.software(libraries.versions([*libraries.CORE]))
        return Measurement(name, self.case, *where, min_digits=self.plan.sweep.digits_needed(self.case), **vars(score))


def _warm_up(calls: Calls, probe: bool) -> None:
    calls.renew(original=True)
    calls.call()  # compiling stays outside the timer
    if probe:
        calls.probe(_PROBES)


def _time(benchmark: Any, calls: Calls) -> dict[str, Any]:
    """Each of pytest-benchmark's rounds is one cold call. Its answer is put by when the next is set up."""
    answers: list[Any] = []

    def set_up() -> None:
        while answers:
            calls.keep(answers.pop())
        calls.renew()

    set_up()
    start = time.perf_counter()
    calls.loop(2)
    rounds = int(min(max(2 * _SECONDS / (time.perf_counter() - start), _LEAST_CALLS), _MOST_CALLS))
    usage: dict[str, Any] = {"used": 0.0}
    with waiting(usage):
        benchmark.pedantic(lambda: answers.append(calls.solve()), setup=set_up, rounds=rounds)
    set_up()
    return usage


def benchmarks(sweep: str | PathLike[str] | None = None, **options: Any) -> list[Benchmark]:
    """One for each solver and case of a sweep file or options. No problem is generated until it runs."""
    plan = Plan.of(make_sweep(Path(sweep) if sweep else None, options), default_threads=1)
    if plan.sweep.env:
        raise InputError("a pytest benchmark runs in pytest's own process, so it takes no environments.")
    shown = ("problem", *varying(plan.cases))

    def label(solver: Solver, case: Case) -> str:
        return f"{solver.name}-{case.label(shown).replace(' × ', 'x').replace(',', '').replace(' ', '-')}"

    return [Benchmark(s, case, plan, label(s, case)) for case in plan.cases for s in plan.sweep.solvers]
