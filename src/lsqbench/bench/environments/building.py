"""Virtual environments from requirements, built by uv and kept in the user's cache folder."""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from lsqbench.records.errors import InputError
from lsqbench.records.privacy import without_secrets

_LAST_WORDS = 12  # lines


def built(requirements: Sequence[str], python: str, asked_by: str, say: Callable[[str], None]) -> str:
    """Its interpreter. A worker needs numpy, so that is always installed."""
    is_local = any(each.startswith(".") or ("/" in each and "://" not in each) for each in requirements)
    base = str(Path(python).absolute()) if Path(python).exists() else python
    key = json.dumps([base, sorted(requirements), str(Path.cwd()) * is_local])
    folder = user_cache_path("lsqbench") / "environments" / hashlib.sha256(key.encode()).hexdigest()[:16]
    interpreter, finished = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "finished"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (finished.exists() and interpreter.exists()):
            say(f"Building {asked_by} with uv, once.")
            shutil.rmtree(folder, ignore_errors=True)
            _uv(["venv", "--no-project", "--python", python, str(folder)], asked_by, say)
            # Workers may be unable to write bytecode, and every round would then compile it again.
            install = ["pip", "install", "--compile-bytecode", "--python", str(interpreter), "--", "numpy"]
            _uv([*install, *requirements], asked_by, say)
            finished.touch()
    return str(interpreter)


def _uv(arguments: list[str], asked_by: str, say: Callable[[str], None]) -> None:
    command, lines = [find_uv_bin(), "--color=never", *arguments], []
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            lines.append(without_secrets(line.strip()))
            if not line.startswith("Activate"):
                say(f"  {lines[-1]}")
    if process.returncode:
        raise InputError(f"{asked_by} could not be built. uv says: {' '.join(lines[-_LAST_WORDS:])}")
