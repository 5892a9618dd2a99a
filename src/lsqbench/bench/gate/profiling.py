"""Both sides of a slowdown under py-spy, in fresh processes, once the timing is over."""

import json
import linecache
import os
import re
import shutil
import subprocess
import sysconfig
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsqbench.analysis.profiles import as_in_new, by_function, growths
from lsqbench.analysis.verdicts import Timing
from lsqbench.bench.engine.engine import Engine
from lsqbench.bench.engine.sampling import Request, Sample
from lsqbench.bench.engine.turn import Task
from lsqbench.bench.environments.environment import Contender
from lsqbench.bench.gate.trees import Tree
from lsqbench.bench.workers.group import Workers
from lsqbench.bench.workers.process import Fault
from lsqbench.records.case import Case
from lsqbench.records.profile import Place, Profile
from lsqbench.solvers.loading import import_root
from lsqbench.solvers.solver import Solver

_SECONDS, _SAMPLES_A_SECOND, _LEAST_SAMPLES = 1.5, 997, 50  # a prime, so as not to keep step with the calls
_PATIENCE_SECONDS = 20
_INLINE = re.compile(r"(\.<locals>|\.<(lambda|genexpr|\w+comp)>)+$")  # these are part of their function
_TIMED_CALLERS = {("program", "calls.py", "solve"), ("pytest_benchmark", "fixture.py", "runner")}


class _NoProfile(Exception):
    pass


def profile(
    engine: Engine, trees: Sequence[Tree], solver: Solver, case: Case, seconds: float, timing: Timing
) -> Profile:
    try:
        (base, before), (new, after) = (_sampled(engine, tree, solver, case) for tree in trees)
    except (_NoProfile, Fault, OSError, subprocess.TimeoutExpired) as error:
        return Profile(solver.name, case, obstacle=trees[1].environment.shareable(str(error)))
    base = as_in_new(base, new, before, after)
    functions = growths(by_function(base), by_function(new), seconds, timing)
    return Profile(solver.name, case, growths(base, new, seconds, timing), functions)


@dataclass
class _UnderProfiler:
    """A pace that starts the profiler once the contender is warm, and then makes whole calls for long enough."""

    workers: Workers
    contender: Contender
    output: Path
    process: "subprocess.Popen[bytes] | None" = None
    length = 0.05
    stands_alone = False

    def next(self, taken: Sequence[Sample], firsts: Sequence[Sample]) -> Request | None:
        self.process = self.process or self._start()
        return (0.0, firsts[0].loops) if sum(each.length for each in taken) < _SECONDS else None

    def _start(self) -> "subprocess.Popen[bytes]":
        program = shutil.which("py-spy", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
        if program is None:
            raise _NoProfile("py-spy is not installed")
        pid = self.workers.ask(self.contender, "allow_profiling", _PATIENCE_SECONDS)["pid"]
        options = ["--format=speedscope", "--full-filenames", "--idle", "--nonblocking", f"--rate={_SAMPLES_A_SECOND}"]
        command = [program, "record", f"--pid={pid}", f"--output={self.output}", *options]
        process = self.workers.workspace.start(command, stderr=subprocess.STDOUT)
        assert process.stdout
        if b"Sampling" not in (greeting := process.stdout.readline()):
            raise _NoProfile(f"py-spy says: {greeting.decode(errors='replace').strip() or 'nothing'}")
        return process


def _sampled(engine: Engine, tree: Tree, solver: Solver, case: Case) -> tuple[Counter[Place], dict[str, list[str]]]:
    """The samples at each line, and the source of the files that they lie in."""
    contender = Contender(solver, tree.environment)
    with engine.round(0, case.threads, [contender]) as round_:
        pace = _UnderProfiler(round_.workers, contender, engine.workspace.new_path(".json"))
        trial = round_.measure(case, {contender: Task(pace)})[contender]
    if pace.process is None:
        raise _NoProfile(trial.measurements[-1].note)
    pace.process.communicate(timeout=_PATIENCE_SECONDS)  # it writes its file when the worker ends
    engine.workspace.stop(pace.process)
    try:
        content = json.loads(pace.output.read_bytes())
    except ValueError:
        raise _NoProfile("py-spy wrote no profile") from None
    frames, samples, sources = content["shared"]["frames"], Counter[Place](), {}
    stacks = Counter(tuple(stack) for thread in content["profiles"] for stack in thread["samples"])
    for stack, number in stacks.items():
        if frame := _blamed([frames[index] for index in stack], tree):
            file, line = _shown(Path(frame["file"]), tree), frame["line"]
            sources[file] = linecache.getlines(frame["file"])
            function = _INLINE.sub("", frame["name"])
            samples[Place(file, function, line, linecache.getline(frame["file"], line).strip())] += number
    if samples.total() < _LEAST_SAMPLES:
        raise _NoProfile("py-spy saw too little of the timed calls")
    return samples, sources


def _blamed(stack: list[dict[str, Any]], tree: Tree) -> dict[str, Any] | None:
    """The innermost frame of the user's own code, or else of any. None outside the timed call."""
    if (start := next((index for index, frame in enumerate(stack) if _is_timed_caller(frame)), None)) is None:
        return None
    return next((each for each in reversed(stack[start:]) if tree.holds(Path(each["file"]))), stack[-1])


def _is_timed_caller(frame: dict[str, Any]) -> bool:
    return (*Path(frame["file"]).parts[-2:], frame["name"].rpartition(".")[2]) in _TIMED_CALLERS


def _shown(file: Path, tree: Tree) -> str:
    if not file.is_absolute():  # such as <string>
        return file.name
    return file.relative_to(tree.root if tree.holds(file) else import_root(file)).as_posix()
