"""The null space of a sparse X, from random vectors."""

import numpy as np

from lsqbench.records.arrays import Design, Matrix
from lsqbench.solvers.auto.factor import EPS, RANK_CUTOFF, row_norms
from lsqbench.solvers.auto.normal import NULL_PART, NoProgress, Normal, probes, refined


def null_space(X: Design, normal: Normal, probe: Matrix, most: int) -> Matrix:
    """A basis, in the units of A. Refined towards y = 0, a random vector loses all but its part in the null space."""

    def null_parts(start: Matrix) -> Matrix:
        ones = np.ones(len(start))
        return refined(X, np.empty((0, X.shape[0])), normal, start, ones, EPS / 8 * ones)[0]

    found = probe if row_norms(probe)[0] < NULL_PART else null_parts(probe)
    while True:
        _, spectrum, directions = np.linalg.svd(found, full_matrices=False)
        if (rank := int((spectrum > NULL_PART).sum())) < len(found):
            break
        if len(found) >= most:
            raise NoProgress
        found = np.vstack([found, null_parts(probes(normal, max(3, len(found)), len(found)))])
    basis = null_parts(directions[:rank]) if rank else directions[:0]
    if not all(row_norms(X @ (each * normal.scale)) < RANK_CUTOFF / 4 for each in basis):
        raise NoProgress
    return basis * (row_norms(basis.T) > 1e-12)  # a change of units would magnify the rounding in the other columns
