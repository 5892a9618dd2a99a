"""The features of the rows to predict, in the model's order."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lsqbench.bench.host.machine import usable_memory
from lsqbench.records.arrays import Matrix
from lsqbench.records.errors import InputError
from lsqbench.solvers.inputs import numbers
from lsqbench.tables.alignment import aligned
from lsqbench.tables.arrays import table_of_arrays
from lsqbench.tables.datasets import read_table
from lsqbench.tables.frames import table_of_frame
from lsqbench.tables.options import TableOptions
from lsqbench.tables.table import Column, Table, as_matrix, listed


@dataclass(frozen=True)
class Features:
    """What a model knows of the table that it was fitted to."""

    names: tuple[str, ...]
    options: TableOptions
    table_width: int | None  # of a file, whose columns may go by number
    is_vector: bool  # a fit to a vector calls it x, whatever its owner does

    def of(self, new: Any) -> Matrix:
        table = self._table(new)
        columns = self._columns(table)
        for column in columns:
            table.require_numbers(column)
        return as_matrix(columns)

    def _table(self, new: Any) -> Table:
        if isinstance(new, str | PathLike):  # it has its own layout
            return read_table(Path(new), replace(self.options, header=None, delimiter=None), usable_memory())
        if isinstance(new, pd.Series) and self._is_column(new):
            new = new.to_frame(self.names[0])
        elif isinstance(new, pd.DataFrame) and self.is_vector and new.shape[1] == 1:
            new = new.set_axis(list(self.names), axis="columns")
        if isinstance(new, Mapping | pd.Series):
            new = _frame_of(new)
        if isinstance(new, pd.DataFrame):
            return table_of_frame(new, self.options)
        array, width = numbers("the new rows", new), len(self.names)
        array = array.reshape(-1, 1) if width == 1 and array.ndim < 2 else np.atleast_2d(array)
        if array.shape[1:] != (width,):
            raise InputError(f"the new rows have shape {array.shape}; each needs {width} features.")
        return table_of_arrays("the new rows", {"": array}, self.options)

    def _is_column(self, new: pd.Series) -> bool:
        """Whether it holds the only feature of many rows, rather than one row keyed by names."""
        keys = (str(key).strip().casefold() for key in new.index)
        if len(self.names) > 1 or self.names[0].casefold() in keys:
            return False
        if isinstance(new.name, str):
            return self.is_vector or new.name.strip().casefold() == self.names[0].casefold()
        return self.is_vector and new.index.inferred_type != "string"

    def _columns(self, table: Table) -> list[Column]:
        if len(table.columns) == len(self.names) and not any(each.header for each in table.columns):
            return table.columns
        columns = [table.find(name, by_number=False) for name in self.names]
        if not all(each.header for each in columns) and self.table_width not in (None, len(table.columns)):
            raise InputError(
                f"{table.name}: its columns go by number, but it has {len(table.columns)}. Give it those of the "
                f"fitted table, or only the features, in this order: {listed(list(self.names))}."
            )
        for column, uses in Counter(columns).items():
            if uses > 1:
                raise InputError(f'{table.name}: column "{column.name}" matches {uses} features; give each its own.')
        return columns


def _frame_of(columns: Mapping[Any, Any] | pd.Series) -> pd.DataFrame:
    parts = {f'"{name}"': values for name, values in columns.items()}
    if len(parts) != len(columns):
        raise InputError("the new rows name a column twice.")
    try:
        vectors = [_vector(values) for values in aligned(parts).values()]
        return pd.DataFrame(dict(zip(columns.keys(), vectors, strict=True)))
    except InputError:
        raise
    except ValueError:
        raise InputError("the new rows need one list of values for each column, all of one length.") from None


def _vector(values: Any) -> Any:
    return values.array if isinstance(values, pd.Series) else np.atleast_1d(values)
