"""This machine and its libraries, described without a user name, host name or path."""

import os
import platform
import random
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy  # noqa: F401  (loads the BLAS that is described)
import psutil
from threadpoolctl import threadpool_info

from lsqbench.results.units import count

_LIBRARIES = ("lsqbench", "numpy", "scipy", "numba", "scikit-learn", "statsmodels")
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def quietest_core() -> int:
    allowed = psutil.Process().cpu_affinity() if hasattr(psutil.Process, "cpu_affinity") else [0]
    busy = dict(enumerate(psutil.cpu_percent(interval=0.05, percpu=True)))
    return min(random.sample(allowed, len(allowed)), key=lambda core: busy.get(core, 0))


def usable_memory() -> int:
    """The default for --max-memory: most of what is free now."""
    free = psutil.virtual_memory().available
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(file).read_text()))
    return int(0.85 * free)


@cache
def cpu() -> str:
    with suppress(OSError, KeyError):
        facts = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
        # Virtual machines give one name to several generations; the numbers tell them apart.
        return f"{facts['model name']} (family {facts['cpu family']} model {facts['model']})"
    return platform.processor() or platform.machine()


@cache
def machine() -> str:
    """What must be equal for two timings to be comparable, apart from the thread count."""
    blas = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    kernels = sorted({f"{pool['internal_api']} {pool.get('architecture', '')}".strip() for pool in blas})
    return ", ".join([cpu(), count(cores(), "core"), *kernels])


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def software(found: dict[str, str]) -> str:
    return ", ".join(f"{name} {found[name]}" for name in ("numpy", "scipy", "numba") if name in found)


def environment() -> dict[str, str]:
    return {"machine": machine(), "cpu": cpu(), "system": platform.system(), **versions()}
