"""How each form of X is rewritten in place: a matrix, a stack of them, or a sparse matrix by rows."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np

_BLOCK_BYTES = 2**18
_ROWS_TO_TELL_CONSTANTS = 64


class Dense:
    def __init__(self, X: Any, y: Any) -> None:
        self.X, self.y = X, y
        self.answer_shape = (X.shape[1], *y.shape[1:])
        self.rows, self.dtype = X, X.dtype  # those of all its problems

    def arguments(self) -> tuple[Any, Any]:
        return self.X.view(), self.y.view()  # a solver may change their shape or flags

    def varying(self) -> Any:
        some = self.rows[:: max(1, len(self.rows) // _ROWS_TO_TELL_CONSTANTS)]
        return (some != some[0]).any(axis=0)

    def negator(self, index: int) -> Callable[[], Any]:
        """Of one column."""
        column = self.rows[:, index]
        return partial(np.multiply, column, np.array(-1, self.dtype), column)

    def blocks(self, signs: Any) -> Iterator[tuple[Any, Any]]:
        return blocks(self.rows, signs)

    def two_rows(self, random: Random) -> tuple[int, int]:
        return random.randrange(len(self.y)), random.randrange(len(self.y))

    def swap(self, one: int, other: int) -> None:
        for array in (self.X, self.y):
            array[[one, other]] = array[[other, one]]

    def times_signs(self, answers: Any, signs: Any) -> Any:
        return (answers.T * signs.T).T

    def structure(self) -> dict[str, Any]:
        """The other arrays that make up X."""
        return {}

    def is_shown_by(self, given: Any) -> bool:
        return True


class Stack(Dense):
    def __init__(self, X: Any, y: Any) -> None:
        super().__init__(X, y)
        self.answer_shape, self.rows = (len(X), X.shape[2]), X.reshape(-1, X.shape[2])

    def varying(self) -> Any:
        return (self.X[0] != self.X[0, 0]).any(axis=0) | super().varying()

    def two_rows(self, random: Random) -> tuple[int, int]:
        return random.randrange(self.X.shape[1]), random.randrange(self.X.shape[1])

    def swap(self, one: int, other: int) -> None:
        for array in (self.X, self.y):
            array[:, [one, other]] = array[:, [other, one]]

    def times_signs(self, answers: Any, signs: Any) -> Any:
        return answers * signs[:, None]


class Sparse(Dense):
    def __init__(self, X: Any, y: Any) -> None:
        self.X, self.y, self.dtype = X, y, X.dtype
        self.answer_shape = (X.shape[1], *y.shape[1:])
        self._counts = np.bincount(X.indices, minlength=X.shape[1])

    def arguments(self) -> tuple[Any, Any]:
        X = type(self.X)((self.X.data, self.X.indices, self.X.indptr), shape=self.X.shape, copy=False)
        X.has_canonical_format = True
        return X, self.y.view()

    def varying(self) -> Any:
        some = self.X[:: max(1, len(self.y) // _ROWS_TO_TELL_CONSTANTS)]
        spans = np.ravel(some.max(axis=0).toarray() - some.min(axis=0).toarray())
        return (self._counts > 0) & ((self._counts < len(self.y)) | (spans > 0))

    def negator(self, index: int) -> Callable[[], Any]:
        return lambda: np.negative.at(self.X.data, np.flatnonzero(self.X.indices == index))

    def blocks(self, signs: Any) -> Iterator[tuple[Any, Any]]:
        step, signs = _BLOCK_BYTES // self.dtype.itemsize, signs.astype(self.dtype)
        for start in range(0, self.X.nnz, step):
            yield self.X.data[start : start + step], signs[self.X.indices[start : start + step]]

    def two_rows(self, random: Random) -> tuple[int, int]:
        """Only rows with as many entries can change places."""
        lengths, one = np.diff(self.X.indptr), random.randrange(len(self.y))
        alike = np.flatnonzero(lengths == lengths[one])
        return one, int(alike[random.randrange(len(alike))])

    def swap(self, one: int, other: int) -> None:
        first, second = (np.arange(*self.X.indptr[row : row + 2]) for row in (one, other))
        for array in (self.X.data, self.X.indices):
            array[np.r_[first, second]] = array[np.r_[second, first]]
        self.y[[one, other]] = self.y[[other, one]]

    def structure(self) -> dict[str, Any]:
        return {"X.indices": self.X.indices, "X.indptr": self.X.indptr}

    def is_shown_by(self, given: Any) -> bool:
        """Methods such as `X *= 2` and `eliminate_zeros` may hand the solver's matrix other arrays."""
        return given.nnz == self.X.nnz and given.data.ctypes.data == self.X.data.ctypes.data


def blocks(array: Any, row_signs: Any) -> Iterator[tuple[Any, Any]]:
    """Flat pieces of whole rows, each with its signs. Broadcasting would be slow on narrow rows."""
    if not array.flags.c_contiguous:  # then of whole columns
        yield from zip(array.T, row_signs.astype(array.dtype), strict=True)
        return
    flat, rows = array.reshape(-1), min(len(array), _BLOCK_BYTES // array[0].nbytes + 1)
    signs = np.tile(row_signs.astype(array.dtype), rows)
    for start in range(0, flat.size, signs.size):
        block = flat[start : start + signs.size]
        yield block, signs[: block.size]


def storage_of(X: Any, y: Any) -> Dense:
    return (Sparse if hasattr(X, "indptr") else Stack if X.ndim == 3 else Dense)(X, y)


def as_saved(X: Any, y: Any) -> dict[str, Any]:
    """The arrays of a problem, by name."""
    if hasattr(X, "indptr"):
        return {"X": X.data, "y": y, "X.indices": X.indices, "X.indptr": X.indptr, "X.shape": np.array(X.shape)}
    return {"X": X, "y": y}


def from_saved(arrays: dict[str, Any]) -> tuple[Any, Any]:
    if "X.indptr" not in arrays:
        return arrays["X"], arrays["y"]
    from scipy.sparse import csr_array

    return csr_array((arrays["X"], arrays["X.indices"], arrays["X.indptr"]), tuple(arrays["X.shape"])), arrays["y"]
