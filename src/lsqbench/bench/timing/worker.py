"""The process that runs solvers: a stand-alone script that needs only numpy.

It imports nothing from lsqbench, so it can run under another interpreter and load lsqbench's own
backends from another commit. Requests and replies are lines of JSON on standard input and output.
"""

import ctypes
import faulthandler
import gc
import importlib.machinery
import importlib.util
import json
import logging
import logging.handlers
import os
import re
import sys
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

Reply = dict[str, Any]
PACKAGE = Path(__file__).resolve().parents[2]
_CHUNK_BYTES = 2**18


class Misbehaved(Exception):
    """The solver returned, but broke its contract."""


class Session:
    """Each public method answers the request of the same name."""

    def __init__(self) -> None:
        spec = importlib.util.spec_from_file_location("lsqbench_loading", PACKAGE / "solvers" / "loading.py")
        assert spec and spec.loader
        self._loading = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self._loading)
        self._solvers: dict[str, Any] = {}
        self._files: list[str] = []
        self._inputs: list[Any] = []
        self._last_answer = b""
        self._pools = Pools()

    def load(self, solver: str, location: str, function: str) -> Reply:
        self._solvers[solver] = self._loading.load_function(location, function)
        gc.freeze()  # or a collection in mid-timing would walk every imported module
        return {}

    def origins(self) -> Reply:
        """The file of every loaded module, and the library versions."""
        others = [module for module in list(sys.modules.values()) if module is not sys.modules["__main__"]]
        modules = [getattr(module, "__dict__", {}) for module in others]
        loaded = [name for name in ("numpy", "scipy", "numba") if name in sys.modules]
        return {
            "files": [module["__file__"] for module in modules if isinstance(module.get("__file__"), str)],
            "versions": {name: sys.modules[name].__version__ for name in loaded},
        }

    def problem(self, files: list[str]) -> Reply:
        self._inputs.clear()
        self._files, self._inputs = files, [np.load(file) for file in files]
        return {}

    def call(self, solver: str, memory: bool, trace: bool) -> Reply:
        """One call under observation: its notes and warnings, any compiling, and its peak memory."""
        self._last_answer = b""
        reply: Reply = {}
        with _notes(reply), _compiling(reply), _peak_memory(reply, trace) if memory else nullcontext():
            seconds, result = self._loop(solver, 1)
        return reply | {"seconds": seconds} | self._check(result)

    def time(self, solver: str, loops: int, slowdown: float) -> Reply:
        seconds, result = self._loop(solver, loops, slowdown)
        return {"seconds": seconds} | self._check(result)

    def rest(self, limit: int) -> Reply:
        """Verify the thread pools, then quiet them so that they take no time from the next solver."""
        pools = self._pools.describe()
        for pool in pools:
            if pool["threads"] != limit and not pool["threads"] < limit > 16:  # a build may have a maximum
                raise Misbehaved(f"{pool['library']} ran with {pool['threads']} threads, not {limit}")
        if limit > 1:
            self._pools.quiet()
        return {"pools": pools}

    def _loop(self, solver: str, loops: int, slowdown: float = 0.0) -> tuple[float, Any]:
        solve, (X, y), clock = self._solvers[solver], self._inputs, time.perf_counter
        X, y = X.view(), y.view()  # a change of shape or flags stays with this call
        start = clock()
        for _ in repeat(None, loops):
            result = solve(X, y)
        end = clock()
        extended = end + slowdown * (end - start)  # the gate's self-check injects a slowdown here
        while end < extended:
            end = clock()
        return max(end - start, 1e-9) / loops, result

    def _check(self, result: Any) -> Reply:
        for name, array, file in zip("Xy", self._inputs, self._files, strict=True):
            if not _matches(array, file):
                self.problem(self._files)
                raise Misbehaved(f"it changed its input {name}")
        X, y = self._inputs
        try:
            answer = np.asarray(result)
        except (TypeError, ValueError):
            answer = np.asarray(None)
        if answer.dtype.kind not in "iuf":
            kind = f"{answer.dtype} values" if isinstance(result, np.ndarray) else type(result).__name__
            raise Misbehaved(f"it returned {kind}, not an array of real numbers")
        if answer.shape != (expected := (X.shape[1], *y.shape[1:])):
            raise Misbehaved(f"it returned shape {answer.shape}, not {expected}")
        previous, self._last_answer = self._last_answer, answer.tobytes()
        return {} if previous == self._last_answer else {"answer": answer.astype(float).tolist()}


