"""What run.json says of a run."""

import hashlib
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lsqbench.bench.environments.git import commit_of
from lsqbench.bench.host.machine import environment
from lsqbench.bench.sweeps.plan import Plan
from lsqbench.bench.sweeps.settings import RUN
from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.records.privacy import short_path
from lsqbench.records.run import Description
from lsqbench.results.run import read_description
from lsqbench.solvers.sources import source_digest
from lsqbench.tables.options import TableOptions


def describe(plan: Plan, **extra_settings: Any) -> Description:
    unsaved = [plan.sweep.env, [solver.parameters for solver in plan.sweep.solvers]]
    return Description(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        git_commit=commit_of(Path.cwd(), "HEAD"),
        sweep=sweep_settings(plan.sweep) | extra_settings,
        environment=environment() | {"unsaved settings": short_digest(unsaved)},
        sources={solver.given: source_digest(solver) for solver in plan.sweep.solvers if solver.location},
        data=plan.data_digests(),
        remarks=plan.remarks,
    )


def short_digest(unsaved: object) -> str:
    """Folders and secrets are not saved, but a resume must notice a change in them. Too short to give one away."""
    return hashlib.sha256(repr(unsaved).encode()).hexdigest()[:4]


def sweep_settings(sweep: Sweep) -> dict[str, Any]:
    """The settings under the keys of a sweep file, so that they can be run again."""
    defaults = asdict(TableOptions())
    values = {key: getattr(sweep, key) for key in RUN}
    values |= {key: value for key, value in asdict(sweep.table).items() if value != defaults[key]}
    values |= {
        "solvers": list(dict.fromkeys(solver.given for solver in sweep.solvers)),
        "data": short_path(sweep.data) if isinstance(sweep.data, str) else None,
        "rhs": sweep.table.rhs and short_path(sweep.table.rhs),
        "grid": sweep.grids,
        "pytest": list(map(short_path, sweep.pytest)) or None,
        "env": {recipe.name: recipe.shareable() for recipe in sweep.env} or None,
    }
    return {key.replace("_", "-"): value for key, value in values.items() if value is not None}


def saved_threads(folder: Path, sweep: Sweep) -> int | None:
    """The number that the run in this folder chose, for the grids that give none."""
    saved = read_description(folder).sweep.get("grid", [])
    chosen = (
        then.get("threads", [None])[0] for then, now in zip(saved, sweep.grids, strict=False) if "threads" not in now
    )
    return next(chosen, None)
