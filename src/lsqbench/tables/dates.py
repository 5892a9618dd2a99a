"""Dates as days since 1970. Text is read only where there is one way to read it."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lsqbench.records.arrays import Vector
from lsqbench.records.errors import InputError
from lsqbench.tables.table import Column, Kind, Table

DURATION = "duration"  # in place of a format
_ISO = "ISO8601"
_TIME_OF_DAY = re.compile(r"\d{1,2}:\d{2}(:\d{2}(\.\d+)?)?( ?[AaPp][Mm])?")
_NO_DATE = "holds times of day, with no date; convert them to hours, or use them in --categories."
_LIKE_A_DATE = re.compile(r"\d{1,2}([-/.])\d{1,2}\1\d{2}(\d{2})?\b|\d{1,2}[- ][A-Za-z]{3}[- ]\d{2}\b")
_SAMPLE = 20
_ADVICE = "Write dates as 2024-01-31, or convert the column to a date type."


def days_of(table: Table, column: Column, fitted: str | None = None) -> tuple[Vector, str] | None:
    """With the format of its text; None where it holds no dates. A `fitted` format is tried first."""
    assert column.cells is not None
    where, present = f'{table.name}, column "{column.name}"', column.cells.dropna()
    if column.kind is Kind.DATES:
        is_duration = pd.api.types.infer_dtype(present).startswith("timedelta")
        return _days(_as_times(where, column.cells)), DURATION * is_duration
    text = present.astype(str)
    sample = text[:: len(text) // _SAMPLE + 1]
    formats = [fitted] * (fitted != DURATION) + [each for each in _formats(sample) if each != fitted]
    readings = {each: pd.to_datetime(text, format=each, utc=True, errors="coerce") for each in formats if each}
    best = max(readings.values(), key=pd.Series.count, default=None)
    if best is None or 2 * best.count() <= len(text):
        if 2 * sum(bool(_LIKE_A_DATE.match(cell)) for cell in sample) > len(sample):
            raise InputError(f'{where}: "{text.iloc[0]}" can be read in more than one way. {_ADVICE}')
        if all(map(_TIME_OF_DAY.fullmatch, sample)):
            raise InputError(f"{where} {_NO_DATE}")
        return None
    for row in best.index[best.isna()][:1]:
        raise InputError(f'{where}, {table.place(row)}: "{text[row]}" is not a date like the others.')
    (form, times), *others = ((form, times) for form, times in readings.items() if times.notna().all())
    for row in (row for _, other in others if form != fitted for row in times.index[times != other][:1]):
        raise InputError(f'{where}, {table.place(row)}: "{text[row]}" could have the day or the month first. {_ADVICE}')
    return _days(times.reindex(column.cells.index)), form


def _formats(sample: pd.Series) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(cell, dayfirst=first) or "" for cell in sample for first in (False, True)]
    whole = (each for each in guesses if "%Y" in each and re.search("%[mbB]", each))
    # A year in front is followed by the month.
    return list(dict.fromkeys(_ISO if re.match("%Y.?%[md]", each) else each for each in whole))


def _as_times(where: str, cells: pd.Series) -> pd.Series:
    content = pd.api.types.infer_dtype(cells.dropna())
    if content == "time":
        raise InputError(f"{where} {_NO_DATE}")
    if content.startswith("timedelta"):
        return pd.Timestamp(0, tz="UTC") + pd.to_timedelta(cells)
    return pd.to_datetime(pd.PeriodIndex(cells).to_timestamp().to_series() if content == "period" else cells, utc=True)


def _days(times: pd.Series) -> Vector:
    since = times.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
    return np.asarray(since / np.timedelta64(1, "D"))
