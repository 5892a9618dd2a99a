"""Householder triangularisation without Q and, for a tall matrix, without a copy of it."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from lsqbench.records.arrays import Matrix

_BLOCK_ELEMENTS = 2**17
_TRANSPOSE_ROWS = 256


def triangularise(X: Matrix, Y: Matrix) -> tuple[Matrix, Matrix]:
    """R and QᵀY for X = QR.

    Blocks of rows are folded into R one after another (Demmel, Grigori, Hoemmen and Langou's
    sequential TSQR), so the work stays in cache.
    """
    rows, columns = X.shape
    width = columns + Y.shape[1]
    blocks = max(1, rows // max(16 * width, _BLOCK_ELEMENTS // width))
    block_rows = -(-rows // blocks)
    carried = width if blocks > 1 else 0
    geqrt = get_lapack_funcs("geqrt", (X,))
    work = np.zeros((carried + block_rows, width), X.dtype, order="F")
    panel = min(*work.shape, 32 if width < 500 else 128)
    for start in range(0, rows, block_rows):
        work[:carried] = np.triu(work[:carried])
        block = slice(start, start + block_rows)
        _fill(work[carried:, :columns], X[block])
        _fill(work[carried:, columns:], Y[block])
        work, _, _ = geqrt(panel, work, overwrite_a=True)
    top = work[: min(rows, columns)]
    return np.tril(top[:, :columns].T).T, top[:, columns:].copy()


def _fill(target: Matrix, source: Matrix) -> None:
    """Copy in strips, which changes the memory order without cache misses; pad with zero rows."""
    for start in range(0, len(source), _TRANSPOSE_ROWS):
        strip = source[start : start + _TRANSPOSE_ROWS]
        target[start : start + len(strip)] = strip
    target[len(source) :] = 0
