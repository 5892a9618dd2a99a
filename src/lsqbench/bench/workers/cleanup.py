"""A process that outlives its parent just long enough to clean up after it.

A worker stuck in native code cannot notice that its parent was killed. This process can: its standard
input closes. It reads a line "+pid" for each worker started and "-pid" for each one stopped.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress

import psutil


def family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def kill_family(pid: int) -> None:
    members = family(pid)
    if sys.platform != "win32":  # the group also holds children whose parent has died
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def main(scratch: str) -> None:
    alive = set()
    for line in sys.stdin:
        alive.add(int(line))
        alive.discard(-int(line))
    for pid in alive:
        if pid > 0:
            kill_family(pid)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
