"""Refinement with gradients in double-double, of solutions and of null vectors alike."""

import numpy as np

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.solvers.auto.factor import EPS, RANK_CUTOFF, row_norms
from lsqbench.solvers.auto.sparse.normal import NoProgress, Normal
from lsqbench.solvers.kernels import sparse
from lsqbench.solvers.kernels.steps import CONVERGED, MOST_STEPS

NULL_PART = 1e-6  # a random vector has a smaller part along a given direction once in a million times


def refined(
    X: Design, Y: Matrix, normal: Normal, start: Matrix, sizes: Vector, allowed: Vector, errors: Vector | None = None
) -> tuple[Matrix, float]:
    """In the units of A. Errors are relative to the solution or, where they are larger, to `sizes`."""
    found, moved = start.copy(), np.full(len(start), np.inf)
    errors = moved.copy() if errors is None else errors.copy()
    is_stalled = np.zeros(len(start), bool)
    for _ in range(MOST_STEPS):
        if not len(live := np.flatnonzero(~(is_stalled | (errors <= allowed)))):
            break
        slopes = sparse.gradients(X, Y[live] if len(Y) else Y, found[live] * normal.scale)
        step, bounds = normal.solve(slopes * normal.scale, allowed[live] / 2)
        found[live] += step
        lengths = row_norms(step)
        is_stalled[live] = ~(lengths < moved[live] / 2)  # rounding now moves it as much as refinement does
        errors[live] = np.maximum(bounds, np.where(is_stalled[live], lengths, lengths**2 / moved[live]))
        moved[live] = lengths
    relative = errors / np.maximum(row_norms(found), sizes).clip(1e-300)
    if not ((errors <= allowed) | (relative <= CONVERGED)).all():
        raise NoProgress
    return found, float(relative.max())


def probes(normal: Normal, number: int, seed: int) -> Matrix:
    return np.random.default_rng(seed).standard_normal((number, len(normal.scale))) * (normal.scale > 0)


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
