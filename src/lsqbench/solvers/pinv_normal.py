from numpy.linalg import pinv

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "pinv(X.T @ X) @ X.T @ y",
    "you are checking code ported from Matlab",
    Cost(reads=15, gram_flops=3.6, cubic_flops=45, copies=1, squares=9, forms_gram=True),
    theory=(1, 2, 1, 1),
)


def solve(X: Matrix, y: Vector) -> Vector:
    """The Matlab habit, as written: the price of an SVD for the accuracy of the normal equations."""
    return pinv(X.T @ X) @ X.T @ y
