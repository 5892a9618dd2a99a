"""Xᵀ(y − Xβ) and XᵀXv in float64, each with one read of X."""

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


def normal_products(X: Matrix, V: Matrix) -> Matrix:
    """XᵀXv for one or two rows v. The read of X takes the time, so the second is nearly free."""

    def part(rows: slice) -> Matrix:
        total = np.zeros((2, X.shape[1]))
        _add_products(X[rows], V[0], V[-1], total[0], total[1])
        return total

    return np.add.reduce(over_rows(part, X.shape))[: len(V)]


@kernel
def _add_products(X: Matrix, u: Vector, v: Vector, of_u: Vector, of_v: Vector) -> None:
    last = len(X) - 1
    for i in range(0, len(X), 4):
        a, b, c, d = X[i], X[min(i + 1, last)], X[min(i + 2, last)], X[min(i + 3, last)]
        au = bu = cu = du = av = bv = cv = dv = 0.0
        for j in range(len(u)):
            au, bu, cu, du = au + a[j] * u[j], bu + b[j] * u[j], cu + c[j] * u[j], du + d[j] * u[j]
            av, bv, cv, dv = av + a[j] * v[j], bv + b[j] * v[j], cv + c[j] * v[j], dv + d[j] * v[j]
        # The last row stands in for those past the end, and counts once.
        bu, cu, du = bu * (i + 1 <= last), cu * (i + 2 <= last), du * (i + 3 <= last)
        bv, cv, dv = bv * (i + 1 <= last), cv * (i + 2 <= last), dv * (i + 3 <= last)
        for j in range(len(u)):
            aj, bj, cj, dj = a[j], b[j], c[j], d[j]
            of_u[j] += aj * au + bj * bu + cj * cu + dj * du
            of_v[j] += aj * av + bj * bv + cj * cv + dj * dv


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
