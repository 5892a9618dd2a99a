"""The route that takes any matrix: QR, which also reveals the rank."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular, svdvals

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.deficient import minimum_norm
from lsqbench.solvers.auto.factor import Factor
from lsqbench.solvers.auto.refinement import refine_each
from lsqbench.solvers.auto.scaling import scaled_columns
from lsqbench.solvers.auto.truncated import Truncations
from lsqbench.solvers.kernels.householder import triangularise

RANK_CUTOFF = 100 * float(np.finfo(np.float64).eps)  # of the largest singular value, whatever the dtype
_BORDERLINE = 1e-12


def any_rank(X: Matrix, targets: Matrix, dtype: np.dtype, shifts: Vector | int = 0) -> Answer:
    """The solutions for targets·2^shifts, which must still fit once they are rounded to `dtype`."""
    scaled, exponents = scaled_columns(X)
    R, projected = triangularise(scaled, targets.T)
    factor = Factor.of_triangle(R)

    def full_rank() -> Answer:
        starts = solve_triangular(R, projected, check_finite=False).T
        return Answer(*refine_each(scaled, targets, factor, starts), "QR, refined in double-double", len(R), factor)

    if len(X) >= X.shape[1] and factor.is_harmless(dtype):
        answer = full_rank()
    else:
        norms = np.where(factor.norms > 0, factor.norms, 1)
        spectrum = svdvals(R / norms, check_finite=False)
        answer = _below_full_rank(scaled, exponents, targets, R, spectrum) or full_rank()
        answer = Truncations(scaled, R, norms, spectrum, dtype).keep_the_fit(answer, targets, projected.T)
    return replace(answer, coefficients=np.ldexp(answer.coefficients, shifts - exponents))


def _below_full_rank(scaled: Matrix, exponents: Vector, targets: Matrix, R: Matrix, spectrum: Vector) -> Answer | None:
    kept = spectrum[spectrum > RANK_CUTOFF * spectrum[0]]
    # Over millions of rows, rounding in R can lift a zero past the cut-off. Refinement can tell.
    clear = kept[kept > _BORDERLINE * spectrum[0]]
    if len(clear) < len(kept):
        lower = minimum_norm(scaled, exponents, targets, R, clear)
        if lower.error < RANK_CUTOFF / 4:
            return lower
    return minimum_norm(scaled, exponents, targets, R, kept) if len(kept) < scaled.shape[1] else None
