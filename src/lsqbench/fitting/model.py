"""A fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lsqbench.bench.machine import usable_memory
from lsqbench.bench.problems.dataset import Dataset, with_intercept
from lsqbench.bench.tables.datasets import read_table
from lsqbench.bench.tables.frames import table_of_frame
from lsqbench.bench.tables.options import TableOptions
from lsqbench.bench.tables.table import Table, as_matrix
from lsqbench.errors import InputError
from lsqbench.fitting.cross_validation import RidgeCurve
from lsqbench.fitting.local import predict_locally
from lsqbench.fitting.scaling import Scaling
from lsqbench.solvers.contract import Matrix, Solver, Vector
from lsqbench.solvers.inputs import numbers

PerTarget = float | list[float]  # a list where there are several targets


@dataclass(frozen=True, eq=False)
class Model:
    coefficients: dict[str, PerTarget]  # in the original units, the intercept first
    targets: tuple[str, ...]
    rows: int
    r2: PerTarget
    mse: PerTarget
    mean_absolute_residual: PerTarget
    rank: int
    condition: float
    dependent: tuple[str, ...]  # the columns that take part in a dependency
    remarks: tuple[str, ...]  # what was left out or is in doubt
    digits: float | None
    ridge: float
    solver: str | Solver
    bandwidth: float | None
    ridge_curve: RidgeCurve | None = field(repr=False)
    dataset: Dataset = field(repr=False)
    scaling: Scaling = field(repr=False)
    scaled_beta: Matrix = field(repr=False)
    options: TableOptions = field(repr=False)

    def predict(self, new: Any) -> Vector:
        """For a file, a data frame or a mapping, matched by column name, or for an array of the features.

        A row with a gap gets NaN.
        """
        X = self.scaling.apply(with_intercept(self._features(new), self.dataset.intercept))
        predictions = X @ self.scaled_beta
        if self.bandwidth:
            training = self.scaling.applied_to(self.dataset)
            for index in np.flatnonzero(~np.isnan(X).any(axis=1)):
                try:
                    local = predict_locally(training, X[index], self.bandwidth, self.ridge, self.solver, self.rank)
                except InputError as error:
                    raise InputError(f"new row {index + 1}: {error}") from None
                predictions[index] = local
        return predictions.reshape(len(X), *self.dataset.y.shape[1:])

    def _features(self, new: Any) -> Matrix:
        if isinstance(new, str | PathLike):
            return self._by_name(read_table(Path(new), self.options, usable_memory()))
        if isinstance(new, Mapping | pd.Series):
            new = pd.DataFrame({name: np.atleast_1d(values) for name, values in new.items()})
        if isinstance(new, pd.DataFrame):
            return self._by_name(table_of_frame(new, self.options))
        array, width = numbers("the new rows", new), self.dataset.features
        array = array.reshape(-1, 1) if width == 1 and array.ndim < 2 else np.atleast_2d(array)
        if array.shape[1:] != (width,):
            raise InputError(f"the new rows have shape {array.shape}; each needs {width} features.")
        return array

    def _by_name(self, table: Table) -> Matrix:
        names = self.dataset.feature_names
        by_position = len(table.columns) == len(names) and not any(each.header for each in table.columns)
        columns = table.columns if by_position else [table.find(name) for name in names]
        for column in columns:
            table.require_numbers(column)
        return as_matrix(columns, np.arange(len(columns[0].values)))
