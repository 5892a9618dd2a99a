"""Choosing the ridge penalty by k-fold cross-validation."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from lsqbench.fitting.ridge_path import RidgePath
from lsqbench.problems.reference import column_norms
from lsqbench.records.arrays import Matrix, Vector, is_sparse
from lsqbench.records.dataset import Dataset, ordinary
from lsqbench.records.errors import InputError
from lsqbench.solvers import auto
from lsqbench.solvers.auto.sparse import MOST_DENSE_CELLS
from lsqbench.solvers.kernels.gram import gram

_CANDIDATES, _SOLVED_CANDIDATES = 41, 21
_MOST_DECOMPOSED = 1000  # columns of a sparse design
_BLOCK_ELEMENTS = 2**18


@dataclass(frozen=True, eq=False)
class RidgeCurve:
    ridges: Vector
    mse: Vector  # held out, the mean over the folds
    standard_error: Vector

    @classmethod
    def of(cls, ridges: Vector, errors: Matrix) -> "RidgeCurve":
        """From a row of errors for each fold."""
        return cls(ridges, errors.mean(axis=0), errors.std(axis=0, ddof=1) / len(errors) ** 0.5)

    @property
    def best(self) -> float:
        return float(self.ridges[self.mse.argmin()])


def ridge_curve(dataset: Dataset, folds: int, seed: int) -> RidgeCurve:
    """Each fold's rows are multiplied out once, and one decomposition of the rest serves every penalty."""
    rows = len(dataset.y)
    if rows < folds:
        raise InputError(f"{dataset.name}: {folds} folds need at least {folds} rows; it has {rows}. Lower --folds.")
    fold_of = np.random.default_rng(seed).permutation(rows) % folds
    if is_sparse(dataset.X):
        if dataset.X.shape[1] > _MOST_DECOMPOSED or prod(dataset.X.shape) > MOST_DENSE_CELLS:
            return _by_solving(dataset, [fold_of == fold for fold in range(folds)])
        dataset = replace(dataset, X=dataset.X.toarray())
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
    return RidgeCurve.of(ridges, errors)


def _by_solving(dataset: Dataset, folds: list[Vector]) -> RidgeCurve:
    """A large sparse design has no decomposition to share, so it gets fewer penalties and a solve for each."""
    squares = column_norms(ordinary(dataset)[0])[int(dataset.intercept) :] ** 2
    ridges = np.geomspace(1e-3 * np.median(squares[squares > 0]), 100 * squares.max(), _SOLVED_CANDIDATES)

    def errors(held_out: Vector) -> Vector:
        rest = dataset.rows(~held_out)
        solutions = [
            auto.solve(*ordinary(rest, ridge), digits=4).reshape(len(squares) + dataset.intercept, -1)
            for ridge in ridges
        ]
        return _held_out(dataset.rows(held_out), np.stack(solutions, axis=1))

    return RidgeCurve.of(ridges, np.array(list(map(errors, folds))))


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
