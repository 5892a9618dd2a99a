"""A whole gate with its measurements saved, and the gate's check of itself."""

from contextlib import ExitStack
from pathlib import Path

from lsqbench.analysis.verdicts import Outcome, SelfCheck
from lsqbench.bench.gate.imports import survey
from lsqbench.bench.gate.trees import make_sides
from lsqbench.bench.schedules.pairs import Gate
from lsqbench.bench.schedules.rounds import Progress
from lsqbench.bench.sweeps.description import describe
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.results.store import open_store, require_free


def run_gate(
    plan: Plan, base: str | None, new: Path | None, base_python: str | None, budget: float, folder: Path,
    progress: Progress,
) -> Outcome:  # fmt: skip
    """Each side is saved as a run of its own, in base/ and new/, with the pair as the round."""
    for name in ("base", "new"):
        require_free(folder / name, resumable=False)
    with Workspace() as workspace, ExitStack() as stack:
        sides = make_sides(workspace, plan.sweep, base, new, base_python)
        found, stores = survey(workspace, sides, plan.sweep), []
        for side, loaded in zip(sides, found.loaded, strict=True):
            description = describe(plan)
            description.update(git_commit=side.commit, sources={})
            if side.name == "base" and base_python:
                description["environment"] = {"machine": loaded.machine, **loaded.versions}
            stores.append(stack.enter_context(open_store(folder / side.name, description)))
        return Gate(plan, workspace, sides, found, budget, progress, tuple(stores)).run()


def self_check(plan: Plan, tree: Path | None, budget: float, trials: int, progress: Progress) -> SelfCheck:
    """Gates on identical code, in turn with gates in which one solver is slowed by its tolerance."""
    solvers = plan.sweep.solvers
    outcomes: list[Outcome] = []

    def report(share: float, activity: str) -> None:
        progress((len(outcomes) + share) / (2 * trials), f"gate {len(outcomes) + 1} of {2 * trials}, {activity}")

    with Workspace() as workspace:
        sides = make_sides(workspace, plan.sweep, None, tree, None)
        found = survey(workspace, sides, plan.sweep)
        for trial in range(trials):
            for slowed in (None, solvers[trial % len(solvers)]):
                outcomes.append(Gate(plan, workspace, sides, found, budget, report, slowed=slowed).run())
    return SelfCheck(identical=outcomes[::2], slowed=outcomes[1::2])
