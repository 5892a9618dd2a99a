"""The route that takes any matrix: Householder QR, which also reveals the rank."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr, solve_triangular, svdvals

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.deficient import shortest_minimiser
from lsqbench.solvers.auto.dependencies import Dependencies
from lsqbench.solvers.auto.factor import EPS, RANK_CUTOFF, Factor, row_norms
from lsqbench.solvers.auto.factoring import Start
from lsqbench.solvers.auto.refinement import refined
from lsqbench.solvers.auto.scaling import scaled_columns
from lsqbench.solvers.auto.truncated import Truncations
from lsqbench.solvers.kernels.householder import triangularise
from lsqbench.solvers.kernels.steps import LAST_BIT

_BORDERLINE = 1e-12


def any_rank(X: Matrix, Y: Matrix, dtype: np.dtype) -> Answer:
    """The solutions must still fit once they are rounded to `dtype`."""
    (X, exponents), (targets, shifts) = scaled_columns(X), scaled_columns(Y.T)  # a power of two changes no digit
    R, projected = triangularise(X, targets)
    Y, norms = np.ascontiguousarray(targets.T), row_norms(R.T)

    def full_rank() -> Answer:
        start = _start(Y, R, projected, "QR")
        found = refined(X, Y, start, LAST_BIT)
        return Answer(found.beta[0], found.error, f"QR, {found.how}", len(R), start.factor)

    def of_rank(spectrum: Vector) -> Answer:
        if not len(spectrum):
            route, columns = f"rank 0 of {len(norms)}", (*range(len(norms)),)
            return Answer(np.zeros((len(Y), len(norms))), 0.0, route, 0, None, dependent=columns)
        basis = _basis(R, norms, exponents, spectrum)
        others = np.delete(np.arange(len(norms)), basis)
        # The other columns are fitted as further targets.
        B, Z = X[:, basis], np.vstack([Y, X.T[others]])
        start = _start(Z, *triangularise(R[:, basis], np.hstack([projected, R[:, others]])), "pivoted QR")
        found = Dependencies.of(refined(B, Z, start, EPS**2), basis, others, norms)
        units = exponents - (exponents.max() + exponents.min()) // 2  # only ratios matter; this keeps 1e±150 in range
        return shortest_minimiser(found, start, units, 0.0, may_magnify=True)

    if len(R) == len(norms) and Factor.of_triangle(R).condition * np.finfo(dtype).eps < 1e-4:
        answer = full_rank()  # rounding cannot spoil its fit
    else:
        spectrum = svdvals(R / (norms + (norms == 0)), check_finite=False)
        kept, clear = (spectrum[spectrum > cutoff * spectrum[0]] for cutoff in (RANK_CUTOFF, _BORDERLINE))
        # Over millions of rows, rounding in R can lift a zero past the cut-off. Refinement can tell.
        if not (len(clear) < len(kept) and (answer := of_rank(clear)).error < RANK_CUTOFF / 4):
            answer = full_rank() if len(kept) == len(norms) else of_rank(kept)
        answer = Truncations(X, R, norms + (norms == 0), spectrum, dtype).keep_the_fit(answer, Y, projected.T)
    return replace(answer, coefficients=np.ldexp(answer.coefficients, shifts[:, None] - exponents))


def _basis(R: Matrix, norms: Vector, exponents: Vector, spectrum: Vector) -> Vector:
    """Independent columns, preferring large ones (they keep W small) as far as the conditioning allows."""
    sizes = (exponents - exponents[norms > 0].max()).clip(max=0)
    room = max(0.0, np.log2(1e9 * spectrum[-1] / spectrum[0]))
    weights = np.exp2(sizes * min(1.0, room / max(1, -sizes.min()))) / (norms + (norms == 0))
    return np.sort(qr(R * weights, mode="r", pivoting=True, check_finite=False)[1][: len(spectrum)])


def _start(Y: Matrix, R: Matrix, projected: Matrix, method: str) -> Start:
    """From R and Qᵀy."""
    moments, solutions = np.einsum("ik,ij->kj", projected, R), solve_triangular(R, projected, check_finite=False).T
    return Start(Factor.of_triangle(R, method), moments, row_norms(Y) ** 2, solutions)
