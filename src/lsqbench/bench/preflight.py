"""Refusing a solver that does not exist, before anything is timed."""

from pathlib import Path

from lsqbench.bench.sweep import Sweep
from lsqbench.bench.timing.crew import Crew
from lsqbench.bench.timing.process import Fault, Site
from lsqbench.bench.timing.workshop import Workshop
from lsqbench.records.errors import InputError, did_you_mean
from lsqbench.solvers.registry import BACKENDS, address_of


def require_solvers(sweep: Sweep) -> None:
    """One that exists but fails to import is left to get a `failed` row."""
    with Workshop() as workshop:
        for solver in (name for name in sweep.solvers if name not in BACKENDS):
            with Crew(workshop, Site(files=sweep.files), 1, sweep.timeout) as crew:
                try:
                    crew.load(solver)
                except Fault as fault:
                    if fault.candidates is not None:
                        raise not_found(solver, fault) from None


def not_found(solver: str, fault: Fault) -> InputError:
    address = address_of(solver)
    wanted = address.function if "function" in fault.note else Path(address.location).name
    return InputError(f'solver "{solver}": {fault.note}{did_you_mean(wanted, fault.candidates or [])}.')
