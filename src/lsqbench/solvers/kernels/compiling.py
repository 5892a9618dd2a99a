"""Compiling numba kernels, with a disk cache that is never stale."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import cpu_target

Kernel = Callable[..., Any]

_REORDER = {"reassoc", "contract"}
_SETTINGS_THAT_SHAPE_CODE = (
    "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "ENABLE_AVX", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "DEBUG_NRT",
    "ENABLE_PROFILING", "DISABLE_INTEL_SVML",
)  # fmt: skip


def kernel(function: Kernel) -> Kernel:
    """Compile with freedom to reorder sums, which lets them vectorise."""
    return _compile(function, fastmath=_REORDER)


def strict_kernel(function: Kernel) -> Kernel:
    """Compile with every rounding exactly as written."""
    return _compile(function, fastmath=False)


def lean_kernel(function: Kernel) -> Kernel:
    """A kernel that makes no arrays, and so need not count references to them."""
    return _compile(function, fastmath=_REORDER, _nrt=False)


def inner(strict: bool = False, makes_arrays: bool = False) -> Callable[[Kernel], Kernel]:
    """For a part that only kernels call. With no way in from Python, it compiles sooner."""

    def compiled(function: Kernel) -> Kernel:
        return _compile(function, fastmath=False if strict else _REORDER, _nrt=makes_arrays, no_cpython_wrapper=True)

    return compiled


def _build_digest() -> str:
    """numba's cache sees neither its own settings nor a change in a file that a kernel calls into."""
    settings = [repr(getattr(numba.config, name, None)).encode() for name in _SETTINGS_THAT_SHAPE_CODE]
    settings += [numba.__version__.encode()]  # environments that share the cache would overwrite each other's
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"\0".join(settings + sources)).hexdigest()[:12]


_BUILD = _build_digest()
cpu_target.target_context.refresh()  # a first call would do this; on import, several workers can do it side by side


def _compile(function: Kernel, **chosen: Any) -> Kernel:
    function.__qualname__ += f"_{_BUILD}"  # the cache's files are named after it
    options = {"nogil": True, "error_model": "numpy", "_nrt": True, "no_cfunc_wrapper": True} | chosen
    with _compiling():
        try:
            compiled = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no folder is writable, so there can be no disk cache
            compiled = numba.njit(**options)(function)
    compiled.compile = _compiling()(compiled.compile)
    # Called from another kernel, it would be compiled anew for each constant that it is passed.
    template = compiled.get_call_template
    compiled.get_call_template = lambda arguments, named: template(tuple(map(numba.types.unliteral, arguments)), named)
    return compiled


@contextmanager
def _compiling() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. These kernels exist only compiled."""
    with numba.core.compiler_lock.global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        collects = gc.isenabled()
        gc.disable()  # compiling makes so many objects that collections would take a fifth of its time
        try:
            yield
        finally:
            if collects:
                gc.enable()
            numba.config.DISABLE_JIT = disabled
