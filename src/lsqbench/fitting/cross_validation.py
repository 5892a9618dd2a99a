"""Choosing the ridge penalty by k-fold cross-validation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svdvals

from lsqbench.problems.scoring import fit_quality
from lsqbench.records.arrays import Vector
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.solvers import auto
from lsqbench.solvers.kernels.householder import triangularise

_CANDIDATES = 41


@dataclass(frozen=True, eq=False)
class RidgeCurve:
    ridges: Vector
    mse: Vector  # held out, the mean over the folds
    standard_error: Vector

    @property
    def best(self) -> float:
        return float(self.ridges[self.mse.argmin()])


def ridge_curve(dataset: Dataset, folds: int, seed: int) -> RidgeCurve:
    rows = len(dataset.X)
    if rows < folds:
        raise InputError(f"{dataset.name}: {folds} folds need at least {folds} rows; it has {rows}. Lower --folds.")
    ridges = _candidates(_compressed(dataset))
    fold_of = np.random.default_rng(seed).permutation(rows) % folds
    errors = np.empty((folds, len(ridges)))
    for fold in range(folds):
        training, held_out = _compressed(dataset.rows(fold_of != fold)), dataset.rows(fold_of == fold)
        for index, ridge in enumerate(ridges):
            errors[fold, index] = fit_quality(held_out, auto.solve(*ordinary(training, ridge))).mse.mean()
    return RidgeCurve(ridges, errors.mean(axis=0), errors.std(axis=0, ddof=1) / folds**0.5)


def _compressed(dataset: Dataset) -> Dataset:
    """R and Qᵀy have the same ridge solutions as the rows, so each penalty costs no pass over them."""
    X, y = ordinary(dataset)
    return Dataset(dataset.name, *triangularise(X, y.reshape(len(y), -1)), dataset.intercept)


def _candidates(compressed: Dataset) -> Vector:
    """From too small to matter to large enough to shrink every direction."""
    skip = int(compressed.intercept)  # the rest of R is that of the centred features
    squares = svdvals(compressed.X[skip:, skip:]) ** 2
    largest = squares.max(initial=0) or 1.0
    return np.geomspace(1e-4 * squares[squares > 1e-20 * largest].min(initial=largest), 100 * largest, _CANDIDATES)
