"""Choosing the ridge penalty by k-fold cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from lsqbench.fitting.ridge_path import RidgePath
from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.solvers.kernels.gram import gram

_CANDIDATES = 41
_BLOCK_ELEMENTS = 2**18


@dataclass(frozen=True, eq=False)
class RidgeCurve:
    ridges: Vector
    mse: Vector  # held out, the mean over the folds
    standard_error: Vector

    @property
    def best(self) -> float:
        return float(self.ridges[self.mse.argmin()])


def ridge_curve(dataset: Dataset, folds: int, seed: int) -> RidgeCurve:
    """Each fold's rows are multiplied out once, and one decomposition of the rest serves every penalty."""
    rows = len(dataset.X)
    if rows < folds:
        raise InputError(f"{dataset.name}: {folds} folds need at least {folds} rows; it has {rows}. Lower --folds.")
    fold_of = np.random.default_rng(seed).permutation(rows) % folds
    parts = [_centred(dataset.rows(fold_of == fold), dataset) for fold in range(folds)]
    problems = [ordinary(replace(part, y=part.y.reshape(len(part.y), -1))) for part in parts]
    products = [gram(X, Y.T, np.float64) for X, Y in problems] if rows > dataset.X.shape[1] else []

    def ridge_path(left_out: int | None) -> RidgePath:
        kept = [fold for fold in range(folds) if fold != left_out]
        if products and (path := RidgePath.of_products([products[fold] for fold in kept], dataset.intercept)):
            return path
        X, Y = (np.vstack([problems[fold][side] for fold in kept]) for side in (0, 1))
        return RidgePath.of_rows(X, Y, dataset.intercept)

    squares = ridge_path(None).squares
    largest = squares.max(initial=0) or 1.0
    # From too small to matter to large enough to shrink every direction.
    ridges = np.geomspace(1e-4 * squares[squares > 1e-20 * largest].min(initial=largest), 100 * largest, _CANDIDATES)
    errors = np.array([_held_out(parts[fold], ridge_path(fold).solutions(ridges)) for fold in range(folds)])
    return RidgeCurve(ridges, errors.mean(axis=0), errors.std(axis=0, ddof=1) / folds**0.5)


def _centred(part: Dataset, whole: Dataset) -> Dataset:
    """The intercept is not penalised, so a shift changes no prediction. It keeps an offset from being squared."""
    if whole.intercept:
        every = slice(None, None, len(whole.X) // 1000 + 1)
        part.X[:, 1:] -= whole.X[every, 1:].mean(axis=0)
        part.y[:] -= whole.y[every].mean(axis=0)
    return part


def _held_out(part: Dataset, solutions: Matrix) -> Vector:
    """The mean squared error for each penalty."""
    Y, errors = part.y.reshape(len(part.y), 1, -1), np.zeros(solutions.shape[1])
    weights, flat = np.ones(len(Y)) if part.weights is None else part.weights, solutions.reshape(len(solutions), -1)
    for start in range(0, len(Y), step := _BLOCK_ELEMENTS // flat.shape[1] + 1):
        rows = slice(start, start + step)
        misses = (part.X[rows] @ flat).reshape(-1, *solutions.shape[1:]) - Y[rows]
        errors += weights[rows] @ np.einsum("ijk,ijk->ij", misses, misses)
    return errors / (weights.sum() * Y.shape[2])
