"""The whole float64 Cholesky route in one compiled call, where Python's own overhead would be most of the time."""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels import steps
from lsqbench.solvers.kernels.compiling import kernel
from lsqbench.solvers.kernels.double_double import gradients_of
from lsqbench.solvers.kernels.factorise import factorise
from lsqbench.solvers.kernels.gram import sums_of, tile_noise, unpacked
from lsqbench.solvers.kernels.simd import any_layout
from lsqbench.solvers.kernels.triangle import extremes

_EPS, _SINGLE_EPS = float(np.finfo(np.float64).eps), float(np.finfo(np.float32).eps)


@kernel
def solve_small(X: Matrix, Y: Matrix, wanted: float, out: Matrix) -> int:
    """Y and `out` have a column for each target. Returns the number of passes over X, or 0 where it gives up."""
    A, B, columns, targets = any_layout(X), any_layout(Y), X.shape[1], Y.shape[1]
    beta, slopes = np.empty((2, targets, columns)), np.empty((2, targets, columns))
    U, moments, squares = unpacked(sums_of(A, B, beta), columns, targets)
    norms: Vector = np.empty(columns)
    for j in range(columns):
        norms[j] = U[j, j]
    if not (steps.in_range(norms, 8) and steps.in_range(squares, 8) and factorise(U)):
        return 0
    along_first = np.empty(targets)
    for j in range(columns):
        norms[j] = np.sqrt(norms[j])
        for i in range(targets):
            slopes[0, i, j], beta[0, i, j], beta[1, i, j] = moments[i, j], 0, 0
            along_first[i] = moments[i, 0] / norms[0]
    largest, smallest = extremes(U, norms, 2)
    quality = largest, smallest, _EPS * tile_noise(len(X)), False
    if not steps.amplification(quality) <= steps.MOST_AMPLIFIED:
        return 0
    state, passes = steps.first_state(squares, along_first, wanted, quality[2]), 1
    while steps.advance(U, norms, quality, slopes, beta, state, passes == 1) and passes < steps.MOST_STEPS:
        slopes, squares = gradients_of(A, B, beta, moments[:0], 0)
        passes += 1
    for i in range(targets):
        for j in range(columns):
            out[j, i] = beta[0, i, j]
            if not abs(out[j, i]) < np.inf:
                return 0
    is_right = steps.worst_error(state, quality, _EPS * _EPS) <= max(wanted, steps.CONVERGED)
    return passes if is_right and steps.survives_rounding(state, _EPS if out.itemsize == 8 else _SINGLE_EPS) else 0


@kernel
def solve_each_small(X: Matrix, Y: Matrix, wanted: float, out: Matrix, passes: Vector) -> None:
    """For a stack of problems."""
    for i in range(len(X)):
        passes[i] = solve_small(X[i], Y[i], wanted, out[i])
