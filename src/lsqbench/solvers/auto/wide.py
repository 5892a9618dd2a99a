"""The shortest solution of X·β = y where the rows are independent: β = Xᵀz, with XXᵀz = y."""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import CONVERGED, Answer
from lsqbench.solvers.auto.factor import Factor, length
from lsqbench.solvers.auto.scaling import scaled_columns
from lsqbench.solvers.kernels.double_double import add, residual_and_gradient, widen
from lsqbench.solvers.kernels.gram import gram
from lsqbench.solvers.kernels.householder import triangularise

_MAX_STEPS = 20


def full_row_rank(X: Matrix, targets: Matrix) -> Answer | None:
    rows, columns = X.shape
    if rows >= columns:
        return None
    # The rank is judged with the columns scaled, but the factor is of X with its rows scaled.
    squares = [np.einsum(axes, X, X, dtype=np.float64) for axes in ("ij,ij->i", "ij,ij->j")]
    hidden = float(np.sqrt(np.prod([each.max() / each.min() for each in squares])))
    if not hidden < 1e10:
        return None
    coefficients, error, factor = shortest(X, targets)
    if not (error <= CONVERGED and factor.is_harmless(X.dtype, hidden)):
        return None
    return Answer(coefficients, error, f"rank {rows} of {columns}: minimum norm from the rows", rows, factor)


def shortest(X: Matrix, targets: Matrix) -> tuple[Matrix, float, Factor]:
    """The solutions, their estimated error, and the factor of XXᵀ."""
    A, exponents = scaled_columns(X.T)
    no_targets = np.empty((0, len(A)))
    factor = Factor.of_gram(gram(A, no_targets, np.float64)[0], len(A))
    factor = factor or Factor.of_triangle(triangularise(A, no_targets.T)[0])
    sizes = np.maximum(X.max(axis=0), -X.min(axis=0)).astype(np.float64)
    results = [_refine(A, np.ldexp(y, -exponents), factor, sizes) for y in targets]
    error = np.max([error for _, error in results] + [0.0 if factor.condition < 1e14 else 1.0])
    return np.array([beta for beta, _ in results]), float(error), factor


def _refine(A: Matrix, y: Vector, factor: Factor, sizes: Vector) -> tuple[Vector, float]:
    exponent = np.frexp(np.abs(y).max())[1]
    y, sizes = np.ldexp(y, -exponent), sizes / (sizes.max() or 1)
    z, beta, zeros = widen(factor.solve(y)[0]), np.zeros(len(A)), np.zeros(len(A))
    for _ in range(_MAX_STEPS):
        previous, (beta, fitted) = beta, residual_and_gradient(A, zeros, -z)
        change = length((beta - previous) * sizes) / (length(beta * sizes) or 1)
        if change <= 2.0**-53:
            break
        z = add(z, widen(factor.solve(add(widen(y), -fitted)[0])[0]))
    return np.ldexp(np.nan_to_num(beta), exponent), change
