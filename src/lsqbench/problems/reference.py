"""The solution that answers are scored against, with the rank and condition number of the problem."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svdvals

from lsqbench.records.arrays import Design, Matrix, Vector, dense, is_sparse
from lsqbench.solvers.auto import answer_for
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.kernels import double_double, sparse, triangle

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
    rank: int | None  # unknown for some large sparse problems, and so is the condition
    condition: float | None  # largest over smallest singular value that counts, columns scaled
    dependent: tuple[int, ...]


def reference_for(X: Design, y: Vector) -> Reference:
    """Always refined in double-double, whatever shortcut `auto` would take on the same numbers."""
    return reference_from(answer_for(X, y, 0.0, _DOUBLE), X, y)


def reference_from(answer: Answer, X: Design, y: Vector) -> Reference:
    norms, beta = column_norms(X), answer.coefficients.T
    shortfall, condition = _shortfall(X, y.reshape(len(y), -1), norms, answer), condition_of(X, norms, answer)
    return Reference(beta, shortfall, answer.error, answer.doubt, norms, answer.rank, condition, answer.dependent)


def residuals(X: Design, Y: Matrix, beta: Matrix) -> Matrix:
    """Y − Xβ, correctly rounded however much cancels."""
    if is_sparse(X):
        sparse.gradients(X.astype(np.float64, copy=False), Y.T, beta.T, found := np.empty(Y.shape[::-1]))
        return found.T
    return double_double.residuals(X, Y.T, beta.T).T


def product(X: Design, B: Matrix) -> Matrix:
    """In float64, a block at a time, so that a float32 X is never converted whole."""
    if is_sparse(X):
        return np.asarray(X @ B)
    rows = max(1, _BLOCK_ELEMENTS // X.shape[1])
    return np.concatenate([X[start : start + rows] @ B for start in range(0, len(X), rows)])


def _shortfall(X: Design, Y: Matrix, norms: Vector, answer: Answer) -> Matrix:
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


def column_norms(A: Design) -> Vector:
    if is_sparse(A):
        sizes = np.ones(A.shape[1]) * 1e-300
        np.maximum.at(sizes, A.indices, np.abs(A.data))
        return sizes * np.sqrt(np.bincount(A.indices, np.square(A.data / sizes[A.indices]), A.shape[1]))
    with np.errstate(over="ignore"):
        norms = np.sqrt(np.einsum("ij,ij->j", A, A, dtype=np.float64))
        extreme = ~((norms > 1e-140) & (norms < 1e140))
        norms[extreme] = np.hypot.reduce(np.abs(A[:, extreme]), axis=0, dtype=np.float64)
    return norms


def condition_of(X: Design, norms: Vector, answer: Answer, exact_up_to: int = _EXACT_SPECTRUM_UP_TO) -> float | None:
    factor, rank = answer.factor, answer.rank
    if rank is None or answer.condition:
        return answer.condition
    if factor is None:
        return np.inf
    if rank > exact_up_to or (is_sparse(X) and rank < X.shape[1] and np.prod(X.shape) > _BLOCK_ELEMENTS):
        kept = np.flatnonzero(factor.upper.diagonal() < np.inf)
        upper = factor.upper[kept[:, None], kept] if factor.dependent else factor.upper
        largest, smallest = triangle.extremes(upper, factor.norms[kept], 30)
        return largest / smallest
    if rank == X.shape[1]:
        spectrum = svdvals(factor.upper / factor.norms, check_finite=False)
    else:
        spectrum = svdvals(dense(X) / np.where(norms > 0, norms, 1), overwrite_a=True)
    return float(spectrum[0] / spectrum[rank - 1])
