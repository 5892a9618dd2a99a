"""Centring and scaling features, and the way back to the original units."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.dataset import Dataset

METHODS = ("std", "range")


@dataclass(frozen=True, eq=False)
class Scaling:
    """For every column of the design matrix; the intercept's is left alone."""

    centre: Vector
    divisor: Vector

    @classmethod
    def of(cls, dataset: Dataset, method: str | None) -> "Scaling":
        X, weights = dataset.X, dataset.weights
        centre, divisor = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if method:
            span = np.ptp(X, axis=0)
            varies = span > 0
            unit = (X - X[0]) / np.where(varies, span, 1)  # a constant column becomes exactly zero
            mean = np.average(unit, axis=0, weights=weights)
            deviation = np.sqrt(np.average((unit - mean) ** 2, axis=0, weights=weights))
            divisor[varies] = (span * deviation if method == "std" else span)[varies]
            if dataset.intercept:  # without one, centring would change the model
                centre[1:] = (X[0] + mean * span)[1:]
        return cls(centre, divisor)

    def apply(self, X: Matrix) -> Matrix:
        unchanged = not self.centre.any() and (self.divisor == 1).all()
        return X if unchanged else (X - self.centre) / self.divisor

    def applied_to(self, dataset: Dataset) -> Dataset:
        return replace(dataset, X=self.apply(dataset.X), certified=None)

    def in_original_units(self, beta: Matrix) -> Matrix:
        original = beta / self.divisor[:, None]
        original[0] -= self.centre @ original
        return original
