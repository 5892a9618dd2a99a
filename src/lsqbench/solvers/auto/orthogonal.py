"""The route that takes any matrix: QR, which also reveals the rank."""

import numpy as np
from scipy.linalg import solve_triangular, svdvals

from lsqbench.solvers.auto.answer import Answer
from lsqbench.solvers.auto.deficient import minimum_norm
from lsqbench.solvers.auto.factor import Factor
from lsqbench.solvers.auto.refinement import refine_each
from lsqbench.solvers.auto.scaling import scaled_columns
from lsqbench.solvers.contract import Matrix, rank_cutoff
from lsqbench.solvers.kernels.householder import triangularise

_BORDERLINE = 1e-12


def any_rank(X: Matrix, targets: Matrix) -> Answer:
    rows, columns = X.shape
    scaled, exponents = scaled_columns(X)
    R, projected = triangularise(scaled, targets.T)
    factor = Factor.of_triangle(R)
    if rows < columns or not factor.clearly_full_rank(X.dtype):
        spectrum = svdvals(R / np.where(factor.norms > 0, factor.norms, 1), check_finite=False)
        kept = spectrum[spectrum > rank_cutoff(X.dtype) * spectrum[0]]
        # Over millions of rows, rounding in R can lift a zero past the cut-off. Refinement can tell.
        clear = kept[kept > _BORDERLINE * spectrum[0]]
        if len(clear) < len(kept):
            lower = minimum_norm(scaled, exponents, targets, R, clear)
            if lower.error < rank_cutoff(np.float64) / 4:
                return lower
        if len(kept) < columns:
            return minimum_norm(scaled, exponents, targets, R, kept)
    starts = solve_triangular(R, projected, check_finite=False).T
    coefficients, error = refine_each(scaled, targets, factor, starts)
    return Answer(np.ldexp(coefficients, -exponents), error, "QR, refined in double-double", columns, factor)
