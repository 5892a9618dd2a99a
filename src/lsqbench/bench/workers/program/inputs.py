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
_MOST_STEPPED = 32


class Inputs:
    def __init__(self, X: Any, y: Any) -> None:
        self._X, self._y = X, y
        self.arguments = X.view(), y.view()  # a solver may change their shape or flags
        self.answer_shape = (X.shape[1], *y.shape[1:])
        # A column of ones stays as it is: some solvers take it for the intercept.
        some = X[:: max(1, len(X) // _ROWS_TO_TELL_CONSTANTS)]
        self.varying = np.flatnonzero((some != some[0]).any(axis=0)).tolist()
        self._signs = np.ones(1 + X.shape[1])  # of y, then of each column, before `flips`
        self.flips = 0  # a bit for y, and one for each stepped column
        self._stepped = self.varying[:_MOST_STEPPED]
        self._columns = [X[:, index] for index in self._stepped]
        self._minus_one = np.array(-1, X.dtype)
        self._swaps: list[tuple[int, int]] = []
        self._steps = 0
        self._random = Random()

    def restore(self) -> None:
        self._set_signs(np.ones_like(self._signs))

    def scramble(self) -> None:
        """Random signs, so that not even another process has seen these numbers."""
        signs = np.ones_like(self._signs)
        signs[0], column_signs = -1, signs[1:]
        if self.varying:
            column_signs[self.varying] = self._random.choices([-1.0, 1.0], k=len(self.varying))
            column_signs[self._random.choice(self.varying)] = -1
        self._set_signs(signs)

    def step(self) -> None:
        """Negate y and one column, in the order of a Gray code, which takes 2^columns steps to repeat.

        It runs between timed calls, so it does as little as it can: more would push the solver's code out of
        the CPU's caches.
        """
        np.multiply(self._y, self._minus_one, self._y)
        self._steps += 1
        bit = min((self._steps & -self._steps).bit_length(), len(self._columns))
        if bit:
            np.multiply(self._columns[bit - 1], self._minus_one, self._columns[bit - 1])
        self.flips ^= 1 << bit | 1

    def swap_rows(self, times: int = 1) -> None:
        """New numbers without end, but at the price of new rounding errors."""
        for _ in range(times):
            self._swaps.append((self._random.randrange(len(self._X)), self._random.randrange(len(self._X))))
            self._swap(*self._swaps[-1])

    def unswap_rows(self, times: int | None = None) -> None:
        for _ in range(len(self._swaps) if times is None else times):
            self._swap(*self._swaps.pop())

    def original_answers(self, answers: Any, flips: list[int]) -> Any:
        """To the problem as it was given, in float64. They must be from since the last `restore` or `scramble`."""
        signs = self._signs_after(flips)
        return (answers.T * (signs[:, :1] * signs[:, 1:]).T).T

    def changed(self, original: Callable[[str, int], Callable[[int], bytes]]) -> str:
        """The name of an array that someone else has written to. `original` opens the bytes that it should hold."""
        self.unswap_rows()
        for name, array, signs in self._with_arrays(self._signs_after([self.flips])[0]):
            read = original(name, array.nbytes)
            if any(read(block.nbytes) != (block * each).tobytes() for block, each in _blocks(array, signs)):
                return name
        return ""

    def _signs_after(self, flips: list[int]) -> Any:
        places = [0, *(1 + index for index in self._stepped)]
        signs = np.tile(self._signs, (len(flips), 1))
        signs[:, places] *= 1 - 2 * (np.array(flips, np.int64)[:, None] >> np.arange(len(places)) & 1)
        return signs

    def _set_signs(self, wanted: Any) -> None:
        for _, array, change in self._with_arrays(wanted * self._signs_after([self.flips])[0]):
            for block, signs in _blocks(array, change) if change.min() < 0 else ():
                block *= signs
        self._signs, self.flips = wanted, 0

    def _with_arrays(self, signs: Any) -> list[tuple[str, Any, Any]]:
        return [("X", self._X, signs[1:]), ("y", self._y, np.full(self._y[0].size, signs[0]))]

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
