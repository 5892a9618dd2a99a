"""A pandas data frame as a table."""

import numpy as np
import pandas as pd

from lsqbench.tables.cells import numeric_gaps, truths_as_digits
from lsqbench.tables.options import TableOptions
from lsqbench.tables.table import Column, Kind, Table, numeric_column

_DATES = ("datetime64", "datetime", "date", "time", "timedelta64", "timedelta", "period")  # as pandas infers them


def table_of_frame(frame: pd.DataFrame, options: TableOptions) -> Table:
    columns, labels = [], [frame.index.to_flat_index().to_series()]
    for number, (header, series) in enumerate(frame.items(), 1):
        columns.append(column := _column(number, str(header).strip(), series.reset_index(drop=True), options))
        if column.flaw or column.kind in (Kind.TEXT, Kind.CATEGORIES):
            labels.append(series)
    return Table("the data frame", columns, labels=tuple(labels))


def _column(number: int, header: str, series: pd.Series, options: TableOptions) -> Column:
    gaps = numeric_gaps(options.na_values)
    if series.dtype.kind in "biuf":
        return numeric_column(number, header, series.to_numpy(np.float64, na_value=np.nan), gaps, has_header=True)
    values, content = np.full(len(series), np.nan), pd.api.types.infer_dtype(series)
    if content == "categorical" or content in _DATES:
        return Column(number, header, values, Kind.CATEGORIES if content == "categorical" else Kind.DATES)
    present = truths_as_digits(series[series.notna() & ~series.isin(options.na_values)].astype(object))
    if any(isinstance(cell, complex | np.complexfloating) for cell in present):
        advice = "Give the real and imaginary parts a column each, or choose other columns."
        return Column(number, header, values, flaw=lambda: f"its numbers are complex. {advice}")
    parsed = pd.to_numeric(present, errors="coerce")
    words = present[parsed.isna()]
    if 2 * len(words) > len(present):
        return Column(number, header, values, Kind.TEXT)
    if len(words):
        flaw = f'row {words.index[0] + 1}: "{words.iloc[0]}" is not a number.'
        return Column(number, header, values, flaw=lambda: flaw)
    values[present.index] = parsed
    return numeric_column(number, header, values, gaps, has_header=True)
