"""What a solver receives, returns and raises."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lsqbench.records.arrays import Matrix, Vector
from lsqbench.records.errors import InputError

Function = Callable[..., Any]  # from X and y, and any parameters, to the coefficients

# What a solver logs here at INFO level becomes the `note` of its row.
notes = logging.getLogger("lsqbench.note")


class SolveError(np.linalg.LinAlgError):
    """The method broke down or did not converge on this problem."""


class NotApplicable(SolveError):
    """The method is not meant for this problem; a run records it as skipped."""


class AccuracyWarning(RuntimeWarning):
    """The answer is the best found, but it could not be confirmed to high precision."""


@contextmanager
def naming_problem(index: int) -> Iterator[None]:
    """For one problem of a stack."""
    try:
        yield
    except (InputError, np.linalg.LinAlgError) as error:
        error.args = (f"in problem {index} of the stack: {error}",)
        raise


def require_tall(X: Matrix) -> None:
    rows, columns = X.shape
    if columns > rows:
        raise SolveError(f"{columns} columns outnumber {rows} rows, so the solution is not unique; use auto or svd")


def each_target(solve_one: Callable[[Vector], Vector], y: Vector) -> Vector:
    """Apply a method that has no factorisation to share to one target at a time."""
    if y.ndim == 1:
        return solve_one(y)
    return np.column_stack([solve_one(np.ascontiguousarray(target)) for target in y.T])
