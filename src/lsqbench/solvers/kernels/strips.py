"""A tile of a matrix cut into strips, each as wide as two vector registers: tile[strip, row, lane]."""

from typing import Any

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.kernels.compiling import inner, kernel
from lsqbench.solvers.kernels.lanes import lane_count
from lsqbench.solvers.kernels.simd import BLOCK, copy_square, copy_strip

LINE_BYTES = 64


@kernel
def new_strips(strips: int, rows: int, like: Any) -> Matrix:
    """Zeros in the dtype of an array. They are aligned: a load that straddles two cache lines costs double."""
    width = lane_count(like)
    size = strips * rows * width
    memory = np.empty(size + width, like.dtype)
    for i in range(len(memory)):
        memory[i] = 0
    skip = -np.int64(memory.ctypes.data) % LINE_BYTES // like.itemsize
    return memory[skip : skip + size].reshape((strips, rows, width))


@inner()
def pack(A: Matrix, top: int, rows: int, left: int, columns: int, tile: Matrix, first: int) -> None:
    """So many rows and columns of A go to the tile's columns from `first` on, and spoil the rest of the strip."""
    width = lane_count(tile)
    done_rows, done_columns = 0, columns
    if first % width == 0 and A.strides[1] == A.itemsize and A.strides[0] > 0:
        # A strip may run on into the next row, but not past the end of A.
        strips = -(-columns // width)
        surplus = max(0, left + strips * width - A.shape[1]) * A.itemsize
        done_rows = max(0, min(rows, A.shape[0] - top + surplus // -A.strides[0]))
        for i in range(done_rows):
            for strip in range(strips):
                copy_strip(A, (top + i, left + strip * width), tile, (first // width + strip, i, 0))
    elif first % width == 0 and A.strides[0] == A.itemsize and A.strides[1] > 0:
        # Likewise a square may run on into the next column.
        surplus = max(0, top + rows + -rows % BLOCK - A.shape[0]) * A.itemsize
        done_rows, done_columns = rows, max(0, min(columns, A.shape[1] - left + surplus // -A.strides[1]))
        done_columns -= done_columns % BLOCK
        for j in range(0, done_columns, BLOCK):
            for i in range(0, done_rows, BLOCK):
                copy_square(A, (top + i, left + j), tile, ((first + j) // width, i, j % width))
    for j in range(0 if done_rows < rows else done_columns, columns):
        at, lane, column = np.uint64((first + j) // width), np.uint64((first + j) % width), np.uint64(left + j)
        for i in range(done_rows if j < done_columns else 0, rows):
            tile[at, np.uint64(i), lane] = A[np.uint64(top + i), column]


@inner()
def lines_ahead(A: Matrix, top: int, rows: int, part: int) -> tuple[Any, Any]:
    """An address and a step, for so many lines of the tile at `top`. Fetched while the last tile is worked on,
    a part at a time, it costs no wait."""
    start, (row_step, column_step) = np.int64(A.ctypes.data) + top * A.strides[0], A.strides
    if column_step == A.itemsize:
        is_inside = part * LINE_BYTES < row_step == A.shape[1] * A.itemsize
        return start + is_inside * part * rows * LINE_BYTES, is_inside * LINE_BYTES
    lines = rows * A.itemsize // LINE_BYTES
    first = part // lines * rows
    is_inside = row_step == A.itemsize and first + rows // 4 < A.shape[1]
    return start + is_inside * (first * column_step + part % lines * LINE_BYTES), is_inside * column_step
