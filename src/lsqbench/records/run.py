"""A run: its measurements, and what is known of how they were made."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsqbench.records.measurement import Measurement, Pool

FORMAT_VERSION = 2


@dataclass
class Description:
    """The content of run.json."""

    format_version: int = FORMAT_VERSION
    started: str = ""
    git_commit: str | None = None
    sweep: dict[str, Any] = field(default_factory=dict)  # as a sweep file would hold it; also `shard` or `study`
    environment: dict[str, str | None] = field(default_factory=dict)  # of the process that ran the sweep
    environments: dict[str, str] = field(default_factory=dict)  # the libraries of each named one
    sources: dict[str, str] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    thread_pools: list[Pool] = field(default_factory=list)
    samples: int = 0
    disturbed_samples: int = 0
    finished: bool = True
    rows: int | None = None
    timeout: float | None = None  # of the study
    lesson_note: str = ""


@dataclass(frozen=True, eq=False)
class RunRecord:
    name: str
    records: list[Measurement] = field(repr=False)
    description: Description = field(default_factory=Description, repr=False)
    folder: Path | None = None
    gaps: tuple[str, ...] = ()  # why some of its sweep is missing
