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
            divisor = _sparse_divisors(X, weights, method)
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
        return with_values(X, X.data / self.divisor[X.indices]) if is_sparse(X) else (X - self.centre) / self.divisor

    def applied_to(self, dataset: Dataset) -> Dataset:
        return replace(dataset, X=self.apply(dataset.X), certified=None)

    def in_original_units(self, beta: Matrix) -> Matrix:
        original = beta / self.divisor[:, None]
        original[0] -= self.centre @ original
        return original


def _sparse_divisors(X: Design, weights: Vector | None, method: str) -> Vector:
    """Centring would fill X in. It changes only the intercept, which no ridge penalises, so it is left out."""
    spans = np.ravel(X.max(axis=0).toarray() - X.min(axis=0).toarray())
    if method == "range":
        return np.where(spans > 0, spans, 1)
    shares = np.full(X.shape[0], 1 / X.shape[0]) if weights is None else weights / weights.sum()
    means, is_full = shares @ X, np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
    of_zeros = np.where(is_full, 0, 1 - shares @ with_values(X, np.ones(X.nnz))).clip(0) * means**2
    return np.where(spans > 0, np.sqrt(shares @ with_values(X, (X.data - means[X.indices]) ** 2) + of_zeros), 1)
