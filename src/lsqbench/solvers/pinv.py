from numpy.linalg import pinv

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    """The whole pseudo-inverse, by a full SVD, as written."""
    return pinv(X) @ y
