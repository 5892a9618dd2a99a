"""Who wins a case: the fastest solver that is accurate enough, and any that noise cannot tell from it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from lsqbench.analysis.statistics import clearly_slower
from lsqbench.records.case import Case
from lsqbench.records.measurement import ANSWERED, Status
from lsqbench.records.units import known
from lsqbench.results.run import Run

Row = dict[str, Any]  # a row of a summary, with its `case` and its `source`
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def rows_of(runs: list[Run]) -> list[Row]:
    """A source is a run on one kind of machine. Sources may be drawn together, but are never pooled."""
    rows = []
    for run in runs:
        summary = run.summary.astype({"rank": float, "peak_bytes": float})
        differing = [name for name in ("machine", "software") if summary[name].nunique() > 1]
        for row in summary.to_dict("records"):
            parts = [run.name] * (len(runs) > 1) + [row[name] for name in differing]
            rows.append(row | {"case": Case.of(row), "source": ", ".join(parts)})
    return rows


def has_answer(row: Row) -> bool:
    return row["status"] in ANSWERED


def is_timed(row: Row) -> bool:
    return has_answer(row) and known(row["seconds"])


def is_accurate(row: Row, min_digits: float | None = None) -> bool:
    needed = row["min_digits"] if min_digits is None else min_digits
    return bool(row["status"] == Status.OK and row["digits"] >= needed)


def kind_of(case: Case) -> Case:
    """The case without its shape: cases of one kind lie on one scaling curve."""
    return replace(case, samples=0, features=0)


@dataclass(frozen=True, eq=False)
class Ranking:
    source: str
    case: Case
    rows: list[Row]
    min_digits: float | None = None

    @cached_property
    def accurate(self) -> list[Row]:
        """From the fastest to the slowest. Empty where one of them has no clean time: it might be the fastest."""
        rows = [] if self.untimed else [row for row in self.rows if is_accurate(row, self.min_digits)]
        return sorted(rows, key=lambda row: row["seconds"])

    @cached_property
    def untimed(self) -> list[Row]:
        """Those that are accurate enough, but whose every sample was disturbed."""
        return [row for row in self.rows if is_accurate(row, self.min_digits) and not is_timed(row)]

    @cached_property
    def winners(self) -> list[Row]:
        """One, several where they tie, or none."""
        return self.accurate[:1] + [r for r in self.accurate[1:] if not clearly_slower(r, self.accurate[0])]

    @property
    def most_accurate(self) -> Row | None:
        scored = [row for row in self.rows if row["status"] == Status.OK and known(row["digits"])]
        return max(scored, key=lambda row: row["digits"], default=None)

    def row(self, solver: str) -> Row | None:
        return next((row for row in self.rows if row["solver"] == solver), None)


def rankings(rows: list[Row]) -> list[Ranking]:
    groups = grouped(rows, lambda row: (row["source"], row["case"]))
    return [Ranking(source, case, members) for (source, case), members in groups.items()]
