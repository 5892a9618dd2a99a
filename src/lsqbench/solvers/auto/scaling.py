import numpy as np

from lsqbench.records.arrays import Matrix, Vector


def scaled_columns(X: Matrix) -> tuple[Matrix, Vector]:
    """A float64 copy of X with each column brought near 1 by an exact power of two, and the exponents."""
    exponents = np.frexp(np.maximum(X.max(axis=0), -X.min(axis=0)))[1].clip(-1000, 1000)
    return np.multiply(X, np.ldexp(1.0, -exponents), order="C"), exponents
