"""An example backend to copy.

lsqbench run --solvers solvers/corrected_cholesky.py:solve,cholesky,qr
"""

import logging

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from lsqbench import NotApplicable

notes = logging.getLogger("lsqbench.note")


def solve(X: NDArray, y: NDArray) -> NDArray:
    """The normal equations, then one correction from the residual, which wins back lost digits."""
    if X.shape[1] > X.shape[0]:
        raise NotApplicable("it needs at least as many rows as columns")
    factor = cho_factor(X.T @ X)
    beta = cho_solve(factor, X.T @ y)
    correction = cho_solve(factor, X.T @ (y - X @ beta))
    notes.info("largest correction %.0e", np.abs(correction).max())
    return beta + correction
