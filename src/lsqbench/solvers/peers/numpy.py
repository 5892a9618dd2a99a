import numpy as np

from lsqbench.solvers.contract import Matrix, Vector


def solve(X: Matrix, y: Vector) -> Vector:
    return np.linalg.lstsq(X, y)[0]
