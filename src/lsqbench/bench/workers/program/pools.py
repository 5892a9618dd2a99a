import sys
import time
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

_OPENMP_LAYERS = ("openmp", "intel", "gnu")  # such a BLAS has no threads of its own
_OMP_PAUSE_SOFT = 1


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

    def blas(self) -> list[str]:
        found = (
            f"{pool['library'].partition(' (')[0]} {pool['kernel'] or ''}"
            for pool in self.describe()
            if pool["api"] == "blas"
        )
        return sorted({each.strip() for each in found})

    def quiet(self) -> None:
        """Idle threads spin for up to 0.2 s after a call. Stopped, they restart on demand."""
        self.describe()
        pools = [each for each in self._libraries if each.num_threads > 1]
        stopped = [_stop(each) for each in pools if getattr(each, "threading_layer", None) not in _OPENMP_LAYERS]
        for _ in range(0 if all(stopped) else 50):
            used = time.process_time()
            time.sleep(0.01)
            if time.process_time() - used < 0.002:
                break


def _stop(pool: Any) -> bool:
    if fork_hook := getattr(pool.dynlib, "blas_thread_shutdown_", None):  # OpenBLAS
        fork_hook()
        return True
    pause = getattr(pool.dynlib, "omp_pause_resource_all", None)
    return bool(pause and pause(_OMP_PAUSE_SOFT) in (0, 1))  # LLVM's returns 1 where it is paused already
