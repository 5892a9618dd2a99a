"""Passes over a sparse X, by rows and in float64. Y, beta and the results have a row for each target."""

from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import Any, TypeVar

import numpy as np
from numba.extending import register_jitable

from lsqbench.records.arrays import Design, Matrix, Vector
from lsqbench.solvers.kernels.compiling import lean_kernel, strict_kernel
from lsqbench.solvers.kernels.double_double import add
from lsqbench.solvers.kernels.error_free import two_sum
from lsqbench.solvers.kernels.lanes import scalar_fma
from lsqbench.solvers.kernels.threads import over_rows

T = TypeVar("T")
Rows = tuple[Vector, Vector, Vector]  # where each row starts; the columns and the values of the entries


def _over_rows(work: Callable[[Rows, slice], T], X: Design, cost: int = 4) -> list[T]:
    """Unsigned indices spare each access a test for a negative one."""
    starts, columns = (each.view(f"u{each.itemsize}") for each in (X.indptr, X.indices))

    def part(rows: slice) -> T:
        first, last, _ = rows.indices(X.shape[0])
        return work((starts[first : last + 1], columns, X.data), rows)

    return over_rows(part, (X.shape[0], X.nnz // X.shape[0] + 1), cost)


def squares_and_moments(X: Design, Y: Matrix) -> tuple[Vector, Matrix]:
    """The diagonal of XᵀX, and Xᵀy."""

    def part(entries: Rows, rows: slice) -> Matrix:
        sums = np.zeros((len(Y), X.shape[1], 2))
        for y, out in zip(Y, sums, strict=True):
            _add_squares_and_moments(entries, np.ascontiguousarray(y[rows]), out)
        return sums

    sums = reduce(iadd, _over_rows(part, X))
    return sums[0, :, 0].copy(), sums[:, :, 1].copy()


@lean_kernel
def _add_squares_and_moments(entries: Rows, y: Vector, out: Matrix) -> None:
    starts, columns, values = entries
    for i in range(len(y)):
        for at in range(starts[i], starts[i + 1]):
            out[columns[at], 0] += values[at] * values[at]
            out[columns[at], 1] += values[at] * y[i]


def gram(X: Design) -> Matrix:
    """The upper triangle of XᵀX, dense. The entries of each row must be in order."""

    def part(entries: Rows, _: slice) -> Matrix:
        _add_gram(entries, out := np.zeros((X.shape[1],) * 2))
        return out

    is_worth_a_copy_for_each_thread = X.shape[1] ** 2 < X.nnz
    return reduce(iadd, _over_rows(part, X, 8 * is_worth_a_copy_for_each_thread))


@lean_kernel
def _add_gram(entries: Rows, out: Matrix) -> None:
    starts, columns, values = entries
    for i in range(len(starts) - 1):
        for at in range(starts[i], starts[i + 1]):
            row, value = out[columns[at]], values[at]
            for other in range(at, starts[i + 1]):
                row[columns[other]] += value * values[other]


def normal_products(X: Design, V: Matrix) -> Matrix:
    """XᵀX·v for each row of V. One read of X serves two of them."""
    pairs = np.zeros((len(V) + len(V) % 2, V.shape[1]))
    pairs[: len(V)] = V
    pairs = np.ascontiguousarray(pairs.reshape(-1, 2, V.shape[1]).transpose(0, 2, 1))

    def part(entries: Rows, _: slice) -> Matrix:
        out = np.zeros_like(pairs)
        for pair, own in zip(pairs, out, strict=True):
            _add_normal_products(entries, pair.ravel(), own.ravel())
        return out

    return reduce(iadd, _over_rows(part, X)).transpose(0, 2, 1).reshape(-1, V.shape[1])[: len(V)]


@strict_kernel
def _add_normal_products(entries: Rows, pair: Vector, out: Vector) -> None:
    starts, columns, values = entries
    one, two = np.uint64(1), np.uint64(2)
    for i in range(len(starts) - 1):
        first = second = 0.0
        for at in range(starts[i], starts[i + 1]):
            first += values[at] * pair[two * columns[at]]
            second += values[at] * pair[two * columns[at] + one]
        for at in range(starts[i], starts[i + 1]):
            j, value = two * columns[at], values[at]
            out[j], out[j + one] = out[j] + value * first, out[j + one] + value * second


def gradients(X: Design, Y: Matrix, beta: Matrix, kept: Matrix | None = None) -> Matrix:
    """Xᵀ(y − Xβ) in double-double, rounded once. Any rows that Y lacks are zero. The residuals go to `kept`."""
    none = np.empty(0)

    def part(entries: Rows, rows: slice) -> Matrix:
        out = np.zeros((*beta.shape, 2))
        for k in range(len(beta)):
            y = np.ascontiguousarray(Y[k, rows], np.float64) if k < len(Y) else none
            _add_gradient(entries, y, np.ascontiguousarray(beta[k]), out[k], none if kept is None else kept[k, rows])
        return np.moveaxis(out, 2, 0)

    return np.add(*reduce(add, _over_rows(part, X, 12)))


@strict_kernel
def _add_gradient(entries: Rows, y: Vector, beta: Vector, out: Matrix, kept: Vector) -> None:
    starts, columns, values = entries
    for i in range(len(starts) - 1):
        high, low = y[i] if len(y) else 0.0, 0.0
        for at in range(starts[i], starts[i + 1]):
            high, low = _add_product(high, low, values[at], -beta[columns[at]], 0.0)
        high, low = two_sum(high, low)
        if len(kept):
            kept[i] = high
        for at in range(starts[i], starts[i + 1]):
            j = columns[at]
            out[j, 0], out[j, 1] = _add_product(out[j, 0], out[j, 1], values[at], high, low)


@register_jitable(fastmath=False, _nrt=False)
def _add_product(high: float, low: float, value: float, by_high: float, by_low: float) -> tuple[Any, Any]:
    product = value * by_high
    total, error = two_sum(high, product)
    return total, low + (error + scalar_fma(value, by_low, scalar_fma(value, by_high, -product)))
