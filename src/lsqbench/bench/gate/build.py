"""The user's build command, run in a tree of our own."""

import os
import subprocess
from pathlib import Path

from lsqbench.records.errors import BuildError

_LINES_SHOWN = 40


def build(command: str, folder: Path, python: str, origin: str) -> None:
    """In it, `python` is the interpreter that will load what is built."""
    variables = os.environ | {"PATH": os.pathsep.join([str(Path(python).parent), *os.get_exec_path()])}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=variables, text=True, errors="replace",
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    if done.returncode:
        output = [line for line in done.stdout.splitlines() if line.strip()][-_LINES_SHOWN:]
        raise BuildError(f"--build exited with code {done.returncode} in {origin}.", output)
