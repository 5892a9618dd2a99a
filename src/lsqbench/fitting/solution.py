"""One backend's answer to one dataset, checked as a benchmark would check it."""

from dataclasses import dataclass

import numpy as np

from lsqbench.problems.reference import Reference, reference_for
from lsqbench.problems.scoring import Problem, Score
from lsqbench.records.arrays import Matrix
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Status
from lsqbench.solvers.contract import Function, SolveError
from lsqbench.solvers.front import solve


@dataclass(frozen=True, eq=False)
class Solution:
    beta: Matrix  # (p, k)
    score: Score
    reference: Reference


def solver_name(solver: str | Function) -> str:
    return solver if isinstance(solver, str) else getattr(solver, "__name__", "the solver")


def checked_solution(dataset: Dataset, ridge: float, solver: str | Function) -> Solution:
    X, y = ordinary(dataset, ridge)
    name = solver_name(solver)
    try:
        beta = solve(X, y, solver)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise SolveError(f"{name} failed on {dataset.name}: {error or type(error).__name__}") from error
    if beta.shape != (X.shape[1], *y.shape[1:]) or beta.dtype.kind not in "iuf":
        raise SolveError(f"{name} returned {beta.dtype} of shape {beta.shape}, not one number for each column.")
    problem = Problem(X, y, dataset, reference_for(X, y))
    score = problem.score(beta)
    if score.status is not Status.OK:
        advice = "" if solver == "auto" else " Use the solver auto."
        raise SolveError(f"{name} gave a wrong answer on {dataset.name}: {score.note}.{advice}")
    return Solution(beta.astype(np.float64).reshape(X.shape[1], -1), score, problem.reference)
