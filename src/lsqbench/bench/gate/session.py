"""A whole gate with its measurements saved, and the gate's check of itself."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from lsqbench.analysis.verdicts import Outcome, SelfCheck, with_useless_additions_failing
from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.engine.preflight import require_solvers
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.gate.imports import Imports
from lsqbench.bench.gate.trees import Tree, make_trees
from lsqbench.bench.schedules.pairs import Pairs
from lsqbench.bench.schedules.progress import Progress
from lsqbench.bench.sweeps.description import describe
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.errors import InputError
from lsqbench.records.units import count
from lsqbench.results.store import open_store, require_free

DEFAULT_SWEEP = {
    "name": "gate",
    "solvers": ("cholesky", "qr", "svd"),
    "grid": [{"samples": (2000,), "features": (20, 100)}],
}


def run_gate(
    plan: Plan, base: str | None, new: Path | None, base_python: str | None, budget: float, folder: Path,
    progress: Progress,
) -> Outcome:  # fmt: skip
    """Each side is saved as a run of its own, in base/ and new/, with the pair as the round."""
    for name in ("base", "new"):
        require_free(folder / name, resumable=False)
    solvers = {solver.name: solver for solver in plan.sweep.solvers}
    with Workspace() as workspace, ExitStack() as stack:
        engine, trees = Engine(plan, workspace), make_trees(workspace, plan.sweep.solvers, base, new, base_python)
        imports, libraries = _check(engine, trees)
        sinks = []
        for tree, own in zip(trees, libraries, strict=True):
            description = replace(describe(plan), git_commit=tree.commit, sources={})
            if tree.name == "base" and base_python:
                description.environment = {"libraries": own}
            sinks.append(stack.enter_context(open_store(folder / tree.name, description)).add)
        start, environments = time.monotonic(), (trees[0].environment, trees[1].environment)
        pairs = Pairs(engine, environments, budget, progress, tuple(sinks), after_first_calls=imports.record)
        comparisons = [imports.judged(solvers[each.solver], each) for each in pairs.run()]
    remarks = [f"{tree.name.capitalize()}: {tree.origin}, {own}." for tree, own in zip(trees, libraries, strict=True)]
    if installed := [name for name, solver in solvers.items() if imports.is_installed_code(solver)]:
        remarks.append(f"Both sides ran the same installed code for: {', '.join(installed)}.")
    remarks.append(f"Measured in {count(pairs.pairs, 'pair')} of processes, {time.monotonic() - start:.0f} s.")
    return Outcome(with_useless_additions_failing(comparisons), tuple(remarks))


def self_check(plan: Plan, tree: Path | None, budget: float, trials: int, progress: Progress) -> SelfCheck:
    """Gates on identical code, in turn with gates in which one solver is slowed by its tolerance."""
    solvers = plan.sweep.solvers
    outcomes: list[Outcome] = []

    def report(share: float, activity: str) -> None:
        progress((len(outcomes) + share) / (2 * trials), f"gate {len(outcomes) + 1} of {2 * trials}, {activity}")

    with Workspace() as workspace:
        engine, (base, new) = Engine(plan, workspace), make_trees(workspace, solvers, None, tree, None)
        _check(engine, (base, new))
        for trial in range(trials):
            for slowed in (None, solvers[trial % len(solvers)]):
                outcomes.append(
                    Outcome(Pairs(engine, (base.environment, new.environment), budget, report, slowed=slowed).run())
                )
    return SelfCheck(identical=outcomes[::2], slowed=outcomes[1::2])


def _check(engine: Engine, trees: tuple[Tree, Tree]) -> tuple[Imports, list[str]]:
    """Refuses what cannot be gated, before anything is saved. Also describes each side's libraries."""
    sweep, imports = engine.plan.sweep, Imports(*trees)
    if sweep.env:
        raise InputError("a gate's two sides are its environments, so it takes no [env]; use --base-python.")
    environments = [tree.environment for tree in trees]
    contenders = [Contender(solver, each) for solver in sweep.solvers for each in environments]
    with engine.round(0, 1, contenders) as round_:
        require_solvers(sweep.solvers, environments, round_.workers)
        for contender in contenders:
            imports.record(contender, round_.workers)
        for solver in sweep.solvers:
            engine.barred |= imports.absentees(solver)
        return imports, [engine.libraries.summary(each, round_.workers) for each in environments]
