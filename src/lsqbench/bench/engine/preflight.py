"""Refusing a solver that does not exist, before anything is timed."""

from pathlib import Path

from lsqbench.bench.sweeps.sweep import Sweep
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault, Site
from lsqbench.bench.workers.workspace import Workspace
from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.solvers.registry import BACKENDS, address_of


def require_solvers(sweep: Sweep) -> None:
    """One that exists but fails to import is left to get a `failed` row."""
    with Workspace() as workspace:
        for solver in (name for name in sweep.solvers if name not in BACKENDS):
            with Workers(workspace, Site(files=sweep.files), 1, sweep.timeout) as workers:
                try:
                    workers.load(solver)
                except Fault as fault:
                    if fault.candidates is not None:
                        raise not_found(solver, fault) from None


def not_found(solver: str, fault: Fault) -> InputError:
    address = address_of(solver)
    wanted = address.function if "function" in fault.note else Path(address.location).name
    return InputError(f'solver "{solver}": {fault.note}{did_you_mean(wanted, fault.candidates or [])}.')
