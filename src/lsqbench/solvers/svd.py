import numpy as np
from scipy.linalg import lstsq

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts, Parameter
from lsqbench.solvers.kernels.householder import triangularise

FACTS = Facts(
    "divide-and-conquer SVD",
    "X may be rank deficient, with columns of like size",
    Cost(reads=15, gram_flops=3.3, cubic_flops=25, copies=1.1, squares=3),
    theory=(1, 2, 0, 2),
    parameters={"cutoff": Parameter.real("the share of σmax that counts as zero; default 100·eps")},
)


def solve(X: Matrix, y: Vector, *, cutoff: float | None = None) -> Vector:
    """LAPACK's divide-and-conquer SVD driver, by default cut off at 100·eps·σmax.

    Gives the minimum-norm solution for any shape and rank. The cut-off is on X
    as given, so columns of very different size can be mistaken for dependent.
    """
    Y = y.reshape(len(y), -1)
    tall = X.shape[0] > 1.6 * X.shape[1]
    if tall:  # the driver's own first step at this shape, done here without a copy of X
        X, Y = triangularise(X, Y)
    cutoff = 100 * float(np.finfo(X.dtype).eps) if cutoff is None else cutoff
    coefficients = lstsq(X, Y, cutoff, overwrite_a=tall, check_finite=False, lapack_driver="gelsd")[0]
    return coefficients.reshape(-1, *y.shape[1:])
