"""BLAS's syrk and LAPACK's potrf, on the lower triangle of a matrix in Fortran order, at any size.

OpenBLAS's threaded syrk, which its potrf also calls, overruns a buffer on a wide matrix: with two
threads, from about 15,500 columns with AVX-512 and 23,000 with AVX2. So a wide one goes in tiles.
"""

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.kernels.routines import routine

_WIDEST_WHOLE = 12_000
_TILE = 4096


def add_products(lower: Matrix, rows: Matrix, sign: float = 1.0) -> None:
    """lower += sign·rowsᵀ·rows"""
    syrk = routine("syrk", lower.dtype)
    if len(lower) <= _WIDEST_WHOLE and lower.flags.f_contiguous:
        by_columns = not rows.flags.c_contiguous  # either order is passed without a copy
        syrk(sign, rows if by_columns else rows.T, beta=1.0, c=lower, trans=by_columns, lower=True, overwrite_c=True)
        return
    gemm, tiles = routine("gemm", lower.dtype), _tiles(len(lower))
    for index, left in enumerate(tiles):
        columns = np.asfortranarray(rows[:, left].T)
        lower[left, left] += syrk(sign, columns, lower=True)
        for below in tiles[index + 1 :]:
            lower[below, left] += gemm(sign, rows[:, below].T, columns, trans_b=True)


def factorise(lower: Matrix) -> bool:
    """Cholesky, in place, with zeros above the diagonal. False where the matrix is not positive definite."""
    potrf = routine("potrf", lower.dtype)
    if len(lower) <= _WIDEST_WHOLE:
        return not potrf(lower, lower=True, overwrite_a=True)[1]
    trsm = routine("trsm", lower.dtype)
    for tile in _tiles(len(lower)):
        lower[tile, tile], failed = potrf(lower[tile, tile], lower=True)
        if failed:
            return False
        if tile.stop < len(lower):
            rest = slice(tile.stop, None)
            lower[tile, rest] = 0
            lower[rest, tile] = trsm(1.0, lower[tile, tile], lower[rest, tile], side=1, lower=True, trans_a=True)
            add_products(lower[rest, rest], lower[rest, tile].T, -1.0)
    return True


def _tiles(size: int) -> list[slice]:
    return [slice(start, start + _TILE) for start in range(0, size, _TILE)]
