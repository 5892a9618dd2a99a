"""Timing whole, cold solves, and keeping every answer."""

import time
from typing import Any

import numpy as np

from .inputs import Inputs

_SIGNS_NEVER_REPEAT = 32  # varying columns
_PROBES, _CLEAR_GAIN = 10, 1.15
_SWAPS = 8


class Misbehaved(Exception):
    """The solver returned, but broke its contract."""


class Calls:
    """One solver's calls on one problem. Only the solve, and its conversion to an array, is timed."""

    def __init__(self, solve: Any, inputs: Inputs) -> None:
        self._solve, self.inputs = solve, inputs
        self._seen: set[bytes] = set()
        self._dtype: Any = None
        self._kept: list[bytes] = []  # as arrays they would drain numpy's store of small buffers, and slow the solver
        self._flips: list[int] = []  # the signs that each was given
        self._new_answers: list[Any] = []
        self._is_scrambled = self._reorders = False

    def prepare(self, original: bool = False) -> None:
        """Give the next call the problem as it was given, or numbers that are new to the solver."""
        if self._is_scrambled and not original:
            self.inputs.step()
        else:
            self._sift()
            (self.inputs.restore if original else self.inputs.scramble)()
            self._is_scrambled = not original
        if self._reorders and not original:
            self.inputs.swap_rows(_SWAPS)

    def call(self) -> float:
        solve, (X, y), clock = self._solve, self.inputs.arguments, time.perf_counter
        start = clock()
        answer = as_array(solve(X, y))
        seconds = clock() - start
        self.keep(answer)
        return seconds or 1e-9

    def loop(self, loops: int) -> float:
        """The mean of so many calls, the first of which is prepared already."""
        total = self.call()
        for _ in range(loops - 1):
            self.prepare()
            total += self.call()
        return total / loops

    def keep(self, answer: Any) -> None:
        if answer.dtype is not self._dtype:
            if answer.dtype.kind not in "iuf":
                kind = f"{answer.dtype} values" if answer.ndim else type(answer.item()).__name__
                raise Misbehaved(f"it returned {kind}, not an array of real numbers")
            self._sift()
            self._dtype = answer.dtype
        if answer.shape != self.inputs.answer_shape:
            raise Misbehaved(f"it returned shape {answer.shape}, not {self.inputs.answer_shape}")
        self._kept.append(answer.tobytes())
        self._flips.append(self.inputs.flips)

    def new_answers(self) -> list[Any]:
        """Those that differ from all before, as answers to the problem as it was given."""
        self._sift()
        answers, self._new_answers = self._new_answers, []
        return answers

    def _sift(self) -> None:
        if self._kept:
            answers = np.frombuffer(b"".join(self._kept), self._dtype).reshape(-1, *self.inputs.answer_shape)
            for answer in self.inputs.original_answers(answers, self._flips):
                if (key := answer.tobytes()) not in self._seen:
                    self._seen.add(key)
                    self._new_answers.append(answer)
            self._kept, self._flips = [], []

    def forget_answers(self) -> None:
        self._seen.clear()

    def probe(self) -> bool:
        """Whether the solver is faster on numbers that it has seen. If so, its rows are reordered from now on.

        A few columns have only so many signs, and a solver could store its answer to each.
        """
        if len(self.inputs.varying) < _SIGNS_NEVER_REPEAT:
            self._reorders = all(self._gain_from_repeating() > _CLEAR_GAIN for _ in range(_PROBES))
        return self._reorders

    def _gain_from_repeating(self) -> float:
        self.inputs.swap_rows(_SWAPS)
        new = self.call()
        self.inputs.swap_rows(_SWAPS // 2)  # so that both calls find the caches in one state
        self.inputs.unswap_rows(_SWAPS // 2)
        return new / self.call()


def as_array(result: Any) -> Any:
    """A lazy result is computed here, so what it raises is the solver's own error."""
    try:
        return np.asarray(result)
    except ValueError:
        if isinstance(result, list | tuple):  # its items differ in shape
            raise Misbehaved(f"it returned {type(result).__name__}, not an array of real numbers") from None
        raise
