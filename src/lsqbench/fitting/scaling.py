"""Centring and scaling features, and the way back to the original units."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.records.arrays import Design, Matrix, Vector, is_sparse
from lsqbench.records.dataset import Dataset, with_values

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
        if method and is_sparse(X):
            is_full = np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
            means, divisor = _sparse_means_and_divisors(X, weights, method, is_full)
            if dataset.intercept:  # centring any other column would fill it in, and changes only the intercept
                centre[1:] = np.where(is_full, means, 0)[1:]
        elif method:
            span = np.ptp(X, axis=0)
            varies = span > 0
            unit = (X - X[0]) / np.where(varies, span, 1)  # a constant column becomes exactly zero
            mean = np.average(unit, axis=0, weights=weights)
            deviation = np.sqrt(np.average((unit - mean) ** 2, axis=0, weights=weights))
            divisor[varies] = (span * deviation if method == "std" else span)[varies]
            if dataset.intercept:  # without one, centring would change the model
                centre[1:] = (X[0] + mean * span)[1:]
        return cls(centre, divisor)

    def apply(self, X: Design) -> Design:
        if not self.centre.any() and (self.divisor == 1).all():
            return X
        if not is_sparse(X):
            return (X - self.centre) / self.divisor
        X = X - type(X)(np.ones((X.shape[0], 1))) @ type(X)(self.centre[None]).sorted_indices()
        X.sort_indices()
        return with_values(X, X.data / self.divisor[X.indices])

    def applied_to(self, dataset: Dataset) -> Dataset:
        return replace(dataset, X=self.apply(dataset.X), certified=None)

    def in_original_units(self, beta: Matrix) -> Matrix:
        original = beta / self.divisor[:, None]
        original[0] -= self.centre @ original
        return original


def _sparse_means_and_divisors(
    X: Design, weights: Vector | None, method: str, is_full: Vector
) -> tuple[Vector, Vector]:
    spans = np.ravel(X.max(axis=0).toarray() - X.min(axis=0).toarray())
    shares = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    means, units = shares @ X, np.where(spans > 0, spans, 1)
    if method == "range":
        return means, units
    of_zeros = np.where(is_full, 0, (1 - shares @ with_values(X, np.ones(X.nnz))).clip(0) * (means / units) ** 2)
    of_others = shares @ with_values(X, ((X.data - means[X.indices]) / units[X.indices]) ** 2)
    return means, np.where(spans > 0, units * np.sqrt(of_others + of_zeros), 1)
