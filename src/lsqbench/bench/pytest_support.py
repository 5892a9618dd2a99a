"""The solvers and cases of a sweep, as parameters for pytest-benchmark."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from lsqbench.bench.plan import Plan
from lsqbench.bench.runner import blank_measurement
from lsqbench.bench.sweep import make_sweep
from lsqbench.results.pytest_benchmark import extra_info
from lsqbench.results.rows import Case, Status, varying
from lsqbench.solvers.contract import NotApplicable, Solver
from lsqbench.solvers.front import function_named
from lsqbench.solvers.registry import BACKENDS


@dataclass(frozen=True, repr=False)
class Benchmark:
    solver: str
    case: Case
    plan: Plan
    label: str

    def __repr__(self) -> str:
        return self.label

    def run(self, benchmark: Any, solve: Solver | None = None) -> None:
        """Time the solver, or `solve` in its place, store its accuracy, and assert that it is enough."""
        import pytest

        if solve is None and self.solver in BACKENDS and BACKENDS[self.solver].missing:
            pytest.skip(BACKENDS[self.solver].missing)
        function, problem = solve or function_named(self.solver), self.plan.problem(self.case)
        X, y = problem.X.copy(), problem.y.copy()
        benchmark.group = self.case.label(("problem", *varying(self.plan.cases)))
        with threadpool_limits(self.case.threads):
            try:
                function(X, y)  # compiling stays outside the timer
            except NotApplicable as reason:
                pytest.skip(str(reason))
            score = problem.score(benchmark(function, X, y))
        untouched = (problem.X == X).all() and (problem.y == y).all()
        score = score if untouched else replace(score, status=Status.WRONG, note="it changed its input")
        name = self.solver if solve is None else getattr(solve, "__name__", self.solver)
        row = replace(blank_measurement(self.plan, name, self.case, 0), **vars(score))
        benchmark.extra_info.update(extra_info(row.flat()))
        assert score.status is Status.OK, score.note
        needed = self.plan.sweep.digits_needed(self.case)
        assert (score.digits or 0) >= needed, f"{score.digits} digits, but {needed:g} are needed"


def benchmarks(sweep: str | PathLike[str] | None = None, **options: Any) -> list[Benchmark]:
    """One for each solver and case of a sweep file or options. No problem is generated until it runs."""
    plan = Plan.of(make_sweep(Path(sweep) if sweep else None, options), default_threads=1)
    shown = ("problem", *varying(plan.cases))

    def label(solver: str, case: Case) -> str:
        return f"{solver}-{case.label(shown).replace(' × ', 'x').replace(',', '').replace(' ', '-')}"

    return [Benchmark(s, case, plan, label(s, case)) for case in plan.cases for s in plan.sweep.solvers]
