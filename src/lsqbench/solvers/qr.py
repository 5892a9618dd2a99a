import numpy as np
from scipy.linalg import solve_triangular

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.contract import SolveError, require_tall
from lsqbench.solvers.facts import Cost, Facts
from lsqbench.solvers.kernels.householder import triangularise

FACTS = Facts(
    "Householder QR, Q never formed",
    "X has full rank but may be ill conditioned",
    Cost(reads=15, gram_flops=3.3, cubic_flops=0, copies=1.1, squares=2),
    theory=(1, 2, 0, 2),
)


def solve(X: Matrix, y: Vector) -> Vector:
    """Householder QR, with Q never formed.

    Backward stable and blind to the scale of the columns, at about twice the
    arithmetic of Cholesky. It needs full column rank.
    """
    require_tall(X)
    R, projected = triangularise(X, y.reshape(len(y), -1))
    column_sizes = np.maximum(R.max(axis=0), -R.min(axis=0))
    dependent = np.abs(R.diagonal()) <= 10 * np.finfo(X.dtype).eps * column_sizes
    if dependent.any():
        raise SolveError(f"column {dependent.argmax() + 1} depends on those before it; use auto or svd")
    return solve_triangular(R, projected, check_finite=False).reshape(-1, *y.shape[1:])
