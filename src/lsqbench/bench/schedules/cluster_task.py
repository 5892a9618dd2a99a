"""What a Dask worker does with one case: the same rounds as a local run."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.environments.environment import Environment
from lsqbench.bench.host.lock import machine_lock
from lsqbench.bench.host.machine import usable_memory
from lsqbench.bench.schedules.rounds import Rounds, races_of
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.dataset import Dataset
from lsqbench.records.measurement import Measurement, Trial
from lsqbench.solvers.solver import Solver
from lsqbench.solvers.sources import backends_digest, files_to_send, source_of

_SAFE_SHARE = 0.75  # of a worker's memory limit


class OtherVersion(Exception):
    pass


@dataclass(frozen=True)
class SolverFiles:
    """A solver's source, with the files that it imports from beside it."""

    location: str
    files: dict[str, bytes]
    entry: str | None  # its own file, where it is named by path

    @classmethod
    def of(cls, solver: Solver) -> "SolverFiles":
        entry = Path(solver.location).resolve().relative_to(source_of(solver)[0]).as_posix() if solver.is_file else None
        return cls(solver.location, files_to_send(solver), entry)


def measure_case(
    plan: Plan, saved: list[Measurement], dataset: Dataset | None, sources: list[SolverFiles], backends: str
) -> list[Trial]:
    if backends_digest() != backends:
        raise OtherVersion
    # Dask sets this for its own sake; inherited, it would slow solvers that allocate.
    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
    trials: list[Trial] = []
    with machine_lock(), Workspace() as workspace:
        sweep = replace(plan.sweep, max_memory=int(min(plan.sweep.max_memory or usable_memory(), _room_in_worker())))
        plan = replace(plan, sweep=sweep, datasets={dataset.name: dataset} if dataset else {})
        roots, files = _unpack(sources, workspace)
        environments = [recipe.environment(say=lambda _: None) for recipe in sweep.env] or [Environment()]
        environments = [replace(each, folder=workspace.scratch, roots=roots, files=files) for each in environments]
        Rounds(Engine(plan, workspace), races_of(plan, environments, saved), trials.append).run()
    return trials


def _room_in_worker() -> float:
    """Dask pauses, and then kills, a worker that nears its memory limit."""
    from distributed import get_worker

    limit = get_worker().memory_manager.memory_limit
    return max(1, _SAFE_SHARE * limit - psutil.Process().memory_info().rss) if limit else math.inf


def _unpack(sources: list[SolverFiles], workspace: Workspace) -> tuple[tuple[Path, ...], dict[str, Path]]:
    """The folders to import from, and the copy of each solver's file."""
    roots, entries = [], {}
    for source in sources:
        root = workspace.new_path()
        for name, content in source.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        if source.entry:
            entries[source.location] = root / source.entry
        elif source.files:
            roots.append(root)
    return tuple(roots), entries
