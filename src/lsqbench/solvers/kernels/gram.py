"""XᵀX, XᵀY and the squared norms of Y in a chosen precision, with one read of X and no copy of it.

Y has a row for each target. Overflow, and any value that is not finite, show as inf or nan.
"""

from functools import reduce
from operator import iadd

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.solvers.kernels.compiling import inner, kernel, lean_kernel
from lsqbench.solvers.kernels.error_free import two_sum
from lsqbench.solvers.kernels.lanes import DOUBLES, lane_count, load, splat, store
from lsqbench.solvers.kernels.narrow import narrow_sums
from lsqbench.solvers.kernels.routines import routine
from lsqbench.solvers.kernels.simd import BLOCK, add_block, add_half_block, any_layout
from lsqbench.solvers.kernels.strips import lines_ahead, new_strips, pack
from lsqbench.solvers.kernels.symmetric import add_products
from lsqbench.solvers.kernels.threads import over_rows

Products = tuple[Matrix, Matrix, Vector]  # the upper triangle of XᵀX; a row Xᵀy, and yᵀy, for each target

_TILE_ROWS, _TILES_IN_A_SUM = 128, 32
_BLOCK_ROWS = 2048
_ROWS_FOR_NARROW = 4096
_WIDEST_TILE_BYTES = 4400  # a wider tile falls out of the second-level cache


