"""The minimum-norm solution below full rank.

Choose independent columns B, and write the others as B·W. Every minimiser then satisfies
[I W]·β = b, where b is the fit on B alone, and the shortest is found as for a wide problem. A null
space from the SVD would lose twice as many digits as the column sizes differ; a refined W does not.
"""

import numpy as np
from scipy.linalg import qr, solve_triangular

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.factor import Factor, length
from lsqbench.solvers.auto.refinement import refine
from lsqbench.solvers.auto.wide import shortest
from lsqbench.solvers.kernels.double_double import residual_and_gradient

_EPS = 2.0**-53


def minimum_norm(scaled: Matrix, exponents: Vector, targets: Matrix, R: Matrix, spectrum: Vector) -> Answer:
    """For X = scaled·2^exponents, with scaled = QR and `spectrum` the singular values that count.

    The norm is that of X's coefficients, but the answer is in the units of `scaled`.
    """
    columns, rank = scaled.shape[1], len(spectrum)
    route = f"rank {rank} of {columns}: pivoted QR, minimum norm"
    if rank == 0:
        return Answer(np.zeros((len(targets), columns)), 0.0, route, 0, None, dependent=(*range(columns),))
    norms = np.linalg.norm(R, axis=0)
    order, triangle = _pivot(R, norms, exponents, spectrum)
    basis, factor = np.ascontiguousarray(scaled[:, order[:rank]]), Factor.of_triangle(triangle[:, :rank])

    starts = solve_triangular(triangle[:, :rank], triangle[:, rank:], check_finite=False).T
    W, misfit = _dependencies(basis, factor, scaled.T[order[rank:]], starts)
    fits = [refine(basis, y, factor, np.zeros(rank), extended=True, tolerance=_EPS**2) for y in targets]
    b = np.stack([fit for fit, _ in fits], axis=1)

    def solve(W: Matrix, b: Matrix) -> tuple[Matrix, float]:
        # Only ratios of units matter, so centre them: that keeps 1e±150 in range.
        units = exponents[order] - (exponents.max() + exponents.min()) // 2
        beta, error, _ = shortest(np.ldexp(np.hstack([np.eye(rank), W]), units), b)
        return np.ldexp(beta, units)[:, order.argsort()], error

    beta, error = solve(W[0], b[0])
    # What rounding W and b to float64 did shows when their low parts are put back, enlarged.
    nudged, _ = solve(W[0] + 4 * W[1], b[0] + 4 * b[1])
    sizes = np.maximum(np.linalg.norm(beta * norms, axis=1), np.linalg.norm(targets, axis=1)).clip(1e-300)
    sensitivity = np.linalg.norm((beta - nudged) * norms, axis=1) / sizes
    error = np.max([error, *sensitivity, misfit / spectrum[-1], *(fit_error for _, fit_error in fits)])
    involved = np.abs(W[0] * factor.norms[:, None]) > 1e-9 * norms[order[rank:]]
    dependent = sorted([*order[:rank][involved.any(axis=1)].tolist(), *order[rank:].tolist()])
    doubt = "the rank of X is not clear cut, or its dependent columns differ too much in size"
    return Answer(beta, float(error), route, rank, factor, doubt, tuple(dependent))


def _pivot(R: Matrix, norms: Vector, exponents: Vector, spectrum: Vector) -> tuple[Vector, Matrix]:
    """Order the columns, preferring large ones (they keep W small) as far as the conditioning allows."""
    sizes = (exponents - exponents[norms > 0].max()).clip(max=0)
    room = max(0.0, np.log2(1e9 * spectrum[-1] / spectrum[0]))
    weights = np.exp2(sizes * min(1.0, room / max(1, -sizes.min()))) / np.where(norms > 0, norms, 1)
    triangle, order = qr(R * weights, mode="r", pivoting=True, check_finite=False)
    return order, triangle[: len(spectrum)] / weights[order]


def _dependencies(basis: Matrix, factor: Factor, others: Matrix, starts: Matrix) -> tuple[Matrix, float]:
    """W as high and low parts, and the worst share of a column that the basis does not explain."""
    W = np.empty((2, basis.shape[1], len(others)))
    worst = 0.0
    for index, (column, start) in enumerate(zip(others, starts, strict=True)):
        weights, _ = refine(basis, column, factor, start, extended=True, tolerance=_EPS**2)
        size = length(column) or 1.0
        misfit = length(residual_and_gradient(basis, column, weights)[0]) / size
        # A weight at rounding level is a zero; left in, a change of units would magnify it.
        weights[:, np.abs(weights[0]) * factor.norms < max(_EPS / 16, 4 * misfit) * size] = 0
        W[:, :, index], worst = weights, max(worst, misfit)
    return W, worst
