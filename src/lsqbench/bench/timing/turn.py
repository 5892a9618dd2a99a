"""One solver's turn at one case: a first call, a look at its memory, then timed samples."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from lsqbench.bench.problems.scoring import Problem, Score
from lsqbench.bench.timing.crew import Crew
from lsqbench.bench.timing.process import Fault, Reply
from lsqbench.results.rows import Measurement, Status
from lsqbench.solvers.registry import BACKENDS

SAMPLES = 3
_HOME = Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises for a user who has none)
LONG_CALL_SECONDS = 1.0  # so long a call needs no warming up and is its own sample
_TRACEABLE_SECONDS = 0.05  # tracing allocations slows Python code, so only short calls get it
_COMPILE_SECONDS = {True: 15.0, False: 5.0}  # the first call's grace, for built-in solvers and others


def calibrate(time_loops: Callable[[int], float], target: float, loops: int = 1) -> tuple[int, float]:
    """The number of calls that fill `target` seconds, and the time of one call among that many."""
    while (seconds := time_loops(loops)) * loops < 0.7 * target:
        loops = min(ceil(target / seconds), loops * 1000)
    return loops, seconds


def take_samples(time_loops: Callable[[int], float], target: float, loops: int = 1) -> tuple[int, list[float]]:
    loops, first = calibrate(time_loops, target, loops)
    samples = [first]
    while len(samples) < SAMPLES and sum(samples) * loops < max(LONG_CALL_SECONDS, SAMPLES * target):
        samples.append(time_loops(loops))
    return loops, samples


@dataclass
class Turn:
    """Raises Fault as soon as the solver misbehaves. Every answer that differs from the last is scored."""

    crew: Crew
    problem: Problem
    files: list[Path]
    blank: Measurement  # names the solver, the case and the round
    memory_limit: float
    slowdown: float = 0.0
    _score: Score | None = None
    _last_seconds: float = 0.0
    _facts: dict[str, Any] = field(default_factory=dict)
    _notes: dict[str, None] = field(default_factory=dict)

    def warm_up(self, memory: bool) -> float | None:
        """Returns the time of a call that was long enough to serve as the only sample."""
        built_in = self.blank.solver in BACKENDS
        self.crew.give(self.blank.solver, self.files)
        reply = self._ask("call", _COMPILE_SECONDS[built_in], memory=memory, trace=False)
        self._facts["first_seconds"] = reply["seconds"]
        # Only for our own backends can we know that a slow first call was not start-up.
        warm = built_in and not reply["compiled"] and reply["seconds"] > LONG_CALL_SECONDS
        if memory and not warm:
            trace = reply["seconds"] < _TRACEABLE_SECONDS or reply["compiled"]
            reply = self._ask("call", 1.0, memory=True, trace=trace)
            warm = not trace and reply["seconds"] > LONG_CALL_SECONDS
        if memory:
            resident = reply["resident_bytes" if "resident_bytes" in reply else "sampled_bytes"]
            self._facts["peak_bytes"] = max(resident, reply["traced_bytes"], 0)
        return self._within_limit(reply["seconds"]) if warm else None

    def time_loops(self, loops: int) -> float:
        reply = self._ask("time", 1.0 + 2 * loops * self._last_seconds, loops=loops, slowdown=self.slowdown)
        self._last_seconds = reply["seconds"]
        return self._within_limit(reply["seconds"])

    def measurement(self, loops: int, seconds: float) -> Measurement:
        assert self._score
        note = "; ".join(filter(None, [self._score.note, *self._notes]))
        scored: dict[str, Any] = vars(self._score) | {"note": note}
        return replace(self._located(), loops=loops, seconds=seconds, **scored, **self._facts)

    def failure(self, fault: Fault) -> Measurement:
        limit = self.crew.timeout if fault.status is Status.TIMEOUT else None
        note = f"took longer than the limit of {limit:g} s" if limit else fault.note
        for path, stand_in in ((self.crew.site.folder, "."), (_HOME, "~")):
            note = note.replace(str(path), stand_in) if len(path.parts) > 1 else note
        return replace(self._located(), status=fault.status, limit_seconds=limit, note=note)

    def _located(self) -> Measurement:
        return replace(self.blank, rank=self.problem.reference.rank, condition=self.problem.reference.condition)

    def _ask(self, do: str, grace: float, **arguments: Any) -> Reply:
        solver = self.blank.solver
        checking = self.problem.X.nbytes / 2e8  # the worker compares the input with its file
        seconds = self.crew.timeout + grace + checking
        reply = self.crew.ask(solver, do, seconds, nbytes=self.memory_limit, solver=solver, **arguments)
        self._notes |= dict.fromkeys([*reply.get("notes", []), *["prints output"] * reply["printed"]])
        if "answer" in reply:
            scores = filter(None, [self._score, self.problem.score(np.array(reply["answer"]))])
            self._score = min(scores, key=lambda s: (s.status is Status.OK, 99 if s.digits is None else s.digits))
        return reply

    def _within_limit(self, seconds: float) -> float:
        if seconds > self.crew.timeout:
            raise Fault(Status.TIMEOUT, "")
        return seconds