def gram(X: Matrix, Y: Matrix, dtype: type, by: Matrix | None = None) -> Products:
    """With `by`, an upper triangle in float64, the products are those of X·by."""
    columns = X.shape[1]
    if not fits_a_tile(columns, dtype):
        return _by_blas(X, Y, np.dtype(dtype), by)
    like: Matrix = np.empty((0, 0, 0), dtype)
    sums = _sums_of
    if by is None and dtype is np.float64 and columns + len(Y) <= 3 * DOUBLES // 4 and len(X) >= _ROWS_FOR_NARROW:
        sums = narrow_sums
    elif by is not None:
        sums = _sums_of_product
        like = new_strips(-(-columns // DOUBLES), columns + BLOCK, like)
        _pack_all(by, like)

    def part(rows: slice) -> Matrix:
        return sums(X[rows], Y[:, rows], like)

    return unpacked(reduce(iadd, over_rows(part, X.shape, work_per_element(columns, len(Y)))), columns, len(Y))


def work_per_element(columns: int, targets: int) -> int:
    """In plain reads."""
    return 2 + (columns + 2 * targets) // 10 + 2 * targets // columns


def fits_a_tile(columns: int, dtype: type) -> bool:
    return columns * np.dtype(dtype).itemsize <= _WIDEST_TILE_BYTES


def gram_noise(rows: int, columns: int, dtype: type) -> float:
    """The relative rounding error of sums whose every term errs the same way. That of random data is far less."""
    terms = tile_noise(rows) if fits_a_tile(columns, dtype) else (_BLOCK_ROWS / 4 + rows / _BLOCK_ROWS) / 8
    return float(np.finfo(dtype).eps * terms)


@lean_kernel
def tile_noise(rows: int) -> float:
    """In units of eps."""
    return 2 + (min(rows, _TILE_ROWS) + min(rows // _TILE_ROWS, _TILES_IN_A_SUM)) / 10


def _by_blas(X: Matrix, Y: Matrix, dtype: np.dtype, by: Matrix | None) -> Products:
    lower: Matrix = np.zeros((X.shape[1],) * 2, dtype, order="F")
    moments, step = np.zeros((len(Y), X.shape[1])), max(256, min(len(X) // 8, _BLOCK_ROWS))
    if by is None and X.dtype == dtype and X.flags.forc and len(X) <= 2 * _BLOCK_ROWS:
        step = len(X)
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        block = X[rows].astype(dtype, order="K" if by is None else "C", copy=by is not None)
        if by is not None:
            block = routine("trmm", dtype)(1.0, by, block.T, trans_a=True, overwrite_b=True).T
        add_products(lower, block)
        if len(Y):
            by_rows = block.flags.c_contiguous
            moments += routine("gemm", dtype)(1.0, Y[:, rows], block.T if by_rows else block, trans_b=by_rows)
    return lower.T, moments, np.einsum("ij,ij->i", Y, Y, dtype=np.float64)


@kernel
def _pack_all(A: Matrix, tile: Matrix) -> None:
    pack(any_layout(A), 0, A.shape[0], 0, A.shape[1], tile, 0)


@kernel
def _sums_of(X: Matrix, Y: Matrix, like: Matrix) -> Matrix:
    return sums_of(any_layout(X), any_layout(Y.T), like)


@inner(makes_arrays=True)
def sums_of(X: Matrix, Y: Matrix, like: Matrix) -> Matrix:
    """Here Y has a column for each target. Its columns follow those of X in the tile."""
    first, tile, sums, totals = _workspace(X.shape, Y.shape[1], like)
    for top in range(0, len(X), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(X) - top)
        pack(X, top, rows, 0, X.shape[1], tile, 0)
        _add_tile(X, Y, top, first, tile, sums, totals)
    return totals


@kernel
def _sums_of_product(X: Matrix, Y: Matrix, by: Matrix) -> Matrix:
    A, B, columns = any_layout(X), any_layout(Y.T), X.shape[1]
    first, tile, sums, totals = _workspace(A.shape, len(Y), by)
    transposed = new_strips(_TILE_ROWS // DOUBLES, columns + BLOCK, by)
    for top in range(0, len(A), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(A) - top)
        pack(A.T, 0, columns, top, rows, transposed, 0)
        for strip in range(len(by)):
            for i in range(tile.shape[1]):
                store(tile, (strip, i, 0), splat(0.0))
            depth = min(columns, (strip + 1) * DOUBLES)
            for i in range(0, rows, BLOCK):
                left = i // DOUBLES, 0, i % DOUBLES
                add_block(transposed, left, by, (strip, 0, 0), tile, (strip, i, 0), depth, (by.ctypes.data, 0))
        _add_tile(A, B, top, first, tile, sums, totals)
    return totals


@inner()
def _first_target(columns: int, targets: int, width: int) -> int:
    """A few fit in the last strip of X. Many start a new one, which makes them quicker to copy."""
    return columns if targets <= -columns % width else columns + -columns % width


@inner(makes_arrays=True)
def _workspace(shape: tuple[int, int], targets: int, like: Matrix) -> tuple[int, Matrix, Matrix, Matrix]:
    """sums[s, j] is the product of column j with strip s. A strip of targets has its own products after those."""
    rows, columns = shape
    width = lane_count(like)
    first = _first_target(columns, targets, width)
    strips = -(-(first + targets) // width)
    height = min(strips, -(-columns // width) + 1) * width
    sums = new_strips(strips, height, like)
    totals = sums if rows <= _TILE_ROWS * _TILES_IN_A_SUM else new_strips(strips, height, like)
    # One row more than a power of two, or the strips would compete for the same places in the cache.
    return first, new_strips(strips, min(rows + -rows % BLOCK, _TILE_ROWS) + 1, like), sums, totals


@inner(strict=True)
def _add_tile(X: Matrix, Y: Matrix, top: int, first: int, tile: Matrix, sums: Matrix, totals: Matrix) -> None:
    rows, columns, width = min(_TILE_ROWS, len(X) - top), X.shape[1], lane_count(tile)
    end, own = first + Y.shape[1], columns + -columns % width
    pack(Y, top, rows, 0, Y.shape[1], tile, first)
    part = 0
    for strip in range(len(tile)):
        start = strip * width
        above = min(start, columns + -columns % BLOCK)
        for count in range(0, above + min(width, end - start), BLOCK):
            j, row = (count, count) if count < above else (start + count - above, min(start, own) + count - above)
            left, ahead = (j // width, 0, j % width), lines_ahead(X, top + _TILE_ROWS, _TILE_ROWS, part)
            part += 1
            lane = width // 2 if j - start >= width // 2 else 0  # the lower triangle is not needed
            if lane or end - start <= width // 2:
                add_half_block(tile, left, tile, (strip, 0, lane), sums, (strip, row, lane), rows, ahead)
            else:
                add_block(tile, left, tile, (strip, 0, 0), sums, (strip, row, 0), rows, ahead)
    is_due = (top // _TILE_ROWS + 1) % _TILES_IN_A_SUM == 0 or top + rows == len(X)
    if is_due and len(X) > _TILE_ROWS * _TILES_IN_A_SUM:  # what rounding loses stays in `sums` (Kahan)
        for strip in range(len(sums)):
            for j in range(min(sums.shape[1], (strip + 1) * width)):
                total, lost = two_sum(load(totals, (strip, j, 0)), load(sums, (strip, j, 0)))
                store(totals, (strip, j, 0), total)
                store(sums, (strip, j, 0), lost)


@kernel
def unpacked(sums: Matrix, columns: int, targets: int) -> Products:
    width = lane_count(sums)
    first, own = _first_target(columns, targets, width), columns + -columns % width
    upper, moments = np.empty((columns, columns), sums.dtype), np.empty((targets, columns))
    squares = np.empty(targets)
    for i in range(columns):
        for j in range(columns):
            upper[i, j] = sums[j // width, i, j % width] if j >= i else 0
    for target in range(targets):
        strip, lane = (first + target) // width, (first + target) % width
        squares[target] = sums[strip, min(strip * width, own) + lane, lane]
        for i in range(columns):
            moments[target, i] = sums[strip, i, lane]
    return upper, moments, squares
