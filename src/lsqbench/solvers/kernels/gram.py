"""XᵀX and XᵀY in a chosen precision, without a copy of X."""

from functools import reduce
from operator import iadd

import numpy as np
from scipy.linalg import get_blas_funcs

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.kernels.compiling import kernel
from lsqbench.solvers.kernels.simd import BLOCK_HEIGHT, STRIP_BYTES, add_block, copy_strip
from lsqbench.solvers.kernels.symmetric import add_products
from lsqbench.solvers.kernels.threads import over_rows

_TILE_ROWS = 128
_BLOCK_ROWS = 2048
_WIDEST_TILE_BYTES = 4400  # a wider tile falls out of the second-level cache


def gram(X: Matrix, targets: Matrix, dtype: type) -> tuple[Matrix, Matrix]:
    """The lower triangle of XᵀX in Fortran order, and a row Xᵀy for each row y of `targets`.

    Overflow shows as inf or nan.
    """
    narrow = fits_a_tile(X.shape[1] + len(targets), dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        return (_by_tiles if narrow else _by_blas)(X, targets, dtype)


def fits_a_tile(columns: int, dtype: type) -> bool:
    return columns * np.dtype(dtype).itemsize <= _WIDEST_TILE_BYTES


def gram_noise(rows: int, dtype: type) -> float:
    """A generous estimate of the relative rounding error, which grows with the number of tiles added."""
    return float(np.finfo(dtype).eps) * (_TILE_ROWS + rows / _TILE_ROWS) / 2


def _by_blas(X: Matrix, targets: Matrix, dtype: type) -> tuple[Matrix, Matrix]:
    gemv = get_blas_funcs("gemv", dtype=dtype)
    products: Matrix = np.zeros((X.shape[1],) * 2, dtype, order="F")
    moments = np.zeros((len(targets), X.shape[1]))
    buffer: Matrix = np.empty((min(len(X) // 4 + 1, _BLOCK_ROWS), X.shape[1]), dtype)
    for start in range(0, len(X), len(buffer)):
        rows = slice(start, start + len(buffer))
        block = buffer[: len(X) - start]
        block[:] = X[rows]
        add_products(products, block)
        for moment, y in zip(moments, targets, strict=True):
            moment += gemv(1.0, block.T, y[rows])
    return products, moments


def _by_tiles(X: Matrix, targets: Matrix, dtype: type) -> tuple[Matrix, Matrix]:
    """One read of X, split by rows. BLAS splits by columns, which leaves cores idle when they are few."""
    columns, total = X.shape[1], X.shape[1] + len(targets)
    width = STRIP_BYTES // np.dtype(dtype).itemsize
    strips = -(-total // width)

    def part(rows: slice) -> Matrix:
        sums = np.zeros((strips, strips * width, width), dtype)
        tile = _aligned_zeros((strips, _TILE_ROWS + 1, width), dtype)
        _accumulate(X[rows], np.ascontiguousarray(targets[:, rows]), tile, sums)
        return sums

    sums = reduce(iadd, over_rows(part, X.shape, cost=2 + columns // 25))
    products: Matrix = np.empty((columns, columns), dtype, order="F")
    for strip, start in enumerate(range(0, columns, width)):
        products[:, start : start + width] = sums[strip, :columns, : columns - start]
    return products, np.hstack(list(sums[:, columns:total]))[:, :columns]


def _aligned_zeros(shape: tuple[int, int, int], dtype: type) -> Matrix:
    """A vector load that straddles two cache lines costs double."""
    size = shape[0] * shape[1] * STRIP_BYTES
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@kernel
def _accumulate(X: Matrix, targets: Matrix, tile: Matrix, sums: Matrix) -> None:
    """The columns of X and the targets are cut into strips; sums[s] is the product with strip s."""
    columns = X.shape[1]
    strips, height, width = tile.shape
    for start in range(0, len(X), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(X) - start)
        # A strip may run on into the next row; the surplus lands in columns that nobody reads.
        stays_inside = (start + rows - 1) * columns + strips * width <= X.size
        for i in range(rows):
            if stays_inside:
                for strip in range(strips):
                    copy_strip(X, (start + i) * columns + strip * width, tile, (strip * height + i) * width)
            else:
                for j in range(columns):
                    tile[j // width, i, j % width] = X[start + i, j]
        for j in range(len(targets)):
            strip, place = divmod(columns + j, width)
            for i in range(rows):
                tile[strip, i, place] = targets[j, start + i]
        for strip in range(strips):
            for j in range(strip * width, columns + len(targets), BLOCK_HEIGHT):
                add_block(tile[j // width], j % width, tile[strip], rows, sums[strip, j:])
