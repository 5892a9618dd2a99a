from numpy.linalg import pinv

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    """The Matlab habit, as written: the price of an SVD for the accuracy of the normal equations."""
    return pinv(X.T @ X) @ X.T @ y
