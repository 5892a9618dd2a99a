"""Xᵀ(y − Xβ) in float64, with one read of X."""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import kernel
from lsqbench.solvers.kernels.threads import over_rows

MANY_TARGETS = 8  # so many repay waking the threads of BLAS
_BLOCK_ROWS = 1024


def gradients(X: Matrix, Y: Matrix, beta: Matrix) -> Matrix:
    """A row for each target."""
    if len(beta) < MANY_TARGETS:
        return np.array([gradient(X, y, each) for y, each in zip(Y, beta, strict=True)])
    total = np.zeros(beta.shape)
    for start in range(0, len(X), _BLOCK_ROWS):
        block = X[start : start + _BLOCK_ROWS].astype(np.float64, copy=False)
        total += (Y[:, start : start + _BLOCK_ROWS] - beta @ block.T) @ block
    return total


def gradient_noise(rows: int) -> float:
    """In units of eps: the relative error of those sums, where every term errs the same way."""
    return 1 + (min(rows, _BLOCK_ROWS / 2) + rows / _BLOCK_ROWS) / 10


def gradient(X: Matrix, y: Vector, beta: Vector) -> Vector:
    def part(rows: slice) -> Vector:
        total, block = np.zeros((2, X.shape[1]))
        _accumulate(X[rows], y[rows], beta, block, total)
        return total

    return np.add.reduce(over_rows(part, X.shape))


@kernel
def _accumulate(X: Matrix, y: Vector, beta: Vector, block: Vector, total: Vector) -> None:
    rows, columns = X.shape
    whole = rows - rows % 4
    for i in range(0, whole, 4):  # four rows share each load of beta and each store
        a, b, c, d = X[i], X[i + 1], X[i + 2], X[i + 3]
        fit_a = fit_b = fit_c = fit_d = 0.0
        for j in range(columns):
            fit_a += a[j] * beta[j]
            fit_b += b[j] * beta[j]
            fit_c += c[j] * beta[j]
            fit_d += d[j] * beta[j]
        ra, rb, rc, rd = y[i] - fit_a, y[i + 1] - fit_b, y[i + 2] - fit_c, y[i + 3] - fit_d
        for j in range(columns):
            block[j] += a[j] * ra + b[j] * rb + c[j] * rc + d[j] * rd
        if i % _BLOCK_ROWS == 0:  # summing in two levels keeps rounding from growing with the rows
            for j in range(columns):
                total[j] += block[j]
                block[j] = 0.0
    for i in range(whole, rows):
        fit = 0.0
        for j in range(columns):
            fit += X[i, j] * beta[j]
        for j in range(columns):
            block[j] += X[i, j] * (y[i] - fit)
    for j in range(columns):
        total[j] += block[j]
