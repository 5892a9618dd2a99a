"""Writing a run so that nothing measured is lost, and nothing saved is overwritten."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lsqbench.records.errors import InputError
from lsqbench.records.measurement import COLUMNS, Measurement
from lsqbench.results.csv_files import append_rows, drop_torn_line, replace_file, write_table
from lsqbench.results.run import (
    DESCRIPTION,
    FORMAT_VERSION,
    MEASUREMENTS,
    SUMMARY,
    Run,
    read_description,
    read_run,
)

# What a resumed run must share with its first part.
_IDENTITY = {"sweep": "sweep", "environment": "environment", "sources": "solver source", "data": "data"}


@dataclass(frozen=True)
class Destination:
    results: Path
    reports: Path
    numbered_from: str | None = None  # the default name, where a free number was chosen for it

    @classmethod
    def choose(cls, default: str, name: str | None, out: Path | None, resume: bool = False) -> "Destination":
        """Without `name` or `out`, runs are numbered: quick, quick-2, ... and the last is resumed."""
        if out is not None:
            return cls(out, out)
        numbered_from = None if name is not None or resume else default
        if name is None:
            names = (default if number == 1 else f"{default}-{number}" for number in count(1))
            taken = list(takewhile(lambda each: os.path.lexists(Path("results", each)), names))
            name = default if not taken else taken[-1] if resume else f"{default}-{len(taken) + 1}"
        if Path(name).name != name or name in ("", ".."):
            raise InputError(f'--name "{name}" must be a plain name; use --out for a folder.')
        return cls(Path("results", name), Path("reports", name), numbered_from)

    @contextmanager
    def claimed(self) -> Iterator["Destination"]:
        """This one or, where another run has just taken its number, the next. Left unused, it is given back."""
        if self.numbered_from is None:
            yield self
            return
        own, made = self, [folder for folder in [self.results.parent] if not folder.exists()]
        while True:
            own.results.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                own.results.mkdir()
                break
            own = self.choose(self.numbered_from, None, None)
        try:
            yield own
        finally:
            with suppress(OSError):  # only an empty folder can be removed
                for folder in [own.results, *made]:
                    folder.rmdir()


class Store:
    def __init__(self, folder: Path, description: dict[str, Any]) -> None:
        self.folder, self.description = folder, description

    def add(self, measurements: list[Measurement]) -> None:
        append_rows(self.folder / MEASUREMENTS, COLUMNS, [each.flat() for each in measurements])

    def describe(self, **facts: Any) -> None:
        self.description |= facts
        text = json.dumps(self.description, indent=2, ensure_ascii=False) + "\n"
        replace_file(self.folder / DESCRIPTION, text.encode(errors="replace"))

    def add_pools(self, pools: list[dict[str, Any]]) -> None:
        known = self.description.get("thread_pools", [])
        if new := [pool for pool in pools if pool not in known]:
            self.describe(thread_pools=known + new)

    def add_samples(self, taken: int, disturbed: int) -> None:
        """Saved with the next description."""
        for key, more in (("samples", taken), ("disturbed_samples", disturbed)):
            self.description[key] = self.description.get(key, 0) + more

    def read(self) -> Run:
        return read_run(self.folder)


def require_free(folder: Path, resumable: bool = True) -> None:
    if (folder / MEASUREMENTS).exists() or (folder / DESCRIPTION).exists() or (folder / SUMMARY).exists():
        advice = "Choose another --out or --name, or " + ("use --resume." if resumable else "remove that folder.")
        raise InputError(f"{folder} already holds a run. {advice}")


@contextmanager
def open_store(folder: Path, description: dict[str, Any], resume: bool = False) -> Iterator[Store]:
    """However the block ends, the summary is brought up to date."""
    description = json.loads(json.dumps(description))
    if resume and not (folder / DESCRIPTION).exists():
        raise InputError(f"{folder} holds no run to resume.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another lsqbench is writing to {folder}.") from None
    with lock:
        if resume:
            saved = read_description(folder)
            _require_same(folder, saved, description)
            description = saved
        else:
            require_free(folder)
        store = Store(folder, {"format_version": FORMAT_VERSION} | description)
        store.describe(finished=False)
        (folder / MEASUREMENTS).touch()
        drop_torn_line(folder / MEASUREMENTS)
        store.add([])
        try:
            yield store
        except BaseException:
            with suppress(OSError):  # the disk may be full; the measurements are what matters
                store.describe()
                write_table(folder / SUMMARY, store.read().summary)
            raise
        run = store.read()
        write_table(folder / SUMMARY, run.summary)
        store.describe(finished=True, rows=len(run.measurements))


def _require_same(folder: Path, saved: dict[str, Any], now: dict[str, Any]) -> None:
    for part, noun in _IDENTITY.items():
        before, after = saved.get(part, {}), now.get(part, {})
        for key in sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                raise InputError(
                    f"cannot resume {folder}: the {noun} differs. {key} was {before.get(key)} and is now "
                    f"{after.get(key)}. Restore it, or start a new run."
                )
