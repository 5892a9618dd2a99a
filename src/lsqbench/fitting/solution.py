"""One backend's answer to one dataset, checked as a benchmark would check it."""

from dataclasses import dataclass
from math import prod

import numpy as np

from lsqbench.problems.reference import Reference, condition_of, reference_for, reference_from
from lsqbench.problems.scoring import Problem, digits_of
from lsqbench.records.arrays import Matrix, Vector, is_sparse
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Status
from lsqbench.solvers import auto
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.contract import Function, SolveError
from lsqbench.solvers.front import solve
from lsqbench.solvers.kernels.steps import CONVERGED

_LARGE = 500_000  # elements of X: up to here, the last bit and a score of the answer take no time to speak of
_EXACT_SPECTRUM_UP_TO = 200
_PLAINLY_CONDITIONED = 1e3


@dataclass(frozen=True, eq=False)
class Solution:
    beta: Matrix  # (p, k)
    digits: float | None
    reference: Reference


def solver_name(solver: str | Function) -> str:
    return solver if isinstance(solver, str) else getattr(solver, "__name__", "the solver")


def checked_solution(dataset: Dataset, ridge: float, solver: str | Function) -> Solution:
    """`auto` checks its own answer, so for it the problem is solved only once."""
    X, y = ordinary(dataset, ridge)
    name, answer = solver_name(solver), None
    try:
        if solver == "auto":
            answer = auto.answer_for(X, y, CONVERGED if prod(X.shape) > _LARGE else 0.0, X.dtype)
        beta = auto.coefficients_of(answer, y) if answer else solve(X, y, solver)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise SolveError(f"{name} failed on {dataset.name}: {error or type(error).__name__}") from error
    if beta.shape != (X.shape[1], *y.shape[1:]) or beta.dtype.kind not in "iuf":
        raise SolveError(f"{name} returned {beta.dtype} of shape {beta.shape}, not one number for each column.")
    beta = beta.astype(np.float64).reshape(X.shape[1], -1)
    if answer and X.size > _LARGE and not is_sparse(X) and (unscored := _beyond_doubt(answer, X, y)):
        return Solution(beta, digits_of(unscored.error), unscored)
    problem = Problem(X, y, dataset, reference_from(answer, X, y) if answer else reference_for(X, y))
    score = problem.score(beta)
    if score.status is not Status.OK:
        advice = "" if solver == "auto" else " Use the solver auto."
        raise SolveError(f"{name} gave a wrong answer on {dataset.name}: {score.note}.{advice}")
    return Solution(beta, score.digits, problem.reference)


def _beyond_doubt(answer: Answer, X: Matrix, y: Vector) -> Reference | None:
    """Its facts without another read of X, where the answer is sure and rounding it does next to nothing."""
    factor, beta = answer.factor, answer.coefficients.T
    if not (factor and answer.rank == len(beta) and factor.condition < _PLAINLY_CONDITIONED):
        return None
    Y, condition = y.reshape(len(y), -1), condition_of(X, factor.norms, answer, _EXACT_SPECTRUM_UP_TO)
    sample = Y[:: len(Y) // 1000 + 1]
    with np.errstate(all="ignore"):
        rounding = (
            2.0**-54 * np.linalg.norm(beta * factor.norms[:, None], axis=0) / (sample.std(axis=0) * len(Y) ** 0.5)
        )
    if not (error := float(np.max([answer.error, *rounding]))) <= 100 * CONVERGED:
        return None
    return Reference(beta, np.zeros((1, Y.shape[1])), error, answer.doubt, factor.norms, answer.rank, condition, ())
