"""Find the fastest least-squares solver that is accurate enough, and keep it that way."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `--help` and worker processes start quickly.
_HOMES = {
    "run": "lsqbench.api",
    "load": "lsqbench.api",
    "benchmarks": "lsqbench.bench.schedules.in_pytest",
    "solve": "lsqbench.solvers.front",
    "fit": "lsqbench.fitting.fit",
    "InputError": "lsqbench.records.errors",
    "SolveError": "lsqbench.solvers.contract",
    "NotApplicable": "lsqbench.solvers.contract",
    "AccuracyWarning": "lsqbench.solvers.contract",
    "DataWarning": "lsqbench.tables.remarks",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lsqbench' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))


def __dir__() -> list[str]:
    return __all__
