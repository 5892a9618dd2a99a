"""Cholesky in place."""

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.kernels import symmetric
from lsqbench.solvers.kernels.compiling import lean_kernel
from lsqbench.solvers.kernels.gram import fits_a_tile

_PANEL = 32


def cholesky(products: Matrix) -> Matrix | None:
    """U, from the upper triangle. None where it is not positive definite."""
    # LAPACK would wake its threads to little gain, and they would spin through the kernels that follow.
    small = fits_a_tile(len(products), products.dtype.type)
    definite = factorise(products) if small else symmetric.factorise(products.T)
    return products if definite else None


@lean_kernel
def factorise(U: Matrix) -> bool:
    size = len(U)
    for first in range(0, size, _PANEL):
        for i in range(first, size):
            last, columns = min(i, first + _PANEL), range(np.uint64(i), np.uint64(size))
            whole = last - last % 4
            for k in range(first, whole, 4):
                a, b, c, d = U[k, i], U[k + 1, i], U[k + 2, i], U[k + 3, i]
                for j in columns:
                    U[i, j] -= a * U[k, j] + b * U[k + 1, j] + c * U[k + 2, j] + d * U[k + 3, j]
            for k in range(whole, last):
                a = U[k, i]
                for j in columns:
                    U[i, j] -= a * U[k, j]
            if i < first + _PANEL:  # this row is in the panel, so it is now complete
                if not U[i, i] > 0:
                    return False
                by = 1 / np.sqrt(U[i, i])
                for j in columns:
                    U[i, j] *= by
    return True
