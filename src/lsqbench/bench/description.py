"""What run.json says of a run."""

import subprocess
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lsqbench.bench.machine import environment
from lsqbench.bench.plan import Plan
from lsqbench.bench.sources import source_digest
from lsqbench.bench.sweep import Sweep
from lsqbench.bench.tables.options import TableOptions


def describe(plan: Plan, **extra_settings: Any) -> dict[str, Any]:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "git_commit": _git_commit(),
        "sweep": sweep_settings(plan.sweep) | extra_settings,
        "environment": environment(),
        "sources": {_portable_solver(solver): source_digest(solver) for solver in plan.sweep.solvers},
        "data": plan.data_digests(),
        "remarks": plan.remarks,
    }


def sweep_settings(sweep: Sweep) -> dict[str, Any]:
    """The settings under the keys of a sweep file, so that they can be run again."""
    defaults = asdict(TableOptions())
    table = {key: value for key, value in asdict(sweep.table).items() if value != defaults[key]}
    values = asdict(sweep) | table | {"grid": sweep.grids}
    values["solvers"] = [_portable_solver(solver) for solver in sweep.solvers]
    values["data"] = sweep.data and _portable(sweep.data)
    left_out = ("name", "grids", "table", "tolerance", "tolerances")
    return {key.replace("_", "-"): v for key, v in values.items() if v is not None and key not in left_out}


def _portable(path: str) -> str:
    """Without the folders above the current one, which may name the user."""
    file = Path(path)
    if not file.is_absolute():
        return path
    return file.relative_to(Path.cwd()).as_posix() if file.is_relative_to(Path.cwd()) else file.name


def _portable_solver(solver: str) -> str:
    path, colon, function = solver.rpartition(":")
    return _portable(path) + colon + function


def _git_commit() -> str | None:
    command = ["git", "--no-optional-locks", "rev-parse", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
