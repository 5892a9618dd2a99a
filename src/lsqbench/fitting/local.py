"""Locally weighted prediction: each new row gets a fit of its own."""

from dataclasses import replace
from math import prod

import numpy as np

from lsqbench.fitting.solution import checked_solution
from lsqbench.records.arrays import Vector, dense, is_sparse
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.solvers.auto.sparse import MOST_DENSE_CELLS
from lsqbench.solvers.contract import Function


def for_local_fits(dataset: Dataset) -> Dataset:
    if is_sparse(dataset.X) and prod(dataset.X.shape) > MOST_DENSE_CELLS:
        raise InputError(
            f"--local needs a dense copy of {dataset.name}, and makes none of over {MOST_DENSE_CELLS:,} cells."
        )
    return replace(dataset, X=dense(dataset.X))


def predict_locally(
    dataset: Dataset, row: Vector, bandwidth: float, ridge: float, solver: str | Function, rank: int | None
) -> Vector:
    """Training rows weigh exp(−distance² / (2·bandwidth²)), times any weights of their own."""
    with np.errstate(over="ignore"):
        weights = np.exp(-0.5 * np.square((dataset.X - row) / bandwidth).sum(axis=1))
    if dataset.weights is not None:
        weights *= dataset.weights
    near = weights > 0
    if near.any():
        solution = checked_solution(replace(dataset, weights=weights).rows(near), ridge, solver)
        if (solution.reference.rank or 0) >= (rank or 0):
            return row @ solution.beta
    raise InputError(
        f"too few training rows lie within reach of the bandwidth {bandwidth:g} to fix a local fit. "
        "Widen --local, or put the features in like units with --scale."
    )
