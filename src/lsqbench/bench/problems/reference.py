"""The solution that answers are scored against, with the rank and condition number of the problem."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svdvals

from lsqbench.solvers.auto import CAREFUL_ROUTES, first_answer
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.contract import Matrix, Vector

_EXACT_SPECTRUM_UP_TO = 1200


@dataclass(frozen=True, eq=False)
class Reference:
    coefficients: Matrix  # (p, k)
    error: float  # estimated, relative
    doubt: str  # why, where the error is large
    norms: Vector  # of the columns
    rank: int
    condition: float  # largest over smallest singular value that counts, columns scaled
    dependent: tuple[int, ...]


def reference_for(X: Matrix, y: Vector) -> Reference:
    """Always refined in double-double, whatever shortcut `auto` would take on the same numbers."""
    answer = first_answer(X, y, CAREFUL_ROUTES)
    norms = column_norms(X)
    condition = _condition(X, norms, answer)
    return Reference(answer.coefficients.T, answer.error, answer.doubt, norms, answer.rank, condition, answer.dependent)


def column_norms(A: Matrix) -> Vector:
    with np.errstate(over="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->j", A, A, dtype=np.float64))
        extreme = ~((norms > 1e-140) & (norms < 1e140))
        norms[extreme] = np.hypot.reduce(np.abs(A[:, extreme]), axis=0, dtype=np.float64)
    return norms


def _condition(X: Matrix, norms: Vector, answer: Answer) -> float:
    factor = answer.factor
    if factor is None:
        return np.inf
    if answer.rank > _EXACT_SPECTRUM_UP_TO:
        largest, smallest = factor.estimate_extremes(iterations=30)
        return largest / smallest
    if answer.rank == X.shape[1]:
        spectrum = svdvals(np.tril(factor.lower) / factor.norms[:, None])
    else:
        spectrum = svdvals(X / np.where(norms > 0, norms, 1), overwrite_a=True)
    return float(spectrum[0] / spectrum[answer.rank - 1])
