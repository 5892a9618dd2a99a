"""What a worker can be asked."""

import gc
import importlib.util
import os
import platform
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from . import watching
from .calls import Calls, Misbehaved
from .inputs import Inputs
from .pools import Pools
from .waiting import cpu_seconds, waiting
from .watching import Reply

_HERE = Path(__file__).resolve().parent


class Session:
    """Each public method answers the request of the same name."""

    def __init__(self) -> None:
        spec = importlib.util.spec_from_file_location("lsqbench_loading", _HERE.parents[2] / "solvers" / "loading.py")
        assert spec and spec.loader
        self._loading = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self._loading)
        self._solvers: dict[str, Any] = {}
        self._files: dict[str, str] = {}
        self._inputs: Inputs | None = None
        self._calls: dict[str, Calls] = {}
        self._pools = Pools()

    def load(self, solver: str, location: str, function: str) -> Reply:
        self._solvers[solver] = self._loading.load_function(location, function)
        gc.freeze()  # or a collection in mid-timing would walk every imported module
        return {}

    def origins(self) -> Reply:
        """The file of every loaded module, the library versions and the thread pools."""
        files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
        loaded = [name for name in ("numpy", "scipy", "numba") if name in sys.modules]
        return {
            "files": [file for file in files if isinstance(file, str) and Path(file).parent != _HERE],
            "versions": {"python": platform.python_version()} | {n: sys.modules[n].__version__ for n in loaded},
            "pools": self._pools.describe(),
        }

    def problem(self, files: list[str]) -> Reply:
        self._inputs, self._calls, self._files = None, {}, dict(zip("Xy", files, strict=False))
        if files:
            self._inputs = Inputs(*map(np.load, files))
        return {}

    def call(self, solver: str, original: bool, memory: bool, trace: bool) -> Reply:
        """One call under observation. Its answer is returned even if it is no new one."""
        reply: Reply = {}
        with self._checked(solver, reply) as calls:
            calls.forget_answers()
            calls.prepare(original)
            peak = watching.peak_memory(reply, trace) if memory else nullcontext()
            with watching.notes(reply), watching.compiling(reply), waiting(reply), peak:
                reply["seconds"] = calls.call()
        return reply

    def probe(self, solver: str) -> Reply:
        reply: Reply = {}
        with self._checked(solver, reply) as calls:
            reply["remembers"] = calls.probe()
        return reply

    def time(self, solver: str, loops: int, slowdown: float) -> Reply:
        reply: Reply = {}
        with self._checked(solver, reply) as calls:
            calls.prepare()
            with waiting(reply):
                seconds = calls.loop(loops)
                reply["seconds"] = seconds + _spin(slowdown * seconds * loops) / loops
        return reply

    def rest(self, limit: int) -> Reply:
        """Verify the thread pools, then quiet them so that they take no time from the next solver."""
        pools = self._pools.describe()
        for pool in pools:
            if pool["threads"] > limit:  # a library may well be built for fewer
                raise Misbehaved(f"{pool['library']} ran with {pool['threads']} threads, not {limit}")
        if limit > 1:
            self._pools.quiet()
        return {"pools": pools}

    @contextmanager
    def _checked(self, solver: str, reply: Reply) -> Iterator[Calls]:
        """Adds the new answers to the reply. However the calls end, the next solver gets sound inputs."""
        assert self._inputs
        calls, used = self._calls.setdefault(solver, Calls(self._solvers[solver], self._inputs)), cpu_seconds()
        try:
            yield calls
        except Exception:
            del self._calls[solver]  # the next solver will change the signs that its last answers were given
            raise
        finally:
            if changed := self._changed(calls.inputs):
                self.problem(list(self._files.values()))
        if changed:
            raise Misbehaved(f"it changed its input {changed}")
        reply["answers"] = [answer.astype(float).tolist() for answer in calls.new_answers()]
        reply["used"] = cpu_seconds() - used

    def _changed(self, inputs: Inputs) -> str:
        with ExitStack() as stack:

            def reader(name: str, nbytes: int) -> Callable[[int], bytes]:
                file = stack.enter_context(Path(self._files[name]).open("rb"))
                file.seek(-nbytes, os.SEEK_END)
                return file.read

            return inputs.changed(reader)


def _spin(seconds: float) -> float:
    """The gate's self-check injects a slowdown here."""
    start = now = time.perf_counter()
    while now < start + seconds:
        now = time.perf_counter()
    return now - start
