import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from lsqbench.solvers.contract import Matrix, SolveError, Vector, require_tall


def solve(X: Matrix, y: Vector) -> Vector:
    """Normal equations by Cholesky.

    The fastest direct method for tall, well-conditioned problems. It squares
    the condition number, so it loses twice as many digits as QR.
    """
    require_tall(X)
    # All of it in scipy's BLAS: numpy's has its own threads, which would compete for the cores.
    syrk, gemv, gemm = get_blas_funcs(("syrk", "gemv", "gemm"), (X,))
    posv = get_lapack_funcs("posv", (X,))
    gram = syrk(1.0, X.T, lower=True)  # X.T is already in Fortran order: no copy
    moments = gemv(1.0, X.T, y) if y.ndim == 1 else gemm(1.0, X.T, y.T, trans_b=True)
    if not np.isfinite(gram.diagonal()).all():
        raise SolveError("XᵀX overflows; rescale the columns or use auto")
    _, coefficients, failed_column = posv(gram, moments, lower=True, overwrite_a=True, overwrite_b=True)
    if failed_column:
        raise SolveError("XᵀX is not positive definite: X is ill conditioned or rank deficient; use auto")
    return coefficients
