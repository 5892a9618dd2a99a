"""A measurement and its status."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from lsqbench.records.case import CASE_COLUMNS, Case


class Status(StrEnum):
    """From best to worst. A solver's status on a case is the worst of its measurements."""

    SKIPPED = "skipped"
    OK = "ok"
    WRONG = "wrong"
    FAILED = "failed"
    TIMEOUT = "timeout"
    CRASHED = "crashed"


NOT_LOADED = "cannot be loaded: "  # opens the note of a solver whose import failed
ANSWERED = (Status.OK, Status.WRONG)  # such a row has no time only if other work took the cores


@dataclass(frozen=True)
class Measurement:
    """One timed sample, one failure, or the answer of a round in which every sample was disturbed."""

    solver: str
    case: Case
    machine: str = ""
    software: str = ""
    round: int = 0
    status: Status = Status.OK
    loops: int | None = None
    seconds: float | None = None
    first_seconds: float | None = None
    limit_seconds: float | None = None  # of a time-out: the call took longer than this
    rank: int | None = None
    condition: float | None = None
    digits: float | None = None
    min_digits: float | None = None
    certified_digits: float | None = None
    r2: float | None = None
    mse: float | None = None
    peak_bytes: int | None = None
    note: str = ""

    def flat(self) -> dict[str, Any]:
        values = vars(self) | vars(self.case)
        return {name: values[name] for name in COLUMNS}


COLUMNS = ["solver", *CASE_COLUMNS, *(field.name for field in fields(Measurement)[2:])]
TEXT_COLUMNS = ["solver", "problem", "dtype", "machine", "software", "status", "note"]
# Rows that differ in any of these are never pooled.
SETTING_COLUMNS = [*CASE_COLUMNS, "machine", "software"]
