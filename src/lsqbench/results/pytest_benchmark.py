"""pytest-benchmark's JSON, in and out. `extra_info` carries the solver, the case and the accuracy."""

import json
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from lsqbench.records.case import CASE_COLUMNS, Case, varying
from lsqbench.records.errors import InputError
from lsqbench.records.grouping import grouped
from lsqbench.records.measurement import Measurement, Status
from lsqbench.records.result import Result
from lsqbench.records.text import one_line
from lsqbench.results.run import Run

_SCORES = (
    "rank",
    "condition",
    "digits",
    "min_digits",
    "certified_digits",
    "r2",
    "mse",
    "peak_bytes",
    "prepare_seconds",
)
IS_DISTURBED = "disturbed"
_SAMPLES_ARE_ROUNDS = "samples_are_processes"


def extra_info(entry: Measurement | Result) -> dict[str, Any]:
    keys = ("solver", "environment", "machine", "software", "status", *_SCORES, "note")
    values = {key: getattr(entry, key) for key in keys} | vars(entry.case)
    return {key: value for key, value in values.items() if value is not None and value != np.inf}


def read_json(path: Path) -> Run:
    try:
        content = json.loads(path.read_bytes())
        info = content["machine_info"]
        machine = f"{info.get('cpu', {}).get('brand_raw') or info.get('processor', '')}"
        tests = [(entry["fullname"], _measurements(entry, machine)) for entry in content["benchmarks"]]
        return Run(path.stem, list(_told_apart(tests)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not pytest-benchmark JSON ({type(error).__name__}: {error}).") from None


def _told_apart(tests: list[tuple[str, list[Measurement]]]) -> Iterator[Measurement]:
    """Two tests of one case may time functions of the same name. Each then takes its test's name too."""
    namesakes = grouped(tests, lambda test: attrgetter("name", "case", "machine", "software")(test[1][0]))
    for group in namesakes.values():
        functions = [name.partition("[")[0] for name, _ in group]
        for function, (name, measurements) in zip(functions, group, strict=True):
            suffix = f" ({one_line(function if functions.count(function) == 1 else name)})" * (len(group) > 1)
            yield from (replace(each, solver=each.solver + suffix) for each in measurements)


def _measurements(entry: dict[str, Any], machine: str) -> list[Measurement]:
    extra, stats = entry.get("extra_info") or {}, entry["stats"]
    if {"solver", "problem", "samples", "features"} <= extra.keys():
        solver, case = extra["solver"], Case(**{key: extra[key] for key in CASE_COLUMNS if key in extra})
    else:
        solver, case = entry["fullname"], Case(one_line(entry.get("group") or "benchmarks"), 0, 0)
    # All of pytest-benchmark's rounds share one process, so together they are one round here.
    rounds = stats["data"] if extra.get(_SAMPLES_ARE_ROUNDS) else [stats["median"]]
    if not all(0 < seconds < np.inf for seconds in rounds):
        raise ValueError(f"{solver} has a time that is not positive")
    rounds = [None] if extra.get(IS_DISTURBED) else rounds
    scores = {key: extra[key] for key in _SCORES if isinstance(extra.get(key), int | float)}
    status = Status.WRONG if extra.get("status") == Status.WRONG else Status.OK
    texts = {key: one_line(str(extra.get(key, ""))) for key in ("software", "note", "environment")}
    facts: dict[str, Any] = scores | texts | {"machine": one_line(str(extra.get("machine", machine)))}
    return [
        Measurement(one_line(solver), case, round=round_, status=status, loops=1, seconds=seconds, **facts)
        for round_, seconds in enumerate(rounds)
    ]


def as_json(run: Run) -> dict[str, Any]:
    """Only `ok` rows: other tools rank by time alone, and a wrong answer must not win there either."""
    rows = [(row, row.time) for row in run.results if row.status is Status.OK and row.time]
    shown = ("problem", *varying([row.case for row, _ in rows]))
    benchmarks = []
    for row, time in rows:
        group = ", ".join(filter(None, [row.case.label(shown), row.source]))
        name = f"{row.name}[{group}]"
        benchmarks.append(
            {
                "group": group,
                "name": name,
                "fullname": f"lsqbench::{name}",
                "params": {"solver": row.name, **vars(row.case)},
                "param": group,
                "extra_info": extra_info(row) | {_SAMPLES_ARE_ROUNDS: True},
                "options": {},
                "stats": _stats(np.array(list(time.by_round.values()))),
            }
        )
    return {
        "machine_info": {"cpu": {"brand_raw": run.description.environment.get("cpu", "")}},
        "commit_info": {"id": run.description.git_commit},
        "benchmarks": benchmarks,
        "datetime": run.description.started,
        "version": "5.1.0",  # of the format that this follows
    }


def _stats(data: Any) -> dict[str, Any]:
    q1, median, q3 = np.quantile(data, [0.25, 0.5, 0.75])
    deviation = data.std(ddof=1) if len(data) > 1 else 0.0
    inside = data[(data >= q1 - 1.5 * (q3 - q1)) & (data <= q3 + 1.5 * (q3 - q1))]
    far, stray = int((np.abs(data - data.mean()) > deviation).sum()), len(data) - len(inside)
    return {
        "min": data.min(), "max": data.max(), "mean": data.mean(), "stddev": deviation, "rounds": len(data),
        "median": median, "iqr": q3 - q1, "q1": q1, "q3": q3, "iqr_outliers": stray, "stddev_outliers": far,
        "outliers": f"{far};{stray}", "ld15iqr": inside.min(), "hd15iqr": inside.max(), "ops": 1 / data.mean(),
        "total": data.sum(), "data": data.tolist(), "iterations": 1,
    }  # fmt: skip
