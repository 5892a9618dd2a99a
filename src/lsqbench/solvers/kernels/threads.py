"""Running kernels on several cores.

Kernels release the GIL and run on ordinary threads, as many as both numba and BLAS are allowed.
Unlike numba's own pool these sleep when idle, so they do not fight BLAS for the cores, and they are
safe after a fork and when several threads solve at once.
"""

import os
from collections.abc import Callable, Sequence
from concurrent import futures
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

READS_PER_THREAD = 1_500_000  # less work than this does not repay waking a thread


def row_slices(rows: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(rows * part // parts for part in range(parts + 1))]


def over_rows(work: Callable[[slice], T], shape: Sequence[int], cost: int = 1) -> list[T]:
    """Share the rows of a matrix among the threads. `cost` is the work per element, in plain reads."""
    parts = min(shape[0], shape[0] * shape[1] * cost // READS_PER_THREAD)
    parts = min(parts, _thread_limit()) if parts > 1 else 1
    return in_parallel(work, row_slices(shape[0], parts)) if parts > 1 else [work(slice(None))]


def in_parallel(work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    threads = min(_thread_limit(), len(items))
    first, *others = row_slices(len(items), threads)

    def run(share: slice) -> list[T]:
        return [work(item) for item in items[share]]

    try:
        pending = [_helpers().submit(run, share) for share in others]
    except RuntimeError:  # once the main thread has ended, Python lends no more threads
        return run(slice(None))
    return run(first) + [result for future in pending for result in future.result()]


def _thread_limit() -> int:
    """A limit that the user sets reaches every pool. One that is low by itself is just built that way."""
    pools = [pool for pool in _blas().lib_controllers if getattr(pool, "threading_layer", "") != "disabled"]
    allowed = numba.config.NUMBA_NUM_THREADS
    return min(allowed, max((pool.num_threads for pool in pools), default=allowed))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _helpers() -> futures.Executor:
    return futures.ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS - 1, "lsqbench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)
