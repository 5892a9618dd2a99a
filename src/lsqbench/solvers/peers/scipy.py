from scipy.linalg import lstsq

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    return lstsq(X, y)[0]
