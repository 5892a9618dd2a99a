"""Writing a run so that nothing measured is lost, and nothing saved is overwritten."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from lsqbench.records.errors import InputError
from lsqbench.records.measurement import Trial
from lsqbench.records.run import Description
from lsqbench.results.columns import MEASUREMENT_COLUMNS, measurement_row
from lsqbench.results.csv_files import append_rows, drop_torn_line, replace_file, write_table
from lsqbench.results.run import DESCRIPTION, MEASUREMENTS, SUMMARY, Run, read_description, read_run

# What a resumed run must share with its first part.
_IDENTITY = {
    "sweep": "sweep", "environment": "environment", "environments": "environment", "sources": "solver source",
    "data": "data",
}  # fmt: skip


class Store:
    def __init__(self, folder: Path, description: Description) -> None:
        self.folder, self.description = folder, description

    def add(self, trial: Trial) -> None:
        append_rows(self.folder / MEASUREMENTS, MEASUREMENT_COLUMNS, map(measurement_row, trial.measurements))
        self.description.samples += len(trial.seconds)
        self.description.disturbed_samples += trial.disturbed
        if new := [pool for pool in trial.pools if pool not in self.description.thread_pools]:
            self.description.thread_pools += new
            self.save_description()

    def save_description(self) -> None:
        text = json.dumps(asdict(self.description), indent=2, ensure_ascii=False) + "\n"
        replace_file(self.folder / DESCRIPTION, text.encode(errors="replace"))

    def read(self) -> Run:
        return read_run(self.folder)


def require_free(folder: Path, resumable: bool = True) -> None:
    if (folder / MEASUREMENTS).exists() or (folder / DESCRIPTION).exists() or (folder / SUMMARY).exists():
        advice = "Choose another --out or --name, or " + ("use --resume." if resumable else "remove that folder.")
        raise InputError(f"{folder} already holds a run. {advice}")


def locked(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another lsqbench is writing to {folder}.") from None


@contextmanager
def open_store(folder: Path, description: Description, resume: bool = False) -> Iterator[Store]:
    """However the block ends, the summary is brought up to date."""
    if resume and not (folder / DESCRIPTION).exists():
        raise InputError(f"{folder} holds no run to resume.")
    with locked(folder):
        if resume:
            description = _resumed(folder, description)
        else:
            require_free(folder)
        store = Store(folder, replace(description, finished=False, thread_pools=list(description.thread_pools)))
        store.save_description()
        (folder / MEASUREMENTS).touch()
        drop_torn_line(folder / MEASUREMENTS)
        store.add(Trial([]))
        try:
            yield store
        except BaseException:
            with suppress(OSError):  # the disk may be full; the measurements are what matters
                store.save_description()
                write_table(folder / SUMMARY, store.read().summary)
            raise
        run = store.read()
        write_table(folder / SUMMARY, run.summary)
        store.description.finished, store.description.rows = True, len(run.records)
        store.save_description()


def _resumed(folder: Path, now: Description) -> Description:
    saved = read_description(folder)
    if saved.format_version != now.format_version:
        raise InputError(
            f"cannot resume {folder}: an older lsqbench began it. Finish it with that, or start a new run."
        )
    for part, noun in _IDENTITY.items():
        before, after = getattr(saved, part), json.loads(json.dumps(getattr(now, part)))
        for key in sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                raise InputError(
                    f"cannot resume {folder}: the {noun} differs. {key} was {before.get(key)} and is now "
                    f"{after.get(key)}. Restore it, or start a new run."
                )
    return saved
