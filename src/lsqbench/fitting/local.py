"""Locally weighted prediction: each new row gets a fit of its own."""

from dataclasses import replace

import numpy as np

from lsqbench.fitting.solution import checked_solution
from lsqbench.records.arrays import Vector
from lsqbench.records.dataset import Dataset
from lsqbench.records.errors import InputError
from lsqbench.solvers.contract import Function


def predict_locally(
    dataset: Dataset, row: Vector, bandwidth: float, ridge: float, solver: str | Function, rank: int
) -> Vector:
    """Training rows weigh exp(−distance² / (2·bandwidth²)), times any weights of their own."""
    with np.errstate(over="ignore"):
        weights = np.exp(-0.5 * np.square((dataset.X - row) / bandwidth).sum(axis=1))
    if dataset.weights is not None:
        weights *= dataset.weights
    near = weights > 0
    if near.any():
        solution = checked_solution(replace(dataset, weights=weights).rows(near), ridge, solver)
        if solution.reference.rank >= rank:
            return row @ solution.beta
    raise InputError(
        f"too few training rows lie within reach of the bandwidth {bandwidth:g} to fix a local fit. "
        "Widen --local, or put the features in like units with --scale."
    )
