import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import lean_kernel
from lsqbench.solvers.kernels.threads import over_rows


def column_norms(X: Matrix) -> Vector:
    """In float64, with no guard against overflow."""
    if not X.flags.c_contiguous:
        return np.sqrt(np.einsum("ij,ij->j", X, X, dtype=np.float64))

    def part(rows: slice) -> Vector:
        squares = np.zeros(X.shape[1])
        _add_squares(X[rows], squares)
        return squares

    return np.sqrt(sum(over_rows(part, X.shape, cost=2)))


@lean_kernel
def _add_squares(X: Matrix, squares: Vector) -> None:
    for i in range(len(X)):
        for j in range(X.shape[1]):
            squares[j] += np.float64(X[i, j]) * X[i, j]
