"""A run in memory, and the reading of a saved one."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from lsqbench.analysis.summary import summarise
from lsqbench.records.errors import InputError
from lsqbench.records.measurement import COLUMNS, TEXT_COLUMNS, Measurement, Status
from lsqbench.results.csv_files import read_rows, reject

FORMAT_VERSION = 1
MEASUREMENTS, SUMMARY, DESCRIPTION = "measurements.csv", "summary.csv", "run.json"
_PARTS = {"sweep": dict, "environment": dict, "sources": dict, "data": dict, "thread_pools": list, "remarks": list}
_WHOLE_NUMBERS = ["samples", "features", "targets", "seed", "threads", "round"]


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    measurements: pd.DataFrame = field(repr=False)
    description: dict[str, Any] = field(default_factory=dict, repr=False)  # the content of run.json
    folder: Path | None = None
    gaps: tuple[str, ...] = ()  # why some of its sweep is missing

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each solver and case."""
        return summarise(self.measurements)


def as_table(measurements: list[Measurement]) -> pd.DataFrame:
    table = pd.DataFrame([each.flat() for each in measurements], columns=COLUMNS)
    optional = set(COLUMNS) - {*TEXT_COLUMNS, *_WHOLE_NUMBERS, "weighted"}
    return table.astype(dict.fromkeys(optional, float)).assign(status=table["status"].map(str))


def read_run(path: Path) -> Run:
    """From a run's folder or a file in it. The measurements alone are enough."""
    if not path.exists():
        raise InputError(f"{path}: no such run. Give a folder that holds {MEASUREMENTS}.")
    folder = path if path.is_dir() else path.parent
    file = folder / MEASUREMENTS if path.is_dir() or path.name == DESCRIPTION else path
    if path.name == SUMMARY:
        file = folder / MEASUREMENTS
    description = read_description(folder) if file.name == MEASUREMENTS else {}
    if not file.is_file():
        raise InputError(f"{folder} is not a saved run: it has no {MEASUREMENTS}.")
    table = read_rows(file, COLUMNS, TEXT_COLUMNS)
    reject(file, table["status"], ~table["status"].isin(list(Status)))
    reject(file, table["seconds"], table["seconds"].notna() & ~table["seconds"].between(1e-12, 1e12))
    for name in _WHOLE_NUMBERS:
        reject(file, table[name], ~(table[name] >= 0))
    name = folder.resolve().name if file.name == MEASUREMENTS else file.stem
    return Run(name, table, description, folder, _gaps(name, description, len(table)))


def _gaps(name: str, description: dict[str, Any], rows: int) -> tuple[str, ...]:
    if not description.get("finished", True):
        return (f"{name} is unfinished; --resume measures the rest.",)
    if description.get("rows", rows) != rows:
        return (f"{name} is damaged: it was saved with {description['rows']} measurements, and now has {rows}.",)
    return ()


def read_description(folder: Path) -> dict[str, Any]:
    file = folder / DESCRIPTION
    if not file.exists():
        return {}
    try:
        description = json.loads(file.read_bytes())
        newer = description["format_version"] > FORMAT_VERSION
        for key, kind in () if newer else _PARTS.items():
            if not isinstance(description.get(key, kind()), kind):
                raise TypeError(f"{key} is not a {kind.__name__}")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{file} is damaged ({type(error).__name__}: {error}). Without it, the measurements still open."
        ) from None
    if newer:
        raise InputError(
            f"{folder} has format version {description['format_version']}, from a newer lsqbench; "
            f"this one reads up to {FORMAT_VERSION}. Upgrade lsqbench."
        )
    return description
