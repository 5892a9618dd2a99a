"""The solution that answers are scored against, with the rank and condition number of the problem."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svdvals

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto import answer_for
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.kernels import double_double, triangle

_EXACT_SPECTRUM_UP_TO = 1200
_BLOCK_ELEMENTS = 2**22
_DOUBLE = np.dtype(np.float64)
_HARMLESS_GROWTH = 4  # of ‖Dβ‖ over the spread of y: below it, rounding β cannot show in 15 digits
_WORTH_CORRECTING = 1e-10


@dataclass(frozen=True, eq=False)
class Reference:
    coefficients: Matrix  # (p, k)
    shortfall: Matrix  # (n, k) or (1, k): the exact fitted values, less those of the rounded coefficients
    error: float  # estimated, relative
    doubt: str  # why, where the error is large
    norms: Vector  # of the columns
    rank: int
    condition: float  # largest over smallest singular value that counts, columns scaled
    dependent: tuple[int, ...]


def reference_for(X: Matrix, y: Vector) -> Reference:
    """Always refined in double-double, whatever shortcut `auto` would take on the same numbers."""
    return reference_from(answer_for(X, y, 0.0, _DOUBLE), X, y)


def reference_from(answer: Answer, X: Matrix, y: Vector) -> Reference:
    norms, beta = column_norms(X), answer.coefficients.T
    shortfall, condition = _shortfall(X, y.reshape(len(y), -1), norms, answer), condition_of(X, norms, answer)
    return Reference(beta, shortfall, answer.error, answer.doubt, norms, answer.rank, condition, answer.dependent)


def residuals(X: Matrix, Y: Matrix, beta: Matrix) -> Matrix:
    """Y − Xβ, correctly rounded however much cancels."""
    return double_double.residuals(X, Y.T, beta.T).T


def product(X: Matrix, B: Matrix) -> Matrix:
    """In float64, a block at a time, so that a float32 X is never converted whole."""
    rows = max(1, _BLOCK_ELEMENTS // X.shape[1])
    return np.concatenate([X[start : start + rows] @ B for start in range(0, len(X), rows)])


def _shortfall(X: Matrix, Y: Matrix, norms: Vector, answer: Answer) -> Matrix:
    """The part of the residual that X can still explain. Without it, a solver that happened to round
    as the reference does would outscore the exact solution."""
    beta = answer.coefficients.T
    with np.errstate(all="ignore"):
        matters = column_norms(norms[:, None] * beta) > _HARMLESS_GROWTH * column_norms(Y - Y.mean(axis=0))
        if matters.any() and answer.error <= _WORTH_CORRECTING and np.isfinite(beta).all():
            correction = answer_for(X, residuals(X, Y, beta), 0.0, _DOUBLE)
            if correction.rank == answer.rank:
                return product(X, correction.coefficients.T)
    return np.zeros((1, Y.shape[1]))


def column_norms(A: Matrix) -> Vector:
    with np.errstate(over="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->j", A, A, dtype=np.float64))
        extreme = ~((norms > 1e-140) & (norms < 1e140))
        norms[extreme] = np.hypot.reduce(np.abs(A[:, extreme]), axis=0, dtype=np.float64)
    return norms


def condition_of(X: Matrix, norms: Vector, answer: Answer, exact_up_to: int = _EXACT_SPECTRUM_UP_TO) -> float:
    factor = answer.factor
    if factor is None:
        return np.inf
    if answer.rank > exact_up_to:
        kept = np.flatnonzero(factor.upper.diagonal() < np.inf)
        upper = factor.upper[kept[:, None], kept] if factor.dependent else factor.upper
        largest, smallest = triangle.extremes(upper, factor.norms[kept], 30)
        return largest / smallest
    if answer.rank == X.shape[1]:
        spectrum = svdvals(factor.upper / factor.norms, check_finite=False)
    else:
        spectrum = svdvals(X / np.where(norms > 0, norms, 1), overwrite_a=True)
    return float(spectrum[0] / spectrum[answer.rank - 1])
