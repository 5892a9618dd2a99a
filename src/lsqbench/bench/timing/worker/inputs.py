"""A problem that can be rewritten in place, so that no call sees the numbers of an earlier one.

Negating y, or a column of X, negates the solution or one coefficient of it. Floating-point arithmetic is
symmetric in sign, so an honest solver does the same work and makes the same rounding errors.
"""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np

_BLOCK_BYTES = 2**18
_ROWS_TO_TELL_CONSTANTS = 64


class Inputs:
    def __init__(self, X: Any, y: Any) -> None:
        self._X, self._y = X, y
        self.arguments = X.view(), y.view()  # a solver may change their shape or flags
        self.answer_shape = (X.shape[1], *y.shape[1:])
        # A column of ones stays as it is: some solvers take it for the intercept.
        some = X[:: max(1, len(X) // _ROWS_TO_TELL_CONSTANTS)]
        self.varying = np.flatnonzero((some != some[0]).any(axis=0)).tolist()
        self._column_signs, self._y_sign = np.ones(X.shape[1]), 1.0
        self._signs_by_row = self._column_signs.reshape(-1, *[1] * (y.ndim - 1))
        self._swaps: list[tuple[int, int]] = []
        self._steps = 0
        self._random = Random()

    def restore(self) -> None:
        self._set_signs(np.ones_like(self._column_signs), 1.0)

    def scramble(self) -> None:
        """Random signs, so that not even another process has seen these numbers."""
        signs = np.ones_like(self._column_signs)
        if self.varying:
            signs[self.varying] = self._random.choices([-1.0, 1.0], k=len(self.varying))
            signs[self._random.choice(self.varying)] = -1.0
        self._set_signs(signs, -1.0)

    def step(self) -> None:
        """Negate y and one column. In the order of a Gray code, which takes 2^columns steps to repeat."""
        self._steps += 1
        self._negate_y()
        if self.varying:
            index = self.varying[min((self._steps & -self._steps).bit_length(), len(self.varying)) - 1]
            column = self._X[:, index]
            np.multiply(column, -1, out=column)
            self._column_signs[index] *= -1

    def swap_rows(self, times: int = 1) -> None:
        """New numbers without end, but at the price of new rounding errors."""
        for _ in range(times):
            self._swaps.append((self._random.randrange(len(self._X)), self._random.randrange(len(self._X))))
            self._swap(*self._swaps[-1])

    def unswap_rows(self, times: int | None = None) -> None:
        for _ in range(len(self._swaps) if times is None else times):
            self._swap(*self._swaps.pop())

    def original_answer(self, coefficients: Any) -> Any:
        """The answer to the problem as it was given, in float64."""
        return coefficients * self._signs_by_row * self._y_sign

    def changed(self, original: Callable[[str, int], Callable[[int], bytes]]) -> str:
        """The name of an array that someone else has written to. `original` opens the bytes that it should hold."""
        self.unswap_rows()
        for name, array, signs in (("X", self._X, self._column_signs), ("y", self._y, self._y_signs(self._y_sign))):
            read = original(name, array.nbytes)
            if any(read(block.nbytes) != (block * each).tobytes() for block, each in _blocks(array, signs)):
                return name
        return ""

    def _y_signs(self, sign: float) -> Any:
        return np.full(self._y.size // len(self._y), sign)

    def _set_signs(self, column_signs: Any, y_sign: float) -> None:
        if (column_signs != self._column_signs).any():
            for block, signs in _blocks(self._X, column_signs * self._column_signs):
                block *= signs
            self._column_signs[:] = column_signs
        if y_sign != self._y_sign:
            self._negate_y()

    def _negate_y(self) -> None:
        np.negative(self._y, out=self._y)
        self._y_sign = -self._y_sign

    def _swap(self, one: int, other: int) -> None:
        for array in (self._X, self._y):
            array[[one, other]] = array[[other, one]]


def _blocks(array: Any, row_signs: Any) -> Iterator[tuple[Any, Any]]:
    """Flat pieces of whole rows, each with its signs. Broadcasting would be slow on narrow rows."""
    flat, rows = array.reshape(-1), min(len(array), _BLOCK_BYTES // array[0].nbytes + 1)
    signs = np.tile(row_signs.astype(array.dtype), rows)
    for start in range(0, flat.size, signs.size):
        block = flat[start : start + signs.size]
        yield block, signs[: block.size]
