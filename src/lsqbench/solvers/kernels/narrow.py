"""The sums of gram.py for very few columns. Lanes along a row would be half empty, so these run down the columns."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from lsqbench.records.arrays import Matrix
from lsqbench.solvers.kernels.compiling import strict_kernel
from lsqbench.solvers.kernels.error_free import two_sum
from lsqbench.solvers.kernels.lanes import DOUBLES, fma, load, store
from lsqbench.solvers.kernels.simd import any_layout, copy_strip, prefetch
from lsqbench.solvers.kernels.strips import LINE_BYTES, new_strips, pack

_STRIPS = 16
_TILE_ROWS = _STRIPS * DOUBLES


@strict_kernel
def narrow_sums(X: Matrix, Y: Matrix, like: Matrix) -> Matrix:
    """The columns of X and the rows of Y must fit in one strip."""
    columns, total = X.shape[1], X.shape[1] + len(Y)
    tile = new_strips(_STRIPS, DOUBLES + 3, like)
    high, low = new_strips(total + 2, total + 2, like), new_strips(total + 2, total + 2, like)
    blocks = (total + 2) // 3 * ((total + 2) // 3 + 1) // 2
    lines = -(-DOUBLES * columns * X.itemsize // (LINE_BYTES * blocks)) if X.strides[1] == X.itemsize else 0
    for top in range(0, len(X), _TILE_ROWS):
        _fill(any_layout(X.T), any_layout(Y), top, tile)
        ahead = np.int64(X.ctypes.data) + (top + _TILE_ROWS) * X.strides[0]
        for j in range(0, total, 3):
            for k in range(j, total, 3):
                first, second, third = _three(low, j, k), _three(low, j + 1, k), _three(low, j + 2, k)
                for strip in range(_STRIPS):
                    for _ in range(lines):
                        prefetch(ahead)
                        ahead += LINE_BYTES
                    (a, b, c), right = _three(tile, strip, j), _three(tile, strip, k)
                    first, second, third = _added(first, a, right), _added(second, b, right), _added(third, c, right)
                _put(low, j, k, first)
                _put(low, j + 1, k, second)
                _put(low, j + 2, k, third)
        if top // _TILE_ROWS % 4 == 3:
            for j in range(total):
                for k in range(j, total):
                    whole, lost = two_sum(load(high, (j, k, 0)), load(low, (j, k, 0)))
                    store(high, (j, k, 0), whole)
                    store(low, (j, k, 0), lost)
    sums = new_strips(1, DOUBLES, like)
    for j in range(total):
        for k in range(j, total):
            for lane in range(DOUBLES):
                sums[0, j, k] += high[j, k, lane] + low[j, k, lane]
    return sums


@register_jitable(_nrt=False)
def _fill(X: Matrix, Y: Matrix, top: int, tile: Matrix) -> None:
    """Both have a row for each of the tile's. It ends in zeros."""
    rows = min(_TILE_ROWS, X.shape[1] - top)
    pack(X, 0, len(X), top, rows, tile, 0)
    for target in range(len(Y)):
        whole = rows // DOUBLES if Y.strides[1] == Y.itemsize else 0
        for strip in range(whole):
            copy_strip(Y, (target, top + strip * DOUBLES), tile, (strip, len(X) + target, 0))
        for i in range(whole * DOUBLES, rows):
            tile[i // DOUBLES, len(X) + target, i % DOUBLES] = Y[target, top + i]
    for i in range(rows, _TILE_ROWS):
        for j in range(tile.shape[1]):
            tile[i // DOUBLES, j, i % DOUBLES] = 0


@register_jitable(_nrt=False)
def _three(array: Matrix, i: int, j: int) -> tuple[Any, Any, Any]:
    return load(array, (i, j, 0)), load(array, (i, j + 1, 0)), load(array, (i, j + 2, 0))


@register_jitable(_nrt=False)
def _added(sums: tuple[Any, ...], by: Any, right: tuple[Any, ...]) -> tuple[Any, Any, Any]:
    return fma(by, right[0], sums[0]), fma(by, right[1], sums[1]), fma(by, right[2], sums[2])


@register_jitable(_nrt=False)
def _put(array: Matrix, i: int, j: int, three: tuple[Any, ...]) -> None:
    store(array, (i, j, 0), three[0])
    store(array, (i, j + 1, 0), three[1])
    store(array, (i, j + 2, 0), three[2])
