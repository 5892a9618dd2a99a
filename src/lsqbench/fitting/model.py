"""A fitted model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lsqbench.fitting.cross_validation import RidgeCurve
from lsqbench.fitting.local import predict_locally
from lsqbench.fitting.new_rows import Features
from lsqbench.fitting.scaling import Scaling
from lsqbench.records.arrays import Design, Matrix, Vector, dense
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.solvers.contract import Function
from lsqbench.tables.table import listed

PerTarget = float | list[float]  # a list where there are several targets


@dataclass(frozen=True, eq=False)
class Model:
    coefficients: dict[str, PerTarget]  # in the original units, the intercept first
    targets: tuple[str, ...]
    rows: int
    r2: PerTarget
    mse: PerTarget
    mean_absolute_residual: PerTarget
    rank: int | None  # unknown for some large sparse designs, and so is the condition
    condition: float | None
    dependent: tuple[str, ...]  # the columns that take part in a dependency, exact or near
    digits: float | None
    ridge: float
    solver: str | Function
    bandwidth: float | None
    ridge_curve: RidgeCurve | None = field(repr=False)
    dataset: Dataset = field(repr=False)
    scaling: Scaling = field(repr=False)
    scaled_beta: Matrix = field(repr=False)
    features: Features = field(repr=False)

    @property
    def remarks(self) -> tuple[str, ...]:
        """What was left out or is in doubt."""
        on_data = self.dataset.remarks[1:]  # the first only counts the rows and features
        return (*on_data, self.dependence_remark) if self.dependent else on_data

    @property
    def dependence_remark(self) -> str:
        nearly = "nearly depend on each other, so rounding in the data can sway their coefficients"
        exactly = "depend on each other, so other coefficients fit as well"
        full_rank = self.rank == len(self.coefficients)
        return f"These columns {nearly if full_rank else exactly}: {listed(list(self.dependent), 50)}."

    def predict(self, new: Any) -> Vector:
        """For a file, a data frame or a mapping, matched by column name, or for an array of the features.

        A row with a gap gets NaN.
        """
        return self.predict_design(self.features.of(new, self.dataset.intercept))

    def predict_design(self, X: Design) -> Vector:
        """For rows like those of the design matrix."""
        X = self.scaling.apply(dense(X) if self.bandwidth else X)
        predictions = X @ self.scaled_beta
        if self.bandwidth:
            training = self.scaling.applied_to(self.dataset)
            for index in np.flatnonzero(~np.isnan(X).any(axis=1)):
                try:
                    local = predict_locally(training, X[index], self.bandwidth, self.ridge, self.solver, self.rank)
                except InputError as error:
                    raise InputError(f"new row {index + 1}: {error}") from None
                predictions[index] = local
        return predictions.reshape(len(predictions), *self.dataset.y.shape[1:])
