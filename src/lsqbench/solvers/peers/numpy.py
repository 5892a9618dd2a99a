import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.facts import Facts

FACTS = Facts("numpy.linalg.lstsq", "you need a peer to compare with", theory=(1, 2, 1, 1))


def solve(X: Matrix, y: Vector) -> Vector:
    return np.linalg.lstsq(X, y)[0]
