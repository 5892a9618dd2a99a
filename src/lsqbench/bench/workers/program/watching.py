"""What a call does besides answering: its notes and warnings, any compiling, and its peak memory."""

import ctypes
import logging
import logging.handlers
import re
import sys
import tracemalloc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

Reply = dict[str, Any]


@contextmanager
def notes(reply: Reply) -> Iterator[None]:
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
    texts = [record.getMessage() for record in handler.buffer] + [f"warned: {each.message}" for each in caught]
    reply["notes"] = list(dict.fromkeys(texts))[:3]


@contextmanager
def compiling(reply: Reply) -> Iterator[None]:
    events = sys.modules.get("numba.core.event")
    with events.install_recorder("numba:compiler_lock") if events else nullcontext() as recorder:
        yield
    reply["compiled"] = bool(recorder and recorder.buffer)


@contextmanager
def peak_memory(reply: Reply, trace: bool) -> Iterator[None]:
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
