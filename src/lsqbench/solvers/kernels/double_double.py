"""Residuals and gradients in double-double arithmetic: about 32 digits on every platform.

A number is a pair (high, low) of float64. The error-free sum and product are those of Ogita, Rump
and Oishi, "Accurate sum and dot product" (2005). They only work without fastmath.
"""

from typing import Any

import numpy as np
from numba import float64
from numba.extending import intrinsic

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import strict_kernel
from lsqbench.solvers.kernels.threads import over_rows

Pair = Matrix  # shape (2, length): the high parts, then the low parts

_TILE_ROWS = 64


def add(a: Pair, b: Pair) -> Pair:
    high, error = _two_sum(a[0], b[0])
    return np.array(_two_sum(high, error + (a[1] + b[1])))


def widen(values: Vector) -> Pair:
    pair = np.zeros((2, len(values)))
    pair[0] = values
    return pair


def residual_and_gradient(X: Matrix, y: Vector, beta: Pair) -> tuple[Vector, Pair]:
    """y − Xβ, correctly rounded but for a tie, and Xᵀ(y − Xβ) as a pair."""
    residual = y.astype(np.float64)

    def part(rows: slice) -> Pair:
        total = np.zeros_like(beta)
        _accumulate(X[rows], residual[rows], beta, total, np.empty((3, _TILE_ROWS)))
        return total

    total, *others = over_rows(part, X.shape, cost=8)
    for other in others:
        total = add(total, other)
    return residual, total


def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


_scalar_two_sum = strict_kernel(_two_sum)


@intrinsic
def _fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    return float64(float64, float64, float64), lambda _, builder, __, arguments: builder.fma(*arguments)


@strict_kernel
def _add_product(high: float, low: float, x: float, by_high: float, by_low: float) -> tuple[float, float]:
    product = x * by_high
    total, error = _scalar_two_sum(high, product)
    return total, low + (error + _fma(x, by_low, _fma(x, by_high, -product)))


@strict_kernel
def _accumulate(X: Matrix, residual: Vector, beta: Pair, total: Pair, scratch: Matrix) -> None:
    """Each inner loop works on independent sums, so it vectorises with no reordering."""
    columns = X.shape[1]
    high, low, column = scratch[0], scratch[1], scratch[2]
    total_high, total_low = total[0], total[1]
    for start in range(0, len(X), _TILE_ROWS):
        tile, target = X[start : start + _TILE_ROWS], residual[start : start + _TILE_ROWS]
        rows = len(tile)
        for i in range(rows):
            high[i], low[i] = target[i], 0.0
        for j in range(columns):
            by_high, by_low = -beta[0, j], -beta[1, j]
            for i in range(rows):
                column[i] = tile[i, j]
            for i in range(rows):
                high[i], low[i] = _add_product(high[i], low[i], column[i], by_high, by_low)
        for i in range(rows):
            by_high, by_low = _scalar_two_sum(high[i], low[i])
            target[i] = by_high
            row = tile[i]
            for j in range(columns):
                x = np.float64(row[j])
                total_high[j], total_low[j] = _add_product(total_high[j], total_low[j], x, by_high, by_low)
        for j in range(columns):
            total_high[j], total_low[j] = _scalar_two_sum(total_high[j], total_low[j])