def _matches(array: Any, file: str) -> bool:
    content = array.reshape(-1).view(np.uint8)
    with Path(file).open("rb") as saved:
        saved.seek(-content.size, os.SEEK_END)
        chunks = (content[start : start + _CHUNK_BYTES] for start in range(0, content.size, _CHUNK_BYTES))
        return all(saved.read(chunk.size) == chunk.tobytes() for chunk in chunks)


class Pools:
    """The BLAS, OpenMP and numba thread pools of this process."""

    def __init__(self) -> None:
        self._modules = 0
        self._libraries: list[Any] = []

    def describe(self) -> list[Reply]:
        if self._modules != len(sys.modules):  # finding the libraries is slow; only an import adds one
            with suppress(ImportError):  # another interpreter may lack it
                from threadpoolctl import ThreadpoolController

                self._libraries = ThreadpoolController().lib_controllers
            self._modules = len(sys.modules)
        pools = [
            {
                "library": f"{each.internal_api} ({Path(each.filepath).parent.name})",
                "version": each.version,
                "kernel": getattr(each, "architecture", None),
                "threads": each.num_threads,
            }
            for each in self._libraries
        ]
        if numba := sys.modules.get("numba"):
            threads = numba.config.NUMBA_NUM_THREADS
            pools.append({"library": "numba", "version": numba.__version__, "kernel": None, "threads": threads})
        return pools

    def quiet(self) -> None:
        # OpenBLAS's threads spin for 0.1 s after a call. This is its fork hook: they restart on demand.
        stops = [getattr(each.dynlib, "blas_thread_shutdown_", None) for each in self._libraries]
        for stop in filter(None, stops):
            stop()
        for _ in range(0 if all(stops) else 50):
            used = time.process_time()
            time.sleep(0.01)
            if time.process_time() - used < 0.002:
                break


@contextmanager
def _notes(reply: Reply) -> Iterator[None]:
    logger, handler = logging.getLogger("lsqbench.note"), logging.handlers.BufferingHandler(10_000)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.WARNING)
    notes = [record.getMessage() for record in handler.buffer] + [f"warned: {each.message}" for each in caught]
    reply["notes"] = list(dict.fromkeys(notes))[:3]


@contextmanager
def _compiling(reply: Reply) -> Iterator[None]:
    events = sys.modules.get("numba.core.event")
    with events.install_recorder("numba:compiler_lock") if events else nullcontext() as recorder:
        yield
    reply["compiled"] = bool(recorder and recorder.buffer)


@contextmanager
def _peak_memory(reply: Reply, trace: bool) -> Iterator[None]:
    """The kernel's high-water mark sees native workspace. Tracing sees what is too small for it."""

    def status(field: str) -> int:
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    before = None
    with suppress(OSError, AttributeError, TypeError):  # glibc only: freed pages would hide new ones
        ctypes.CDLL(None).malloc_trim(0)
    with suppress(OSError):  # Linux only; elsewhere the parent's sampling stands in
        Path("/proc/self/clear_refs").write_text("5")
        before = status("VmRSS")
    if trace:
        tracemalloc.start()
    try:
        yield
        reply["traced_bytes"] = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    if before is not None:
        reply["resident_bytes"] = status("VmHWM") - before


class OwnPackage:
    """Finds lsqbench where the parent has it, without exposing the libraries installed beside it."""

    def __init__(self, roots: list[str]) -> None:
        self._roots = [root for root in roots if Path(root, "lsqbench", "__init__.py").exists()]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        folders = [*self._roots, str(PACKAGE.parent)]
        return importlib.machinery.PathFinder.find_spec(name, folders) if name == "lsqbench" else None


def main(roots: list[str]) -> None:
    # The solver gets an empty standard input, and its printing goes to the log with standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    warnings.simplefilter("ignore")
    with suppress(OSError):  # if memory runs out, let the kernel take this process and not its parent
        Path("/proc/self/oom_score_adj").write_text("1000")
    sys.path[:0] = roots
    sys.meta_path.insert(0, OwnPackage(roots))
    session = Session()
    for line in requests:
        request = json.loads(line)
        try:
            reply = getattr(session, request.pop("do"))(**request)
        except Exception as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            reply = {
                "error": str(error)[:500],
                "kinds": kinds,
                "candidates": getattr(error, "candidates", []),
            }
        sys.stdout.flush()
        print(json.dumps(reply, default=str), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
