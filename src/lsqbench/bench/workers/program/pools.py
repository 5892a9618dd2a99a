import sys
import time
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController


class Pools:
    """The BLAS, OpenMP and numba thread pools of this process."""

    def __init__(self) -> None:
        self._modules = 0
        self._libraries: list[Any] = []

    def describe(self) -> list[dict[str, Any]]:
        if self._modules != len(sys.modules):  # finding the libraries is slow; only an import adds one
            self._libraries = ThreadpoolController().lib_controllers
            self._modules = len(sys.modules)
        pools = [
            {
                "library": f"{each.internal_api} ({Path(each.filepath).parent.name})",
                "api": each.user_api,
                "version": each.version,
                "kernel": getattr(each, "architecture", None),
                "threads": each.num_threads,
            }
            for each in self._libraries
        ]
        if numba := sys.modules.get("numba"):
            threads = numba.config.NUMBA_NUM_THREADS
            pools.append(
                {"library": "numba", "api": "numba", "version": numba.__version__, "kernel": None, "threads": threads}
            )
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
