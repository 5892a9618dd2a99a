"""A run as the JSON of github-action-benchmark and of Bencher.

They chart time alone, so only an `ok` row has one: a wrong answer must not look like a gain.
"""

from collections.abc import Iterator
from typing import Any

from lsqbench.records import units
from lsqbench.records.measurement import Status
from lsqbench.records.result import Result
from lsqbench.results.run import Run

_ALL_DIGITS = 16  # one more than any answer has, since an alert is on the ratio of two values
_NANOSECONDS = 1e9
_ALWAYS_NAMED = ("problem", "residual", "threads")


def github_action_benchmark(run: Run) -> list[dict[str, Any]]:
    """For its tool customSmallerIsBetter, so accuracy is given as the digits that are lost."""
    entries = []
    for name, row in _named(run):
        extra = "\n".join([f"{units.digits(row.digits)} digits"] * (row.digits is not None) + [row.machine])
        if row.status is Status.OK and row.time:
            low, high = (each * _NANOSECONDS for each in row.interval)
            spread = {"range": f"± {(high - low) / 2:.0f}"} if row.time.interval else {}
            entries.append({"name": name, "unit": "ns", "value": row.seconds * _NANOSECONDS, **spread, "extra": extra})
        if row.digits is not None:
            lost = round(_ALL_DIGITS - row.digits, 2)
            entries.append({"name": f"{name}: digits lost", "unit": f"of {_ALL_DIGITS}", "value": lost, "extra": extra})
    return entries


def bencher(run: Run) -> dict[str, Any]:
    """Version 0 of the Bencher Metric Format."""
    return {name: measures for name, row in _named(run) if (measures := dict(_measures(row)))}


def bencher_v1(run: Run) -> dict[str, Any]:
    return {name: [{"measures": measures}] for name, measures in bencher(run).items()}


def _measures(row: Result) -> Iterator[tuple[str, dict[str, float]]]:
    if row.status is Status.OK and row.time:
        seconds = zip(("value", "lower_value", "upper_value"), (row.seconds, *(row.time.interval or ())), strict=False)
        yield "latency", {key: each * _NANOSECONDS for key, each in seconds}
    if row.digits is not None:
        yield "digits", {"value": row.digits}


def _named(run: Run) -> Iterator[tuple[str, Result]]:
    """A name does not depend on the rest of the sweep, so its chart goes on when cases are added."""
    for row in run.results:
        label = row.case.label(_ALWAYS_NAMED + ("seed",) * bool(row.case.seed)) if row.case.samples else ""
        yield ", ".join(filter(None, [row.name, label, row.source])), row
