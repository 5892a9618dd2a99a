"""One case at a time on a machine, whoever runs it. The system frees the lock if its holder dies."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_NAME = "lsqbench-machine.lock"


@contextmanager
def machine_lock(folder: Path = Path("/tmp")) -> Iterator[None]:  # not TMPDIR, which may differ by job
    if sys.platform == "win32":
        with FileLock(Path(tempfile.gettempdir(), _NAME)):
            yield
        return
    import fcntl

    # In /tmp a file can be another user's, so it is only ever read. filelock would open it to write.
    with suppress(FileExistsError):
        (folder / _NAME).touch(exist_ok=False)
        (folder / _NAME).chmod(0o666)
    file = os.open(folder / _NAME, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
    finally:
        os.close(file)
