"""A whole gate with its measurements saved, and the gate's check of itself."""

import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from lsqbench.analysis.verdicts import Comparison, Outcome, SelfCheck, Verdict, with_useless_additions_failing
from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.engine.preflight import require_solvers
from lsqbench.bench.environments.environment import Contender, Environment
from lsqbench.bench.gate.imports import Imports
from lsqbench.bench.gate.profiling import profile
from lsqbench.bench.gate.suite import Suite
from lsqbench.bench.gate.trees import Sides, Tree
from lsqbench.bench.schedules.pairs import Pairs
from lsqbench.bench.schedules.progress import Progress
from lsqbench.bench.sweeps.description import describe
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.profile import Profile
from lsqbench.records.units import count
from lsqbench.results.store import open_store, require_free


def run_gate(plan: Plan, sides: Sides, budget: float, folder: Path, progress: Progress) -> Outcome:
    """Each side is saved as a run of its own, in base/ and new/, with the pair as the round."""
    for name in ("base", "new"):
        require_free(folder / name, resumable=False)
    with Workspace() as workspace:
        gate = _Gate.checked(plan, sides, workspace)
        with ExitStack() as stack:
            sinks = []
            for tree, own in zip(gate.trees, gate.libraries, strict=True):
                description = replace(describe(gate.engine.plan), git_commit=tree.commit, sources={})
                if tree.name == "base" and sides.base_python:
                    description.environment = {"libraries": own}
                sinks.append(stack.enter_context(open_store(folder / tree.name, description)).add)
            pairs = Pairs(gate.engine, gate.environments, budget, progress, tuple(sinks), None, gate.imports.record)
            start = time.monotonic()
            comparisons = with_useless_additions_failing(list(map(gate.judged, pairs.run())))
            effort = f"Measured in {count(pairs.pairs, 'pair')} of processes, {time.monotonic() - start:.0f} s."
        return Outcome(comparisons, (*gate.remarks(), effort), profile=gate.worst_profile(comparisons, progress))


def self_check(plan: Plan, sides: Sides, budget: float, trials: int, progress: Progress) -> SelfCheck:
    """Gates on identical code, in turn with gates in which one solver is slowed by its tolerance."""
    outcomes: list[Outcome] = []

    def report(share: float, activity: str) -> None:
        progress((len(outcomes) + share) / (2 * trials), f"gate {len(outcomes) + 1} of {2 * trials}, {activity}")

    with Workspace() as workspace:
        gate = _Gate.checked(plan, sides, workspace)
        solvers = gate.engine.plan.sweep.solvers
        for trial in range(trials):
            for slowed in (None, solvers[trial % len(solvers)]):
                outcomes.append(Outcome(Pairs(gate.engine, gate.environments, budget, report, slowed=slowed).run()))
    return SelfCheck(identical=outcomes[::2], slowed=outcomes[1::2])


@dataclass(frozen=True)
class _Gate:
    engine: Engine
    imports: Imports
    libraries: list[str]  # of each side
    suite: Suite | None

    @classmethod
    def checked(cls, plan: Plan, sides: Sides, workspace: Workspace) -> "_Gate":
        """Refuses what cannot be gated, before anything is saved."""
        trees, base, new = sides.trees(workspace, plan.sweep)
        suite = Suite.of(trees, base, new, Engine(plan, workspace)) if plan.sweep.pytest else None
        if suite:
            plan, base, new = plan.with_solvers(suite.tests), suite.base, suite.new
        engine, imports, solvers = Engine(plan, workspace), Imports(base, new), plan.sweep.solvers
        environments = [base.environment, new.environment]
        contenders = [Contender(solver, each) for solver in solvers for each in environments]
        with engine.round(0, plan.cases[0].threads, contenders, keep=True) as round_:
            if not suite:
                require_solvers(solvers, environments, round_.workers)
            imports.record(contenders, round_.workers)
            for solver in solvers:
                round_.bar(imports.absentees(solver))
            return cls(engine, imports, [engine.libraries.summary(e, round_.workers) for e in environments], suite)

    @property
    def trees(self) -> tuple[Tree, Tree]:
        return self.imports.base, self.imports.new

    @property
    def environments(self) -> tuple[Environment, Environment]:
        return self.imports.base.environment, self.imports.new.environment

    def judged(self, comparison: Comparison) -> Comparison:
        comparison = self.suite.judged(comparison) if self.suite else comparison
        return self.imports.judged(self.engine.plan.solver(comparison.solver), comparison)

    def remarks(self) -> list[str]:
        sides = zip(self.trees, self.libraries, strict=True)
        remarks = [f"{tree.name.capitalize()}: {tree.origin}, {own}." for tree, own in sides]
        if self.suite:
            return remarks + self.suite.remarks
        installed = [each.name for each in self.engine.plan.sweep.solvers if self.imports.is_installed_code(each)]
        return remarks + [f"Both sides ran the same installed code for: {', '.join(installed)}."] * bool(installed)

    def worst_profile(self, comparisons: list[Comparison], progress: Progress) -> Profile | None:
        for each in Outcome(comparisons).worst_first:
            seconds, works = each.seconds[0], each.new and each.new.is_ever_right
            if seconds and works and each.timing and each.timing.verdict in (Verdict.REGRESSED, Verdict.SLOWER):
                progress(1, f"profiling {each.solver}")
                solver = self.engine.plan.solver(each.solver)
                return profile(self.engine, self.trees, solver, each.case, seconds, each.timing)
        return None
