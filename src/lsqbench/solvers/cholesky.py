import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import SolveError, require_tall
from lsqbench.solvers.facts import Cost, Facts
from lsqbench.solvers.kernels.routines import routine
from lsqbench.solvers.kernels.symmetric import add_products, factorise

FACTS = Facts(
    "normal equations by Cholesky",
    "X is tall and well conditioned",
    Cost(reads=5, gram_flops=1.4, cubic_flops=0.6, copies=0, squares=1.1),
    theory=(1, 2, 0, 2),
)


def solve(X: Matrix, y: Vector) -> Vector:
    """Normal equations by Cholesky.

    The fastest direct method for tall, well-conditioned problems. It squares
    the condition number, so it loses twice as many digits as QR.
    """
    require_tall(X)
    # All of it in scipy's BLAS: numpy's has its own threads, which would compete for the cores.
    gemv, gemm = routine("gemv", X.dtype), routine("gemm", X.dtype)
    gram = np.zeros((X.shape[1],) * 2, X.dtype, order="F")
    add_products(gram, X)
    A, flip = (X.T, False) if X.flags.c_contiguous else (X, True)  # BLAS takes either order without a copy
    moments = gemv(1.0, A, y, trans=flip) if y.ndim == 1 else gemm(1.0, A, y.T, trans_a=flip, trans_b=True)
    if not np.isfinite(gram.diagonal()).all():
        raise SolveError("XᵀX overflows; rescale the columns or use auto")
    if not factorise(gram):
        raise SolveError("XᵀX is not positive definite: X is ill conditioned or rank deficient; use auto")
    return routine("potrs", X.dtype)(gram, moments, lower=True, overwrite_b=True)[0]
