"""Refusing a solver or a parameter that does not exist, before anything is timed."""

from collections.abc import Sequence

from lsqbench.bench.environments.environment import Contender, Environment
from lsqbench.bench.workers.group import Workers, start_together
from lsqbench.bench.workers.process import Fault, NotFound
from lsqbench.records.errors import InputError
from lsqbench.solvers.solver import Solver


def require_solvers(solvers: Sequence[Solver], environments: Sequence[Environment], workers: Workers) -> None:
    """One that fails to import is left to get a `failed` row, and one that only some environments lack, a skip."""
    unchecked = [solver for solver in solvers if solver.facts.parameters is None]
    start_together([(workers, [Contender(solver, each) for solver in unchecked for each in environments])])
    for solver in unchecked:
        faults = [_not_found(Contender(solver, environment), workers) for environment in environments]
        if (last := faults[-1]) and all(faults):
            raise InputError(f'solver "{solver.name}": {last.note}{last.hint}.')


def _not_found(contender: Contender, workers: Workers) -> NotFound | None:
    try:
        workers.load(contender)
    except Fault as fault:
        return fault if isinstance(fault, NotFound) else None
    return None
