from numpy.linalg import pinv

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Cost, Facts

FACTS = Facts(
    "pinv(X) @ y",
    "you want to see what a full SVD costs",
    Cost(reads=120, gram_flops=16, cubic_flops=45, copies=4.1, squares=6),
    theory=(1, 2, 1, 1),
)


def solve(X: Matrix, y: Vector) -> Vector:
    """The whole pseudo-inverse, by a full SVD, as written."""
    return pinv(X) @ y
