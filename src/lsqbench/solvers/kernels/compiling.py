"""Compiling numba kernels, with a disk cache that is never stale."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target

Kernel = Callable[..., Any]

_SETTINGS_THAT_SHAPE_CODE = (
    "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "ENABLE_AVX", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "DEBUG_NRT",
    "ENABLE_PROFILING", "DISABLE_INTEL_SVML",
)  # fmt: skip


def kernel(function: Kernel) -> Kernel:
    """Compile with freedom to reorder sums, which lets them vectorise."""
    return _compile(function, fastmath={"reassoc", "contract"})


def strict_kernel(function: Kernel) -> Kernel:
    """Compile with every rounding exactly as written."""
    return _compile(function, fastmath=False)


def _build_digest() -> str:
    """numba's cache sees neither its own settings nor a change in a file that a kernel calls into."""
    settings = [repr(getattr(numba.config, name, None)).encode() for name in _SETTINGS_THAT_SHAPE_CODE]
    settings += [numba.__version__.encode()]  # environments that share the cache would overwrite each other's
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"\0".join(settings + sources)).hexdigest()[:12]


_BUILD = _build_digest()
cpu_target.target_context.refresh()  # a first call would do this; on import, several workers can do it side by side


def _compile(function: Kernel, fastmath: Any) -> Kernel:
    function.__qualname__ += f"_{_BUILD}"  # the cache's files are named after it
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    with _jit_enabled():
        try:
            compiled = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no folder is writable, so there can be no disk cache
            compiled = numba.njit(**options)(function)
    compiled.compile = _jit_enabled()(compiled.compile)
    return compiled


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. These kernels exist only compiled."""
    with numba.core.compiler_lock.global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
