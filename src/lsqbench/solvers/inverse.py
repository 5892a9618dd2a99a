from numpy.linalg import inv

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    """The textbook line, evaluated left to right as written."""
    return inv(X.T @ X) @ X.T @ y
