"""Records as the rows of a table, and back."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from lsqbench.analysis.ranking import rankings
from lsqbench.records.case import CASE_COLUMNS, Case
from lsqbench.records.measurement import Measurement, Status
from lsqbench.records.result import Result

_KEY = [
    "solver", "problem", "samples", "features", "cond", "residual", "targets", "ridge", "weighted", "seed", "dtype",
    "threads", "machine", "software",
]  # fmt: skip
_SCORES = ["digits", "min_digits", "certified_digits", "r2", "mse", "peak_bytes", "note"]
_SINCE_FORMAT_2 = ["environment", "layout", "batch", "density", "prepare_seconds"]  # last, so that no column moves
MEASUREMENT_COLUMNS = [
    *_KEY, "round", "status", "loops", "seconds", "first_seconds", "limit_seconds", "rank", "condition", *_SCORES,
    *_SINCE_FORMAT_2,
]  # fmt: skip
SUMMARY_COLUMNS = [
    *_KEY, "rank", "condition", "status", "seconds", "seconds_low", "seconds_high", "rounds", "spread",
    "fastest_round", "slowest_round", "first_seconds", "limit_seconds", *_SCORES, *_SINCE_FORMAT_2, "standing",
]  # fmt: skip
TEXT_COLUMNS = [
    "solver",
    "problem",
    "dtype",
    "machine",
    "software",
    "status",
    "note",
    "environment",
    "layout",
    "standing",
]
COUNT_COLUMNS = ["samples", "features", "targets", "seed", "threads", "round", "rounds", "batch"]
_OPTIONAL_COUNTS = ["loops", "rank", "peak_bytes"]
_OWN_FIELDS = [each.name for each in fields(Measurement) if each.name != "case"]


def measurement_row(measurement: Measurement) -> list[Any]:
    return [getattr(measurement.case if name in CASE_COLUMNS else measurement, name) for name in MEASUREMENT_COLUMNS]


def measurement_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    return _typed(pd.DataFrame(map(measurement_row, measurements), columns=MEASUREMENT_COLUMNS))


def summary_table(results: list[Result]) -> pd.DataFrame:
    standings = {result: each for ranking in rankings(results) for result, each in ranking.standings.items()}
    rows = []
    for result in results:
        row = vars(result) | vars(result.case) | {"rounds": 0, "standing": standings.get(result, "")}
        if time := result.time:
            times, (low, high) = time.by_round.values(), time.interval or (None, None)
            row |= {"seconds": time.seconds, "seconds_low": low, "seconds_high": high, "rounds": time.rounds}
            row |= {"spread": time.spread, "fastest_round": min(times), "slowest_round": max(times)}
        rows.append([row.get(name) for name in SUMMARY_COLUMNS])
    return _typed(pd.DataFrame(rows, columns=SUMMARY_COLUMNS))


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    kinds = dict.fromkeys(table.columns, "float64") | {"weighted": "bool"}
    for names, kind in ((TEXT_COLUMNS, "str"), (COUNT_COLUMNS, "int64"), (_OPTIONAL_COUNTS, "Int64")):
        kinds |= {name: kind for name in names if name in kinds}
    enums = {name: table[name].map(str) for name in ("status", "standing") if name in table}
    return table.assign(**enums).astype(kinds)


def measurements_in(table: pd.DataFrame) -> list[Measurement]:
    table = _typed(table[MEASUREMENT_COLUMNS].round(dict.fromkeys(_OPTIONAL_COUNTS, 0)))
    values = {name: table[name].to_numpy(object, na_value=None).tolist() for name in table}
    values["status"] = list(map({each.value: each for each in Status}.get, values["status"]))
    keys = list(zip(*(values[name] for name in CASE_COLUMNS), strict=True))
    cases = {key: Case(*key) for key in set(keys)}
    solvers, *rest = (values[name] for name in _OWN_FIELDS)
    return list(map(Measurement, solvers, map(cases.__getitem__, keys), *rest))
