"""The shortest solution of X·β = y where there is one: β = Xᵀz, with XXᵀz = y."""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.factor import EPS, Factor, row_norms
from lsqbench.solvers.auto.factoring import starts
from lsqbench.solvers.auto.scaling import scaled_columns
from lsqbench.solvers.kernels import steps, triangle
from lsqbench.solvers.kernels.double_double import gradients, widen
from lsqbench.solvers.kernels.householder import triangularise

_MOST_STEPS = 20


def shortest(X: Matrix, Y: Matrix, wanted: float) -> tuple[Matrix, float]:
    """For independent rows of any size. Returns the solutions and their estimated error."""
    sizes, none = np.abs(X).max(axis=0), np.empty((0, X.shape[1]))
    if start := next(starts(X.T, none, 0.0), None):
        return shortest_by(start.factor, X, Y, sizes, wanted)
    A, exponents = scaled_columns(X.T)
    factor = Factor.of_triangle(triangularise(A, none.T)[0])
    beta, error = shortest_by(factor, A.T, np.ldexp(Y, -exponents), sizes, wanted)
    return beta, error if factor.condition < 1e14 else 1.0


def shortest_by(factor: Factor, X: Matrix, Y: Matrix, sizes: Vector, wanted: float) -> tuple[Matrix, float]:
    """With a factor of XXᵀ. The error is in units where columns of these `sizes` are alike."""
    exponents = np.frexp(np.abs(Y).max(axis=1))[1][:, None]
    Y, sizes = np.ldexp(Y, -exponents, dtype=np.float64, order="C"), sizes / (sizes.max() or 1)
    step, none = Y.copy(), np.empty((0, X.shape[1]), X.dtype)
    triangle.solve_each(factor.upper, step)
    minus_z, beta = widen(-step), np.empty((len(Y), X.shape[1]))
    least_size = sizes[sizes > 0].min(initial=1)
    for count in range(_MOST_STEPS):
        previous, beta = beta, np.empty_like(beta)
        fitted, squares = gradients(X.T, none, minus_z, beta)
        error = steps.advance_dual(factor.upper, Y, fitted, minus_z, squares) / least_size
        if count and error > wanted:  # that bound is loose where the sizes differ much
            error = min(error, (row_norms((beta - previous) * sizes) / row_norms(beta * sizes).clip(1e-300)).max())
        if not error > max(wanted / 2, EPS / 2):
            break
    return np.ldexp(beta, exponents), float(error)
