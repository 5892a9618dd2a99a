"""Residuals and gradients in double-double arithmetic, for all targets in one read of X."""

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import inner, kernel
from lsqbench.solvers.kernels.error_free import add_product, two_sum
from lsqbench.solvers.kernels.lanes import DOUBLES, load, splat, store
from lsqbench.solvers.kernels.simd import BLOCK, any_layout
from lsqbench.solvers.kernels.strips import new_strips, pack
from lsqbench.solvers.kernels.threads import over_rows

Pair = Matrix  # the high parts, then the low parts; each has a row for each target

_TILE_ROWS = 32
_NOT_KEPT = np.empty((0, 0))


def add(a: Pair, b: Pair) -> Pair:
    high, error = two_sum(a[0], b[0])
    return np.array(two_sum(high, error + (a[1] + b[1])))


def widen(values: Matrix) -> Pair:
    pair = np.zeros((2, *values.shape))
    pair[0] = values
    return pair


def residuals(X: Matrix, Y: Matrix, beta: Matrix) -> Matrix:
    """y − Xβ for each row of Y and of beta, correctly rounded however much cancels, but for a tie."""
    found = np.empty((len(beta), len(X)))
    gradients(X, Y, widen(beta), found)
    return found


def gradients(X: Matrix, Y: Matrix, beta: Pair, kept: Matrix = _NOT_KEPT) -> tuple[Pair, Vector]:
    """Xᵀ(y − Xβ) and ‖y − Xβ‖². Any rows that Y lacks are zero. The residuals go to `kept`."""

    def part(rows: slice) -> tuple[Pair, Vector]:
        return _gradients(X[rows], Y[:, rows], beta, kept, rows.start or 0)

    (total, squares), *others = over_rows(part, X.shape, cost=3 + 3 * beta.shape[1])
    for other, more in others:
        total, squares = add(total, other), squares + more
    return total, squares


@kernel
def _gradients(X: Matrix, Y: Matrix, beta: Pair, kept: Matrix, offset: int) -> tuple[Pair, Vector]:
    return gradients_of(any_layout(X), any_layout(Y.T), beta, kept, offset)


@inner(strict=True, makes_arrays=True)
def gradients_of(X: Matrix, Y: Matrix, beta: Pair, kept: Matrix, offset: int) -> tuple[Pair, Vector]:
    """Here Y has a column for each target. The rows of the gradients are padded to whole strips."""
    columns, targets = X.shape[1], beta.shape[1]
    strips = -(-columns // DOUBLES)
    tile, transposed = (
        new_strips(strips, _TILE_ROWS + 1, beta),
        new_strips(_TILE_ROWS // DOUBLES, columns + BLOCK, beta),
    )
    residual = new_strips(2, _TILE_ROWS // DOUBLES, beta).reshape((2, 1, _TILE_ROWS))
    total, squares = new_strips(2, targets * strips, beta).reshape((2, targets, strips * DOUBLES)), np.empty(targets)
    for target in range(targets):
        squares[target] = 0
    for top in range(0, len(X), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(X) - top)
        pack(X, top, rows, 0, columns, tile, 0)
        pack(X.T, 0, columns, top, rows, transposed, 0)
        for target in range(targets):
            for i in range(rows):
                residual[0, 0, i] = -Y[top + i, target] if target < Y.shape[1] else 0
            for i in range(0, rows, DOUBLES):
                high, low = load(residual, (0, 0, i)), splat(0.0)
                for j in range(columns):
                    if beta[0, target, j] != 0:  # a null vector is mostly zeros, and often leaves no residual
                        lanes = load(transposed, (i // DOUBLES, j, 0))
                        high, low = add_product(high, low, lanes, beta[0, target, j], beta[1, target, j])
                high, low = two_sum(splat(-0.0) - high, splat(-0.0) - low)
                store(residual, (0, 0, i), high)
                store(residual, (1, 0, i), low)
            for i in range(rows if len(kept) else 0):
                kept[target, np.uint64(offset + top + i)] = residual[0, 0, i]
            square, is_zero = _square(residual, rows)
            squares[target] += square
            for strip in range(0 if is_zero else strips):
                high, low = load(total, (0, target, strip * DOUBLES)), load(total, (1, target, strip * DOUBLES))
                for i in range(rows):
                    high, low = add_product(high, low, load(tile, (strip, i, 0)), residual[0, 0, i], residual[1, 0, i])
                high, low = two_sum(high, low)
                store(total, (0, target, strip * DOUBLES), high)
                store(total, (1, target, strip * DOUBLES), low)
    return total, squares


@inner()
def _square(residual: Pair, rows: int) -> tuple[float, bool]:
    square, is_zero = 0.0, True
    for i in range(rows):
        square += residual[0, 0, i] * residual[0, 0, i]
        is_zero &= residual[0, 0, i] == 0
    return square, is_zero
