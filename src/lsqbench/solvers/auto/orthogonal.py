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
    moments, squares = np.einsum("ik,ij->kj", projected, R, order="C"), row_norms(Y) ** 2

    def full_rank(factor: Factor) -> Answer:
        start = Start(factor, moments, squares, solve_triangular(R, projected, check_finite=False).T)
        found = refined(X, Y, start, LAST_BIT)
        return Answer(found.beta[0], found.error, f"QR, {found.how}", len(R), factor)

    def of_rank(spectrum: Vector) -> Answer:
        if not len(spectrum):
            route, columns = f"rank 0 of {len(norms)}", (*range(len(norms)),)
            return Answer(np.zeros(moments.shape), 0.0, route, 0, None, dependent=columns)
        start = _on_a_basis(R, projected, norms, _basis(R, norms, exponents, spectrum), moments, squares)
        units = exponents - (exponents.max() + exponents.min()) // 2  # only ratios matter; this keeps 1e±150 in range
        return shortest_minimiser(Dependencies.of(X, Y, start, EPS**2), start, units, 0.0, may_magnify=True)

    factor = Factor.of_triangle(R) if len(R) == len(norms) else None
    if factor and factor.condition * np.finfo(dtype).eps < 1e-4:  # then rounding cannot spoil the fit
        answer = full_rank(factor)
    else:
        spectrum = svdvals(R / (norms + (norms == 0)), check_finite=False)
        kept, clear = (spectrum[spectrum > cutoff * spectrum[0]] for cutoff in (RANK_CUTOFF, _BORDERLINE))
        # Over millions of rows, rounding in R can lift a zero past the cut-off. Refinement can tell.
        if not (len(clear) < len(kept) and (answer := of_rank(clear)).error < RANK_CUTOFF / 4):
            answer = full_rank(factor) if factor and len(kept) == len(norms) else of_rank(kept)
        answer = Truncations(X, R, norms + (norms == 0), spectrum, dtype).keep_the_fit(answer, Y, projected.T)
    return replace(answer, coefficients=np.ldexp(answer.coefficients, shifts[:, None] - exponents))


def _basis(R: Matrix, norms: Vector, exponents: Vector, spectrum: Vector) -> Vector:
    """Independent columns, preferring large ones (they keep W small) as far as the conditioning allows."""
    sizes = (exponents - exponents[norms > 0].max()).clip(max=0)
    room = max(0.0, np.log2(1e9 * spectrum[-1] / spectrum[0]))
    weights = np.exp2(sizes * min(1.0, room / max(1, -sizes.min()))) / (norms + (norms == 0))
    return np.sort(qr(R * weights, mode="r", pivoting=True, check_finite=False)[1][: len(spectrum)])


def _on_a_basis(R: Matrix, projected: Matrix, norms: Vector, basis: Vector, moments: Matrix, squares: Vector) -> Start:
    others = np.delete(np.arange(len(norms)), basis)
    upper, rotated = triangularise(R[:, basis], np.hstack([projected, R[:, others]]))
    guesses = np.zeros((rotated.shape[1], len(norms)))
    guesses[:, basis] = solve_triangular(upper, rotated, check_finite=False).T
    return Start(Factor.of_triangle(upper).among(basis, norms), moments, squares, guesses)
