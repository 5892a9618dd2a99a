"""Refinement by any way to a step δ with AᵀA·δ = g, for A = X·scale. The gradients are in double-double."""

from typing import Protocol
from zlib import crc32

import numpy as np

from lsqbench.records.arrays import Design, Matrix, Vector, is_sparse
from lsqbench.solvers.auto.factor import row_norms
from lsqbench.solvers.kernels import double_double, sparse
from lsqbench.solvers.kernels.steps import CONVERGED, LAST_BIT, MOST_STEPS

NULL_PART = 1e-6  # a random vector has a smaller part along a given direction once in a million times
LEAST_SPREAD = 0.01  # of the size of y: below it, rounding the intercept would hide the error that is wanted


class NoProgress(Exception):
    """This way does not suit the problem."""


class Normal(Protocol):
    scale: Vector

    def solve(self, gradients: Matrix, allowed: Vector) -> tuple[Matrix, Vector]:
        """It need not make a step's error smaller than `allowed`."""


def spreads_of(Y: Matrix) -> Vector:
    return Y.std(axis=1) * Y.shape[1] ** 0.5


def allowed_errors(Y: Matrix, wanted: float) -> Vector:
    return max(wanted, LAST_BIT) / 4 * np.maximum(spreads_of(Y), row_norms(Y) * LEAST_SPREAD)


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
        slopes = _gradients(X, Y[live] if len(Y) else Y, found[live] * normal.scale)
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
    """Seeded by the data too: any one vector is blind to a few dependencies, which would then be missed every time."""
    return np.random.default_rng([seed, crc32(normal.scale.tobytes())]).standard_normal((number, len(normal.scale))) * (
        normal.scale > 0
    )


def _gradients(X: Design, Y: Matrix, beta: Matrix) -> Matrix:
    if is_sparse(X):
        return sparse.gradients(X, Y, beta)
    return double_double.gradients(X, Y, double_double.widen(beta))[0][0, :, : X.shape[1]]
