"""One solver's turn at one case: a first call, a look at its memory, then timed samples."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from lsqbench.bench.engine.sampling import LONG_CALL_SECONDS, Sample
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault, Reply
from lsqbench.problems.scoring import Problem, Score
from lsqbench.records.measurement import Measurement, Status
from lsqbench.records.privacy import without_paths
from lsqbench.solvers.registry import BACKENDS

_TRACEABLE_SECONDS = 0.05  # tracing allocations slows Python code, so only short calls get it
_COMPILE_SECONDS = {True: 15.0, False: 5.0}  # the first call's grace, for built-in solvers and others
_PROBE_CALLS = 20
_STALE_TRIALS = 3
_STALE = "it is right at first, but not once signs in X and y change: does it keep something between calls?"
_REMEMBERS = "it remembers its inputs, so each call got the rows in a new order"


@dataclass
class Turn:
    """Raises Fault as soon as the solver misbehaves. Every answer is scored, and the worst counts."""

    workers: Workers
    problem: Problem
    files: list[Path]
    blank: Measurement  # names the solver, the case and the round
    memory_limit: float
    slowdown: float = 0.0
    _first: Score | None = None
    _worst: Score | None = None
    _last_seconds: float = 0.0
    _probes: bool = False  # whether it is still to be asked if it remembers its inputs
    _facts: dict[str, Any] = field(default_factory=dict)
    _notes: dict[str, None] = field(default_factory=dict)

    def warm_up(self, memory: bool) -> Sample | None:
        """Returns a call that was long enough to serve as a sample."""
        built_in = self.blank.solver in BACKENDS
        self.workers.give(self.blank.solver, self.files)
        reply, sample = self._sample("call", _COMPILE_SECONDS[built_in], original=True, memory=memory, trace=False)
        self._facts["first_seconds"] = sample.seconds
        # Only for our own backends can we know that a slow first call was not start-up.
        warm = built_in and not reply["compiled"] and sample.seconds > LONG_CALL_SECONDS
        if memory and not warm:
            trace = sample.seconds < _TRACEABLE_SECONDS or reply["compiled"]
            reply, sample = self._sample("call", 1.0, original=False, memory=True, trace=trace)
            warm = not trace and sample.seconds > LONG_CALL_SECONDS
        if memory:
            resident = reply["resident_bytes" if "resident_bytes" in reply else "sampled_bytes"]
            self._facts["peak_bytes"] = max(resident, reply["traced_bytes"], 0)
        self._probes = not built_in
        return self._within_limit(sample) if warm else None

    def time_loops(self, loops: int) -> Sample:
        _, sample = self._sample("time", 1.0 + 2 * loops * self._last_seconds, loops=loops, slowdown=self.slowdown)
        self._last_seconds = sample.length / loops
        if self._probes and sample.seconds < LONG_CALL_SECONDS:
            self._probes = False
            if self._remembers():
                return self.time_loops(1)
        return self._within_limit(sample)

    def measurements(self, samples: list[Sample]) -> list[Measurement]:
        """One for each clean sample. Without any, the accuracy is still kept, if there was an answer."""
        if self._worst is None:
            return []
        note = self._shareable("; ".join(filter(None, [self._worst.note, *self._notes])))
        facts: dict[str, Any] = vars(self._worst) | {"note": note} | self._facts
        untimed = replace(self._located(), **facts)
        return [replace(untimed, loops=each.loops, seconds=each.seconds) for each in samples if each.is_clean] or [
            untimed
        ]

    def failure(self, fault: Fault) -> Measurement:
        limit = self.workers.timeout if fault.status is Status.TIMEOUT else None
        note = f"took longer than the limit of {limit:g} s" if limit else self._shareable(fault.note)
        return replace(self._located(), status=fault.status, limit_seconds=limit, note=note)

    def _shareable(self, note: str) -> str:
        return without_paths(note, self.workers.site.folder)

    def _located(self) -> Measurement:
        return replace(self.blank, rank=self.problem.reference.rank, condition=self.problem.reference.condition)

    def _sample(self, do: str, grace: float, **arguments: Any) -> tuple[Reply, Sample]:
        reply, condition = self.workers.monitor.watch(lambda: self._ask(do, grace, **arguments))
        self._count(self._score(reply))
        return reply, Sample(arguments.get("loops", 1), reply["seconds"], reply["length"], condition)

    def _ask(self, do: str, grace: float, **arguments: Any) -> Reply:
        solver = self.blank.solver
        checking = self.problem.X.nbytes / 1e8  # the worker rewrites the input, and compares it with its file
        seconds = self.workers.timeout + grace + checking
        reply = self.workers.ask(solver, do, seconds, nbytes=self.memory_limit, solver=solver, **arguments)
        self._notes |= dict.fromkeys([*reply.get("notes", []), *["prints output"] * reply["printed"]])
        return reply

    def _score(self, reply: Reply) -> Score | None:
        return self.problem.worst(map(np.array, reply["answers"])) if reply["answers"] else None

    def _count(self, score: Score | None) -> None:
        if score is None:
            return
        self._first = self._first or score
        first_lapse = self._is_lapse(score) and not self._is_lapse(self._worst)
        self._worst = min(self._worst or score, score, key=lambda each: each.merit)
        if first_lapse and all(self._fails_only_on_new_numbers() for _ in range(_STALE_TRIALS)):
            raise Fault(Status.FAILED, _STALE)

    def _is_lapse(self, score: Score | None) -> bool:
        return bool(score and self._first and score.is_far_below(self._first))

    def _fails_only_on_new_numbers(self) -> bool:
        def lapses(original: bool) -> bool:
            return self._is_lapse(self._score(self._ask("call", 1.0, original=original, memory=False, trace=False)))

        return not lapses(original=True) and lapses(original=False)

    def _remembers(self) -> bool:
        reply = self._ask("probe", 1.0 + _PROBE_CALLS * self._facts["first_seconds"])
        # Rows in another order round differently, and that alone should not move the digits.
        if self._is_lapse(score := self._score(reply)):
            self._count(score)
        if reply["remembers"]:
            self._notes[_REMEMBERS] = None
        return bool(reply["remembers"])

    def _within_limit(self, sample: Sample) -> Sample:
        if sample.seconds > self.workers.timeout and sample.is_clean:
            raise Fault(Status.TIMEOUT, "")
        return sample
