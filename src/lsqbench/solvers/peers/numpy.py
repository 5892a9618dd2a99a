import numpy as np

from lsqbench.records.arrays import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    return np.linalg.lstsq(X, y)[0]
