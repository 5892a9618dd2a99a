import numpy as np
from scipy.linalg import lstsq

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.householder import triangularise


def solve(X: Matrix, y: Vector) -> Vector:
    """LAPACK's divide-and-conquer SVD driver, cut off at 100·eps·σmax.

    Gives the minimum-norm solution for any shape and rank. The cut-off is on X
    as given, so columns of very different size can be mistaken for dependent.
    """
    Y = y.reshape(len(y), -1)
    tall = X.shape[0] > 1.6 * X.shape[1]
    if tall:  # the driver's own first step at this shape, done here without a copy of X
        X, Y = triangularise(X, Y)
    cutoff = 100 * np.finfo(X.dtype).eps
    coefficients = lstsq(X, Y, cutoff, overwrite_a=tall, check_finite=False, lapack_driver="gelsd")[0]
    return coefficients.reshape(-1, *y.shape[1:])
