"""Arrays as a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lsqbench.records.arrays import Matrix
from lsqbench.records.errors import InputError
from lsqbench.solvers.kernels.threads import over_rows
from lsqbench.tables.cells import numeric_gaps
from lsqbench.tables.options import TableOptions
from lsqbench.tables.table import Column, Table, numeric_column


def table_of_arrays(name: str, arrays: Mapping[str, Any], options: TableOptions) -> Table:
    """Side by side. A vector X is the column X; a matrix X gives the columns X1, X2, ..."""
    columns: list[Column] = []
    gaps = numeric_gaps(options.na_values)
    for key, array in arrays.items():
        label = f'{name}: array "{key}"' if key else name
        if not isinstance(array, np.ndarray) or array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
            raise InputError(f"{label} must be a vector or a matrix of real numbers.")
        if columns and len(array) != len(columns[0].values):
            raise InputError(f"{label} has {len(array)} rows, but those before it have {len(columns[0].values)}.")
        matrix = np.asarray(array)[:, None] if array.ndim == 1 else np.asarray(array)
        for index, (values, total) in enumerate(zip(matrix.T, _totals(matrix), strict=True), 1):
            number, header = len(columns) + 1, key and (key if matrix.shape[1] == 1 else f"{key}{index}")
            if gaps or not (len(values) and np.isfinite(total)):
                columns.append(numeric_column(number, header, values, gaps, has_header=False))
            else:
                source = matrix if matrix.flags.c_contiguous else None
                columns.append(Column(number, header, values, total=total, source=source))
    return Table(name, columns)


def _totals(matrix: Matrix) -> list[float]:
    """In one read, where a column at a time would take a read for each."""
    with np.errstate(all="ignore"):
        parts = over_rows(lambda rows: np.einsum("ij->j", matrix[rows], dtype=np.float64), matrix.shape)
        return list(np.sum(parts, axis=0).tolist())
