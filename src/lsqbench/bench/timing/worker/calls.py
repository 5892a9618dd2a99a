"""Timing whole, cold solves, and keeping every answer."""

import time
from typing import Any

import numpy as np

from .inputs import Inputs

_SIGNS_NEVER_REPEAT = 32  # varying columns
_PROBES, _CLEAR_GAIN = 10, 1.15
_FIRST_SWAPS = 8


class Misbehaved(Exception):
    """The solver returned, but broke its contract."""


class Calls:
    """One solver's calls on one problem. Only the solve, and its conversion to an array, is timed."""

    def __init__(self, solve: Any, inputs: Inputs) -> None:
        self._solve, self.inputs = solve, inputs
        self._seen: set[bytes] = set()
        self._new_answers: list[Any] = []
        self._is_scrambled = self._reorders = False

    def prepare(self, original: bool = False) -> None:
        """Give the next call the problem as it was given, or numbers that are new to the solver."""
        if original:
            self.inputs.restore()
        elif self._is_scrambled:
            self.inputs.step()
        else:
            self.inputs.scramble()
        self._is_scrambled = not original
        if self._reorders and not original:
            self.inputs.swap_rows(_FIRST_SWAPS)

    def call(self) -> float:
        solve, (X, y), clock = self._solve, self.inputs.arguments, time.perf_counter
        start = clock()
        result = solve(X, y)
        answer = as_array(result)
        seconds = clock() - start
        self.keep(answer, result)
        return max(seconds, 1e-9)

    def loop(self, loops: int) -> float:
        """The mean of so many calls, the first of which is prepared already."""
        total = self.call()
        for _ in range(loops - 1):
            self.prepare()
            total += self.call()
        return total / loops

    def keep(self, answer: Any, result: Any) -> None:
        if answer.dtype.kind not in "iuf":
            kind = f"{answer.dtype} values" if isinstance(result, np.ndarray) else type(result).__name__
            raise Misbehaved(f"it returned {kind}, not an array of real numbers")
        if answer.shape != self.inputs.answer_shape:
            raise Misbehaved(f"it returned shape {answer.shape}, not {self.inputs.answer_shape}")
        answer = self.inputs.original_answer(answer)
        if (key := answer.tobytes()) not in self._seen:
            self._seen.add(key)
            self._new_answers.append(answer)

    def new_answers(self) -> list[Any]:
        answers, self._new_answers = self._new_answers, []
        return answers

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
        self.inputs.swap_rows(_FIRST_SWAPS)
        new = self.call()
        self.inputs.swap_rows(_FIRST_SWAPS // 2)  # so that both calls find the caches in one state
        self.inputs.unswap_rows(_FIRST_SWAPS // 2)
        return new / self.call()


def as_array(result: Any) -> Any:
    """A lazy result is computed here, so what it raises is the solver's own error."""
    try:
        return np.asarray(result)
    except ValueError:
        if isinstance(result, list | tuple):  # its items differ in shape
            return np.asarray(None)
        raise
