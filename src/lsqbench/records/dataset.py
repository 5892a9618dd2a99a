"""A regression as the user states it, and its reduction to ordinary least squares."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Matrix  # float64; the first column is ones where there is an intercept
    y: Vector  # (n,) or (n, k)
    intercept: bool
    weights: Vector | None = None  # all positive
    feature_names: tuple[str, ...] = ()
    target_names: tuple[str, ...] = ()
    certified: Vector | None = None
    remarks: tuple[str, ...] = ()  # what was read, for the user

    @property
    def features(self) -> int:
        return self.X.shape[1] - self.intercept

    @property
    def targets(self) -> int:
        return self.y.size // len(self.y)

    def rows(self, chosen: Vector) -> "Dataset":
        weights = None if self.weights is None else self.weights[chosen]
        return replace(self, X=self.X[chosen], y=self.y[chosen], weights=weights, certified=None)

    def subset(self, samples: int, features: int, seed: int) -> "Dataset":
        """Seeded and nested: a smaller subset is part of every larger one."""
        if (samples, features) == (len(self.X), self.features):
            return self
        random = np.random.default_rng(seed)
        part = self.rows(np.sort(random.permutation(len(self.X))[:samples]))
        chosen = np.sort(random.permutation(self.features)[:features]) + self.intercept
        return replace(part, X=part.X.take([0] * self.intercept + chosen.tolist(), axis=1), feature_names=())


def ordinary(dataset: Dataset, ridge: float = 0.0, dtype: str = "float64") -> tuple[Matrix, Vector]:
    """X and y whose least-squares solution minimises Σ wᵢ(yᵢ − xᵢβ)² + ridge·‖β‖², intercept aside."""
    X, y = dataset.X, dataset.y
    try:
        with np.errstate(over="raise"):
            if dataset.weights is not None:
                roots = np.sqrt(dataset.weights)
                X, y = X * roots[:, None], (y.T * roots).T
            if ridge:
                penalty = np.sqrt(ridge) * np.eye(X.shape[1])[int(dataset.intercept) :]
                X, y = np.vstack([X, penalty]), np.concatenate([y, np.zeros((len(penalty), *y.shape[1:]))])
            return np.asarray(X, dtype), np.ascontiguousarray(y, dtype)
    except FloatingPointError:
        raise InputError(f"{dataset.name}: some values are too large for {dtype}.") from None


def with_intercept(features: Matrix, intercept: bool) -> Matrix:
    X = np.ones((len(features), features.shape[1] + intercept))
    X[:, int(intercept) :] = features
    return X
